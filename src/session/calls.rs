//! The notes that the guard leaves for the audit, and what the audit has said already.
//!
//! Each tool call has a note of its own, since calls can overlap. Only one audit gets to take it,
//! even if the client runs the hook twice.

use std::cmp::Reverse;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::note::{self, LockedNote};
use crate::base::crypto;
use crate::base::error::{IoContext, Result};
use crate::base::fs::Access;
use crate::base::repo::{Baseline, Change, ChangeKind, FileTime, Repo};
use crate::base::state_dir::StateDir;

const FOLDER: &str = "calls";
/// The folder of the kept indexes, each under the name of its note.
const INDEX_FOLDER: &str = "indexes";
/// Each pins a file that git has replaced, and a call that the user refuses never frees its own.
const MAX_KEPT_INDEXES: usize = 16;
/// A note of this age belongs to a call that never ran, or after which no audit did.
const RETENTION: SignedDuration = SignedDuration::from_hours(24);
/// Few calls last longer, and the audit of one that does only knows a little less.
const INDEX_RETENTION: SignedDuration = SignedDuration::from_hours(1);
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);
/// More would not fit into a note.
const MAX_REMEMBERED_CHANGES: usize = 1200;

/// What the guard knew when a call was about to run.
#[derive(Debug, Serialize, Deserialize)]
pub struct CallStart {
    pub at: Timestamp,
    pub work_tree: PathBuf,
    pub baseline: Baseline,
}

/// The place of one call's note.
pub struct CallNote {
    directory: StateDir,
    name: String,
    index_name: String,
}

impl CallNote {
    /// `call` tells this call from the session's others.
    pub fn of(directory: StateDir, session: &str, call: &str) -> Self {
        let key = crypto::sha256(format!("{session}\n{call}"));
        Self {
            directory,
            name: format!("{FOLDER}/{}", &key[..32]),
            index_name: format!("{INDEX_FOLDER}/{}", &key[..32]),
        }
    }

    /// Records the start of the call in `repo`, in place of any earlier note.
    pub fn leave(&self, repo: &Repo, now: Timestamp) -> Result<()> {
        let path = self.directory.prepare(&self.name)?;
        let mut file = match create_anew(&path) {
            // The same hook from another scope is writing this note.
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => return Ok(()),
            created => created.cannot("create", &path)?,
        };

        // No earlier change has a later time than the new file. On Linux since 6.13, writing to a
        // file whose time has been read moves the clock on, so every change from then on has one.
        let time = FileTime::changed(&file.metadata().cannot("read", &path)?);
        let start = CallStart {
            at: now,
            work_tree: repo.root.clone(),
            baseline: repo.baseline(time),
        };
        let index = self.directory.prepare(&self.index_name)?;
        crate::base::fs::if_present(fs::remove_file(&index)).cannot("remove", &index)?;
        keep_latest_indexes(&self.directory, MAX_KEPT_INDEXES - 1);
        repo.keep_index(&index);

        let json = serde_json::to_vec(&start).map_err(io::Error::other);
        file.write_all(&json.cannot("write", &path)?)
            .cannot("write", &path)
    }

    /// Removes the note and returns it. If there is none, this costs one system call.
    pub fn take(&self) -> Option<(CallStart, KeptIndex)> {
        let path = self.directory.unchecked(&self.name);
        fs::symlink_metadata(&path).ok()?;

        let json = self.directory.read_note(&self.name)?;
        fs::remove_file(&path).ok()?;
        let index = KeptIndex(self.directory.unchecked(&self.index_name));
        Some((serde_json::from_str(&json).ok()?, index))
    }
}

fn create_anew(path: &Path) -> io::Result<fs::File> {
    let mut options = crate::base::fs::no_follow(Access::Keep);
    match options.create_new(true).open(path) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
        created => return created,
    }

    crate::base::fs::if_present(fs::remove_file(path))?;
    options.open(path)
}

/// Git's index as it was at the start of a call. The file is removed when this is dropped.
pub struct KeptIndex(PathBuf);

impl KeptIndex {
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for KeptIndex {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// Removes the notes that no audit has taken, and their indexes.
pub fn prune(directory: &StateDir, now: Timestamp) {
    for path in files_in(directory, FOLDER) {
        let written = crate::base::fs::modified(&path);
        if written.is_none_or(|written| now.duration_since(written) > RETENTION) {
            let _ = fs::remove_file(path);
        }
    }

    for index in files_in(directory, INDEX_FOLDER) {
        let kept_at = kept_at(directory, &index);
        if kept_at.is_none_or(|kept_at| now.duration_since(kept_at) > INDEX_RETENTION) {
            let _ = fs::remove_file(index);
        }
    }
}

fn keep_latest_indexes(directory: &StateDir, count: usize) {
    let mut indexes = files_in(directory, INDEX_FOLDER);
    if indexes.len() <= count {
        return;
    }

    indexes.sort_by_cached_key(|index| Reverse(kept_at(directory, index)));
    for index in &indexes[count..] {
        let _ = fs::remove_file(index);
    }
}

/// A kept index has git's time, so it goes by that of its note.
fn kept_at(directory: &StateDir, index: &Path) -> Option<Timestamp> {
    crate::base::fs::modified(&directory.unchecked(FOLDER).join(index.file_name()?))
}

fn files_in(directory: &StateDir, folder: &str) -> Vec<PathBuf> {
    let Ok(Some(folder)) = directory.existing(folder) else {
        return Vec::new();
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

/// Something that an audit has found.
#[derive(Serialize, Deserialize)]
struct Named {
    key: u64,
    /// The time in milliseconds.
    at: i64,
}

/// Drops the changes that an earlier audit has named, and remembers the others.
pub fn keep_news(
    directory: &StateDir,
    session: &str,
    start: &CallStart,
    changes: &mut Vec<Change>,
    now: Timestamp,
) -> Result<()> {
    let name = note::name("audit", &start.work_tree.to_string_lossy());
    let (mut note, named) = LockedNote::<Vec<Named>>::open(directory, &name, LOCK_TIMEOUT)?;
    let named = named.unwrap_or_default();

    let at = now.as_millisecond();
    let started_at = start.at.as_millisecond();

    let mut news = Vec::new();
    let mut latest = Vec::new();
    for change in changes.drain(..) {
        let mut is_news = true;

        // A file that stays missing is found again at each change of its folder, by any session.
        if !matches!(change.kind, ChangeKind::Written(_)) {
            let key = hash(&change.path);
            if !named.iter().any(|old| old.key == key) {
                latest.push(Named { key, at });
            } else if change.kind == ChangeKind::ProbablyDeleted {
                is_news = false;
            }
        }

        // Any change is found again by a call of the same session that ran at the same time.
        let key = hash(&(session, &change.path, change.kind));
        if named
            .iter()
            .any(|old| old.key == key && old.at > started_at)
        {
            is_news = false;
        }

        if is_news {
            latest.push(Named { key, at });
            news.push(change);
        }
    }
    *changes = news;

    latest.extend(named);
    latest.truncate(MAX_REMEMBERED_CHANGES);
    note.write(&latest)
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
