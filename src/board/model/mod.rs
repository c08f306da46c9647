//! The values that go into a board and come out of it.
//!
//! They are also the bodies of the HTTP API and the output of `--json`, so their field names are
//! public and must not change.

mod changes;
mod sessions;
mod tracker;
mod usage;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};

pub use self::changes::{Change, Edit, HandOver, HandedOver, NewTask};
pub use self::sessions::{HeldTask, Session, SessionFilter, SessionPage};
pub use self::tracker::{TrackedTask, TrackerImport};
pub use self::usage::{
    ModelPrice, PriceList, Quotes, UsageFilter, UsagePage, UsageRow, parse_time,
};
pub use super::agent_name::AgentName;
pub use super::filter::{Search, TaskFilter, is_same_name};
pub use super::priority::Priority;
pub use super::reports::{MAX_SPENDS, MAX_TOTALS, Sender, StateReport, Turn, UsageReport};
pub use super::status::Status;
pub use super::unknown::OrUnknown;
use crate::agent::Agent;
use crate::agent::activity::{AgentState, Tokens};
use crate::base::config::{Config, Module};
use crate::base::env::Env;
use crate::base::repo::Repo;

pub const MAX_TITLE_CHARS: usize = 500;
/// The limit for a description or a comment.
pub const MAX_TEXT_BYTES: usize = 64 * 1024;
/// The limit for a session id, a response id, and the name of a user or a model.
pub const MAX_NAME_BYTES: usize = 256;
/// The limit for a task's URL or key in another tracker.
pub const MAX_REFERENCE_BYTES: usize = 2048;
/// The most tasks that one task may wait for.
pub const MAX_WAITS: usize = 100;
/// The most tasks that one import from a tracker may hold.
pub const MAX_TRACKED_TASKS: usize = 20_000;
/// The most items on one [`Page`].
pub const PAGE_SIZE: usize = 200;
/// The most tasks in any list that a hook gets.
pub const MAX_HOOK_TASKS: usize = 10;

impl OrUnknown<AgentState> {
    pub fn name(&self) -> &str {
        self.text(AgentState::name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub number: i64,
    pub title: String,
    pub description: String,
    pub status: OrUnknown<Status>,
    /// When the status or the session last changed.
    pub status_since: Timestamp,
    pub created_at: Timestamp,
    /// The user who last started the task, or else the one who created it.
    pub owner: String,
    /// The agent session that holds the task.
    pub session: Option<String>,
    /// The client that runs the session.
    pub client: Option<AgentName>,
    /// What that session last reported. It is only given while the task is In Progress.
    pub agent_state: Option<OrUnknown<AgentState>>,
    pub agent_state_since: Option<Timestamp>,
    /// The work tree in which the task was last started, or set aside by its session.
    pub work_tree: Option<String>,
    /// The branch of that work tree at that time.
    pub branch: Option<String>,
    /// The sum of all tokens that were spent on the task.
    pub tokens: Tokens,
    pub priority: OrUnknown<Priority>,
    /// The tasks that have to be Done before this one is claimed, by number.
    pub after: Vec<i64>,
    /// Those of `after` that are not Done.
    pub waits_for: Vec<i64>,
    /// The user who is meant to do the task.
    pub assignee: Option<String>,
    /// The task's URL or key in another tracker.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub archived: bool,
    /// It rises with each change of the task. Comments and reports leave it as it is.
    // The result that an earlier release stored for a repeated write has none.
    #[serde(default)]
    pub revision: i64,
    /// The commits that were made in the task's work tree while it ran, oldest first.
    pub commits: Vec<String>,
    /// Whether the session is `working`, but has not been heard from for a long time.
    pub silent: bool,
    /// When a silent session was last heard from.
    pub silent_since: Option<Timestamp>,
    /// When the session was last heard from, by the board's clock. It comes with `agent_state`.
    pub heard_at: Option<Timestamp>,
}

impl Task {
    /// The state of the task's session, unless it is one that this workban does not know.
    pub fn known_state(&self) -> Option<AgentState> {
        self.agent_state.as_ref()?.known()
    }

    /// Drops what the session last reported, which goes stale once reporting is off.
    pub fn forget_state(&mut self) {
        self.agent_state = None;
        self.agent_state_since = None;
        self.silent = false;
        self.silent_since = None;
        self.heard_at = None;
    }
}

/// Parses a task's number, which people type as `12` or `#12`.
pub fn task_number(typed: &str) -> Option<i64> {
    let number = typed.trim().trim_start_matches('#').parse().ok()?;
    (number > 0).then_some(number)
}

/// One entry in a task's history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub at: Timestamp,
    pub user: String,
    pub session: Option<String>,
    /// `created`, `edited`, `commented`, `started`, `moved`, `archived` or `restored`.
    pub kind: String,
    /// The comment, or details such as "from Backlog to Done". It may be empty.
    pub text: String,
}

/// Who makes a request, and from where.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Actor {
    /// This is never sent, because a server takes the user from the token.
    #[serde(skip)]
    pub user: String,
    /// The agent session, or `None` for a person at a terminal or on the page.
    pub session: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub client: AgentName,
    pub work_tree: Option<String>,
    pub branch: Option<String>,
    /// Whether the sessions in this work tree report no state, so that their end is never known.
    #[serde(
        deserialize_with = "null_as_default",
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub unreported: bool,
}

impl Actor {
    /// The current user, working in `repo`.
    pub fn in_repo(repo: &Repo, env: &Env, agent: Agent, session: Option<&str>) -> Self {
        Self {
            user: env.user(),
            session: session.map(str::to_owned),
            client: agent.into(),
            work_tree: Some(repo.root.display().to_string()),
            branch: repo.branch(),
            unreported: false,
        }
    }

    /// The same actor in a repo that has `config`.
    pub fn under(mut self, config: &Config) -> Self {
        self.unreported = !config.modules.has(Module::Reporting);
        self
    }
}

/// A script may send `null` for any field of an actor.
fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// One part of a list that may be too long for a single response.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The cursor to pass as `after` for the next page, or `None` on the last page.
    pub next: Option<i64>,
}

/// Whether a session has a running task, and if not, which tasks a deny could suggest.
///
/// The tasks come without their descriptions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    /// One of the session's tasks that is In Progress. If it has one, the other fields are empty.
    pub running: Option<i64>,
    /// The session's task that most recently went to Testing or On Hold.
    pub parked: Option<Task>,
    /// The user's latest task in Testing or On Hold that was worked on in this work tree and branch.
    pub parked_here: Option<Task>,
    /// The user's running tasks that other sessions started in this work tree, latest first.
    pub nearby: Vec<Task>,
    /// The user's running tasks that were started in this work tree with no session, latest first.
    pub unbound: Vec<Task>,
    /// Whether the user's token cannot start a task. Only a server sets this.
    #[serde(default)]
    pub read_only: bool,
}

/// The first few tasks of a list, without their descriptions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    pub tasks: Vec<Task>,
    pub has_more: bool,
}

/// The tasks that a session is told about when it starts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Briefing {
    /// The session's own running tasks, latest first.
    pub own: Vec<Task>,
    /// The user's running tasks that other sessions started in this work tree, latest first.
    pub nearby: Vec<Task>,
    /// The user's running tasks that were started in this work tree with no session, latest first.
    pub unbound: Vec<Task>,
    /// The user's latest task in Testing or On Hold that was worked on in this work tree and branch.
    pub parked_here: Option<Task>,
    /// Everyone's running tasks, oldest first.
    pub running: Excerpt,
    /// The backlog tasks that the user may claim, in the order in which `claim` takes them.
    pub backlog: Excerpt,
    /// The user's tasks that have been On Hold for three days or more, latest first.
    pub long_on_hold: Excerpt,
    /// Whether the token that has asked cannot start a task.
    #[serde(default)]
    pub read_only: bool,
}
