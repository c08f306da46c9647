//! Tests the editor of a permission rule.

use super::support::{assert_refused, assert_round_trip, install, permission};
use crate::reconcile::edit::json::Dialect;
use crate::reconcile::edit::{Editor, Element};

#[test]
fn the_keys_say_where_the_rule_goes() {
    let editor = Editor::Element(Element {
        keys: &["tools", "shell", "trusted"],
        value: "R".to_owned(),
        dialect: Dialect::Strict,
    });
    let file = r#"{"permissions":{"allow":["R"]}}"#;
    assert_eq!(
        install(&editor, file),
        r#"{"permissions":{"allow":["R"]},"tools":{"shell":{"trusted":["R"]}}}"#
    );
    assert_round_trip(&[editor], file);
}

#[test]
fn another_type_in_place_of_the_array_is_refused() {
    assert_refused(
        &permission(Dialect::Strict),
        r#"{"permissions": {"allow": "x"}}"#,
        "f:1:27: `permissions.allow` must be an array",
    );
}
