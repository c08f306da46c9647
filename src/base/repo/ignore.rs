//! Whether git ignores a path, answered as `git check-ignore` would.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{fmt, fs};

use bstr::ByteSlice;
use gix_glob::pattern::Case;
use gix_index::entry::Mode;

use super::index::Index;
use super::layout::Repo;
use super::patterns::{Kind, Patterns, case_of, folders_above, git_path};
use crate::base::env::Env;
use crate::base::git_config::GitConfig;

impl Repo {
    /// Returns the ignore rules, whose files are read at the first question that needs them.
    pub fn ignore_rules(&self, env: &Env) -> IgnoreRules {
        IgnoreRules {
            repo: self.clone(),
            env: env.clone(),
            index: self.index(),
            repo_wide: OnceLock::new(),
            by_folder: Mutex::default(),
        }
    }
}

/// The ignore rules of one work tree. Each of their files is read at most once.
///
/// Paths are absolute, or relative to the root. A path outside the work tree is not ignored.
pub struct IgnoreRules {
    repo: Repo,
    env: Env,
    index: Index,
    repo_wide: OnceLock<RepoWide>,
    /// The `.gitignore` of each folder, by the folder's path with its closing slash.
    by_folder: Mutex<HashMap<Vec<u8>, Patterns>>,
}

impl fmt::Debug for IgnoreRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the ignore rules of {}", self.repo.root.display())
    }
}

/// What applies in every folder.
struct RepoWide {
    info_exclude: Patterns,
    excludes_file: Patterns,
    case: Case,
}

/// The `.gitignore` files that apply in one folder, outermost first.
///
/// A walk hands them down, so that its threads share no lock and open no file that is not there.
#[derive(Clone, Default)]
pub(super) struct Inherited(Vec<Arc<IgnoreFile>>);

struct IgnoreFile {
    /// The length of its folder's path, with the closing slash.
    folder_length: usize,
    patterns: Patterns,
}

impl RepoWide {
    fn excludes(&self, path: &[u8], kind: Kind) -> bool {
        for patterns in [&self.info_exclude, &self.excludes_file] {
            if let Some(verdict) = patterns.selects(path, kind, self.case) {
                return verdict;
            }
        }
        false
    }
}

impl IgnoreRules {
    /// Whether git ignores `path` and does not track it. A missing path counts as a file.
    pub fn ignores(&self, path: impl AsRef<Path>) -> bool {
        self.judge(path.as_ref(), Kind::File)
    }

    /// The same, except that a missing path counts as a directory.
    pub fn ignores_as_directory(&self, path: impl AsRef<Path>) -> bool {
        self.judge(path.as_ref(), Kind::Directory)
    }

    /// Returns the index that the rules consult, so that a caller need not read it again.
    pub fn index(&self) -> &Index {
        &self.index
    }

    fn judge(&self, path: &Path, kind_if_missing: Kind) -> bool {
        let Some(whole) = git_path(&self.repo.root, path) else {
            return false;
        };

        // Git sees nothing beyond a link, so the link itself decides.
        let link = folders_above(&whole).find(|folder| self.on_disk(folder).is_symlink());
        let path = link.unwrap_or(&whole);

        let kind = match fs::symlink_metadata(self.on_disk(path)) {
            Ok(found) if found.is_dir() => Kind::Directory,
            Ok(_) => Kind::File,
            Err(_) => kind_if_missing,
        };
        if !self.is_excluded(path, kind) || self.index.tracks(path) {
            return false;
        }

        // The files of a submodule are in an index of its own, and follow its own rules.
        for folder in folders_above(path) {
            if self.index.has_mode(folder, Mode::COMMIT) {
                let Ok(submodule) = Repo::rooted_at(&self.on_disk(folder)) else {
                    return false;
                };
                let rules = submodule.ignore_rules(&self.env);
                return rules.judge(&self.on_disk(path), kind_if_missing);
            }
        }
        true
    }

    /// No pattern brings back what lies in an excluded folder.
    fn is_excluded(&self, path: &[u8], kind: Kind) -> bool {
        for folder in folders_above(path) {
            if self.patterns_exclude(folder, Kind::Directory) {
                return true;
            }
        }
        self.patterns_exclude(path, kind)
    }

    /// The nearest `.gitignore` with a pattern that fits decides, and then the repo-wide files.
    fn patterns_exclude(&self, path: &[u8], kind: Kind) -> bool {
        let repo_wide = self.repo_wide.get_or_init(|| self.read_repo_wide());
        let mut by_folder = self
            .by_folder
            .lock()
            .unwrap_or_else(PoisonError::into_inner);

        let name_starts = folders_above(path).rev().map(|folder| folder.len() + 1);
        for start in name_starts.chain([0]) {
            let (folder, rest) = path.split_at(start);
            let patterns = by_folder
                .entry(folder.to_owned())
                .or_insert_with(|| self.read_gitignore(folder));
            if let Some(verdict) = patterns.selects(rest, kind, repo_wide.case) {
                return verdict;
            }
        }

        repo_wide.excludes(path, kind)
    }

    /// Adds the `.gitignore` of `folder`, which is empty or ends in a slash.
    pub(super) fn inherit(&self, mut inherited: Inherited, folder: &[u8]) -> Inherited {
        inherited.0.push(Arc::new(IgnoreFile {
            folder_length: folder.len(),
            patterns: self.read_gitignore(folder),
        }));
        inherited
    }

    /// As `patterns_exclude`, for a path in the folder to which `inherited` belongs.
    pub(super) fn excludes(&self, inherited: &Inherited, path: &[u8], kind: Kind) -> bool {
        let repo_wide = self.repo_wide.get_or_init(|| self.read_repo_wide());
        for file in inherited.0.iter().rev() {
            let rest = &path[file.folder_length..];
            if let Some(verdict) = file.patterns.selects(rest, kind, repo_wide.case) {
                return verdict;
            }
        }
        repo_wide.excludes(path, kind)
    }

    fn read_gitignore(&self, folder: &[u8]) -> Patterns {
        let file = self.on_disk(folder).join(".gitignore");
        // Git follows no link to a `.gitignore`.
        if file.is_symlink() {
            return Patterns::default();
        }
        Patterns::read(&file)
    }

    fn read_repo_wide(&self) -> RepoWide {
        const KEY: &str = "core.excludesFile";

        let branch = self.repo.branch();
        let config = GitConfig::effective(self.repo.location(), branch.as_deref(), &self.env);

        // An empty setting names no file, and still turns the default off.
        let file = match config.string(KEY) {
            Some(_) => config.path(KEY),
            None => config.xdg_file("ignore", &self.env),
        };
        let excludes_file = match file {
            Some(file) => Patterns::read(&self.repo.root.join(file)),
            None => Patterns::default(),
        };

        RepoWide {
            info_exclude: Patterns::read(&self.repo.common_dir.join("info/exclude")),
            excludes_file,
            case: case_of(&config),
        }
    }

    fn on_disk(&self, path: &[u8]) -> PathBuf {
        self.repo.root.join(path.to_path_lossy())
    }
}
