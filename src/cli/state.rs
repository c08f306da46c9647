//! `workban state`

use jiff::Timestamp;

use super::Exit;
use super::project::{Project, Reporting};
use crate::agent::activity::AgentState;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::session::record::SessionNote;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Send a session's state to the board; does nothing outside a workban repo or without a login
    Report {
        /// The state [default: the last that a hook saw]
        state: Option<AgentState>,
        #[command(flatten)]
        reporting: Reporting,
    },
}

pub fn run(command: &Command, env: &Env) -> Result<Exit> {
    let Command::Report { state, reporting } = command;
    let Some(project) = Project::for_reports(reporting, env)? else {
        return Ok(Exit::Fine);
    };

    let worker = project.worker(env);
    let session = reporting.session(env)?;
    let note = SessionNote::of(&worker.outbox.directory, session);
    worker.outbox.update(&note, |record| {
        project.claim_record(record, session, reporting.agent);
        if let Some(state) = state {
            record.set_state(*state, Timestamp::now());
        }
    })?;

    let record = note.lock()?.1.unwrap_or_default();
    worker
        .report_state(record)?
        .failure
        .map_or(Ok(Exit::Fine), Err)
}
