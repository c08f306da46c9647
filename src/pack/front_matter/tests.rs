use std::fmt::Write;

use proptest::prelude::*;

use crate::pack::{Document, FrontMatter};
use crate::reconcile::edit::json::Value;
use crate::testing::{mutations, seeded};

fn read(yaml: &str) -> FrontMatter {
    Document::new(format!("---\n{yaml}\n---\nBody\n").into()).front_matter()
}

#[test]
fn scalars_and_lists_are_read() {
    let found = read(
        "name: 7\ndescription: >\n  Two\n  lines\nempty:\nhidden: 'True'\n\
         tools: Read, Bash(a, b),, *.{js,ts}\npaths: &all [a, \"b,c\"]\nagain: *all",
    );
    assert!(found.is_strict_yaml());
    assert_eq!(found.string("name").unwrap(), "7");
    assert_eq!(found.string("description").unwrap(), "Two lines");
    assert_eq!(found.string("empty"), None);
    assert_eq!(found.boolean("hidden"), Some(true));
    assert_eq!(found.list("tools"), ["Read", "Bash(a, b)", "*.{js,ts}"]);
    assert_eq!(found.list("again"), ["a", "b,c"]);
    assert_eq!(found.keys().count(), 7);
}

#[test]
fn a_value_that_is_no_yaml_is_text_and_spoils_no_other() {
    let found = read(
        "name: old\ndescription: Use when: \"x\" fails\n  or hangs\nhint: [file] [line]\n\
         tools: [Read, Grep]\nglobs: **/*.ts, *.js\npaths:\n  - **/*.rs\n  - 'a'\n\
         flow: [*.c, *.h]\nquoted: \"a\", \"b\"\nname: new",
    );
    assert!(!found.is_strict_yaml());
    let description = found.string("description").unwrap();
    assert_eq!(description, "Use when: \"x\" fails or hangs");
    assert_eq!(found.string("hint").unwrap(), "[file] [line]");
    assert_eq!(found.string("name").unwrap(), "new");
    assert_eq!(found.list("tools"), ["Read", "Grep"]);
    assert_eq!(found.list("globs"), ["**/*.ts", "*.js"]);
    assert_eq!(found.list("paths"), ["**/*.rs", "a"]);
    assert_eq!(found.list("flow"), ["*.c", "*.h"]);
    assert_eq!(found.list("quoted"), ["a", "b"]);
}

#[test]
fn examples_and_brackets_at_the_margin_belong_to_their_key() {
    let found = read(
        "description: Use it.\n\n<example>\nuser: \"Go\"\n</example>\ntools: [\n  'a',\n]\nmodel:opus",
    );
    assert!(found.keys().eq(["description", "tools", "model"]));
    let description = found.string("description").unwrap();
    assert_eq!(description, "Use it. <example> user: \"Go\" </example>");
    assert_eq!(found.list("tools"), ["a"]);
    assert_eq!(found.string("model").unwrap(), "opus");
}

#[test]
fn front_matter_is_found_however_the_file_was_saved() {
    for (file, body) in [
        ("\u{feff}---\r\nname: a\r\n--- \r\nBody\r\n", "Body\r\n"),
        ("---\n\n# Note\nname: a\n---", ""),
    ] {
        let document = Document::new(file.into());
        assert_eq!(document.front_matter().string("name").unwrap(), "a");
        assert_eq!(document.body(), body);
    }
    for prose in ["---\nSome words\n---\n", "---\nname: a\n", "+++\na\n+++\n"] {
        assert_eq!(Document::new(prose.into()).body(), prose);
    }
}

#[test]
fn keys_are_set_and_removed_and_the_body_stays() {
    let file = "---\r\nname: a\r\ndescription: Use: it\r\nversion: 1.0\r\ncolor: red\r\n---\r\n\r\nBody\r\n";
    let tools = Value::Array(vec![Value::string("read_file"), Value::string("no")]);
    let changed = Document::new(file.into()).with_front_matter(&[
        ("color", None),
        ("name", Some(Value::string("b"))),
        ("tools", Some(tools)),
    ]);
    let expected = "---\nname: b\ndescription: \"Use: it\"\nversion: 1.0\n\
                    tools:\n  - read_file\n  - \"no\"\n---\n\nBody\n";
    assert_eq!(changed.as_text().unwrap(), expected.replace('\n', "\r\n"));

    let without = Document::new("---\na: 1\n---\nBody".into()).with_front_matter(&[("a", None)]);
    assert_eq!(without.as_text().unwrap(), "Body");
}

#[test]
fn aliases_and_nesting_are_bounded() {
    let mut laughs = "name: a\nk0: &k0 [x, x]\n".to_owned();
    for level in 1..60 {
        let below = level - 1;
        writeln!(laughs, "k{level}: &k{level} [*k{below}, *k{below}]").unwrap();
    }
    let deep = |opening: &str| format!("name: a\nk:\n  {}x", opening.repeat(100_000));
    for yaml in [laughs, deep("["), deep("- ")] {
        let found = read(&yaml);
        assert!(!found.is_strict_yaml());
        assert_eq!(found.string("name").unwrap(), "a");
    }
}

fn samples() -> Vec<String> {
    let samples = [
        "---\nname: a\ndescription: Use when: x # y\ntools: [Read, {a: b}]\n---\nBody\n",
        "---\npaths:\n  - \"a/**\"\n  - &x b\nmeta:\n  k: *x\n  l: |\n    text\n---\n---\n",
    ];
    samples.map(str::to_owned).into()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn what_is_written_is_yaml_that_says_the_same(file in mutations(samples()), text in ".*") {
        let old = Document::new(file.into());
        let new = Document::new(old.with_front_matter(&[("set", Some(Value::string(&text)))]));
        let (before, after) = (old.front_matter(), new.front_matter());

        prop_assert!(after.is_strict_yaml(), "{}", new.text());
        prop_assert_eq!(new.body(), old.body());
        prop_assert_eq!(after.string("set").unwrap(), text.trim());
        for key in before.keys() {
            prop_assert_eq!(after.string(key), before.string(key));
            prop_assert_eq!(after.list(key), before.list(key));
        }
    }
}
