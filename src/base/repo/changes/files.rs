//! Decides which of the files with a new change time have really been written.

use std::fs::{self, Metadata};

use bstr::ByteSlice;
use gix_index::Entry;
use gix_index::entry::{Mode, Stage};

use super::branch_work::BranchWork;
use super::walk::ChangedFile;
use super::{Change, ChangeKind, FileTime, Search};

pub fn written(search: &Search, files: &[ChangedFile]) -> Vec<Change> {
    let file_mode = search.repo.config().string("core.fileMode");
    let comparison = Comparison {
        checks_mode: file_mode.as_deref() != Some("false"),
    };

    let mut changes = Vec::new();
    for file in files {
        if is_mount_point(&file.metadata) && search.earlier.get(&file.path).is_none() {
            continue;
        }
        if !is_branch_work(search, file, comparison) && !is_as_before(search, file, comparison) {
            changes.push(Change {
                path: file.path.to_str_lossy().into_owned(),
                kind: ChangeKind::Written(FileTime::changed(&file.metadata)),
            });
        }
    }
    changes
}

/// Whether a file looks like those that Claude Code's sandbox makes, and mounts over, for as long as
/// a command runs. They keep the command from creating files such as `.bashrc`.
pub fn is_mount_point(metadata: &Metadata) -> bool {
    metadata.is_file() && metadata.len() == 0 && metadata.permissions().readonly()
}

fn is_branch_work(search: &Search, file: &ChangedFile, comparison: Comparison) -> bool {
    // Taking a side in a conflict leaves no trace in the git directory.
    if search.earlier.get(&file.path).is_some_and(is_conflict) {
        return true;
    }

    let changed = FileTime::changed(&file.metadata);
    match search.branch_work {
        BranchWork::None => return false,
        BranchWork::Until(end) if changed <= end => return true,
        BranchWork::Until(_) | BranchWork::Checkout => {}
    }

    let Some(entry) = search.present.get(&file.path) else {
        return false;
    };
    is_conflict(entry) || has_recorded_stat(entry, &file.metadata) || comparison.same(entry, file)
}

/// Whether the file has the content that the index had for it at the baseline.
fn is_as_before(search: &Search, file: &ChangedFile, comparison: Comparison) -> bool {
    let Some(entry) = search.earlier.get(&file.path) else {
        return false;
    };
    // Where the earlier index was not kept, the entry may have been staged since.
    let is_older = FileTime::from_index(entry.stat.ctime) <= search.baseline.time;
    is_older && comparison.same(entry, file)
}

fn is_conflict(entry: &Entry) -> bool {
    entry.stage() != Stage::Unconflicted
}

/// Whether the file has the size and the modification time that git saw. A move keeps both.
pub fn has_recorded_stat(entry: &Entry, metadata: &Metadata) -> bool {
    u64::from(entry.stat.size) == metadata.len()
        && FileTime::from_index(entry.stat.mtime) == FileTime::modified(metadata)
}

#[derive(Clone, Copy)]
struct Comparison {
    /// Whether git heeds the executable bit in this repo.
    checks_mode: bool,
}

impl Comparison {
    /// Whether `file` has the mode and the content of `entry`. If that cannot be told, it has not.
    fn same(self, entry: &Entry, file: &ChangedFile) -> bool {
        // Git records a size of 0 where it does not trust the one that it saw.
        let size = u64::from(entry.stat.size);
        if size != 0 && size != file.metadata.len() {
            return false;
        }

        if file.metadata.is_symlink() {
            let Ok(target) = fs::read_link(&file.on_disk) else {
                return false;
            };
            return entry.mode == Mode::SYMLINK
                && has_blob(entry, target.as_os_str().as_encoded_bytes());
        }

        let is_recorded_executable = entry.mode == Mode::FILE_EXECUTABLE;
        if self.checks_mode && is_recorded_executable != is_executable(&file.metadata) {
            return false;
        }
        let Some(content) = crate::base::fs::read_regular_file(&file.on_disk) else {
            return false;
        };
        if has_blob(entry, &content) {
            return true;
        }

        // Git may convert line endings. The equal size shows that the file had these before.
        size != 0 && content.contains_str("\r\n") && has_blob(entry, &content.replace("\r\n", "\n"))
    }
}

fn has_blob(entry: &Entry, content: &[u8]) -> bool {
    let mut hasher = gix_hash::hasher(entry.id.kind());
    hasher.update(format!("blob {}\0", content.len()).as_bytes());
    hasher.update(content);
    hasher.try_finalize().is_ok_and(|id| id == entry.id)
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    const OWNER_MAY_EXECUTE: u32 = 0o100;

    std::os::unix::fs::MetadataExt::mode(metadata) & OWNER_MAY_EXECUTE != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
