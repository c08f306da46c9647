//! Finds the commits that are new in the work trees that concern a session.
//!
//! Only HEAD's reflog tells a commit that was made in a work tree from one that was pulled or
//! checked out. The session's [`Journal`] tells which of them it made itself. The board then picks
//! the tasks.

mod git;
mod history;
mod journal;
mod moves;
mod rebase;
mod scope;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use self::git::{Entry, Git};
pub use self::journal::Journal;
use self::scope::{Ownership, WorkTree};
use super::note::{self, LockedNote};
use crate::board::commits::{Commit, CommitKind, CommitLog, MAX_COMMITS};
use crate::crypto;
use crate::env::Env;
use crate::error::Result;
use crate::repo::{Reflog, ReflogStamp};
use crate::state_dir::StateDir;

/// How far a report looks back where nothing says when to begin.
const LOOKBACK: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Some file systems keep times only this exactly.
const FILE_TIME_RESOLUTION: SignedDuration = SignedDuration::from_secs(2);
const LOCK_TIMEOUT: Duration = Duration::from_mins(1);

pub struct Session<'a> {
    pub id: &'a str,
    pub board_key: &'a str,
    /// The roots of the work trees in which its hooks stood.
    pub work_trees: &'a [PathBuf],
    /// When it began, if that is known.
    pub since: Option<Timestamp>,
    /// Whether the guard has ever run for it.
    pub is_guarded: bool,
    /// Whether all calls that it started before the time of the report are over.
    pub turn_is_over: bool,
}

/// How far a session has reported to one board.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    /// The journal's length and the session's work trees at the last report that had no error.
    inputs: String,
    has_running_call: bool,
    cursors: BTreeMap<String, Cursor>,
}

/// How far one work tree's reflog is reported.
#[derive(Clone, Serialize, Deserialize)]
struct Cursor {
    reflog: Reflog,
    stamp: Option<ReflogStamp>,
    last_entry: Option<String>,
    /// Whether a commit after `last_entry` may yet turn out to be the session's own.
    is_undecided: bool,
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
    if session.turn_is_over && journal.read().has_running_call() {
        journal.note_turn_end(now)?;
    }

    let inputs = inputs(session, &journal);
    let has_new_inputs = inputs != progress.inputs;
    let reporter = Reporter {
        session,
        journal: &journal,
        state_dir,
        env,
        now,
    };
    let activity = journal.read();
    let trees = scope::work_trees(session, &activity, state_dir, reporter.since());
    progress.cursors.retain(|root, _| trees.contains_key(root));

    // One work tree's failure must not hold up the others.
    let mut outcome = Ok(());
    for (root, tree) in &trees {
        let known = progress.cursors.get(root);
        let is_current = |cursor: &Cursor| {
            cursor.stamp == tree.repo.reflog().stamp() && !(cursor.is_undecided && has_new_inputs)
        };
        if known.is_some_and(is_current) {
            continue;
        }

        let last_entry = known.and_then(|cursor| cursor.last_entry.clone());
        match reporter.report(root, tree, last_entry, &mut report) {
            Ok(cursor) => drop(progress.cursors.insert(root.clone(), cursor)),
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
            && !(session.turn_is_over && self.has_running_call)
            && self.cursors.values().all(has_not_moved)
    }
}

struct Reporter<'a> {
    session: &'a Session<'a>,
    journal: &'a Journal<'a>,
    state_dir: &'a StateDir,
    env: &'a Env,
    now: Timestamp,
}

impl Reporter<'_> {
    fn since(&self) -> Timestamp {
        self.session.since.unwrap_or(self.now - LOOKBACK)
    }

    /// Reports what follows `last_entry` in one work tree, and returns the new cursor.
    fn report(
        &self,
        root: &str,
        tree: &WorkTree,
        last_entry: Option<String>,
        report: &mut impl FnMut(CommitLog) -> Result<()>,
    ) -> Result<Cursor> {
        let reflog = tree.repo.reflog();
        let mut cursor = Cursor {
            stamp: reflog.stamp(),
            reflog,
            last_entry,
            is_undecided: false,
        };
        let Some(stamp) = &cursor.stamp else {
            return Ok(cursor);
        };

        // A person may amend or rebase a task's commits between two sessions. So the clone also
        // remembers how far any session has reported.
        let shared_name = note::name("reflog", &format!("{}\n{root}", self.session.board_key));
        let shared: Option<Cursor> = note::read(self.state_dir, &shared_name);
        if tree.since.duration_since(stamp.modified) > FILE_TIME_RESOLUTION
            && shared.as_ref().is_some_and(|it| it.stamp == cursor.stamp)
        {
            return Ok(cursor);
        }

        let git = Git {
            repo: &tree.repo,
            env: self.env,
        };
        let mut entries = git.reflog("HEAD")?;
        // A rebase is reported once it is over, since it may be aborted.
        if stamp.is_rebasing || cursor.reflog.stamp().is_some_and(|now| now.is_rebasing) {
            entries.truncate(rebase::count_before_open(&entries));
        }

        let first_new = index_after(&entries, cursor.last_entry.as_deref())
            .unwrap_or_else(|| index_from(&entries, tree.since));
        let mut first_unreported = first_new;
        if cursor.last_entry.is_none() {
            let reported = index_after(&entries, shared.and_then(|it| it.last_entry).as_deref());
            let reported = reported.unwrap_or_else(|| index_from(&entries, self.now - LOOKBACK));
            first_unreported = first_new.min(reported);
        }

        let mut commits = history::commits_in(&entries, first_unreported, &git)?;
        let new_from = entries.get(first_new).map_or(i64::MAX, |it| it.position);
        commits.retain_mut(|commit| commit.position >= Some(new_from) || keep_as_rewrite(commit));
        cursor.is_undecided = self.mark_own(root, &mut commits);

        for batch in commits.chunks(MAX_COMMITS) {
            report(CommitLog {
                work_tree: root.to_owned(),
                commits: batch.to_vec(),
            })?;
        }

        if !cursor.is_undecided {
            cursor.last_entry = entries.last().map(fingerprint);
            let (mut note, _) = LockedNote::open(self.state_dir, &shared_name, LOCK_TIMEOUT)?;
            note.write(&cursor)?;
        }
        Ok(cursor)
    }

    /// Marks the session's own commits, and returns whether another may yet turn out to be one.
    fn mark_own(&self, root: &str, commits: &mut [Commit]) -> bool {
        // A call may have started and committed since the journal was last read.
        let activity = self.journal.read();
        let trees = scope::work_trees(self.session, &activity, self.state_dir, self.since());
        let Some(tree) = trees.get(root) else {
            return false;
        };

        let mut is_undecided = false;
        for commit in commits {
            let ownership = tree.ownership(commit);
            commit.own = ownership == Ownership::Own;
            is_undecided |= ownership == Ownership::Undecided;
        }
        is_undecided
    }
}

/// Keeps of an event from before the session only what it means for the commits of other tasks.
fn keep_as_rewrite(commit: &mut Commit) -> bool {
    if commit.replaces.is_some() {
        commit.kind = CommitKind::Rebased;
    }
    matches!(commit.kind, CommitKind::Rebased | CommitKind::Restored)
}

fn index_after(entries: &[Entry], reported: Option<&str>) -> Option<usize> {
    let reported = reported?;
    let index = entries.iter().position(|it| fingerprint(it) == reported)?;
    Some(index + 1)
}

fn index_from(entries: &[Entry], since: Timestamp) -> usize {
    // An entry has the time at which its command began, so the times need not be in order.
    let is_recent = |entry: &Entry| entry.at.as_second() >= since.as_second();
    entries.iter().position(is_recent).unwrap_or(entries.len())
}

/// Recognises an entry again. Its index would not do, since git expires old entries.
fn fingerprint(entry: &Entry) -> String {
    crypto::sha256(format!("{} {} {}", entry.to.id, entry.at, entry.message))
}
