//! Following mise, just and make.
//!
//! A file in `tests/data/guard/tasks` holds several projects. `== TITLE` starts one, `-- PATH`
//! starts one of its files, and `$ COMMAND => PATH...` lists all that a command writes in it.

use std::collections::BTreeSet;
use std::fmt::Write as _;

use super::fixture::Fixture;
use super::project::{analysis, assert_verdicts};

const MISE: &str = include_str!("../../../tests/data/guard/tasks/mise.txt");
const JUST: &str = include_str!("../../../tests/data/guard/tasks/just.txt");
const MAKE: &str = include_str!("../../../tests/data/guard/tasks/make.txt");

#[derive(Default)]
struct Project {
    files: Vec<(&'static str, String)>,
    cases: Vec<(&'static str, &'static str)>,
}

fn projects(table: &'static str) -> Vec<Project> {
    let mut projects = Vec::new();
    for section in table.split("\n== ").skip(1) {
        let mut project = Project::default();
        for line in section.lines().skip(1) {
            if let Some(path) = line.strip_prefix("-- ") {
                project.files.push((path, String::new()));
            } else if let Some(case) = line.strip_prefix("$ ") {
                project.cases.push(case.split_once(" =>").unwrap());
            } else {
                let (_, text) = project.files.last_mut().unwrap();
                writeln!(text, "{line}").unwrap();
            }
        }
        assert!(!project.cases.is_empty(), "{section}");
        projects.push(project);
    }
    projects
}

/// The paths in `shop` for which `command` needs a task.
fn written(machine: &Fixture, command: &str) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for write in analysis(machine, command).writes {
        if write.needs_task() {
            paths.insert(write.target.replace("/home/dev/shop/", ""));
        }
    }
    paths
}

/// Checks each case of `table`, with the files as `save` stores them.
fn assert_writes(table: &'static str, save: fn(&str) -> String) {
    let mut wrong = String::new();
    for mut project in projects(table) {
        let mut files = Vec::new();
        for (path, text) in &mut project.files {
            *text = save(text);
            files.push((*path, text.as_str()));
        }

        let machine = Fixture::with_files(&files);
        for (command, expected) in project.cases {
            let found = written(&machine, command);
            if found != expected.split_whitespace().map(str::to_owned).collect() {
                writeln!(wrong, "{command} =>{expected}\n    {found:?}").unwrap();
            }
        }
    }
    assert!(wrong.is_empty(), "wrong writes:\n{wrong}");
}

#[test]
fn mise_tasks_are_followed() {
    assert_writes(MISE, str::to_owned);
}

#[test]
fn just_recipes_are_followed() {
    assert_writes(JUST, str::to_owned);
}

#[test]
fn make_targets_are_followed() {
    assert_writes(MAKE, str::to_owned);
}

#[test]
fn files_saved_on_windows_read_the_same() {
    for table in [MISE, JUST, MAKE] {
        assert_writes(table, |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
        });
    }
}

#[test]
fn the_chain_names_each_task_and_its_file() {
    let machine = Fixture::with_files(&[
        (
            "mise.toml",
            "[tasks]\ncheck.depends = ['fmt']\nfmt = 'just tidy'\n",
        ),
        ("justfile", "tidy:\n  make -C src style\n"),
        ("src/Makefile", "style:\n\truff format .\n"),
    ]);

    let writes = analysis(&machine, "mise run check").writes;
    let mut steps = Vec::new();
    for step in &writes[0].chain {
        steps.push(format!("{} {}", step.file, step.task.as_ref().unwrap()));
    }
    assert_eq!(
        steps,
        [
            "mise.toml check",
            "mise.toml fmt",
            "justfile tidy",
            "src/Makefile style"
        ]
    );
}

#[test]
fn what_cannot_be_read_is_free_and_left_to_the_audit() {
    for (path, text, command) in [
        ("mise.toml", "[tasks]\na = 'rm x'\n[", "mise run a"),
        ("mise.toml", "[tasks]\na = 'rm x'", "mise run b"),
        (
            "mise.toml",
            "[tasks]\na = 'rm {{ exec(command=\"x\") }}'",
            "mise run a",
        ),
        ("justfile", "a:\n  rm x\n:= (", "just a"),
        ("justfile", "a:\n  rm {{ uuid() }}", "just a"),
        ("Makefile", "a:\n\trm x\nifdef B\n", "make a"),
        ("Makefile", "a:\n\trm $(shell shopctl where)\n", "make a"),
        ("Makefile", "README.md: notes.txt\n\tcp $< $@\n", "make"),
        (
            "Makefile",
            "ifeq ($(shell shopctl os),x)\na:\n\trm x\nendif\n",
            "make a",
        ),
        (
            "Makefile",
            "include $(shell shopctl where)\na:\n\trm $(DIR)x\n",
            "make a",
        ),
    ] {
        let machine = Fixture::with_files(&[(path, text)]);
        assert_verdicts(&machine, &[], &[command]);
        assert!(analysis(&machine, command).is_opaque, "{text}");
    }
}

#[test]
fn cycles_and_growth_without_end_are_bounded() {
    let mut mise = "[tasks]\na = { depends = ['b'], run = 'mise run a; mise run b' }\n\
                    b = { depends = ['a'], run = 'echo {{vars.v60}}' }\n[vars]\nv0 = 'x'\n"
        .to_owned();
    let mut just = format!(
        "import 'justfile'\nmod m 'justfile'\nalias l := l\nw := w + {}'x'{}\nv0 := 'x'\n\
         a n='x': (a n + n) (a n + 'y')\n  just a {{{{v60}}}} {{{{w}}}}\n",
        "(".repeat(5000),
        ")".repeat(5000),
    );
    let mut make = "W = $(W) $(W)\nV0 = x\na: b\n\t$(MAKE) a\nb: a\n\techo $(V60)\n\
                    c:\n\techo $(W)\n%.x: %.x.x\n\ttrue\n"
        .to_owned();
    for last in 0..60 {
        let next = last + 1;
        writeln!(mise, "v{next} = '{{{{vars.v{last}}}}}{{{{vars.v{last}}}}}'").unwrap();
        writeln!(just, "v{next} := v{last} + v{last}").unwrap();
        writeln!(make, "V{next} = $(V{last})$(V{last})").unwrap();
    }

    let machine = Fixture::with_files(&[
        ("mise.toml", &mise),
        ("justfile", &just),
        ("Makefile", &make),
        ("loop.mk", "include loop.mk loop.mk\n"),
    ]);
    let free = [
        "mise a",
        "just a",
        "just l",
        "make a",
        "make c q.x",
        "make -f loop.mk",
    ];
    assert_verdicts(&machine, &["make c; rm notes.txt"], &free);
}

#[test]
fn the_commands_that_change_the_task_files_need_a_task() {
    let machine = Fixture::with_files(&[
        ("mise.toml", "[tasks]\ninstall = 'rm x'\n"),
        ("justfile", "a:\n  echo a\n"),
    ]);
    let denied = [
        "mise use node@22",
        "mise set A=1",
        "mise fmt",
        "mise run install",
        "mise x node -- rm a",
        "mise exec -c 'rm a'",
        "just --unstable --fmt",
        "just -c rm -f a",
        "cd src && just --init",
    ];
    let free = [
        "mise use -g node@22",
        "mise set",
        "mise fmt --check",
        "mise install",
        "mise x node -- node -v",
        "just --fmt --check",
    ];
    assert_verdicts(&machine, &denied, &free);
}
