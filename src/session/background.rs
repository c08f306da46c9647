//! Work that a hook leaves to a detached workban process, and the log of its failures.

use std::ffi::OsString;
use std::io;
use std::process::Command;

use jiff::Timestamp;

use super::membership;
use crate::base::env::Env;
use crate::base::error::Error;
use crate::base::repo::Repo;
use crate::base::text;
#[cfg(windows)]
use crate::base::windows::start_detached;

/// This variable marks a detached process, which has no one to print an error to.
const DETACHED_VARIABLE: &str = "WORKBAN_BACKGROUND";
/// The session whose hook has started a detached process. Its config applies on a branch with none.
const SESSION_VARIABLE: &str = "WORKBAN_BACKGROUND_SESSION";
const FAILURE_LOG: &str = "background.log";
const MAX_LOG_BYTES: u64 = 64 * 1024;
const MAX_MESSAGE_BYTES: usize = 1000;

/// A workban command to run in the background.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    arguments: Vec<OsString>,
    session: Option<String>,
}

pub struct Failure {
    pub at: Timestamp,
    pub cause: String,
}

impl Job {
    pub fn new(arguments: &[&str]) -> Self {
        Self {
            arguments: arguments.iter().map(OsString::from).collect(),
            session: None,
        }
    }

    pub fn for_session(mut self, session: Option<&str>) -> Self {
        self.session = session.map(str::to_owned);
        self
    }

    pub fn with_option(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.arguments.push(name.into());
        self.arguments.push(value.into());
        self
    }

    /// Starts the job in `repo`, and does not wait for it.
    pub fn start(&self, repo: &Repo, now: Timestamp) {
        log::debug!("starting {:?} in the background", self.arguments);
        if let Err(cause) = self.spawn(repo) {
            let error = Error::new(format!("cannot start workban in the background: {cause}"));
            log_failure(repo, &error, now);
        }
    }

    fn spawn(&self, repo: &Repo) -> io::Result<()> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args(&self.arguments)
            .current_dir(&repo.root)
            .env(DETACHED_VARIABLE, "1")
            .env(
                SESSION_VARIABLE,
                self.session.as_deref().unwrap_or_default(),
            );
        start_detached(&mut command)
    }
}

#[cfg(unix)]
fn start_detached(command: &mut Command) -> io::Result<()> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    // The client waits for a hook until all three of its streams are closed.
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());

    // In a process group of its own, the job outlives the client.
    command.process_group(0).spawn()?;
    Ok(())
}

/// Whether a hook has started this process, and nobody waits for it.
pub fn is_detached(env: &Env) -> bool {
    env.var(DETACHED_VARIABLE).is_some()
}

/// Returns the session whose hook has started this process.
pub fn session(env: &Env) -> Option<&str> {
    env.var(SESSION_VARIABLE)
}

/// Logs `error` if this process is a detached one.
pub fn note_failure(env: &Env, error: &Error, now: Timestamp) {
    if !is_detached(env) {
        return;
    }
    if let Some(repo) = membership::find_repo(&env.cwd, env, session(env)) {
        log_failure(&repo, error, now);
    }
}

pub fn log_failure(repo: &Repo, error: &Error, now: Timestamp) {
    let cause = text::one_line(&error.in_one_line(), MAX_MESSAGE_BYTES);
    let line = format!("{now:.0} {cause}");
    let _ = repo
        .state_dir()
        .append_line(FAILURE_LOG, &line, MAX_LOG_BYTES);
}

pub fn last_failure(repo: &Repo) -> Option<Failure> {
    let log = repo.state_dir().read_note(FAILURE_LOG)?;
    let (at, cause) = log.lines().last()?.split_once(' ')?;
    Some(Failure {
        at: at.parse().ok()?,
        cause: cause.to_owned(),
    })
}
