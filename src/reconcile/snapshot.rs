//! Reading a scope's files into a value.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::links::{Owner, Resolved, Resolver};
use super::scope::{Scope, ScopeKind};
use crate::agent::part::INSTRUCTIONS_FILE;
use crate::base::error::Problem;
use crate::base::repo::Index;
use crate::reconcile::edit::markdown::referral;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its absolute path without links.
    pub real: PathBuf,
    /// Whether a link leads to it.
    pub is_linked: bool,
    /// Its content, or `None` if it does not exist.
    pub text: Option<String>,
    /// Whether it is a user's file that must not be written, as some dotfile managers make them.
    pub is_read_only: bool,
    /// Whether git tracks it, but a sparse checkout leaves it out.
    pub is_sparse: bool,
    /// The text file through which it is reached, where git could not make a link.
    pub stand_in: Option<String>,
}

impl File {
    pub fn check_is_writable(&self) -> Result<(), Problem> {
        if self.is_sparse {
            return Err(Problem::new("a sparse checkout leaves it out"));
        }
        if !self.is_read_only {
            return Ok(());
        }
        if self.is_linked {
            let target = self.real.display();
            return Err(Problem::new(format!(
                "it leads to {target}, which is read-only"
            )));
        }
        Err(Problem::new("it is read-only"))
    }
}

#[derive(Debug)]
pub struct Snapshot {
    /// Every file that workban may manage in the scope, or why it cannot be changed safely.
    files: BTreeMap<String, Result<File, Problem>>,
    /// The directories that stay even when they are empty: the scope's, and those that links lead to.
    pub permanent_dirs: BTreeSet<PathBuf>,
    /// Whether there is a CLAUDE.md, which some clients read only while there is no AGENTS.md.
    pub has_fallback_instructions: bool,
}

impl Snapshot {
    /// Reads the files. Only with git's `index` can it tell a sparse file or a link's stand-in.
    pub fn read(scope: &Scope, index: Option<&Index>) -> Self {
        let mut paths = BTreeMap::from([(&scope.lock_file, Owner::Workban)]);
        if let Some(config_file) = &scope.config_file {
            paths.insert(config_file, Owner::People);
        }
        for file in scope.parts.iter().flat_map(|part| &part.files) {
            let owner = if file.editor.is_shared() {
                Owner::People
            } else {
                Owner::Workban
            };
            paths.insert(&file.path, owner);
        }

        let mut resolver = Resolver::new(scope, index);
        let mut files = BTreeMap::new();
        for (path, owner) in paths {
            files.insert(
                path.clone(),
                read_file(scope, index, &mut resolver, path, owner),
            );
        }

        let mut permanent_dirs = resolver.link_targets;
        permanent_dirs.extend(scope.permanent_dirs.iter().cloned());
        let has_fallback_instructions = match files.get(INSTRUCTIONS_FILE) {
            Some(Ok(instructions)) => has_fallback_besides(scope, instructions),
            _ => false,
        };
        Self {
            files,
            permanent_dirs,
            has_fallback_instructions,
        }
    }

    /// Returns one of the scope's files.
    pub fn file(&self, path: &str) -> Result<&File, Problem> {
        self.files[path].as_ref().map_err(Problem::clone)
    }

    /// Returns a file's content, or `None` if it is absent or unreadable.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.file(path).ok()?.text.as_deref()
    }

    /// Whether it is certain that the file does not exist.
    pub fn is_absent(&self, path: &str) -> bool {
        self.file(path).is_ok_and(|file| file.text.is_none())
    }

    pub fn is_sparse(&self, path: &str) -> bool {
        self.file(path).is_ok_and(|file| file.is_sparse)
    }

    /// Whether two paths are one file, as they can be through a link.
    pub fn is_same_file(&self, one: &str, other: &str) -> bool {
        match (&self.files[one], &self.files[other]) {
            (Ok(one), Ok(other)) => one.real == other.real,
            _ => false,
        }
    }

    pub fn readable_files(&self) -> impl Iterator<Item = &File> {
        self.files.values().flatten()
    }
}

fn read_file(
    scope: &Scope,
    index: Option<&Index>,
    resolver: &mut Resolver,
    path: &str,
    owner: Owner,
) -> Result<File, Problem> {
    let location = scope.locate(path);
    let Resolved { real, stand_in } = resolver.resolve(&location, owner)?;
    let text = crate::base::fs::read_text(&real);
    // Windows reports a path that leads through a file as one that does not exist.
    if text.is_err() || cfg!(windows) {
        check_folders_above(scope, &real)?;
    }
    let text = text?;

    Ok(File {
        is_linked: real != location,
        is_read_only: scope.kind == ScopeKind::User && crate::base::fs::is_read_only(&real),
        is_sparse: text.is_none() && index.is_some_and(|index| is_left_out(scope, index, &real)),
        stand_in: stand_in.map(|path| scope.display(&path)),
        text,
        real,
    })
}

/// Whether there is a CLAUDE.md that is not just another name for `instructions`.
fn has_fallback_besides(scope: &Scope, instructions: &File) -> bool {
    referral::files().any(|name| {
        let path = scope.locate(name);
        path.is_file()
            && crate::base::fs::real_path(&path).is_ok_and(|real| real != instructions.real)
    })
}

/// Fails if a file stands where one of the folders above `file` belongs.
fn check_folders_above(scope: &Scope, file: &Path) -> Result<(), Problem> {
    match file.ancestors().skip(1).find(|folder| folder.exists()) {
        Some(found) if !found.is_dir() => Err(Problem::new(format!(
            "{} is a file, but a folder belongs there",
            scope.display(found)
        ))),
        _ => Ok(()),
    }
}

/// Whether a sparse checkout leaves out the file, or a link above it that would lead elsewhere.
fn is_left_out(scope: &Scope, index: &Index, file: &Path) -> bool {
    if index.is_left_out(file) && index.is_tracked(file) {
        return true;
    }
    file.ancestors()
        .take_while(|folder| *folder != scope.root)
        .any(|folder| index.is_left_out(folder) && index.is_symlink(folder))
}
