//! Finding the workban repo that a directory belongs to. Hooks and commands share this one rule.
//!
//! A work tree is a workban repo if it has a config: a committed one, or a private one.

use std::fs;
use std::path::{Path, PathBuf};

use super::CONFIG_FILE;
use crate::base::env::Env;
use crate::base::error::{Error, Problem, Result};
use crate::base::fs::real_path;
use crate::base::repo::{self, Repo};

/// The name of a private config in the state directory.
const PRIVATE_CONFIG: &str = "config.toml";

/// Where a work tree's config is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// `.workban.toml`, at the root of the work tree.
    Committed,
    /// The file that `init --private` keeps in the git directory, for all work trees.
    Private,
}

impl Source {
    /// Returns the config that applies to the work tree. A committed one wins.
    pub fn of(repo: &Repo) -> Option<Self> {
        [Self::Committed, Self::Private]
            .into_iter()
            .find(|source| source.exists(repo))
    }

    /// Whether the file is there, readable or not.
    pub fn exists(self, repo: &Repo) -> bool {
        fs::symlink_metadata(self.path(repo)).is_ok()
    }

    /// Returns the file's path as a person in the work tree would name it.
    pub fn name(self, repo: &Repo) -> String {
        repo.display(&self.path(repo))
    }

    fn path(self, repo: &Repo) -> PathBuf {
        match self {
            Self::Committed => repo.root.join(CONFIG_FILE),
            Self::Private => repo.state_dir().unchecked(PRIVATE_CONFIG),
        }
    }

    pub(super) fn read(self, repo: &Repo) -> Result<Option<String>, Problem> {
        if self == Self::Private {
            // This fails on a link, since none is followed in the state directory.
            let checked = repo.state_dir().existing(PRIVATE_CONFIG);
            checked.map_err(|error| Problem::new(error.message))?;
        }
        crate::base::fs::read_text(&self.path(repo))
    }
}

pub fn is_set_up(repo: &Repo) -> bool {
    Source::of(repo).is_some()
}

/// Returns the name of the work tree's config, for messages.
pub fn file_name(repo: &Repo) -> String {
    Source::of(repo).unwrap_or(Source::Committed).name(repo)
}

/// Whether the work tree is the user's home, as with a repo of dotfiles.
pub fn is_home(repo: &Repo, env: &Env) -> bool {
    let Some(home) = env.home() else {
        return false;
    };
    real_path(&home).is_ok_and(|home| home == repo.root)
}

/// Returns the workban repo that `directory` lies in.
///
/// A submodule or a nested clone without a config of its own belongs to the repo around it. The
/// exception is a repo around it that is the user's home, which would otherwise own every project.
pub fn find_repo(directory: &Path, env: &Env) -> Option<Repo> {
    find_repo_where(directory, env, is_set_up)
}

/// As `find_repo`, with another test of whether a work tree is a workban repo.
pub fn find_repo_where(
    directory: &Path,
    env: &Env,
    counts: impl Fn(&Repo) -> bool,
) -> Option<Repo> {
    for (depth, repo) in Repo::around(directory).enumerate() {
        if !counts(&repo) {
            continue;
        }
        if depth > 0 && is_home(&repo, env) {
            return None;
        }
        return Some(repo);
    }
    None
}

/// As `find_repo` for the current directory, but with an error that says why there is none.
pub fn require_repo(env: &Env) -> Result<Repo> {
    if let Some(repo) = find_repo(&env.cwd, env) {
        return Ok(repo);
    }
    if let Some(error) = stray_config(&env.cwd) {
        return Err(error);
    }

    let repo = Repo::containing(&env.cwd)?;
    let root = repo.root.display();
    let error = Error::new(format!("{root} has no {CONFIG_FILE} on this branch"));
    Err(error.hint("run `workban init`, or `workban init --private`, which covers all branches"))
}

/// Looks for a config that should apply to `directory` and cannot.
///
/// It may have no usable git directory beside it, or a sparse checkout may leave it out. People
/// expect a guard there and have none, so the error says why.
pub fn stray_config(directory: &Path) -> Option<Error> {
    let innermost = Repo::around(directory).next();
    for folder in real_path(directory).ok()?.ancestors() {
        if let Some(repo) = innermost.as_ref().filter(|repo| repo.root == folder) {
            return left_out_config(repo);
        }
        if fs::symlink_metadata(folder.join(CONFIG_FILE)).is_ok() {
            return repo::why_unusable(folder);
        }
    }
    None
}

fn left_out_config(repo: &Repo) -> Option<Error> {
    let index = repo.index();
    if !index.is_left_out(CONFIG_FILE) || !index.is_tracked(CONFIG_FILE) {
        return None;
    }
    let error = Error::new(format!("the sparse checkout leaves {CONFIG_FILE} out"));
    Some(error.hint("run `git sparse-checkout add '/.workban.*'`"))
}
