//! Whether git is in the middle of a merge, a rebase or a similar operation.

use jiff::{SignedDuration, Timestamp};

use super::layout::{Repo, first_line};

/// The files by which git marks an operation, each with the operation's name. The first counts.
const MARKER_FILES: [(&str, &str); 4] = [
    ("MERGE_HEAD", "merge"),
    ("rebase-merge", "rebase"),
    ("rebase-apply/applying", "git am"),
    ("rebase-apply", "rebase"),
];

/// The same for the markers that are refs, and may thus be in a reftable.
const MARKER_REFS: [(&str, &str); 2] = [
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

/// How long a squash merge without conflicts counts as under way.
const SQUASH_LIFETIME: SignedDuration = SignedDuration::from_hours(24);

impl Repo {
    /// Names the merge, rebase or similar operation that is under way in this work tree.
    pub fn operation(&self, now: Timestamp) -> Option<&'static str> {
        for (marker, operation) in MARKER_FILES {
            if self.git_dir.join(marker).exists() {
                return Some(operation);
            }
        }
        for (marker, operation) in MARKER_REFS {
            if self.has_pseudo_ref(marker) {
                return Some(operation);
            }
        }
        if let Some(operation) = self.paused_sequence() {
            return Some(operation);
        }
        if self.is_squashing(now) {
            return Some("squash merge");
        }
        if self.git_dir.join("BISECT_LOG").exists() {
            return Some("bisect");
        }
        None
    }

    /// Between two commits of a sequence, only its list of steps shows that it is not over.
    fn paused_sequence(&self) -> Option<&'static str> {
        let step = first_line(&self.git_dir.join("sequencer/todo"))?;
        match step.split_whitespace().next()? {
            "pick" | "p" => Some("cherry-pick"),
            "revert" => Some("revert"),
            _ => None,
        }
    }

    /// A squash merge leaves only its message, which a commit, a reset or a switch removes.
    ///
    /// The message outlives a merge that `git restore` has undone, so it counts for a limited time.
    fn is_squashing(&self, now: Timestamp) -> bool {
        let Some(started) = crate::base::fs::modified(&self.git_dir.join("SQUASH_MSG")) else {
            return false;
        };
        now.duration_since(started).abs() < SQUASH_LIFETIME || self.index().has_conflicts()
    }
}
