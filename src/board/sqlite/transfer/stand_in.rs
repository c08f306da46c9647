//! Hides a project on a server while an import fills it in many transactions.
//!
//! An import begins by moving what the project holds to a second project, its stand-in. While the
//! stand-in exists, every other request about the project goes to it. They therefore see the board
//! as it was, and their reports are kept. The import ends by merging the stand-in back, which shows
//! all of its rows in one commit. If it fails, it deletes its rows first.
//!
//! A stand-in never has tasks, so it has few rows, and moving them is quick.

use rusqlite::{Connection, named_params};

use super::format::TABLES;
use crate::base::error::Error;
use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::rows;
use crate::board::sqlite::team::STAND_IN_PREFIX;
use crate::board::sqlite::transaction::Transaction;

/// How many rows one transaction deletes while other writers wait.
const DELETED_ROWS: usize = 500;

/// The name of the project that takes the place of `project`, if an import has not ended there.
pub fn stand_in_of(connection: &Connection, project: &str) -> DbResult<Option<String>> {
    let sql = "SELECT name FROM projects WHERE name = :name";
    let params = named_params! { ":name": stand_in_name(project) };
    rows::query_first(connection, sql, params, |row| row.get(0))
}

/// The projects in which an import has begun and not ended.
pub(super) fn hidden_projects(connection: &Connection) -> DbResult<Vec<String>> {
    let sql = "SELECT substr(name, 2) FROM projects WHERE substr(name, 1, 1) = :prefix";
    let params = named_params! { ":prefix": STAND_IN_PREFIX };
    rows::query_all(connection, sql, params, |row| row.get(0))
}

pub(super) fn import_is_running() -> Error {
    Error::refused("an import into this project has not finished")
        .hint("try again when it has; if it was cut off, run it again or restart the server")
}

fn stand_in_name(project: &str) -> String {
    format!("{STAND_IN_PREFIX}{project}")
}

impl Transaction<'_> {
    /// Fails a write that has given a stand-in a task, whose number the import may need.
    pub fn check_stand_in(&self) -> DbResult<()> {
        if self.has_tasks()? {
            return Err(import_is_running().into());
        }
        Ok(())
    }

    pub(super) fn hide_project(&self) -> DbResult<()> {
        self.check_has_no_tasks()?;

        let stand_in = stand_in_name(self.project);
        self.execute(
            "INSERT INTO projects (name, revision) VALUES (:name, :revision)",
            named_params! { ":name": stand_in, ":revision": self.revision()? },
        )?;
        self.move_rows(self.project, &stand_in)
    }

    /// Shows the project again, with the rows that it has now and those of its stand-in.
    pub(super) fn reveal_project(&self) -> DbResult<()> {
        let stand_in = stand_in_name(self.project);
        let of_stand_in = Transaction {
            project: &stand_in,
            ..*self
        };
        let days = of_stand_in.summed_days()?;
        self.move_rows(&stand_in, self.project)?;
        // Both may have had responses of one session and day.
        days.iter().try_for_each(|day| self.sum_day(day))?;

        // A project that nothing was written to does not come to exist.
        self.execute(
            "REPLACE INTO projects (name, revision)
             SELECT :project, revision FROM projects WHERE name = :stand_in AND revision > 0",
            named_params! { ":project": self.project, ":stand_in": stand_in },
        )?;
        self.execute(
            "DELETE FROM projects WHERE name = :stand_in",
            named_params! { ":stand_in": stand_in },
        )
    }

    /// Deletes a few of the rows that an import has stored. Returns false if none were left.
    pub(super) fn delete_some_rows(&self) -> DbResult<bool> {
        let exported = TABLES.iter().map(|table| (table.name, table.key));
        for (table, key) in exported.chain([("daily_sums", "day, session, part")]) {
            let sql = format!(
                "DELETE FROM {table}
                 WHERE (project, {key}) IN (
                     SELECT project, {key} FROM {table} WHERE project = :project
                     LIMIT {DELETED_ROWS}
                 )"
            );
            let mut statement = self.connection.prepare_cached(&sql)?;
            if statement.execute(named_params! { ":project": self.project })? > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves all rows to another project. Where that has one with the same key, it keeps its own.
    fn move_rows(&self, from: &str, to: &str) -> DbResult<()> {
        // These are more tables than an export has.
        let sql = "
            SELECT tables.name
            FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
            WHERE tables.type = 'table' AND columns.name = 'project'";
        let tables: Vec<String> = rows::query_all(self.connection, sql, &[], |row| row.get(0))?;

        for name in tables {
            self.execute(
                &format!("UPDATE OR IGNORE {name} SET project = :to WHERE project = :from"),
                named_params! { ":from": from, ":to": to },
            )?;
            self.execute(
                &format!("DELETE FROM {name} WHERE project = :from"),
                named_params! { ":from": from },
            )?;
        }
        Ok(())
    }
}
