//! Checks of what runs unattended: the board, the guard and background work.

use std::time::Duration;

use jiff::Timestamp;

use crate::agent::Agent;
use crate::base::config::{Config, GuardMode, Module};
use crate::base::env::{Env, TOKEN_VARIABLE};
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::repo::Repo;
use crate::base::text::{age, count};
use crate::board::model::Actor;
use crate::board::remote::logins::ServerFiles;
use crate::session::incidents::RECENT;
use crate::session::outbox::dropped;
use crate::session::worker::Worker;
use crate::session::{background, last_guard, openings};

const BOARD_TIMEOUT: Duration = Duration::from_secs(5);

pub fn login(config: &Config, env: &Env) -> Option<Finding> {
    let server = config.server.as_ref()?;
    let description = ServerFiles::of(env, server).and_then(|files| describe_login(&files));
    Some(match description {
        Ok(description) => Finding::ok(description),
        Err(error) => Finding::from(&error),
    })
}

fn describe_login(files: &ServerFiles) -> Result<String> {
    let server = &files.origin;
    if files.uses_variable() {
        files.token()?;
        return Ok(format!("{TOKEN_VARIABLE} is the login to {server}"));
    }
    Ok(format!("logged in to {server} as {}", files.login()?.user))
}

pub fn state_directory(repo: &Repo) -> Finding {
    let state_dir = repo.state_dir();
    match state_dir.check_writable() {
        Ok(()) => Finding::ok(format!("{} can be written", repo.display(state_dir.root()))),
        Err(error) => Finding::from(&error),
    }
}

pub fn board(config: &Config, repo: &Repo, env: &Env) -> Option<Finding> {
    // The `login` check reports a missing login.
    if !crate::board::has_access(config, env) {
        return None;
    }

    if let Err(error) = read_board(config, repo, env) {
        let mut message = error.to_string();
        if config.modules.has(Module::Guard) && config.guard_mode == GuardMode::Deny {
            message = format!("{message}, so {}", config.describe_guard_on(&error));
        }
        return Some(Finding::fail(message, Finding::from(&error).fix));
    }
    Some(match &config.server {
        Some(server) => Finding::ok(format!("{server} answers")),
        None => Finding::ok("the local board can be read"),
    })
}

fn read_board(config: &Config, repo: &Repo, env: &Env) -> Result<()> {
    let actor = Actor::in_repo(repo, env, Agent::default(), None);
    let board = crate::board::open(repo, config, env, BOARD_TIMEOUT)?;
    board.briefing(&actor)?;
    if board.standing(&actor)?.read_only {
        return Err(crate::board::grant::read_only_refusal());
    }
    Ok(())
}

pub fn guard(repo: &Repo, env: &Env, now: Timestamp) -> Finding {
    if env.guard_is_off() {
        return Finding::fail(
            "the guard is open, since WORKBAN_GUARD=off",
            "unset WORKBAN_GUARD, then start the client again",
        );
    }
    match last_guard::read(&repo.state_dir()) {
        Some(at) => Finding::ok(format!("the guard last ran here {} ago", age(at, now))),
        None => Finding::ok("the guard has not run here yet"),
    }
}

/// Says how often the guard has lately let a call through because something had failed.
pub fn openings(repo: &Repo, now: Timestamp) -> Option<Finding> {
    let openings = openings::since(&repo.state_dir(), now - RECENT)?;
    Some(Finding::warn(
        format!("in the last 24 hours {}", openings.describe(now)),
        "remove that cause, and look through what changed meanwhile",
    ))
}

/// Says how many reports wait for the board, and how many sessions have tokens that it lacks.
pub fn outbox(config: &Config, repo: &Repo, env: &Env, now: Timestamp) -> Option<Finding> {
    let worker = Worker::new(repo, config, env);
    let (reports, sessions) = (worker.outbox.kept().count(), worker.count_unread(now));

    let mut missing = Vec::new();
    if reports > 0 {
        missing.push(count(reports, "report"));
    }
    if sessions > 0 {
        missing.push(format!("the last tokens of {}", count(sessions, "session")));
    }
    (!missing.is_empty()).then(|| {
        Finding::warn(
            format!("the board has yet to receive {}", missing.join(" and ")),
            "run `workban usage flush`, or leave that to the next hook",
        )
    })
}

/// Says how many reports have lately been given up.
pub fn dropped_reports(repo: &Repo, now: Timestamp) -> Option<Finding> {
    Some(Finding::warn(
        dropped::describe_since(&repo.state_dir(), now - RECENT, now)?,
        "remove that cause; the board lacks what those reports held",
    ))
}

pub fn background(repo: &Repo, now: Timestamp) -> Finding {
    let Some(failure) = background::last_failure(repo) else {
        return Finding::ok("no background work has failed");
    };

    let message = format!(
        "background work last failed {} ago: {}",
        age(failure.at, now),
        failure.cause
    );
    if now.duration_since(failure.at) < RECENT {
        Finding::warn(message, "fix that cause; a later hook tries again")
    } else {
        Finding::ok(message)
    }
}
