//! Tests what holds for every editor of JSON: strict parsing, the file's style, and round trips.

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Map, Value, json};

use super::support::{
    assert_refused, assert_refused_or_repaired, assert_round_trip, embedded, install, mangled,
    permission,
};
use crate::base::text::BOM;
use crate::reconcile::edit::Editor;
use crate::reconcile::edit::json::Dialect;
use crate::testing::seeded;

const SMALL_HOOK_FILE: &str = r#"{"a": [1, "é"], "hooks": {"Stop": [{"hooks": [{}]}]}}"#;

fn hook_editors() -> Vec<Editor> {
    embedded(|editor| matches!(editor, Editor::Hooks(_)))
}

fn permission_editors() -> Vec<Editor> {
    embedded(|editor| matches!(editor, Editor::Element(_)))
}

/// Damaged copies of a file that one hook editor shares with the permission editors.
fn mangled_hook_file() -> impl Strategy<Value = String> {
    select(hook_editors()).prop_flat_map(|hooks| {
        let editors = [vec![hooks], permission_editors()].concat();
        mangled(&editors, SMALL_HOOK_FILE)
    })
}

/// A group of foreign handlers, or now and then something of another shape.
fn foreign_group() -> impl Strategy<Value = Value> {
    let command = "[a-zé\"\\\\/ ü]{0,8}";
    let handler = command.prop_map(|command| json!({"type": "command", "command": command}));
    let handlers = vec(handler, 0..3);
    let oddities = vec![
        json!(null),
        json!("odd"),
        json!({"hooks": 1.50}),
        json!({"matcher": "apply_patch|Bash", "hooks": []}),
    ];
    prop_oneof![
        4 => handlers.clone().prop_map(|handlers| json!({"hooks": handlers})),
        3 => handlers.prop_map(|handlers| json!({"matcher": "Bash", "hooks": handlers})),
        1 => select(oddities),
    ]
}

prop_compose! {
    /// Settings without anything of workban's.
    pub(super) fn foreign_settings()(
        hooks in option::of(btree_map(
            select(vec!["PreToolUse", "BeforeTool", "Stop", "SessionStart", "Other"]),
            vec(foreign_group(), 0..3),
            0..4,
        )),
        permissions in option::of(btree_map(
            select(vec!["allow", "deny"]),
            vec("[a-z(*)]{1,6}", 0..3),
            0..3,
        )),
        has_model in any::<bool>(),
    ) -> Value {
        let mut settings = Map::new();
        if let Some(hooks) = hooks {
            settings.insert("hooks".into(), json!(hooks));
        }
        if let Some(permissions) = permissions {
            settings.insert("permissions".into(), json!(permissions));
        }
        if has_model {
            settings.insert("model".into(), json!("é"));
        }
        Value::Object(settings)
    }
}

prop_compose! {
    /// A file of foreign settings, in any layout.
    pub(super) fn settings_file()(
        settings in foreign_settings(),
        gaps in vec(select(vec!["", "", " ", "\n", "\n  ", "\n\t", "\n\n    ", " \n "]), 1..6),
        bom in select(vec!["", BOM]),
        end in select(vec!["", "\n"]),
        line_ending in select(vec!["\n", "\r\n"]),
    ) -> String {
        let text = lay_out(&settings, &mut gaps.into_iter().cycle());
        format!("{bom}{text}{end}").replace('\n', line_ending)
    }
}

/// Writes `value` as JSON, and takes the white space for each gap from the endless `gaps`.
pub(super) fn lay_out(value: &Value, gaps: &mut impl Iterator<Item = &'static str>) -> String {
    let mut items = Vec::new();
    match value {
        Value::Array(elements) => {
            for element in elements {
                let gap = gaps.next().unwrap();
                items.push(format!("{gap}{}", lay_out(element, gaps)));
            }
            format!("[{}{}]", items.join(","), gaps.next().unwrap())
        }
        Value::Object(members) => {
            for (key, value) in members {
                let before_key = gaps.next().unwrap();
                let after_colon = gaps.next().unwrap();
                let value = lay_out(value, gaps);
                items.push(format!("{before_key}{}:{after_colon}{value}", json!(key)));
            }
            format!("{{{}{}}}", items.join(","), gaps.next().unwrap())
        }
        scalar => scalar.to_string().replace('é', "\\u00e9"),
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_json_survives_a_round_trip(file in settings_file()) {
        for hooks in hook_editors() {
            assert_round_trip(std::slice::from_ref(&hooks), &file);
            assert_round_trip(&[vec![hooks], permission_editors()].concat(), &file);
        }
    }

    #[test]
    fn damaged_json_is_refused_or_survives(
        mut file in settings_file(),
        place in any::<Index>(),
        junk in "[\\]\\[{}\",:/\\\\ \n\tx0-]{0,3}",
    ) {
        let start = file.floor_char_boundary(place.index(file.len()));
        file.replace_range(start..file.ceil_char_boundary(start + 1), &junk);
        for hooks in hook_editors() {
            if hooks.found(&file).is_ok() {
                assert_round_trip(&[hooks], &file);
            }
        }
    }

    #[test]
    fn a_mangled_hook_file_is_refused_or_repaired(file in mangled_hook_file()) {
        for editor in [hook_editors(), permission_editors()].concat() {
            assert_refused_or_repaired(&editor, &file);
        }
    }
}

#[test]
fn every_short_blank_file_survives_a_round_trip() {
    let mut files = vec![String::new()];
    for _ in 0..4 {
        let extend = |file: &String| [' ', '\r', '\n'].map(|last| format!("{file}{last}"));
        files = files.iter().flat_map(extend).collect();

        for file in &files {
            assert_round_trip(&[permission(Dialect::Strict)], file);
        }
    }
}

#[test]
fn new_json_follows_the_style_of_the_file() {
    for (before, after) in [
        (r#"{"a":1}"#, r#"{"a":1,"permissions":{"allow":["R"]}}"#),
        (
            r#"{"a": 1}"#,
            r#"{"a": 1, "permissions": {"allow": ["R"]}}"#,
        ),
        (
            "{\r\n\t\"a\" : 1\r\n}",
            "{\r\n\t\"a\" : 1,\r\n\t\"permissions\" : {\r\n\
             \t\t\"allow\" : [\r\n\t\t\t\"R\"\r\n\t\t]\r\n\t}\r\n}",
        ),
        (
            "{\n  \"permissions\": { \"allow\": [\"a\"] }\n}",
            "{\n  \"permissions\": { \"allow\": [\"a\", \"R\"] }\n}",
        ),
        (
            "{\n  \"x\": [\"a\"],\n  \"permissions\": {\n  }\n}",
            "{\n  \"x\": [\"a\"],\n  \"permissions\": {\n    \"allow\": [\"R\"]\n  }\n}",
        ),
    ] {
        assert_eq!(install(&permission(Dialect::Strict), before), after);
    }
}

#[test]
fn invalid_json_is_refused_with_cause_and_position() {
    for (file, expected) in [
        (
            "\u{feff}{\"ä\": 1,}",
            "f:1:8: invalid JSON: trailing commas are not allowed",
        ),
        (
            "{\"a\": \"tab\there\"}",
            "f:1:10: invalid JSON: control character",
        ),
        ("\u{a0}\n", "f:1:1: invalid JSON"),
        ("[]", "f:1:1: the top level must be an object"),
        (
            "{\n<<<<<<< HEAD\n=======\n>>>>>>> b\n}",
            "f:2:1: an unresolved merge conflict",
        ),
    ] {
        for editor in [hook_editors(), permission_editors()].concat() {
            assert_refused(&editor, file, expected);
        }
    }
}
