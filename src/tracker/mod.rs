//! Reads the issues that another tracker has exported: GitHub's JSON, or CSV with a header.

mod columns;
mod github;
mod issue;
mod table;
#[cfg(test)]
mod tests;
mod warnings;
mod words;

use std::collections::HashMap;

use self::issue::Issue;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::board::limits;
use crate::board::model::TrackedTask;

pub const MAX_FILE_BYTES: usize = 16 << 20;

/// The tasks in a file, and what the user should know about how they were read.
#[derive(Debug)]
pub struct Backlog {
    pub tasks: Vec<TrackedTask>,
    pub warnings: Vec<String>,
}

/// Reads a whole file. One bad issue is an error, which names it.
pub fn read(text: &str) -> Result<Backlog> {
    if text.trim().is_empty() {
        return Err(Error::invalid("stdin is empty"));
    }

    let mut warnings = Vec::new();
    let mut issues = if is_json(text) {
        github::issues(text)?
    } else {
        table::issues(text, &mut warnings)?
    };

    let pull_requests = issues.extract_if(.., |issue| issue.stands_for_pull_request());
    let pull_requests = pull_requests.count();
    if pull_requests > 0 {
        let count = text::count(pull_requests, "pull request");
        warnings.push(format!("left out {count}"));
    }
    limits::check_tracked_task_count(issues.len())?;
    name_links_by_ref(&mut issues);

    let tasks = issues.iter().map(Issue::to_task);
    let tasks = tasks.collect::<Result<Vec<_>>>()?;
    warnings.extend(warnings::about(&issues, &tasks));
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

/// A board knows an issue only by its ref, while a link may use another of its keys.
fn name_links_by_ref(issues: &mut [Issue]) {
    let mut references = HashMap::new();
    for issue in &*issues {
        for key in &issue.other_keys {
            references.insert(key.to_lowercase(), issue.reference.clone());
        }
    }
    for issue in &*issues {
        references.remove(&issue.reference.to_lowercase());
    }

    for issue in issues {
        for link in issue.blocked_by.iter_mut().chain(&mut issue.blocks) {
            if let Some(reference) = references.get(&link.to_lowercase()) {
                link.clone_from(reference);
            }
        }
    }
}
