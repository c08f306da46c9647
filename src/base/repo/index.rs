//! Git's index: what is tracked, what is a link, and what a sparse checkout leaves out.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bstr::ByteSlice;
use gix_glob::pattern::Case;
use gix_index::entry::{Flags, Mode, Stage};
use gix_index::{Entry, State};

use super::layout::Repo;
use super::patterns::{Kind, Patterns, case_of, folders_above, git_path};
use crate::base::error::{Error, Result};

/// A damaged index may announce any number of entries. This is enough for ten million.
const MAX_ALLOCATION_BYTES: usize = 1 << 30;

impl Repo {
    /// Whether this work tree is a sparse checkout. Most that are not cost one system call.
    pub fn is_sparse(&self) -> bool {
        self.sparse_file().exists() && self.config().is_on("core.sparseCheckout")
    }

    /// Returns the index, which is read at the first question that needs it.
    pub fn index(&self) -> Index {
        self.index_in(self.index_file())
    }

    /// Returns the index that was kept as `file`, if it is readable and git has replaced it since.
    pub(super) fn replaced_index(&self, file: &Path) -> Option<Index> {
        let kept = crate::base::fs::modified(file)?;
        if crate::base::fs::modified(&self.index_file()) == Some(kept) {
            return None;
        }

        let index = self.index_in(file.to_owned());
        index.check_readable().ok()?;
        Some(index)
    }

    pub(super) fn index_file(&self) -> PathBuf {
        self.git_dir.join("index")
    }

    fn index_in(&self, file: PathBuf) -> Index {
        Index {
            repo: self.clone(),
            file,
            state: OnceLock::new(),
            case: OnceLock::new(),
            sparse_patterns: OnceLock::new(),
        }
    }

    fn sparse_file(&self) -> PathBuf {
        self.git_dir.join("info/sparse-checkout")
    }
}

/// The index of one work tree, as it was at the first question.
///
/// Paths are absolute, or relative to the root. An index that cannot be read counts as empty.
pub struct Index {
    repo: Repo,
    file: PathBuf,
    state: OnceLock<Result<State>>,
    case: OnceLock<Case>,
    /// This holds `None` unless the checkout is sparse.
    sparse_patterns: OnceLock<Option<Patterns>>,
}

impl Index {
    /// Fails if there is an index and it cannot be read.
    pub fn check_readable(&self) -> Result<()> {
        self.state()?;
        Ok(())
    }

    /// Whether git tracks `path`, or anything below it.
    ///
    /// A sparse index does not list the files of a folder that it leaves out, so every path in such
    /// a folder counts as tracked.
    pub fn is_tracked(&self, path: impl AsRef<Path>) -> bool {
        git_path(&self.repo.root, path.as_ref()).is_some_and(|path| self.tracks(&path))
    }

    /// Whether git records `path` as a link, whatever it is on disk.
    pub fn is_symlink(&self, path: impl AsRef<Path>) -> bool {
        let Some(path) = git_path(&self.repo.root, path.as_ref()) else {
            return false;
        };
        self.has_mode(&path, Mode::SYMLINK)
    }

    /// Whether a sparse checkout leaves the file `path` out, or would if it were tracked.
    ///
    /// As in git, a file that is on disk all the same is not left out.
    pub fn is_left_out(&self, path: impl AsRef<Path>) -> bool {
        let Some(patterns) = self.sparse_patterns() else {
            return false;
        };
        if fs::symlink_metadata(self.repo.root.join(&path)).is_ok() {
            return false;
        }
        let Some(path) = git_path(&self.repo.root, path.as_ref()) else {
            return false;
        };

        if let Some(entry) = self.entry_at_or_above(&path) {
            return entry.flags.contains(Flags::SKIP_WORKTREE);
        }
        !self.is_selected(patterns, &path)
    }

    /// The nearest verdict counts. The patterns of cone mode mean the same when read in this way.
    fn is_selected(&self, patterns: &Patterns, path: &[u8]) -> bool {
        if let Some(verdict) = patterns.selects(path, Kind::File, self.case()) {
            return verdict;
        }
        for folder in folders_above(path).rev() {
            if let Some(verdict) = patterns.selects(folder, Kind::Directory, self.case()) {
                return verdict;
            }
        }
        false
    }

    /// Returns the folders below the root in which git tracks a file called `name`, in order.
    pub fn folders_with(&self, name: &str) -> Vec<PathBuf> {
        let Ok(state) = self.state() else {
            return Vec::new();
        };
        let suffix = format!("/{name}");
        let paths = state.entries().iter().map(|entry| entry.path(state));
        let folders = paths.filter_map(|path| path.strip_suffix(suffix.as_bytes()));
        folders.map(|it| it.to_path_lossy().into_owned()).collect()
    }

    pub(super) fn tracks(&self, path: &[u8]) -> bool {
        let folder = [path, b"/"].concat();
        self.entry(path).is_some()
            || self.first_with_prefix(&folder).is_some()
            || self.sparse_folder_above(path).is_some()
    }

    pub(super) fn has_mode(&self, path: &[u8], mode: Mode) -> bool {
        self.entry(path).is_some_and(|entry| entry.mode == mode)
    }

    pub(super) fn has_conflicts(&self) -> bool {
        let Ok(state) = self.state() else {
            return false;
        };
        let mut entries = state.entries().iter();
        entries.any(|entry| entry.stage() != Stage::Unconflicted)
    }

    /// An entry above `path` is a link, a submodule, or a folder of a sparse index.
    fn entry_at_or_above(&self, path: &[u8]) -> Option<&Entry> {
        if let Some(entry) = self.entry(path) {
            return Some(entry);
        }
        if let Some(entry) = folders_above(path).find_map(|folder| self.entry(folder)) {
            return Some(entry);
        }
        self.sparse_folder_above(path)
    }

    fn sparse_folder_above(&self, path: &[u8]) -> Option<&Entry> {
        // The path of such an entry ends in a slash.
        folders_above(path).find_map(|folder| self.entry(&path[..=folder.len()]))
    }

    fn entry(&self, path: &[u8]) -> Option<&Entry> {
        self.find(path, |candidate| candidate)
    }

    fn first_with_prefix(&self, prefix: &[u8]) -> Option<&Entry> {
        self.find(prefix, |candidate| {
            candidate.get(..prefix.len()).unwrap_or(candidate)
        })
    }

    /// Returns the first entry for which `key` of its path is `wanted`.
    fn find(&self, wanted: &[u8], key: impl Fn(&[u8]) -> &[u8]) -> Option<&Entry> {
        let state = self.state().ok()?;
        let entries = state.entries();

        let position = entries.partition_point(|entry| entry.path(state).as_bytes() < wanted);
        if let Some(entry) = entries.get(position)
            && key(entry.path(state)) == wanted
        {
            return Some(entry);
        }

        // The entries are sorted by their exact bytes, so another spelling may be anywhere.
        if self.case() == Case::Fold {
            let mut entries = entries.iter();
            return entries.find(|entry| key(entry.path(state)).eq_ignore_ascii_case(wanted));
        }
        None
    }

    pub(super) fn state(&self) -> Result<&State> {
        let state = self.state.get_or_init(|| read(&self.repo, &self.file));
        state.as_ref().map_err(Error::clone)
    }

    fn case(&self) -> Case {
        *self.case.get_or_init(|| case_of(&self.repo.config()))
    }

    fn sparse_patterns(&self) -> Option<&Patterns> {
        let patterns = self.sparse_patterns.get_or_init(|| {
            if !self.repo.is_sparse() {
                return None;
            }
            Some(Patterns::read(&self.repo.sparse_file()))
        });
        patterns.as_ref()
    }
}

fn read(repo: &Repo, path: &Path) -> Result<State> {
    let unreadable = |cause: io::Error| {
        Error::new(format!("cannot read {}", path.display()))
            .because(cause)
            .hint("see whether `git status` works there")
    };

    // Opening a named pipe would wait for a writer.
    if path.exists() && !path.is_file() {
        return Err(unreadable(io::Error::other("not a regular file")));
    }

    let hash = match repo.config().string("extensions.objectFormat").as_deref() {
        Some("sha256") => gix_hash::Kind::Sha256,
        _ => gix_hash::Kind::Sha1,
    };
    let options = gix_index::decode::Options {
        alloc_limit_bytes: Some(MAX_ALLOCATION_BYTES),
        ..gix_index::decode::Options::default()
    };
    // Git too leaves the checksum to `git fsck`.
    let skip_checksum = true;

    match gix_index::File::at_or_default(path, hash, skip_checksum, options) {
        Ok(file) => Ok(file.into()),
        Err(cause) => Err(unreadable(io::Error::other(cause))),
    }
}
