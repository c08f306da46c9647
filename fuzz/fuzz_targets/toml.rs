//! The editors of a TOML table and of a whole TOML file.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use workban::reconcile::edit::json::Value;
use workban::reconcile::edit::{Editor, Table, WholeFile};
use workban_fuzz::promises;

static EDITORS: LazyLock<[Editor; 3]> = LazyLock::new(|| {
    let server = Value::of_members([
        ("command", Value::string("c")),
        ("env", Value::object("K", Value::string("v"))),
    ]);
    let file = WholeFile::new("command.toml", "prompt = \"p\"\n".into(), false);
    [
        table(server),
        table(Value::Object(Vec::new())),
        Editor::File(file),
    ]
});

/// The seeds come from the editor's tests, which have these names.
fn table(value: Value) -> Editor {
    Editor::Table(Table {
        key: "servers",
        name: "a".to_owned(),
        value,
    })
}

fuzz_target!(|file: &str| {
    for editor in EDITORS.iter() {
        promises::assert_refused_or_repaired(editor, file);
    }
});
