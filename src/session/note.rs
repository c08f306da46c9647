//! Small JSON files in the state directory.
//!
//! A note is changed in place, since a rename would leave its lock on the old file. So that a kill
//! or a full disk cannot damage it, the new content never touches the line that holds the current
//! one. The last line that can be read counts.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::crypto;
use crate::base::error::{IoContext, Result};
use crate::base::state_dir::StateDir;

const FOLDER: &str = "sessions";
/// Notes that have not been written for this long are removed.
pub const RETENTION: SignedDuration = SignedDuration::from_hours(30 * 24);
const MAX_NOTE_BYTES: u64 = 1 << 18;

/// Returns the file name of a note.
pub fn name(kind: &str, key: &str) -> String {
    name_of_hash(kind, &hash(key))
}

/// Keys come from clients, so only their hash goes into a path.
pub fn hash(key: &str) -> String {
    crypto::sha256(key)[..32].to_owned()
}

pub fn name_of_hash(kind: &str, hash: &str) -> String {
    format!("{FOLDER}/{hash}.{kind}")
}

/// Reads a note without taking its lock.
pub fn read<T: DeserializeOwned>(directory: &StateDir, name: &str) -> Option<T> {
    let bytes = crate::base::fs::read_regular_file(&directory.existing(name).ok()??)?;
    let (_, content) = current_line(&bytes)?;
    Some(content)
}

/// Whether a note has just this content. Nothing is taken from it, so links need no check.
pub fn holds<T: DeserializeOwned + PartialEq>(
    directory: &StateDir,
    name: &str,
    content: &T,
) -> bool {
    let bytes = crate::base::fs::read_regular_file(&directory.unchecked(name));
    let current = bytes.and_then(|bytes| current_line::<T>(&bytes));
    current.is_some_and(|(_, stored)| stored == *content)
}

/// Returns where the line with the note's content starts, and that content.
fn current_line<T: DeserializeOwned>(bytes: &[u8]) -> Option<(usize, T)> {
    let mut end = bytes.len();
    for line in bytes.rsplit(|byte| *byte == b'\n') {
        let start = end - line.len();
        if let Ok(content) = serde_json::from_slice(line) {
            return Some((start, content));
        }
        end = start.saturating_sub(1);
    }
    None
}

/// A note that no other process changes until this is dropped.
pub struct LockedNote<T> {
    file: File,
    path: PathBuf,
    /// Where the line with the content starts, if there is one.
    current: Option<usize>,
    content: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> LockedNote<T> {
    /// Locks the note, and returns it with its content, if it has any.
    pub fn open(directory: &StateDir, name: &str, timeout: Duration) -> Result<(Self, Option<T>)> {
        let path = directory.prepare_file(name)?;
        let file = crate::base::fs::lock(&path, timeout)?;

        let mut json = Vec::new();
        (&file)
            .take(MAX_NOTE_BYTES)
            .read_to_end(&mut json)
            .cannot("read", &path)?;

        let (current, content) = current_line(&json).unzip();
        let note = Self {
            file,
            path,
            current,
            content: PhantomData,
        };
        Ok((note, content))
    }

    pub fn write(&mut self, content: &T) -> Result<()> {
        // This fails for a path that is not Unicode.
        let json = serde_json::to_vec(content)
            .map_err(io::Error::from)
            .cannot("write", &self.path)?;
        self.store(&json).cannot("write", &self.path)
    }

    /// Puts `json` in front of the current line if it fits there, and otherwise behind it.
    fn store(&mut self, json: &[u8]) -> io::Result<()> {
        if self.current.is_none_or(|start| json.len() < start) {
            self.file.rewind()?;
            self.file.write_all(json)?;
            self.file.set_len(json.len() as u64)?;
            self.current = Some(0);
            return Ok(());
        }

        let end = self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(&[b"\n", json].concat())?;
        self.current = usize::try_from(end + 1).ok();
        Ok(())
    }
}

/// Removes every note of one kind, and returns how many there were.
pub fn remove_all(directory: &StateDir, kind: &str) -> Result<usize> {
    let Some(folder) = directory.existing(FOLDER)? else {
        return Ok(0);
    };

    let mut count = 0;
    for entry in fs::read_dir(&folder).cannot("read", &folder)? {
        let path = entry.cannot("read", &folder)?.path();
        if path.extension().is_some_and(|extension| extension == kind) {
            crate::base::fs::if_present(fs::remove_file(&path)).cannot("remove", &path)?;
            count += 1;
        }
    }
    Ok(count)
}

/// Removes the notes of sessions that are long over.
pub fn prune(directory: &StateDir, now: Timestamp) {
    let Ok(Some(folder)) = directory.existing(FOLDER) else {
        return;
    };
    let Ok(entries) = fs::read_dir(folder) else {
        return;
    };

    for entry in entries.flatten() {
        let path = entry.path();
        if let Some(modified) = crate::base::fs::modified(&path)
            && now.duration_since(modified) > RETENTION
        {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_stays_small_and_outlives_a_write_that_is_cut_off() {
        let git_dir = tempfile::tempdir().unwrap();
        let directory = StateDir::in_git_dir(git_dir.path());
        let path = directory.unchecked("note");

        for length in [5, 5, 5, 40, 41, 42, 43, 1, 1, 1] {
            let content = "x".repeat(length);
            let (mut note, _) = LockedNote::open(&directory, "note", Duration::ZERO).unwrap();
            note.write(&content).unwrap();
            assert!(fs::metadata(&path).unwrap().len() < 200);

            note.file.seek(SeekFrom::End(0)).unwrap();
            note.file.write_all(b"\n\"cut").unwrap();
            assert_eq!(read(&directory, "note"), Some(content));
        }
    }
}
