//! What the page shows of all of a project's tasks, whatever its view.

use std::collections::BTreeSet;

use rusqlite::{Row, named_params};

use crate::agent::activity::Tokens;
use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::rows;
use crate::board::sqlite::transaction::Transaction;

#[derive(Default)]
pub struct Census {
    /// How many tasks are not archived, and their tokens.
    pub tasks: i64,
    pub tokens: Tokens,
    /// Everyone who owns a task or is assigned one.
    pub people: BTreeSet<String>,
    pub backlog_assignees: BTreeSet<String>,
}

impl Transaction<'_> {
    /// Reads each task once, since a large board takes a while for each pass.
    pub(super) fn census(&self) -> DbResult<Census> {
        let sql = "
            SELECT owner, assignee, archived, status = 'backlog',
                   input, output, cache_read, cache_write
            FROM tasks
            WHERE project = :project";
        let params = named_params! { ":project": self.project };
        let mut census = Census::default();
        rows::query_all(self.connection, sql, params, |row| census.add(row))?;
        Ok(census)
    }
}

impl Census {
    fn add(&mut self, row: &Row) -> rusqlite::Result<()> {
        let (owner, assignee) = (row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str_or_null()?);
        let (is_archived, is_in_backlog): (bool, bool) = (row.get(2)?, row.get(3)?);

        note(&mut self.people, Some(owner));
        note(&mut self.people, assignee);
        if is_archived {
            return Ok(());
        }
        note(
            &mut self.backlog_assignees,
            assignee.filter(|_| is_in_backlog),
        );
        self.tasks += 1;
        self.tokens = [self.tokens, rows::tokens(row, 4)?].into_iter().sum();
        Ok(())
    }
}

/// Copies a name only when it is new.
fn note(names: &mut BTreeSet<String>, name: Option<&str>) {
    if let Some(name) = name.filter(|it| !names.contains(*it)) {
        names.insert(name.to_owned());
    }
}
