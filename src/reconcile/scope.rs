//! A scope: a place that parts are installed in. The same plan and editors serve every scope.

use std::path::{Path, PathBuf};

use super::parts::{self, Part};
use crate::base::config::{CONFIG_FILE, Config, Source, team};
use crate::base::env::Env;
use crate::base::error::{Error, IoContext, Result};
use crate::base::repo::Repo;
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

#[derive(Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    /// The directory that the paths of its files start from: the work tree, or the home.
    pub root: PathBuf,
    /// Every part that can be installed here.
    pub parts: Vec<Part>,
    /// The parts that people maintain themselves, which are never rewritten.
    pub keep: Vec<String>,
    /// The path of the file that records what was last written.
    pub lock_file: String,
    /// The path of the config that marks the scope as set up. The user scope has none.
    pub config_file: Option<String>,
    /// Where backups go, and where concurrent runs take turns.
    pub state_dir: StateDir,
    /// The directories that stay even when an uninstall empties them.
    pub permanent_dirs: Vec<PathBuf>,
    repo: Option<Repo>,
}

impl Scope {
    /// Returns the scope that a workban repo's config belongs to.
    pub fn of_project(repo: &Repo, config: Option<&Config>) -> Self {
        match (Source::of(repo), config) {
            (Some(Source::Private), _) => Self::private(repo),
            (_, Some(config)) => Self::repo(repo, &config.keep),
            (_, None) => Self::repo(repo, &[]),
        }
    }

    pub fn repo(repo: &Repo, keep: &[String]) -> Self {
        Self {
            kind: ScopeKind::Repo,
            root: repo.root.clone(),
            parts: parts::embedded(),
            keep: keep.to_vec(),
            lock_file: REPO_LOCK.to_owned(),
            config_file: Some(CONFIG_FILE.to_owned()),
            state_dir: repo.state_dir(),
            permanent_dirs: vec![repo.root.clone()],
            repo: Some(repo.clone()),
        }
    }

    pub fn private(repo: &Repo) -> Self {
        let state_dir = repo.state_dir();
        Self {
            kind: ScopeKind::Private,
            root: repo.root.clone(),
            parts: Vec::new(),
            keep: Vec::new(),
            lock_file: repo.display(&state_dir.unchecked(PRIVATE_LOCK)),
            config_file: Some(Source::Private.name(repo)),
            permanent_dirs: vec![state_dir.root().to_owned()],
            state_dir,
            repo: None,
        }
    }

    pub fn user(env: &Env, keep: &[String]) -> Result<Self> {
        let Some(home) = env.home() else {
            return Err(Error::new("cannot find your home directory").hint("set HOME"));
        };
        let root = crate::base::fs::real_path(&home).cannot("enter", &home)?;

        // A client refuses to start if a variable names a folder for it that does not exist.
        let mut permanent_dirs = vec![root.clone()];
        for agent in crate::agent::Agent::ALL {
            if let Some(moved) = env.path(agent.adapter().profile().user_dir_variable) {
                permanent_dirs.extend(crate::base::fs::real_path(&moved));
            }
        }

        Ok(Self {
            kind: ScopeKind::User,
            root,
            parts: parts::for_user(env, &home)?,
            keep: keep.to_vec(),
            lock_file: text::with_tilde(&env.config_dir()?.join(USER_LOCK), &home),
            config_file: None,
            state_dir: StateDir::of_user(env.data_dir()?),
            permanent_dirs,
            repo: None,
        })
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

        let files = self.parts.iter().flat_map(|part| &part.files);
        let mut paths = files.flat_map(|file| Path::new(&file.path).ancestors());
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

    /// Returns the text of a new config.
    pub(super) fn config_template(&self, project: &str) -> String {
        match self.parts.first() {
            Some(example) => team::template(project, example.name),
            None => team::private_template(project),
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
    pub(super) fn work_tree(&self) -> Option<&Repo> {
        self.repo.as_ref()
    }
}
