//! Lists a project's sessions, with or without a task.

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Row, named_params};
use semver::Version;

use super::error::DbResult;
use super::rows::{self, PAGE_QUERY_LIMIT, Params};
use super::transaction::Transaction;
use crate::agent::activity::AgentState;
use crate::board::clock::{self, LIVE_WITHOUT_RUNNING_TASK};
use crate::board::model::{
    Actor, AgentName, HeldTask, OrUnknown, PAGE_SIZE, Session, SessionFilter, SessionPage, Status,
};

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Transaction<'_> {
    /// The sessions that were heard from in the last week.
    pub fn sessions(&self, filter: &SessionFilter, actor: &Actor) -> DbResult<SessionPage> {
        let clauses = format!(
            "sessions.session > :after AND heard_at > :since AND (:user IS NULL OR user = :user)
             ORDER BY sessions.session
             LIMIT {PAGE_QUERY_LIMIT}"
        );
        let params = named_params! {
            ":project": self.project,
            ":after": filter.after,
            ":since": (self.now - WEEK).as_millisecond(),
            ":user": filter.mine.then_some(&actor.user),
        };
        let mut items = self.select_sessions(&clauses, params)?;

        let mut next = None;
        if items.len() > PAGE_SIZE {
            items.truncate(PAGE_SIZE);
            next = items.last().map(|session| session.id.clone());
        }
        Ok(SessionPage { items, next })
    }

    /// The sessions that have not ended, and that run a task or have lately reported a state.
    pub fn live_sessions(&self) -> DbResult<Vec<Session>> {
        let clauses = "
            state IS NOT 'ended'
            AND (state IS NOT NULL AND heard_at > :since OR EXISTS (
                SELECT 1 FROM tasks
                WHERE project = :project AND session = sessions.session
                  AND status = 'in-progress' AND NOT archived
            ))";
        let params = named_params! {
            ":project": self.project,
            ":since": (self.now - LIVE_WITHOUT_RUNNING_TASK).as_millisecond(),
        };
        self.select_sessions(clauses, params)
    }

    /// Notes that the actor's session has started a task.
    ///
    /// A session whose hooks do not run shows in no other way, and it is the one without a guard.
    pub fn note_starting_session(&self, session: &str, actor: &Actor) -> DbResult<()> {
        let sql = "
            INSERT INTO sessions (project, session, heard_at, user, client)
            VALUES (:project, :session, :now, :user, :client)
            ON CONFLICT DO UPDATE SET heard_at = :now WHERE state IS NULL";
        let params = named_params! {
            ":project": self.project,
            ":session": session,
            ":now": self.now.as_millisecond(),
            ":user": actor.user,
            ":client": actor.client.name(),
        };
        self.execute(sql, params)
    }

    fn select_sessions(&self, clauses: &str, params: Params) -> DbResult<Vec<Session>> {
        // `read_session` takes the columns in this order. 0.2.0 names its client only with a task.
        let sql = format!(
            "SELECT sessions.session, user, coalesce(sessions.client, held.client), version,
                    state, since, heard_at, guarded, unchecked,
                    held.number, held.title, held.status
             FROM sessions
             LEFT JOIN tasks AS held ON held.project = :project AND held.number = (
                 SELECT number FROM tasks
                 WHERE project = :project AND session = sessions.session AND NOT archived
                 ORDER BY
                     status = 'in-progress' DESC,
                     iif(status = 'in-progress', (
                         SELECT max(chosen_at) FROM runs
                         WHERE runs.project = :project AND runs.session = tasks.session
                           AND runs.task = tasks.number
                     ), NULL) DESC,
                     status_since DESC
                 LIMIT 1
             )
             WHERE sessions.project = :project AND {clauses}"
        );
        rows::query_all(self.connection, &sql, params, |row| {
            read_session(row, self.now)
        })
    }
}

/// The session comes without its project.
fn read_session(row: &Row, now: Timestamp) -> rusqlite::Result<Session> {
    let version: Option<String> = row.get(3)?;
    let state = row.get::<_, Option<String>>(4)?.map(state_named);
    let heard_at = rows::timestamp(row.get(6)?);
    let last_task = match row.get(9)? {
        Some(number) => Some(HeldTask {
            number,
            title: row.get(10)?,
            status: row.get(11)?,
        }),
        None => None,
    };

    let running = last_task.as_ref();
    let running = running.filter(|task| task.status == Status::InProgress);
    let known_state = state.as_ref().and_then(OrUnknown::known);
    Ok(Session {
        id: row.get(0)?,
        user: row.get(1)?,
        project: String::new(),
        client: row.get::<_, Option<String>>(2)?.map(AgentName::named),
        task: running.map(|task| task.number),
        guarded: row.get(7)?,
        unchecked: row.get(8)?,
        // Only a release before 0.3.0 reports a state without its version.
        outdated: version.as_deref().map_or(state.is_some(), is_older),
        state_since: row.get::<_, Option<i64>>(5)?.map(rows::timestamp),
        heard_at,
        silent: known_state.is_some_and(|state| clock::is_silent(state, heard_at, now)),
        version,
        state,
        last_task,
    })
}

fn state_named(name: String) -> OrUnknown<AgentState> {
    AgentState::named(&name).map_or(OrUnknown::Unknown(name), OrUnknown::Known)
}

fn is_older(version: &str) -> bool {
    let versions = [version, crate::VERSION].map(Version::parse);
    matches!(versions, [Ok(theirs), Ok(ours)] if theirs.cmp_precedence(&ours).is_lt())
}
