//! The tokens of a session whose client tells them to a hook, and keeps them in no transcript.
//!
//! Each hook adds a line to a file, which the worker then reads as the session's transcript. So the
//! tokens outlast an outage or a missing login as those of any other client do.

use std::path::PathBuf;

use jiff::Timestamp;

use super::note;
use super::outbox::dropped;
use crate::agent::transcript::Spent;
use crate::base::state_dir::StateDir;

const KIND: &str = "tally";

pub fn add(directory: &StateDir, session: &str, spent: &Spent, now: Timestamp) {
    // The empty line ends one that a kill or a full disk has cut off.
    let line = format!("\n{}", spent.tally_line(now));
    if let Err(error) = directory.append_line(&note::name(KIND, session), &line, u64::MAX) {
        let cause = format!("tokens cannot be kept: {}", error.message);
        dropped::record(directory, &cause);
    }
}

/// Returns the session's file, if it has one.
pub fn path(directory: &StateDir, session: &str) -> Option<PathBuf> {
    directory.existing(&note::name(KIND, session)).ok()?
}
