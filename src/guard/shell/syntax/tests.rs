use std::panic;
use std::process::Command;

use brush_parser::{Parser, ParserOptions};
use proptest::prelude::*;

use super::{Pieces, parse};
use crate::guard::Limit;
use crate::guard::tests::bash::Bash;
use crate::guard::tests::grammar::{every_form, scripts};
use crate::testing::{mutations, seeded, skip};

/// Valid bash that the parser rejects or panics on. Each is a reason for a part of the scanner.
const BEYOND_THE_PARSER: &[&str] = &[
    "echo $(case a in a) b;; esac)",
    "echo $(cat <<E\na\nE)",
    "cat <<E\na",
    "cat <<E; echo $(a\n)\nb\nE",
    "a=<(b)",
    "echo 99999999999>a",
    "echo a\\",
    "echo \\$'a\\' b",
    "echo \"$$(\"",
    "echo ${a:-<<b}",
    "a[1<<2]=b",
    "a &\\\n& b",
    "a=1 done",
    "{ a; } {fd}>b",
    "select a in b; do c; done",
    "for a in b; { c; }",
    "for ((;;)); do a; done",
    "(case a in a) b;; esac)\nc",
    "f() [[ a ]]",
    "[[ (\na\n) ]]",
    "[[ a =~ (#) ]]",
    "[[ a == @(')') ]]",
];

/// The tree of the bare parser, printed as code.
fn parse_without_scanner(code: &str) -> Option<String> {
    let result = panic::catch_unwind(|| {
        Parser::new(code.as_bytes(), &ParserOptions::default()).parse_program()
    });
    Some(result.ok()?.ok()?.to_string())
}

fn can_parse(code: &str) -> bool {
    parse(code, &mut Pieces::default()).is_ok()
}

#[test]
fn the_scanner_makes_up_for_faults_that_the_parser_still_has() {
    for code in BEYOND_THE_PARSER {
        assert!(can_parse(code), "{code}");
        assert_eq!(
            parse_without_scanner(code),
            None,
            "the parser has learnt {code:?}"
        );
    }

    // These run `a`, but the parser sees arithmetic and a glob.
    assert_eq!(parse_without_scanner("( (a) )").unwrap(), "((a))");
    assert_eq!(parse_without_scanner("!(a)").unwrap(), "!(a)");
}

/// For each of these, the bare parser's time doubles with every level.
#[test]
fn nesting_does_not_make_the_parser_backtrack() {
    const DEPTH: usize = 30;

    let cases = "case a in a) ".repeat(DEPTH) + &"\nesac".repeat(DEPTH);
    assert!(can_parse(&cases));
    assert!(!can_parse(&"case a in a) ".repeat(DEPTH)));
    assert!(!can_parse(&"( ".repeat(DEPTH)));
}

/// `bash -n` accepts this, since it parses the code of `$((…) )` only when it runs.
#[test]
fn an_open_subscript_is_plain_text() {
    assert!(can_parse("echo $((a[b) )"));
}

/// These nest without any bracket, and would overflow the parser's stack.
#[test]
fn a_long_row_of_prefixes_is_too_deep() {
    for code in [
        format!("[[ {}a ]]", "! ".repeat(45_000)),
        "coproc ".repeat(15_000) + "a",
    ] {
        let result = parse(&code, &mut Pieces::default());
        assert_eq!(result.err(), Some(Limit::Depth));
    }
}

#[test]
fn zsh_accepts_the_forms_that_are_listed_for_it() {
    let Ok(zsh) = which::which("zsh") else {
        return skip("zsh is not installed");
    };

    let forms = include_str!("../../../../tests/data/guard/forms.txt");
    let (_, section) = forms.split_once("\n# zsh.").unwrap();
    for line in section.lines().skip(1).take_while(|line| !line.is_empty()) {
        let code = line["+ ".len()..].replace('⏎', "\n");

        // The body of a function is parsed, and nothing in it is expanded or run.
        let definition = format!("unused() {{\n{code}\n}}");
        let status = Command::new(&zsh)
            .env_clear()
            .args(["-fc", &definition])
            .status();
        assert!(status.unwrap().success(), "{code}");
    }
}

fn mutated_forms() -> impl Strategy<Value = String> {
    mutations(every_form().into_iter().map(|script| script.code).collect())
}

#[test]
fn generated_scripts_are_valid() {
    let Some(bash) = Bash::find() else {
        return;
    };
    proptest!(seeded(200), |(script in scripts())| {
        prop_assert!(bash.accepts(&script.code), "{}", script.code);
    });
}

#[test]
fn what_bash_accepts_is_parsed() {
    let Some(bash) = Bash::find() else {
        return;
    };
    proptest!(seeded(200), |(code in mutated_forms())| {
        prop_assert!(can_parse(&code) || !bash.accepts(&code), "{code}");
    });
}
