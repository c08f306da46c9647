//! The context in which the board's SQL runs: one project, within one transaction.

use jiff::Timestamp;
use rusqlite::{Connection, named_params};

use super::error::DbResult;
use super::rows::{self, Params};
use super::schema;

#[derive(Clone, Copy)]
pub struct Transaction<'a> {
    pub connection: &'a Connection,
    /// The project's name. Every table has a `project` column, and every statement filters on it.
    pub project: &'a str,
    /// The board's clock, read once, so that all rows of one change carry the same time.
    pub now: Timestamp,
}

impl Transaction<'_> {
    /// Runs a statement that returns no rows.
    pub fn execute(&self, sql: &str, params: Params) -> DbResult<()> {
        self.connection.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    /// Runs a query that always returns exactly one number, such as a count.
    pub fn query_number(&self, sql: &str, params: Params) -> DbResult<i64> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement.query_row(params, |row| row.get(0))?)
    }

    /// Returns what follows `FROM` to read `table` through `index`.
    ///
    /// A board that is not migrated yet is read through views, for which SQLite picks the index.
    pub fn through_index(&self, table: &str, index: &str) -> DbResult<String> {
        if schema::version(self.connection)? < schema::CURRENT {
            return Ok(table.to_owned());
        }
        Ok(format!("{table} INDEXED BY {index}"))
    }

    /// How many writes the project has had. An open page reloads only when this has changed.
    pub fn revision(&self) -> DbResult<i64> {
        let sql = "SELECT revision FROM projects WHERE name = :project";
        let params = named_params! { ":project": self.project };
        let revision = rows::query_first(self.connection, sql, params, |row| row.get(0))?;
        Ok(revision.unwrap_or(0))
    }

    /// Counts one more write. The first one creates the project.
    pub fn advance_revision(&self) -> DbResult<()> {
        let sql = "
            INSERT INTO projects (name, revision)
            VALUES (:project, 1)
            ON CONFLICT DO UPDATE SET revision = revision + 1";
        self.execute(sql, named_params! { ":project": self.project })
    }
}
