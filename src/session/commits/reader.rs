//! Reads what is new in one work tree's reflog, and passes it on.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::git::{Entry, Git};
use super::scope::{self, Ownership};
use super::{Journal, LOCK_TIMEOUT, Session, history, rebase, removed};
use crate::base::crypto;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::repo::{Reflog, ReflogStamp, Repo};
use crate::base::state_dir::StateDir;
use crate::board::commits::{Commit, CommitKind, CommitLog, MAX_COMMITS};
use crate::session::note::{self, LockedNote};

/// How far a report looks back where nothing says when to begin.
const LOOKBACK: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Some file systems keep times only this exactly.
const FILE_TIME_RESOLUTION: SignedDuration = SignedDuration::from_secs(2);

/// How far one work tree's reflog is reported.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cursor {
    pub reflog: Reflog,
    pub stamp: Option<ReflogStamp>,
    pub last_entry: Option<String>,
    /// Whether a commit after `last_entry` may yet turn out to be the session's own.
    pub is_undecided: bool,
}

pub struct Reader<'a> {
    pub session: &'a Session<'a>,
    pub journal: &'a Journal<'a>,
    pub state_dir: &'a StateDir,
    pub env: &'a Env,
    pub now: Timestamp,
}

impl Reader<'_> {
    pub fn since(&self) -> Timestamp {
        self.session.since.unwrap_or(self.now - LOOKBACK)
    }

    pub fn report_removed(
        &self,
        root: &str,
        since: Timestamp,
        last_entry: Option<String>,
        report: &mut impl FnMut(CommitLog) -> Result<()>,
    ) -> Result<Cursor> {
        let (repo, _folder) = removed::stand_in(root.as_ref(), self.state_dir)?;
        let mut cursor = self.report(root, &repo, since, last_entry, report)?;
        cursor.stamp = None;
        Ok(cursor)
    }

    /// Reports what follows `last_entry` in one work tree, and returns the new cursor.
    pub fn report(
        &self,
        root: &str,
        repo: &Repo,
        since: Timestamp,
        last_entry: Option<String>,
        report: &mut impl FnMut(CommitLog) -> Result<()>,
    ) -> Result<Cursor> {
        let reflog = repo.reflog();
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
        if since.duration_since(stamp.modified) > FILE_TIME_RESOLUTION
            && shared.as_ref().is_some_and(|it| it.stamp == cursor.stamp)
        {
            return Ok(cursor);
        }

        let git = Git {
            repo,
            env: self.env,
        };
        let mut entries = git.reflog("HEAD")?;
        // A rebase is reported once it is over, since it may be aborted.
        if stamp.is_rebasing || cursor.reflog.stamp().is_some_and(|now| now.is_rebasing) {
            entries.truncate(rebase::count_before_open(&entries));
        }

        let first_new = index_after(&entries, cursor.last_entry.as_deref())
            .unwrap_or_else(|| index_from(&entries, since));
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
