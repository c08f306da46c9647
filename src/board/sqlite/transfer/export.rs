//! Writes a project as an export.

use std::fmt::Write;

use rusqlite::named_params;
use serde_json::Value;

use super::format::{END_TYPE, FORMAT, HEADER_TYPE, TABLES, Table};
use crate::base::error::Result;
use crate::board::spool::{Export, Spool};
use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::schema;
use crate::board::sqlite::transaction::Transaction;

impl Transaction<'_> {
    pub fn export(&self, spool: Spool) -> DbResult<Export> {
        // The export of a newer board would lack what that version added, and still look whole.
        schema::check_known(schema::version(self.connection)?)?;

        let mut lines = JsonLines {
            spool,
            line: String::new(),
        };

        lines.begin_line(HEADER_TYPE);
        lines.add_field("format", &Value::from(FORMAT));
        lines.end_line()?;

        let mut record_count = 0;
        for table in TABLES {
            record_count += self.export_table(table, &mut lines)?;
        }

        lines.begin_line(END_TYPE);
        lines.add_field("records", &Value::from(record_count));
        lines.end_line()?;

        Ok(lines.spool.finish()?)
    }

    /// Writes one record for each of the project's rows in `table`, and returns their number.
    fn export_table(&self, table: &Table, lines: &mut JsonLines) -> DbResult<usize> {
        // With a limit, even none, SQLite sorts in a temporary table. Its usual sorter would map
        // all of the rows into memory.
        let sql = format!(
            "SELECT {columns} FROM {table} WHERE {rows} ORDER BY {order} LIMIT -1",
            rows = table.exported_rows,
            columns = table.column_list(),
            table = table.name,
            order = table.order_by,
        );
        let mut statement = self.connection.prepare(&sql)?;
        let mut rows = statement.query(named_params! { ":project": self.project })?;

        let mut record_count = 0;
        while let Some(row) = rows.next()? {
            lines.begin_line(table.record_type);
            for (column, field) in table.fields.iter().enumerate() {
                let value = field.to_json(row.get(column)?);
                if field.is_always_written || !value.is_null() {
                    lines.add_field(field.name, &value);
                }
            }
            lines.end_line()?;
            record_count += 1;
        }
        Ok(record_count)
    }
}

/// Builds JSON Lines field by field, because a `serde_json` object would sort the fields by name.
///
/// Types and field names are this module's own constants, and need no escaping.
struct JsonLines {
    spool: Spool,
    line: String,
}

impl JsonLines {
    fn begin_line(&mut self, record_type: &str) {
        self.line.clear();
        write!(self.line, r#"{{"type":"{record_type}""#).expect("writing to a string cannot fail");
    }

    fn add_field(&mut self, name: &str, value: &Value) {
        write!(self.line, r#","{name}":{value}"#).expect("writing to a string cannot fail");
    }

    fn end_line(&mut self) -> Result<()> {
        self.line.push_str("}\n");
        self.spool.append(self.line.as_bytes())
    }
}
