//! Takes over the reports that 0.2.0 has left. It kept one folder for each board, named by a hash.

use std::fs;
use std::path::{Path, PathBuf};

use super::kept::{Kept, Letter, Origin, is_report};
use super::{ROOT, USER_PREFIX, children};
use crate::base::config::Config;
use crate::base::crypto;
use crate::base::error::Result;
use crate::base::repo::Repo;
use crate::board::Address;

impl Kept<'_> {
    /// A folder that no work tree's board explains goes to `here`, as after a change of address.
    pub fn adopt_earlier(&mut self, repo: &Repo, here: &Origin) -> Result<()> {
        for folder in self.earlier_folders() {
            let origin = origin_of(&folder, repo).unwrap_or_else(|| here.clone());
            for path in reports_in(&folder) {
                if let Some(report) = self.read(&path)? {
                    let origin = origin.clone();
                    self.add(&Letter { origin, report })?;
                    self.remove(&path)?;
                }
            }
            // Only marks and locks are left in it.
            let _ = fs::remove_dir_all(&folder);
        }
        Ok(())
    }

    /// How many reports wait, also in the folders that have not been taken over yet.
    pub fn count(&self) -> usize {
        let earlier = self.earlier_folders().into_iter();
        self.files().len()
            + earlier
                .map(|folder| reports_in(&folder).len())
                .sum::<usize>()
    }

    fn earlier_folders(&self) -> Vec<PathBuf> {
        let mut folders = children(&self.outbox.directory, ROOT);
        folders.retain(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            !name.starts_with(USER_PREFIX) && path.is_dir() && !path.is_symlink()
        });
        folders
    }
}

fn reports_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|path| is_report(path));
    files.sort_unstable();
    files
}

fn origin_of(folder: &Path, repo: &Repo) -> Option<Origin> {
    repo.work_trees().into_iter().find_map(|work_tree| {
        let config = Config::load(&Repo::containing(&work_tree).ok()?).ok()?;
        let board = Address::of(&config);
        let is_match = folder.ends_with(&crypto::sha256(board.key())[..16]);
        is_match.then_some(Origin { work_tree, board })
    })
}
