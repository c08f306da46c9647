//! The annotations of `check --format github`, as workflow commands of GitHub Actions.

use super::text::describe_fault;
use crate::VERSION;
use crate::base::error::{Error, Problem};
use crate::base::{crypto, text};
use crate::cli::ui;
use crate::reconcile::changes::Changes;
use crate::reconcile::plan::Status;
use crate::reconcile::{CheckReport, CheckedPart, LockState};

const MAX_MESSAGE_BYTES: usize = 500;

/// Annotates each fault of one repo. `folder` leads from the current directory to its root.
pub fn annotate(report: &CheckReport, folder: &str) {
    let scope = report.plan.scope;
    let print = |level, path: &str, problem: &Problem| {
        print_annotation(level, &format!("{folder}{path}"), problem);
    };

    for checked in report.parts() {
        let planned = checked.planned;
        if let Some(blocker) = &planned.blocker
            && checked.fails
        {
            print("error", &blocker.path, &blocker.problem);
        } else if checked.fails {
            print(
                "error",
                planned.paths_to_name()[0],
                &advice(report, &checked),
            );
        } else if planned.status == Status::Newer {
            print("warning", &planned.part.path, &advice(report, &checked));
        }
    }

    let lock = report.lock_state();
    if lock != LockState::Ok {
        let sync = scope.command("sync");
        let problem = Problem::new(format!("The lock is {}. Run `{sync}`.", lock.name()));
        print("error", &scope.lock_file, &problem);
    }
    for fault in &report.unknown {
        let file = scope.config_file.as_ref().unwrap_or(&scope.lock_file);
        print("error", file, &Problem::new(fault));
    }
    for switch in &report.switches {
        print("error", switch.file, &Problem::new(&switch.message));
    }
}

fn advice(report: &CheckReport, checked: &CheckedPart) -> Problem {
    let command = match checked.planned.status {
        _ if checked.is_ignored => format!("git add --force {}", checked.planned.part.path),
        Status::Newer => "workban update".to_owned(),
        _ => report.plan.scope.command("sync"),
    };
    Problem::new(format!("{}. Run `{command}`.", describe_fault(checked)))
}

pub fn annotate_error(path: &str, error: &Error) {
    print_annotation("error", path, &Problem::new(error.in_one_line()));
}

fn print_annotation(level: &str, path: &str, problem: &Problem) {
    let position = match problem.position {
        Some((line, column)) => format!(",line={line},col={column}"),
        None => String::new(),
    };
    let path = escape(path).replace(':', "%3A").replace(',', "%2C");
    let message = escape(&problem.cause);
    ui::say(format_args!(
        "::{level} file={path}{position},title=workban {VERSION}::{message}"
    ));
}

fn escape(value: &str) -> String {
    text::one_line(value, MAX_MESSAGE_BYTES).replace('%', "%25")
}

/// Runs `print` while the runner takes no line for a workflow command.
///
/// The diff of `changes` shows people's text, in which a line may well start with `::`.
pub fn without_commands(changes: &Changes, print: impl FnOnce()) {
    if changes.is_empty() {
        print();
        return;
    }

    // The token ends the pause, and no text can contain its own hash.
    let mut texts = Vec::new();
    for content in changes.files.iter().flat_map(|change| &change.before) {
        texts.extend(content.bytes());
    }
    let token = &crypto::sha256(texts)[..32];

    ui::say(format_args!("::stop-commands::{token}"));
    print();
    ui::say(format_args!("::{token}::"));
}
