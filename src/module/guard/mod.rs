//! The module `guard`: denies a file change without a task In Progress, or warns of it.
//!
//! It decides on a verdict, notes what the audit and `doctor` need, and words the answer.

pub mod audit;
mod denial;
mod warning;

use self::denial::{Cause, Denial};
pub use self::warning::follow_turns;
use crate::agent::event::{Action, Answer};
use crate::base::config::{Config, GuardMode, Offline};
use crate::base::error::Result;
use crate::board::grant;
use crate::board::model::{Standing, Task};
use crate::guard::{Analysis, Write};
use crate::module::call::HookCall;
use crate::module::sighting::Sighting;
use crate::session::cache::{Cached, GuardCache};
use crate::session::{calls, last_guard, openings};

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
    sighting.is_guarded = !call.env.guard_is_off();

    let state_dir = call.repo.state_dir();
    last_guard::record(&state_dir, call.now);
    // The audit has to know whether a neighbour is alive, which its reports would otherwise tell.
    if (!call.knows_ends() || call.is_stray_subagent())
        && let Some(session) = call.session()
    {
        last_guard::record_for(session, &state_dir, call.now);
    }

    let answer = match verdict {
        Verdict::Allow(reason) => {
            log::debug!("allowed: {reason}");
            sighting.unchecked = None;
            Answer::Nothing
        }
        Verdict::Open(Failure::New(cause)) => {
            openings::record(&state_dir, &cause, call.now);
            Answer::Nothing
        }
        Verdict::Open(Failure::Cached) => {
            openings::record_again(&state_dir, call.now);
            Answer::Nothing
        }
        Verdict::Deny(denial) if only_warns(call) => warning::give(call, &denial),
        Verdict::Deny(denial) => {
            sighting.commits_in = None;
            sighting.unchecked = None;
            Answer::Deny(denial::reason(call, &denial))
        }
    };
    (answer, sighting)
}

pub fn start_session(call: &HookCall) {
    calls::prune(&call.repo.state_dir(), call.now);
    follow_turns(call);
}

fn only_warns(call: &HookCall) -> bool {
    call.guard_mode() == Some(GuardMode::Warn)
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
    let Some(write) = first_write(call, analysis) else {
        return Verdict::Allow("no write needs a task");
    };
    sighting.unchecked = Some(write.target.clone());
    ask_board(call, config, session, write)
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
            Some(Cached::Outage) if config.offline == Offline::Allow || only_warns(call) => {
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
        Err(error) => {
            // A call that passes anyway should not wait for the server each time.
            if only_warns(call) && !error.denies_access() {
                remember(Cached::Outage);
            }
            return deny(call, write, Cause::BoardError(error));
        }
    };
    if standing.read_only {
        return deny(call, write, Cause::BoardError(grant::read_only_refusal()));
    }
    if standing.running.is_some() {
        remember(Cached::TaskRunning);
        return Verdict::Allow("the session has a running task");
    }
    if standing.nearby.iter().any(|task| covers(call, task)) {
        return Verdict::Allow("the subagent works on a running task");
    }

    let cause = Cause::NoTask {
        parked: standing.parked.or(standing.parked_here).map(Box::new),
        unbound: standing.unbound,
        nearby: call.sort_nearby(standing.nearby),
    };
    deny(call, write, cause)
}

/// Whether another session's task counts for a subagent whose client names its parent late.
///
/// Until then, any live session of that client may be the parent. Afterwards, the subagent keeps a
/// task that it has started under its own id meanwhile.
fn covers(call: &HookCall, task: &Task) -> bool {
    if call.is_stray_subagent() {
        return task.client == Some(call.agent.into()) && call.holder_is_alive(task);
    }
    call.event.subagent.is_some() && task.session == call.event.subagent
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
