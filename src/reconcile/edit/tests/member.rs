//! Tests the editor of one member of a JSON object.

use proptest::prelude::*;

use super::json::settings_file;
use super::support::{
    any_order, assert_refused, assert_refused_or_repaired, assert_shared_round_trip, install,
    mangled, member, permission, remove,
};
use crate::reconcile::edit::json::Dialect;
use crate::reconcile::edit::{Editor, Provenance};
use crate::testing::seeded;

const FILE: &str = r#"{"permissions": {"allow": []}, "mcpServers": {"é": {"url": "u"}}} // c"#;

fn editors() -> Vec<Editor> {
    vec![
        member("a", r#"{"command": "workban", "args": ["x"], "env": {}}"#),
        member("b \"", r#"{"url": "u"}"#),
        permission(Dialect::WithComments),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn members_leave_in_any_order(file in settings_file(), order in any_order(3)) {
        assert_shared_round_trip(&editors(), &order, &file);
    }

    #[test]
    fn a_mangled_file_is_refused_or_repaired(file in mangled(&editors(), FILE)) {
        editors().iter().for_each(|editor| assert_refused_or_repaired(editor, &file));
    }
}

#[test]
fn a_member_is_repaired_where_it_stands() {
    let file = r#"{"mcpServers": {"a": {"command": "/opt/workban"}, "z": 1}}"#;
    assert_eq!(
        install(&member("a", r#"{"command": "workban"}"#), file),
        r#"{"mcpServers": {"a": {"command": "workban"}, "z": 1}}"#
    );
}

#[test]
fn a_removal_takes_every_member_of_the_name() {
    let file = r#"{"mcpServers": {"a": 1, "z": 2, "a": 3}}"#;
    assert_eq!(
        remove(&member("a", "{}"), file),
        r#"{"mcpServers": {"z": 2}}"#
    );
}

#[test]
fn a_file_that_was_created_goes_with_its_last_member() {
    let editor = member("a", r#"{"args": ["x"]}"#);
    let mut provenance = Provenance::default();
    let file = editor.install(None, &mut provenance).unwrap();
    assert_eq!(editor.remove(&file, &mut provenance), Ok(None));
}

#[test]
fn another_type_in_place_of_the_object_is_refused() {
    let editor = member("a", "{}");
    let file = r#"{"mcpServers": []}"#;
    assert_refused(&editor, file, "f:1:16: `mcpServers` must be an object");
    assert_refused_or_repaired(&editor, file);
    assert_refused_or_repaired(&editor, "[]");
}
