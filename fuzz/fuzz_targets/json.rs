//! The editors of hook handlers and permission rules, in each client's dialect of JSON.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use workban::reconcile::edit::Editor;
use workban::reconcile::edit::json::Dialect;
use workban::reconcile::parts;
use workban_fuzz::promises;

static EDITORS: LazyLock<Vec<Editor>> = LazyLock::new(|| {
    let mut editors = Vec::new();
    for file in parts::embedded().into_iter().flat_map(|part| part.files) {
        if matches!(file.editor, Editor::Hooks(_) | Editor::HookFile(_)) {
            editors.push(file.editor);
        }
    }

    editors.push(Editor::ListEntry {
        keys: &["permissions", "allow"],
        rule: "R",
        dialect: Dialect::Strict,
    });
    editors
});

fuzz_target!(|file: &str| {
    for editor in EDITORS.iter() {
        promises::assert_refused_or_repaired(editor, file);
    }
});
