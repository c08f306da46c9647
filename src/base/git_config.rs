//! Git's configuration: which files it comes from, and in which order they count.
//!
//! A file that cannot be read or parsed counts as empty. Git itself reports it at its next run.

use std::path::{Path, PathBuf};

use bstr::BString;
use gix_config::file::{Metadata, includes, init};
use gix_config::path::interpolate;
use gix_config::{File, KeyRef, Source};

use crate::base::env::Env;

/// Git for Windows and Homebrew's git keep theirs elsewhere, which only git itself could tell.
const SYSTEM_FILE: &str = "/etc/gitconfig";

/// Parsed, a config or a list of patterns takes many times its size in memory.
const MAX_PARSED_BYTES: usize = 2 << 20;

pub struct GitConfig {
    merged: File,
    home: Option<PathBuf>,
}

/// The work tree whose configuration is wanted.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub git_dir: &'a Path,
    pub common_dir: &'a Path,
}

/// Reads one of git's text files, unless it is so large that parsing it could abort a hook.
pub fn read_for_parsing(path: &Path) -> Option<Vec<u8>> {
    let bytes = crate::base::fs::read_regular_file(path)?;
    if bytes.len() > MAX_PARSED_BYTES {
        log::warn!("{} is over 2 MiB, and counts as empty", path.display());
        return None;
    }
    Some(bytes)
}

impl GitConfig {
    /// Reads the repository's own files without includes, as git does to learn a layout.
    pub fn of_repo(location: Location) -> Self {
        let mut config = Self {
            merged: File::new(Metadata::api()),
            home: None,
        };
        config.add_file(&location.common_dir.join("config"), Source::Local);
        if config.is_on("extensions.worktreeConfig") {
            config.add_file(&location.git_dir.join("config.worktree"), Source::Worktree);
        }
        config
    }

    /// Reads all that a git command would, if it ran in `env` with `branch` checked out.
    pub fn effective(location: Location, branch: Option<&str>, env: &Env) -> Self {
        let mut config = Self {
            merged: File::new(Metadata::api()),
            home: env.path("HOME").or_else(|| env.home()),
        };
        if let Some(path) = system_file(env) {
            config.add_file(&path, Source::System);
        }
        for path in config.global_files(env) {
            config.add_file(&path, Source::User);
        }
        config.add(Self::of_repo(location).merged);
        config.add_variables(env);
        config.follow_includes(location.git_dir, branch);
        config
    }

    /// Whether the boolean `key` is set and true.
    pub fn is_on(&self, key: &str) -> bool {
        matches!(self.merged.boolean(key), Ok(Some(true)))
    }

    pub fn string(&self, key: &str) -> Option<String> {
        Some(self.merged.string(key)?.to_string())
    }

    /// Returns the path that `key` names, with `~` expanded.
    pub fn path(&self, key: &str) -> Option<PathBuf> {
        let context = expansion(self.home.as_deref());
        self.merged.path(key)?.interpolate(context).ok()
    }

    /// Returns the path of `name` in git's folder in the user's config directory.
    pub fn xdg_file(&self, name: &str, env: &Env) -> Option<PathBuf> {
        let base = match env.path("XDG_CONFIG_HOME") {
            Some(base) => base,
            None => self.home.as_ref()?.join(".config"),
        };
        Some(base.join("git").join(name))
    }

    fn global_files(&self, env: &Env) -> Vec<PathBuf> {
        if let Some(path) = env.path("GIT_CONFIG_GLOBAL") {
            return vec![path];
        }

        let mut files = Vec::new();
        files.extend(self.xdg_file("config", env));
        if let Some(home) = &self.home {
            files.push(home.join(".gitconfig"));
        }
        files
    }

    fn add_file(&mut self, path: &Path, source: Source) {
        let Some(bytes) = read_for_parsing(path) else {
            return;
        };
        let metadata = Metadata::from(source).at(path);
        let options = init::Options {
            // Comments and white space matter only to a writer.
            lossy: true,
            ..init::Options::default()
        };
        match File::from_bytes_no_includes(&bytes, metadata, options) {
            Ok(file) => self.add(file),
            Err(cause) => log::debug!("cannot parse {}: {cause}", path.display()),
        }
    }

    /// Adds the settings that `GIT_CONFIG_COUNT` announces.
    fn add_variables(&mut self, env: &Env) {
        let count = env.var("GIT_CONFIG_COUNT").unwrap_or_default();
        let mut file = File::new(Metadata::from(Source::Env));
        for number in 0..count.parse::<usize>().unwrap_or(0) {
            let Some(key) = env.var(&format!("GIT_CONFIG_KEY_{number}")) else {
                break;
            };
            let Some(key) = KeyRef::parse_unvalidated(key.into()) else {
                break;
            };
            let value = env.var(&format!("GIT_CONFIG_VALUE_{number}"));
            if file.set_raw_value(key, value.unwrap_or_default()).is_err() {
                break;
            }
        }
        self.add(file);
    }

    fn add(&mut self, file: File) {
        if let Err(cause) = self.merged.append(file) {
            log::debug!("cannot merge git's config: {cause}");
        }
    }

    /// This runs once over all files, since a `hasconfig:` condition looks into later ones too.
    fn follow_includes(&mut self, git_dir: &Path, branch: Option<&str>) {
        let reference = branch.map(|name| format!("refs/heads/{name}"));
        let conditions = includes::conditional::Context {
            git_dir: Some(git_dir),
            branch_name: reference.as_deref().and_then(|name| name.try_into().ok()),
        };
        let options = init::Options {
            includes: includes::Options::follow(expansion(self.home.as_deref()), conditions),
            ..init::Options::default()
        };
        if let Err(cause) = self.merged.resolve_includes(options) {
            log::debug!("cannot follow an include in git's config: {cause}");
        }
    }
}

fn system_file(env: &Env) -> Option<PathBuf> {
    if let Some(setting) = env.var("GIT_CONFIG_NOSYSTEM")
        && gix_config::Boolean::try_from(BString::from(setting)).is_ok_and(bool::from)
    {
        return None;
    }
    let named = env.path("GIT_CONFIG_SYSTEM");
    Some(named.unwrap_or_else(|| SYSTEM_FILE.into()))
}

fn expansion(home: Option<&Path>) -> interpolate::Context<'_> {
    interpolate::Context {
        home_dir: home,
        ..interpolate::Context::default()
    }
}
