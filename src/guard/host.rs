//! All that the analysis may ask about the machine: its files, its environment and the repo.
//!
//! `Host` answers for the real machine. Tests answer from a table.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::landmarks::Landmarks;
use super::path::Flavor;
use crate::agent::Agent;
use crate::base::config::{self, Config};
use crate::base::env::Env;
use crate::base::repo::{IgnoreRules, Repo};

const MAX_LISTED_NAMES: usize = 10_000;

/// What is at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    Missing,
    File,
    Directory,
    /// A symbolic link, with its target.
    Link(String),
}

/// A name in a directory.
pub struct Child {
    pub name: String,
    /// False for a link to a directory.
    pub is_directory: bool,
}

pub trait Machine {
    fn flavor(&self) -> Flavor;

    /// How long the analysis has taken so far.
    fn elapsed(&self) -> Duration;

    /// What is at an absolute path. If its last name is a link, that link is not followed.
    fn entry(&self, path: &str) -> Entry;

    /// The text of the regular file at an absolute path, unless it has over `max_bytes`.
    fn read(&self, path: &str, max_bytes: usize) -> Option<String>;

    /// What the directory at an absolute path holds, in no order. A huge one is cut short.
    fn list(&self, directory: &str) -> Vec<Child>;

    /// Whether git ignores and does not track `path`, which starts at the work tree `root`. A
    /// missing path counts as a directory.
    fn is_ignored(&self, root: &str, path: &str) -> bool;

    /// Whether git tracks `path` of the work tree `root`, or anything below it.
    fn is_tracked(&self, root: &str, path: &str) -> bool;

    /// The value of an environment variable.
    fn variable(&self, name: &str) -> Option<&str>;

    /// The roots of all work trees of the repository, the session's own first.
    fn work_trees(&self) -> &[String];

    /// The git directory that the work trees share.
    fn git_dir(&self) -> &str;

    /// The path by which `work_trees` reaches `directory`, if that is a work tree or lies above
    /// one. On Windows it may also lie in one.
    fn usual_spelling(&self, directory: &str) -> Option<String>;

    /// Whether a path lies in the folder in which a client keeps its plans.
    fn is_in_plan_folder(&self, _path: &str) -> bool {
        false
    }

    /// Whether a path lies in a work tree without a guard, or in a repo of its own below a work tree
    /// that is the user's home.
    fn is_in_separate_project(&self, _path: &str) -> bool {
        false
    }

    /// Whether a merge, a rebase or the like is under way in the work tree around `directory`.
    fn is_merging(&self, _directory: &str) -> bool {
        false
    }

    /// Whether `git checkout` in `directory` takes `name` for a branch or a tag. If it `guesses`,
    /// the branch of a remote counts too.
    fn is_branch(&self, _directory: &str, _name: &str, _guesses: bool) -> bool {
        false
    }

    /// The patterns of `guard.allow`: paths in a work tree that need no task.
    fn allowed(&self) -> &[glob::Pattern];

    /// Whether `guard.ignored` frees the paths that git ignores.
    fn allows_ignored(&self) -> bool {
        false
    }
}

/// This machine. The hook's environment stands in for the one that the command will have.
pub struct Host {
    env: Env,
    repo: Repo,
    config: Config,
    /// A work tree of the clone that has no guard.
    unguarded: Option<PathBuf>,
    started: Instant,
    /// Filled on first use, since most commands write nothing.
    work_trees: OnceLock<Vec<String>>,
    /// Filled when the first path outside the work trees is met.
    landmarks: OnceLock<Landmarks>,
    /// Filled when the first write in a work tree is found.
    plan_folders: OnceLock<Vec<PathBuf>>,
    /// The rules of each work tree that was asked about, by its root.
    ignore_rules: RefCell<BTreeMap<String, Option<IgnoreRules>>>,
    /// The paths that are known to be directories. Resolving a path asks about each one above it.
    directories: RefCell<BTreeSet<String>>,
}

impl Host {
    pub fn new(env: &Env, repo: &Repo, config: &Config) -> Self {
        Self {
            env: env.clone(),
            repo: repo.clone(),
            config: config.clone(),
            unguarded: None,
            started: Instant::now(),
            work_trees: OnceLock::new(),
            landmarks: OnceLock::new(),
            plan_folders: OnceLock::new(),
            ignore_rules: RefCell::default(),
            directories: RefCell::default(),
        }
    }

    /// Makes the work tree at `root` count as another project.
    pub fn leaving_out(mut self, root: Option<&Path>) -> Self {
        self.unguarded = root.map(Path::to_owned);
        self
    }

    /// Either of the two work trees may lie within the other.
    fn is_unguarded(&self, path: &Path) -> bool {
        let own = &self.repo.root;
        self.unguarded.as_ref().is_some_and(|root| {
            path.starts_with(root) && !(own.starts_with(root) && path.starts_with(own))
        })
    }

    /// Asks the ignore rules of the work tree at `root`. Without that work tree, the answer is no.
    fn ask_ignore_rules(&self, root: &str, question: impl FnOnce(&IgnoreRules) -> bool) -> bool {
        let mut by_root = self.ignore_rules.borrow_mut();
        let rules = by_root.entry(root.to_owned()).or_insert_with(|| {
            if self.repo.root == Path::new(root) {
                return Some(self.repo.ignore_rules(&self.env));
            }
            let repo = Repo::containing(Path::new(root)).ok()?;
            Some(repo.ignore_rules(&self.env))
        });
        rules.as_ref().is_some_and(question)
    }
}

/// Spells an absolute path as the analysis does, which on Windows is with forward slashes.
fn spell(path: &Path) -> String {
    let path = path.to_string_lossy();
    if cfg!(windows)
        && let Some(absolute) = Flavor::NATIVE.absolute(&path.as_ref().into())
        && let Some(spelled) = absolute.to_text().known()
    {
        return spelled.to_owned();
    }
    path.into_owned()
}

impl Machine for Host {
    fn flavor(&self) -> Flavor {
        Flavor::NATIVE
    }

    fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    fn entry(&self, path: &str) -> Entry {
        if self.directories.borrow().contains(path) {
            return Entry::Directory;
        }

        let Ok(metadata) = fs::symlink_metadata(path) else {
            return Entry::Missing;
        };
        if metadata.is_dir() {
            self.directories.borrow_mut().insert(path.to_owned());
            return Entry::Directory;
        }

        // Links such as /dev/stdout and /proc/self would be this process's, not the command's.
        let depends_on_process = path.starts_with("/dev/") || path.starts_with("/proc/");
        if metadata.is_symlink()
            && !depends_on_process
            && let Ok(target) = fs::read_link(path)
        {
            return Entry::Link(target.to_string_lossy().into_owned());
        }
        Entry::File
    }

    fn read(&self, path: &str, max_bytes: usize) -> Option<String> {
        let metadata = fs::metadata(path).ok()?;
        if !metadata.is_file() || metadata.len() > max_bytes as u64 {
            return None;
        }
        String::from_utf8(crate::base::fs::read_regular_file(Path::new(path))?).ok()
    }

    fn list(&self, directory: &str) -> Vec<Child> {
        let Ok(entries) = fs::read_dir(directory) else {
            return Vec::new();
        };

        let mut children = Vec::new();
        for entry in entries.flatten().take(MAX_LISTED_NAMES) {
            children.push(Child {
                name: entry.file_name().to_string_lossy().into_owned(),
                is_directory: entry.file_type().is_ok_and(|kind| kind.is_dir()),
            });
        }
        children
    }

    fn is_ignored(&self, root: &str, path: &str) -> bool {
        self.ask_ignore_rules(root, |rules| rules.ignores_as_directory(path))
    }

    fn is_tracked(&self, root: &str, path: &str) -> bool {
        self.ask_ignore_rules(root, |rules| rules.index().is_tracked(path))
    }

    fn variable(&self, name: &str) -> Option<&str> {
        self.env.var(name)
    }

    fn work_trees(&self) -> &[String] {
        self.work_trees.get_or_init(|| {
            self.repo
                .work_trees()
                .iter()
                .map(|root| spell(root))
                .collect()
        })
    }

    fn git_dir(&self) -> &str {
        self.repo.common_dir.to_str().unwrap_or_default()
    }

    fn usual_spelling(&self, directory: &str) -> Option<String> {
        // A drive letter can stand for any folder, also for one within a work tree.
        if cfg!(windows)
            && let Ok(real) = crate::base::fs::real_path(Path::new(directory))
        {
            let real = spell(&real);
            let mut roots = self.work_trees().iter();
            if roots.any(|root| Path::new(&real).starts_with(root)) {
                return Some(real);
            }
        }

        let landmarks = self
            .landmarks
            .get_or_init(|| Landmarks::of(self.work_trees()));
        landmarks.find(Path::new(directory)).map(spell)
    }

    fn is_in_plan_folder(&self, path: &str) -> bool {
        let folders = self.plan_folders.get_or_init(|| {
            let mut folders = Vec::new();
            for agent in Agent::ALL {
                folders.extend(agent.adapter().plan_folder(&self.repo, &self.env));
            }
            // Plans in the root itself would free the whole work tree.
            folders.retain(|folder| !self.repo.root.starts_with(folder));
            folders
        });
        folders
            .iter()
            .any(|folder| Path::new(path).starts_with(folder))
    }

    fn is_in_separate_project(&self, path: &str) -> bool {
        if self.is_unguarded(Path::new(path)) {
            return true;
        }
        if !config::is_home(&self.repo, &self.env) {
            return false;
        }
        let innermost = Repo::around(Path::new(path)).next();
        innermost.is_some_and(|repo| repo.common_dir != self.repo.common_dir)
    }

    fn is_merging(&self, directory: &str) -> bool {
        let Some(repo) = Repo::around(Path::new(directory)).next() else {
            return false;
        };
        !matches!(
            repo.operation(jiff::Timestamp::now()),
            None | Some("bisect")
        )
    }

    fn is_branch(&self, directory: &str, name: &str, guesses: bool) -> bool {
        Repo::containing(Path::new(directory)).is_ok_and(|repo| {
            repo.has_branch_or_tag(name) || (guesses && repo.guesses_branch(name, &self.env))
        })
    }

    fn allowed(&self) -> &[glob::Pattern] {
        &self.config.allow
    }

    fn allows_ignored(&self) -> bool {
        self.config.allows_ignored
    }
}
