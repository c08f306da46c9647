//! Reads the issues that another tracker has exported: GitHub's JSON, or CSV with a header.

mod github;
mod table;
#[cfg(test)]
mod tests;
mod words;

use std::collections::{BTreeSet, HashMap};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::board::limits;
use crate::board::model::{Priority, Status, TrackedTask};

pub const MAX_FILE_BYTES: usize = 16 << 20;
/// How many unknown values a warning names, and how much of each.
const MAX_NAMED_VALUES: usize = 5;
const MAX_VALUE_BYTES: usize = 60;

/// The tasks in a file, and what the user should know about how they were read.
#[derive(Debug)]
pub struct Backlog {
    pub tasks: Vec<TrackedTask>,
    pub warnings: Vec<String>,
}

/// One issue in the tracker's own words. A field that the file lacks is empty.
#[derive(Default)]
struct Issue {
    /// Where it is in the file, such as "line 3".
    place: String,
    title: String,
    description: String,
    reference: String,
    status: String,
    /// The group that the tracker has put the status in. It decides where the status is unknown.
    status_category: String,
    priority: String,
}

/// Reads a whole file. One bad issue is an error, which names it.
pub fn read(text: &str) -> Result<Backlog> {
    if text.trim().is_empty() {
        return Err(Error::invalid("stdin is empty"));
    }

    let issues = if is_json(text) {
        github::issues(text)?
    } else {
        table::issues(text)?
    };
    limits::check_tracked_task_count(issues.len())?;

    let mut unknown = UnknownValues::default();
    let mut tasks = Vec::new();
    for issue in &issues {
        tasks.push(issue.to_task(&mut unknown)?);
    }

    let mut warnings = unknown.warnings();
    warnings.extend(repeated_references(&issues, &tasks));
    let without_reference = tasks.iter().filter(|it| it.reference.is_none()).count();
    if without_reference > 0 {
        warnings.push(format!(
            "{} without a key or URL would be added again by another import",
            text::count(without_reference, "task")
        ));
    }
    Ok(Backlog { tasks, warnings })
}

/// A title above a table may start with a bracket too, as in `[SHOP] Export`.
fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    match text.strip_prefix('[') {
        Some(rest) => !rest.starts_with(char::is_alphabetic),
        None => text.starts_with('{'),
    }
}

/// Warns of the issues that the board will skip although they differ from the first with their ref.
fn repeated_references(issues: &[Issue], tasks: &[TrackedTask]) -> Option<String> {
    let mut first_with_reference = HashMap::new();
    let mut places = Vec::new();
    for (issue, task) in issues.iter().zip(tasks) {
        if let Some(reference) = &task.reference
            && *first_with_reference
                .entry(reference.to_lowercase())
                .or_insert(task)
                != task
        {
            places.push(issue.place.as_str());
        }
    }

    if places.len() > MAX_NAMED_VALUES {
        places.truncate(MAX_NAMED_VALUES);
        places.push("…");
    }
    let places = places.join(", ");
    (!places.is_empty())
        .then(|| format!("an issue with the ref of an earlier one is skipped: {places}"))
}

impl Issue {
    fn to_task(&self, unknown: &mut UnknownValues) -> Result<TrackedTask> {
        let status = words::status(&self.status).or_else(|| words::status(&self.status_category));
        if status.is_none() && !self.status.trim().is_empty() {
            unknown.statuses.insert(self.status.trim().to_owned());
        }

        let priority = words::priority(&self.priority);
        if priority.is_none() && !self.priority.trim().is_empty() {
            unknown.priorities.insert(self.priority.trim().to_owned());
        }

        let reference = self.reference.trim();
        let task = TrackedTask {
            title: self.title.trim().to_owned(),
            description: self.description.trim_end().replace("\r\n", "\n"),
            status: status.unwrap_or(Status::Backlog),
            priority: priority.unwrap_or(Priority::Normal),
            reference: (!reference.is_empty()).then(|| reference.to_owned()),
        };
        limits::check_edit(&task.as_new_task().as_edit()).map_err(|error| self.error(error))?;
        Ok(task)
    }

    fn error(&self, cause: Error) -> Error {
        let place = &self.place;
        let reference = text::one_line(self.reference.trim(), 2 * MAX_VALUE_BYTES);
        if reference.is_empty() {
            Error::invalid(place).because(cause)
        } else {
            Error::invalid(format!("{place} ({reference})")).because(cause)
        }
    }
}

/// The words in a file for which workban has no equivalent.
#[derive(Default)]
struct UnknownValues {
    statuses: BTreeSet<String>,
    priorities: BTreeSet<String>,
}

impl UnknownValues {
    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.statuses.is_empty() {
            let values = quoted(&self.statuses);
            warnings.push(format!("an unknown status counts as Backlog: {values}"));
        }
        if !self.priorities.is_empty() {
            let values = quoted(&self.priorities);
            warnings.push(format!("an unknown priority counts as normal: {values}"));
        }
        warnings
    }
}

fn quoted(values: &BTreeSet<String>) -> String {
    let mut named = Vec::new();
    for value in values.iter().take(MAX_NAMED_VALUES) {
        named.push(format!("\"{}\"", text::one_line(value, MAX_VALUE_BYTES)));
    }
    if values.len() > MAX_NAMED_VALUES {
        named.push("…".to_owned());
    }
    named.join(", ")
}
