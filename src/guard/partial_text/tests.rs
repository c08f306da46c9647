use proptest::prelude::*;
use proptest::sample::select;

use super::{Text, Unknown};
use crate::testing::seeded;

/// The letters that `to_source` gives a meaning, and the digits that follow its escape.
const AWKWARD: &str = "\u{a66e}\u{a6a0}\u{a6a1}012";

/// Builds a text in which `?` is `Unknown::Any` and `#` is `Unknown::Name`.
fn text(notation: &str) -> Text {
    Text::from(notation)
        .replace('?', Unknown::Any)
        .replace('#', Unknown::Name)
}

/// Short strings of `letters`.
fn strings(letters: &str) -> impl Strategy<Value = String> + use<> {
    let letter = select(letters.chars().collect::<Vec<_>>());
    prop::collection::vec(letter, 0..12).prop_map(String::from_iter)
}

#[test]
fn only_a_text_without_unknown_pieces_is_known() {
    assert_eq!(text("é/a").known(), Some("é/a"));
    assert_eq!(text("a?").known(), None);
    assert_eq!(text("a#").known(), None);
    assert_eq!(text("?é##.log").for_people(), "<unknown>é<name><name>.log");
}

#[test]
fn a_typed_rare_letter_is_known() {
    let typed = Text::from(AWKWARD);
    assert_eq!(typed.known(), Some(AWKWARD));
    assert!(!typed.contains(Unknown::Any));
    assert!(!typed.contains(Unknown::Name));
    assert_eq!(Text::from(r"\ua66e").unescape(), "\u{a66e}");
}

#[test]
fn no_character_matches_an_unknown_piece() {
    assert!(!text("?#").contains(|_| true));
    assert!(!text("1#").consists_of(|_| true));
    assert_eq!(text("1#").parse::<usize>(), None);
    assert!(!text("?/a").starts_with('/'));
    assert!(!text("a?b").contains("ab"));
}

#[test]
fn edits_keep_unknown_pieces_whole() {
    assert_eq!(text("a#é?").to_uppercase(), text("A#É?"));
    assert_eq!(text(r"\x41\?\x4#").unescape(), text(r"A\?\x4#"));
    assert_eq!(text(" ? ").trim(), Unknown::Any);
    assert_eq!(
        text("a? #").split_whitespace().collect::<Vec<_>>(),
        [text("a?"), text("#")]
    );
}

#[test]
fn one_of_two_keeps_the_shared_start() {
    for (one, other, expected) in [
        ("/tmp/a", "/tmp/a", "/tmp/a"),
        ("/tmp/a", "/tmp/b", "/tmp/?"),
        ("/tmp/#/a", "/tmp/#", "/tmp/#?"),
        // These two letters share their first byte.
        ("aé", "aè", "a?"),
        ("", "a", "?"),
    ] {
        assert_eq!(text(one).or(&text(other)), text(expected));
    }
}

#[test]
fn paths_are_split_as_far_as_they_are_known() {
    for (path, parent, name) in [
        ("/a/b/", "/a", "b"),
        ("/a", "/", "a"),
        ("a", ".", "a"),
        ("?/a", "?", "a"),
        ("/a/#", "/a", "#"),
        ("/a/b?", "/a/b?", "b#"),
        ("a?", "?", "a#"),
    ] {
        assert_eq!(text(path).parent(), text(parent));
        assert_eq!(text(path).file_name(), text(name));
    }
    assert_eq!(text("a/").join_path("C:b"), "C:b");
    assert_eq!(text("a/").join_path(text("#:b")), text("a/#:b"));
}

#[test]
fn pushing_to_a_part_changes_no_other_text() {
    let whole = Text::from("a/b");
    assert_eq!(whole.before('/') + "c", "ac");
    assert_eq!(whole, "a/b");

    let only_owner = Text::from("a/b/c").split('/').nth(1).unwrap();
    assert_eq!(only_owner + "d", "bd");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn source_comes_back_unchanged(notation in strings(&format!("{AWKWARD}?#aé"))) {
        let original = text(&notation);
        prop_assert_eq!(Text::from_source(&original.to_source()), original);
    }

    #[test]
    fn no_cut_of_known_source_is_unknown(typed in strings(AWKWARD)) {
        for character in Text::from(typed).to_source().chars() {
            prop_assert!(Text::from_source(&character.to_string()).is_known());
        }
    }

    #[test]
    fn known_text_behaves_as_a_string(plain in strings("aaé😀/ \r\n")) {
        let text = Text::from(plain.as_str());
        let pair = |(one, other): (&str, &str)| (Text::from(one), Text::from(other));

        prop_assert!(text.split("aa").eq(plain.split("aa")));
        prop_assert!(text.splitn(2, 'é').eq(plain.splitn(2, 'é')));
        prop_assert!(text.lines().eq(plain.lines()));
        prop_assert!(text.split_whitespace().eq(plain.split_whitespace()));
        prop_assert_eq!(text.characters().count(), plain.chars().count());
        prop_assert_eq!(text.rsplit_once('😀'), plain.rsplit_once('😀').map(pair));
        prop_assert_eq!(text.strip_suffix("aé"), plain.strip_suffix("aé").map(Text::from));
        prop_assert_eq!(text.trim_end_matches("aa"), plain.trim_end_matches("aa"));
        prop_assert_eq!(text.trim(), plain.trim());
    }
}
