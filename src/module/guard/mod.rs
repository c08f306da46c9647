//! `hook guard`: denies a file change unless the session has a task In Progress.
//!
//! It takes three steps: decide on a verdict, word the answer, and note what the audit and `doctor` need.

pub mod audit;
mod denial;

use self::denial::{Cause, Denial};
use crate::agent::event::{Action, Answer};
use crate::base::config::{Config, Offline};
use crate::base::error::Result;
use crate::board::model::Standing;
use crate::guard::{Analysis, Write};
use crate::module::call::{HookCall, Sighting};
use crate::session::cache::{Cached, GuardCache};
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

/// Returns the answer, and what the guard has learnt of the call.
pub fn run(call: &HookCall, action: Option<Action>) -> (Answer, Sighting) {
    let mut sighting = Sighting::unread();
    let verdict = decide(call, action, &mut sighting);
    if matches!(verdict, Verdict::Deny(_)) {
        sighting.commits_in = None;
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
    (answer, sighting)
}

/// Returns the lines for a briefing that say where the guard has been open, or is.
pub fn notes(call: &HookCall) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(openings) = openings::take_unreported(&call.repo.state_dir()) {
        let openings = openings.describe(call.now);
        notes.push(format!(
            "Tell the user that since the last briefing {openings}."
        ));
    }
    if call.env.guard_is_off() {
        notes.push("The guard is open, since WORKBAN_GUARD=off.".to_owned());
    }
    notes
}

fn decide(call: &HookCall, action: Option<Action>, sighting: &mut Sighting) -> Verdict {
    let Some(action) = action else {
        return Verdict::Allow("the tool changes no file");
    };
    if call.env.guard_is_off() {
        return Verdict::Allow("WORKBAN_GUARD is off");
    }

    // Without a config or a session no task could be started, so a deny would lock the agent out.
    let config = match call.config() {
        Ok(config) => config,
        Err(error) => return Verdict::Open(Failure::New(error.message.clone())),
    };
    let Some(session) = call.session() else {
        return Verdict::Open(Failure::New("the client named no session".to_owned()));
    };

    let analysis = call.analyse(config, action);
    log::debug!("writes: {:?}", analysis.writes);
    *sighting = Sighting::of(&analysis);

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
