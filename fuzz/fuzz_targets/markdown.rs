//! The editors of a Markdown section and of a whole Markdown file.
#![no_main]

use libfuzzer_sys::fuzz_target;
use workban::reconcile::edit::Editor;
use workban_fuzz::promises;

/// The embedded texts are long, and parsing them would take most of each run.
const BODY: &str = "## Tasks\n\n- Run `a`, *then* b.\n";

const EDITORS: [Editor; 2] = [
    Editor::MarkdownFile(BODY),
    // With a low limit, short inputs also get a section at their top.
    Editor::Section {
        body: BODY,
        byte_limit: 160,
    },
];

fuzz_target!(|file: &str| {
    for editor in &EDITORS {
        promises::assert_refused_or_repaired(editor, file);
    }
});
