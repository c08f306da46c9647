//! Keeps a change from replacing another that its sender has not seen.
//!
//! Each change of a task raises its revision, and notes which fields it changed. A change that names
//! the revision it was based on is refused if one of the fields that it sets has changed since.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use super::model::{Actor, Change, Edit, Status, Task};
use super::rules;
use crate::base::error::Error;

/// A field of a task that a change can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Title,
    Description,
    Priority,
    After,
    Assignee,
    Reference,
    Status,
    Owner,
    Session,
    Archived,
}

impl Field {
    /// The name that it has in a task's JSON. The board stores this name too.
    pub fn name(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::Description => "description",
            Self::Priority => "priority",
            Self::After => "after",
            Self::Assignee => "assignee",
            Self::Reference => "ref",
            Self::Status => "status",
            Self::Owner => "owner",
            Self::Session => "session",
            Self::Archived => "archived",
        }
    }
}

/// The fields in which two versions of a task differ.
pub fn changed_fields(old: &Task, new: &Task) -> Vec<Field> {
    those_that_apply(&[
        (Field::Title, old.title != new.title),
        (Field::Description, old.description != new.description),
        (Field::Priority, old.priority != new.priority),
        (Field::After, old.after != new.after),
        (Field::Assignee, old.assignee != new.assignee),
        (Field::Reference, old.reference != new.reference),
        (Field::Status, old.status != new.status),
        (Field::Owner, old.owner != new.owner),
        (Field::Session, old.session != new.session),
        (Field::Archived, old.archived != new.archived),
    ])
}

/// The fields that `change` sets in `task`, even if to the value that they have.
///
/// `archived` also counts where it stands in the way, so that the sender learns who archived the task.
pub fn fields_set_by(change: &Change, task: &Task, actor: &Actor) -> Vec<Field> {
    match change {
        Change::Comment { .. } => Vec::new(),
        Change::Edit(edit) => fields_given(edit),
        Change::Move { status } if !rules::starts_for_session(change, actor) => {
            those_that_apply(&[
                (Field::Status, true),
                (Field::Session, rules::releases_session(task, *status)),
                (Field::Archived, task.archived),
            ])
        }
        Change::Start { .. } | Change::Move { .. } => those_that_apply(&[
            (Field::Status, true),
            (Field::Owner, true),
            (Field::Session, true),
            (Field::Archived, task.archived),
        ]),
        Change::Archive { undo } => those_that_apply(&[
            (Field::Status, !undo && task.status == Status::InProgress),
            (Field::Archived, true),
        ]),
        Change::Revert { .. } => vec![Field::Status, Field::Session, Field::Archived],
    }
}

fn fields_given(edit: &Edit) -> Vec<Field> {
    let sets_waits = !edit.after.is_empty() || !edit.not_after.is_empty();
    those_that_apply(&[
        (Field::Title, edit.title.is_some()),
        (Field::Description, edit.description.is_some()),
        (Field::Priority, edit.priority.is_some()),
        (Field::After, sets_waits),
        (Field::Assignee, edit.assignee.is_some()),
        (Field::Reference, edit.reference.is_some()),
    ])
}

fn those_that_apply(fields: &[(Field, bool)]) -> Vec<Field> {
    let applying = fields.iter().filter(|(_, applies)| *applies);
    applying.map(|(field, _)| *field).collect()
}

/// The latest change of one field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FieldChange {
    pub field: &'static str,
    pub user: String,
    pub session: Option<String>,
    pub at: Timestamp,
}

/// What the sender of a refused change has not seen. It is the source of the refusal's error.
#[derive(Clone, Debug, Serialize)]
pub struct Conflict {
    pub task: Task,
    /// It is empty if the task never had the sender's revision, as after a backup was restored.
    pub conflicts: Vec<FieldChange>,
}

impl Conflict {
    pub fn into_error(self) -> Error {
        let revision = self.task.revision;
        let hint =
            format!("to replace what it has now, send it again with `if_revision` {revision}");
        Error::refused(self.to_string())
            .hint(hint)
            .with_source(self)
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.task.number;
        if self.conflicts.is_empty() {
            return write!(f, "task {number} has never had that revision");
        }

        let mut changes = Vec::new();
        for FieldChange { field, user, .. } in &self.conflicts {
            changes.push(format!("`{field}` by {user}"));
        }
        write!(f, "task {number} was changed since: {}", changes.join(", "))
    }
}

impl std::error::Error for Conflict {}
