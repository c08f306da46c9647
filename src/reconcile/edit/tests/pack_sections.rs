//! Tests the sections of packs, beside each other and beside workban's own.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::markdown::foreign_file;
use super::support::{
    any_order, assert_refused, assert_refused_or_repaired, assert_round_trip,
    assert_shared_round_trip, install, mangled, remove, section,
};
use crate::reconcile::edit::markdown::{BEGIN, END, harmless, size_of_section, size_without_packs};
use crate::reconcile::edit::{Editor, Provenance, Section};
use crate::testing::seeded;

const BYTE_LIMIT: usize = 32 * 1024;

fn pack(name: &str, text: &str, byte_limit: usize) -> Editor {
    Editor::Section(Section::of_pack(name, text, byte_limit, None))
}

fn editors(byte_limit: usize) -> Vec<Editor> {
    vec![
        pack("a", "a", byte_limit),
        section("own\n", byte_limit),
        pack("b", "```\nb\n```", byte_limit),
    ]
}

/// A file from a short form: `a`, `b` and `own` are sections, and any other word is the user's.
fn file_of(short: &str) -> String {
    let block = |word| match word {
        "a" => install(&editors(BYTE_LIMIT)[0], ""),
        "own" => install(&editors(BYTE_LIMIT)[1], ""),
        "b" => install(&editors(BYTE_LIMIT)[2], ""),
        text => format!("{text}\n"),
    };
    short.split(' ').map(block).collect::<Vec<_>>().join("\n")
}

fn hostile_text() -> impl Strategy<Value = String> {
    let lines = vec![
        BEGIN,
        END,
        "<!-- workban:end a -->",
        " <!-- workban:begin b -->",
        "<<<<<<< HEAD",
        "=======",
        ">>>>>>> x",
        "```",
        "~~~~ sh",
        "  ```",
        "- item",
        "> ```",
        "<!--",
        "<PRE>",
        "<script",
        "<?",
        "<![CDATA[",
        "<!X",
        "<div>",
        "---",
        "a: b",
        "",
        "text",
        "\0",
        "\u{feff}",
    ];
    let line = (select(lines), select(vec!["\n", "\n", "\r\n", "\r", ""]));
    vec(line.prop_map(|(line, end)| format!("{line}{end}")), 0..8).prop_map(|it| it.concat())
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn sections_leave_in_any_order(file in foreign_file(), order in any_order(3)) {
        let editors = editors(BYTE_LIMIT);
        if editors.iter().all(|editor| editor.found(&file) == Ok(None)) {
            assert_shared_round_trip(&editors, &order, &file);
        }
    }

    #[test]
    fn mangled_sections_are_refused_or_repaired(
        file in mangled(&editors(BYTE_LIMIT), "# é\n\n```\ncode\n```\n"),
        byte_limit in select(vec![60, 150, BYTE_LIMIT]),
    ) {
        editors(byte_limit).iter().for_each(|editor| assert_refused_or_repaired(editor, &file));
    }

    #[test]
    fn one_edit_puts_every_section_in_its_place(
        words in Just(vec!["a", "b", "own", "one", "two"]).prop_shuffle(),
        byte_limit in 0..250_usize,
    ) {
        let editors = editors(byte_limit);
        let before = file_of(&words.join(" "));
        let mut results = editors.iter().map(|editor| install(editor, &before));
        if let Some(after) = results.find(|after| *after != before) {
            for editor in &editors {
                prop_assert!(!editor.hides_instructions(&after, &Provenance::default()));
                prop_assert_eq!(editor.found(&after), Ok(Some(editor.wanted())));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn no_text_reaches_beyond_its_section(text in hostile_text()) {
        let once = harmless(&text);
        prop_assert_eq!(&harmless(&once), &once);

        let mut editors = editors(BYTE_LIMIT);
        editors[0] = pack("a", &text, BYTE_LIMIT);
        assert_round_trip(&editors, "# Own\r\n");

        let file = install(&editors[0], "") + "\n# After\n";
        let last = pulldown_cmark::Parser::new(&file).last();
        let heading = pulldown_cmark::TagEnd::Heading(pulldown_cmark::HeadingLevel::H1);
        prop_assert_eq!(last, Some(pulldown_cmark::Event::End(heading)));
    }
}

#[test]
fn harmless_changes_only_what_it_must() {
    for (text, expected) in [
        ("# A\r\n\r\n```\r\n<b>\r\n```", "# A\n\n```\n<b>\n```"),
        (
            "<!-- workban:end a -->\n",
            "<!-- quoted workban:end a -->\n",
        ),
        (
            "<<<<<<< a\n```\n>>>>>>> b\n```\n",
            "\\<<<<<<< a\n```\n >>>>>>> b\n```\n",
        ),
        ("~~~~ sh\nopen", "~~~~ sh\nopen\n~~~~\n"),
        ("<!-- open\n", "<!-- open\n-->\n"),
    ] {
        assert_eq!(harmless(text), expected);
    }
}

#[test]
fn the_users_text_comes_first_and_then_workbans_section() {
    let size = |short| file_of(short).trim_end().replace('\n', "\r\n").len();
    for (before, byte_limit, after) in [
        ("a own text b", size("a own text"), "a own text b"),
        ("a own text", size("own text"), "own text a"),
        ("own a text", size("text"), "text own a"),
        ("text a b own", size("text a b own"), "text a b own"),
        ("text a b own", size("text own"), "text own a b"),
        ("text a own", size("text"), "text a own"),
    ] {
        let editors = editors(byte_limit);
        let mut file = file_of(before);
        for editor in &editors {
            if editor.found(&file) != Ok(None) {
                file = install(editor, &file);
            }
        }
        assert_eq!(file, file_of(after), "{before} within {byte_limit}");
    }
}

#[test]
fn a_broken_pair_of_markers_blocks_only_its_owner() {
    let [a, own, b] = &editors(BYTE_LIMIT)[..] else {
        unreachable!()
    };
    let broken = file_of("a own").replace("<!-- workban:end a -->\n", "");
    assert_refused(a, &broken, "f:1:1: `<!-- workban:begin a -->` has no");
    assert_eq!(own.found(&broken), Ok(Some(own.wanted())));
    assert_round_trip(std::slice::from_ref(b), &broken);

    let nested = format!("{BEGIN}\nown\n\n{}{END}\n", file_of("a"));
    assert_refused(own, &nested, "f:4:1: a marker of a pack's section stands");
    assert_eq!(remove(a, &nested), file_of("own"));
}

#[test]
fn the_sizes_add_up_to_that_of_a_checkout_with_crlf() {
    let file = file_of("text a own b");
    let sum =
        size_without_packs(&file) + size_of_section("a", "a") + size_of_section("b", "```\nb\n```");
    assert_eq!(sum, file.replace('\n', "\r\n").len());
    assert_eq!(
        size_without_packs(&file),
        size_without_packs(&file_of("text own"))
    );
}
