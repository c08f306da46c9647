//! `--recursive`: one command in every workban repo at or below a directory.

use std::path::{Path, PathBuf};

use anstyle::Style;

use super::Exit;
use super::target::Target;
use super::ui::{self, BOLD, DIM, RED, paint};
use crate::base::config::{self, CONFIG_FILE};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::{self, Found};
use crate::base::text;

/// One workban repo of the fleet, or a folder that could not be searched.
pub struct Member {
    pub path: PathBuf,
    pub target: Result<Target>,
}

/// Finds the workban repos at or below the current directory, in the order of their paths.
pub fn members(env: &Env) -> impl Iterator<Item = Member> {
    repo::work_trees_below(&env.cwd, env).filter_map(member)
}

fn member(found: Found) -> Option<Member> {
    match found {
        Found::WorkTree(repo) if config::is_set_up(&repo) => Some(Member {
            target: Target::project(&repo),
            path: repo.root,
        }),
        Found::Unusable { root, cause } if root.join(CONFIG_FILE).exists() => Some(Member {
            path: root,
            target: Err(cause),
        }),
        Found::Unreadable { folder, cause } => Some(Member {
            path: folder,
            target: Err(cause),
        }),
        Found::WorkTree(_) | Found::Unusable { .. } => None,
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
