//! Editors to test, and helpers for their tests.

use proptest::prelude::*;

pub use super::promises::{PATH, assert_refused_or_repaired, assert_round_trip, install};
use crate::reconcile::edit::hooks::{ArgsKey, Hooks};
use crate::reconcile::edit::json::Dialect;
use crate::reconcile::edit::{Editor, Provenance};
use crate::reconcile::parts;
use crate::testing::mutations;

pub const PERMISSION: Editor = Editor::ListEntry {
    keys: &["permissions", "allow"],
    rule: "R",
    dialect: Dialect::Strict,
};

/// The editors of the embedded parts for which `is_wanted` holds. There is at least one.
pub fn embedded(is_wanted: fn(&Editor) -> bool) -> Vec<Editor> {
    let mut editors = Vec::new();
    for part in parts::embedded() {
        for file in part.files {
            if is_wanted(&file.editor) {
                editors.push(file.editor);
            }
        }
    }
    assert!(!editors.is_empty());
    editors
}

pub fn hooks_editor(wanted: &serde_json::Value, positional: bool) -> Editor {
    Editor::Hooks(Hooks::new(
        &wanted.to_string(),
        positional,
        ArgsKey::Read,
        Dialect::Strict,
    ))
}

pub fn remove(editor: &Editor, file: &str) -> String {
    let rest = editor.remove(PATH, file, &mut Provenance::default());
    rest.unwrap().unwrap()
}

/// Damaged copies of `file`, from before and after `editors` were installed in it.
pub fn mangled(editors: &[Editor], file: &str) -> impl Strategy<Value = String> + use<> {
    let mut installed = file.to_owned();
    for editor in editors {
        installed = install(editor, &installed);
    }
    mutations(vec![file.to_owned(), installed])
}

/// Asserts that the editor refuses `file` with a message that starts with `expected`.
#[track_caller]
pub fn assert_refused(editor: &Editor, file: &str, expected: &str) {
    let message = editor.found(file).unwrap_err().describe(PATH);
    assert!(message.starts_with(expected), "{file:?}: {message}");
}
