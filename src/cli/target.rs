//! The scope that a command acts on, with what its config says.

use super::{reconciling, ui};
use crate::base::config::packs::Packs;
use crate::base::config::{self, Config, Module, UserConfig};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::reconcile::Scope;
use crate::reconcile::plan::Plan;
use crate::reconcile::policy::Versions;
use crate::wanted::{Pending, Wanted};

pub struct Target {
    pub wanted: Wanted,
    /// A warning for each unknown key of the scope's config.
    pub unknown_keys: Vec<String>,
    settings: Settings,
}

enum Settings {
    Project(Repo, Box<Config>),
    User(UserConfig),
}

impl Target {
    /// Returns the user scope or the current repo's, and warns of unknown keys in its config.
    pub fn find(global: bool, env: &Env) -> Result<Self> {
        let target = if global {
            Self::user(env)?
        } else {
            Self::project(&config::require_repo(env)?, env)?
        };
        for warning in &target.unknown_keys {
            ui::warning(warning);
        }
        Ok(target)
    }

    pub fn project(repo: &Repo, env: &Env) -> Result<Self> {
        let config = Config::load(repo)?;
        let mut unknown_keys = Vec::new();
        for warning in &config.warnings {
            unknown_keys.push(warning.describe(config::file_name(repo)));
        }
        Self::new(
            Settings::Project(repo.clone(), config.into()),
            unknown_keys,
            env,
        )
    }

    fn user(env: &Env) -> Result<Self> {
        let config = UserConfig::load(env)?;
        let unknown_keys = config.warnings.clone();
        Self::new(Settings::User(config), unknown_keys, env)
    }

    fn new(settings: Settings, unknown_keys: Vec<String>, env: &Env) -> Result<Self> {
        Ok(Self {
            wanted: settings.wanted(&Pending::default(), env)?,
            unknown_keys,
            settings,
        })
    }

    pub fn scope(&self) -> &Scope {
        &self.wanted.scope
    }

    /// Makes the scope want what it will once a command has made the `pending` changes.
    pub fn expect(&mut self, pending: &Pending, env: &Env) -> Result<()> {
        self.wanted = self.settings.wanted(pending, env)?;
        Ok(())
    }

    pub fn packs(&self) -> &Packs {
        match &self.settings {
            Settings::Project(_, config) => &config.packs,
            Settings::User(config) => &config.packs,
        }
    }

    /// A change to these counts from the next call of `expect`.
    pub fn packs_mut(&mut self) -> &mut Packs {
        match &mut self.settings {
            Settings::Project(_, config) => &mut config.packs,
            Settings::User(config) => &mut config.packs,
        }
    }

    pub fn has_guard(&self) -> bool {
        match &self.settings {
            Settings::Project(_, config) => config.modules.has(Module::Guard),
            Settings::User(_) => true,
        }
    }

    pub fn versions(&self, env: &Env) -> Versions {
        match &self.settings {
            Settings::Project(_, config) => reconciling::versions(config.used_server(), env),
            Settings::User(_) => Versions::without_server(),
        }
    }
}

impl Settings {
    fn wanted(&self, pending: &Pending, env: &Env) -> Result<Wanted> {
        match self {
            Self::Project(repo, config) => Ok(Wanted::in_project(repo, Some(config), pending, env)),
            Self::User(config) => Wanted::for_user(config, pending, env),
        }
    }
}

/// Fails for a user scope that was never set up, where "no drift" would mislead.
pub fn require_set_up(plan: &Plan) -> Result<()> {
    if plan.is_set_up() {
        return Ok(());
    }
    Err(not_set_up(plan.scope))
}

pub fn not_set_up(user_scope: &Scope) -> Error {
    let hint = format!("run `{}`", user_scope.command("init"));
    Error::new("workban has installed nothing in your home").hint(hint)
}
