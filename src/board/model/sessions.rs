//! The agent sessions that a board has heard from, with or without a task.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::agent::activity::AgentState;
use crate::board::agent_name::AgentName;
use crate::board::status::Status;
use crate::board::unknown::OrUnknown;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    #[serde(rename = "session")]
    pub id: String,
    /// `None` if an earlier release stored the session, and it started no task.
    pub user: Option<String>,
    /// A database leaves this empty, since a local board does not store its name.
    pub project: String,
    pub client: Option<AgentName>,
    /// The version of workban. Releases before 0.3.0 report neither it nor what the guard did.
    pub version: Option<String>,
    /// `None` if the session has only reported tokens, or only started a task.
    pub state: Option<OrUnknown<AgentState>>,
    /// The task In Progress that it started last.
    pub task: Option<i64>,
    /// Whether the guard has run for the session.
    pub guarded: bool,
    /// How many writes the guard has let pass without a task.
    pub unchecked: i64,
    /// Whether its workban is older than the board's.
    pub outdated: bool,
    pub state_since: Option<Timestamp>,
    pub heard_at: Timestamp,
    /// Whether it is `working`, but has not been heard from for a long time.
    pub silent: bool,
    /// `task`, or else the one of its tasks that moved last.
    pub last_task: Option<HeldTask>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeldTask {
    pub number: i64,
    pub title: String,
    pub status: OrUnknown<Status>,
}

impl Session {
    pub fn known_state(&self) -> Option<AgentState> {
        self.state.as_ref()?.known()
    }

    /// The name of the state, or `silent`.
    pub fn activity(&self) -> Option<&str> {
        if self.silent {
            return Some("silent");
        }
        self.state.as_ref().map(OrUnknown::<AgentState>::name)
    }

    pub fn belongs_to(&self, user: &str) -> bool {
        self.user.as_deref() == Some(user)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SessionFilter {
    /// Whether to list a server's other projects too. That chooses the route, and is never sent.
    #[serde(skip)]
    pub all_projects: bool,
    /// Whether to list only the sessions of the actor's user.
    pub mine: bool,
    /// The `next` of the previous page, or nothing for the first page.
    pub after: String,
}

/// Sessions in the order of their projects and ids.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SessionPage {
    pub items: Vec<Session>,
    pub next: Option<String>,
}

impl SessionPage {
    /// Gives `name` as the project of each session that lacks one.
    pub fn name_project(&mut self, name: &str) {
        for session in self.items.iter_mut().filter(|it| it.project.is_empty()) {
            name.clone_into(&mut session.project);
        }
    }
}
