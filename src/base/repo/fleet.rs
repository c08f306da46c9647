//! Finding every work tree at or below a directory.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use super::ignore::IgnoreRules;
use super::layout::Repo;
use super::unusable::Unusable;
use crate::base::env::Env;
use crate::base::error::{Error, IoContext};
use crate::base::fs::real_path;

#[derive(Debug)]
pub enum Found {
    WorkTree(Repo),
    /// A folder with a `.git` that does not work, such as a pruned worktree.
    Unusable {
        root: PathBuf,
        cause: Error,
    },
    /// A folder that cannot be listed, and may hide work trees.
    Unreadable {
        folder: PathBuf,
        cause: Error,
    },
}

/// Yields every work tree at or below `directory`, sorted by path.
///
/// It follows no link, and enters neither `.git` nor a folder that the work tree around it ignores.
pub fn work_trees_below<'e>(
    directory: &Path,
    env: &'e Env,
) -> impl Iterator<Item = Found> + use<'e> {
    let path = real_path(directory).unwrap_or_else(|_| directory.to_owned());
    let rules = rules_around(&path, env);
    Walk {
        env,
        pending: vec![Folder { path, rules }],
        listing_failure: None,
    }
}

/// Returns the rules of the work tree around `start`, unless they ignore `start` itself.
///
/// Whoever names an ignored folder wants it searched, as below a home whose repo ignores `*`.
fn rules_around(start: &Path, env: &Env) -> Option<Rc<IgnoreRules>> {
    let rules = Repo::around(start).next()?.ignore_rules(env);
    if rules.ignores(start) {
        return None;
    }
    Some(Rc::new(rules))
}

struct Walk<'e> {
    env: &'e Env,
    /// The folders that are still to be visited, with the next one last.
    pending: Vec<Folder>,
    /// This is yielded next, since one folder can be both a work tree and unreadable.
    listing_failure: Option<Found>,
}

struct Folder {
    path: PathBuf,
    /// The rules of the innermost work tree around it.
    rules: Option<Rc<IgnoreRules>>,
}

impl Iterator for Walk<'_> {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        loop {
            if let Some(failure) = self.listing_failure.take() {
                return Some(failure);
            }
            let folder = self.pending.pop()?;
            if let Some(found) = self.visit(folder) {
                return Some(found);
            }
        }
    }
}

impl Walk<'_> {
    /// Queues the subfolders of `folder`, and returns what `folder` itself is.
    fn visit(&mut self, mut folder: Folder) -> Option<Found> {
        let listing = subfolders(&folder.path).cannot("read", &folder.path);

        let found = match Repo::rooted_at(&folder.path) {
            Ok(repo) => {
                folder.rules = Some(Rc::new(repo.ignore_rules(self.env)));
                Some(Found::WorkTree(repo))
            }
            Err(Unusable::NoDotGit | Unusable::Bare) => None,
            Err(_) if listing.is_err() => None,
            Err(cause) => Some(Found::Unusable {
                cause: cause.explain(&folder.path),
                root: folder.path.clone(),
            }),
        };

        match listing {
            Ok(paths) => self.queue(paths, folder.rules.as_ref()),
            Err(cause) => {
                let folder = folder.path;
                self.listing_failure = Some(Found::Unreadable { folder, cause });
            }
        }
        found
    }

    fn queue(&mut self, sorted_paths: Vec<PathBuf>, rules: Option<&Rc<IgnoreRules>>) {
        for path in sorted_paths.into_iter().rev() {
            if let Some(rules) = rules
                && rules.ignores(&path)
            {
                continue;
            }
            let rules = rules.cloned();
            self.pending.push(Folder { path, rules });
        }
    }
}

fn subfolders(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() && entry.file_name() != ".git" {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}
