//! Editors to test, and helpers for their tests.

use proptest::prelude::*;

pub use super::promises::{
    assert_refused_or_repaired, assert_round_trip, assert_shared_round_trip, install,
};
use crate::reconcile::edit::hooks::{Approval, ArgsKey, Format, Wanted};
use crate::reconcile::edit::json::{Dialect, Json, Value};
use crate::reconcile::edit::{
    Editor, Element, Hooks, Member, Provenance, Section, Table, handlers,
};
use crate::testing::{Sandbox, mutations};

/// The name of the file in every message.
const PATH: &str = "f";

pub fn permission(dialect: Dialect) -> Editor {
    Editor::Element(Element {
        keys: &["permissions", "allow"],
        value: "R".to_owned(),
        dialect,
    })
}

pub fn section(body: &str, byte_limit: usize) -> Editor {
    Editor::Section(Section {
        pack: None,
        body: body.to_owned(),
        byte_limit,
        referral: None,
    })
}

pub fn value(json: &str) -> Value {
    let json = Json::parse(json).unwrap();
    json.value_of(&json.root)
}

pub fn member(name: &str, json: &str) -> Editor {
    Editor::Member(Member {
        keys: &["mcpServers"],
        name: name.to_owned(),
        value: value(json),
        dialect: Dialect::WithComments,
    })
}

pub fn table(name: &str, json: &str) -> Editor {
    Editor::Table(Table {
        key: "servers",
        name: name.to_owned(),
        value: value(json),
    })
}

/// The numbers below `count`, in any order.
pub fn any_order(count: usize) -> impl Strategy<Value = Vec<usize>> {
    Just((0..count).collect::<Vec<_>>()).prop_shuffle()
}

/// The editors of workban's own parts for which `is_wanted` holds. There is at least one.
pub fn embedded(is_wanted: fn(&Editor) -> bool) -> Vec<Editor> {
    let parts = Sandbox::new().scope(None).parts;
    let pieces = parts.into_iter().flat_map(|part| part.pieces);
    let editors: Vec<Editor> = pieces.map(|it| it.editor).filter(is_wanted).collect();
    assert!(!editors.is_empty());
    editors
}

pub fn hooks_editor(wanted: &serde_json::Value, positional: bool) -> Editor {
    let approval = Approval {
        agent_title: "AgentName",
        given_in: "its menu",
    };
    let format = Format {
        approval: positional.then_some(approval),
        args_key: ArgsKey::Read,
        dialect: Dialect::Strict,
    };
    hooks_in_format(&wanted.to_string(), format)
}

/// The editor that wants the handlers of a hook file.
pub fn hooks_in_format(file: &str, format: Format) -> Editor {
    let mut wanted = Vec::new();
    for handler in handlers::all(&Json::parse(file).unwrap()) {
        wanted.push(Wanted {
            event: handler.event.leak(),
            matcher: handler.matcher.and_then(|it| it.as_string()),
            value: handler.value,
        });
    }
    Editor::Hooks(Hooks::new(wanted, format))
}

pub fn remove(editor: &Editor, file: &str) -> String {
    let rest = editor.remove(file, &mut Provenance::default());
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
