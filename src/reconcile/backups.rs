//! Copies of files that a run is about to overwrite. They are never deleted, and never doubled.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;

use super::changes::{Changes, FileChange};
use super::edit::content::Content;
use crate::base::crypto;
use crate::base::error::{IoContext, Result};
use crate::base::fs::{Access, write_atomic};
use crate::base::state_dir::StateDir;

const TIME_FORMAT: &str = "%Y%m%d-%H%M%S";
const BACKUPS: &str = "backups";
/// The length of the hash in a folder's name. It tells these folders from those of 0.1.0 and 0.2.0.
const HASH_LENGTH: usize = 12;

/// The backups of one run.
pub struct Backups<'a> {
    state_dir: &'a StateDir,
    now: Timestamp,
    /// The folder that has the latest copy, by the path of each file that was saved.
    folders: BTreeMap<String, String>,
    /// The folders that whole folders were moved into.
    moved_to: BTreeSet<String>,
}

impl<'a> Backups<'a> {
    pub fn new(state_dir: &'a StateDir, now: Timestamp) -> Self {
        Self {
            state_dir,
            now,
            folders: BTreeMap::new(),
            moved_to: BTreeSet::new(),
        }
    }

    /// Saves what each file held before its change, unless there is a copy of that already.
    pub fn save(&mut self, changes: &[&FileChange]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let earlier_folders = folders(self.state_dir);
        let new_folder = self.new_folder(changes);

        for change in changes {
            let Some(content) = change.before.as_ref().map(Content::bytes) else {
                continue;
            };
            let earlier = earlier_folders
                .iter()
                .rfind(|folder| self.has_copy(folder, &change.path, content));
            if earlier.is_none() {
                let copy = self.state_dir.prepare(name_in(&new_folder, &change.path))?;
                write_atomic(&copy, content, Access::Private)?;
                crate::base::fs::keep_owner(&copy, &change.real);
            }
            let folder = earlier.unwrap_or(&new_folder);
            self.folders.insert(change.path.clone(), folder.clone());
        }
        Ok(())
    }

    /// Moves a whole folder, which people know as `path`, into the backups.
    pub fn move_folder(&mut self, folder: &Path, path: &str) -> Result<()> {
        let hash = &crypto::random_hex()?[..HASH_LENGTH];
        let name = format!("{}-{hash}", self.now.strftime(TIME_FORMAT));
        let target = self.state_dir.prepare(name_in(&name, path))?;
        crate::base::fs::move_folder(folder, &target).cannot("move", folder)?;
        self.moved_to.insert(name);
        Ok(())
    }

    /// Returns the nearest folder that has all the copies, if anything was saved. If `changes` drop
    /// what people wrote, only the copies of that count.
    pub fn into_folder(mut self, changes: &Changes) -> Option<PathBuf> {
        let mut dropping: Vec<&FileChange> = changes.files.iter().collect();
        dropping.retain(|change| change.needs_backup && change.before.is_some());
        if !dropping.is_empty() {
            self.folders
                .retain(|path, _| dropping.iter().any(|change| change.path == *path));
        }

        let root = self.state_dir.unchecked(BACKUPS);
        let mut folders: BTreeSet<String> = self.folders.into_values().collect();
        folders.append(&mut self.moved_to);
        let folder = folders.pop_first()?;
        Some(if folders.is_empty() {
            root.join(folder)
        } else {
            root
        })
    }

    /// A hash of the contents keeps different copies of the same second apart.
    fn new_folder(&self, changes: &[&FileChange]) -> String {
        let mut hashes = String::new();
        for content in changes.iter().flat_map(|change| &change.before) {
            hashes.push_str(&crypto::sha256(content.bytes()));
        }
        let hash = &crypto::sha256(hashes)[..HASH_LENGTH];
        format!("{}-{hash}", self.now.strftime(TIME_FORMAT))
    }

    fn has_copy(&self, folder: &str, path: &str, content: &[u8]) -> bool {
        find(self.state_dir, folder, path).is_some_and(|copy| {
            fs::metadata(&copy).is_ok_and(|it| it.len() == content.len() as u64)
                && crate::base::fs::read_regular_file(&copy).is_some_and(|it| it == content)
        })
    }
}

/// Returns the names of the folders of backups, oldest first.
pub fn folders(state_dir: &StateDir) -> Vec<String> {
    let Ok(Some(root)) = state_dir.existing(BACKUPS) else {
        return Vec::new();
    };
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries
        .flat_map(|it| it.file_name().into_string())
        .collect();
    names.sort_unstable();
    names
}

/// Returns the copy that `folder` has of the file at `path`, unless a link leads to it.
pub fn find(state_dir: &StateDir, folder: &str, path: &str) -> Option<PathBuf> {
    state_dir.existing(name_in(folder, path).to_str()?).ok()?
}

/// Returns the place of a copy, relative to the state directory.
pub fn name_in(folder: &str, path: &str) -> PathBuf {
    // A user's file is named from the home or from the root, and its copy must stay below.
    let mut name = Path::new(BACKUPS).join(folder);
    for component in Path::new(path.trim_start_matches("~/")).components() {
        if let Component::Normal(part) = component {
            name.push(part);
        }
    }
    name
}
