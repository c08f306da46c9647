//! Creates and changes tasks: it loads what the rules need, and stores what they decide.

use rusqlite::named_params;

use super::error::DbResult;
use super::rows;
use super::runs::running_session;
use super::transaction::Transaction;
use crate::agent::activity::AgentState;
use crate::board::model::{Actor, AgentName, Change, Event, NewTask, Task};
use crate::board::revisions::{self, Field};
use crate::board::rules::{self, SessionState, Update};

pub const START: Change = Change::Start { take_over: false };

impl Transaction<'_> {
    pub fn create(&self, new: &NewTask, actor: &Actor) -> DbResult<Task> {
        let number = self.next_task_number()?;
        let update = rules::create(number, new, actor, self.now)?;
        self.check_tasks_exist(&new.after)?;
        self.store(&update)?;
        self.replace_waits(number, &[], &update.task.after)?;

        let task = self.task(number)?;
        if new.start {
            self.change(&task, &START, actor)
        } else {
            Ok(task)
        }
    }

    pub fn claim(&self, number: Option<i64>, actor: &Actor) -> DbResult<Task> {
        let number = match number {
            Some(number) => number,
            None => self.next_to_claim(actor)?,
        };

        let task = self.task(number)?;
        rules::check_claimable(&task)?;
        self.change(&task, &START, actor)
    }

    /// Applies `change` to a stored task, and returns the task as it is afterwards.
    pub fn change(&self, before: &Task, change: &Change, actor: &Actor) -> DbResult<Task> {
        let holder = match &before.session {
            Some(session) => self.session_state(session)?,
            None => None,
        };

        let update = rules::apply(before, holder, change, actor, self.now)?;
        if let Change::Edit(edit) = change {
            self.check_tasks_exist(&edit.after)?;
            self.check_tasks_exist(&edit.not_after)?;
        }

        let mut after = before;
        if let Some(update) = &update {
            self.store(update)?;
            self.replace_waits(before.number, &before.after, &update.task.after)?;
            after = &update.task;
        }

        let is_start = rules::starts_for_session(change, actor);
        self.follow_change(before, after, actor, is_start)?;
        if actor.unreported {
            self.forget_states(actor)?;
        } else if is_start && let Some(session) = running_session(after) {
            self.note_starting_session(session, actor)?;
            self.revive_session(session)?;
        }

        self.task(before.number)
    }

    pub fn next_task_number(&self) -> DbResult<i64> {
        let sql = "SELECT coalesce(max(number), 0) + 1 FROM tasks WHERE project = :project";
        self.query_number(sql, named_params! { ":project": self.project })
    }

    /// What a session last reported. Returns `None` if it has reported no state that is known here.
    pub fn session_state(&self, session: &str) -> DbResult<Option<SessionState>> {
        let sql = "
            SELECT state, since, heard_at
            FROM sessions
            WHERE project = :project AND session = :session AND state IS NOT NULL";
        let params = named_params! { ":project": self.project, ":session": session };

        let found = rows::query_first(self.connection, sql, params, |row| {
            let name: String = row.get(0)?;
            let since = rows::timestamp(row.get(1)?);
            let heard_at = rows::timestamp(row.get(2)?);
            Ok(AgentState::named(&name).map(|state| SessionState {
                state,
                since,
                heard_at,
            }))
        })?;
        Ok(found.flatten())
    }

    /// Marks a session that had ended as working.
    ///
    /// A session that starts a task has been resumed, even if its report of that is still on its
    /// way. While it counted as ended, any other session could take the task from it.
    fn revive_session(&self, session: &str) -> DbResult<()> {
        let sql = "
            UPDATE sessions
            SET state = 'working', since = :now, heard_at = :now
            WHERE project = :project AND session = :session AND state = 'ended'";
        let params = named_params! {
            ":project": self.project,
            ":session": session,
            ":now": self.now.as_millisecond(),
        };
        self.execute(sql, params)
    }

    /// Drops the states that the actor's session, and the user's others in its work tree, reported
    /// before reporting was turned off. No report would ever end them.
    fn forget_states(&self, actor: &Actor) -> DbResult<()> {
        let sql = "
            UPDATE sessions
            SET state = NULL, since = NULL
            WHERE project = :project
              AND state IS NOT NULL
              AND (session = :session OR state != 'ended' AND EXISTS (
                  SELECT 1 FROM tasks
                  WHERE tasks.project = :project AND tasks.session = sessions.session
                    AND owner = :user AND work_tree = :work_tree
              ))";
        let params = named_params! {
            ":project": self.project,
            ":session": actor.session,
            ":user": actor.user,
            ":work_tree": actor.work_tree,
        };
        self.execute(sql, params)
    }

    /// Writes a task's row and its history entry. Its waits are stored apart, after this.
    ///
    /// The revision is worked out here, from the stored task, so that no kind of change can miss it.
    pub fn store(&self, update: &Update) -> DbResult<()> {
        let Update { task, event } = update;
        let (revision, fields) = match self.find_task(task.number)? {
            None => (1, Vec::new()),
            Some(stored) if stored == *task => (stored.revision, Vec::new()),
            Some(stored) => (
                stored.revision + 1,
                revisions::changed_fields(&stored, task),
            ),
        };

        self.upsert_task(task, revision)?;
        self.insert_event(task.number, event, revision, &fields)
    }

    fn upsert_task(&self, task: &Task, revision: i64) -> DbResult<()> {
        let sql = "
            INSERT INTO tasks (
                project, number, created_at, title, description, status, status_since,
                owner, session, client, work_tree, branch,
                priority, assignee, ref, archived, revision
            )
            VALUES (
                :project, :number, :created_at, :title, :description, :status, :status_since,
                :owner, :session, :client, :work_tree, :branch,
                :priority, :assignee, :ref, :archived, :revision
            )
            ON CONFLICT DO UPDATE SET
                title = :title,
                description = :description,
                status = :status,
                status_since = :status_since,
                owner = :owner,
                session = :session,
                client = :client,
                work_tree = :work_tree,
                branch = :branch,
                priority = :priority,
                assignee = :assignee,
                ref = :ref,
                archived = :archived,
                revision = :revision";
        let params = named_params! {
            ":project": self.project,
            ":number": task.number,
            ":created_at": task.created_at.as_millisecond(),
            ":title": task.title,
            ":description": task.description,
            ":status": task.status.name(),
            ":status_since": task.status_since.as_millisecond(),
            ":owner": task.owner,
            ":session": task.session,
            ":client": task.client.as_ref().map(AgentName::name),
            ":work_tree": task.work_tree,
            ":branch": task.branch,
            ":priority": task.priority.known().unwrap_or_default().rank(),
            ":assignee": task.assignee,
            ":ref": task.reference,
            ":archived": task.archived,
            ":revision": revision,
        };
        self.execute(sql, params)
    }

    fn insert_event(
        &self,
        task: i64,
        event: &Event,
        revision: i64,
        fields: &[Field],
    ) -> DbResult<()> {
        let names: Vec<&str> = fields.iter().map(|field| field.name()).collect();
        let sql = "
            INSERT INTO events (project, task, at, user, session, kind, text, revision, fields)
            VALUES (:project, :task, :at, :user, :session, :kind, :text, :revision, :fields)";
        let params = named_params! {
            ":project": self.project,
            ":task": task,
            ":at": event.at.as_millisecond(),
            ":user": event.user,
            ":session": event.session,
            ":kind": event.kind,
            ":text": event.text,
            ":revision": revision,
            ":fields": (!names.is_empty()).then(|| names.join(",")),
        };
        self.execute(sql, params)
    }
}
