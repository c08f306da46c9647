//! Finds the agents that are at work or wait for someone, and the cards that show them.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use rusqlite::{Row, named_params};

use crate::agent::activity::AgentState;
use crate::board::clock::{self, LIVE_WITHOUT_RUNNING_TASK};
use crate::board::model::Task;
use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::rows;
use crate::board::sqlite::transaction::Transaction;

/// What a session that has not ended is doing.
#[derive(Clone, Copy)]
pub struct Activity {
    state: AgentState,
    since: Timestamp,
    heard_at: Timestamp,
    is_silent: bool,
}

impl Activity {
    /// The name of the state, or `silent`.
    pub fn name(&self) -> &'static str {
        if self.is_silent {
            "silent"
        } else {
            self.state.name()
        }
    }

    pub fn needs_approval(&self) -> bool {
        self.state == AgentState::NeedsApproval
    }

    pub fn show_on(&self, task: &mut Task) {
        task.agent_state = Some(self.state.into());
        task.agent_state_since = Some(self.since);
        task.heard_at = Some(self.heard_at);
        task.silent = self.is_silent;
        task.silent_since = self.is_silent.then_some(self.heard_at);
    }
}

#[derive(Default)]
pub struct Agents {
    /// The activity that each task's card shows, by the task's number.
    pub on_cards: HashMap<i64, Activity>,
    /// How many sessions there are, by the name of their activity.
    pub counts: BTreeMap<&'static str, i64>,
}

/// A task and the session that holds it.
struct Holding {
    session: String,
    /// `None` if the state is one that this workban does not know.
    activity: Option<Activity>,
    task: i64,
    is_running: bool,
    moved_at: i64,
}

impl Transaction<'_> {
    pub(super) fn agents(&self) -> DbResult<Agents> {
        let holdings = self.holdings()?;

        let mut agents = Agents::default();
        for of_session in holdings.chunk_by(|one, next| one.session == next.session) {
            let Some(activity) = of_session[0].activity else {
                continue;
            };

            let is_recent = self.now.duration_since(activity.heard_at) < LIVE_WITHOUT_RUNNING_TASK;
            let cards = cards_of_session(of_session, is_recent);
            if !cards.is_empty() {
                *agents.counts.entry(activity.name()).or_default() += 1;
            }
            for task in cards {
                agents.on_cards.insert(task, activity);
            }
        }
        Ok(agents)
    }

    /// Lists the tasks of all sessions that have not ended, session by session.
    fn holdings(&self) -> DbResult<Vec<Holding>> {
        // `CROSS` fixes the order, since most sessions have ended and need no look at their tasks.
        let sql = "
            SELECT sessions.session, state, since, heard_at,
                   number, status = 'in-progress', status_since
            FROM sessions
            CROSS JOIN tasks
              ON tasks.project = sessions.project AND tasks.session = sessions.session
            WHERE sessions.project = :project AND state != 'ended' AND NOT archived
            ORDER BY sessions.session";
        let params = named_params! { ":project": self.project };
        rows::query_all(self.connection, sql, params, |row| {
            read_holding(row, self.now)
        })
    }
}

/// A session shows on its running tasks. If it has none, it shows on the task that moved last.
fn cards_of_session(holdings: &[Holding], is_recent: bool) -> Vec<i64> {
    let running = holdings.iter().filter(|holding| holding.is_running);
    let cards: Vec<i64> = running.map(|holding| holding.task).collect();
    if !cards.is_empty() || !is_recent {
        return cards;
    }

    let latest = holdings.iter().max_by_key(|holding| holding.moved_at);
    Vec::from_iter(latest.map(|holding| holding.task))
}

fn read_holding(row: &Row, now: Timestamp) -> rusqlite::Result<Holding> {
    let state_name: String = row.get(1)?;
    let since = rows::timestamp(row.get(2)?);
    let heard_at = rows::timestamp(row.get(3)?);

    let activity = AgentState::named(&state_name).map(|state| Activity {
        state,
        since,
        heard_at,
        is_silent: clock::is_silent(state, heard_at, now),
    });
    Ok(Holding {
        session: row.get(0)?,
        activity,
        task: row.get(4)?,
        is_running: row.get(5)?,
        moved_at: row.get(6)?,
    })
}
