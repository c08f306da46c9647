//! Which of workban's handlers a client would run, and why it passes over the others.
//!
//! Each adapter works this out from its client's settings. `doctor` asks about the guard, and the
//! session hook asks how many copies of itself there are.

use std::ffi::OsString;
use std::path::Path;

use crate::base::env::Env;
use crate::base::error::Error;
use crate::base::repo::Repo;
use crate::reconcile::edit::launch::Launch;

/// The variables that matter to a handler even if its command does not name them.
const IMPLIED_VARIABLES: [&str; 4] = ["PATH", "HOME", "USERPROFILE", GUARD_VARIABLE];
pub const GUARD_VARIABLE: &str = "WORKBAN_GUARD";

/// A client that is started in `env.cwd`, with the variables of `env`.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub env: &'a Env,
    /// The workban repo that the directory belongs to.
    pub repo: &'a Repo,
}

impl Start<'_> {
    /// Shows a path relative to the repo, or else to the home.
    pub fn display(self, path: &Path) -> String {
        match self.env.home() {
            Some(home) if !path.starts_with(&self.repo.root) => {
                crate::base::text::with_tilde(path, &home)
            }
            _ => self.repo.display(path),
        }
    }
}

/// An occasion on which a client should call one of workban's hooks.
#[derive(Clone, Copy, Debug)]
pub enum Trigger<'a> {
    /// The tool of this name is about to run, which calls for the guard.
    Tool(&'a str),
    /// A session starts for this reason, which calls for the session hook.
    SessionStart(Option<&'a str>),
}

/// What a client does with workban's handlers for one trigger.
#[derive(Debug, Default)]
pub struct Selection {
    /// The handlers that it starts, and whose answer it waits for.
    pub running: Vec<Running>,
    /// Why it passes over the others, each with a fix. The most telling cause comes first.
    pub skipped: Vec<Error>,
}

/// A handler that the client starts.
#[derive(Debug)]
pub struct Running {
    /// The file that has it, as it is shown.
    pub file: String,
    /// Its command line, or its program and arguments.
    pub command: String,
    pub launch: Launch,
    /// The variables that the client's settings add to its environment, the winning ones first.
    pub variables: Vec<Variable>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub value: String,
    /// The settings file that sets it, as it is shown.
    pub file: String,
}

impl Running {
    /// Returns the variable `name`, if a settings file sets it.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// Returns as much of the handler's environment as bears on its command.
    pub fn environment(&self, client: &Env) -> Env {
        let words = self
            .command
            .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');

        let mut variables = Vec::new();
        for name in words.chain(IMPLIED_VARIABLES) {
            if let Some(variable) = self.variable(name) {
                variables.push((name.into(), OsString::from(&variable.value)));
            } else if let Some(value) = client.var_os(name) {
                variables.push((name.into(), value.to_owned()));
            }
        }
        Env::new(client.cwd.clone(), variables)
    }

    /// Whether its command can start workban on this machine.
    pub fn can_launch(&self, client: &Env) -> bool {
        let env = self.environment(client);
        self.launch.problem(&env, &env.cwd).is_none()
    }
}
