//! Adds the issues of another tracker to the board, and keeps their tasks in step with them.

mod graph;
mod links;
mod matching;

use std::borrow::Borrow;
use std::collections::BTreeSet;

use rusqlite::named_params;

use self::links::Links;
use self::matching::{Match, Matches};
use super::error::DbResult;
use super::transaction::Transaction;
use crate::base::error::Error;
use crate::base::text;
use crate::board::model::{Actor, Change, Edit, Status, Task, TrackedTask, TrackerImport};
use crate::board::{limits, rules};

impl Transaction<'_> {
    /// Adds the issues that the board lacks. With `update`, it also changes the tasks that differ.
    pub fn add_tracked(
        &self,
        issues: &[TrackedTask],
        update: bool,
        actor: &Actor,
    ) -> DbResult<TrackerImport> {
        limits::check_tracked_task_count(issues.len())?;
        for (index, issue) in issues.iter().enumerate() {
            limits::check_tracked_task(issue)
                .map_err(|error| Error::invalid(format!("item {}", index + 1)).because(error))?;
        }

        let matches = Matches::find(self, issues)?;
        let mut result = TrackerImport::default();
        let mut differing = BTreeSet::new();
        let mut dropped = BTreeSet::new();
        let mut running = Vec::new();
        let mut ambiguous = Vec::new();

        for &(issue, found) in &matches.issues {
            match found {
                Match::Known(number) => {
                    let task = self.task(number)?;
                    let mut changes = Vec::from_iter(edit_to_match(&task, issue));
                    match ending(&task, issue) {
                        Some(_) if self.is_running(&task)? => running.push(number.to_string()),
                        ending => changes.extend(ending),
                    }

                    if !changes.is_empty() {
                        differing.insert(number);
                    }
                    if update && self.change_in_turn(task, &changes, actor)?.archived {
                        dropped.insert(number);
                    }
                }
                Match::Ambiguous => ambiguous.extend(issue.reference.as_deref()),
                Match::Archived => result.archived += 1,
                Match::New(_) | Match::Skipped => {}
            }
        }

        // This comes first, since a wait that ends may make room for a link.
        self.end_waits_for(&dropped, actor)?;
        let mut links = Links::find(self, &matches, update)?;
        for &(issue, found) in &matches.issues {
            if let Match::New(number) = found {
                self.create_tracked(number, issue, links.take(number), actor)?;
                result.created.push(number);
            }
        }
        for (&number, awaited) in &links.waits {
            differing.insert(number);
            if update {
                self.wait_for_blockers(number, awaited, actor)?;
            }
        }

        result.skipped = issues.len() - result.created.len() - result.archived;
        if update {
            // A link can also change a task whose issue is not among these.
            let is_updated = |found| matches!(found, Match::Known(it) if differing.contains(&it));
            result.skipped -= matches.issues.iter().filter(|it| is_updated(it.1)).count();
            result.updated.extend(differing);
        } else {
            result.differing.extend(differing);
        }

        result.warnings = links.warnings;
        result.warnings.extend(warning(
            "a running task keeps its status, although its issue is closed or archived",
            &running,
        ));
        result.warnings.extend(warning(
            "an issue whose ref several tasks have is skipped",
            &ambiguous,
        ));
        Ok(result)
    }

    fn create_tracked(
        &self,
        number: i64,
        issue: &TrackedTask,
        after: Vec<i64>,
        actor: &Actor,
    ) -> DbResult<()> {
        let Some(new) = issue.as_new_task(after) else {
            let reference = issue.reference.as_deref().unwrap_or_default();
            let message = format!("{reference} is not on the board, and has no title");
            let hint = "export the issues with a column `Summary` or `Title`";
            let error = Error::invalid(message).hint(hint);
            return Err(error.hint("nothing was imported").into());
        };

        let mut update = rules::create(number, &new, actor, self.now)?;
        update.task.status = issue.status.unwrap_or(Status::Backlog).into();
        self.store(&update)?;
        self.insert_waits(number, &new.after)
    }

    fn change_in_turn(&self, mut task: Task, changes: &[Change], actor: &Actor) -> DbResult<Task> {
        for change in changes {
            task = self.change(&task, change, actor)?;
        }
        Ok(task)
    }

    /// Ends the waits for tasks whose issues the tracker has dropped, since they will never be Done.
    fn end_waits_for(&self, dropped: &BTreeSet<i64>, actor: &Actor) -> DbResult<()> {
        for (number, awaited) in self.all_waits()? {
            if dropped.contains(&awaited) {
                let edit = Change::Edit(Edit {
                    not_after: vec![awaited],
                    ..Edit::default()
                });
                self.change(&self.task(number)?, &edit, actor)?;
            }
        }
        Ok(())
    }

    /// As an edit that adds waits. [`Links`] has ruled out cycles, which is slow for one at a time.
    fn wait_for_blockers(&self, number: i64, awaited: &[i64], actor: &Actor) -> DbResult<()> {
        let edit = Change::Edit(Edit {
            after: awaited.to_vec(),
            ..Edit::default()
        });
        if let Some(update) = rules::apply(&self.task(number)?, None, &edit, actor, self.now)? {
            self.store(&update)?;
        }
        self.insert_waits(number, awaited)
    }

    /// A task does not run once its session has ended, nor if it is In Progress only because its
    /// issue was when it was imported.
    fn is_running(&self, task: &Task) -> DbResult<bool> {
        if task.status != Status::InProgress {
            return Ok(false);
        }
        if task.session.is_some() {
            return self.is_held(task);
        }
        let sql = "
            SELECT EXISTS (
                SELECT 1 FROM events
                WHERE project = :project AND task = :task AND kind IN ('started', 'moved', 'restored')
            )";
        let params = named_params! { ":project": self.project, ":task": task.number };
        Ok(self.query_number(sql, params)? != 0)
    }
}

/// The edit that gives a task its issue's title, description and priority, if any of them differs.
fn edit_to_match(task: &Task, issue: &TrackedTask) -> Option<Change> {
    let title = issue.title.clone().filter(|it| it.trim() != task.title);
    let description = issue.description.clone();
    let description = description.filter(|it| *it != task.description);
    let priority = issue.priority.filter(|&it| task.priority != it);

    let differs = title.is_some() || description.is_some() || priority.is_some();
    differs.then(|| {
        Change::Edit(Edit {
            title,
            description,
            priority,
            ..Edit::default()
        })
    })
}

/// The change that ends a task whose issue is closed or archived.
///
/// Nothing is reopened: a task is often Done before its issue is closed.
fn ending(task: &Task, issue: &TrackedTask) -> Option<Change> {
    if task.status == Status::Done {
        return None;
    }
    match issue.status {
        Some(status @ Status::Done) => Some(Change::Move { status }),
        _ => issue.archived.then_some(Change::Archive { undo: false }),
    }
}

fn warning(notice: &str, names: &[impl Borrow<str>]) -> Option<String> {
    (!names.is_empty()).then(|| format!("{notice}: {}", text::listed(names)))
}
