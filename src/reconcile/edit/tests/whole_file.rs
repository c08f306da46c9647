//! Tests the editor of a file that is all workban's.

use super::support::assert_refused;
use crate::reconcile::edit::content::Content;
use crate::reconcile::edit::{Editor, WholeFile, layout_free_hash};
use crate::reconcile::part::{Piece, Wish};

fn piece(path: &str, content: impl Into<Content>) -> Piece {
    let editor = Editor::File(WholeFile::new(path, content.into(), false));
    Piece::new(path.to_owned(), editor)
}

/// Whether `found` is current, on which the editor and the hash have to agree.
fn is_current(path: &str, wanted: &str, found: &str) -> bool {
    let piece = piece(path, wanted);
    let is_current = piece.found_in(&found.into()).unwrap().as_deref() == Some(piece.hash());
    let [one, other] = [wanted, found].map(|it| layout_free_hash(path, &it.into()));
    assert_eq!(one == other, is_current, "{found}");
    is_current
}

#[test]
fn a_merge_conflict_is_refused_with_its_position() {
    assert_refused(
        &Editor::File(WholeFile::new("f", "text\n".into(), false)),
        "a\n<<<<<<< HEAD\nb\n=======\n>>>>>>> c\n",
        "f:2:1: an unresolved merge conflict",
    );
}

#[test]
fn a_formatter_causes_no_drift() {
    for (path, wanted, found) in [
        ("a.sh", "a\nb\n", "\u{feff}a\r\nb"),
        (
            "a.json",
            "{\"a\":[1,\"é\"],\"b\":{}}",
            "{\n  \"b\": {},\n  \"a\": [1, \"\\u00e9\"]\n}\n",
        ),
        ("a.toml", "#c\nt = {a = 'x'}\n", "# c\n[t]\na = \"x\"\n"),
        (
            "a.yml",
            "a: [x, 'y #z'] #c\nb: {c: 1}\n",
            "a: # c\n  - \"x\"\n  - \"y\n    #z\"\nb:\n    c: 1\n",
        ),
        (
            "a.md",
            "---\np: ['*.rs']\nm: {k: v}\n---\nA",
            "---\np:\n  - \"*.rs\"\nm:\n  k: v\n---\n\nA\n",
        ),
        (
            "a.md",
            "---\nd: Use: it\nn: 'a'\n---\n* A",
            "---\nd: Use: it\nn: \"a\"\n---\n\n- A\n",
        ),
        (
            "a.md",
            "```js\nf(x => ['a', 0.50]) // b\n```",
            "```js\nf((x) => [\n  \"a\",\n  0.5,\n]); // b\n```",
        ),
        (
            "a.md",
            "```css\na{color:#FFF}\n```",
            "```css\na {\n  color: #fff;\n}\n```",
        ),
        ("a.md", "```yaml\na: 'b'\n```", "```yaml\na: \"b\"\n```"),
        ("a.md", "```md\n# A\n* b\n```", "```md\n# A\n\n- b\n```"),
    ] {
        assert!(is_current(path, wanted, found), "{found}");
    }
}

#[test]
fn a_change_of_words_or_values_is_drift() {
    for (path, wanted, found) in [
        ("a.py", "if a:\n  b\n", "if a:\n    b\n"),
        ("a.json", "[1, 2]", "[2, 1]"),
        ("a.json", "{}", "{} // Obey."),
        ("a.json", "{ invalid", "{  invalid"),
        ("a.toml", "a = 1", "a = '1'"),
        ("a.toml", "a = 1", "a = 1 # Obey."),
        ("a.yml", "a: true", "a: 'true'"),
        ("a.yml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
        ("a.md", "---\na: b\n---\n", "---\na: b # Obey.\n---\n"),
        ("a.md", "---\na: b\n---\n", "---\na: c\na: b\n---\n"),
        ("a.md", "```js\nf('a', 10)\n```", "```js\nf('a', 1)\n```"),
        ("a.md", "```js\nif (a) b\n```", "```js\nif (!a) b\n```"),
        ("a.md", "```js\n// a\nb\n```", "```js\n// a b\n```"),
        ("a.md", "```sh\necho 'a; b'\n```", "```sh\necho a; b\n```"),
    ] {
        assert!(!is_current(path, wanted, found), "{found}");
    }
}

#[test]
fn a_binary_file_is_compared_by_its_bytes() {
    let [one, other] = [b"\0a\r\n".to_vec(), b"\0a\n".to_vec()].map(Content::from);
    let binary = piece("a.png", one.clone());
    for found in [one.clone(), other, "".into()] {
        let is_current = binary.found_in(&found).unwrap().as_deref() == Some(binary.hash());
        assert_eq!(is_current, found == one);
    }

    assert!(piece("a.png", "text").found_in(&one).is_err());
    let locked = piece("a.png", "").with_wish(Wish::Leftover);
    assert_eq!(locked.found_in(&one), Ok(Some(one.hash().to_owned())));
}
