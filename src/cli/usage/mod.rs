//! `workban usage` reports a transcript's token counts to the board, and shows their sums.

mod view;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;

use self::view::Summary;
use super::project::{Project, Reporting};
use super::{Exit, ui};
use crate::base::config::Module;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::text;
use crate::board::all_pages;
use crate::board::model::UsageFilter;
use crate::board::names::{self, TaskName};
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
    /// Show tokens and their cost by task and model
    Show(ShowArgs),
}

#[derive(clap::Args)]
pub struct ShowArgs {
    /// Only this agent session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this task, by its number or ref
    #[arg(long, value_name = "N")]
    task: Option<TaskName>,
    /// Only from this day in UTC, such as 2026-12-01, or from this time, such as
    /// 2026-12-01T09:00+01:00
    #[arg(long, value_name = "DATE", value_parser = parse_since)]
    since: Option<Timestamp>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Parses a time with its offset, or a date, which stands for its midnight in UTC.
fn parse_since(typed: &str) -> Result<Timestamp, String> {
    if let Ok(time) = typed.parse() {
        return Ok(time);
    }

    // A `Date` also parses from a time without an offset, and would silently drop the time of day.
    let is_date_alone = typed.len() <= "YYYY-MM-DD".len();
    if is_date_alone
        && let Ok(date) = typed.parse::<Date>()
        && let Ok(midnight) = format!("{date}T00:00Z").parse()
    {
        return Ok(midnight);
    }

    Err("a date is written as 2026-12-01, and a time as 2026-12-01T09:00+01:00".to_owned())
}

pub fn run(command: Command, env: &Env) -> Result<Exit> {
    match command {
        Command::Report {
            transcript,
            reporting,
        } => report(&transcript, &reporting, env)?,
        Command::Flush => flush(env)?,
        Command::Show(args) => show(&args, env)?,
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

fn show(args: &ShowArgs, env: &Env) -> Result<()> {
    let project = Project::find(env)?;
    let board = project.board(env)?;
    project.has_or_warns(Module::Reporting, "no new tokens are counted");

    // A mistyped number should be an error, not a task that seems to have cost nothing.
    let task = match &args.task {
        Some(name) => Some(names::task(&*board, name)?.number),
        None => None,
    };

    let mut prices_date = String::new();
    let fetch_page = |after| {
        let page = board.usage(&UsageFilter {
            session: args.session.clone(),
            task,
            since: args.since,
            after,
        })?;
        prices_date.clone_from(&page.prices_date);
        Ok(page.into_page())
    };
    let rows = project.read_with_own_prices(&*board, || all_pages(fetch_page))?;
    let summary = Summary::of(&rows, &prices_date);

    if args.json {
        ui::say_json(&summary);
    } else if rows.is_empty() {
        ui::say("No tokens were reported");
    } else {
        summary.print_table();
    }
    Ok(())
}
