//! `--recursive`: one command in every workban repo at or below a directory.

use std::path::{Path, PathBuf};

use anstyle::Style;

use super::Exit;
use super::target::Target;
use super::ui::{self, BOLD, DIM, RED, paint};
use crate::base::config::{self, CONFIG_FILE};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::{self, Found, Repo};
use crate::base::text;

/// One workban repo of the fleet, or a folder that could not be searched.
pub struct Member {
    pub path: PathBuf,
    pub target: Result<Target>,
}

/// What a search of the fleet finds at one path.
pub enum Entry {
    Repo(Repo),
    /// A folder that has a config and no usable git directory.
    Unusable(Error),
    /// A folder that cannot be searched.
    Unreadable(Error),
    /// A git repo that has no config, and belongs to no repo around it.
    LeftOut,
}

/// Finds the workban repos at or below the current directory, in the order of their paths.
pub fn members(env: &Env) -> impl Iterator<Item = Member> {
    entries(env).filter_map(move |(path, entry)| {
        let target = entry.into_target(env)?;
        Some(Member { path, target })
    })
}

/// As [`members`], with the git repos that workban was left out of.
pub fn entries(env: &Env) -> impl Iterator<Item = (PathBuf, Entry)> {
    // The repos below one that is left out are covered once that is set up.
    let mut left_out: Option<PathBuf> = None;

    repo::work_trees_below(&env.cwd, env).filter_map(move |found| match found {
        Found::WorkTree(repo) if config::is_set_up(&repo) => {
            Some((repo.root.clone(), Entry::Repo(repo)))
        }
        Found::WorkTree(repo) => {
            let is_inside = left_out
                .as_ref()
                .is_some_and(|it| repo.root.starts_with(it));
            if is_inside || config::find_repo(&repo.root, env).is_some() {
                return None;
            }
            left_out = (!config::is_home(&repo, env)).then(|| repo.root.clone());
            Some((repo.root, Entry::LeftOut))
        }
        Found::Unusable { root, cause } => {
            let has_config = root.join(CONFIG_FILE).exists();
            has_config.then_some((root, Entry::Unusable(cause)))
        }
        Found::Unreadable { folder, cause } => Some((folder, Entry::Unreadable(cause))),
    })
}

impl Entry {
    /// Returns `None` for a repo that is left out.
    pub fn into_target(self, env: &Env) -> Option<Result<Target>> {
        match self {
            Self::Repo(repo) => Some(Target::project(&repo, env)),
            Self::Unusable(cause) | Self::Unreadable(cause) => Some(Err(cause)),
            Self::LeftOut => None,
        }
    }
}

/// Prints the line of one repo. Its path is shown from the current directory.
pub fn print_line(env: &Env, path: &Path, style: Style, verdict: &str, detail: &str) {
    let verdict = paint(style, format_args!("{verdict:9}"));
    let path = paint(BOLD, text::one_line(&relative(env, path), usize::MAX));
    if detail.is_empty() {
        ui::say(format_args!("{verdict} {path}"));
    } else {
        let detail = paint(DIM, text::one_line(detail, usize::MAX));
        ui::say(format_args!("{verdict} {path}: {detail}"));
    }
}

pub fn print_error(env: &Env, path: &Path, error: &Error) {
    print_line(env, path, RED, "error", &error.in_one_line());
}

pub fn relative(env: &Env, path: &Path) -> String {
    match path.strip_prefix(&env.cwd) {
        Ok(inner) if inner.as_os_str().is_empty() => ".".to_owned(),
        Ok(inner) => inner.display().to_string(),
        Err(_) => path.display().to_string(),
    }
}

/// Returns the worst of the repos' exit statuses, and warns if there was no repo at all.
pub fn worst(env: &Env, exits: &[Exit]) -> Exit {
    let Some(worst) = exits.iter().max() else {
        let directory = env.cwd.display();
        ui::warning(format_args!(
            "there is no workban repo at or below {directory}"
        ));
        return Exit::Fine;
    };
    *worst
}
