//! Stores the runs and the turns of sessions, from which a [`Timeline`] tells whose tokens are whose.

use rusqlite::named_params;

use super::error::DbResult;
use super::rows;
use super::transaction::Transaction;
use crate::board::model::{Actor, Status, Task, Turn};
use crate::board::timeline::{Run, Timeline};

impl Transaction<'_> {
    /// Records that a change by `actor` has made `after` of `before`.
    ///
    /// A start begins a new run even if the session has the task running already, which is how an
    /// agent switches between two tasks.
    pub fn follow_change(
        &self,
        before: &Task,
        after: &Task,
        actor: &Actor,
        is_start: bool,
    ) -> DbResult<()> {
        if !is_start && running_session(before) == running_session(after) {
            return Ok(());
        }

        if let Some(session) = running_session(before) {
            let is_given_up = actor.session.as_deref() == Some(session);
            self.stop_run(session, before.number, is_given_up)?;
        }
        let Some(session) = running_session(after) else {
            return Ok(());
        };

        if !is_start {
            return self.begin_run(session, after, self.interrupted_choice(session, after)?);
        }
        self.begin_run(session, after, Some(self.now.as_millisecond()))?;

        // What the session has reported of this turn so far belongs to the task now.
        match self.open_turn(session)? {
            Some(started_at) => self.place_again(session, &self.timeline(session)?, started_at),
            None => Ok(()),
        }
    }

    fn stop_run(&self, session: &str, task: i64, is_given_up: bool) -> DbResult<()> {
        let sql = "
            UPDATE runs
            SET stopped_at = :now, given_up = :given_up
            WHERE project = :project
              AND session = :session
              AND task = :task
              AND stopped_at IS NULL";
        let params = named_params! {
            ":project": self.project,
            ":session": session,
            ":task": task,
            ":now": self.now.as_millisecond(),
            ":given_up": is_given_up,
        };
        self.execute(sql, params)
    }

    fn begin_run(&self, session: &str, task: &Task, chosen_at: Option<i64>) -> DbResult<()> {
        let sql = "
            INSERT INTO runs (project, session, task, started_at, chosen_at, work_tree)
            VALUES (:project, :session, :task, :now, :chosen_at, :work_tree)";
        let params = named_params! {
            ":project": self.project,
            ":session": session,
            ":task": task.number,
            ":now": self.now.as_millisecond(),
            ":chosen_at": chosen_at,
            ":work_tree": task.work_tree,
        };
        self.execute(sql, params)
    }

    /// When the session chose a task that a person puts back In Progress, if that choice still holds.
    ///
    /// It does if someone else took the task away, and the session has started none since.
    fn interrupted_choice(&self, session: &str, task: &Task) -> DbResult<Option<i64>> {
        let sql = "
            SELECT iif(
                given_up OR EXISTS (
                    SELECT 1
                    FROM runs AS later
                    WHERE later.project = :project
                      AND later.session = :session
                      AND later.chosen_at >= runs.stopped_at
                ),
                NULL,
                chosen_at
            )
            FROM runs
            WHERE project = :project AND session = :session AND task = :task
            ORDER BY started_at DESC, id DESC
            LIMIT 1";
        let params =
            named_params! { ":project": self.project, ":session": session, ":task": task.number };
        let chosen_at = rows::query_first(self.connection, sql, params, |row| row.get(0))?;
        Ok(chosen_at.flatten())
    }

    /// Stores turns, and returns the earliest start of those that were news.
    pub fn store_turns(&self, session: &str, turns: &[Turn]) -> DbResult<Option<i64>> {
        let sql = "
            INSERT INTO turns (project, session, started_at, ended_at)
            VALUES (:project, :session, :started_at, :ended_at)
            ON CONFLICT DO UPDATE SET ended_at = :ended_at
            WHERE :ended_at > coalesce(ended_at, :started_at - 1)";

        let mut starts = Vec::new();
        for turn in turns {
            let started_at = turn.started_at.as_millisecond();
            let params = named_params! {
                ":project": self.project,
                ":session": session,
                ":started_at": started_at,
                ":ended_at": turn.ended_at.map(jiff::Timestamp::as_millisecond),
            };
            self.execute(sql, params)?;
            if self.connection.changes() > 0 {
                starts.push(started_at);
            }
        }

        // A turn also ends an earlier one that had no end.
        let Some(earliest) = starts.into_iter().min() else {
            return Ok(None);
        };
        let sql = "
            SELECT iif(ended_at IS NULL, started_at, :earliest)
            FROM turns
            WHERE project = :project AND session = :session AND started_at < :earliest
            ORDER BY started_at DESC
            LIMIT 1";
        let params =
            named_params! { ":project": self.project, ":session": session, ":earliest": earliest };
        let start = rows::query_first(self.connection, sql, params, |row| row.get(0))?;
        Ok(start.or(Some(earliest)))
    }

    /// The start of the session's last turn, unless that has ended.
    fn open_turn(&self, session: &str) -> DbResult<Option<i64>> {
        let sql = "
            SELECT iif(ended_at IS NULL, started_at, NULL)
            FROM turns
            WHERE project = :project AND session = :session
            ORDER BY started_at DESC
            LIMIT 1";
        let params = named_params! { ":project": self.project, ":session": session };
        let started_at = rows::query_first(self.connection, sql, params, |row| row.get(0))?;
        Ok(started_at.flatten())
    }

    pub fn timeline(&self, session: &str) -> DbResult<Timeline> {
        let params = named_params! { ":project": self.project, ":session": session };

        let sql = "
            SELECT task, started_at, stopped_at, chosen_at, work_tree
            FROM runs
            WHERE project = :project AND session = :session
            ORDER BY started_at, id";
        let runs = rows::query_all(self.connection, sql, params, |row| {
            Ok(Run {
                task: row.get(0)?,
                started_at: row.get(1)?,
                stopped_at: row.get(2)?,
                chosen_at: row.get(3)?,
                work_tree: row.get(4)?,
            })
        })?;

        let sql = "
            SELECT started_at, ended_at
            FROM turns
            WHERE project = :project AND session = :session
            ORDER BY started_at";
        let turns = rows::query_all(self.connection, sql, params, |row| row.try_into())?;
        Ok(Timeline { runs, turns })
    }

    /// Gives what the session has reported from `since` on, by its clock, to the right tasks again.
    pub fn place_again(&self, session: &str, timeline: &Timeline, since: i64) -> DbResult<()> {
        self.place_spends_again(session, timeline, since)?;
        self.place_commits_again(session, timeline, since)
    }
}

/// The session that is working on `task`. A session that only holds it, as in Testing, is not.
pub fn running_session(task: &Task) -> Option<&str> {
    match task.status.known() {
        Some(Status::InProgress) => task.session.as_deref(),
        _ => None,
    }
}
