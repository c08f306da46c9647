//! Setting a scope up, or adding parts to it.

use std::fs;

use super::changes::Changes;
use super::content::Content;
use super::draft::Draft;
use super::messages;
use super::plan::{PartPlan, Plan};
use super::policy::{self, Decision, Hold, Standing, Versions};
use super::run::{self, Decided, Mode, Report};
use super::scope::{Scope, ScopeKind};
use crate::base::error::{IoContext, Problem, Result};
use crate::base::fs::if_present;

const UNFINISHED_MARKER: &str = "init-unfinished";

/// Turns the text of a config into its new text. `None` stands for one that does not exist yet.
pub type ConfigEdit<'a> = &'a dyn Fn(Option<&str>) -> Result<String, Problem>;

/// What `init` is to write.
pub struct InitRequest<'a> {
    /// The names of the parts to install.
    pub parts: Vec<String>,
    /// Whether to rewrite every part that was written with other modules.
    pub applies_modules: bool,
    pub edit_config: ConfigEdit<'a>,
}

impl InitRequest<'_> {
    fn includes(&self, plan: &Plan, planned: &PartPlan) -> bool {
        self.parts.contains(&planned.part.name)
            || self.applies_modules && plan.has_other_modules(planned.part)
    }

    fn decide(&self, plan: &Plan, planned: &PartPlan, versions: &Versions) -> Decision {
        if self.includes(plan, planned) {
            policy::on_request(Standing::of(plan, planned), false, versions)
        } else {
            Decision::Leave
        }
    }
}

/// Installs the parts of `request` and writes the config. If a part is blocked, it writes nothing.
pub fn init<'s>(
    scope: &'s Scope,
    request: &InitRequest,
    versions: &Versions,
    mode: Mode,
) -> Result<Report<'s>> {
    let decide = |plan: &Plan| {
        Ok(Decided {
            changes: changes(plan, request, versions)?,
            held_back: run::held_back(plan, |planned| request.decide(plan, planned, versions)),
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

fn changes(plan: &Plan, request: &InitRequest, versions: &Versions) -> Result<Changes> {
    let scope = plan.scope;
    plan.check_lock_is_writable()?;

    let mut requested: Vec<&PartPlan> = plan.parts.iter().collect();
    requested.retain(|planned| request.includes(plan, planned));
    messages::refuse_if_blocked(scope, &requested, "init")?;
    if let Some(freeze) = &scope.frozen_by
        && requested.iter().any(|it| plan.has_other_modules(it.part))
    {
        return Err(messages::frozen(freeze));
    }

    let mut draft = Draft::new(plan);
    for planned in requested {
        match request.decide(plan, planned, versions) {
            Decision::Rewrite => draft.install(planned)?,
            Decision::Hint(Hold::Frozen(freeze)) => return Err(messages::frozen(&freeze)),
            // A part that is being added overwrites no newer one, whatever the server runs.
            Decision::Hint(_) if is_all_new(planned) => draft.install(planned)?,
            Decision::Hint(_) | Decision::Leave if !planned.is_managed => draft.join(planned),
            Decision::Hint(_) | Decision::Leave => {}
        }
    }

    // The config comes last, so that a repo counts as new until its first `init` has finished.
    if let Some(config_file) = &scope.config_file {
        let text = config_text(plan, config_file, request).map_err(|problem| {
            let hint = messages::nothing_was_written(scope, "init");
            problem.in_file(config_file).hint(hint)
        })?;
        draft.set_text(config_file, text)?;
    }
    draft.finish()
}

/// Whether the scope has the part's content under no name yet.
fn is_all_new(planned: &PartPlan) -> bool {
    !planned.is_managed && planned.written_by.is_none()
}

fn config_text(plan: &Plan, path: &str, request: &InitRequest) -> Result<String, Problem> {
    let existing = plan.snapshot.file(path)?.content.as_ref();
    (request.edit_config)(existing.map(Content::text).transpose()?)
}
