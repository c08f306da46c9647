//! `workban sync`

use super::consent::Consent;
use super::target::{self, Target};
use super::ui::{self, BOLD, GREEN, RED, YELLOW, paint};
use super::{Exit, fleet, pack, reconciling};
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::text;
use crate::reconcile::plan::PartPlan;
use crate::reconcile::policy::Hold;
use crate::reconcile::{self, HeldBack, Report, Terms, messages};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Args {
    /// Agree to what is new or changed in the packs, and ask nothing
    #[arg(short, long)]
    yes: bool,
    /// Show the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also write parts that a newer workban wrote, while the server runs a newer one, or with a
    /// version that `requires` leaves out
    #[arg(long)]
    force: bool,
    /// Repair the parts in your home instead of the repo's
    #[arg(long)]
    global: bool,
    /// Repair every workban repo at or below this directory
    #[arg(long, conflicts_with = "global")]
    recursive: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    if args.recursive {
        return Ok(run_recursively(args, env));
    }

    let mut target = Target::find(args.global, env)?;
    let report = sync(&mut target, args, env)?;
    target::require_set_up(&report.plan)?;

    print(&report, args.dry_run);
    if let Some(repo) = report.plan.scope.work_tree() {
        reconciling::warn_of_new_files(&report, repo, env);
    }
    Ok(exit_status(&report))
}

fn sync<'t>(target: &'t mut Target, args: &Args, env: &Env) -> Result<Report<'t>> {
    // Outside the range nothing is written, so nothing need be fetched.
    let mut failures = Vec::new();
    if args.force || target.scope().frozen_by.is_none() {
        failures = pack::receive::renew_copies(target, env)?;
        target.wanted.scope.frozen_by = None;
    }

    let (yes, dry_run) = (args.yes, args.dry_run);
    let ask = |parts: &[&PartPlan]| Consent { yes, dry_run }.ask(parts);
    let versions = target.versions(env);
    let terms = Terms::new(&versions, args.force, &ask);
    let mut report = reconcile::sync(target.scope(), &terms, reconciling::mode(dry_run))?;
    report
        .held_back
        .extend(failures.into_iter().map(|message| HeldBack {
            reason: Hold::Blocked,
            message,
        }));
    Ok(report)
}

fn print(report: &Report, dry_run: bool) {
    if !report.changes.is_empty() {
        let verb = if dry_run { "Would repair" } else { "Repaired" };
        let files = paint(BOLD, text::count(report.changes.files.len(), "file"));
        reconciling::print_changes(report, &format!("{verb} {files}"), dry_run);
    } else if report.held_back.is_empty() {
        let parts = paint(BOLD, text::count(report.plan.active().count(), "part"));
        ui::say(format_args!("No drift in {parts}"));
    }

    reconciling::warn_all(messages::warnings(&report.plan));
    for held in &report.held_back {
        match held.reason {
            Hold::PartIsNewer => ui::warning_with_hints(&held.message),
            _ => ui::error(&held.message),
        }
    }
}

fn exit_status(report: &Report) -> Exit {
    let mut worst = Exit::Fine;
    for held in &report.held_back {
        worst = worst.max(match held.reason {
            // A newer part is no drift.
            Hold::PartIsNewer => Exit::Fine,
            Hold::Blocked => Exit::Error,
            _ => Exit::Negative,
        });
    }
    worst
}

fn run_recursively(args: &Args, env: &Env) -> Exit {
    let mut exits = Vec::new();
    for member in fleet::members(env) {
        let synced = member.target.and_then(|mut target| {
            let report = sync(&mut target, args, env)?;
            print_fleet_line(&report, args, env);
            Ok(exit_status(&report))
        });
        exits.push(synced.unwrap_or_else(|error| {
            fleet::print_error(env, &member.path, &error);
            Exit::Error
        }));
    }
    fleet::worst(env, &exits)
}

fn print_fleet_line(report: &Report, args: &Args, env: &Env) {
    let scope = report.plan.scope;
    let mut details = Vec::new();
    if !report.changes.is_empty() {
        let verb = if args.dry_run { "would write" } else { "wrote" };
        details.push(format!("{verb} {}", text::listed(&report.changes.paths())));
    }
    details.extend(reconciling::consequences(report));
    for held in &report.held_back {
        details.push(held.message.in_one_line());
    }

    let (style, verdict) = match exit_status(report) {
        Exit::Error => (RED, "blocked"),
        Exit::Negative => (RED, "held back"),
        Exit::Fine if report.changes.is_empty() => (GREEN, "ok"),
        Exit::Fine if args.dry_run => (YELLOW, "drift"),
        Exit::Fine => (YELLOW, "repaired"),
    };
    fleet::print_line(env, &scope.root, style, verdict, &details.join("; "));
}
