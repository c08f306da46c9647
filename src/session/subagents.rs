//! The session that a subagent belongs to, where a client only names whoever started it.
//!
//! That may be another subagent. So each subagent gets a note with its session, which those that
//! it starts then find.

use std::time::Duration;

use super::note::{self, LockedNote};
use crate::base::error::Result;
use crate::base::state_dir::StateDir;

const KIND: &str = "subagent";
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);

/// Returns the session of `id`, if that is a known subagent.
pub fn session_of(directory: &StateDir, id: &str) -> Option<String> {
    note::read(directory, &note::name(KIND, id))
}

/// Returns the session of a subagent that `parent` has started, and remembers it.
pub fn resolve(directory: &StateDir, subagent: &str, parent: &str) -> String {
    if let Some(session) = session_of(directory, subagent) {
        return session;
    }

    let session = session_of(directory, parent).unwrap_or_else(|| parent.to_owned());
    if let Err(error) = record(directory, subagent, &session) {
        log::warn!("the subagent's session is not recorded: {error}");
    }
    session
}

fn record(directory: &StateDir, subagent: &str, session: &str) -> Result<()> {
    let name = note::name(KIND, subagent);
    let (mut note, _) = LockedNote::<String>::open(directory, &name, LOCK_TIMEOUT)?;
    note.write(&session.to_owned())
}
