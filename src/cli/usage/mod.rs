//! `workban usage` reports a transcript's token counts to the board, and shows their sums.

mod view;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;

use self::view::Summary;
use super::project::{Project, Reporting};
use super::{Exit, ui};
use crate::board::all_pages;
use crate::board::model::{UsageFilter, task_number};
use crate::env::Env;
use crate::error::{Error, Result};
use crate::session::background;
use crate::session::usage::Reporter;
use crate::text;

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
    /// Send the reports of state and usage that were kept while the board could not be reached
    Flush,
    /// Show tokens and their cost by task and model
    Show(ShowArgs),
}

#[derive(clap::Args)]
pub struct ShowArgs {
    /// Only this agent session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this task
    #[arg(long, value_name = "N", value_parser = task_number)]
    task: Option<i64>,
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
    let Some(project) = Project::for_reports(env)? else {
        return Ok(());
    };

    let board = project.board(env)?;
    let outbox = project.outbox();
    let reporter = Reporter {
        board: board.as_ref(),
        outbox: &outbox,
        board_key: &project.config.board_key(),
        directory: project.repo.state_dir(),
        agent: reporting.agent,
        session: reporting.session(env)?,
        now: Timestamp::now(),
    };
    let transcript = env.cwd.join(transcript);

    // No step's failure holds up a later one.
    let is_still_to_come = background::is_detached(env) && !transcript.exists();
    let counted = if is_still_to_come {
        Ok(0)
    } else {
        reporter.report(&transcript)
    };
    let commits = reporter.report_commits(&project.repo, env);
    let mut sent = outbox.flush(board.as_ref());
    if background::is_detached(env) && reporter.report_late_lines(&transcript)? > 0 {
        sent = outbox.flush(board.as_ref());
    }

    let responses = text::count(counted?, "response");
    sent?;
    ui::say(format_args!("Reported {responses}"));

    if let Err(error) = commits {
        let error = Error::new(format!("the commits are not reported: {}", error.message));
        background::note_failure(env, &error, Timestamp::now());
        ui::warning(error);
    }
    Ok(())
}

fn flush(env: &Env) -> Result<()> {
    let project = Project::find(env)?;
    let sent = project.outbox().flush(&*project.board(env)?)?;
    ui::say(format_args!("Sent {}", text::count(sent, "report")));
    Ok(())
}

fn show(args: &ShowArgs, env: &Env) -> Result<()> {
    let project = Project::find(env)?;
    let board = project.board(env)?;

    // A mistyped number should be an error, not a task that seems to have cost nothing.
    if let Some(number) = args.task {
        board.task(number)?;
    }

    let mut prices_date = String::new();
    let fetch_page = |after| {
        let page = board.usage(&UsageFilter {
            session: args.session.clone(),
            task: args.task,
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
