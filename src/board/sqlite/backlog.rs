//! Says which task of the backlog comes next.

use rusqlite::named_params;

use super::error::DbResult;
use super::queries::OPEN_WAITS;
use super::rows;
use super::transaction::Transaction;
use crate::base::error::Error;
use crate::board::model::{Actor, Task};

/// The clauses that choose the tasks which `:user` may claim, in the order in which `claim` takes them.
fn claim_order() -> String {
    format!(
        "status = 'backlog'
           AND archived = 0
           AND (assignee IS NULL OR is_same_name(assignee, :user))
           AND NOT EXISTS (SELECT 1 FROM {OPEN_WAITS})
         ORDER BY priority, number"
    )
}

impl Transaction<'_> {
    /// The first `limit` backlog tasks that the actor may claim: by priority, then the oldest.
    pub fn claimable_tasks(&self, actor: &Actor, limit: usize) -> DbResult<Vec<Task>> {
        let clauses = format!("{} LIMIT {limit}", claim_order());
        let params = named_params! { ":project": self.project, ":user": actor.user };
        self.select_few_tasks(&clauses, params)
    }

    /// The numbers of all such tasks. Without a user, they are those that anyone may claim.
    pub fn claimable_numbers(&self, user: Option<&str>) -> DbResult<Vec<i64>> {
        let clauses = claim_order();
        let sql = format!("SELECT number FROM tasks WHERE project = :project AND {clauses}");
        let params = named_params! { ":project": self.project, ":user": user };
        rows::query_all(self.connection, &sql, params, |row| row.get(0))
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
}
