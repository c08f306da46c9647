//! `workban sessions` lists the agent sessions of the last week.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::Exit;
use super::project::Project;
use super::ui::table::{self, Cell};
use super::ui::{self, DIM, PLAIN, RED, YELLOW};
use crate::agent::activity::AgentState;
use crate::base::config::Module;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::text;
use crate::board::Board;
use crate::board::model::{Actor, AgentName, Session, SessionFilter};

const HEADINGS: [&str; 8] = [
    "PROJECT", "USER", "AGENT", "STATE", ">TASK", "GUARD", "VERSION", "SESSION",
];

#[derive(clap::Args)]
pub struct Args {
    /// Also those of the server's other projects
    #[arg(long)]
    all_projects: bool,
    /// Only your own
    #[arg(long)]
    mine: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = Project::find(env)?;
    let board = project.board(env)?;
    project.has_or_warns(Module::Reporting, "its sessions report nothing");

    let mut sessions = read_all(&*board, args, &project.config.project, env)?;
    sessions.sort_by_key(|session| {
        let state = session.known_state();
        let can_wait = state != Some(AgentState::NeedsApproval);
        let has_ended = state == Some(AgentState::Ended);
        (can_wait, has_ended, Reverse(session.heard_at))
    });

    if args.json {
        ui::say_json(&sessions);
    } else if sessions.is_empty() {
        ui::say("No sessions in the last week");
    } else {
        let now = Timestamp::now();
        table::show(HEADINGS, sessions.iter().map(|session| row(session, now)));
    }
    Ok(Exit::Fine)
}

fn read_all(board: &dyn Board, args: &Args, project: &str, env: &Env) -> Result<Vec<Session>> {
    let actor = Actor {
        user: env.user(),
        ..Actor::default()
    };
    let mut filter = SessionFilter {
        all_projects: args.all_projects,
        mine: args.mine,
        after: String::new(),
    };

    let mut sessions = Vec::new();
    loop {
        let mut page = board.sessions(&filter, &actor)?;
        page.name_project(project);
        sessions.extend(page.items);

        match page.next {
            // The cursor has to advance, or a faulty server could keep this loop going forever.
            Some(next) if next > filter.after => filter.after = next,
            _ => return Ok(sessions),
        }
    }
}

fn row(session: &Session, now: Timestamp) -> [Cell; HEADINGS.len()] {
    let client = session.client.as_ref().map(AgentName::name);
    let task = session.task.map(|number| number.to_string());
    [
        (PLAIN, session.project.clone()),
        (PLAIN, session.user.clone().unwrap_or_default()),
        (PLAIN, client.unwrap_or_default().to_owned()),
        state_cell(session, now),
        (PLAIN, task.unwrap_or_default()),
        guard_cell(session),
        version_cell(session),
        (DIM, session.id.clone()),
    ]
}

fn state_cell(session: &Session, now: Timestamp) -> Cell {
    let (Some(activity), Some(state_since)) = (session.activity(), session.state_since) else {
        return (DIM, "not reported".to_owned());
    };
    let since = if session.silent {
        session.heard_at
    } else {
        state_since
    };

    let age = text::age(since, now);
    match session.known_state() {
        Some(AgentState::Ended) => (DIM, format!("{activity} {age} ago")),
        Some(AgentState::NeedsApproval) => (RED.bold(), format!("{activity} for {age}")),
        _ => (PLAIN, format!("{activity} for {age}")),
    }
}

fn guard_cell(session: &Session) -> Cell {
    if session.unchecked > 0 {
        (YELLOW, format!("{} unchecked", session.unchecked))
    } else if session.guarded {
        (PLAIN, "guarded".to_owned())
    } else if session.outdated && session.version.is_none() {
        (DIM, "unknown".to_owned())
    } else {
        (YELLOW, "unguarded".to_owned())
    }
}

fn version_cell(session: &Session) -> Cell {
    match (&session.version, session.outdated) {
        (Some(version), true) => (YELLOW, format!("{version}, old")),
        (None, true) => (YELLOW, "old".to_owned()),
        (version, false) => (PLAIN, version.clone().unwrap_or_default()),
    }
}
