//! Setting a scope up, or adding parts to it.

use std::fs;

use super::changes::Changes;
use super::draft::{ConfigEdit, Draft};
use super::messages;
use super::plan::{PartPlan, Plan, Status};
use super::policy::{Decision, Hold};
use super::run::{self, Decided, Mode, Report};
use super::scope::{Scope, ScopeKind};
use super::terms::Terms;
use crate::base::error::{IoContext, Result};
use crate::base::fs::if_present;

const UNFINISHED_MARKER: &str = "init-unfinished";

/// What `init` is to write.
pub struct InitRequest<'a> {
    /// The names of the parts to install.
    pub parts: Vec<String>,
    /// The names of the parts that a module which is turned on must not bring.
    pub skipped: &'a [String],
    /// Whether to rewrite every part that was written with other modules, or by an earlier release.
    pub applies_modules: bool,
    pub edit_config: ConfigEdit<'a>,
}

impl InitRequest<'_> {
    fn includes(&self, plan: &Plan, planned: &PartPlan) -> bool {
        let is_outdated =
            planned.part.is_own() && planned.is_managed && planned.status == Status::Outdated;
        let follows_modules = is_outdated || plan.modules_changed(planned.part);
        self.parts.contains(&planned.part.name)
            || self.applies_modules && follows_modules && !self.drops(plan, planned)
    }

    fn drops(&self, plan: &Plan, planned: &PartPlan) -> bool {
        self.skipped.contains(&planned.part.name) && plan.only_keeps_place_of(planned.part)
    }

    /// An agent that is added gets the packs too. Any drift of theirs that blocks is left to `sync`.
    fn reaches(&self, plan: &Plan, planned: &PartPlan) -> bool {
        let brings_packs = !self.parts.is_empty() && planned.part.item().is_some();
        self.includes(plan, planned) || brings_packs && planned.is_managed
    }

    fn decide(&self, plan: &Plan, planned: &PartPlan, terms: &Terms) -> Decision {
        if self.reaches(plan, planned) {
            terms.decide(plan, planned)
        } else {
            Decision::Leave
        }
    }
}

/// Installs the parts of `request` and writes the config. If a part is blocked, it writes nothing.
pub fn init<'s>(
    scope: &'s Scope,
    request: &InitRequest,
    terms: &Terms,
    mode: Mode,
) -> Result<Report<'s>> {
    let decide = |plan: &Plan| {
        Ok(Decided {
            changes: changes(plan, request, terms)?,
            held_back: run::held_back(plan, |planned| request.decide(plan, planned, terms)),
        })
    };

    // A repo counts as new until its config is written. The user scope has none, so a marker tells
    // the next `init` that this one did not finish.
    let uses_marker = scope.kind == ScopeKind::User && matches!(mode, Mode::Write { .. });
    if uses_marker && !run::run(scope, Mode::DryRun, decide)?.changes.is_empty() {
        scope.prepare_state_file(UNFINISHED_MARKER)?;
    }

    let report = run::run(scope, mode, decide)?;

    if uses_marker {
        let marker = scope.state_dir.unchecked(UNFINISHED_MARKER);
        if_present(fs::remove_file(&marker)).cannot("remove", &marker)?;
    }
    Ok(report)
}

/// Whether the last `init` of the user scope was cut short.
pub fn has_unfinished_init(user_scope: &Scope) -> Result<bool> {
    Ok(user_scope.state_dir.existing(UNFINISHED_MARKER)?.is_some())
}

fn changes(plan: &Plan, request: &InitRequest, terms: &Terms) -> Result<Changes> {
    let scope = plan.scope;
    plan.check_lock_is_writable()?;

    let mut requested: Vec<&PartPlan> = plan.parts.iter().collect();
    requested.retain(|planned| request.includes(plan, planned));
    messages::refuse_if_blocked(scope, &requested, "init")?;
    if let Some(freeze) = &scope.frozen_by
        && requested.iter().any(|it| plan.modules_changed(it.part))
    {
        return Err(messages::frozen(freeze));
    }

    let reached = || plan.parts.iter().filter(|it| request.reaches(plan, it));
    terms.seek_consent(plan, reached())?;

    let mut draft = Draft::new(plan);
    for planned in reached() {
        match terms.decide(plan, planned) {
            decision if !planned.part.is_own() => draft.carry_out(planned, &decision)?,
            Decision::Hint(Hold::Frozen(freeze)) => return Err(messages::frozen(&freeze)),
            // A part that is being added overwrites no newer one, whatever the server runs.
            Decision::Hint(_) if is_all_new(planned) => draft.rewrite(planned)?,
            Decision::Hint(_) | Decision::Leave if !planned.is_managed => draft.join(planned),
            decision => draft.carry_out(planned, &decision)?,
        }
    }

    for planned in plan.parts.iter().filter(|it| request.drops(plan, it)) {
        draft.forget(planned);
    }

    // The config comes last, so that a repo counts as new until its first `init` has finished.
    if let Some(config_file) = &scope.config_file {
        let hint = messages::nothing_was_written(scope, "init");
        let edited = draft.edit_config(config_file, request.edit_config);
        edited.map_err(|error| error.hint(hint))?;
    }
    draft.finish()
}

/// Whether the scope has the part's content under no name yet.
fn is_all_new(planned: &PartPlan) -> bool {
    !planned.is_managed && planned.written_by.is_none()
}
