//! What a scope is to hold. This is where packs and agents meet the reconciler.
//!
//! The config says which modules are on, and which packs a team or a person has. Each agent's
//! adapter turns their items into pieces of files, and the pieces are grouped into the parts that
//! people know by name: workban's own in `own`, and the others in `packs`.

mod building;
mod effects;
mod folder;
mod own;
mod packs;
mod sections;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use semver::Version;

pub use self::building::{NotCarried, Placed};
pub use self::own::{names, paths_in_repo};
use self::packs::Builder;
use crate::VERSION;
use crate::agent::Agent;
use crate::agent::place::{MovedDir, Placing, shared};
use crate::base::config::packs::{Packs, REPO_FOLDER, USER_FOLDER};
use crate::base::config::user::USER_CONFIG_FILE;
use crate::base::config::{Config, Modules, Source, UserConfig};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::base::{fs, text};
use crate::pack::source::Revision;
use crate::pack::{Files, Kind, Pack};
use crate::reconcile::lock::Lock;
use crate::reconcile::part::{self, Freeze, Part};
use crate::reconcile::plan::Plan;
use crate::reconcile::{self, Scope, ScopeKind};

/// The release that last changed what any item of a pack becomes. An earlier one leaves those alone.
const PACKS_VERSION: Version = Version::new(0, 3, 0);

pub struct Wanted {
    pub scope: Scope,
    pub packs: Vec<Placed>,
    /// The agents that get the packs.
    pub agents: Vec<Agent>,
    /// The folder that has the packs' folders.
    home: String,
    lock: Option<Arc<Lock>>,
}

/// What a command is about to change, and the config and the files do not show yet.
#[derive(Default)]
pub struct Pending {
    /// The agents that are being set up.
    pub agents: Vec<Agent>,
    /// The new files of packs, by the packs' names.
    pub arrivals: BTreeMap<String, Arrival>,
    /// The packs that are being removed.
    pub leaving: Vec<String>,
    /// Whether it only restores what the lock has, and so needs no parts for other agents.
    pub only_restores: bool,
}

pub struct Arrival {
    pub files: Files,
    /// The commit that they are from. Without one, they are the team's own from now on.
    pub revision: Option<Revision>,
}

/// What the placing of an item depends on, besides its pack.
struct Agents {
    scope: ScopeKind,
    set_up: Vec<Agent>,
    moved_dirs: Vec<(Agent, MovedDir)>,
    with_linked_skills: Vec<Agent>,
}

impl Agents {
    fn placing<'a>(&'a self, agent: Agent, pack: &'a Pack, root: &'a str) -> Placing<'a> {
        let moved = self.moved_dirs.iter().find(|(owner, _)| *owner == agent);
        Placing {
            pack,
            root,
            scope: self.scope,
            agents: &self.set_up,
            moved_dir: moved.map(|(_, moved)| moved),
            has_linked_skills: self.with_linked_skills.contains(&agent),
            limits: None,
        }
    }

    /// Returns the agents whose own folder of skills is, by a link, the one that others share.
    fn find_linked_skills(&self, scope: &Scope) -> Vec<Agent> {
        let pack = Pack::empty("");
        let folder = |agent: Agent| {
            let mut destinations = agent.adapter().destinations().iter();
            let skills = destinations.find(|it| it.kind == Kind::Skill)?;
            self.placing(agent, &pack, "").path(skills, "")
        };
        let real = |path: &str| fs::real_path(&scope.locate(path)).ok();

        let shared = shared::SKILLS.path(self.scope, "");
        let (sharing, mut others): (Vec<Agent>, Vec<Agent>) =
            self.set_up.iter().partition(|&&it| folder(it) == shared);
        if sharing.is_empty() || others.is_empty() {
            return Vec::new();
        }
        let shared = shared.as_deref().and_then(real);
        others.retain(|&it| shared.is_some() && folder(it).as_deref().and_then(real) == shared);
        others
    }
}

impl Wanted {
    /// For the scope that a workban repo's config belongs to. That is `None` if it cannot be read.
    pub fn in_project(repo: &Repo, config: Option<&Config>, pending: &Pending, env: &Env) -> Self {
        match Source::of(repo) {
            Some(Source::Private) => Self::in_private(repo),
            _ => Self::in_repo(repo, config, pending, env),
        }
    }

    pub fn in_repo(repo: &Repo, config: Option<&Config>, pending: &Pending, env: &Env) -> Self {
        let mut scope = Scope::repo(repo);
        let (all_modules, no_packs) = (Modules::default(), Packs::new());
        let (modules, packs) = match config {
            Some(config) => (&config.modules, &config.packs),
            None => (&all_modules, &no_packs),
        };

        scope.keep = config.map(|it| it.keep.clone()).unwrap_or_default();
        let range = config.and_then(|it| it.range_without(&crate::version()));
        scope.frozen_by = range.map(|range| Freeze {
            reason: format!("this repo requires workban {range}, and this is {VERSION}"),
            hint: "install a version in that range, or change `requires`; \
                   `workban sync --force` writes with this version"
                .to_owned(),
        });

        scope.ignore_rules = (!packs.is_empty()).then(|| repo.ignore_rules(env));

        let (mut wanted, agents) = Self::with_own_parts(scope, modules, Vec::new(), pending, env);
        wanted.add_packs(packs, REPO_FOLDER, agents, pending);
        wanted
    }

    pub fn in_private(repo: &Repo) -> Self {
        let mut scope = Scope::private(repo);
        scope.known_names = names().map(str::to_owned).collect();
        Self {
            scope,
            packs: Vec::new(),
            agents: Vec::new(),
            home: String::new(),
            lock: None,
        }
    }

    /// The user scope has every module's entries, and each repo's config decides which of them act.
    pub fn for_user(config: &UserConfig, pending: &Pending, env: &Env) -> Result<Self> {
        let mut scope = Scope::user(env)?;
        let (home, config_dir) = (env.home().unwrap_or_default(), env.config_dir()?);
        let in_config_dir = |name| text::with_tilde(&config_dir.join(name), &home);
        scope.keep.clone_from(&config.keep);
        scope.user_config_file = Some(in_config_dir(USER_CONFIG_FILE));

        let mut moved_dirs = Vec::new();
        for &agent in Agent::ALL {
            let Some(folder) = env.path(agent.facts().user_dir_variable) else {
                continue;
            };
            // A client refuses to start if a variable names a folder for it that does not exist.
            scope.permanent_dirs.extend(fs::real_path(&folder));
            let moved = moved_dir(agent, &env.cwd.join(folder), &home)?;
            moved_dirs.push((agent, moved));
        }

        let (mut wanted, agents) =
            Self::with_own_parts(scope, &Modules::default(), moved_dirs, pending, env);
        wanted.add_packs(&config.packs, &in_config_dir(USER_FOLDER), agents, pending);
        Ok(wanted)
    }

    fn with_own_parts(
        mut scope: Scope,
        modules: &Modules,
        moved_dirs: Vec<(Agent, MovedDir)>,
        pending: &Pending,
        env: &Env,
    ) -> (Self, Agents) {
        let lock = reconcile::read_lock(&mut scope);
        let agents = Agents {
            scope: scope.kind,
            set_up: Vec::new(),
            moved_dirs,
            with_linked_skills: Vec::new(),
        };
        scope.use_record_of(env);
        let with_parts = match lock.as_deref() {
            Some(lock) if pending.only_restores && !lock.had_conflicts => own::agents_in(lock),
            _ => Agent::ALL.to_vec(),
        };
        own::add_parts(&mut scope, modules, &with_parts, &agents, lock.as_deref());

        let wanted = Self {
            scope,
            packs: Vec::new(),
            agents: Vec::new(),
            home: String::new(),
            lock,
        };
        (wanted, agents)
    }

    fn add_packs(&mut self, packs: &Packs, home: &str, mut agents: Agents, pending: &Pending) {
        home.clone_into(&mut self.home);
        let lock = self.lock.as_deref();
        if packs.is_empty() && lock.is_none_or(|it| it.pack_entries().next().is_none()) {
            return;
        }

        agents.set_up = self.agents_with_parts(&pending.agents);
        agents.with_linked_skills = agents.find_linked_skills(&self.scope);
        let builder = Builder {
            scope: &self.scope,
            lock,
            agents: &agents,
            pending,
            home,
        };
        let (parts, placed) = builder.build(packs);
        self.scope
            .known_names
            .extend(parts.iter().map(|it| it.name.clone()));
        self.scope.parts.extend(parts);
        self.packs = placed;
        self.agents = agents.set_up;
    }

    /// Returns the agents for which the scope has some part of workban's own, and those in `more`.
    fn agents_with_parts(&self, more: &[Agent]) -> Vec<Agent> {
        let parts = self.scope.parts.iter();
        let installed: Vec<&Part> = match &self.lock {
            Some(lock) => parts
                .filter(|it| lock.entries.contains_key(&it.lock_key))
                .collect(),
            // Only a look at the files tells what a lost lock has had.
            None => Plan::read(&self.scope)
                .map(|plan| plan.active().map(|planned| planned.part).collect())
                .unwrap_or_default(),
        };

        let mut agents = Agent::ALL.to_vec();
        agents.retain(|agent| {
            more.contains(agent) || installed.iter().any(|it| it.agent() == Some(agent.name()))
        });
        agents
    }

    /// Returns the path of a pack's folder in the scope.
    pub fn folder_of(&self, pack: &str) -> String {
        format!("{}/{pack}", self.home)
    }

    /// Whether a pack has a folder, or the lock has some part of it.
    pub fn has_trace_of(&self, pack: &str) -> bool {
        let mut parts = self.scope.parts.iter();
        parts.any(|it| it.pack() == Some(pack)) || self.scope.locate(&self.folder_of(pack)).exists()
    }

    /// Returns the commit that the lock says a pack was copied from.
    pub fn revision_of(&self, pack: &str) -> Option<Revision> {
        let source = self.locked_source(pack)?;
        Some(Revision {
            commit: source.commit.clone(),
            tag: source.tag.clone(),
            branch: source.branch.clone(),
        })
    }

    /// Whether the lock says that a pack was copied from the repo at `url`.
    pub fn is_from(&self, pack: &str, url: &str) -> bool {
        let source = self.locked_source(pack);
        source.is_some_and(|source| folder::asks_for_repo(&source.request, url))
    }

    fn locked_source(&self, pack: &str) -> Option<&part::Source> {
        self.lock
            .as_ref()?
            .entries
            .get(&name_of_copy(pack))?
            .source
            .as_ref()
    }
}

/// Returns the name of the part that stands for a pack's folder.
pub fn name_of_copy(pack: &str) -> String {
    part::name_in_pack(pack, folder::ITEM)
}

/// Returns the scope of a workban repo as its config wants it now.
pub fn project_scope(repo: &Repo, config: Option<&Config>, env: &Env) -> Scope {
    Wanted::in_project(repo, config, &Pending::default(), env).scope
}

/// As [`project_scope`], but without the parts of agents that are not set up, which costs less.
pub fn scope_to_repair(repo: &Repo, config: &Config, env: &Env) -> Scope {
    let pending = Pending {
        only_restores: true,
        ..Pending::default()
    };
    Wanted::in_project(repo, Some(config), &pending, env).scope
}

/// Returns the user scope as the user's config wants it now.
pub fn user_scope(config: &UserConfig, env: &Env) -> Result<Scope> {
    Ok(Wanted::for_user(config, &Pending::default(), env)?.scope)
}

/// Says that the agent's variable names `folder` in place of the usual one.
fn moved_dir(agent: Agent, folder: &Path, home: &Path) -> Result<MovedDir> {
    let facts = agent.facts();
    let folder: PathBuf = folder.components().collect();
    if folder.to_str().is_none() {
        let variable = facts.user_dir_variable;
        return Err(Error::invalid(format!("{variable} is not UTF-8 text")));
    }

    let (from, to) = (facts.replaced_dir, text::with_tilde(&folder, home));
    Ok(MovedDir { from, to })
}
