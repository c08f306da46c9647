//! What the repo and the user scope have installed for each agent.

use crate::agent::Agent;
use crate::base::config::UserConfig;
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::reconcile::plan::{Plan, Status};
use crate::reconcile::{Scope, ScopeKind, messages};
use crate::wanted;

/// The plans of both scopes. One is `None` if it cannot be read, or is not set up.
#[derive(Clone, Copy)]
pub struct Scopes<'a> {
    pub repo: Option<&'a Plan<'a>>,
    pub user: Option<&'a Plan<'a>>,
}

pub fn user_scope(env: &Env) -> Result<Scope> {
    // The `config` check reports a user's config that cannot be read.
    wanted::user_scope(&UserConfig::load(env).unwrap_or_default(), env)
}

/// Returns the names of the agent's parts in one scope.
pub fn part_names<'s>(plan: Option<&Plan<'s>>, agent: Agent) -> Vec<&'s str> {
    let mut names = Vec::new();
    for planned in plan.into_iter().flat_map(Plan::active) {
        if planned.part.agent() == Some(agent.name()) {
            names.push(planned.part.name.as_str());
        }
    }
    names
}

impl<'a> Scopes<'a> {
    pub fn plans(self) -> impl Iterator<Item = &'a Plan<'a>> {
        self.repo.into_iter().chain(self.user)
    }

    pub fn has_hooks(self) -> bool {
        self.plans().any(Plan::has_hooks)
    }

    /// Explains from the state of the agent's parts why its client finds no handler.
    pub fn explain_no_hooks(self, agent: Agent, has_guard: bool) -> Error {
        let callee = if has_guard { "the guard" } else { "workban" };
        for plan in self.plans() {
            for planned in plan.active() {
                if planned.part.agent() != Some(agent.name()) || !planned.part.is_hooks() {
                    continue;
                }

                let file = &planned.part.path;
                let sync = plan.scope.command("sync");
                let fix = match planned.status {
                    Status::Blocked => return messages::blocked(plan.scope, &[planned]),
                    Status::Sparse => {
                        let cause = format!("a sparse checkout leaves out {file}");
                        return Error::new(cause).hint(
                            "run `workban init --global`, \
                             or bring it in with `git sparse-checkout add`",
                        );
                    }
                    Status::Kept => {
                        format!("take {} out of `keep`, and run `{sync}`", planned.part.name)
                    }
                    _ => format!("run `{sync}`"),
                };
                return Error::new(format!("{file} does not call {callee}")).hint(fix);
            }
        }

        let init = match self.repo {
            Some(plan) if plan.scope.kind == ScopeKind::Repo => "workban init",
            _ => "workban init --global",
        };
        Error::new(format!("no hooks are installed for {}", agent.title()))
            .hint(format!("run `{init} --agents {}`", agent.name()))
    }
}
