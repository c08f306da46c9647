//! One run of the reconciler, which every operation shares: plan, decide and write.
//!
//! Concurrent runs take turns through the *run lock*, which has nothing to do with the lock file
//! that records what was written.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::apply::{self, Applied};
use super::backups::Backups;
use super::changes::Changes;
use super::messages;
use super::plan::{PartPlan, Plan};
use super::policy::{Decision, Hold};
use super::scope::Scope;
use crate::base::error::{Error, Result};

/// The file in the state directory on which concurrent runs take turns.
const RUN_LOCK: &str = "reconcile.lock";
/// How often a run plans, if other programs keep saving its files between the plan and the write.
const MAX_ATTEMPTS: usize = 5;

#[derive(Clone, Copy)]
pub enum Mode {
    /// Work out the changes, and write nothing.
    DryRun,
    Write {
        now: Timestamp,
        /// How long to wait for another run.
        run_lock_timeout: Duration,
    },
}

/// What an operation did, or would do.
pub struct Report<'s> {
    /// The scope as it was before the changes.
    pub plan: Plan<'s>,
    pub changes: Changes,
    /// The folder with the copies of the files that were backed up, if any were.
    pub backups: Option<PathBuf>,
    pub held_back: Vec<HeldBack>,
}

impl<'s> Report<'s> {
    pub(super) fn new(plan: Plan<'s>, decided: Decided) -> Self {
        Self {
            plan,
            changes: decided.changes,
            backups: None,
            held_back: decided.held_back,
        }
    }
}

/// What an operation makes of a plan.
pub struct Decided {
    pub changes: Changes,
    pub held_back: Vec<HeldBack>,
}

/// The parts that the policy did not let the run rewrite, for one reason.
pub struct HeldBack {
    pub reason: Hold,
    /// Names the files, the reason and the command that resolves it.
    pub message: Error,
}

/// Makes the changes that `decide` derives from the scope's plan.
pub fn run(
    scope: &Scope,
    mode: Mode,
    decide: impl Fn(&Plan) -> Result<Decided>,
) -> Result<Report<'_>> {
    // Most runs change nothing. They take no run lock, and so work in a read-only checkout.
    let report = dry_run(scope, &decide)?;
    let Mode::Write {
        now,
        run_lock_timeout,
    } = mode
    else {
        return Ok(report);
    };
    if report.changes.is_empty() && apply::leftovers(&report.plan).is_empty() {
        report.plan.note_what_is_in_place(&report.changes);
        return Ok(report);
    }

    let _run_lock = crate::base::fs::lock(&scope.prepare_state_file(RUN_LOCK)?, run_lock_timeout)?;
    let mut backups = Backups::new(&scope.state_dir, now);
    let mut written = Changes::default();

    // Another run may have done the work while this one waited, so an attempt plans anew. Changes
    // that are all or nothing can try their first plan, since a file that differs undoes them.
    let mut first_plan = Some(report).filter(|it| it.changes.is_all_or_nothing);
    let mut attempts_left = MAX_ATTEMPTS;
    loop {
        let mut report = match first_plan.take() {
            Some(report) => report,
            None => dry_run(scope, &decide)?,
        };
        let saved_by_other = match apply::apply(&report.plan, &report.changes, &mut backups)? {
            Applied::UpTo(path) => path,
            Applied::All => {
                report.plan.note_what_is_in_place(&report.changes);
                report.changes.prepend(written);
                report.backups = backups.into_folder(&report.changes);
                return Ok(report);
            }
        };

        attempts_left -= 1;
        if attempts_left == 0 {
            let message = format!("{saved_by_other} keeps changing while workban is running");
            return Err(Error::new(message).hint("run the command again"));
        }
        if !report.changes.is_all_or_nothing {
            report.changes.truncate_at(&saved_by_other);
            report.changes.prepend(written);
            written = report.changes;
        }
    }
}

fn dry_run(scope: &Scope, decide: impl Fn(&Plan) -> Result<Decided>) -> Result<Report<'_>> {
    let plan = Plan::read(scope)?;
    let decided = decide(&plan)?;
    Ok(Report::new(plan, decided))
}

/// Groups the managed parts that `decide` holds back by their reason.
pub fn held_back(plan: &Plan, decide: impl Fn(&PartPlan) -> Decision) -> Vec<HeldBack> {
    let mut groups: Vec<(Hold, Vec<&PartPlan>)> = Vec::new();
    for planned in plan.active() {
        let Some(reason) = decide(planned).hold().cloned() else {
            continue;
        };
        match groups.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, parts)) => parts.push(planned),
            None => groups.push((reason, vec![planned])),
        }
    }

    let mut held = Vec::new();
    for (reason, parts) in groups {
        let message = messages::held_back(plan.scope, &reason, &parts);
        held.push(HeldBack { reason, message });
    }

    // Even without drift, people need to know that nothing would be repaired.
    if let Some(freeze) = &plan.scope.frozen_by
        && held
            .iter()
            .all(|it| it.reason != Hold::Frozen(freeze.clone()))
    {
        held.push(HeldBack {
            reason: Hold::Frozen(freeze.clone()),
            message: messages::frozen(freeze),
        });
    }
    held
}
