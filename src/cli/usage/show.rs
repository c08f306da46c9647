//! `workban usage show` asks the board for sums of tokens and their cost.

use jiff::Timestamp;

use super::view;
use crate::base::config::Module;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::board::grouping::Grouping;
use crate::board::model::{UsageFilter, parse_time};
use crate::board::names::{self, TaskName};
use crate::board::spreadsheet;
use crate::cli::project::Project;
use crate::cli::ui;

#[derive(clap::Args)]
pub struct Args {
    /// Only this agent session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this task, by its number or ref
    #[arg(long, value_name = "N")]
    task: Option<TaskName>,
    /// Only from this day in UTC, such as 2026-12-01, or from this time, such as
    /// 2026-12-01T09:00+01:00
    #[arg(long, value_name = "DATE", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Only before this day or time
    #[arg(long, value_name = "DATE", value_parser = parse_time)]
    until: Option<Timestamp>,
    /// Cover all projects on the server that you may see
    #[arg(long, conflicts_with = "task")]
    all_projects: bool,
    /// What to group by: any of task, model, person, project, client, day, week and month
    #[arg(long, value_name = "NAMES", default_value = "task,model")]
    by: Vec<Grouping>,
    /// How to print the rows
    #[arg(long, ignore_case = true, value_enum, default_value_t)]
    format: Format,
    /// Print JSON, as with `--format json`
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Csv,
}

pub fn run(args: Args, env: &Env) -> Result<()> {
    let project = Project::find(env)?;
    let board = project.board(env)?;
    project.has_or_warns(Module::Reporting, "no new tokens are counted");

    // A mistyped number should be an error, not a task that seems to have cost nothing.
    let task = match &args.task {
        Some(name) => Some(names::task(&*board, name)?.number),
        None => None,
    };

    let filter = UsageFilter {
        session: args.session,
        task,
        since: args.since,
        until: args.until,
        by: Some(Grouping::of(args.by.iter().flat_map(Grouping::dimensions))),
        all_projects: args.all_projects,
        after: 0,
    };
    let page = project.read_with_own_prices(&*board, || board.usage(&filter))?;

    match if args.json { Format::Json } else { args.format } {
        Format::Text => view::print_table(&page),
        Format::Json => view::print_json(&page),
        Format::Csv => {
            ui::say_verbatim(&spreadsheet::csv_of(&page));
            // On stdout, this would be taken for a row.
            view::notes_on_unpriced(&page).for_each(ui::warning);
        }
    }
    Ok(())
}
