//! Reads a database of version 1 in the form of the current schema.
//!
//! Each current table has one query that gives its rows from the old tables. A writer stores those
//! rows, which is the migration. A reader, who may have no right to write, puts the same queries
//! behind temporary views. So both see the same board.

use jiff::Timestamp;
use rusqlite::{Connection, named_params};

use super::error::DbResult;
use super::rows;
use super::schema::{self, Version};
use super::transaction::Transaction;

/// The tables of version 1.2. The earlier versions have some of them.
const OLD_TABLES: [&str; 12] = [
    "projects",
    "tasks",
    "waits",
    "events",
    "sessions",
    "clocks",
    "runs",
    "spends",
    "commits",
    "tokens",
    "request_keys",
    "schema_version",
];
/// A migration moves each old table aside under this prefix.
const MOVED_ASIDE: &str = "old_";

/// Lets `connection` be queried as if it had been migrated, until its transaction is rolled back.
///
/// SQLite looks for a name among the temporary objects first. No row is copied, the file is not
/// written, and queries still use its indexes. `model` is an empty database of the current version.
pub fn imitate(connection: &Connection, version: Version, model: &Connection) -> DbResult<()> {
    let old = OldTables {
        connection,
        version,
        prefix: "",
    };
    for table in names(model, "table")? {
        let query = old.query_for(&table, &columns(model, &table)?)?;
        connection.execute_batch(&format!("CREATE TEMP VIEW {table} AS {query}"))?;
    }
    Ok(())
}

/// Replaces the old tables with current ones that hold their rows.
pub fn migrate(connection: &Connection, version: Version) -> DbResult<()> {
    // The new indexes have the same names.
    for kind in ["trigger", "index"] {
        for name in names(connection, kind)? {
            connection.execute_batch(&format!(r#"DROP {kind} "{name}""#))?;
        }
    }
    let mut old_tables = names(connection, "table")?;
    old_tables.retain(|table| OLD_TABLES.contains(&table.as_str()));
    for table in &old_tables {
        connection.execute_batch(&format!(
            r#"ALTER TABLE "{table}" RENAME TO "{MOVED_ASIDE}{table}""#
        ))?;
    }
    connection.execute_batch(&format!(
        "CREATE INDEX old_events_by_task ON {MOVED_ASIDE}events (project, task);
         CREATE INDEX old_runs_by_session ON {MOVED_ASIDE}runs (project, session);"
    ))?;

    schema::create(connection)?;
    let old = OldTables {
        connection,
        version,
        prefix: MOVED_ASIDE,
    };
    for table in &old_tables {
        let columns = columns(connection, table)?;
        // The other old tables only hold what has become a column or is no longer needed.
        if !columns.is_empty() {
            let query = old.query_for(table, &columns)?;
            connection.execute_batch(&format!("INSERT INTO {table} {query}"))?;
        }
    }

    for table in &old_tables {
        connection.execute_batch(&format!(r#"DROP TABLE "{MOVED_ASIDE}{table}""#))?;
    }
    fill_daily_sums(connection)
}

fn fill_daily_sums(connection: &Connection) -> DbResult<()> {
    let sql = "SELECT DISTINCT project FROM spends";
    let projects: Vec<String> = rows::query_all(connection, sql, &[], |row| row.get(0))?;
    for project in &projects {
        let transaction = Transaction {
            connection,
            project,
            // Summing reads no clock.
            now: Timestamp::UNIX_EPOCH,
        };
        transaction.sum_all_days()?;
    }
    Ok(())
}

struct Column {
    name: String,
    /// The SQL of its default value.
    default: String,
}

struct OldTables<'a> {
    connection: &'a Connection,
    version: Version,
    /// What their names have in front.
    prefix: &'static str,
}

impl OldTables<'_> {
    /// Returns the query that gives the rows of a current table, which has `wanted` as its columns.
    fn query_for(&self, table: &str, wanted: &[Column]) -> DbResult<String> {
        let stored = columns(self.connection, &format!("{}{table}", self.prefix))?;

        let mut values = Vec::new();
        for Column { name, default } in wanted {
            let value = match self.derived(table, name) {
                Some(sql) if !stored.is_empty() => sql,
                _ if stored.iter().any(|column| column.name == *name) => format!(r#"old."{name}""#),
                _ => default.clone(),
            };
            values.push(format!(r#"{value} AS "{name}""#));
        }

        let values = values.join(", ");
        if stored.is_empty() {
            return Ok(format!("SELECT {values} WHERE false"));
        }
        Ok(format!("SELECT {values} FROM {} AS old", self.path(table)))
    }

    /// The SQL for a column that has to be worked out from the row `old` and from other tables.
    fn derived(&self, table: &str, column: &str) -> Option<String> {
        let [tasks, events, runs, clocks] =
            ["tasks", "events", "runs", "clocks"].map(|table| self.path(table));

        let sql = match (table, column) {
            ("tasks", "client") if self.version.minor == 0 => "old.agent".to_owned(),
            // 0.1.0 left `client` as it was when it bound or released a task of a later version.
            ("tasks", "client") => {
                "coalesce(old.agent, iif(old.session IS NULL, NULL, old.client))".to_owned()
            }
            ("sessions", "heard_at") if self.version.minor < 2 => {
                "max(old.since, old.reported_at)".to_owned()
            }
            ("sessions", "heard_at") => format!(
                "max(old.since, old.reported_at + coalesce(
                     (SELECT correction FROM {clocks}
                      WHERE project = old.project AND session = old.session),
                     0
                 ))"
            ),
            ("sessions" | "spends", "user") => format!(
                "(SELECT event.user
                  FROM {runs} AS run
                  CROSS JOIN {events} AS event
                    ON event.project = run.project AND event.task = run.task
                  WHERE run.project = old.project AND run.session = old.session
                    AND event.session = old.session AND event.kind = 'started'
                  LIMIT 1)"
            ),
            // A response had the time of whichever of its lines was read first.
            ("spends", "any_time") => "1".to_owned(),
            ("runs", "chosen_at") => format!(
                "iif(
                     EXISTS (
                         SELECT 1 FROM {events}
                         WHERE project = old.project AND task = old.task AND at = old.started_at
                           AND kind IN ('moved', 'restored')
                     ),
                     NULL,
                     old.started_at
                 )"
            ),
            // Only a task that the session still holds can say where it ran.
            ("runs", "work_tree") => format!(
                "(SELECT work_tree FROM {tasks}
                  WHERE project = old.project AND number = old.task AND +session = old.session)"
            ),
            _ => return None,
        };
        Some(sql)
    }

    /// Names an old table so that no view of the same name is taken for it.
    fn path(&self, table: &str) -> String {
        format!("main.{}{table}", self.prefix)
    }
}

/// Lists the tables, indexes or triggers of a database, except for SQLite's own.
fn names(connection: &Connection, kind: &str) -> DbResult<Vec<String>> {
    let sql = "SELECT name FROM main.sqlite_schema WHERE type = :kind AND name NOT LIKE 'sqlite_%'";
    rows::query_all(connection, sql, named_params! { ":kind": kind }, |row| {
        row.get(0)
    })
}

/// Lists a table's columns in order. A table that does not exist has none.
fn columns(connection: &Connection, table: &str) -> DbResult<Vec<Column>> {
    let sql = "
        SELECT name, coalesce(dflt_value, 'NULL')
        FROM pragma_table_info(:table, 'main')
        ORDER BY cid";
    rows::query_all(connection, sql, named_params! { ":table": table }, |row| {
        Ok(Column {
            name: row.get(0)?,
            default: row.get(1)?,
        })
    })
}
