//! What `init`, `check`, `sync` and `uninstall` share: their inputs, and how they list changes.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;

use super::ui::{self, BOLD, DIM, GREEN, RED, YELLOW, paint};
use crate::agent::Agent;
use crate::base::config::Origin;
use crate::base::env::Env;
use crate::base::repo::Repo;
use crate::base::text;
use crate::board::remote::logins::ServerFiles;
use crate::reconcile::changes::FileChange;
use crate::reconcile::policy::Versions;
use crate::reconcile::{self, Mode, Report, messages};
use crate::wanted;

/// How long a command waits for another run of the reconciler.
const RUN_LOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// The folder of a pack or a skill lies so deep, as in `.workban/packs/NAME`.
const MIN_FOLDER_DEPTH: usize = 3;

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

    let mut lines: Vec<Line> = files.chunk_by(share_a_line).map(Line::of).collect();
    lines.extend(report.changes.leaving_folders.iter().map(|folder| Line {
        sign: paint(RED, '-'),
        path: format!("{}/", folder.path),
        parts: String::new(),
    }));
    let path_width = lines.iter().map(|line| line.path.len()).max();
    for line in &lines {
        line.print(path_width.unwrap_or(0));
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
            ui::diff::show(change, &report.plan);
        }
    }
    warn_all(messages::approvals(&report.changes));
}

/// Says what follows from the changes, for a repo's line in a fleet.
pub fn consequences(report: &Report) -> Vec<String> {
    let backups = report
        .backups
        .iter()
        .map(|it| report.plan.scope.display(it));
    let mut lines: Vec<String> = backups.map(|it| format!("saved a copy in {it}")).collect();
    lines.extend(messages::approvals(&report.changes));
    lines
}

/// One file that changes, or several in one folder of a pack or a skill.
struct Line {
    sign: String,
    path: String,
    parts: String,
}

fn share_a_line(one: &FileChange, next: &FileChange) -> bool {
    let is_alike = |it: &FileChange| (it.before.is_some(), it.after.is_some(), it.is_reproducible);
    one.is_reproducible
        && one.parts == next.parts
        && is_alike(one) == is_alike(next)
        && shared_names(&one.path, &next.path) >= MIN_FOLDER_DEPTH
}

/// Counts the names with which both paths start.
fn shared_names(one: &str, other: &str) -> usize {
    let pairs = one.split('/').zip(other.split('/'));
    pairs.take_while(|(one, other)| one == other).count()
}

impl Line {
    fn of(changes: &[FileChange]) -> Self {
        let first = &changes[0];
        let sign = match (&first.before, &first.after) {
            (None, _) => paint(GREEN, '+'),
            (_, None) => paint(RED, '-'),
            _ => paint(YELLOW, '~'),
        };

        let mut path = first.path.clone();
        if changes.len() > 1 {
            let depth = changes
                .iter()
                .map(|it| shared_names(&first.path, &it.path))
                .min();
            let folder: Vec<&str> = first.path.split('/').take(depth.unwrap_or(0)).collect();
            path = format!("{}/ ({} files)", folder.join("/"), changes.len());
        }
        Self {
            sign,
            path: text::printable(&path),
            parts: text::printable(&text::listed(&first.parts)),
        }
    }

    fn print(&self, path_width: usize) {
        let padding = " ".repeat(path_width - self.path.len());
        let parts = format!("{padding}  {}", self.parts);
        let (path, parts) = (paint(BOLD, &self.path), paint(DIM, parts.trim_end()));
        ui::say(format_args!(" {} {path}{parts}", self.sign));
    }
}

/// Warns of written files that would leave teammates without them, or an agent without its instructions.
pub fn warn_of_new_files(report: &Report, repo: &Repo, env: &Env) {
    let written = report.changes.files.iter().filter(|it| it.after.is_some());
    let mut ignored: Vec<&str> = written.map(|change| change.path.as_str()).collect();
    let rules = repo.ignore_rules(env);
    ignored.retain(|path| rules.ignores(path));
    if !ignored.is_empty() {
        ui::warning_with_hints(&messages::ignored_by_git(&ignored));
    }
    if !report.changes.is_empty()
        && let Some(warning) = reconcile::ignored::describe(report.plan.scope, &rules)
    {
        ui::warning_with_hints(&warning);
    }

    for change in report.changes.files.iter().filter(|it| it.before.is_none()) {
        for agent in Agent::ALL {
            let adapter = agent.adapter();
            if let Some(warning) = adapter.warning_about_new_file(&change.path, repo, env) {
                ui::warning_with_hints(&warning);
            }
        }
    }
}

pub fn warn_all(warnings: Vec<String>) {
    for warning in warnings {
        ui::warning(warning);
    }
}
