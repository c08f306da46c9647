//! When the guard last ran in a clone, or for one session. It is the time of an empty file.

use std::io::{self, Write};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::note;
use crate::base::fs::{self, Access};
use crate::base::state_dir::StateDir;

const FILE: &str = "last-guard";
/// The time is written only this often, so that most runs of the guard write nothing.
const RESOLUTION: SignedDuration = SignedDuration::from_mins(1);

pub fn read(state_dir: &StateDir) -> Option<Timestamp> {
    fs::modified(&state_dir.unchecked(FILE))
}

pub fn record(state_dir: &StateDir, now: Timestamp) {
    record_in(FILE, state_dir, now);
}

pub fn read_for(session: &str, state_dir: &StateDir) -> Option<Timestamp> {
    fs::modified(&state_dir.unchecked(&note::name(FILE, session)))
}

/// Gives a sign of life for a session that has no record, since it reports nothing.
pub fn record_for(session: &str, state_dir: &StateDir, now: Timestamp) {
    record_in(&note::name(FILE, session), state_dir, now);
}

fn record_in(name: &str, state_dir: &StateDir, now: Timestamp) {
    if let Some(last) = fs::modified(&state_dir.unchecked(name))
        && now.duration_since(last).abs() <= RESOLUTION
    {
        return;
    }
    if let Ok(path) = state_dir.prepare_file(name) {
        let _ = touch(&path, now);
    }
}

fn touch(path: &Path, now: Timestamp) -> io::Result<()> {
    let mut file = fs::no_follow(Access::Keep).create(true).open(path)?;
    let time = now.try_into().map_err(io::Error::other)?;
    if file.set_modified(time).is_err() {
        // Only a file's owner may set its time. For the other users of a clone, a write does it.
        file.write_all(b"\n")?;
    }
    Ok(())
}
