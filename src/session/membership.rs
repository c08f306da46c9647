//! Keeps a session in its repo while the work tree has no config, as on an old branch.
//!
//! Otherwise a `git switch` or a `git stash` would turn the guard off, and strand the session's
//! task and tokens. So each session has a note with the committed config that it last saw.

use std::path::Path;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::note::{self, LockedNote};
use super::subagents;
use crate::base::config::{self, CONFIG_FILE, Config, Source};
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::fs;
use crate::base::repo::Repo;

const KIND: &str = "config";
const RENEWAL: SignedDuration = SignedDuration::from_hours(1);
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);

/// Returns the workban repo that `directory` lies in, as far as `session` is concerned.
pub fn find_repo(directory: &Path, env: &Env, session: Option<&str>) -> Option<Repo> {
    config::find_repo_where(directory, env, |repo| {
        config::is_set_up(repo) || last_seen(repo, session).is_some()
    })
}

/// Reads the work tree's config. Without a committed one, it reads the one that the session last
/// saw, since a private one may name another board than that of the session's task.
pub fn config(repo: &Repo, session: Option<&str>) -> Result<Config> {
    if Source::of(repo) != Some(Source::Committed)
        && let Some(text) = last_seen(repo, session)
    {
        return Config::parse(&text).map_err(|problem| problem.in_file(CONFIG_FILE));
    }
    Config::load(repo)
}

/// As [`config`], for a hook, which also remembers what it has read.
///
/// At a session's start it writes even an unchanged note that is old, so that it does not expire.
pub fn see_config(
    repo: &Repo,
    session: Option<&str>,
    starts_at: Option<Timestamp>,
) -> Result<Config> {
    let (Some(Source::Committed), Some(session)) = (Source::of(repo), session) else {
        return config(repo, session);
    };

    let (config, text) = Config::load_with_text(repo, Source::Committed)?;
    let (directory, name) = (repo.state_dir(), note::name(KIND, session));
    let is_recent = |now: Timestamp| {
        let written = fs::modified(&directory.unchecked(&name));
        written.is_some_and(|at| now.duration_since(at) < RENEWAL)
    };
    let is_known = starts_at.is_none_or(is_recent) && note::holds(&directory, &name, &text);
    if !is_known && let Err(error) = remember(repo, session, &text) {
        log::debug!("the session's config is not remembered: {error}");
    }
    Ok(config)
}

/// Lets every session of the clone go, and returns how many there were.
pub fn forget_all(repo: &Repo) -> Result<usize> {
    note::remove_all(&repo.state_dir(), KIND)
}

fn remember(repo: &Repo, session: &str, text: &String) -> Result<()> {
    let name = note::name(KIND, session);
    let (mut note, _) = LockedNote::open(&repo.state_dir(), &name, LOCK_TIMEOUT)?;
    note.write(text)
}

fn last_seen(repo: &Repo, session: Option<&str>) -> Option<String> {
    let (directory, session) = (repo.state_dir(), session?);
    let read = |session: &str| note::read(&directory, &note::name(KIND, session));
    read(session).or_else(|| read(&subagents::session_of(&directory, session)?))
}
