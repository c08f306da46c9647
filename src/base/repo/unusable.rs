//! The reasons why a directory is not the root of a work tree, and their words.

use std::io;
use std::path::{Path, PathBuf};

use crate::base::error::Error;

#[derive(Debug)]
pub enum Unusable {
    NoDotGit,
    /// `.git` is a file that names no git directory.
    NoGitdirLine,
    /// `.git` leads to this git directory, which does not exist.
    Dangling(PathBuf),
    /// This git directory has no HEAD.
    NoHead(PathBuf),
    Unreadable(PathBuf, io::Error),
    Bare,
}

impl Unusable {
    /// Returns the cause and its fix. `root` is the directory that was tried.
    pub fn explain(self, root: &Path) -> Error {
        let folder = root.display();
        let dot_git = root.join(".git");
        let dot_git = dot_git.display();

        match self {
            Self::NoDotGit if root.join(".jj").is_dir() => {
                Error::new(format!("{folder} is a jj workspace without a .git"))
                    .hint("work in a colocated one, as `jj git clone --colocate` makes it")
            }
            Self::NoDotGit => Error::new(format!("{folder} has no .git"))
                .hint("work in a clone of the repo, or run `git init` there"),
            Self::NoGitdirLine => Error::new(format!("{dot_git} has no readable `gitdir:` line"))
                .hint(
                    "for a worktree, run `git worktree repair` in the main checkout; \
                     otherwise clone the repo again",
                ),
            Self::Dangling(git_dir) => {
                let git_dir_name = git_dir.display();
                let cause = format!("{dot_git} leads to {git_dir_name}, which does not exist here");
                Error::new(cause).hint(fix_for_dangling(root, &git_dir))
            }
            Self::NoHead(git_dir) => {
                let git_dir = git_dir.display();
                Error::new(format!("{git_dir} has no HEAD, so it is no git directory")).hint(
                    format!("run `git init` in {folder}, or clone the repo again"),
                )
            }
            Self::Unreadable(path, cause) => Error::new(format!("cannot read {}", path.display()))
                .because(cause)
                .hint("check the permissions there, or work as the clone's owner"),
            Self::Bare => Error::new(format!("{folder} holds a bare repo, and is no work tree"))
                .hint("work in one of its worktrees; `git worktree add DIR` makes one"),
        }
    }
}

fn fix_for_dangling(root: &Path, git_dir: &Path) -> String {
    const MOUNT: &str = "in a container, mount that directory at the same path";
    let folder = root.display();

    let mut above = git_dir.ancestors().skip(1);
    let is_worktree = above.next().is_some_and(|path| path.ends_with("worktrees"));
    if !is_worktree {
        return format!("{MOUNT}; if it has moved, correct the path in .git");
    }

    let common_dir = above.next().unwrap_or(git_dir);
    if common_dir.join("HEAD").exists() {
        return "git has pruned this worktree: make a new one with `git worktree add`, \
                and copy your changes there"
            .to_owned();
    }
    format!(
        "in a container, mount {} at the same path; \
         if the main checkout has moved, run `git worktree repair {folder}` there",
        common_dir.display()
    )
}
