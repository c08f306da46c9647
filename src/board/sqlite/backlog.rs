//! Fills the backlog from another tracker, and says which of its tasks comes next.

use std::collections::HashSet;

use rusqlite::named_params;

use super::error::DbResult;
use super::queries::OPEN_WAITS;
use super::rows;
use super::transaction::Transaction;
use crate::base::error::Error;
use crate::board::model::{Actor, Task, TrackedTask, TrackerImport};
use crate::board::{limits, rules};

impl Transaction<'_> {
    /// The first `limit` backlog tasks that the actor may claim: by priority, then the oldest.
    pub fn claimable_tasks(&self, actor: &Actor, limit: usize) -> DbResult<Vec<Task>> {
        let clauses = format!(
            "status = 'backlog'
               AND archived = 0
               AND (assignee IS NULL OR is_same_name(assignee, :user))
               AND NOT EXISTS (SELECT 1 FROM {OPEN_WAITS})
             ORDER BY priority, number
             LIMIT {limit}"
        );
        let params = named_params! { ":project": self.project, ":user": actor.user };
        self.select_few_tasks(&clauses, params)
    }

    /// The number of the task that `claim` takes if it is given none.
    pub fn next_to_claim(&self, actor: &Actor) -> DbResult<i64> {
        if let Some(task) = self.claimable_tasks(actor, 1)?.pop() {
            return Ok(task.number);
        }

        let sql = "
            SELECT EXISTS (
                SELECT 1 FROM tasks WHERE project = :project AND status = 'backlog' AND archived = 0
            )";
        let error = if self.query_number(sql, named_params! { ":project": self.project })? == 0 {
            Error::refused("the backlog is empty")
                .hint("create a task with `workban task create \"Short title\" --start`")
        } else {
            Error::refused("each backlog task waits for another, or is assigned to someone else")
                .hint("see `workban task list --status backlog`")
        };
        Err(error.into())
    }

    pub fn add_tracked(&self, tasks: &[TrackedTask], actor: &Actor) -> DbResult<TrackerImport> {
        limits::check_tracked_task_count(tasks.len())?;
        let mut known_references = self.references()?;

        let mut result = TrackerImport::default();
        for (index, tracked) in tasks.iter().enumerate() {
            let number = self.next_task_number()?;
            let mut update = rules::create(number, &tracked.as_new_task(), actor, self.now)
                .map_err(|error| Error::invalid(format!("item {}", index + 1)).because(error))?;
            update.task.status = tracked.status.into();

            if let Some(reference) = &update.task.reference
                && !known_references.insert(reference.to_lowercase())
            {
                result.skipped += 1;
                continue;
            }
            self.store(&update)?;
            result.created.push(number);
        }
        Ok(result)
    }

    /// The `ref` of every task, in lower case. Archived tasks count, so that they do not return.
    fn references(&self) -> DbResult<HashSet<String>> {
        let sql = "SELECT ref FROM tasks WHERE project = :project AND ref IS NOT NULL";
        let params = named_params! { ":project": self.project };
        let references: Vec<String> =
            rows::query_all(self.connection, sql, params, |row| row.get(0))?;
        Ok(references.iter().map(|it| it.to_lowercase()).collect())
    }
}
