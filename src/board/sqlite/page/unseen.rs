//! What the page has to know of the tasks that it has no cards for.

use std::collections::BTreeSet;

use rusqlite::named_params;

use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::rows;
use crate::board::sqlite::transaction::Transaction;

impl Transaction<'_> {
    /// The archived tasks that others still wait for.
    pub(super) fn archived_awaited(&self) -> DbResult<Vec<i64>> {
        let sql = "
            SELECT DISTINCT awaited
            FROM waits
            CROSS JOIN tasks ON tasks.project = waits.project AND tasks.number = waits.awaited
            WHERE waits.project = :project AND archived AND status != 'done'
            ORDER BY awaited";
        let params = named_params! { ":project": self.project };
        rows::query_all(self.connection, sql, params, |row| row.get(0))
    }

    /// The tasks that have `awaited` among those that they come after.
    pub(super) fn tasks_after(&self, awaited: i64) -> DbResult<BTreeSet<i64>> {
        let sql = "SELECT task FROM waits WHERE project = :project AND awaited = :awaited";
        let params = named_params! { ":project": self.project, ":awaited": awaited };
        let tasks = rows::query_all(self.connection, sql, params, |row| row.get(0))?;
        Ok(tasks.into_iter().collect())
    }
}
