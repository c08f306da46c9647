//! The scope that `check`, `sync` or `uninstall` acts on, with what its config says.

use super::{reconciling, ui};
use crate::base::config::{self, Config, Modules, Origin, UserConfig};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::reconcile::Scope;
use crate::reconcile::plan::Plan;
use crate::reconcile::policy::Versions;
use crate::wanted;

pub struct Target {
    pub scope: Scope,
    /// A warning for each unknown key of the scope's config.
    pub unknown_keys: Vec<String>,
    pub modules: Modules,
    server: Option<Origin>,
}

impl Target {
    /// Returns the user scope or the current repo's, and warns of unknown keys in its config.
    pub fn find(global: bool, env: &Env) -> Result<Self> {
        let target = if global {
            Self::user(env)?
        } else {
            Self::project(&config::require_repo(env)?)?
        };
        for warning in &target.unknown_keys {
            ui::warning(warning);
        }
        Ok(target)
    }

    pub fn project(repo: &Repo) -> Result<Self> {
        let config = Config::load(repo)?;
        let mut unknown_keys = Vec::new();
        for warning in &config.warnings {
            unknown_keys.push(warning.describe(config::file_name(repo)));
        }
        Ok(Self {
            scope: wanted::project_scope(repo, Some(&config)),
            unknown_keys,
            server: config.used_server().cloned(),
            modules: config.modules,
        })
    }

    fn user(env: &Env) -> Result<Self> {
        let config = UserConfig::load(env)?;
        Ok(Self {
            scope: wanted::user_scope(env, &config.keep)?,
            unknown_keys: config.warnings,
            modules: Modules::default(),
            server: None,
        })
    }

    pub fn versions(&self, env: &Env) -> Versions {
        reconciling::versions(self.server.as_ref(), env)
    }
}

/// Fails for a user scope that was never set up, where "no drift" would mislead.
pub fn require_set_up(plan: &Plan) -> Result<()> {
    if plan.is_set_up() {
        return Ok(());
    }
    let hint = format!("run `{}`", plan.scope.command("init"));
    Err(Error::new("workban has installed nothing in your home").hint(hint))
}
