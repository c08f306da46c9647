//! Reading a scope's files into a value.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::edit::content::Content;
use super::edit::markdown::Referral;
use super::edit::{Editor, Section};
use super::links::{Owner, Resolved, Resolver};
use super::lock::Lock;
use super::scope::{Scope, ScopeKind};
use crate::base::error::Problem;
use crate::base::fs;
use crate::base::repo::Index;

const MAX_PACK_FILE_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its absolute path without links.
    pub real: PathBuf,
    /// Whether a link leads to it.
    pub is_linked: bool,
    /// Its content, or `None` if it does not exist.
    pub content: Option<Content>,
    /// Whether its owner may run it, or `None` if it is absent or files have no such mark here.
    pub is_executable: Option<bool>,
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
    /// Every path that workban may manage in the scope.
    paths: BTreeMap<String, Reading>,
    /// The directories that stay even when they are empty: the scope's, and those that links lead to.
    pub permanent_dirs: BTreeSet<PathBuf>,
    /// The files that would hide the user's own instructions from a client.
    hiding_files: Vec<&'static str>,
}

#[derive(Debug)]
struct Reading {
    /// Paths that lead to one file have one id.
    id: usize,
    /// The file, or why it cannot be changed safely.
    file: Result<File, Problem>,
}

impl Snapshot {
    /// Reads the files. Only with git's `index` can it tell a sparse file or a link's stand-in.
    pub fn read(scope: &Scope, index: Option<&Index>) -> Self {
        let mut owners = BTreeMap::from([(&scope.lock_file, Owner::Workban)]);
        for config_file in scope.config_file.iter().chain(&scope.user_config_file) {
            owners.insert(config_file, Owner::People);
        }
        let mut referrals = BTreeMap::new();
        let parts = scope.parts.iter();
        for (part, piece) in parts.flat_map(|it| it.pieces.iter().map(move |piece| (it, piece))) {
            let owner = match (piece.editor.is_shared(), part.is_own()) {
                (true, _) => Owner::People,
                (false, true) => Owner::Workban,
                (false, false) => Owner::Pack,
            };
            owners.insert(&piece.path, owner);
            if let Editor::Section(Section {
                referral: Some(referral),
                ..
            }) = piece.editor
            {
                referrals.insert(referral.hiding_file, referral);
            }
        }

        let mut resolver = Resolver::new(scope, index);
        let mut paths = BTreeMap::new();
        let mut ids: HashMap<OsString, usize> = HashMap::new();
        for (own_id, (path, owner)) in owners.into_iter().enumerate() {
            let file = read_file(scope, index, &mut resolver, path, owner);
            let id = match &file {
                Ok(file) => *ids.entry(file.real.clone().into()).or_insert(own_id),
                Err(_) => own_id,
            };
            paths.insert(path.clone(), Reading { id, file });
        }

        referrals.retain(|path, referral| {
            let file = paths.get(*path).and_then(|it| it.file.as_ref().ok());
            file.is_some_and(|file| has_fallback_besides(scope, *referral, file))
        });
        let mut permanent_dirs = resolver.link_targets;
        permanent_dirs.extend(scope.permanent_dirs.iter().cloned());
        Self {
            paths,
            permanent_dirs,
            hiding_files: referrals.into_keys().collect(),
        }
    }

    /// Returns one of the scope's files.
    pub fn file(&self, path: &str) -> Result<&File, Problem> {
        self.paths[path].file.as_ref().map_err(Problem::clone)
    }

    /// Returns a file's absolute path without links, if the links on the way are allowed.
    pub fn real_path(&self, path: &str) -> Option<&Path> {
        Some(&self.paths[path].file.as_ref().ok()?.real)
    }

    /// Returns a number below `id_count` that is the same for all paths of one file.
    pub fn id(&self, path: &str) -> usize {
        self.paths[path].id
    }

    pub fn id_count(&self) -> usize {
        self.paths.len()
    }

    /// Returns a file's content, or `None` if it is absent or unreadable.
    pub fn content(&self, path: &str) -> Option<&Content> {
        self.paths[path].file.as_ref().ok()?.content.as_ref()
    }

    /// Returns a file's text, or `None` if it is absent, unreadable or no text.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.content(path)?.as_text()
    }

    /// Whether a client reads the user's own instructions only while this file does not exist.
    pub fn hides_instructions(&self, path: &str) -> bool {
        self.hiding_files.contains(&path)
    }

    /// Whether it is certain that the file does not exist.
    pub fn is_absent(&self, path: &str) -> bool {
        self.file(path).is_ok_and(|file| file.content.is_none())
    }

    pub fn is_sparse(&self, path: &str) -> bool {
        self.file(path).is_ok_and(|file| file.is_sparse)
    }

    pub fn readable_files(&self) -> impl Iterator<Item = &File> {
        self.paths.values().flat_map(|reading| &reading.file)
    }
}

/// Returns the scope's lock, if it is there and can be read. The plan says why if it cannot.
pub fn read_lock(scope: &mut Scope) -> Option<Arc<Lock>> {
    let mut resolver = Resolver::new(scope, None);
    let file = read_file(scope, None, &mut resolver, &scope.lock_file, Owner::Workban);
    let content = file.ok()?.content?;
    let lock = scope.parse_lock(&content).ok()?;
    scope.known_lock = Some((content, lock.clone()));
    Some(lock)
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
    let max_bytes = match owner {
        Owner::Pack => MAX_PACK_FILE_BYTES,
        Owner::Workban | Owner::People => fs::MAX_TEXT_BYTES,
    };
    let read = fs::read(&real, max_bytes);
    // Windows reports a path that leads through a file as one that does not exist.
    if read.is_err() || cfg!(windows) {
        check_folders_above(scope, &real)?;
    }
    let (bytes, metadata) = read?.unzip();
    let content = bytes.map(Content::from);

    Ok(File {
        is_linked: real != location,
        is_executable: metadata.as_ref().and_then(fs::is_executable),
        is_read_only: scope.kind == ScopeKind::User && fs::is_read_only(&real),
        is_sparse: content.is_none() && index.is_some_and(|index| is_left_out(scope, index, &real)),
        stand_in: stand_in.map(|path| scope.display(&path)),
        content,
        real,
    })
}

/// Whether one of the files that `referral` names exists, and is not just another name for `instructions`.
fn has_fallback_besides(scope: &Scope, referral: Referral, instructions: &File) -> bool {
    referral.files().any(|name| {
        let path = scope.locate(name);
        path.is_file() && fs::real_path(&path).is_ok_and(|real| real != instructions.real)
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
