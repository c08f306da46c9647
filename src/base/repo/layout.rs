//! Finding a work tree and its git directories.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::unusable::Unusable;
use crate::base::error::{Error, Result};
use crate::base::fs::real_path;
use crate::base::git_config::{GitConfig, Location};
use crate::base::state_dir::StateDir;

/// One work tree of a git repository.
#[derive(Clone, Debug)]
pub struct Repo {
    /// The root of this work tree, without links.
    pub root: PathBuf,
    /// The git directory of this work tree alone, which holds its HEAD and its index.
    pub(super) git_dir: PathBuf,
    /// The git directory that all work trees share.
    pub common_dir: PathBuf,
}

impl Repo {
    /// Returns the innermost work tree around `directory`.
    pub fn containing(directory: &Path) -> Result<Self> {
        Self::around(directory).next().ok_or_else(|| {
            Error::new(format!("{} is not in a git work tree", directory.display()))
                .hint("run `git init` there, or name a repo with `workban -C DIR`")
        })
    }

    /// Yields every work tree around `directory`, innermost first. `directory` need not exist.
    pub fn around(directory: &Path) -> impl Iterator<Item = Self> {
        let start = directory.ancestors().find_map(|path| real_path(path).ok());
        std::iter::successors(start, |path| path.parent().map(Path::to_owned))
            .filter_map(|root| Self::rooted_at(&root).ok())
    }

    /// Returns the work tree that `git init` would make of `folder`, which has no links in its path.
    pub fn as_if_new_at(folder: &Path) -> Self {
        Self {
            root: folder.to_owned(),
            git_dir: folder.join(".git"),
            common_dir: folder.join(".git"),
        }
    }

    pub(super) fn rooted_at(root: &Path) -> Result<Self, Unusable> {
        let git_dir = git_dir_of(root)?;

        // Codex's sandbox leaves empty `.git` directories behind, which are no repositories.
        if let Err(cause) = fs::symlink_metadata(git_dir.join("HEAD")) {
            if is_absent(&cause) {
                return Err(Unusable::NoHead(git_dir));
            }
            return Err(Unusable::Unreadable(git_dir, cause));
        }

        let common_dir = match first_line(&git_dir.join("commondir")) {
            Some(relative) => resolve_git_dir(git_dir.join(relative))?,
            None => git_dir.clone(),
        };
        let repo = Self {
            root: root.to_owned(),
            git_dir,
            common_dir,
        };

        if repo.may_be_bare() && repo.config().is_on("core.bare") {
            return Err(Unusable::Bare);
        }
        Ok(repo)
    }

    /// Spares the usual clone the reading of its config.
    ///
    /// A bare repository has no index, unless it was a clone that was made bare to hold worktrees.
    fn may_be_bare(&self) -> bool {
        if self.is_linked() {
            return false;
        }
        !self.git_dir.join("index").exists() || self.git_dir.join("worktrees").exists()
    }

    /// Whether `git worktree add` made this work tree.
    pub(super) fn is_linked(&self) -> bool {
        self.git_dir != self.common_dir
    }

    pub(super) fn location(&self) -> Location<'_> {
        Location {
            git_dir: &self.git_dir,
            common_dir: &self.common_dir,
        }
    }

    /// Reads the repository's own config, without the user's.
    pub(super) fn config(&self) -> GitConfig {
        GitConfig::of_repo(self.location())
    }

    pub fn state_dir(&self) -> StateDir {
        StateDir::in_git_dir(&self.common_dir)
    }

    /// Shows `path` as a person in this work tree would name it.
    pub fn display(&self, path: &Path) -> String {
        let relative = path.strip_prefix(&self.root).unwrap_or(path);
        relative.display().to_string()
    }
}

/// Says why `directory` is not the root of a work tree, with a fix. Returns `None` if it is one.
pub fn why_unusable(directory: &Path) -> Option<Error> {
    let cause = Repo::rooted_at(directory).err()?;
    Some(cause.explain(directory))
}

/// Resolves `root/.git`, which is a directory, a link to one, or a file that names one.
pub(super) fn git_dir_of(root: &Path) -> Result<PathBuf, Unusable> {
    let dot_git = root.join(".git");
    let found = match fs::symlink_metadata(&dot_git) {
        Ok(found) => found,
        Err(cause) if is_absent(&cause) => return Err(Unusable::NoDotGit),
        Err(cause) => return Err(Unusable::Unreadable(dot_git, cause)),
    };
    if found.is_dir() {
        return Ok(dot_git);
    }

    if let Ok(target) = fs::read_link(&dot_git)
        && !dot_git.is_file()
    {
        return resolve_git_dir(root.join(target));
    }

    let line = first_line(&dot_git).unwrap_or_default();
    match line.strip_prefix("gitdir:").map(str::trim) {
        None | Some("") => Err(Unusable::NoGitdirLine),
        Some(named) => resolve_git_dir(root.join(named)),
    }
}

fn resolve_git_dir(named: PathBuf) -> Result<PathBuf, Unusable> {
    match real_path(&named) {
        Ok(git_dir) => Ok(git_dir),
        Err(cause) if is_absent(&cause) => Err(Unusable::Dangling(named)),
        Err(cause) => Err(Unusable::Unreadable(named, cause)),
    }
}

fn is_absent(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

pub(super) fn first_line(path: &Path) -> Option<String> {
    let text = crate::base::fs::read_text(path).ok()??;
    text.lines().next().map(str::to_owned)
}
