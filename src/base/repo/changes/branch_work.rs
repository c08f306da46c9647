//! Whether git has done branch work since a baseline, as far as its own files show.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::{Baseline, FileTime};
use crate::base::repo::layout::Repo;
use crate::base::repo::reftable;

const REFLOG: &str = "logs/HEAD";
const MAX_REFLOG_BYTES: u64 = 1 << 20;
/// The reflog's messages for the commits that leave the work tree as it is.
const PLAIN_COMMITS: [&str; 3] = ["commit:", "commit (amend):", "commit (initial):"];

/// What git writes when it changes files and HEAD stays where it is.
const OPERATION_FILES: [&str; 6] = [
    "ORIG_HEAD",
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "SQUASH_MSG",
    "info/sparse-checkout",
];
/// What shows that HEAD may have moved, where no reflog says how.
const HEAD_FILES: [&str; 2] = ["HEAD", REFTABLE_LIST];
const REFTABLE_LIST: &str = "reftable/tables.list";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchWork {
    None,
    /// Git has written files, and its index records them as they were written.
    Checkout,
    /// Git has also written what its index does not record, such as a stash or a conflict. It was
    /// done with that at this time.
    Until(FileTime),
}

/// The latest updates of the two reftables that a work tree uses: its own and the shared one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Updates {
    own: usize,
    shared: usize,
}

impl Updates {
    /// Returns `None` where the refs are files.
    pub fn of(repo: &Repo) -> Option<Self> {
        Some(Self {
            own: reftable::latest_update(&repo.git_dir)?,
            shared: reftable::latest_update(&repo.common_dir)?,
        })
    }
}

/// What git has done since a baseline.
struct Traces {
    has_checked_out: bool,
    has_merged: bool,
    /// When the stash has changed, if it has.
    stashed_at: Option<FileTime>,
}

impl BranchWork {
    pub fn since(repo: &Repo, baseline: &Baseline) -> Self {
        let traces = match baseline.updates {
            Some(updates) => Traces::in_reftable(repo, baseline, updates),
            None => Traces::in_files(repo, baseline),
        };
        let has_stashed = traces.stashed_at.is_some();

        // `git stash apply` restores untracked files last, and leaves no later time behind.
        if traces.has_merged && !traces.has_checked_out && !has_stashed {
            return Self::Until(FileTime::MAX);
        }
        if (traces.has_merged || has_stashed)
            && let Some(end) = FileTime::of_path(&repo.index_file()).max(traces.stashed_at)
        {
            return Self::Until(end);
        }
        if traces.has_checked_out {
            return Self::Checkout;
        }
        Self::None
    }
}

impl Traces {
    fn in_files(repo: &Repo, baseline: &Baseline) -> Self {
        let has_changed = |name: &&str| changed_at(&repo.git_dir.join(name), baseline).is_some();
        let has_moved_head = match new_reflog_lines(repo, baseline) {
            Some(lines) => lines.lines().any(changes_files),
            None => HEAD_FILES.iter().any(has_changed),
        };

        Self {
            has_checked_out: has_moved_head || OPERATION_FILES.iter().any(has_changed),
            has_merged: has_changed(&"AUTO_MERGE"),
            // The stash is the only ref that lies directly in `refs`.
            stashed_at: changed_at(&repo.common_dir.join("refs"), baseline),
        }
    }

    /// A ref in a reftable has no time, but the number of its update.
    fn in_reftable(repo: &Repo, baseline: &Baseline, before: Updates) -> Self {
        let is_own_new = |name: &str| reftable::update_of(&repo.git_dir, name) > Some(before.own);
        let shared_at = changed_at(&repo.common_dir.join(REFTABLE_LIST), baseline);
        let is_shared_new = |name: &str| {
            shared_at.is_some() && reftable::update_of(&repo.common_dir, name) > Some(before.shared)
        };

        let branch = repo.branch().map(|name| format!("refs/heads/{name}"));
        let has_moved_head = is_own_new("HEAD") || branch.is_some_and(|it| is_shared_new(&it));
        let has_operated = OPERATION_FILES.iter().any(|name| {
            is_own_new(name) || changed_at(&repo.git_dir.join(name), baseline).is_some()
        });

        let has_merged = is_own_new("AUTO_MERGE");
        let has_only_merged = has_merged && !has_moved_head && !has_operated;

        // A ref that is set to the value that it has, or is deleted, may leave no record. So any
        // update may be a checkout, and any merge beside one may be that of a dropped stash.
        let own_at = changed_at(&repo.git_dir.join(REFTABLE_LIST), baseline);
        let may_have_stashed = is_shared_new("refs/stash") || (has_merged && !has_only_merged);
        Self {
            has_checked_out: (own_at.is_some() || has_operated) && !has_only_merged,
            has_merged,
            stashed_at: shared_at.filter(|_| may_have_stashed),
        }
    }
}

fn changed_at(path: &Path, baseline: &Baseline) -> Option<FileTime> {
    FileTime::of_path(path).filter(|time| *time > baseline.time)
}

pub fn reflog_length(repo: &Repo) -> u64 {
    fs::metadata(repo.git_dir.join(REFLOG)).map_or(0, |metadata| metadata.len())
}

/// Returns `None` if there is no reflog, or if it has been rewritten.
fn new_reflog_lines(repo: &Repo, baseline: &Baseline) -> Option<Vec<u8>> {
    let start = baseline.reflog_length?;
    if reflog_length(repo) < start {
        return None;
    }

    let mut file = File::open(repo.git_dir.join(REFLOG)).ok()?;
    file.seek(SeekFrom::Start(start)).ok()?;
    let mut lines = Vec::new();
    file.take(MAX_REFLOG_BYTES).read_to_end(&mut lines).ok()?;
    Some(lines)
}

/// A line is `OLD NEW IDENTITY TIME`, a tab, and a message.
fn changes_files(line: &[u8]) -> bool {
    let (fields, message) = line.split_once_str("\t").unwrap_or((line, b""));
    if PLAIN_COMMITS.iter().any(|it| message.starts_with_str(it)) {
        return false;
    }

    // A new branch starts at the commit that is checked out already.
    let mut commits = fields.split_str(" ");
    let (old, new) = (commits.next(), commits.next());
    old != new || !message.starts_with_str("checkout:")
}
