//! The names in the topmost folders of a work tree, read within a fixed budget.
//!
//! A deleted file leaves no time behind, so only an earlier list of names can tell when it went.
//! The topmost folders matter most, since tools make and remove their temporary files there.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use gix_glob::pattern::Case;
use serde::{Deserialize, Serialize};

use super::files::is_mount_point;
use crate::base::repo::patterns::{Kind, Patterns};

const MAX_FOLDERS: usize = 24;
const MAX_NAMES: usize = 600;
/// A folder with more names is left out, so that it does not use up the budget.
const MAX_NAMES_PER_FOLDER: usize = 200;

/// The sorted names in each folder. The root is `""`, and every other folder ends in a slash, both
/// as a key and as a name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing(BTreeMap<String, Vec<String>>);

impl Listing {
    /// Reads level by level, with the hidden folders last. Those of `work_trees` that lie within
    /// `root` are left out, since removing one is branch work.
    pub fn read(root: &Path, work_trees: &[PathBuf]) -> Self {
        // This only saves the budget from folders such as `node_modules`, so one file will do.
        let ignored = Patterns::read(&root.join(".gitignore"));

        let mut listing = Self::default();
        let mut visible = VecDeque::from([String::new()]);
        let mut hidden = VecDeque::new();
        let mut names_read = 0;
        for _ in 0..MAX_FOLDERS {
            let Some(folder) = visible.pop_front().or_else(|| hidden.pop_front()) else {
                break;
            };
            if names_read >= MAX_NAMES {
                break;
            }
            let on_disk = root.join(&folder);
            let is_hidden = folder.starts_with('.') && folder.matches('/').count() == 1;
            let Some(mut names) = names_in(&on_disk, is_hidden) else {
                names_read += MAX_NAMES_PER_FOLDER;
                continue;
            };
            names_read += names.len();
            names.retain(|name| !name.ends_with('/') || !work_trees.contains(&on_disk.join(name)));

            for name in names.iter().filter(|name| name.ends_with('/')) {
                let path = format!("{folder}{name}");
                let bare = path.trim_end_matches('/').as_bytes();
                if ignored.selects(bare, Kind::Directory, Case::Sensitive) == Some(true) {
                    continue;
                }
                if path.starts_with('.') {
                    hidden.push_back(path);
                } else {
                    visible.push_back(path);
                }
            }
            listing.0.insert(folder, names);
        }
        listing
    }

    /// Returns `None` for a folder that was not read.
    pub fn names(&self, folder: &str) -> Option<&[String]> {
        self.0.get(folder).map(Vec::as_slice)
    }
}

/// Returns `None` if the folder cannot be read or has too many names.
///
/// Mount points are hidden files, or lie in a hidden top folder. No other costs a system call.
fn names_in(folder: &Path, is_hidden: bool) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).ok()? {
        let entry = entry.ok()?;
        let mut name = entry.file_name().to_string_lossy().into_owned();
        if name == ".git" {
            continue;
        }
        if names.len() == MAX_NAMES_PER_FOLDER {
            return None;
        }

        if entry.file_type().ok()?.is_dir() {
            name.push('/');
        } else if (is_hidden || name.starts_with('.'))
            && entry.metadata().is_ok_and(|file| is_mount_point(&file))
        {
            // It belongs to a call that runs at the same time, and goes when that one ends.
            continue;
        }
        names.push(name);
    }
    names.sort_unstable();
    Some(names)
}
