//! Repairing drift: on request with `sync`, and unattended when a session starts.

use std::time::Duration;

use jiff::Timestamp;

use super::apply;
use super::changes::Changes;
use super::draft::Draft;
use super::plan::{PartPlan, Plan};
use super::policy::{self, Decision, Situation, Standing, Versions};
use super::run::{self, Decided, Mode, Report};
use super::scope::{Scope, ScopeKind};
use super::terms::Terms;
use crate::base::error::Result;

/// How long a session start waits for another's repair of one scope. With both scopes and the wait
/// for the board, the hook then stays under three seconds.
const RUN_LOCK_TIMEOUT: Duration = Duration::from_millis(400);

/// Rewrites every part that has drifted.
pub fn sync<'s>(scope: &'s Scope, terms: &Terms, mode: Mode) -> Result<Report<'s>> {
    run::run(scope, mode, |plan| {
        plan.check_lock_is_writable()?;
        terms.seek_consent(plan, plan.active())?;
        let decide = |planned: &PartPlan| terms.decide(plan, planned);
        Ok(Decided {
            changes: rewrite(plan, decide)?,
            held_back: run::held_back(plan, decide),
        })
    })
}

/// Rewrites the drifted parts that the version policy allows a session start to rewrite.
pub fn repair<'s>(
    scope: &'s Scope,
    versions: &Versions,
    auto_update: bool,
    now: Timestamp,
) -> Result<Report<'s>> {
    let decide = |plan: &Plan| decide_unattended(plan, versions, auto_update, now);

    // Nearly every session starts without drift, and then one quick look is all that it costs.
    let plan = Plan::read_quickly(scope)?;
    if !plan.has_drift() && apply::leftovers(&plan).is_empty() {
        let decided = decide(&plan)?;
        plan.note_what_is_in_place(&decided.changes);
        return Ok(Report::new(plan, decided));
    }

    let mode = Mode::Write {
        now,
        run_lock_timeout: RUN_LOCK_TIMEOUT,
    };
    run::run(scope, mode, decide)
}

fn decide_unattended(
    plan: &Plan,
    versions: &Versions,
    auto_update: bool,
    now: Timestamp,
) -> Result<Decided> {
    // Git's files are read only if the answer can matter.
    let git_operation = match plan.scope.work_tree() {
        Some(repo) if plan.has_drift() => repo.operation(now),
        _ => None,
    };
    let situation = Situation {
        versions: versions.clone(),
        auto_update,
        is_user_scope: plan.scope.kind == ScopeKind::User,
        lock_is_lost: plan.lock_is_lost,
        git_operation,
    };
    let decide =
        |planned: &PartPlan| policy::at_session_start(Standing::of(plan, planned), &situation);

    // Without a drifted part, not even a damaged lock is rewritten unattended.
    let changes = if plan.has_drift() {
        rewrite(plan, decide)?
    } else {
        Changes::default()
    };
    Ok(Decided {
        changes,
        held_back: run::held_back(plan, decide),
    })
}

/// Returns the changes that rewrite each managed part for which `decide` says so.
pub fn rewrite(plan: &Plan, decide: impl Fn(&PartPlan) -> Decision) -> Result<Changes> {
    let decisions: Vec<_> = plan.active().map(|it| (it, decide(it))).collect();
    let writes = |decision: &Decision| !matches!(decision, Decision::Leave | Decision::Hint(_));
    let is_any_held_back = decisions.iter().any(|(_, it)| it.hold().is_some());

    // `sync` rebuilds a damaged lock even if no part needs rewriting, unless the policy holds back.
    let rebuilds_lock =
        plan.lock_is_damaged() && !is_any_held_back && plan.scope.frozen_by.is_none();
    if !rebuilds_lock && !decisions.iter().any(|(_, it)| writes(it)) {
        return Ok(Changes::default());
    }

    let mut draft = Draft::new(plan);
    for (planned, decision) in decisions {
        draft.carry_out(planned, &decision)?;
    }
    draft.finish()
}
