//! Says where the tasks of an import are less than the issues in its file.

use std::collections::{BTreeSet, HashMap};

use super::issue::Issue;
use super::words;
use crate::base::text;
use crate::board::model::{MAX_TEXT_BYTES, TrackedTask};

/// How much of an unknown value a warning shows.
const MAX_VALUE_BYTES: usize = 60;

/// `tasks` has the task that was made of each of `issues`.
pub fn about(issues: &[Issue], tasks: &[TrackedTask]) -> Vec<String> {
    let mut statuses = BTreeSet::new();
    let mut priorities = BTreeSet::new();
    let mut cut = Vec::new();
    let mut repeated = Vec::new();
    let mut first_with_reference = HashMap::new();
    let mut without_reference = 0;

    for (issue, task) in issues.iter().zip(tasks).filter(|(_, task)| !task.archived) {
        if task.status.is_none() {
            statuses.extend(quoted(&issue.status));
        }
        if task.priority.is_none() && !words::is_no_priority(&issue.priority) {
            priorities.extend(quoted(&issue.priority));
        }
        if issue.has_long_description() {
            cut.push(issue.name());
        }

        let Some(reference) = &task.reference else {
            without_reference += 1;
            continue;
        };
        let first = first_with_reference.entry(reference.to_lowercase());
        if *first.or_insert(task) != task {
            repeated.push(issue.place.clone());
        }
    }

    let cut_notice = format!("a description is cut to {} KiB", MAX_TEXT_BYTES >> 10);
    let mut warnings = Vec::new();
    for (notice, names) in [
        (
            "an unknown status counts as Backlog",
            Vec::from_iter(statuses),
        ),
        (
            "an unknown priority counts as normal",
            Vec::from_iter(priorities),
        ),
        (&cut_notice, cut),
        (
            "an issue with the ref of an earlier one is skipped",
            repeated,
        ),
    ] {
        if !names.is_empty() {
            warnings.push(format!("{notice}: {}", text::listed(&names)));
        }
    }

    if without_reference > 0 {
        warnings.push(format!(
            "{} without a key or URL would be added again by another import",
            text::count(without_reference, "task")
        ));
    }
    warnings
}

/// Returns `None` for a blank value.
pub fn quoted(value: &str) -> Option<String> {
    let value = text::one_line(value.trim(), MAX_VALUE_BYTES);
    (!value.is_empty()).then(|| format!("\"{value}\""))
}
