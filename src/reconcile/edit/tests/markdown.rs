//! Tests the editor of a Markdown section.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::support::{
    assert_refused, assert_refused_or_repaired, assert_round_trip, embedded, install, mangled,
    section,
};
use crate::base::text::BOM;
use crate::reconcile::edit::markdown::{BEGIN, END};
use crate::reconcile::edit::{Editor, Provenance};
use crate::testing::seeded;

const BYTE_LIMIT: usize = 32 * 1024;

/// Front matter, fences within a list and a quote, and HTML.
const MIXED_BLOCKS: &str =
    "---\na: b\n---\n# é\n\n- a\n  ```\n  b\n  ```\n\n> ~~~\n\n<!-- c -->\n<pre>\n</pre>\n";

fn short_section() -> Editor {
    section("x\n", BYTE_LIMIT)
}

/// An editor with a real section as its body.
fn embedded_section() -> Editor {
    embedded(|editor| matches!(editor, Editor::Section(_))).remove(0)
}

fn foreign_line() -> impl Strategy<Value = String> {
    let plain = [
        "",
        "",
        "# Größe",
        "text ",
        "- item",
        "```",
        "~~~ sh",
        "---",
        "key: value",
        "\ttab",
        "<details>",
        "> quote",
        "\r",
    ];
    let mut lines = plain.map(String::from).to_vec();
    lines.push(format!("See `{BEGIN}`."));
    lines.push(format!("\n````\n{BEGIN}\n```\n<<<<<<< HEAD\n````"));
    lines.push("long ".repeat(4000));

    let ending = select(vec!["\n", "\n", "\n", "\r\n", ""]);
    (select(lines), ending).prop_map(|(line, ending)| line + ending)
}

prop_compose! {
    pub(super) fn foreign_file()(
        lines in vec(foreign_line(), 0..9),
        bom in select(vec!["", BOM]),
        has_only_crlf in any::<bool>(),
    ) -> String {
        let mut text = lines.concat();
        if has_only_crlf {
            text = text.replace('\r', "").replace('\n', "\r\n");
        }
        format!("{bom}{text}")
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_markdown_survives_a_round_trip(file in foreign_file()) {
        let editor = embedded_section();
        if editor.found(&file) == Ok(None) {
            let installed = install(&editor, &file);
            let is_all_read = installed.trim_end().len() <= BYTE_LIMIT;
            prop_assert!(is_all_read || installed.starts_with(&file));
            assert_round_trip(&[editor], &file);
        }
    }

    #[test]
    fn mangled_markdown_is_refused_or_repaired(
        file in mangled(&[embedded_section()], MIXED_BLOCKS),
    ) {
        assert_refused_or_repaired(&embedded_section(), &file);
    }
}

#[test]
fn the_section_goes_where_it_displaces_no_text() {
    let section = format!("{BEGIN}\nx\n{END}");
    let long = "long line\n".repeat(4000);
    for (before, after) in [
        ("# Own\n".to_owned(), format!("# Own\n\n{section}\n")),
        ("# Own".into(), format!("# Own\n\n{section}")),
        ("```\nopen\n".into(), format!("{section}\n\n```\nopen\n")),
        (format!("{BOM}{long}"), format!("{BOM}{long}\n{section}\n")),
        (
            format!("{section}\n\n{long}"),
            format!("{long}\n{section}\n"),
        ),
        (
            format!("{long}\n{section}\n\nunread\n"),
            format!("{long}\n{section}\n\nunread\n"),
        ),
        (
            "---\na: b\n---\n\n```\n".into(),
            format!("---\na: b\n---\n\n{section}\n\n```\n"),
        ),
        (
            format!("~~~~ sh\n{long}"),
            format!(
                "~~~~ sh\n{long}~~~~\n\n<!-- workban has closed the code fence above. -->\n\n{section}\n"
            ),
        ),
        (
            format!("a\n\n{BEGIN} \nold\n{END}\n\nb\n\n{section}\n"),
            format!("a\n\n{section}\n\nb\n"),
        ),
        (
            format!("~~~\n{section}\n~~~\t\n"),
            format!("~~~\n{section}\n~~~\t\n\n{section}\n"),
        ),
    ] {
        assert_eq!(install(&short_section(), &before), after);
    }
}

#[test]
fn a_section_that_grows_moves_behind_the_text_also_for_a_checkout_with_crlf() {
    let shorter = format!("{BEGIN}\n{END}\n\n# Own\n");
    let first = format!("{BEGIN}\nx\n{END}\n\n# Own\n");
    let last = format!("# Own\n\n{BEGIN}\nx\n{END}\n");
    let size = first.trim_end().replace('\n', "\r\n").len();
    for (byte_limit, expected) in [(size, first), (size - 1, last)] {
        let editor = section("x\n", byte_limit);
        assert_eq!(install(&editor, &shorter), expected);
    }
}

#[test]
fn a_conflict_or_an_unpaired_marker_is_refused_with_its_position() {
    for (file, expected) in [
        (
            "```\n<<<<<<< HEAD\n```\n=======\n>>>>>>> c\n".to_owned(),
            "f:2:1: an unresolved merge conflict",
        ),
        (
            format!("a\n{BEGIN}\n"),
            "f:2:1: `<!-- workban:begin -->` has no",
        ),
        (
            format!("{BEGIN}\n{BEGIN}\n{END}\n"),
            "f:1:1: `<!-- workban:begin -->` has no",
        ),
        (
            format!("a\r\n\r\n{END}\r\n"),
            "f:3:1: `<!-- workban:end -->` has no",
        ),
    ] {
        assert_refused(&short_section(), &file, expected);
    }
}

#[test]
fn a_rule_within_the_section_closes_no_front_matter() {
    for file in [
        format!("---\na\n```\n\n{BEGIN}\n---\n{END}\n"),
        format!("---\na\n```\n\n{BEGIN}\n---\n```\n"),
    ] {
        assert_refused_or_repaired(&embedded_section(), &file);
    }
}

#[test]
fn a_removal_that_would_unfence_a_quoted_section_is_refused() {
    let file = format!("- a\n\n{BEGIN}\n{END}\n  ```\n\n{BEGIN}\n{END}\n");
    let removed = short_section().remove(&file, &mut Provenance::default());
    let refusal = removed.unwrap_err();
    assert!(refusal.cause.contains("fenced"), "{refusal:?}");
}
