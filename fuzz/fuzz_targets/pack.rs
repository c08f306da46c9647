//! The loader of a pack, and the form that each adapter gives its items.
//!
//! In an input, `-- PATH` starts a file of the pack.
#![no_main]

use libfuzzer_sys::fuzz_target;
use workban::agent::Agent;
use workban::agent::place::Placing;
use workban::base::config::packs::PackConfig;
use workban::base::fs::is_plain_name;
use workban::pack::{File, Files, Item, Pack};
use workban::reconcile::ScopeKind;
use workban::reconcile::edit::Provenance;
use workban::reconcile::part::Piece;
use workban_fuzz::files_in;

fuzz_target!(|input: &str| {
    let pack = load(input, "\n");
    // A file with a NUL is binary, and git leaves its line endings alone.
    if !input.contains(['\r', '\0']) {
        let with_crlf = load(input, "\r\n");
        assert_eq!(
            pack.as_ref().map(summary),
            with_crlf.as_ref().map(summary),
            "the line endings changed the pack"
        );
    }

    let Some(pack) = pack else { return };
    for scope in [ScopeKind::Repo, ScopeKind::User] {
        let placing = Placing {
            pack: &pack,
            root: ".workban/packs/acme",
            scope,
            agents: Agent::ALL,
            moved_dir: None,
            has_linked_skills: false,
            limits: None,
        };
        for item in &pack.items {
            for agent in Agent::ALL {
                let placement = agent.adapter().place(item, &placing);
                placement.pieces.iter().for_each(assert_usable);
            }
        }
    }
});

fn load(input: &str, line_ending: &str) -> Option<Pack> {
    let mut files = Files::new();
    for (path, text) in files_in(input) {
        // The listing of a folder or a commit has refused any other path.
        if path.split('/').all(is_plain_name) {
            let file = File {
                content: text.replace('\n', line_ending).into_bytes().into(),
                is_executable: false,
            };
            files.insert(path.to_owned(), file);
        }
    }
    Pack::load("acme", files, &PackConfig::default()).ok()
}

fn summary(pack: &Pack) -> (&str, Vec<String>) {
    (pack.digest(), pack.items.iter().map(Item::name).collect())
}

/// A piece stays in its scope, can be written, and is not drift once it is.
fn assert_usable(piece: &Piece) {
    let Piece { path, editor, .. } = piece;
    assert!(path.split('/').all(is_plain_name), "it goes to {path:?}");

    let file = editor.install(None, &mut Provenance::default()).unwrap();
    if editor.is_shared() {
        assert_eq!(editor.found(&file), Ok(Some(editor.wanted())), "{path}");
    } else if path.ends_with(".toml") && !path.contains("/skills/") {
        file.parse::<toml_edit::DocumentMut>().unwrap();
    }
}
