//! Notes when and where a session's calls can commit, as evidence of which commits are its own.

use std::collections::BTreeSet;

use crate::base::repo::Repo;
use crate::module::call::HookCall;
use crate::session::commits::{self, Journal};

/// Notes a call that is about to run, and may commit in `directories` and in its own.
pub fn note_start(call: &HookCall, mut directories: BTreeSet<String>) {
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

/// Notes that commits made from now on are not this call's.
pub fn note_end(call: &HookCall) {
    if let (Some(session), Some(id)) = (&call.event.session, &call.event.call_id)
        && let Err(error) = Journal::of(&call.repo.state_dir(), session).note_end(id)
    {
        log::warn!("the call's end is not noted: {}", error.in_one_line());
    }
}
