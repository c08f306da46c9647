//! What an edit does to a task's fields.

use super::limits;
use super::model::{Edit, Task};
use crate::base::error::{Error, Result};
use crate::base::text;

/// Replaces the given fields. Returns their old and new values as text, for the history.
pub fn apply(task: &mut Task, edit: &Edit) -> Result<String> {
    limits::check_edit(edit)?;
    let before = task.clone();

    if let Some(title) = &edit.title {
        title.trim().clone_into(&mut task.title);
    }
    if let Some(description) = &edit.description {
        task.description.clone_from(description);
    }
    if let Some(priority) = edit.priority {
        task.priority = priority.into();
    }
    if let Some(assignee) = &edit.assignee {
        task.assignee = unless_blank(assignee);
    }
    if let Some(reference) = &edit.reference {
        task.reference = unless_blank(reference);
    }
    change_waits(task, edit)?;

    Ok(describe_changes(&before, task))
}

fn unless_blank(value: &str) -> Option<String> {
    let value = value.trim();
    (!value.is_empty()).then(|| value.to_owned())
}

fn change_waits(task: &mut Task, edit: &Edit) -> Result<()> {
    if let Some(number) = edit.after.iter().find(|it| edit.not_after.contains(it)) {
        let message = format!("a task cannot both wait and not wait for task {number}");
        return Err(Error::invalid(message));
    }

    task.after.retain(|number| !edit.not_after.contains(number));
    task.after.extend(&edit.after);
    task.after.sort_unstable();
    task.after.dedup();
    limits::check_wait_count(task.after.len())
}

/// Gives the old and the new value of each field that differs.
pub fn describe_changes(before: &Task, after: &Task) -> String {
    let mut changes = Vec::new();
    for ((field, old), (_, new)) in text_fields(before).into_iter().zip(text_fields(after)) {
        if old != new {
            let [old, new] = [old, new].map(quoted);
            changes.push(format!("the {field} was {old} and is now {new}"));
        }
    }

    if before.after != after.after {
        let [old, new] = [before, after].map(awaited);
        changes.push(format!("it waited for {old} and now waits for {new}"));
    }
    changes.join("; ")
}

fn quoted(value: &str) -> String {
    if value.is_empty() {
        return "empty".to_owned();
    }
    format!("\"{value}\"")
}

fn awaited(task: &Task) -> String {
    if task.after.is_empty() {
        return "no task".to_owned();
    }
    text::numbers(&task.after)
}

fn text_fields(task: &Task) -> [(&'static str, &str); 6] {
    [
        ("title", &task.title),
        ("description", &task.description),
        ("priority", task.priority.name()),
        ("assignee", task.assignee.as_deref().unwrap_or_default()),
        ("owner", &task.owner),
        ("ref", task.reference.as_deref().unwrap_or_default()),
    ]
}
