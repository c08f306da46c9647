//! The plugin as it is installed.

use std::sync::LazyLock;

use crate::reconcile::edit::content::Content;
use crate::reconcile::edit::{Editor, WholeFile};

/// Its place in one of the client's folders.
pub const FILE: &str = "plugins/workban.js";

const SOURCE: &str = include_str!("plugin.js");
/// Any change to a script is drift, so a repo's formatters and linters are told to leave it alone.
const HEADER: &str = "\
// biome-ignore-all format: generated
// biome-ignore-all lint: generated
/* eslint-disable */
";
const STATEMENT_STARTS: [&str; 3] = ["function ", "async function ", "export "];

static CONTENT: LazyLock<Content> = LazyLock::new(|| {
    let mut text = HEADER.to_owned();
    for line in SOURCE.split_inclusive('\n') {
        // Prettier has no such comment for a whole file.
        if STATEMENT_STARTS.iter().any(|it| line.starts_with(it)) {
            text += "// prettier-ignore\n";
        }
        text += line;
    }
    text.into()
});

pub fn editor() -> Editor {
    Editor::File(WholeFile::new(FILE, CONTENT.clone(), false))
}

pub fn is_intact(file: &str) -> bool {
    let editor = editor();
    editor
        .found(file)
        .is_ok_and(|found| found == Some(editor.wanted()))
}
