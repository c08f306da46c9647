//! Reads an export line by line, and checks each line. It does not touch the board.

use std::io::{BufRead, Read};

use rusqlite::types::Value as SqlValue;
use serde_json::Value;

use super::earlier;
use super::format::{END_TYPE, FORMAT, HEADER_TYPE, SESSIONS, SPENDS, TABLES, TASKS, Table, WAITS};
use super::links::{Cycle, Links};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::board::limits;
use crate::board::model::Status;
use crate::board::spool::{self, Export};
use crate::board::sqlite::error::{DbError, DbResult};

/// The longest line that a board can give is the edit of a description, with up to 800 KiB.
const MAX_LINE_BYTES: usize = 1 << 20;
/// How much of the export's own text an error repeats.
const MAX_QUOTED_BYTES: usize = 40;

// A batch is stored while other writers wait, so it has to be small.
const BATCH_STEPS: usize = 500;
const BATCH_BYTES: usize = 1 << 20;

/// One thing that an import does to the board.
pub enum Step {
    /// Stores a row. The values are in the order of the table's fields.
    Insert(&'static Table, Vec<SqlValue>),
    /// Works out a task's token totals. These steps come last.
    SumTokens(i64),
}

/// How far the export has been read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    BeforeHeader,
    InRecords,
    AfterEnd,
    /// All lines have been read, and were found to be a whole board.
    Checked,
}

pub struct Reader {
    export: Export,
    stage: Stage,
    /// The format that the header names.
    format: i64,
    links: Links,
    line_number: i64,
    record_count: i64,
    pub task_count: i64,
}

impl Reader {
    pub fn new(export: Export) -> DbResult<Self> {
        Ok(Self {
            export,
            stage: Stage::BeforeHeader,
            format: FORMAT,
            links: Links::new()?,
            line_number: 0,
            record_count: 0,
            task_count: 0,
        })
    }

    /// Returns the next few steps. There are none only once the whole export has proved sound.
    pub fn next_batch(&mut self) -> DbResult<Vec<Step>> {
        let mut steps = Vec::new();
        let mut size = 0;

        while self.stage != Stage::Checked && steps.len() < BATCH_STEPS && size < BATCH_BYTES {
            let line = self.next_line()?;
            if line.is_empty() {
                self.check_whole()?;
                self.stage = Stage::Checked;
                continue;
            }

            match self.parse_line(&line) {
                Ok(Some(step)) => {
                    steps.push(step);
                    size += line.len();
                }
                Ok(None) => {}
                // A failure of the database is not the line's fault.
                Err(DbError::Rejected(error)) => return Err(at_line(self.line_number, error)),
                Err(error) => return Err(error),
            }
        }

        if steps.is_empty() {
            let tasks = self.links.take_tasks_with_spends(BATCH_STEPS)?;
            steps.extend(tasks.into_iter().map(Step::SumTokens));
        }
        Ok(steps)
    }

    /// Reads a line with its line break, so it is empty only at the end of the export.
    fn next_line(&mut self) -> Result<Vec<u8>> {
        self.line_number += 1;

        // Reading one byte more than the limit shows whether the line goes beyond it.
        let mut line = Vec::new();
        (&mut self.export.content)
            .take(MAX_LINE_BYTES as u64 + 1)
            .read_until(b'\n', &mut line)
            .map_err(spool::unreadable)?;
        Ok(line)
    }

    fn parse_line(&mut self, line: &[u8]) -> DbResult<Option<Step>> {
        if line.len() > MAX_LINE_BYTES {
            let message = format!("it is over the limit of {} MiB", MAX_LINE_BYTES >> 20);
            return Err(Error::invalid(message).into());
        }
        let Ok(line) = str::from_utf8(line) else {
            return Err(Error::invalid("the text is not valid UTF-8").into());
        };
        let line = text::without_bom(line).trim_end();
        if line.is_empty() {
            return Ok(None);
        }

        let mut record: Value = serde_json::from_str(line).map_err(|cause| {
            Error::invalid(format!("invalid JSON at column {}", cause.column()))
        })?;

        match self.stage {
            Stage::BeforeHeader => {
                self.format = format_of(&record)?;
                self.stage = Stage::InRecords;
            }
            Stage::InRecords if record["type"] == END_TYPE => {
                self.check_end(&record)?;
                self.stage = Stage::AfterEnd;
            }
            Stage::InRecords => {
                if self.format < FORMAT {
                    earlier::upgrade(&mut record, &self.links)?;
                }
                return self.parse_record(&record).map(Some);
            }
            Stage::AfterEnd | Stage::Checked => {
                return Err(Error::invalid("a record follows the `end` line").into());
            }
        }
        Ok(None)
    }

    fn check_end(&self, end: &Value) -> Result<()> {
        let read = self.record_count;
        let declared = &end["records"];
        if declared.as_i64() != Some(read) {
            let declared = text::one_line(&declared.to_string(), MAX_QUOTED_BYTES);
            let message = format!("{read} records were read, but `records` is {declared}");
            return Err(Error::invalid(message));
        }
        Ok(())
    }

    fn parse_record(&mut self, record: &Value) -> DbResult<Step> {
        let table = table_of(record)?;
        check_field_names(table, record)?;
        let values = field_values(table, record)?;

        if table.name == TASKS.name {
            check_agent(record)?;
            check_archived(record)?;
            self.task_count += 1;
        }
        if table.name == SESSIONS.name {
            check_state(record)?;
        }
        self.link(table, record)?;

        self.record_count += 1;
        Ok(Step::Insert(table, values))
    }

    /// Checks the task numbers of a record against the lines before, and notes what it adds.
    fn link(&self, table: &Table, record: &Value) -> DbResult<()> {
        // Only a task's record has this field.
        if let Some(number) = record["number"].as_i64()
            && !self.links.add_task(number)?
        {
            return Err(Error::invalid("this task stands twice").into());
        }

        let Some(task) = record["task"].as_i64() else {
            return Ok(());
        };
        self.check_known(task)?;

        if table.name == SPENDS.name {
            self.links.add_task_with_spends(task)?;
        }
        if table.name == WAITS.name
            && let Some(awaited) = record["awaited"].as_i64()
        {
            self.check_known(awaited)?;
            self.links.add_wait(task, awaited, self.line_number)?;
            limits::check_wait_count(self.links.wait_count(task)?)?;
        }
        Ok(())
    }

    fn check_known(&self, task: i64) -> DbResult<()> {
        if !self.links.has_task(task)? {
            let message = format!("task {task} is not among the lines before");
            return Err(Error::invalid(message).into());
        }
        Ok(())
    }

    /// Checks what no single line shows.
    fn check_whole(&self) -> DbResult<()> {
        if self.stage != Stage::AfterEnd {
            let message = "the export is empty or cut off: it has no `end` line";
            return Err(Error::invalid(message).into());
        }

        match self.links.find_cycle()? {
            Some(cycle) => Err(at_line(cycle.line_number, cycle_error(&cycle))),
            None => Ok(()),
        }
    }
}

fn at_line(line_number: i64, mut error: Error) -> DbError {
    error.message = format!("line {line_number} of the export: {}", error.message);
    error.into()
}

fn cycle_error(cycle: &Cycle) -> Error {
    let mut chain: Vec<String> = cycle.tasks.iter().map(i64::to_string).collect();
    if cycle.has_more {
        chain.push("…".to_owned());
    }
    chain.push(cycle.tasks[0].to_string());

    let chain = chain.join(" → ");
    Error::invalid(format!("tasks wait for each other in a cycle: {chain}"))
}

/// Returns the format that the header names, if that can be read.
fn format_of(header: &Value) -> Result<i64> {
    let format = match header["format"].as_i64() {
        Some(format) if header["type"] == HEADER_TYPE => format,
        _ => {
            let message = "this is not the first line of what `workban export` writes";
            return Err(Error::invalid(message));
        }
    };

    if !(1..=FORMAT).contains(&format) {
        let message =
            format!("it has format {format}, and this workban reads up to format {FORMAT}");
        return Err(Error::invalid(message).hint("run `workban update`"));
    }
    Ok(format)
}

fn table_of(record: &Value) -> Result<&'static Table> {
    for table in TABLES {
        if record["type"] == table.record_type {
            return Ok(table);
        }
    }
    Err(Error::invalid("an unknown `type`"))
}

/// Refuses a field that the table lacks, since ignoring it would lose data without a word.
fn check_field_names(table: &Table, record: &Value) -> Result<()> {
    let Value::Object(fields) = record else {
        return Ok(());
    };

    for name in fields.keys() {
        if name != "type" && !table.has_field(name) {
            let name = text::one_line(name, MAX_QUOTED_BYTES);
            let message = format!("a {} has no field `{name}`", table.record_type);
            return Err(Error::invalid(message));
        }
    }
    Ok(())
}

/// Refuses a `client` that runs no session.
fn check_agent(task: &Value) -> Result<()> {
    if !task["client"].is_null() && task["session"].is_null() {
        return Err(Error::invalid("a task with a `client` needs a `session`"));
    }
    Ok(())
}

/// Refuses a session's state without its times.
fn check_state(session: &Value) -> Result<()> {
    let lacks_a_time = session["since"].is_null() || session["reported_at"].is_null();
    if !session["state"].is_null() && lacks_a_time {
        let message = "a session with a `state` needs `since` and `reported_at`";
        return Err(Error::invalid(message));
    }
    Ok(())
}

/// Refuses a running task that is archived, which would be worked on out of sight.
fn check_archived(task: &Value) -> Result<()> {
    let status = task["status"].as_str().unwrap_or_default();
    if task["archived"] == true && status.parse() == Ok(Status::InProgress) {
        return Err(Error::invalid(
            "a task that is In Progress is not `archived`",
        ));
    }
    Ok(())
}

/// The values to store, in the order of the table's fields. A missing field counts as null.
fn field_values(table: &Table, record: &Value) -> Result<Vec<SqlValue>> {
    let mut values = Vec::new();
    for field in table.fields {
        let Some(value) = field.to_sql(&record[field.name]) else {
            let message = format!("`{}` must be {}", field.name, field.expectation());
            return Err(Error::invalid(message));
        };
        values.push(value);
    }
    Ok(values)
}
