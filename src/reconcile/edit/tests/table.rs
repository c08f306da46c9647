//! Tests the editor of one table of a TOML file.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::support::{
    any_order, assert_refused, assert_refused_or_repaired, assert_round_trip,
    assert_shared_round_trip, install, mangled, remove, table,
};
use crate::base::text::BOM;
use crate::reconcile::edit::Editor;
use crate::testing::seeded;

/// Ways to write what [`server`] wants, each with what a removal leaves.
const FORMS: [(&str, &str); 8] = [
    ("[servers.a]\ncommand = \"c\"\nenv = { K = \"v\" }\n", ""),
    (
        "[servers.a]\ncommand = 'c' # why\n\n[other]\nx = 1\n\n[servers.a.env]\nK = \"v\"\n",
        "# why\n\n[other]\nx = 1\n",
    ),
    (
        "x = 1\n\n[ \"servers\" . 'a' . env ]\nK = \"v\"\n\n[servers.a]\ncommand = \"\"\"\nc\"\"\"",
        "x = 1",
    ),
    (
        "[servers.a]\n  env.K = \"v\"\n  # mine\n  command = \"c\"\n",
        "  # mine\n",
    ),
    (
        "[servers]\na = { command = \"c\", env.K = \"v\" }\nz = {}\n",
        "[servers]\nz = {}\n",
    ),
    (
        "servers.a.command = \"c\"\nx = 1\nservers.a.env.K = \"v\"\n",
        "x = 1\n",
    ),
    (
        "servers = { a.command = \"c\", z = [1, 2], 'a'.env = { K = \"v\" } }\n",
        "servers = { z = [1, 2] }\n",
    ),
    (
        "servers = {\n  z = 1, # one\n  a = { command = \"c\", env = { K = \"v\" } },\n}\n",
        "servers = {\n  z = 1  # one\n,\n}\n",
    ),
];

fn server() -> Editor {
    table("a", r#"{"command": "c", "env": {"K": "v"}}"#)
}

fn editors() -> Vec<Editor> {
    let awkward = r#"{"a b": "\"\\\n\r\n\u007f'", "n": [1, -0, 1.50, 1e3, null, {}], "no": null}"#;
    vec![server(), table("b.é", awkward), table("c", "{}")]
}

prop_compose! {
    fn foreign_file()(
        top in subsequence(vec!["# top\n", "\n", "x=1 # é\n", "s = '''\n[servers.a]\n'''\n", "  \n"], 0..5),
        servers in select(vec![
            "", "", "servers = {}\n", "servers = { }\n", "servers = { z = { k = [1] } }\n",
            "servers = {\n  z = 1, # one\n}\n", "servers.z.k = 1\n", "[servers]\n", "[servers.z]\n\tk = 1\n",
        ]),
        end in subsequence(vec!["\n", "[[other]]\n", "  y = [\n1, # c\n]\n", "# end\n", "\n"], 0..5),
        bom in select(vec!["", BOM]),
        has_final_line_break in any::<bool>(),
        line_ending in select(vec!["\n", "\r\n"]),
    ) -> String {
        let mut text = format!("{}{servers}{}", top.concat(), end.concat());
        if !has_final_line_break {
            text.pop();
        }
        format!("{bom}{text}").replace('\n', line_ending)
    }
}

fn mangled_form() -> impl Strategy<Value = String> {
    select(FORMS.to_vec()).prop_flat_map(|(form, _)| mangled(&editors(), form))
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn tables_leave_in_any_order(file in foreign_file(), order in any_order(3)) {
        assert_shared_round_trip(&editors(), &order, &file);
    }

    #[test]
    fn a_mangled_file_is_refused_or_repaired(file in mangled_form()) {
        editors().iter().for_each(|editor| assert_refused_or_repaired(editor, &file));
    }
}

#[test]
fn every_form_has_the_same_meaning_and_can_be_repaired_and_removed() {
    for (form, rest) in FORMS {
        assert_eq!(server().found(form), Ok(Some(server().wanted())), "{form}");
        assert_eq!(install(&server(), form), form);
        assert_eq!(remove(&server(), form), rest);

        for other in [r#"{"command": "d", "env": {"L": "w"}, "n": 1}"#, "{}"] {
            let other = table("a", other);
            assert_refused_or_repaired(&other, form);
            let repaired = install(&other, form);
            assert_eq!(repaired.matches('#').count(), form.matches('#').count());
        }
    }
}

#[test]
fn a_new_table_follows_the_style_of_the_file() {
    for (before, added) in [
        ("", "[servers.a]\ncommand = \"c\"\nenv = { K = \"v\" }\n"),
        (
            "x = 1\r\n[t]\r\n\ty=2",
            "\r\n\r\n[servers.a]\r\n\tcommand=\"c\"\r\n\tenv={ K=\"v\" }",
        ),
    ] {
        assert_eq!(install(&server(), before), format!("{before}{added}"));
    }
    assert_eq!(
        install(&table("a", "{}"), "servers = { z = 1 }\n"),
        "servers = { z = 1, a = {} }\n"
    );
}

#[test]
fn an_empty_object_is_a_bare_header() {
    let editor = table("a", "{}");
    assert_eq!(install(&editor, "# c\n"), "# c\n\n[servers.a]\n");
    assert_round_trip(&[editor], "# c\n");
}

#[test]
fn a_repair_keeps_the_lines_that_are_right() {
    let editor = table("a", r#"{"git": "g", "args": ["2"], "path": "p"}"#);
    let before = "[servers.a]\n# ours\ngit = 'g' # here\nref = \"main\"\nargs = [\n  \"1\", # old\n] # after\n\n[t]\n";
    let after = "[servers.a]\n# ours\ngit = 'g' # here\n# old\nargs = [\"2\"] # after\npath = \"p\"\n\n[t]\n";
    assert_eq!(install(&editor, before), after);
}

#[test]
fn what_cannot_be_edited_is_refused_with_its_position() {
    for (file, expected) in [
        (
            "x = 1\nservers = [1]\n",
            "f:2:11: `servers` must be a table",
        ),
        ("[[servers]]\n", "f:1:1: `servers` must be a table"),
        ("[servers.a]\n[servers.a]\n", "f:2:10: duplicate key"),
        (
            "x = 1\n<<<<<<< HEAD\n",
            "f:2:1: an unresolved merge conflict",
        ),
        (&"#".repeat(600_000), "f: the file is over 512 KiB"),
    ] {
        assert_refused(&server(), file, expected);
        assert_refused_or_repaired(&server(), file);
    }
}
