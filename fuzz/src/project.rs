//! A repo on disk, in which the guard analyses tool calls. No call is ever run.

use std::fs;
use std::path::{Component, Path};

use tempfile::TempDir;
use workban::agent::event::Action;
use workban::base::config::Config;
use workban::base::env::Env;
use workban::base::repo::Repo;
use workban::guard::{self, Host, Write};

pub struct Project {
    env: Env,
    repo: Repo,
    config: Config,
    /// Dropping it removes the repo.
    _home: TempDir,
}

impl Project {
    pub fn empty() -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = home.path().join("shop");
        for folder in [".git/objects", ".git/refs"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        fs::write(root.join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();

        Self {
            repo: Repo::containing(&root).unwrap(),
            env: Env::new(root, vec![("HOME".into(), home.path().into())]),
            config: Config::parse("project = \"shop\"").unwrap(),
            _home: home,
        }
    }

    /// Adds a file, unless `path` leaves the repo or cannot be written.
    pub fn add_file(&self, path: &str, text: &str) {
        let mut components = Path::new(path).components();
        if !components.all(|component| matches!(component, Component::Normal(_))) {
            return;
        }

        let path = self.repo.root.join(path);
        if let Some(folder) = path.parent() {
            let _ = fs::create_dir_all(folder);
        }
        let _ = fs::write(path, text);
    }

    /// The writes that the guard finds in `action`.
    pub fn writes(&self, action: Action) -> Vec<Write> {
        let host = Host::new(&self.env, &self.repo, &self.config);
        let cwd = self.env.cwd.to_string_lossy().into_owned();
        guard::analyse(action, cwd, host).writes
    }

    pub fn denies(&self, action: Action) -> bool {
        self.writes(action).iter().any(Write::needs_task)
    }
}

thread_local! {
    /// One repo for all inputs of a target that needs no files.
    pub static EMPTY: Project = Project::empty();
}
