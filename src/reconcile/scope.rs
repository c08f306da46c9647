//! A scope: a place that parts are installed in. The same plan and editors serve every scope.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::edit::content::Content;
use super::in_place;
use super::lock::Lock;
use super::part::{Freeze, Part};
use crate::base::config::{CONFIG_FILE, Source};
use crate::base::env::Env;
use crate::base::error::{Error, IoContext, Problem, Result};
use crate::base::repo::{IgnoreRules, Repo};
use crate::base::state_dir::StateDir;
use crate::base::text;

const REPO_LOCK: &str = ".workban.lock";
const PRIVATE_LOCK: &str = "private.lock";
const USER_LOCK: &str = "user.lock";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// A work tree, whose parts and config the team commits. A link may not lead out of it.
    Repo,
    /// The private set-up of one clone: a config in the git directory, and no parts. It has no links.
    Private,
    /// The clients' folders in the user's home, for all workban repos. A link may lead anywhere.
    User,
}

/// A new scope has no parts. Whoever makes it says what it is to hold.
#[derive(Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    /// The directory that the paths of its files start from: the work tree, or the home.
    pub root: PathBuf,
    /// Every part that can be installed here.
    pub parts: Vec<Part>,
    /// The names of this release's parts in any scope, and of all that the packs have.
    pub known_names: BTreeSet<String>,
    /// The hashes of the files and sections that earlier releases wrote.
    pub released: &'static [&'static str],
    pub frozen_by: Option<Freeze>,
    /// The parts that people maintain themselves, which are never rewritten.
    pub keep: Vec<String>,
    /// The path of the file that records what was last written.
    pub lock_file: String,
    /// The path of the config that marks the scope as set up. The user scope has none.
    pub config_file: Option<String>,
    /// The path of the user's own config, for a run that edits it.
    pub user_config_file: Option<String>,
    /// The record of what the user has had in place here.
    pub(super) in_place_file: Option<PathBuf>,
    /// Where backups go, and where concurrent runs take turns.
    pub state_dir: StateDir,
    /// The directories that stay even when an uninstall empties them.
    pub permanent_dirs: Vec<PathBuf>,
    repo: Option<Repo>,
    /// Those of the work tree, if the scope has packs.
    pub ignore_rules: Option<IgnoreRules>,
    /// The lock as `read_lock` found it, which spares the plan parsing it again.
    pub(super) known_lock: Option<(Content, Arc<Lock>)>,
}

impl Scope {
    fn new(kind: ScopeKind, root: PathBuf, lock_file: String, state_dir: StateDir) -> Self {
        Self {
            kind,
            parts: Vec::new(),
            known_names: BTreeSet::new(),
            released: &[],
            frozen_by: None,
            keep: Vec::new(),
            lock_file,
            config_file: None,
            user_config_file: None,
            in_place_file: None,
            state_dir,
            permanent_dirs: vec![root.clone()],
            root,
            repo: None,
            ignore_rules: None,
            known_lock: None,
        }
    }

    pub fn repo(repo: &Repo) -> Self {
        let (root, lock_file) = (repo.root.clone(), REPO_LOCK.to_owned());
        Self {
            config_file: Some(CONFIG_FILE.to_owned()),
            repo: Some(repo.clone()),
            ..Self::new(ScopeKind::Repo, root, lock_file, repo.state_dir())
        }
    }

    pub fn private(repo: &Repo) -> Self {
        let state_dir = repo.state_dir();
        let lock_file = repo.display(&state_dir.unchecked(PRIVATE_LOCK));
        Self {
            config_file: Some(Source::Private.name(repo)),
            permanent_dirs: vec![state_dir.root().to_owned()],
            ..Self::new(ScopeKind::Private, repo.root.clone(), lock_file, state_dir)
        }
    }

    pub fn user(env: &Env) -> Result<Self> {
        let Some(home) = env.home() else {
            return Err(Error::new("cannot find your home directory").hint("set HOME"));
        };
        let root = crate::base::fs::real_path(&home).cannot("enter", &home)?;
        let lock_file = text::with_tilde(&env.config_dir()?.join(USER_LOCK), &home);
        let state_dir = StateDir::of_user(env.data_dir()?);
        Ok(Self::new(ScopeKind::User, root, lock_file, state_dir))
    }

    pub(super) fn lock_advice(&self) -> &'static str {
        match self.kind {
            ScopeKind::Repo => "Commit it; `workban sync` resolves merge conflicts in it.",
            ScopeKind::Private => "It belongs to `workban init --private`.",
            ScopeKind::User => "It records what `workban init --global` has installed.",
        }
    }

    /// Lets runs read and keep the record of what the user has had in place here.
    pub fn use_record_of(&mut self, env: &Env) {
        let lock_file = self.locate(&self.lock_file);
        let data_dir = env.data_dir().ok();
        self.in_place_file = data_dir.map(|it| in_place::file_for(&lock_file, &it));
    }

    /// Whether `lock` says of the packs what it said when `read_lock` was called.
    pub(super) fn has_same_packs_as(&self, lock: Option<&Lock>) -> bool {
        let known = self.known_lock.as_ref().map(|(_, lock)| &**lock);
        if known.map(std::ptr::from_ref) == lock.map(std::ptr::from_ref) {
            return true;
        }
        let [known, lock] = [known, lock].map(|it| it.into_iter().flat_map(Lock::pack_entries));
        known.eq(lock)
    }

    pub(super) fn parse_lock(&self, content: &Content) -> Result<Arc<Lock>, Problem> {
        match &self.known_lock {
            Some((known, lock)) if known == content => Ok(lock.clone()),
            _ => Lock::parse(content.text()?).map(Arc::new),
        }
    }

    /// Whether this release knows the part with this name or lock key.
    pub fn knows(&self, key: &str) -> bool {
        let name = key.split_once('@').map_or(key, |(name, _)| name);
        self.known_names.contains(name) || self.known_names.contains(key)
    }

    /// Whether `init --global` has run. This is cheaper than building the scope.
    pub fn user_has_lock(env: &Env) -> bool {
        env.config_dir()
            .is_ok_and(|folder| folder.join(USER_LOCK).exists())
    }

    /// Whether the scope is the home, or the home links to one of its paths under the same name.
    ///
    /// That is how a repo of dotfiles is put to use. Its files are then the user's own settings.
    pub fn is_part_of_home(&self, env: &Env) -> bool {
        let Some(home) = env.home() else {
            return false;
        };

        let pieces = self.parts.iter().flat_map(|part| &part.pieces);
        let mut paths = pieces.flat_map(|piece| Path::new(&piece.path).ancestors());
        paths.any(|path| {
            crate::base::fs::real_path(&home.join(path))
                .is_ok_and(|real| real == self.root.join(path))
        })
    }

    /// Returns the absolute path of one of the scope's files, with its links unresolved.
    pub fn locate(&self, path: &str) -> PathBuf {
        self.root.join(path.strip_prefix("~/").unwrap_or(path))
    }

    /// Shows an absolute path as a person would name it here.
    pub fn display(&self, path: &Path) -> String {
        if self.kind == ScopeKind::User {
            return text::with_tilde(path, &self.root);
        }
        let relative = path.strip_prefix(&self.root).unwrap_or(path);
        relative.display().to_string()
    }

    /// Formats a workban command so that it acts on this scope, as in `workban sync --global`.
    pub fn command(&self, name: &str) -> String {
        match self.kind {
            ScopeKind::User => format!("workban {name} --global"),
            ScopeKind::Private if name == "init" => "workban init --private".to_owned(),
            ScopeKind::Private | ScopeKind::Repo => format!("workban {name}"),
        }
    }

    /// Creates an empty file in the state directory unless it exists, and returns its path.
    pub(super) fn prepare_state_file(&self, name: &str) -> Result<PathBuf> {
        // In a new home, even the folders above the state directory are missing.
        if self.kind == ScopeKind::User {
            let root = self.state_dir.root();
            crate::base::fs::create_private_dir(root).cannot("create", root)?;
        }
        self.state_dir.prepare_file(name)
    }

    /// Whether the lock exists, readable or not.
    pub fn has_lock(&self) -> bool {
        self.locate(&self.lock_file).exists()
    }

    /// Returns the work tree, if git tracks the scope's files.
    pub fn work_tree(&self) -> Option<&Repo> {
        self.repo.as_ref()
    }
}
