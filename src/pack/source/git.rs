//! Fetches with the user's own git, into a bare repo that lasts as long as it is read.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::address::shown;
use super::revision::{BRANCHES, Refs, Revision, SHA256_DIGITS, TAGS};
use crate::base::config::packs::{Follows, GitSource};
use crate::base::env::Env;
use crate::base::error::{Error, IoContext, Result};
use crate::base::{fs, text};

/// What a git that runs workban from a hook sets to describe its own repo.
const REPO_VARIABLES: [&str; 13] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];
/// No hook of the user's runs, and what is about to be removed is neither unpacked nor synced.
const SETTINGS: [&str; 3] = [
    "core.hooksPath=no-hooks",
    "core.fsync=none",
    "fetch.unpackLimit=1",
];
/// Between two folders of one machine, compressing takes longer than all the rest.
const WITHOUT_COMPRESSION: &str =
    "--upload-pack=git -c pack.window=0 -c pack.compression=0 upload-pack";
const SHA256_CONFIG: &str =
    "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n";
const MAX_MESSAGE_BYTES: usize = 1000;

/// A temporary repo. Git runs in it, so the config of the repo that workban stands in never applies.
pub(super) struct Scratch<'e> {
    env: &'e Env,
    program: PathBuf,
    git_dir: PathBuf,
    _removed_on_drop: TempDir,
}

impl<'e> Scratch<'e> {
    pub fn new(env: &'e Env) -> Result<Self> {
        let Some(program) = env.which("git") else {
            return Err(Error::new("git is not on PATH").hint("install git to fetch a pack"));
        };
        let parent = env.temp_dir();
        let folder = TempDir::with_prefix_in("workban-", &parent).cannot("write in", &parent)?;

        // This is all that git asks of a repo. `git init` would cost a process, and copy templates.
        let git_dir = folder.path().join("pack.git");
        for name in ["objects", "refs"] {
            fs::create_private_dir(&git_dir.join(name)).cannot("create", &git_dir)?;
        }
        std::fs::write(git_dir.join("HEAD"), "ref: refs/heads/none\n").cannot("write", &git_dir)?;
        Ok(Self {
            env,
            program,
            git_dir,
            _removed_on_drop: folder,
        })
    }

    pub fn git(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.env_clear().envs(self.env.variables());
        for variable in REPO_VARIABLES {
            command.env_remove(variable);
        }
        if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            // Each of git, its credential manager and ssh would open the terminal by itself.
            command
                .env("GIT_TERMINAL_PROMPT", "0")
                .env("GCM_INTERACTIVE", "never")
                .env("SSH_ASKPASS_REQUIRE", "force");
        }
        command
            .env("GIT_DIR", &self.git_dir)
            .env("GIT_NO_LAZY_FETCH", "1")
            .current_dir(&self.git_dir)
            .arg("--bare")
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args(arguments)
            .stdin(Stdio::null());
        command
    }

    /// Asks the server for its refs. An annotated tag is given as its commit.
    pub fn refs(&self, url: &str) -> Result<Refs> {
        let listed = run(&mut self.git(&["ls-remote", "--", url]), url)?;
        let mut refs = Refs::new();
        for (id, name) in listed.lines().filter_map(|line| line.split_once('\t')) {
            // The line `TAG^{}` follows that of the tag itself.
            refs.insert(name.trim_end_matches("^{}").to_owned(), id.to_owned());
        }
        Ok(refs)
    }

    /// Fetches one commit, without its history if the server allows that.
    pub fn fetch(
        &self,
        source: &GitSource,
        revision: &Revision,
        shows_progress: bool,
    ) -> Result<()> {
        if revision.commit.len() == SHA256_DIGITS {
            let config = self.git_dir.join("config");
            std::fs::write(&config, SHA256_CONFIG).cannot("write", &config)?;
        }
        let fetch = |options: &[&str], wanted: &[String]| {
            let mut command = self.git(&[
                "fetch",
                "--no-tags",
                "--no-auto-gc",
                "--no-recurse-submodules",
            ]);
            if shows_progress {
                command.arg("--progress").stderr(Stdio::inherit());
            }
            command.args(options);
            run(command.args(["--", &source.url]).args(wanted), &source.url)
        };

        let mut options = vec!["--depth=1"];
        if super::is_local(source) {
            options.push(WITHOUT_COMPRESSION);
        }
        if fetch(&options, std::slice::from_ref(&revision.commit)).is_ok() {
            return Ok(());
        }
        // An old server gives only what a ref names, and a plain web server nothing shallow.
        let history = match (&revision.tag, &revision.branch, &source.follows) {
            (Some(tag), ..) => vec![format!("{TAGS}{tag}")],
            (_, Some(branch), _) => vec![format!("{BRANCHES}{branch}")],
            (.., Follows::DefaultBranch) => vec!["HEAD".to_owned()],
            _ => [BRANCHES, TAGS].map(|it| format!("{it}*:{it}*")).into(),
        };
        fetch(&[], &history).map(drop)
    }
}

/// Returns what git prints, or an error with its own message.
fn run(command: &mut Command, url: &str) -> Result<String> {
    let output = command.output().map_err(|cause| cannot_run(&cause))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }

    let mut said = text::one_line(&String::from_utf8_lossy(&output.stderr), MAX_MESSAGE_BYTES);
    if said.is_empty() {
        // With progress, its message is on the terminal already.
        said = format!("git ended with {}", output.status);
    }
    let message = format!("cannot fetch {}: {said}", shown(url));
    Err(Error::new(message).hint("check the URL, and that `git ls-remote URL` works for you"))
}

pub(super) fn cannot_run(cause: &io::Error) -> Error {
    Error::new(format!("cannot run git: {cause}"))
}
