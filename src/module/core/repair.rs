//! The unattended repair when a session starts, and what the agent is told about it.

use crate::base::config::{self, CONFIG_FILE, Config, Module, UserConfig};
use crate::base::text;
use crate::module::call::HookCall;
use crate::reconcile::policy::Versions;
use crate::reconcile::{self, Report, Scope, ScopeKind, messages};
use crate::{board, wanted};

/// Repairs both scopes as far as the version policy allows, and returns the lines for the briefing.
///
/// `user` is `None` if the user's config cannot be read.
pub fn run(call: &HookCall, config: &Config, user: Option<&UserConfig>) -> Vec<String> {
    // An unreadable config may well say `auto_update = false`.
    let auto_update = config.auto_update && user.is_some_and(|user| user.auto_update);

    let mut lines = if config::is_set_up(call.repo) {
        let project_scope = wanted::scope_to_repair(call.repo, config, call.env);
        let server_version = board::server_version(config, call.env);
        let versions = Versions::new(config.used_server().is_some(), server_version);
        repair(call, &project_scope, &versions, auto_update)
    } else {
        let lost = if config.modules.has(Module::Guard) {
            "guard"
        } else {
            "workban"
        };
        // A repair would put workban's files on a branch that has none.
        vec![format!(
            "This branch has no {CONFIG_FILE}, so this session goes on with the one that it last \
             saw. Tell the user that new sessions here have no {lost} until `workban init --private`."
        )]
    };

    if let Some(user) = user
        && Scope::user_has_lock(call.env)
    {
        match wanted::user_scope(user, call.env) {
            Ok(scope) => {
                lines.extend(repair(
                    call,
                    &scope,
                    &Versions::without_server(),
                    auto_update,
                ));
            }
            Err(error) => lines.push(error.in_one_line()),
        }
    }
    lines
}

fn repair(call: &HookCall, scope: &Scope, versions: &Versions, auto_update: bool) -> Vec<String> {
    match reconcile::repair(scope, versions, auto_update, call.now) {
        Ok(report) => describe(&report),
        Err(error) => {
            let cause = error.in_one_line();
            vec![format!("workban could not repair its files: {cause}")]
        }
    }
}

fn describe(report: &Report) -> Vec<String> {
    let scope = report.plan.scope;
    let repaired = report.changes.paths();
    let mut lines = Vec::new();

    if !repaired.is_empty() {
        let advice = match scope.kind {
            ScopeKind::Repo => "Tell the user, who may need to commit that.",
            ScopeKind::Private | ScopeKind::User => "Tell the user.",
        };
        lines.push(format!(
            "workban repaired {}. {advice}",
            text::listed(&repaired)
        ));
    }
    if let Some(folder) = &report.backups {
        let folder = scope.display(folder);
        lines.push(format!("The edited text is saved in {folder}."));
    }
    lines.extend(messages::approvals(&report.changes));

    if repaired.is_empty() && report.held_back.is_empty() && report.plan.lock_is_damaged() {
        lines.push(messages::damaged_lock(scope).in_one_line());
    }
    for held in &report.held_back {
        lines.push(held.message.in_one_line());
    }
    lines.extend(messages::warnings(&report.plan));
    lines
}
