//! One call of a hook, with everything that all hooks need to know about it.

use std::cell::OnceCell;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

use super::Hook;
use crate::agent::Agent;
use crate::agent::activity::AgentState;
use crate::agent::event::{Action, Event, Identity};
use crate::base::config::{Config, GuardMode, Module};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::board::model::{Actor, Task};
use crate::board::{self, Board, clock};
use crate::guard::{self, Analysis, Host, Place};
use crate::session::record::SessionNote;
use crate::session::{last_guard, membership, presumption};

/// How long a hook waits for the board.
const BOARD_TIMEOUT: Duration = Duration::from_secs(2);

pub struct HookCall<'a> {
    pub hook: Hook,
    pub agent: Agent,
    pub event: Event,
    pub repo: &'a Repo,
    pub env: &'a Env,
    pub now: Timestamp,
    /// The work tree in which the agent stands, if that is not `repo` since it has no guard.
    pub(super) unguarded: Option<&'a Path>,
    /// Most hooks after a tool call have nothing to do, and end before they would need it.
    pub(super) config: OnceCell<Result<Config>>,
}

/// The running tasks that other sessions started in this work tree.
#[derive(Default)]
pub struct NearbyTasks {
    /// Those that this session may pick up: theirs has ended, or nobody can know.
    pub abandoned: Vec<Task>,
    /// Those whose session is still alive.
    pub neighbours: Vec<Task>,
}

impl HookCall<'_> {
    pub fn config(&self) -> Result<&Config, &Error> {
        let session = self.event.session.as_deref();
        let starts_at = (self.hook == Hook::Session).then_some(self.now);
        let read = || membership::see_config(self.repo, session, starts_at);
        self.config.get_or_init(read).as_ref()
    }

    pub fn is_on(&self, module: Module) -> bool {
        match self.config() {
            Ok(config) => config.modules.has(module),
            Err(_) => presumption::in_repo(self.repo, module),
        }
    }

    /// What the guard does about a change without a task. It is `None` if there is no guard.
    pub fn guard_mode(&self) -> Option<GuardMode> {
        let config = self.config().ok()?;
        config
            .modules
            .has(Module::Guard)
            .then_some(config.guard_mode)
    }

    /// Whether it is known when a session ends.
    pub fn knows_ends(&self) -> bool {
        self.is_on(Module::Reporting)
    }

    /// Returns the same call as seen from another work tree of the clone.
    pub fn in_work_tree<'t>(&'t self, work_tree: &'t Repo) -> HookCall<'t> {
        let config = membership::config(work_tree, self.event.session.as_deref());
        HookCall {
            event: self.event.clone(),
            repo: work_tree,
            config: config.into(),
            ..*self
        }
    }

    /// Returns the work tree in which the session started, if that is another one of the clone.
    pub fn other_first_work_tree(&self) -> Option<Repo> {
        let start = self
            .agent
            .project_dir(self.env)
            .unwrap_or_else(|| self.env.cwd.clone());
        if start == self.repo.root {
            return None;
        }
        membership::find_repo(&start, self.env, self.session())
            .filter(|it| it.common_dir == self.repo.common_dir && it.root != self.repo.root)
    }

    /// Works out what a tool call writes, and where it may commit.
    pub fn analyse(&self, config: &Config, action: Action) -> Analysis {
        let host = Host::new(self.env, self.repo, config).leaving_out(self.unguarded);
        let mut analysis = guard::analyse(action, self.cwd().to_string_lossy().into_owned(), host);
        // A write whose place is not known most likely lands where the agent stands.
        if self.unguarded.is_some() {
            analysis.writes.retain(|write| write.place == Place::Inside);
        }
        analysis
    }

    /// Returns the session's id, if the event has one that the board accepts.
    pub fn session(&self) -> Option<&str> {
        let session = self.event.session.as_deref()?;
        board::is_session_id(session).then_some(session)
    }

    /// Whether the caller seems to be a subagent whose session is not known yet.
    pub fn is_stray_subagent(&self) -> bool {
        self.event.identity == Identity::LikelySubagent
    }

    /// Returns the directory in which the agent stands, or in which its tool call runs.
    pub fn cwd(&self) -> PathBuf {
        match &self.event.cwd {
            Some(cwd) => self.env.cwd.join(cwd),
            None => self.env.cwd.clone(),
        }
    }

    pub fn transcript(&self) -> Option<PathBuf> {
        match &self.event.transcript {
            Some(named) => Some(self.env.cwd.join(named)),
            None => self
                .agent
                .adapter()
                .transcript_of(self.session()?, self.env),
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
            if !self.knows_ends() || self.holder_has_ended(&task) {
                nearby.abandoned.push(task);
            } else {
                nearby.neighbours.push(task);
            }
        }
        nearby
    }

    /// Whether the session that holds `task` has not ended, and has been heard from lately.
    ///
    /// Its state says nothing more, since a client that is killed keeps the one that it had.
    pub fn holder_is_alive(&self, task: &Task) -> bool {
        if self.knows_ends() && self.holder_has_ended(task) {
            return false;
        }
        let state_dir = self.repo.state_dir();
        let holder = task.session.as_deref().unwrap_or_default();
        let heard_at = SessionNote::of(&state_dir, holder).last_heard_from();
        let heard_at = heard_at.max(last_guard::read_for(holder, &state_dir));
        let heard_at = heard_at.or(task.heard_at).unwrap_or_default();
        self.now.duration_since(heard_at.max(task.status_since)) < clock::SILENCE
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
