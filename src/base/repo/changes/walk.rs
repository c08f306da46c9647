//! Reads every folder that git does not ignore, and finds what has a later time than the baseline.
//!
//! A file costs one system call, relative to its open folder. Ignore rules are matched only against
//! folders and changed files, and the index is read only if an answer depends on it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, DirEntry, Metadata};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use bstr::ByteSlice;
use gix_index::entry::Mode;

use super::entries::Entries;
use super::time::OpenFolder;
use super::{Baseline, FileTime};
use crate::base::repo::ignore::{IgnoreRules, Inherited};
use crate::base::repo::patterns::Kind;

const MAX_THREADS: usize = 8;
/// Starting a thread costs about as much as reading this many folders.
const FOLDERS_PER_THREAD: usize = 4;

#[derive(Default)]
pub struct Found {
    pub files: Vec<ChangedFile>,
    pub folders: Vec<ChangedFolder>,
    pub submodules: Vec<PathBuf>,
    /// The folders of the next level, which have not been read yet.
    unread: Vec<Folder>,
}

pub struct ChangedFile {
    /// The path as git spells it.
    pub path: Vec<u8>,
    pub on_disk: PathBuf,
    pub metadata: Metadata,
}

/// A folder in which a name has come or gone.
pub struct ChangedFolder {
    /// This is empty for the root, and otherwise ends in a slash.
    pub path: Vec<u8>,
    /// What it holds now. The names of folders end in a slash.
    pub names: HashSet<Vec<u8>>,
    /// Whether something in it, ignored or not, may have been put there since the baseline.
    pub has_new_entry: bool,
}

struct Folder {
    /// This is empty for the root, and otherwise ends in a slash.
    path: Vec<u8>,
    on_disk: PathBuf,
    has_changed: bool,
    /// Whether it was moved here, which leaves the times of its files as they were.
    is_moved: bool,
    /// Whether git ignores it, so that only its tracked files count.
    is_excluded: bool,
    rules: Inherited,
}

struct Walk<'a> {
    baseline: &'a Baseline,
    rules: &'a IgnoreRules,
}

pub fn run(root: &Path, baseline: &Baseline, rules: &IgnoreRules) -> Found {
    let walk = Walk { baseline, rules };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);

    let mut level = vec![Folder {
        path: Vec::new(),
        on_disk: root.to_owned(),
        has_changed: FileTime::of_path(root) > Some(baseline.time),
        is_moved: false,
        is_excluded: false,
        rules: Inherited::default(),
    }];
    let mut found = Found::default();
    while !level.is_empty() {
        let threads = (level.len() / FOLDERS_PER_THREAD).clamp(1, cores.min(MAX_THREADS));
        found.append(walk.read_level(&level, threads));
        level = std::mem::take(&mut found.unread);
    }
    found
}

impl Found {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.folders.is_empty() && self.submodules.is_empty()
    }

    fn append(&mut self, other: Self) {
        self.files.extend(other.files);
        self.folders.extend(other.folders);
        self.submodules.extend(other.submodules);
        self.unread.extend(other.unread);
    }
}

impl Walk<'_> {
    fn read_level(&self, folders: &[Folder], threads: usize) -> Found {
        let next = AtomicUsize::new(0);
        let work = || {
            let mut found = Found::default();
            while let Some(folder) = folders.get(next.fetch_add(1, Ordering::Relaxed)) {
                self.read_folder(folder, &mut found);
            }
            found
        };

        thread::scope(|scope| {
            let mut others = Vec::new();
            for _ in 1..threads {
                // If a thread cannot be started, the others do its share.
                others.extend(thread::Builder::new().spawn_scoped(scope, work));
            }

            let mut found = work();
            for other in others {
                match other.join() {
                    Ok(share) => found.append(share),
                    Err(cause) => panic::resume_unwind(cause),
                }
            }
            found
        })
    }

    fn read_folder(&self, folder: &Folder, found: &mut Found) {
        let Ok(directory) = fs::read_dir(&folder.on_disk) else {
            return;
        };
        let mut entries: Vec<(OsString, DirEntry)> = Vec::new();
        for entry in directory.flatten() {
            entries.push((entry.file_name(), entry));
        }
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);

        if has(".git") && !folder.path.is_empty() && self.is_other_repo(folder, found) {
            return;
        }
        let mut rules = folder.rules.clone();
        if has(".gitignore") {
            rules = self.rules.inherit(rules, &folder.path);
        }

        let open_folder = OpenFolder::new(&folder.on_disk);
        let is_as_before = !folder.has_changed && !folder.is_moved;
        let mut names = HashSet::new();
        let mut has_new_entry = false;
        for (name, entry) in &entries {
            if name == ".git" {
                continue;
            }
            // Nearly every entry is a file that has not changed.
            if is_as_before
                && entry.file_type().is_ok_and(|kind| !kind.is_dir())
                && let Some(time) = open_folder.changed(name)
                && time <= self.baseline.time
            {
                continue;
            }

            let Ok(metadata) = entry.metadata() else {
                continue;
            };
            let name = name.as_encoded_bytes();

            if folder.has_changed {
                let slash: &[u8] = if metadata.is_dir() { b"/" } else { b"" };
                names.insert([name, slash].concat());
                has_new_entry |= self.may_be_new(entry, &metadata);
            }

            if metadata.is_dir() {
                let below = self.subfolder(folder, &rules, entry, &metadata);
                found.unread.extend(below);
            } else if folder.is_moved || self.has_changed(&metadata) {
                let file = self.changed_file(folder, &rules, entry, metadata);
                found.files.extend(file);
            }
        }

        if folder.has_changed {
            found.folders.push(ChangedFolder {
                path: folder.path.clone(),
                names,
                has_new_entry,
            });
        }
    }

    /// Whether `folder` is a work tree of its own. A submodule is noted, to be searched later.
    fn is_other_repo(&self, folder: &Folder, found: &mut Found) -> bool {
        let index = self.index();
        let path = folder.path.trim_end_with(|character| character == '/');
        if let Some(entry) = index.get(path)
            && entry.mode == Mode::COMMIT
        {
            found.submodules.push(folder.on_disk.clone());
            return true;
        }

        // A sandbox may leave an empty `.git` in any folder.
        let dot_git = folder.on_disk.join(".git");
        (dot_git.is_file() || dot_git.join("HEAD").exists()) && !index.has_any_below(&folder.path)
    }

    /// Returns `None` if nothing in the subfolder can count.
    fn subfolder(
        &self,
        parent: &Folder,
        rules: &Inherited,
        entry: &DirEntry,
        metadata: &Metadata,
    ) -> Option<Folder> {
        let mut path = path_in(parent, entry);
        let is_excluded = parent.is_excluded || self.rules.excludes(rules, &path, Kind::Directory);
        path.push(b'/');
        if is_excluded && !self.index().has_any_below(&path) {
            return None;
        }

        let has_changed = self.has_changed(metadata);
        let may_be_moved = parent.has_changed && has_changed;
        Some(Folder {
            is_moved: parent.is_moved || (may_be_moved && self.is_moved(parent, &path, metadata)),
            path,
            on_disk: entry.path(),
            has_changed,
            is_excluded,
            rules: rules.clone(),
        })
    }

    /// Whether the changed folder at `path` has come into `parent` since the baseline.
    fn is_moved(&self, parent: &Folder, path: &[u8], metadata: &Metadata) -> bool {
        if let Some(names) = self.baseline.listing.names(&parent.path.to_str_lossy()) {
            let name = path[parent.path.len()..].to_str_lossy();
            return !names.iter().any(|listed| *listed == name);
        }
        // A move changes a folder without modifying it.
        FileTime::modified(metadata) <= self.baseline.time && !self.index().has_any_below(path)
    }

    /// Returns `None` for an ignored file, and for what git cannot track, such as a socket.
    fn changed_file(
        &self,
        folder: &Folder,
        rules: &Inherited,
        entry: &DirEntry,
        metadata: Metadata,
    ) -> Option<ChangedFile> {
        if !metadata.is_file() && !metadata.is_symlink() {
            return None;
        }

        let path = path_in(folder, entry);
        let is_excluded = folder.is_excluded || self.rules.excludes(rules, &path, Kind::File);
        if is_excluded && self.index().get(&path).is_none() {
            return None;
        }
        Some(ChangedFile {
            path,
            on_disk: entry.path(),
            metadata,
        })
    }

    fn has_changed(&self, metadata: &Metadata) -> bool {
        FileTime::changed(metadata) > self.baseline.time
    }

    fn may_be_new(&self, entry: &DirEntry, metadata: &Metadata) -> bool {
        if !self.has_changed(metadata) {
            return false;
        }
        let is_moved = FileTime::modified(metadata) <= self.baseline.time;
        is_moved || FileTime::created(&entry.path()).is_none_or(|time| time > self.baseline.time)
    }

    fn index(&self) -> Entries<'_> {
        Entries::of(self.rules.index())
    }
}

fn path_in(folder: &Folder, entry: &DirEntry) -> Vec<u8> {
    [&folder.path, entry.file_name().as_encoded_bytes()].concat()
}
