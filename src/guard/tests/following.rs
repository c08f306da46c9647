//! What counts in followed code, and what `guard.ignored` frees.

use std::time::Duration;

use super::fixture::Fixture;
use super::project::{analysis, assert_verdicts};
use crate::guard::Write;

#[test]
fn ignored_paths_are_free_on_request() {
    let mut machine = Fixture::with_files(&[
        (".gitignore", "dist/\n*.log\nout/*\n*.csv\n__pycache__/\n"),
        ("dist/a.js", ""),
        ("src/__pycache__/a.pyc", ""),
    ]);
    let ignored = [
        "rm -r dist",
        "rm -r dist/* out",
        "rm *.log src/*.lo[g]",
        "touch dist/$UNSET src/$UNSET.log",
        "find . -name '*.pyc' -delete",
        "rm -r packages/*/dist",
    ];
    assert_verdicts(&machine, &ignored, &[]);

    machine.allows_ignored = true;
    let others = [
        "rm data/prices.csv",
        "rm data/*.csv",
        "find . -name '*.csv' -delete",
        "rm *",
        "rm -r **",
        "rm -r src",
        "touch src/$UNSET",
        "touch $UNSET.log",
        "touch dist/../a",
    ];
    assert_verdicts(&machine, &others, &ignored);
}

#[test]
fn a_followed_removal_of_a_glob_counts_only_if_it_matches() {
    let machine = Fixture::with_files(&[
        (".gitignore", "dist/\n"),
        ("src/[id].tsx", ""),
        ("Makefile", "clean:\n\trm -rf dist $(FILES)\n"),
    ]);
    let denied = [
        "make clean FILES='*.tgz *.md'",
        "make clean FILES='src/[id].tsx'",
        "rm -f *.tgz",
    ];
    let free = [
        "make clean FILES='*.egg-info .coverage*'",
        "make clean FILES='packages/*/*.tgz'",
    ];
    assert_verdicts(&machine, &denied, &free);
}

#[test]
fn a_followed_restore_counts_only_with_a_lock_file() {
    let makefile = ("Makefile", "restore:\n\tdotnet restore\n");
    let machine = Fixture::with_files(&[makefile]);
    assert_verdicts(&machine, &["dotnet restore"], &["make restore"]);

    let machine = Fixture::with_files(&[makefile, ("src/packages.lock.json", "")]);
    assert_verdicts(&machine, &["make restore"], &[]);
}

#[test]
fn time_runs_out_as_a_write_only_in_the_commands_own_code() {
    let slow = "for a in {a,b,c}{a,b,c}{a,b,c}; do ls; ls; ls; ls; ls; ls; done";
    for (command, is_denied) in [(slow, true), ("sh a.sh", false), ("sh a.sh; rm a", true)] {
        let mut machine = Fixture::with_files(&[("a.sh", &format!("{slow}; touch b"))]);
        machine.tick = Duration::from_millis(20);

        let found = analysis(&machine, command);
        let needs_task = found.writes.iter().any(Write::needs_task);
        assert_eq!(needs_task, is_denied, "{command}");
        assert!(needs_task || found.needs_audit(), "{command}");
    }
}
