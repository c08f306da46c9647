//! The board as the page shows it.

use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use serde::Serialize;

use super::Project;
use super::database::Attempt;
use super::queries::Detail;
use crate::board::model::{Status, Task};

#[derive(Debug, Serialize)]
pub struct Columns {
    /// Grows with every change of the project.
    pub revision: i64,
    /// The board's clock, from which ages count.
    pub now: Timestamp,
    #[serde(rename = "columns")]
    pub each: Vec<Column>,
}

#[derive(Debug, Serialize)]
pub struct Column {
    pub status: Status,
    pub total: i64,
    /// The first of them, without descriptions.
    pub tasks: Vec<Task>,
}

impl Project<'_> {
    /// `None` if the board is still at `known_revision`.
    pub fn columns(&self, known_revision: Option<i64>, most: usize) -> Attempt<Option<Columns>> {
        let mut revision = self.db.prepare_cached("SELECT revision FROM projects WHERE name = ?1")?;
        let revision = revision.query_row([self.name], |row| row.get(0)).optional()?.unwrap_or(0);
        if known_revision == Some(revision) {
            return Ok(None);
        }
        let column = |status: Status| {
            let order = match status {
                Status::Backlog => "number",
                Status::InProgress => "state IS NOT 'needs-approval', status_since DESC",
                _ => "status_since DESC",
            };
            let mut count = self.db.prepare_cached("SELECT count(*) FROM tasks WHERE project = ?1 AND status = ?2")?;
            let total = count.query_row([self.name, status.name()], |row| row.get(0))?;
            let condition = format!("status = ?2 ORDER BY {order} LIMIT {most}");
            Ok(Column {
                status,
                total,
                tasks: self.select(Detail::Card, &condition, params![self.name, status.name()])?,
            })
        };
        Ok(Some(Columns {
            revision,
            now: self.now,
            each: Status::ALL.into_iter().map(column).collect::<Attempt<_>>()?,
        }))
    }
}
