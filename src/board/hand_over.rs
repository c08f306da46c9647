//! What becomes of a user's open tasks when another user takes them over.

use jiff::Timestamp;

use super::model::{Actor, HandOver, Status, Task, is_same_name};
use super::rules::{self, Update};
use super::{fields, limits};
use crate::base::error::{Error, Result};

impl HandOver {
    /// Returns the request with the names as they are stored.
    pub fn checked(&self) -> Result<Self> {
        let (from, to) = (self.from.trim(), self.to.trim());
        limits::check_user_name(from)?;
        limits::check_user_name(to)?;
        if is_same_name(from, to) {
            return Err(Error::invalid(format!("{from} and {to} are one user")));
        }

        Ok(Self {
            from: from.to_owned(),
            to: to.to_owned(),
        })
    }

    pub fn is_from_owner_of(&self, task: &Task) -> bool {
        is_same_name(&task.owner, &self.from)
    }

    /// Puts the new user in the former one's place. Returns `None` if that changes nothing.
    ///
    /// The status stays. While a session that has not ended holds the task, so do the session and the
    /// owner, so that no agent is stopped in the middle of its work. One that has ended lets go, or
    /// it could be resumed to work on another's task.
    pub fn apply(
        &self,
        before: &Task,
        is_held: bool,
        actor: &Actor,
        now: Timestamp,
    ) -> Option<Update> {
        let is_owner = self.is_from_owner_of(before);
        let is_meant_to_do_it = match &before.assignee {
            Some(assignee) => is_same_name(assignee, &self.from),
            // To have put a task into the backlog does not keep it from anyone's claim.
            None => is_owner && before.status != Status::Backlog,
        };

        let mut task = before.clone();
        if is_meant_to_do_it {
            task.assignee = Some(self.to.clone());
        }
        if is_owner && !is_held {
            task.owner.clone_from(&self.to);
            task.session = None;
            task.client = None;
        }
        if task == *before {
            return None;
        }

        let details = fields::describe_changes(before, &task);
        let event = rules::history_entry("edited", details, actor, now);
        Some(Update { task, event })
    }
}
