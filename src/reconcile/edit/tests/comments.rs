//! Tests that the editors of JSON keep every comment, in the dialect that has them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::json::{foreign_settings, lay_out};
use super::support::{
    assert_refused, assert_refused_or_repaired, assert_round_trip, hooks_editor, hooks_in_format,
    install, mangled, permission, remove,
};
use crate::reconcile::edit::hooks::{ArgsKey, Format};
use crate::reconcile::edit::json::Dialect;
use crate::reconcile::edit::{Editor, Provenance};
use crate::testing::seeded;

fn list() -> Editor {
    permission(Dialect::WithComments)
}

const WANTED: &str = r#"{"hooks": {
    "PreToolUse": [{"matcher": "M", "hooks": [{"command": "workban hook guard", "timeout": 10}]}],
    "SessionStart": [{"hooks": [{"command": "workban hook session"}]}],
    "Stop": [{"hooks": [{"command": "workban hook usage"}]}]
}}"#;

/// Every comment has one `#`, by which it can be counted. They hold what looks like JSON.
const GAPS: &[&str] = &[
    "",
    "",
    " ",
    "\n  ",
    "/*#*/",
    " /* #, ] */ ",
    "/* #\n } \" // */",
    "//#\n",
    " // #, \"é\": [ \n\t",
    "\n  // # /*\n\n  /* # */\n",
];

fn editors() -> Vec<Editor> {
    let format = Format {
        approval: None,
        args_key: ArgsKey::Ignored,
        dialect: Dialect::WithComments,
    };
    vec![hooks_in_format(WANTED, format), list()]
}

fn gaps() -> impl Strategy<Value = Vec<&'static str>> {
    vec(select(GAPS), 1..8)
}

/// Puts the next of `gaps` on both sides of each bracket, comma and colon outside a string.
fn with_gaps(json: &str, gaps: &[&'static str]) -> String {
    let mut gaps = gaps.iter().cycle();
    let mut text = String::new();
    let mut is_in_string = false;
    let mut is_escaped = false;
    for letter in json.chars() {
        if !is_in_string && "{}[],:".contains(letter) {
            text += gaps.next().unwrap();
            text.push(letter);
            text += gaps.next().unwrap();
            continue;
        }

        text.push(letter);
        if letter == '"' && !is_escaped {
            is_in_string = !is_in_string;
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    text
}

prop_compose! {
    /// Foreign settings without comments, in some layout.
    fn plain_file()(
        settings in foreign_settings(),
        space in select(vec!["", " ", "\n  "]),
    ) -> String {
        lay_out(&settings, &mut std::iter::repeat(space))
    }
}

fn comment_count(file: &str) -> usize {
    file.matches('#').count()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn comments_anywhere_survive_a_round_trip(
        file in plain_file(),
        gaps in gaps(),
        line_ending in select(vec!["\n", "\r\n"]),
    ) {
        let file = with_gaps(&file, &gaps).replace('\n', line_ending);
        assert_round_trip(&editors(), &file);
        assert_round_trip(&[list()], &file);
    }

    #[test]
    fn comments_written_into_workbans_entries_outlast_repair_and_removal(
        mut file in plain_file(),
        gaps in gaps(),
    ) {
        let mut provenances = vec![Provenance::default(); editors().len()];
        for (editor, provenance) in editors().iter().zip(&mut provenances) {
            file = editor.install(Some(&file), provenance).unwrap();
        }
        file = with_gaps(&file, &gaps);
        let count = comment_count(&file);
        for editor in editors() {
            prop_assert_eq!(editor.found(&file).unwrap(), Some(editor.wanted()));
        }

        file = file.replace("hook guard", "hook guard --old").replace("\"M\"", "\"N\"");
        for (editor, provenance) in editors().iter().zip(&mut provenances) {
            file = editor.install(Some(&file), provenance).unwrap();
            prop_assert_eq!(editor.found(&file).unwrap(), Some(editor.wanted()));
            file = editor.remove(&file, provenance).unwrap().unwrap();
            prop_assert_eq!(editor.found(&file).unwrap(), None);
            prop_assert_eq!(comment_count(&file), count, "{}", file);
        }
    }

    #[test]
    fn a_mangled_file_with_comments_is_refused_or_repaired(
        file in mangled(&editors(), "// a\n{\"a\": [1 /* b */], // c\n\"hooks\": {/* d */}}"),
    ) {
        for editor in editors() {
            assert_refused_or_repaired(&editor, &file);
        }
    }
}

fn in_list(list: &str) -> String {
    format!(r#"{{"permissions": {{"allow": {list}}}}}"#)
}

#[test]
fn a_new_item_leaves_each_comment_with_its_own_item() {
    for (before, after) in [
        ("[\n  \"a\" // why\n]", "[\n  \"a\", // why\n  \"R\"\n]"),
        ("[\"a\" // why\n]", "[\"a\", // why\n  \"R\"\n]"),
        ("[\"a\" /* why */]", "[\"a\", /* why */ \"R\"]"),
        ("[ // none yet\n]", "[ // none yet\n  \"R\"\n]"),
    ] {
        assert_eq!(install(&list(), &in_list(before)), in_list(after));
    }
}

#[test]
fn a_comment_on_a_removed_item_does_not_move_to_another() {
    for (before, after) in [
        ("[\n \"a\",\n \"R\" // why\n]", "[\n \"a\"\n // why\n]"),
        (
            "[\n \"a\", // one\n \"R\", // two\n \"b\"\n]",
            "[\n \"a\", // one\n // two\n \"b\"\n]",
        ),
    ] {
        assert_eq!(remove(&list(), &in_list(before)), in_list(after));
    }
}

#[test]
fn a_file_that_workban_created_stays_for_a_comment() {
    let mut provenance = Provenance::default();
    let file = list().install(None, &mut provenance).unwrap();
    let file = file.replace("\"allow\"", "// ours\n    \"allow\"");

    let rest = list().remove(&file, &mut provenance).unwrap();
    assert_eq!(rest.as_deref(), Some("{\n  // ours\n}\n"));
}

#[test]
fn the_strict_dialect_refuses_a_comment() {
    let hooks = hooks_editor(&serde_json::from_str(WANTED).unwrap(), false);
    for editor in [hooks, permission(Dialect::Strict)] {
        let file = "{\n  // ours\n}";
        assert_refused(
            &editor,
            file,
            "f:2:3: invalid JSON: comments are not allowed",
        );
        assert!(editor.remove(file, &mut Provenance::default()).is_err());
    }
}

#[test]
fn comments_excuse_no_other_fault() {
    for (file, expected) in [
        ("{\"a\": 1, // b\n}", "f:1:8: invalid JSON: trailing commas"),
        (
            "// only this\n",
            "f:1:1: invalid JSON: the file has no value",
        ),
        ("{} /* open", "f:1:4: invalid JSON: unterminated comment"),
        ("/* é\n*/{\"a\": \"\t\"}", "f:2:9: invalid JSON: control"),
        (
            "{/*\n<<<<<<< HEAD\n=======\n>>>>>>> b\n*/}",
            "f:2:1: an unresolved merge conflict",
        ),
    ] {
        for editor in editors() {
            assert_refused(&editor, file, expected);
        }
    }
}
