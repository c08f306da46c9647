//! `workban usage` reports a transcript's token counts to the board, and shows their sums.

mod show;
mod view;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::project::{Project, Reporting};
use super::{Exit, ui};
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::text;
use crate::session::background;
use crate::session::record::SessionNote;
use crate::session::worker::Round;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Send the token counts in the new end of a transcript to the board
    Report {
        /// The session's transcript
        #[arg(long, value_name = "PATH")]
        transcript: PathBuf,
        #[command(flatten)]
        reporting: Reporting,
    },
    /// Send what the board has missed: the reports of an outage, and the tokens of killed clients
    Flush,
    /// Show tokens and their cost, by task, model, person, project, client or time
    Show(show::Args),
}

pub fn run(command: Command, env: &Env) -> Result<Exit> {
    match command {
        Command::Report {
            transcript,
            reporting,
        } => report(&transcript, &reporting, env)?,
        Command::Flush => flush(env)?,
        Command::Show(args) => show::run(args, env)?,
    }
    Ok(Exit::Fine)
}

fn report(transcript: &Path, reporting: &Reporting, env: &Env) -> Result<()> {
    // Hooks run this command, so having no board to report to is not an error.
    let Some(project) = Project::for_reports(reporting, env)? else {
        return Ok(());
    };

    let worker = project.worker(env);
    let session = reporting.session(env)?;
    let transcript = env.cwd.join(transcript);
    let mut record = SessionNote::of(&worker.outbox.directory, session)
        .read()
        .unwrap_or_default();

    // The hook has recorded all that there is to do, unless it could not write.
    if background::is_detached(env) && record.transcripts.contains(&transcript) {
        return worker.serve();
    }

    project.claim_record(&mut record, session, reporting.agent);
    record.transcripts = vec![transcript];
    // As after a turn, none of the session's calls can still make a commit.
    record.state = None;
    let round = worker.report_transcripts(record)?;
    finish(&round, env)?;
    ui::say(format_args!(
        "Reported {}",
        text::count(round.responses, "response")
    ));
    Ok(())
}

fn flush(env: &Env) -> Result<()> {
    let project = Project::find(env)?;
    if !project.may_report() {
        return Ok(());
    }
    let worker = project.worker(env);
    if background::is_detached(env) {
        return worker.serve();
    }

    // Without a login, this says how to get one.
    project.board(env)?;
    let round = worker.report_all()?;
    finish(&round, env)?;
    ui::say(format_args!("Sent {}", text::count(round.sent, "report")));
    Ok(())
}

/// The tokens count even where git fails, so that is only a warning.
fn finish(round: &Round, env: &Env) -> Result<()> {
    if let Some(error) = &round.failure_of_commits {
        background::note_failure(env, error, Timestamp::now());
        ui::warning(error);
    }
    round.failure.clone().map_or(Ok(()), Err)
}
