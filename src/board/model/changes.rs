//! The requests that add a task or change one.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Actor;
use crate::board::priority::Priority;
use crate::board::status::Status;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NewTask {
    pub title: String,
    #[serde(default)]
    pub description: String,
    /// Whether to start the task right after creating it.
    #[serde(default)]
    pub start: bool,
    #[serde(default)]
    pub priority: Priority,
    /// The tasks that it waits for.
    #[serde(default)]
    pub after: Vec<i64>,
    pub assignee: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
}

impl NewTask {
    /// The edit that makes a blank task into this one.
    pub fn as_edit(&self) -> Edit {
        Edit {
            title: Some(self.title.clone()),
            description: Some(self.description.clone()),
            priority: Some(self.priority).filter(|&it| it != Priority::default()),
            after: self.after.clone(),
            not_after: Vec::new(),
            assignee: self.assignee.clone(),
            reference: self.reference.clone(),
        }
    }
}

/// A request to hand all open tasks of one user to another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HandOver {
    pub from: String,
    pub to: String,
}

/// What came of a [`HandOver`], by the tasks' numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HandedOver {
    /// The tasks that were changed.
    pub reassigned: Vec<i64>,
    /// The tasks that keep the former user as their owner, since a session of theirs holds them.
    pub held: Vec<i64>,
}

/// New values for a task's fields. A field that is left out stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Edit {
    pub title: Option<String>,
    pub description: Option<String>,
    pub priority: Option<Priority>,
    /// Further tasks to wait for.
    pub after: Vec<i64>,
    /// Tasks to stop waiting for.
    pub not_after: Vec<i64>,
    /// An empty text clears it.
    pub assignee: Option<String>,
    /// An empty text clears it.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
}

/// Something that can be done to an existing task.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Change {
    Edit(Edit),
    Comment {
        text: String,
    },
    /// Moves the task to In Progress and binds it to the actor's session.
    Start {
        /// Whether to start it even though another live session holds it.
        #[serde(default)]
        take_over: bool,
    },
    Move {
        status: Status,
    },
    /// Takes the task out of sight, or with `undo` brings it back.
    Archive {
        #[serde(default)]
        undo: bool,
    },
    /// Undoes a move or an archive: the task gets its former status and session back.
    Revert {
        status: Status,
        /// The session that held the task, and where it ran.
        holder: Actor,
        /// The task's `status_since` after the change to undo. Any other means that it is too late.
        if_status_since: Timestamp,
        /// The same for its `archived`.
        #[serde(default)]
        if_archived: bool,
    },
}
