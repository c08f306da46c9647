//! The other work trees of a repository: its main checkout and its linked worktrees.

use std::fs;
use std::path::{Path, PathBuf};

use super::layout::{Repo, first_line, git_dir_of};
use super::unusable::Unusable;
use crate::base::fs::real_path;
use crate::base::git_config::{GitConfig, Location};

/// The guard may search a folder for the main checkout, so a huge one must not hold it up.
const MAX_NEIGHBOURS: usize = 1000;

impl Repo {
    /// Returns the checkout that is no linked worktree, or `None` if the repository is bare.
    pub fn main_work_tree(&self) -> Option<PathBuf> {
        if !self.is_linked() {
            return Some(self.root.clone());
        }

        let config = GitConfig::of_repo(Location {
            git_dir: &self.common_dir,
            common_dir: &self.common_dir,
        });
        if config.is_on("core.bare") {
            return None;
        }
        // The git directory of a submodule names its checkout.
        if let Some(named) = config.string("core.worktree") {
            let root = real_path(&self.common_dir.join(named)).ok()?;
            return (!belongs_elsewhere(&root, &self.common_dir)).then_some(root);
        }
        if self.common_dir.ends_with(".git") {
            return self.common_dir.parent().map(Path::to_owned);
        }
        self.search_main_work_tree()
    }

    /// Looks around this worktree, beside it, and beside the git directory.
    ///
    /// After `--separate-git-dir`, git does not record where the main checkout is.
    fn search_main_work_tree(&self) -> Option<PathBuf> {
        for folder in self.root.ancestors().skip(1) {
            if self.is_main_work_tree(folder) {
                return Some(folder.to_owned());
            }
        }

        let mut parents = vec![self.root.parent(), self.common_dir.parent()];
        parents.dedup();
        for parent in parents.into_iter().flatten() {
            let Ok(entries) = fs::read_dir(parent) else {
                continue;
            };
            for entry in entries.flatten().take(MAX_NEIGHBOURS) {
                if self.is_main_work_tree(&entry.path()) {
                    return real_path(&entry.path()).ok();
                }
            }
        }
        None
    }

    fn is_main_work_tree(&self, folder: &Path) -> bool {
        git_dir_of(folder).is_ok_and(|git_dir| git_dir == self.common_dir)
    }

    /// Returns the roots of all work trees of the repository, this one first.
    pub fn work_trees(&self) -> Vec<PathBuf> {
        let mut others = Vec::new();
        others.extend(self.main_work_tree());
        if let Ok(linked) = fs::read_dir(self.common_dir.join("worktrees")) {
            for entry in linked.flatten() {
                others.extend(linked_root(&entry.path()));
            }
        }

        others.retain(|root| *root != self.root);
        others.insert(0, self.root.clone());
        others
    }
}

/// Returns the root of the linked worktree whose git directory is `git_dir`, if it is still there.
fn linked_root(git_dir: &Path) -> Option<PathBuf> {
    let dot_git = git_dir.join(first_line(&git_dir.join("gitdir"))?);
    let root = real_path(dot_git.parent()?).ok()?;

    match git_dir_of(&root) {
        Ok(named) if named == git_dir => Some(root),
        // The main checkout has moved, and this worktree waits for `git worktree repair`.
        Err(Unusable::Dangling(_)) => Some(root),
        // The worktree was deleted, and something else has taken its place.
        _ => None,
    }
}

/// Whether `root` is by now the work tree of another git directory than `git_dir`.
fn belongs_elsewhere(root: &Path, git_dir: &Path) -> bool {
    git_dir_of(root).is_ok_and(|named| named != git_dir)
}
