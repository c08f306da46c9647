//! Answers the hooks: whether a session has a running task, and what a new session is told.
//!
//! An agent waits for these queries. Each uses an index and returns only a few rows, so it stays
//! fast on a board of any size.

use jiff::SignedDuration;
use rusqlite::named_params;

use super::error::DbResult;
use super::rows;
use super::transaction::Transaction;
use crate::board::model::{Actor, Briefing, Excerpt, MAX_HOOK_TASKS, Standing, Status, Task};

/// How many rows an excerpt fetches. The one row too many shows that there are more.
const EXCERPT_QUERY_LIMIT: usize = MAX_HOOK_TASKS + 1;
/// A briefing reminds the user of tasks that have been On Hold for this long.
const LONG_ON_HOLD: SignedDuration = SignedDuration::from_hours(3 * 24);

impl Transaction<'_> {
    pub fn standing(&self, actor: &Actor) -> DbResult<Standing> {
        // This is the usual case, and the guard then needs to know nothing else.
        if let Some(number) = self.running_task_number(actor)? {
            return Ok(Standing {
                running: Some(number),
                ..Standing::default()
            });
        }

        let mut parked = self.session_tasks(actor, Status::Testing)?;
        parked.extend(self.session_tasks(actor, Status::OnHold)?);

        Ok(Standing {
            running: None,
            parked: parked.into_iter().max_by_key(|task| task.status_since),
            parked_here: self.task_parked_here(actor)?,
            nearby: self.nearby_tasks(actor)?,
            unbound: self.unbound_tasks(actor)?,
            read_only: false,
        })
    }

    pub fn briefing(&self, actor: &Actor) -> DbResult<Briefing> {
        Ok(Briefing {
            read_only: false,
            own: self.session_tasks(actor, Status::InProgress)?,
            nearby: self.nearby_tasks(actor)?,
            unbound: self.unbound_tasks(actor)?,
            parked_here: self.task_parked_here(actor)?,
            running: excerpt(self.oldest_tasks(Status::InProgress, EXCERPT_QUERY_LIMIT)?),
            backlog: excerpt(self.claimable_tasks(actor, EXCERPT_QUERY_LIMIT)?),
            long_on_hold: excerpt(self.tasks_long_on_hold(actor)?),
        })
    }

    /// The number of any one task that the actor's session has In Progress.
    fn running_task_number(&self, actor: &Actor) -> DbResult<Option<i64>> {
        let sql = "
            SELECT number
            FROM tasks
            WHERE project = :project AND session = :session AND status = 'in-progress'
            LIMIT 1";
        let params = named_params! { ":project": self.project, ":session": actor.session };
        rows::query_first(self.connection, sql, params, |row| row.get(0))
    }

    /// The tasks of a status that the actor's session holds, latest first.
    fn session_tasks(&self, actor: &Actor, status: Status) -> DbResult<Vec<Task>> {
        let clauses = format!(
            "tasks.session = :session AND status = :status AND NOT archived
             ORDER BY status_since DESC
             LIMIT {MAX_HOOK_TASKS}"
        );
        let params = named_params! {
            ":project": self.project,
            ":session": actor.session,
            ":status": status.name(),
        };
        self.select_few_tasks(&clauses, params)
    }

    /// The user's running tasks that other sessions started in the actor's work tree, latest first.
    fn nearby_tasks(&self, actor: &Actor) -> DbResult<Vec<Task>> {
        let clauses = format!(
            "owner = :user
               AND status = 'in-progress'
               AND work_tree = :work_tree
               AND +tasks.session != :session
             ORDER BY status_since DESC
             LIMIT {MAX_HOOK_TASKS}"
        );
        let params = named_params! {
            ":project": self.project,
            ":user": actor.user,
            ":work_tree": actor.work_tree,
            // Nothing compares as unequal to NULL, so a person is given an id that no session has.
            ":session": actor.session.as_deref().unwrap_or(""),
        };
        self.select_few_tasks(&clauses, params)
    }

    /// The user's running tasks in the actor's work tree that no session holds, latest first.
    fn unbound_tasks(&self, actor: &Actor) -> DbResult<Vec<Task>> {
        let clauses = format!(
            "owner = :user
               AND status = 'in-progress'
               AND work_tree = :work_tree
               AND +tasks.session IS NULL
             ORDER BY status_since DESC
             LIMIT {MAX_HOOK_TASKS}"
        );
        let params = named_params! {
            ":project": self.project,
            ":user": actor.user,
            ":work_tree": actor.work_tree,
        };
        self.select_few_tasks(&clauses, params)
    }

    /// The user's latest task in Testing or On Hold from the actor's work tree and branch.
    fn task_parked_here(&self, actor: &Actor) -> DbResult<Option<Task>> {
        // The test of the status is spelled as in the index `parked_tasks`, or that is not used.
        let clauses = "owner = :user
               AND status IN ('testing', 'on-hold')
               AND work_tree = :work_tree
               AND branch IS :branch
               AND NOT archived
             ORDER BY status_since DESC
             LIMIT 1";
        let params = named_params! {
            ":project": self.project,
            ":user": actor.user,
            ":work_tree": actor.work_tree,
            ":branch": actor.branch,
        };
        Ok(self.select_few_tasks(clauses, params)?.pop())
    }

    fn tasks_long_on_hold(&self, actor: &Actor) -> DbResult<Vec<Task>> {
        let clauses = format!(
            "owner = :user AND status = 'on-hold' AND status_since <= :cutoff AND NOT archived
             ORDER BY status_since DESC
             LIMIT {EXCERPT_QUERY_LIMIT}"
        );
        let params = named_params! {
            ":project": self.project,
            ":user": actor.user,
            ":cutoff": (self.now - LONG_ON_HOLD).as_millisecond(),
        };
        self.select_few_tasks(&clauses, params)
    }
}

fn excerpt(mut tasks: Vec<Task>) -> Excerpt {
    let has_more = tasks.len() > MAX_HOOK_TASKS;
    tasks.truncate(MAX_HOOK_TASKS);
    Excerpt { tasks, has_more }
}
