//! The guard on generated scripts: it finds every write in live code, and none in data.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::analyse;
use super::bash::Bash;
use super::fixture::Fixture;
use super::grammar::{every_form, scripts};
use crate::agent::event::Action;
use crate::guard::path::Flavor;
use crate::testing::seeded;

/// The files in the repo that the guard says `code` writes, or else why it gave up.
fn writes_found(code: &str) -> BTreeSet<String> {
    let machine = Fixture::new(Flavor::Posix);
    let mut found = BTreeSet::new();
    for write in analyse(&Action::Shell(code.into()), "/home/dev/shop", &machine) {
        let name = write.target.strip_prefix("/home/dev/shop/");
        if write.needs_task() {
            found.insert(name.unwrap_or(write.reason()).to_owned());
        }
    }
    found
}

#[test]
fn each_form_alone_gives_its_writes() {
    let mut wrong = Vec::new();
    for script in every_form() {
        let found = writes_found(&script.code);
        if found != script.writes {
            wrong.push(format!("{:?} gave {found:?}", script.code));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn bash_agrees_with_the_generator_on_each_form() {
    let Some(bash) = Bash::find() else {
        return;
    };

    for script in every_form() {
        assert!(bash.accepts(&script.code), "{}", script.code);
        let written = bash.files_written_by(&script.code);
        assert_eq!(written, script.writes, "{}", script.code);
    }
}

/// The generator has only code that is sure to run. This may run, or depends on the state.
#[test]
fn a_write_that_may_run_is_found() {
    for code in [
        "a=$(cat x); echo ${a:-$(touch live)}",
        "echo ${UNSET:?$(touch live)}",
        "echo $\\\n(touch live)",
        "cd /tmp; case $a in a) cd ~/shop ;& b) touch live ;; esac",
        "for ((i = 0; i < 3; i++)); do touch /tmp/$i live; done",
    ] {
        assert_eq!(writes_found(code), ["live".to_owned()].into(), "{code}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn nested_forms_give_their_writes(script in scripts()) {
        prop_assert_eq!(writes_found(&script.code), script.writes, "{}", script.code);
    }
}
