//! Tells the page which sessions are live in all projects that its user may see.
//!
//! Every open page asks this every few seconds. So it gets counts and only the first sessions, and
//! the pages share each project's read for a short while, as they do with their columns.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use axum::extract::Query;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};

use super::columns::SHARING_FACTOR;
use super::lanes::PAGES;
use super::site::Caller;
use crate::agent::activity::AgentState;
use crate::base::error::Result;
use crate::board::model::Session;

const DEFAULT_SESSIONS: usize = 50;
const MAX_SESSIONS: usize = 1000;
/// The activities of sessions, the most pressing first. Any other comes after them.
const PRESSING: [&str; 5] = ["needs-approval", "aborted", "waiting", "silent", "working"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Choice {
    /// Whether to count and list only the user's own sessions.
    mine: bool,
    /// Lists only those in this state, or `silent`.
    state: Option<String>,
    limit: Option<usize>,
}

#[derive(Serialize)]
struct Activity<'a> {
    /// How many sessions there are, by project and then by state.
    counts: BTreeMap<&'a str, BTreeMap<&'a str, usize>>,
    /// How many are in the chosen state.
    total: usize,
    /// The first of those.
    sessions: Vec<&'a Session>,
    /// The user's own that need approval, whatever the choice.
    own_approvals: Vec<&'a Session>,
}

struct RecentRead {
    sessions: Arc<[Session]>,
    shared_until: Instant,
}

/// The last read of each project.
#[derive(Clone, Default)]
pub struct RecentReads(Arc<Mutex<HashMap<String, RecentRead>>>);

pub async fn respond(
    caller: Caller,
    Extension(reads): Extension<RecentReads>,
    Query(choice): Query<Choice>,
) -> Result<Response> {
    let work = move || {
        let mut by_project = Vec::new();
        for project in caller.projects()? {
            by_project.push(reads.live_sessions(&caller, project)?);
        }
        let live = by_project.iter().flat_map(|sessions| sessions.iter());
        Ok(Json(Activity::of(live.collect(), caller.user(), &choice)).into_response())
    };
    PAGES.run(work).await
}

impl RecentReads {
    fn live_sessions(&self, caller: &Caller, project: String) -> Result<Arc<[Session]>> {
        let board = caller.board(&project)?;
        let mut reads = self.0.lock().unwrap_or_else(PoisonError::into_inner);

        let started = Instant::now();
        if let Some(read) = reads.get(&project).filter(|it| started < it.shared_until) {
            return Ok(Arc::clone(&read.sessions));
        }

        let mut sessions = board.live_sessions()?;
        for session in &mut sessions {
            session.project.clone_from(&project);
        }
        let sessions = Arc::from(sessions);
        let read = RecentRead {
            sessions: Arc::clone(&sessions),
            shared_until: Instant::now() + SHARING_FACTOR * started.elapsed(),
        };
        reads.insert(project, read);
        Ok(sessions)
    }
}

impl<'a> Activity<'a> {
    fn of(mut sessions: Vec<&'a Session>, user: &str, choice: &Choice) -> Self {
        sessions.retain(|session| !choice.mine || session.belongs_to(user));
        sessions.sort_by_cached_key(|session| place(session, user));

        let mut counts: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
        for session in &sessions {
            if let Some(activity) = session.activity() {
                let of_project = counts.entry(&session.project).or_default();
                *of_project.entry(activity).or_default() += 1;
            }
        }
        let on_top = sessions.iter().copied().take(MAX_SESSIONS);
        let own_approvals = on_top
            .take_while(|session| needs_approval(session) && session.belongs_to(user))
            .collect();

        if let Some(state) = &choice.state {
            sessions.retain(|session| session.activity() == Some(state));
        }
        let total = sessions.len();
        sessions.truncate(choice.limit.unwrap_or(DEFAULT_SESSIONS).min(MAX_SESSIONS));
        Self {
            counts,
            total,
            sessions,
            own_approvals,
        }
    }
}

/// Those that need approval come first. There and below, the user's own are on top, and then those
/// that have been in the most pressing state for the longest.
fn place(session: &Session, user: &str) -> impl Ord + use<> {
    let rank = PRESSING
        .iter()
        .position(|it| session.activity() == Some(it));
    (
        !needs_approval(session),
        !session.belongs_to(user),
        rank.unwrap_or(PRESSING.len()),
        session.state_since,
    )
}

fn needs_approval(session: &Session) -> bool {
    session.known_state() == Some(AgentState::NeedsApproval)
}
