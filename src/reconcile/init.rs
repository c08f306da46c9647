//! Setting a scope up, or adding parts to it.

use std::fs;

use super::changes::Changes;
use super::draft::Draft;
use super::messages;
use super::parts::Part;
use super::plan::{PartPlan, Plan};
use super::policy::{self, Decision, Versions};
use super::run::{self, Decided, Mode, Report};
use super::scope::{Scope, ScopeKind};
use crate::agent::Agent;
use crate::base::config::{Origin, team};
use crate::base::error::{IoContext, Problem, Result};
use crate::base::fs::if_present;

const UNFINISHED_MARKER: &str = "init-unfinished";

/// What the user asks `init` for.
#[derive(Default)]
pub struct InitRequest {
    /// The agents whose parts to install.
    pub agents: Vec<Agent>,
    /// The parts to leave out.
    pub skip: Vec<String>,
    /// The project's name. A new config needs one, and an existing one keeps its own without.
    pub project: Option<String>,
    pub server: Option<Origin>,
}

impl InitRequest {
    pub fn includes(&self, part: &Part) -> bool {
        self.agents.contains(&part.agent) && !self.skip.iter().any(|name| name == part.name)
    }

    fn decide(&self, planned: &PartPlan, versions: &Versions) -> Decision {
        if self.includes(planned.part) {
            policy::on_request(planned.status, false, versions)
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
            held_back: run::held_back(plan, |planned| request.decide(planned, versions)),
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

/// Whether `init --global` has yet to run to its end for the clients' folders as they are now.
pub fn awaits_first_init(user_scope: &Scope) -> Result<bool> {
    if user_scope.state_dir.existing(UNFINISHED_MARKER)?.is_some() {
        return Ok(true);
    }

    let mut has_any_part = false;
    for planned in Plan::read(user_scope)?.parts {
        let part = planned.part;
        let is_default = Agent::defaults().contains(&part.agent);
        if planned.locked.is_some() {
            has_any_part = true;
        } else if is_default && part.is_hooks() && part.is_in_moved_folder() {
            // The user has switched a client to a folder that has not been set up.
            return Ok(true);
        }
    }
    Ok(!has_any_part)
}

fn changes(plan: &Plan, request: &InitRequest, versions: &Versions) -> Result<Changes> {
    let scope = plan.scope;
    plan.check_lock_is_writable()?;

    let mut requested: Vec<&PartPlan> = plan.parts.iter().collect();
    requested.retain(|planned| request.includes(planned.part));
    messages::refuse_if_blocked(scope, &requested, "init")?;

    let mut draft = Draft::new(plan);
    for planned in requested {
        match request.decide(planned, versions) {
            Decision::Rewrite => draft.install(planned)?,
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

/// Returns the existing config or a new one, with the values of the request.
fn config_text(plan: &Plan, path: &str, request: &InitRequest) -> Result<String, Problem> {
    let existing = &plan.snapshot.file(path)?.text;
    let mut text = existing.clone().unwrap_or_else(|| {
        let project = request.project.as_deref().unwrap_or_default();
        plan.scope.config_template(project)
    });

    if let Some(project) = &request.project {
        text = team::with_value(&text, "project", project)?;
    }
    if let Some(server) = &request.server {
        text = team::with_value(&text, "server", &server.to_string())?;
    }
    Ok(text)
}
