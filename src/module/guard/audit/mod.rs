//! `hook audit`: names the files that changed during a call by a session without a running task.
//!
//! The guard leaves a note before a call that it cannot see through. Without a note there is
//! nothing to look at. With one, the audit asks the board, and only then searches the work tree.

mod message;
mod repairs;

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::warning;
use crate::agent::event::{Answer, Event};
use crate::base::config::{Config, Module};
use crate::base::env::Env;
use crate::base::repo::{Baseline, Change, ChangeKind, Repo};
use crate::board;
use crate::board::model::Standing;
use crate::guard::{self, Host};
use crate::module::call::HookCall;
use crate::session::cache::{Cached, GuardCache};
use crate::session::calls::{self, CallNote, CallStart};

const TIMEOUT: Duration = Duration::from_secs(1);
/// How long a client may take, after a call has ended, to start this hook.
const HOOK_DELAY: Duration = Duration::from_secs(2);

/// Leaves the note that makes the audit look after this call.
pub fn expect(call: &HookCall) {
    let Some(note) = note_of(&call.event, call.repo) else {
        return;
    };
    if let Err(error) = note.leave(call.repo, call.now) {
        log::warn!("this call will not be audited: {}", error.in_one_line());
    }
}

pub fn run(call: &HookCall) -> Answer {
    let held = warning::take_held(call);
    // This takes the call's note in any case.
    let found = look(call);
    match held.or(found) {
        Some(text) => Answer::Notice {
            after: call.event.kind,
            text,
        },
        None => Answer::Nothing,
    }
}

fn look(call: &HookCall) -> Option<String> {
    let deadline = Instant::now() + TIMEOUT;
    let HookCall { repo, now, .. } = *call;
    let (mut start, kept_index) = note_of(&call.event, repo)?.take()?;

    // The call may have left the agent in another work tree than the one in which it ran.
    let work_tree = Repo::containing(&start.work_tree).ok()?;
    if work_tree.root != start.work_tree || work_tree.common_dir != repo.common_dir {
        return None;
    }
    let call = call.in_work_tree(&work_tree);
    let (config, session) = (call.config().ok()?, call.session()?);

    if let Some(reason) = reason_not_to_look(&call, config, session, &start) {
        log::debug!("not audited: {reason}");
        return None;
    }

    start.baseline.time = start.baseline.time.later_by(time_waited(&call, &start));
    let mut changes = search_until(deadline, &call, config, &start.baseline, kept_index.path());
    if !changes.is_empty()
        && let Err(error) = calls::keep_news(&repo.state_dir(), session, &start, &mut changes, now)
    {
        log::warn!("the audit may repeat itself: {}", error.in_one_line());
    }

    changes.retain(|change| change.kind != ChangeKind::Missing);
    (!changes.is_empty()).then(|| message::text(&call, &changes))
}

fn note_of(event: &Event, repo: &Repo) -> Option<CallNote> {
    // A subagent's session may become known only between the two hooks of a call.
    let caller = event.subagent.as_ref().or(event.session.as_ref())?;
    Some(CallNote::of(
        repo.state_dir(),
        caller,
        event.call_id.as_ref()?,
    ))
}

/// How long the call surely waited before it ran, as it does while the user is asked to allow it.
fn time_waited(call: &HookCall, start: &CallStart) -> Duration {
    let Some(duration) = call.event.call_duration else {
        return Duration::ZERO;
    };
    let elapsed = Duration::try_from(call.now.duration_since(start.at)).unwrap_or_default();
    elapsed.saturating_sub(duration).saturating_sub(HOOK_DELAY)
}

fn reason_not_to_look(
    call: &HookCall,
    config: &Config,
    session: &str,
    start: &CallStart,
) -> Option<&'static str> {
    if !config.modules.has(Module::Guard) {
        return Some("the module is off");
    }
    if call.env.guard_is_off() {
        return Some("WORKBAN_GUARD is off");
    }
    if warning::is_given(call) {
        return Some("the guard has warned in this turn");
    }
    let cache = GuardCache::of(call.env, call.repo, config, session);
    if let Some(cache) = &cache
        && cache.lookup(call.now).is_some()
    {
        return Some("a running task or an outage is cached");
    }

    let board = board::open(call.repo, config, call.env, TIMEOUT);
    let standing = match board.and_then(|board| board.standing(&call.actor())) {
        Ok(standing) => standing,
        // Without access, the session cannot have started a task.
        Err(error) if error.denies_access() => Standing::default(),
        Err(error) => {
            log::warn!("the audit gave up: {}", error.in_one_line());
            return Some("the board cannot be reached");
        }
    };

    if standing.running.is_some() {
        if let Some(cache) = &cache {
            cache.store(Cached::TaskRunning, call.now);
        }
        return Some("the session has a running task");
    }
    if let Some(parked) = &standing.parked
        && parked.status_since > start.at
    {
        return Some("the session's task was running when the call started");
    }
    if standing
        .nearby
        .iter()
        .any(|task| call.holder_is_alive(task))
    {
        return Some("a neighbour's task runs in this work tree");
    }
    None
}

/// Searches in a thread, which can be abandoned even while it waits for a slow disk.
fn search_until(
    deadline: Instant,
    call: &HookCall,
    config: &Config,
    baseline: &Baseline,
    kept_index: &Path,
) -> Vec<Change> {
    let search = Search {
        repo: call.repo.clone(),
        config: config.clone(),
        env: call.env.clone(),
        baseline: baseline.clone(),
    };
    let kept_index = kept_index.to_owned();

    let (sender, receiver) = mpsc::channel();
    if let Err(cause) = thread::Builder::new().spawn(move || sender.send(search.run(&kept_index))) {
        log::warn!("the audit gave up: {cause}");
        return Vec::new();
    }

    match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        Ok(changes) => changes,
        Err(RecvTimeoutError::Timeout) => {
            let root = call.repo.root.display();
            log::warn!("the audit gave up on {root} after {TIMEOUT:?}");
            Vec::new()
        }
        // The thread has panicked, and that is in the log.
        Err(RecvTimeoutError::Disconnected) => Vec::new(),
    }
}

struct Search {
    repo: Repo,
    config: Config,
    env: Env,
    baseline: Baseline,
}

impl Search {
    /// Returns the changes that would have needed a task.
    fn run(&self, kept_index: &Path) -> Vec<Change> {
        let repo = &self.repo;
        let mut changes = repo.changes_since(&self.baseline, Some(kept_index), &self.env);

        if !self.config.allow.is_empty() {
            let host = Host::new(&self.env, repo, &self.config);
            let root = repo.root.to_string_lossy();
            changes.retain(|change| !guard::is_allowed(&change.path, &root, &host));
        }

        if !changes.is_empty() {
            let repaired = repairs::since(self.baseline.time, repo, &self.config, &self.env);
            changes.retain(|change| !repaired.contains(&repo.root.join(&change.path)));
        }
        changes
    }
}
