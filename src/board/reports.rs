//! What sessions report to a board. The field names are part of the HTTP API.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::agent_name::AgentName;
use super::commits::CommitLog;
use crate::agent::activity::{AgentState, AgentTotal, Spend};

/// The most responses, or turns, that one usage report may hold.
pub const MAX_SPENDS: usize = 1000;
/// The most totals in one report, and the most models in one total.
pub const MAX_TOTALS: usize = 100;

/// Who sends a report, and when.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sender {
    /// This is never sent, because a server takes the user from the token.
    #[serde(skip)]
    pub user: String,
    pub client: Option<AgentName>,
    /// The version of workban.
    pub version: Option<String>,
    /// The sender's clock, from which the board corrects the report's other times.
    pub sent_at: Option<Timestamp>,
    /// Whether the guard has run for the session.
    pub guarded: bool,
    /// How many writes it has let pass without a task in the whole session so far.
    pub unchecked: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StateReport {
    pub session: String,
    pub state: AgentState,
    /// When the hook fired. Reports can arrive out of order, and this puts them back in order.
    pub at: Timestamp,
    #[serde(flatten)]
    pub sender: Sender,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UsageReport {
    pub session: String,
    pub spends: Vec<Spend>,
    #[serde(default)]
    pub totals: Vec<AgentTotal>,
    /// The turns that have begun or ended since the last report.
    #[serde(default)]
    pub turns: Vec<Turn>,
    #[serde(default)]
    pub commit_log: Option<CommitLog>,
    #[serde(flatten)]
    pub sender: Sender,
}

/// The time from a prompt until the agent stops, by the client's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub started_at: Timestamp,
    /// A turn without an end lasts until the next one.
    #[serde(default)]
    pub ended_at: Option<Timestamp>,
}
