//! What a scope is to hold. This is where packs and agents meet the reconciler.
//!
//! The config says which packs there are. Each agent's adapter turns their items into pieces of
//! files, and the pieces are grouped into the parts that people know by name.

mod own;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use self::own::{names, paths_in_repo};
use crate::VERSION;
use crate::agent::Agent;
use crate::agent::place::MovedDir;
use crate::base::config::{Config, Modules, Source};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::base::{fs, text};
use crate::reconcile::{Freeze, Scope};

/// Returns the scope that a workban repo's config belongs to. That is `None` if it cannot be read.
pub fn project_scope(repo: &Repo, config: Option<&Config>) -> Scope {
    match Source::of(repo) {
        Some(Source::Private) => private_scope(repo),
        _ => repo_scope(repo, config),
    }
}

pub fn repo_scope(repo: &Repo, config: Option<&Config>) -> Scope {
    let mut scope = Scope::repo(repo);
    let Some(config) = config else {
        own::add_parts(&mut scope, &Modules::default(), &[]);
        return scope;
    };

    own::add_parts(&mut scope, &config.modules, &[]);
    scope.keep.clone_from(&config.keep);
    scope.frozen_by = config.range_without(&crate::version()).map(|range| Freeze {
        reason: format!("this repo requires workban {range}, and this is {VERSION}"),
        hint: "install a version in that range, or change `requires`; \
               `workban sync --force` writes with this version"
            .to_owned(),
    });
    scope
}

pub fn private_scope(repo: &Repo) -> Scope {
    let mut scope = Scope::private(repo);
    scope.known_names = names().collect();
    scope
}

/// Returns the user scope. It has every module's entries, and each repo's config decides which act.
pub fn user_scope(env: &Env, keep: &[String]) -> Result<Scope> {
    let mut scope = Scope::user(env)?;
    let home = env.home().unwrap_or_default();

    let mut moved_dirs = Vec::new();
    for &agent in Agent::ALL {
        let Some(folder) = env.path(agent.facts().user_dir_variable) else {
            continue;
        };
        // A client refuses to start if a variable names a folder for it that does not exist.
        scope.permanent_dirs.extend(fs::real_path(&folder));
        let moved = moved_dir(agent, &env.cwd.join(folder), &home)?;
        moved_dirs.extend(moved.map(|moved| (agent, moved)));
    }

    own::add_parts(&mut scope, &Modules::default(), &moved_dirs);
    scope.keep = keep.to_vec();
    Ok(scope)
}

/// Says that the agent's variable names `folder`, unless that is the usual one.
fn moved_dir(agent: Agent, folder: &Path, home: &Path) -> Result<Option<MovedDir>> {
    let facts = agent.facts();
    let folder: PathBuf = folder.components().collect();
    if folder.to_str().is_none() {
        let variable = facts.user_dir_variable;
        return Err(Error::invalid(format!("{variable} is not UTF-8 text")));
    }

    let (from, to) = (facts.replaced_dir, text::with_tilde(&folder, home));
    Ok((to != from).then_some(MovedDir { from, to }))
}
