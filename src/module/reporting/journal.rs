//! Notes when and where a session's calls can commit, as evidence of which commits are its own.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;

use crate::base::error::Result;
use crate::base::repo::Repo;
use crate::module::call::HookCall;
use crate::session::commits::{self, Journal};

/// How long a client may take, after a call has ended, to start a hook.
const HOOK_DELAY: Duration = Duration::from_millis(500);
/// How long a call is taken to have run if the client does not say.
const ASSUMED_DURATION: Duration = Duration::from_secs(30);

/// Notes a call that is about to run, and may commit in `directories` and in its own.
pub fn note_start(call: &HookCall, directories: BTreeSet<String>) {
    note(call, |journal, id| {
        journal.note_start(id, keep_reflogs(call, directories))
    });
}

/// Notes that commits made from now on are not this call's.
pub fn note_end(call: &HookCall) {
    note(call, |journal, id| journal.note_end(id));
}

/// Notes a call that has ended, and that no hook saw begin. It began after `earliest`.
pub fn note_past(call: &HookCall, directories: BTreeSet<String>, earliest: Timestamp) {
    let before_now = |duration| call.now.checked_sub(duration).unwrap_or(earliest);
    let start = match call.event.call_duration {
        Some(duration) => before_now(duration.saturating_add(HOOK_DELAY)),
        None => before_now(ASSUMED_DURATION).max(earliest),
    };
    note(call, |journal, id| {
        journal.note_past(id, keep_reflogs(call, directories), start)
    });
}

fn note(call: &HookCall, write: impl FnOnce(Journal, &str) -> Result<()>) {
    if let (Some(session), Some(id)) = (call.session(), &call.event.call_id)
        && let Err(error) = write(Journal::of(&call.repo.state_dir(), session), id)
    {
        log::warn!("this call's commits may be missed: {}", error.in_one_line());
    }
}

/// A work tree may be removed before its commits are reported. Returns all of the call's directories.
fn keep_reflogs(call: &HookCall, mut directories: BTreeSet<String>) -> BTreeSet<String> {
    let cwd = call.cwd().to_string_lossy().into_owned();

    commits::keep_reflog(call.repo);
    for directory in directories.iter().filter(|directory| **directory != cwd) {
        if let Ok(other) = Repo::containing(directory.as_ref())
            && other.common_dir == call.repo.common_dir
        {
            commits::keep_reflog(&other);
        }
    }
    directories.insert(cwd);
    directories
}
