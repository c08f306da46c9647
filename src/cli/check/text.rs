//! The output of `check` for people: a diff, a summary, and a line for each part that stands out.

use anstyle::Style;

use crate::VERSION;
use crate::base::text;
use crate::cli::ui::{self, BOLD, DIM, RED, YELLOW, paint};
use crate::reconcile::changes::Changes;
use crate::reconcile::plan::Status;
use crate::reconcile::{CheckReport, CheckedPart, LockState};

pub fn print(report: &CheckReport, repairs: &Changes) {
    for change in &repairs.files {
        ui::diff::show(change, &report.plan);
        ui::say("");
    }
    print_summary(report);

    for checked in report.parts() {
        if checked.fails || checked.planned.status != Status::Current {
            print_part(&checked);
        }
    }
    let lock = report.lock_state();
    if lock != LockState::Ok {
        print_line(RED, lock.name(), "lock", &report.plan.scope.lock_file);
    }
    for fault in &report.unknown {
        print_fault("unknown", fault);
    }
    for switch in &report.switches {
        print_fault("off", &switch.message);
    }

    print_hints(report);
}

fn print_summary(report: &CheckReport) {
    let total = text::count(report.parts().count(), "part");
    let version = paint(DIM, format_args!("(workban {VERSION})"));

    if report.has_drift() {
        let failing = report.parts().filter(|part| part.fails).count();
        let share = paint(BOLD, format_args!("{failing} of {total}"));
        ui::say(format_args!("Drift in {share} {version}"));
        return;
    }

    let total = paint(BOLD, total);
    let verdict = if report.is_clean() {
        ""
    } else {
        ", but the strict check fails"
    };
    ui::say(format_args!("No drift in {total}{verdict} {version}"));
}

fn print_hints(report: &CheckReport) {
    let sync = report.plan.scope.command("sync");
    if !report.plan.with_status(Status::Blocked).is_empty() {
        ui::hint(format_args!(
            "mend the blocked files by hand, then run `{sync}`"
        ));
    } else if let Some(freeze) = &report.plan.scope.frozen_by {
        let reason = &freeze.reason;
        ui::hint(format_args!(
            "the files were compared with the lock alone, since {reason}"
        ));
    } else if report.has_drift() {
        ui::hint(format_args!(
            "run `{sync}` to repair, or name a part in `keep` to maintain it yourself"
        ));
    }

    if report.parts().any(|part| part.fails && part.is_ignored) {
        ui::hint("teammates do not get what git ignores; commit it with `git add --force`");
    }
    if !report.switches.is_empty() {
        ui::hint(
            "these settings apply to the whole team, and `sync` leaves them; edit them by hand",
        );
    }
}

/// Says in a few words what is wrong with a part.
pub fn describe_fault(checked: &CheckedPart) -> String {
    let planned = checked.planned;
    let name = &planned.part.name;
    match &planned.blocker {
        Some(blocker) => format!("{name} is blocked by {}", blocker.describe()),
        None if checked.is_ignored => format!("git ignores {name}"),
        None => format!("{name} is {}", planned.status.name()),
    }
}

fn print_part(checked: &CheckedPart) {
    let planned = checked.planned;
    let mut detail = match &planned.blocker {
        Some(blocker) => blocker.describe(),
        None => text::listed(&planned.paths_to_name()),
    };
    if checked.is_ignored {
        detail.push_str(" (git ignores it)");
    }

    let style = if checked.fails { RED } else { YELLOW };
    print_line(style, planned.status.name(), &planned.part.name, &detail);
}

fn print_fault(label: &str, fault: &str) {
    let label = paint(RED, format_args!("{label:10}"));
    ui::say(format_args!(" {label} {}", paint(DIM, fault)));
}

fn print_line(style: Style, status: &str, name: &str, detail: &str) {
    let status = paint(style, format_args!("{status:10}"));
    let (name, detail) = (text::printable(name), paint(DIM, text::printable(detail)));
    ui::say(format_args!(" {status} {name:18} {detail}"));
}
