//! `hook guard`: denies a file change unless the session has a task In Progress.
//!
//! It takes three steps: decide on a verdict, word the answer, and note what the audit and `doctor` need.

pub mod audit;
mod denial;

use std::collections::BTreeSet;

use self::denial::{Cause, Denial};
use crate::agent::event::{Action, Answer};
use crate::base::config::{Config, Offline};
use crate::base::error::Result;
use crate::base::repo::Repo;
use crate::board::model::Standing;
use crate::guard::{self, Analysis, Host, Write};
use crate::module::call::HookCall;
use crate::session::cache::{Cached, GuardCache};
use crate::session::commits::{self, Journal};
use crate::session::{last_guard, openings};

enum Verdict {
    /// The call may run. The text says why, for the debug log.
    Allow(&'static str),
    /// The call may run only because something has failed, which is put on record.
    Open(Failure),
    Deny(Denial),
}

enum Failure {
    New(String),
    /// The outage of the server that the cache remembers.
    Cached,
}

pub fn run(call: &HookCall, action: Option<Action>) -> Answer {
    // Unless the analysis knows better, a call may commit where it runs.
    let mut commits_in = Some(BTreeSet::new());
    let verdict = decide(call, action, &mut commits_in);
    if !matches!(verdict, Verdict::Deny(_))
        && let Some(directories) = commits_in
    {
        note_start(call, directories);
    }

    let answer = match &verdict {
        Verdict::Allow(reason) => {
            log::debug!("allowed: {reason}");
            Answer::Nothing
        }
        Verdict::Open(_) => Answer::Nothing,
        Verdict::Deny(denial) => Answer::Deny(denial::reason(call, denial)),
    };

    let state_dir = call.repo.state_dir();
    last_guard::record(&state_dir, call.now);
    match &verdict {
        Verdict::Open(Failure::New(cause)) => openings::record(&state_dir, cause, call.now),
        Verdict::Open(Failure::Cached) => openings::record_again(&state_dir, call.now),
        Verdict::Allow(_) | Verdict::Deny(_) => {}
    }
    answer
}

/// Notes the call as evidence that the commits made while it runs are the session's own.
fn note_start(call: &HookCall, mut directories: BTreeSet<String>) {
    let (Some(session), Some(id)) = (call.session(), &call.event.call_id) else {
        return;
    };
    let cwd = call.cwd().to_string_lossy().into_owned();

    // A work tree may be removed before its commits are reported.
    commits::keep_reflog(call.repo);
    for directory in directories.iter().filter(|directory| **directory != cwd) {
        if let Ok(other) = Repo::containing(directory.as_ref())
            && other.common_dir == call.repo.common_dir
        {
            commits::keep_reflog(&other);
        }
    }
    directories.insert(cwd);

    let state_dir = call.repo.state_dir();
    if let Err(error) = Journal::of(&state_dir, session).note_start(id, directories) {
        log::warn!("this call's commits may be missed: {}", error.in_one_line());
    }
}

/// Sets `commits_in` to where else the call may commit, or to `None` if it cannot.
fn decide(
    call: &HookCall,
    action: Option<Action>,
    commits_in: &mut Option<BTreeSet<String>>,
) -> Verdict {
    let Some(action) = action else {
        return Verdict::Allow("the tool changes no file");
    };
    if call.env.guard_is_off() {
        return Verdict::Allow("WORKBAN_GUARD is off");
    }

    // Without a config or a session no task could be started, so a deny would lock the agent out.
    let config = match &call.config {
        Ok(config) => config,
        Err(error) => return Verdict::Open(Failure::New(error.message.clone())),
    };
    let Some(session) = call.session() else {
        return Verdict::Open(Failure::New("the client named no session".to_owned()));
    };

    let host = Host::new(call.env, call.repo, config);
    let analysis = guard::analyse(action, call.cwd().to_string_lossy().into_owned(), host);
    log::debug!("writes: {:?}", analysis.writes);
    let may_commit = analysis.is_opaque || !analysis.commits_in.is_empty();
    *commits_in = may_commit.then(|| analysis.commits_in.clone());

    // The board is asked only once a write is found, since most calls only read.
    match first_write(call, analysis) {
        Some(write) => ask_board(call, config, session, write),
        None => Verdict::Allow("no write needs a task"),
    }
}

/// Returns the first write that needs a task. Without one, the call is going to
/// run whatever the board says, so the audit is asked to look after it if need be.
fn first_write(call: &HookCall, analysis: Analysis) -> Option<Write> {
    let needs_audit = analysis.needs_audit();
    let write = analysis.writes.into_iter().find(Write::needs_task);
    if write.is_none() && needs_audit {
        audit::expect(call);
    }
    write
}

fn ask_board(call: &HookCall, config: &Config, session: &str, write: Write) -> Verdict {
    let cache = GuardCache::of(call.env, call.repo, config, session);
    if let Some(cache) = &cache {
        match cache.lookup(call.now) {
            Some(Cached::TaskRunning) => return Verdict::Allow("a running task is cached"),
            Some(Cached::Outage) if config.offline == Offline::Allow => {
                return Verdict::Open(Failure::Cached);
            }
            _ => {}
        }
    }

    let remember = |cached| {
        if let Some(cache) = &cache {
            cache.store(cached, call.now);
        }
    };

    let standing = match standing(call, config) {
        Ok(standing) => standing,
        Err(error) if config.opens_guard_on(&error) => {
            remember(Cached::Outage);
            return Verdict::Open(Failure::New(error.message));
        }
        Err(error) => return deny(call, write, Cause::BoardError(error)),
    };
    if standing.running.is_some() {
        remember(Cached::TaskRunning);
        return Verdict::Allow("the session has a running task");
    }

    let cause = Cause::NoTask {
        parked: standing.parked.or(standing.parked_here).map(Box::new),
        unbound: standing.unbound,
        nearby: call.sort_nearby(standing.nearby),
    };
    deny(call, write, cause)
}

fn deny(call: &HookCall, write: Write, cause: Cause) -> Verdict {
    Verdict::Deny(Denial {
        write,
        cause,
        agent_is_outside: !call.stands_in_repo(),
    })
}

fn standing(call: &HookCall, config: &Config) -> Result<Standing> {
    call.board(config)?.standing(&call.actor())
}
