//! Reads tasks and their history.
//!
//! Some conditions here and in `briefing` put a `+` before a column. It leaves the value as it is,
//! but keeps SQLite from choosing that column's index over one that also gives the wanted order.

use jiff::Timestamp;
use rusqlite::{Row, named_params};

use super::error::DbResult;
use super::rows::{self, PAGE_QUERY_LIMIT, Paged, Params};
use super::transaction::Transaction;
use crate::agent::activity::AgentState;
use crate::base::error::{Error, Kind};
use crate::board::clock;
use crate::board::model::{Actor, AgentName, Event, Page, Status, Task, TaskFilter};

/// The SQL that follows `FROM` to find the tasks which the outer query's task still waits for.
///
/// `CROSS` fixes the order. SQLite would otherwise go through all tasks for each outer one.
pub const OPEN_WAITS: &str = "
    waits
    CROSS JOIN tasks AS awaited
      ON awaited.project = waits.project AND awaited.number = waits.awaited
    WHERE waits.project = :project
      AND waits.task = tasks.number
      AND awaited.status != 'done'";

/// Whether a query reads the tasks' descriptions, which can be large.
#[derive(Clone, Copy)]
pub enum Descriptions {
    Include,
    Omit,
}

impl Transaction<'_> {
    /// Reads the project's tasks that match `clauses`, each with the state of its session.
    ///
    /// `clauses` is a condition, which may be followed by `ORDER BY` and `LIMIT`. `params` has to
    /// hold `:project` as well as the parameters of `clauses`.
    pub fn select_tasks(
        &self,
        descriptions: Descriptions,
        clauses: &str,
        params: Params,
    ) -> DbResult<Vec<Task>> {
        let sql = task_query(descriptions, clauses);
        rows::query_all(self.connection, &sql, params, |row| {
            read_task(row, self.now)
        })
    }

    /// As `select_tasks`, for a handful of tasks without their descriptions.
    ///
    /// SQLite takes far longer to compile the query for whole tasks than to run it. So a hook, which
    /// has several such lists to read, finds only their numbers and compiles that query once.
    pub fn select_few_tasks(&self, clauses: &str, params: Params) -> DbResult<Vec<Task>> {
        let sql = format!("SELECT number FROM tasks WHERE project = :project AND {clauses}");
        let numbers: Vec<i64> = rows::query_all(self.connection, &sql, params, |row| row.get(0))?;
        if numbers.is_empty() {
            return Ok(Vec::new());
        }

        let sql = task_query(Descriptions::Omit, "number = :number");
        let mut statement = self.connection.prepare_cached(&sql)?;
        let mut tasks = Vec::new();
        for number in numbers {
            let params = named_params! { ":project": self.project, ":number": number };
            for task in statement.query_map(params, |row| read_task(row, self.now))? {
                tasks.push(task?);
            }
        }
        Ok(tasks)
    }

    pub fn task(&self, number: i64) -> DbResult<Task> {
        let Some(task) = self.find_task(number)? else {
            let error = Error::of(Kind::NotFound, format!("there is no task {number}"));
            return Err(error.hint("see `workban task list`").into());
        };
        Ok(task)
    }

    pub fn find_task(&self, number: i64) -> DbResult<Option<Task>> {
        let params = named_params! { ":project": self.project, ":number": number };
        let mut found = self.select_tasks(Descriptions::Include, "number = :number", params)?;
        Ok(found.pop())
    }

    /// Reads the `limit` tasks of a status that were created first, without their descriptions.
    pub fn oldest_tasks(&self, status: Status, limit: usize) -> DbResult<Vec<Task>> {
        let clauses = format!("status = :status ORDER BY number LIMIT {limit}");
        let params = named_params! { ":project": self.project, ":status": status.name() };
        self.select_few_tasks(&clauses, params)
    }

    pub fn list(&self, filter: &TaskFilter, actor: &Actor) -> DbResult<Page<Task>> {
        let archived = if filter.archived { "" } else { "NOT" };
        let mut conditions = vec![format!("{archived} archived")];

        // These are spelled out, since SQLite picks an index before it sees any parameter.
        if let Some(status) = filter.status {
            conditions.push(format!("status = '{}'", status.name()));
        }
        if filter.open {
            conditions.push("status != 'done'".to_owned());
        }
        if let Some(words) = &filter.search {
            conditions.push(self.search_condition(words)?.to_owned());
        }

        let clauses = format!(
            "number > :after
               AND (:user IS NULL OR +owner = :user OR is_same_name(assignee, :user))
               AND (:person IS NULL
                    OR is_same_name(owner, :person) OR is_same_name(assignee, :person))
               AND (:ref IS NULL OR is_same_name(ref, :ref))
               AND {}
             ORDER BY number
             LIMIT {PAGE_QUERY_LIMIT}",
            conditions.join(" AND ")
        );
        let params = named_params! {
            ":project": self.project,
            ":after": filter.after,
            ":user": filter.mine.then_some(&actor.user),
            ":person": filter.person.as_deref().map(str::trim),
            ":ref": filter.reference.as_deref().map(str::trim),
        };

        let mut tasks = Vec::new();
        for task in self.select_tasks(Descriptions::Include, &clauses, params)? {
            tasks.push(Paged {
                cursor: task.number,
                item: task,
            });
        }
        Ok(rows::page(tasks))
    }

    pub fn history(&self, number: i64, after: i64) -> DbResult<Page<Event>> {
        // A task that does not exist is an error, not an empty history.
        self.task(number)?;

        // The cursor counts this task's events. Their ids would tell how busy other projects are.
        let sql = format!(
            "SELECT row_number() OVER (ORDER BY id), at, user, session, kind, text
             FROM events
             WHERE project = :project AND task = :task
             ORDER BY id
             LIMIT {PAGE_QUERY_LIMIT} OFFSET :after"
        );
        let params = named_params! { ":project": self.project, ":task": number, ":after": after };
        let events = rows::query_all(self.connection, &sql, params, read_event)?;
        Ok(rows::page(events))
    }
}

/// The SQL that reads whole tasks.
fn task_query(descriptions: Descriptions, clauses: &str) -> String {
    let description = match descriptions {
        Descriptions::Include => "description",
        Descriptions::Omit => "''",
    };
    // `read_task` takes the columns in this order.
    format!(
        "SELECT number, title, {description}, status, status_since, created_at, owner,
                tasks.session, tasks.client, sessions.state, sessions.since, work_tree, branch,
                input, output, cache_read, cache_write,
                priority, assignee, ref, archived,
                (SELECT group_concat(awaited)
                 FROM waits
                 WHERE project = :project AND task = tasks.number),
                (SELECT group_concat(waits.awaited) FROM {OPEN_WAITS}),
                (SELECT group_concat(at || ' ' || hash)
                 FROM commits
                 WHERE project = :project AND task = tasks.number),
                sessions.heard_at, revision
         FROM tasks
         LEFT JOIN sessions
           ON sessions.project = tasks.project AND sessions.session = tasks.session
         WHERE tasks.project = :project AND {clauses}"
    )
}

fn read_task(row: &Row, now: Timestamp) -> rusqlite::Result<Task> {
    let client: Option<String> = row.get(8)?;
    let mut task = Task {
        number: row.get(0)?,
        title: row.get(1)?,
        description: row.get(2)?,
        status: row.get(3)?,
        status_since: rows::timestamp(row.get(4)?),
        created_at: rows::timestamp(row.get(5)?),
        owner: row.get(6)?,
        session: row.get(7)?,
        client: client.map(AgentName::named),
        agent_state: None,
        agent_state_since: None,
        work_tree: row.get(11)?,
        branch: row.get(12)?,
        tokens: rows::tokens(row, 13)?,
        priority: row.get(17)?,
        assignee: row.get(18)?,
        reference: row.get(19)?,
        archived: row.get(20)?,
        revision: row.get(25)?,
        after: rows::sorted_numbers(row, 21)?,
        waits_for: rows::sorted_numbers(row, 22)?,
        commits: read_commits(row, 23)?,
        silent: false,
        silent_since: None,
        heard_at: None,
    };

    // Once a task has left In Progress, its session's state is about other work.
    if task.status == Status::InProgress
        && let Some(name) = row.get::<_, Option<String>>(9)?
        && let Some(state) = AgentState::named(&name)
    {
        task.agent_state = Some(state.into());
        task.agent_state_since = Some(rows::timestamp(row.get(10)?));

        let heard_at = rows::timestamp(row.get(24)?);
        task.heard_at = Some(heard_at);
        task.silent = clock::is_silent(state, heard_at, now);
        task.silent_since = task.silent.then_some(heard_at);
    }
    Ok(task)
}

/// Returns the hashes, oldest first. To sort them itself, SQLite would set up a table for each task.
fn read_commits(row: &Row, column: usize) -> rusqlite::Result<Vec<String>> {
    let mut commits = Vec::new();
    for commit in rows::list::<String>(row, column)? {
        if let Some((at, hash)) = commit.split_once(' ')
            && let Ok(at) = at.parse::<i64>()
        {
            commits.push((at, hash.to_owned()));
        }
    }

    commits.sort_unstable();
    Ok(commits.into_iter().map(|(_, hash)| hash).collect())
}

fn read_event(row: &Row) -> rusqlite::Result<Paged<Event>> {
    Ok(Paged {
        cursor: row.get(0)?,
        item: Event {
            at: rows::timestamp(row.get(1)?),
            user: row.get(2)?,
            session: row.get(3)?,
            kind: row.get(4)?,
            text: row.get(5)?,
        },
    })
}
