//! Stores the records of an export in an empty project.

use std::iter;

use rusqlite::types::Value as SqlValue;
use rusqlite::{ToSql, named_params, params_from_iter};

use super::format::Table;
use super::reader::{Reader, Step};
use crate::base::error::Error;
use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::transaction::Transaction;

pub const NOTHING_IMPORTED: &str = "nothing was imported";

impl Transaction<'_> {
    /// Stores all that `reader` has. A bad line fails the transaction, which takes back the rest.
    pub fn import(&self, reader: &mut Reader) -> DbResult<()> {
        self.check_has_no_tasks()?;
        loop {
            let steps = reader
                .next_batch()
                .map_err(|error| super::explain(error).hint(NOTHING_IMPORTED))?;
            if steps.is_empty() {
                return self.sum_all_days();
            }
            self.carry_out(&steps)?;
        }
    }

    pub(super) fn check_has_no_tasks(&self) -> DbResult<()> {
        if self.has_tasks()? {
            let error = Error::invalid("this project has tasks already");
            return Err(error.hint("import only into an empty board").into());
        }
        Ok(())
    }

    pub(super) fn has_tasks(&self) -> DbResult<bool> {
        let sql = "SELECT 1 FROM tasks WHERE project = :project";
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement.exists(named_params! { ":project": self.project })?)
    }

    pub(super) fn carry_out(&self, steps: &[Step]) -> DbResult<()> {
        for step in steps {
            match step {
                Step::Insert(table, values) => self.insert_record(table, values)?,
                Step::SumTokens(task) => self.sum_tokens_of([*task])?,
            }
        }
        Ok(())
    }

    fn insert_record(&self, table: &Table, values: &[SqlValue]) -> DbResult<()> {
        // A board without tasks may already hold sessions' reports, which the export's replace.
        let sql = format!(
            "REPLACE INTO {table} (project, {columns}) VALUES (?{placeholders})",
            table = table.name,
            columns = table.column_list(),
            placeholders = ", ?".repeat(values.len()),
        );

        let project: &dyn ToSql = &self.project;
        let values = values.iter().map(|value| value as &dyn ToSql);
        let params = params_from_iter(iter::once(project).chain(values));

        self.connection.prepare_cached(&sql)?.execute(params)?;
        Ok(())
    }
}
