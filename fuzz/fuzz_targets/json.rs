//! The editors of hook handlers, permission rules and MCP servers, in each client's dialect of JSON.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use workban::base::env::Env;
use workban::base::repo::Repo;
use workban::reconcile::edit::json::{Dialect, Value};
use workban::reconcile::edit::{Editor, Member};
use workban::wanted;
use workban_fuzz::promises;

static EDITORS: LazyLock<Vec<Editor>> = LazyLock::new(|| {
    // The scope is only asked what it wants, so any repo will do.
    let repo = Repo::containing(env!("CARGO_MANIFEST_DIR").as_ref()).expect("this is a checkout");
    let env = Env::new(repo.root.clone(), Vec::new());
    let parts = wanted::project_scope(&repo, None, &env).parts;
    let pieces = parts.into_iter().flat_map(|part| part.pieces);
    let in_json = pieces.filter(|piece| piece.path.ends_with(".json"));
    let servers = [Dialect::Strict, Dialect::WithComments].map(server);
    in_json.map(|piece| piece.editor).chain(servers).collect()
});

fn server(dialect: Dialect) -> Editor {
    Editor::Member(Member {
        keys: &["mcpServers"],
        name: "a".to_owned(),
        value: Value::object("args", Value::Array(vec![Value::string("x")])),
        dialect,
    })
}

fuzz_target!(|file: &str| {
    for editor in EDITORS.iter() {
        promises::assert_refused_or_repaired(editor, file);
    }
});
