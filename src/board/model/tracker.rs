//! What an import from another tracker takes, and what comes of it.

use serde::{Deserialize, Serialize};

use super::changes::NewTask;
use crate::board::priority::Priority;
use crate::board::status::Status;

/// A task as another tracker has it. A field that is `None` changes nothing on the board.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TrackedTask {
    /// Only a task that the board has already can do without.
    pub title: Option<String>,
    pub description: Option<String>,
    pub status: Option<Status>,
    pub priority: Option<Priority>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// Whether the tracker has archived it.
    pub archived: bool,
    /// The refs of the tasks that it waits for.
    pub blocked_by: Vec<String>,
    /// The refs of the tasks that wait for it.
    pub blocks: Vec<String>,
}

impl TrackedTask {
    /// Returns `None` if it has no title.
    pub fn as_new_task(&self, after: Vec<i64>) -> Option<NewTask> {
        Some(NewTask {
            title: self.title.clone()?,
            description: self.description.clone().unwrap_or_default(),
            priority: self.priority.unwrap_or_default(),
            reference: self.reference.clone(),
            after,
            ..NewTask::default()
        })
    }
}

/// What came of an import from a tracker.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
// The result that an earlier release stored for a repeated write has fewer fields.
#[serde(default)]
pub struct TrackerImport {
    /// The numbers of the new tasks.
    pub created: Vec<i64>,
    /// The tasks that an update has changed.
    pub updated: Vec<i64>,
    /// The tasks that an update would change, if none was asked for.
    pub differing: Vec<i64>,
    /// How many changed nothing because the board has their `ref` already.
    pub skipped: usize,
    /// How many were left out because the tracker has archived them.
    pub archived: usize,
    /// Where the board does not follow the tracker, and why.
    pub warnings: Vec<String>,
}
