//! Finds what has gone from the folders that have changed.
//!
//! For a folder in the baseline's listing that is exact. For any other, the index says which files
//! are missing but not since when, so they count only if nothing else explains the folder's change.

use std::fs;

use bstr::ByteSlice;
use gix_index::Entry;
use gix_index::entry::Flags;

use super::branch_work::BranchWork;
use super::files::has_recorded_stat;
use super::walk::{ChangedFile, ChangedFolder, Found};
use super::{Change, ChangeKind, Search};

pub fn find(search: &Search, found: &Found) -> Vec<Change> {
    let mut changes = Vec::new();
    for folder in &found.folders {
        let path = folder.path.to_str_lossy();
        let Some(listed) = search.baseline.listing.names(&path) else {
            add_missing_from_index(search, folder, &found.files, &mut changes);
            continue;
        };
        for name in listed {
            if !folder.names.contains(name.as_bytes()) && !is_misspelled(name) {
                add_listed(search, format!("{path}{name}"), &mut changes);
            }
        }
    }

    changes.retain(|change| counts(search, &change.path));
    changes
}

/// A name that is not UTF-8 was changed when it was listed, so it cannot be found again.
fn is_misspelled(name: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
}

/// Adds a path that is gone. A folder is replaced with its files if they were listed.
fn add_listed(search: &Search, path: String, changes: &mut Vec<Change>) {
    let Some(names) = search.baseline.listing.names(&path) else {
        let kind = ChangeKind::Deleted;
        changes.push(Change { path, kind });
        return;
    };
    for name in names {
        add_listed(search, format!("{path}{name}"), changes);
    }
}

fn add_missing_from_index(
    search: &Search,
    folder: &ChangedFolder,
    changed_files: &[ChangedFile],
    changes: &mut Vec<Change>,
) {
    let mut previous_name: &[u8] = b"";
    for (path, entry) in search.earlier.starting_with(&folder.path) {
        let name = first_name(&path[folder.path.len()..]);
        if name == previous_name || is_left_out(entry) {
            continue;
        }
        previous_name = name;
        if folder.names.contains(name) {
            continue;
        }

        // A submodule is listed as a file, and the file system may spell a name in its own way.
        let missing = &path[..folder.path.len() + name.len()];
        if fs::symlink_metadata(search.repo.root.join(missing.to_path_lossy())).is_ok() {
            continue;
        }

        let kind = if changed_files.iter().any(|file| is_moved_to(entry, file)) {
            ChangeKind::Deleted
        } else if folder.has_new_entry {
            ChangeKind::Missing
        } else {
            ChangeKind::ProbablyDeleted
        };
        let path = missing.to_str_lossy().into_owned();
        changes.push(Change { path, kind });
    }
}

/// The first name of a relative path, with its slash if it is a folder's.
fn first_name(path: &[u8]) -> &[u8] {
    match path.find_byte(b'/') {
        Some(slash) => &path[..=slash],
        None => path,
    }
}

fn is_moved_to(entry: &Entry, file: &ChangedFile) -> bool {
    // The index holds the low half of the inode's number.
    #[cfg(unix)]
    {
        let inode = std::os::unix::fs::MetadataExt::ino(&file.metadata);
        if inode & u64::from(u32::MAX) != u64::from(entry.stat.ino) {
            return false;
        }
    }
    has_recorded_stat(entry, &file.metadata)
}

fn is_left_out(entry: &Entry) -> bool {
    entry.flags.contains(Flags::SKIP_WORKTREE)
}

/// Whether the deletion of `path` is neither ignored nor git's own.
fn counts(search: &Search, path: &str) -> bool {
    let is_folder = path.ends_with('/');
    let (was_tracked, is_still_expected) = if is_folder {
        let mut below = search.present.starting_with(path.as_bytes());
        (
            search.earlier.has_any_below(path.as_bytes()),
            below.any(|(_, entry)| !is_left_out(entry)),
        )
    } else {
        let present = search.present.get(path.as_bytes());
        (
            search.earlier.get(path.as_bytes()).is_some(),
            present.is_some_and(|entry| !is_left_out(entry)),
        )
    };

    match search.branch_work {
        // A stash removes files whatever the index says.
        BranchWork::Until(_) => false,
        BranchWork::Checkout => is_still_expected,
        BranchWork::None if was_tracked => true,
        BranchWork::None if is_folder => !search.rules.ignores_as_directory(path),
        BranchWork::None => !search.rules.ignores(path),
    }
}
