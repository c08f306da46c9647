//! The changes of one run as plain data: `draft` makes them, and `apply` writes them.

use std::collections::HashSet;
use std::path::PathBuf;

use super::edit::content::Content;
use super::edit::hooks::{Approval, Unapproved};
use super::part::{Part, Piece};

#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// The files to write, in order. The lock comes after every file that it describes.
    pub files: Vec<FileChange>,
    /// A version of the lock to write before any file. It records what the run is about to create, so
    /// that the next run can finish the job if this one is killed.
    pub preliminary_lock: Option<FileChange>,
    /// Directories to remove if they are then empty, innermost first.
    pub emptied_dirs: Vec<PathBuf>,
    pub approvals: Vec<NeededApproval>,
    /// Whether even the files that drop only workban's content are backed up, unless a pack has them.
    pub backs_up_every_file: bool,
    pub restored: Vec<Restored>,
    /// The folders of packs to take away once all else is written.
    pub leaving_folders: Vec<LeavingFolder>,
    /// Whether a failure undoes what has been written, and does not leave it to the next run.
    pub is_all_or_nothing: bool,
    /// The name of the part and the key of each piece that is written or taken out.
    pub(super) done: HashSet<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct LeavingFolder {
    pub path: String,
    pub needs_backup: bool,
}

/// A file of the user's that comes back from the backups.
#[derive(Clone, Debug)]
pub struct Restored {
    pub path: String,
    /// The file to create in the state directory once it is back.
    pub receipt: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// The path by which people know the file.
    pub path: String,
    /// Its absolute path without links.
    pub real: PathBuf,
    /// The content that was read, or `None` if the file did not exist.
    pub before: Option<Content>,
    /// The new content, or `None` to delete the file.
    pub after: Option<Content>,
    /// Whether the change drops something that workban did not write.
    pub needs_backup: bool,
    pub makes_executable: bool,
    /// Whether a pack can give the file back, so that a power cut would cost only a repair.
    pub is_reproducible: bool,
    /// The parts that cause the change.
    pub parts: Vec<String>,
}

/// Handlers that a client will not run after the changes, until the user approves them.
#[derive(Clone, Debug)]
pub struct NeededApproval {
    pub approval: Approval,
    /// The hook file.
    pub path: String,
    pub handlers: Unapproved,
}

impl FileChange {
    pub fn text_before(&self) -> Option<&str> {
        self.before.as_ref()?.as_text()
    }

    pub fn text_after(&self) -> Option<&str> {
        self.after.as_ref()?.as_text()
    }
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.leaving_folders.is_empty()
    }

    pub fn paths(&self) -> Vec<&str> {
        self.files
            .iter()
            .map(|change| change.path.as_str())
            .collect()
    }

    /// Keeps only what comes before the change of the file at `path`.
    pub(super) fn truncate_at(&mut self, path: &str) {
        let count = self
            .files
            .iter()
            .take_while(|change| change.path != path)
            .count();
        self.files.truncate(count);

        let files = &self.files;
        self.approvals
            .retain(|needed| files.iter().any(|change| change.path == needed.path));
    }

    /// Puts what an earlier attempt of the same run has written in front.
    pub(super) fn prepend(&mut self, mut earlier: Self) {
        earlier
            .files
            .retain(|old| self.files.iter().all(|new| new.path != old.path));
        self.files.splice(0..0, earlier.files);
        self.approvals.splice(0..0, earlier.approvals);
    }

    pub(super) fn has_done(&self, part: &Part, piece: &Piece) -> bool {
        !self.done.is_empty()
            && self
                .done
                .contains(&(part.name.clone(), part.key_of(piece).into()))
    }

    /// Returns the first change that `part` causes.
    pub fn of_part(&self, part: &str) -> Option<&FileChange> {
        self.files
            .iter()
            .find(|change| change.parts.iter().any(|name| name == part))
    }
}
