//! Says whether a user is known, and hands one user's tasks to another.

use rusqlite::named_params;

use super::error::DbResult;
use super::rows;
use super::transaction::Transaction;
use crate::agent::activity::AgentState;
use crate::board::limits;
use crate::board::model::{Actor, HandOver, HandedOver, Task};

impl Transaction<'_> {
    /// Whether `name` has a token for the project, or has done or reported anything in it.
    ///
    /// To be an assignee does not count, or a mistyped name would be known from its first use. A
    /// token for all projects counts only if the actor has no other kind, so that a user who is
    /// limited to a project cannot find out who works in the others.
    pub fn knows_user(&self, name: &str, actor: &Actor) -> DbResult<bool> {
        let sql = "
            WITH valid AS (
                SELECT user, projects FROM tokens
                WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > :now)
            )
            SELECT CASE
                WHEN EXISTS (
                    SELECT 1 FROM valid
                    WHERE is_same_name(user, :name) AND iif(
                        projects IS NULL,
                        (SELECT min(projects IS NULL) FROM valid WHERE user = :actor),
                        instr(char(10) || projects || char(10), char(10) || :project || char(10))
                    )
                ) THEN true
                WHEN EXISTS (
                    SELECT 1 FROM events WHERE project = :project AND is_same_name(user, :name)
                ) THEN true
                ELSE EXISTS (
                    SELECT 1 FROM sessions WHERE project = :project AND is_same_name(user, :name)
                )
            END";
        let params = named_params! {
            ":project": self.project,
            ":name": name.trim(),
            ":actor": actor.user,
            ":now": self.now.as_millisecond(),
        };
        Ok(self.query_number(sql, params)? != 0)
    }

    pub fn hand_over(&self, request: &HandOver, actor: &Actor) -> DbResult<HandedOver> {
        limits::check_actor(actor)?;
        let mut request = request.checked()?;
        if let Some(name) = self.own_spelling(&request.to, actor)? {
            request.to = name;
        }

        let mut result = HandedOver::default();
        for number in self.open_tasks_of(&request.from)? {
            let task = self.task(number)?;
            let is_held = request.is_from_owner_of(&task) && self.is_held(&task)?;
            if is_held {
                result.held.push(number);
            }
            if let Some(update) = request.apply(&task, is_held, actor, self.now) {
                self.store(&update)?;
                self.follow_change(&task, &update.task, actor, false)?;
                result.reassigned.push(number);
            }
        }
        Ok(result)
    }

    /// Returns how a known user spells their own name. An owner is compared letter for letter.
    fn own_spelling(&self, name: &str, actor: &Actor) -> DbResult<Option<String>> {
        if !self.knows_user(name, actor)? {
            return Ok(None);
        }
        let sql = "
            SELECT user FROM (
                SELECT user FROM tokens WHERE revoked_at IS NULL
                UNION SELECT user FROM events WHERE project = :project
                UNION SELECT user FROM sessions WHERE project = :project
            )
            WHERE is_same_name(user, :name)
            ORDER BY user = :name DESC
            LIMIT 1";
        let params = named_params! { ":project": self.project, ":name": name };
        Ok(rows::query_all(self.connection, sql, params, |row| row.get(0))?.pop())
    }

    fn open_tasks_of(&self, user: &str) -> DbResult<Vec<i64>> {
        let sql = "
            SELECT number FROM tasks
            WHERE project = :project AND status != 'done' AND NOT archived
              AND (is_same_name(owner, :user) OR is_same_name(assignee, :user))
            ORDER BY number";
        let params = named_params! { ":project": self.project, ":user": user };
        rows::query_all(self.connection, sql, params, |row| row.get(0))
    }

    /// Whether the task has a session that is not known to have ended.
    pub(super) fn is_held(&self, task: &Task) -> DbResult<bool> {
        let Some(session) = &task.session else {
            return Ok(false);
        };
        let holder = self.session_state(session)?;
        Ok(holder.is_none_or(|holder| holder.state != AgentState::Ended))
    }
}
