//! Finds the commits that are new in the work trees that concern a session.
//!
//! Only HEAD's reflog tells a commit that was made in a work tree from one that was pulled or
//! checked out. The session's [`Journal`] tells which of them it made itself. The board then picks
//! the tasks.

mod git;
mod history;
mod journal;
mod moves;
mod reader;
mod rebase;
mod removed;
mod scope;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::journal::Journal;
use self::reader::{Cursor, Reader};
pub use self::removed::keep_reflog;
use super::note::{self, LockedNote};
use crate::base::crypto;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::state_dir::StateDir;
use crate::board::commits::CommitLog;

const LOCK_TIMEOUT: Duration = Duration::from_mins(1);

pub struct Session<'a> {
    pub id: &'a str,
    pub board_key: &'a str,
    /// The roots of the work trees in which its hooks stood.
    pub work_trees: &'a [PathBuf],
    /// When it began, if that is known.
    pub since: Option<Timestamp>,
    /// Whether hooks have noted its tool calls.
    pub has_journal: bool,
    /// When its last turn ended, and with it all calls, unless it is in the middle of one.
    pub turn_ended_at: Option<Timestamp>,
}

/// How far a session has reported to one board.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    /// The journal's length and the session's work trees at the last report that had no error.
    inputs: String,
    has_running_call: bool,
    cursors: BTreeMap<String, Cursor>,
}

/// Passes what is new in the session's work trees to `report`. What that accepts is passed again
/// only if it may yet turn out to be the session's own.
///
/// If nothing has changed, this reads one note and the metadata of a few files.
pub fn report_new(
    session: &Session,
    state_dir: &StateDir,
    env: &Env,
    now: Timestamp,
    mut report: impl FnMut(CommitLog) -> Result<()>,
) -> Result<()> {
    let name = note::name("commits", &format!("{}\n{}", session.board_key, session.id));
    let journal = Journal::of(state_dir, session.id);
    if note::read::<Progress>(state_dir, &name).is_some_and(|it| it.is_current(session, &journal)) {
        return Ok(());
    }

    let (mut note, progress) = LockedNote::<Progress>::open(state_dir, &name, LOCK_TIMEOUT)?;
    let mut progress = progress.unwrap_or_default();
    if let Some(at) = session.turn_ended_at
        && journal.read().has_call_running_at(at)
    {
        journal.note_turn_end(at)?;
    }

    let inputs = inputs(session, &journal);
    let has_new_inputs = inputs != progress.inputs;
    let reader = Reader {
        session,
        journal: &journal,
        state_dir,
        env,
        now,
    };
    let activity = journal.read();
    let trees = scope::work_trees(session, &activity, state_dir, reader.since());
    progress.cursors.retain(|root, _| trees.contains_key(root));

    // One work tree's failure must not hold up the others.
    let mut outcome = Ok(());
    for (root, tree) in &trees {
        let known = progress.cursors.get(root);
        let stamp = tree.repo.as_ref().and_then(|repo| repo.reflog().stamp());
        let is_current =
            |cursor: &Cursor| cursor.stamp == stamp && !(cursor.is_undecided && has_new_inputs);
        if known.is_some_and(is_current) {
            continue;
        }

        let last_entry = known.and_then(|cursor| cursor.last_entry.clone());
        let reported = if let Some(repo) = &tree.repo {
            keep_reflog(repo);
            reader.report(root, repo, tree.since, last_entry, &mut report)
        } else {
            reader.report_removed(root, tree.since, last_entry, &mut report)
        };
        match reported {
            Ok(cursor) => {
                progress.cursors.insert(root.clone(), cursor);
            }
            Err(error) => outcome = outcome.and(Err(error)),
        }
    }

    progress.inputs = outcome.as_ref().map(|()| inputs).unwrap_or_default();
    progress.has_running_call = activity.has_running_call();
    outcome.and(note.write(&progress))
}

fn inputs(session: &Session, journal: &Journal) -> String {
    crypto::sha256(format!("{} {:?}", journal.length(), session.work_trees))
}

impl Progress {
    fn is_current(&self, session: &Session, journal: &Journal) -> bool {
        let has_not_moved = |cursor: &Cursor| cursor.stamp == cursor.reflog.stamp();
        self.inputs == inputs(session, journal)
            && !(session.turn_ended_at.is_some() && self.has_running_call)
            && self.cursors.values().all(has_not_moved)
    }
}
