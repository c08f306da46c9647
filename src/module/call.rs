//! One call of a hook, with everything that all hooks need to know about it.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use crate::agent::Agent;
use crate::agent::activity::AgentState;
use crate::agent::event::Event;
use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::repo::Repo;
use crate::board::model::{Actor, Task};
use crate::board::{self, Board};
use crate::session::membership;
use crate::session::record::SessionNote;

/// How long a hook waits for the board.
const BOARD_TIMEOUT: Duration = Duration::from_secs(2);

pub struct HookCall<'a> {
    pub agent: Agent,
    pub event: Event,
    pub repo: &'a Repo,
    pub config: Result<Config>,
    pub env: &'a Env,
    pub now: Timestamp,
}

/// The running tasks that other sessions started in this work tree.
#[derive(Default)]
pub struct NearbyTasks {
    /// Those whose session has ended, so that this one may pick them up.
    pub abandoned: Vec<Task>,
    /// Those whose session is still alive.
    pub neighbours: Vec<Task>,
}

impl HookCall<'_> {
    /// Returns the session's id, if the event has one that the board accepts.
    pub fn session(&self) -> Option<&str> {
        let session = self.event.session.as_deref()?;
        board::is_session_id(session).then_some(session)
    }

    /// Returns the directory in which the agent stands, or in which its tool call runs.
    pub fn cwd(&self) -> PathBuf {
        match &self.event.cwd {
            Some(cwd) => self.env.cwd.join(cwd),
            None => self.env.cwd.clone(),
        }
    }

    /// Whether a `workban task` command would reach the session's board from where the agent is.
    pub fn stands_in_repo(&self) -> bool {
        membership::find_repo(&self.cwd(), self.env, self.session())
            .is_some_and(|repo| repo.common_dir == self.repo.common_dir)
    }

    pub fn actor(&self) -> Actor {
        Actor::in_repo(self.repo, self.env, self.agent, self.session())
    }

    pub fn board(&self, config: &Config) -> Result<Box<dyn Board>> {
        board::open(self.repo, config, self.env, BOARD_TIMEOUT)
    }

    /// Formats a `workban task` command as this agent must type it, in backticks.
    pub fn task_command(&self, arguments: impl Display) -> String {
        let mut command = format!("workban task {arguments}{}", self.agent.flag());
        if self.must_name_session() {
            command += " ";
            command += &self.session_option();
        }
        format!("`{command}`")
    }

    /// Whether the agent's commands may not see the session's id unless they name it.
    pub fn must_name_session(&self) -> bool {
        let Some(session) = self.session() else {
            return false;
        };
        // The shell of such a subagent has an id that no hook ever sees.
        self.event.subagent.is_some() || !self.agent.commands_see(session, self.env)
    }

    /// Formats `--session ID` for a shell.
    pub fn session_option(&self) -> String {
        let session = self.session().unwrap_or_default();
        // Only a NUL cannot be quoted, and no id that the board accepts has one.
        let quoted = shlex::try_quote(session).unwrap_or_default();
        // As a word of its own, such an id would be taken for an option.
        let separator = if session.starts_with('-') { '=' } else { ' ' };
        format!("--session{separator}{quoted}")
    }

    pub fn sort_nearby(&self, tasks: Vec<Task>) -> NearbyTasks {
        let mut nearby = NearbyTasks::default();
        for task in tasks {
            if self.holder_has_ended(&task) {
                nearby.abandoned.push(task);
            } else {
                nearby.neighbours.push(task);
            }
        }
        nearby
    }

    fn holder_has_ended(&self, task: &Task) -> bool {
        let Some(holder) = &task.session else {
            return false;
        };
        // The clone's note is ahead of the board while the holder's last report is on its way.
        let noted = SessionNote::of(&self.repo.state_dir(), holder).state();
        noted.or(task.known_state()) == Some(AgentState::Ended)
    }
}
