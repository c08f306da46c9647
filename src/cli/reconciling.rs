//! What `init`, `check`, `sync` and `uninstall` share: their inputs, and how they list changes.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;

use super::ui::{self, BOLD, DIM, GREEN, RED, YELLOW, paint};
use crate::base::config::Origin;
use crate::base::env::Env;
use crate::board::remote::logins::ServerFiles;
use crate::reconcile::changes::FileChange;
use crate::reconcile::policy::Versions;
use crate::reconcile::{Mode, Report, messages};
use crate::wanted;

/// How long a command waits for another run of the reconciler.
const RUN_LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// Returns the parser of an argument that names a part.
pub fn part_name() -> impl TypedValueParser<Value = String> {
    PossibleValuesParser::new(wanted::names())
}

pub fn mode(dry_run: bool) -> Mode {
    if dry_run {
        return Mode::DryRun;
    }
    Mode::Write {
        now: Timestamp::now(),
        run_lock_timeout: RUN_LOCK_TIMEOUT,
    }
}

pub fn versions(server: Option<&Origin>, env: &Env) -> Versions {
    let last_seen = server.and_then(|server| ServerFiles::of(env, server).ok()?.last_version());
    Versions::new(server.is_some(), last_seen)
}

/// Prints `headline`, a line for each file, and what follows from the changes.
pub fn print_changes(report: &Report, headline: &str, with_diff: bool) {
    let files = &report.changes.files;
    ui::say(headline);

    let path_width = files.iter().map(|change| change.path.len()).max();
    for change in files {
        print_file_line(change, path_width.unwrap_or(0));
    }

    if let Some(folder) = &report.backups {
        let folder = paint(BOLD, report.plan.scope.display(folder));
        ui::say(format_args!(
            "Saved a copy of what people wrote in {folder}"
        ));
    }
    if with_diff {
        ui::say("");
        for change in files {
            ui::diff::show(change, report.plan.scope);
        }
    }
    warn_all(messages::approvals(&report.changes));
}

fn print_file_line(change: &FileChange, path_width: usize) {
    let sign = match (&change.before, &change.after) {
        (None, _) => paint(GREEN, '+'),
        (_, None) => paint(RED, '-'),
        _ => paint(YELLOW, '~'),
    };
    let path = paint(BOLD, &change.path);

    let padding = " ".repeat(path_width - change.path.len());
    let parts = format!("{padding}  {}", change.parts.join(", "));
    let parts = paint(DIM, parts.trim_end());
    ui::say(format_args!(" {sign} {path}{parts}"));
}

pub fn warn_all(warnings: Vec<String>) {
    for warning in warnings {
        ui::warning(warning);
    }
}
