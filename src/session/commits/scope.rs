//! The work trees that concern a session, and which commits in them are its own.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::journal::{Activity, Call};
use super::{Session, removed};
use crate::base::repo::Repo;
use crate::base::state_dir::StateDir;
use crate::board::commits::{Commit, CommitKind};

/// A task starts a moment before that is noted, or longer with a slow server.
const TASK_START_DELAY: SignedDuration = SignedDuration::from_secs(2);

pub struct WorkTree<'a> {
    /// `None` if it has been removed, and only its reflog is kept.
    pub repo: Option<Repo>,
    /// From when on it concerns the session.
    pub since: Timestamp,
    calls: Vec<&'a Call>,
    /// Without a journal, nothing tells the session's commits from those of others.
    owns_all: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    Own,
    /// A call was running unless it had ended unnoted. Its end or the turn's will tell.
    Undecided,
    Foreign,
}

/// Returns the work trees by their roots. Those where the hooks stood count from `since`.
pub fn work_trees<'a>(
    session: &Session,
    activity: &'a Activity,
    state_dir: &StateDir,
    since: Timestamp,
) -> BTreeMap<String, WorkTree<'a>> {
    let mut repos = HashMap::new();
    let mut trees = BTreeMap::new();
    let mut add = |directory: &Path, since: Timestamp, call: Option<&'a Call>, owns_all: bool| {
        let found = repos
            .entry(directory.to_owned())
            .or_insert_with(|| work_tree_around(directory, state_dir));
        let Some((root, repo)) = found else {
            return;
        };

        let tree = trees
            .entry(root.display().to_string())
            .or_insert_with(|| WorkTree {
                repo: repo.clone(),
                since,
                calls: Vec::new(),
                owns_all,
            });
        tree.since = tree.since.min(since);
        tree.calls.extend(call);
    };

    for root in session.work_trees {
        add(root, since, None, !session.has_journal);
    }
    for (root, at) in &activity.tasks {
        let since = at.checked_sub(TASK_START_DELAY).unwrap_or(*at);
        add(root.as_ref(), since, None, false);
    }
    for call in &activity.calls {
        for directory in &call.directories {
            add(directory.as_ref(), call.start, Some(call), false);
        }
    }
    trees
}

fn work_tree_around(directory: &Path, state_dir: &StateDir) -> Option<(PathBuf, Option<Repo>)> {
    if let Some(root) = removed::root_around(directory, state_dir) {
        return Some((root.to_owned(), None));
    }

    // A commit in a submodule or in another clone is none of this clone's.
    let repo = Repo::containing(directory).ok()?;
    (repo.state_dir().root() == state_dir.root()).then(|| (repo.root.clone(), Some(repo)))
}

impl WorkTree<'_> {
    pub fn ownership(&self, commit: &Commit) -> Ownership {
        // Only the file of a new commit has a finer time than the reflog's second.
        let is_exact = commit.kind == CommitKind::Made && commit.at.subsec_nanosecond() != 0;
        let has_started = |call: &Call| {
            if is_exact {
                call.start <= commit.at
            } else {
                call.start.as_second() <= commit.at.as_second()
            }
        };

        let mut ownership = Ownership::Foreign;
        for call in self.calls.iter().filter(|call| has_started(call)) {
            if call.end.is_none_or(|end| commit.at <= end) {
                return Ownership::Own;
            }
            if call.may_be_running {
                ownership = Ownership::Undecided;
            }
        }
        if self.owns_all {
            return Ownership::Own;
        }
        ownership
    }
}
