pub mod bash;
mod fixture;
mod following;
mod generated;
pub mod grammar;
mod opaque;
mod packages;
mod project;
mod properties;
mod scripts;
mod table;
mod task_runners;

use self::fixture::Fixture;
use super::budget::Pass;
use super::host::Machine;
use super::path::Flavor;
use super::{Limit, Place, Write, evaluate};
use crate::agent::event::Action;

/// The writes of `action`, without the thread and the time limit of the real entry point.
fn analyse(action: &Action, cwd: &str, machine: &dyn Machine) -> Vec<Write> {
    evaluate(action, cwd, machine, Pass::Full).writes
}

/// The letters that stand for unknown pieces in a parser's input, and the one that escapes them.
const RARE_LETTERS: [char; 3] = ['\u{a66e}', '\u{a6a0}', '\u{a6a1}'];

#[derive(Clone, Debug, serde::Deserialize)]
struct Case {
    /// A tool, or a tool and a platform as in `Bash on Windows`.
    tool: String,
    command: String,
    cwd: String,
    expect: String,
}

impl Case {
    fn action(&self) -> Action {
        match self.tool.split(' ').next() {
            Some("PowerShell") => Action::PowerShell(self.command.clone()),
            Some("Edit") => Action::Edit(self.command.clone()),
            _ => Action::Shell(self.command.clone()),
        }
    }

    fn machine(&self) -> Fixture {
        Fixture::new(match self.tool.split(' ').next_back() {
            Some("Windows") => Flavor::Windows,
            Some("macOS") => Flavor::Mac,
            _ => Flavor::Posix,
        })
    }
}

fn labelled() -> Vec<Case> {
    let lines = include_str!("../../../tests/data/guard/cases.jsonl").lines();
    let mut cases: Vec<Case> = lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let mut tool = "";
    for line in include_str!("../../../tests/data/guard/forms.txt").lines() {
        let expect = match line.split_at_checked(2) {
            Some(("+ ", _)) => "allow",
            Some(("- ", _)) => "deny",
            Some(("! ", _)) => "unreadable",
            _ => {
                tool = line
                    .strip_prefix('[')
                    .map_or(tool, |name| name.trim_end_matches(']'));
                continue;
            }
        };
        cases.push(Case {
            tool: tool.into(),
            command: line[2..].replace('⏎', "\n"),
            cwd: ".".into(),
            expect: expect.into(),
        });
    }
    cases
}

fn blocker_on(machine: &Fixture, action: &Action, cwd: &str) -> Option<Write> {
    let cwd = format!("{}/{cwd}", machine.work_trees()[0]);
    let writes = analyse(action, &cwd, machine);
    writes.into_iter().find(Write::needs_task)
}

fn blocker(command: &str) -> Option<Write> {
    let action = Action::Shell(command.into());
    blocker_on(&Fixture::new(Flavor::Posix), &action, ".")
}

#[test]
fn every_labelled_command_gets_its_verdict_for_a_reason() {
    let cases = labelled();
    let mut wrong = Vec::new();
    for case in &cases {
        let found = blocker_on(&case.machine(), &case.action(), &case.cwd);
        let verdict = match found.as_ref().map(|write| write.place) {
            Some(Place::Unreadable(_)) => "unreadable",
            Some(_) => "deny",
            None => "allow",
        };
        if verdict != case.expect {
            wrong.push((case, found));
        }
    }
    assert!(cases.len() > 800 && wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn allowed_paths_need_no_task_in_any_work_tree() {
    let mut machine = Fixture::new(Flavor::Posix);
    machine.allowed = vec![glob::Pattern::new("docs/plans/**").unwrap()];
    let denied = [
        "touch docs/plans/../guide.md",
        "mv docs/plans/a README.md",
        "rm -r docs",
        "touch ~/linked/a",
    ];
    let free = "mkdir -p docs/plans && echo x > docs/plans/a/b.md; touch ~/linked/docs/plans/c";
    project::assert_verdicts(&machine, &denied, &[free]);
}

/// Commands that write the one path that stands in place of `PATH`, each through other parsers.
const WRITERS: &[&str] = &[
    "touch PATH",
    r#"a="PATH"; touch "${a%.bak}""#,
    r#"bash -c "eval touch PATH""#,
    r#"touch "$(echo "PATH")""#,
    "xargs touch <<E\nPATH\nE",
    "sh -c \"xargs touch <<'E'\nPATH\nE\"",
    r#"sed -n "w PATH" a"#,
    r#"apply_patch "*** Add File: PATH""#,
    "python3 - <<E\nopen('PATH', 'w')\nE",
    r#"python3 -c "for k in {'PATH': 1}: open(k, 'w')""#,
    r#"python3 -c "import os; os.system(r'touch PATH')""#,
    r#"node -e "require('fs').rmSync('PATH')""#,
    r#"perl -e "unlink 'PATH'""#,
    r#"pwsh -c "Remove-Item PATH""#,
    r#"pwsh -c "Remove-Item 'PATH'""#,
    r#"pwsh -c "Remove-Item \"PATH\"""#,
    r#"cmd /c "del PATH""#,
];

fn assert_writes(command: &str, target: &str, place: Place) {
    let machine = Fixture::new(Flavor::Posix);
    let writes = analyse(&Action::Shell(command.into()), "/home/dev/shop", &machine);
    let found: Vec<_> = writes
        .iter()
        .map(|write| (write.target.as_str(), write.place))
        .collect();
    assert_eq!(found, [(target, place)], "{command}");
}

#[test]
fn unknown_pieces_pass_through_every_parser() {
    for writer in WRITERS {
        let command = writer.replace("PATH", "/home/$UNSET");
        assert_writes(&command, "/home/<unknown>", Place::Unresolved);

        let command = writer.replace("PATH", "/home/$RANDOM");
        assert_writes(&command, "/home/<name>", Place::Outside);
    }
}

#[test]
fn a_typed_rare_letter_is_part_of_a_name() {
    for letter in RARE_LETTERS {
        let path = format!("/home/{letter}0");
        for writer in WRITERS {
            assert_writes(&writer.replace("PATH", &path), &path, Place::Outside);
        }

        let escaped = format!(r"/home/\u{:x}0", u32::from(letter));
        for command in [
            format!("touch $'{escaped}'"),
            format!(r#"python3 -c 'open("{escaped}", "w")'"#),
            format!(r#"node -e 'fs.rmSync("{escaped}")'"#),
        ] {
            assert_writes(&command, &path, Place::Outside);
        }

        let machine = Fixture::new(Flavor::Posix);
        assert_eq!(blocker_on(&machine, &Action::Edit(path), "."), None);
    }
}

#[test]
fn each_limit_is_named() {
    let nested = |open: &str, close: &str, depth: usize| {
        format!("{}ls{}", open.repeat(depth), close.repeat(depth))
    };
    let limit = |command: &str| blocker(command).map(|write| write.place);
    let checks = move || {
        for (open, close) in [
            ("{ ", "; }"),
            ("echo $(", ")"),
            ("if true; then ", "; fi"),
            ("env ", ""),
            ("eval ", ""),
        ] {
            assert_eq!(limit(&nested(open, close, 60)), None, "{open}");
            assert_eq!(
                limit(&nested(open, close, 200)),
                Some(Place::Unreadable(Limit::Depth)),
                "{open}"
            );
        }
        assert_eq!(
            limit(&format!("python -c 'x = {}'", nested("[", "]", 5000))),
            Some(Place::Unreadable(Limit::Depth))
        );
        assert_eq!(
            limit(&format!("echo {}", "x".repeat(16 << 20))),
            Some(Place::Unreadable(Limit::Size))
        );
        for (open, close) in [("${a[", "]}"), ("${a[b[c]}", ""), ("$[", "]")] {
            assert_eq!(
                limit(&format!("echo {}", nested(open, close, 20))),
                None,
                "{open}"
            );
        }
        for (open, close) in [("cat > >(", ""), ("cat <(", ")"), ("( ", "")] {
            assert_eq!(
                limit(&nested(open, close, 15).replace("ls", "ls |")),
                Some(Place::Unreadable(Limit::Syntax)),
                "{open}"
            );
        }
        assert_eq!(
            limit(&format!("a=x; {}", "a=$a$a; ".repeat(40))),
            Some(Place::Unreadable(Limit::Effort))
        );
        assert_eq!(
            limit(&format!(
                "cat > /tmp/a <<'E'\n{}E",
                "rm -rf src > x\n".repeat(300_000)
            )),
            None
        );
    };
    std::thread::Builder::new()
        .stack_size(super::STACK_BYTES)
        .spawn(checks)
        .unwrap()
        .join()
        .unwrap();
}
