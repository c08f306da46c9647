//! Tests where the editor of hooks puts workban's handlers among foreign ones.

use serde_json::{Value, json};

use super::support::{assert_refused, hooks_editor, install, remove};
use crate::reconcile::edit::Editor;
use crate::reconcile::edit::hooks::Unapproved;

/// A hook file with one event, from a short form such as `M: own a | X: b | :`.
///
/// Bars separate the groups. Each has its matcher, if any, before a colon, and its handlers after
/// it. `own` is workban's guard, `old` is an edited copy of it, `far` calls it by a path, and any
/// other name is foreign.
fn hook_file(short: &str) -> Value {
    let mut groups = Vec::new();
    for group in short.split('|') {
        let (matcher, names) = group.trim().split_once(':').unwrap();
        let handlers: Vec<Value> = names.split_whitespace().map(handler).collect();
        if matcher.is_empty() {
            groups.push(json!({"hooks": handlers}));
        } else {
            groups.push(json!({"matcher": matcher, "hooks": handlers}));
        }
    }
    json!({"hooks": {"PreToolUse": groups}})
}

fn handler(name: &str) -> Value {
    match name {
        "own" => json!({"type": "command", "command": "workban hook guard", "timeout": 10}),
        "old" => json!({"type": "command", "command": "workban hook guard --old"}),
        "far" => json!({"type": "command", "command": "/opt/workban hook guard", "timeout": 10}),
        foreign => json!({"type": "command", "command": foreign}),
    }
}

fn positional_editor() -> Editor {
    hooks_editor(&hook_file("M: own"), true)
}

fn plain_editor() -> Editor {
    hooks_editor(&hook_file("M: own"), false)
}

/// Asserts that an install turns `before` into `after`, and returns the approvals that it costs.
#[track_caller]
fn assert_repair(before: &str, after: &str) -> Unapproved {
    let file = hook_file(before).to_string();
    let repaired = install(&positional_editor(), &file);
    let parsed: Value = serde_json::from_str(&repaired).unwrap();
    assert_eq!(parsed, hook_file(after), "{before}");
    Unapproved::between(&file, &repaired)
}

#[test]
fn a_repair_shifts_no_foreign_handler() {
    for (before, after) in [
        ("X: a", "X: a | M: own"),
        ("M: a old b", "M: a own b"),
        ("X: old | X: a", "M: own | X: a"),
        ("M: own | M: own", "M: own"),
        ("M: own | M: own | X: a", "M: own | : | X: a"),
        ("M: own | M: old a", ": | M: own a"),
        ("X: a own", "X: a | M: own"),
    ] {
        let unapproved = assert_repair(before, after);
        assert!(unapproved.shifted.is_empty(), "{before}");
    }
}

#[test]
fn a_shift_that_cannot_be_avoided_is_reported() {
    let unapproved = assert_repair("X: own a", "X: a | M: own");
    assert_eq!(unapproved.shifted, ["PreToolUse"]);
}

#[test]
fn only_a_positional_editor_leaves_a_placeholder() {
    let file = hook_file("M: own | X: a").to_string();
    assert_eq!(
        remove(&positional_editor(), &file),
        hook_file(": | X: a").to_string()
    );
    assert_eq!(
        remove(&plain_editor(), &file),
        hook_file("X: a").to_string()
    );
}

#[test]
fn a_group_keeps_the_keys_that_people_gave_it() {
    let mut file = hook_file("M: own");
    file["hooks"]["PreToolUse"][0]["note"] = "ours".into();
    let rest = remove(&plain_editor(), &file.to_string());
    let rest: Value = serde_json::from_str(&rest).unwrap();
    assert_eq!(
        rest["hooks"]["PreToolUse"],
        json!([{"matcher": "M", "hooks": [], "note": "ours"}])
    );
}

#[test]
fn another_type_where_workban_must_write_is_refused() {
    let editor = hooks_editor(
        &json!({"hooks": {"Stop": [{"hooks": [handler("own")]}]}}),
        true,
    );
    assert_refused(
        &editor,
        r#"{"hooks": null}"#,
        "f:1:11: `hooks` must be an object",
    );
    assert_refused(
        &editor,
        r#"{"hooks": {"Stop": {}}}"#,
        "f:1:20: `hooks.Stop` must be an array",
    );
}

#[test]
fn one_hook_is_kept_in_two_groups_of_an_event() {
    let editor = hooks_editor(&hook_file("M: own | N: own"), true);
    for (before, after) in [
        ("M: own", "M: own | N: own"),
        ("M: own | X: a", "M: own | X: a | N: own"),
        ("N: own", "N: own | M: own"),
        ("N: old | M: old", "N: own | M: own"),
        ("X: own | N: own", "M: own | N: own"),
        ("X: own | M: own | X: a", "N: own | M: own | X: a"),
        ("X: own | Y: own", "M: own | N: own"),
        ("M: own own", "M: own | N: own"),
        ("X: own own", "M: own | N: own"),
        ("M: own | X: a own", "M: own | X: a | N: own"),
        ("M: own | N: own | M: own | N: own", "M: own | N: own"),
        ("M: own | M: far", ": | M: far | N: far"),
        ("M: far", "M: far | N: far"),
        ("M: own | N: far", "M: own | N: far"),
        ("M: far | N: old", "M: far | N: own"),
    ] {
        let file = hook_file(before).to_string();
        let repaired = install(&editor, &file);
        let parsed: Value = serde_json::from_str(&repaired).unwrap();

        assert_eq!(parsed, hook_file(after), "{before}");
        assert!(Unapproved::between(&file, &repaired).shifted.is_empty());
        assert_eq!(install(&editor, &repaired), repaired, "{before}");
    }

    let file = hook_file("M: own | X: a | N: own").to_string();
    assert_eq!(remove(&editor, &file), hook_file(": | X: a").to_string());
}
