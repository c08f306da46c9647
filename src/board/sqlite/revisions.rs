//! Makes a change only if the fields that it sets are as its sender last saw them.

use rusqlite::named_params;

use super::database::Access;
use super::error::DbResult;
use super::tasks::START;
use super::transaction::Transaction;
use super::{Database, SqliteBoard, rows};
use crate::base::error::{Error, Result};
use crate::board::Board;
use crate::board::model::{Actor, Change, Task};
use crate::board::revisions::{self, Conflict, Field, FieldChange};

impl<D: Database> SqliteBoard<D> {
    /// As [`Board::change`], unless a field that `change` sets has changed since the revision `seen`.
    pub fn change_as_seen(
        &self,
        number: i64,
        change: &Change,
        seen: Option<i64>,
        actor: &Actor,
    ) -> Result<Task> {
        self.run(Access::Write, |tx| {
            let task = tx.task(number)?;
            if let Some(seen) = seen {
                tx.check_seen(&task, change, seen, actor)?;
            }
            tx.change(&task, change, actor)
        })
    }

    /// The same for [`Board::claim`].
    pub fn claim_as_seen(
        &self,
        number: Option<i64>,
        seen: Option<i64>,
        actor: &Actor,
    ) -> Result<Task> {
        let Some(seen) = seen else {
            return self.claim(number, actor);
        };
        let Some(number) = number else {
            return Err(Error::invalid(
                "a claim with `if_revision` needs a `number`",
            ));
        };

        self.run(Access::Write, |tx| {
            tx.check_seen(&tx.task(number)?, &START, seen, actor)?;
            tx.claim(Some(number), actor)
        })
    }
}

impl Transaction<'_> {
    fn check_seen(&self, task: &Task, change: &Change, seen: i64, actor: &Actor) -> DbResult<()> {
        if seen < 0 {
            return Err(Error::invalid("`if_revision` is not negative").into());
        }
        let fields = revisions::fields_set_by(change, task, actor);
        if seen == task.revision || fields.is_empty() {
            return Ok(());
        }

        let mut conflicts = Vec::new();
        for field in fields {
            conflicts.extend(self.latest_change(task.number, field, seen)?);
        }
        if seen < task.revision && conflicts.is_empty() {
            return Ok(());
        }

        let task = task.clone();
        Err(Conflict { task, conflicts }.into_error().into())
    }

    /// Returns `None` if the field has not changed since the revision `seen`.
    fn latest_change(&self, task: i64, field: Field, seen: i64) -> DbResult<Option<FieldChange>> {
        let sql = "
            SELECT user, session, at
            FROM events
            WHERE project = :project AND task = :task AND revision > :seen
              AND instr(',' || fields || ',', ',' || :field || ',')
            ORDER BY id DESC
            LIMIT 1";
        let params = named_params! {
            ":project": self.project,
            ":task": task,
            ":seen": seen,
            ":field": field.name(),
        };
        rows::query_first(self.connection, sql, params, |row| {
            Ok(FieldChange {
                field: field.name(),
                user: row.get(0)?,
                session: row.get(1)?,
                at: rows::timestamp(row.get(2)?),
            })
        })
    }
}
