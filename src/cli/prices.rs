//! `workban prices` imports a price list into the board, and shows which prices apply.

use std::io::{self, IsTerminal, Read};

use super::Exit;
use super::project::Project;
use super::ui::table::{self, Cell};
use super::ui::{self, BOLD, DIM, PLAIN, paint};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::board::model::{ModelPrice, Quotes};
use crate::board::prices::{Source, litellm};

const HEADINGS: [&str; 7] = [
    "MODEL",
    ">INPUT",
    ">OUTPUT",
    ">CACHE READ",
    ">CACHE WRITE",
    ">FOR 1 HOUR",
    "SOURCE",
];
const MAX_NAME_BYTES: usize = 100;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(
        about = "Store the prices of a list in LiteLLM's JSON form on stdin; they apply from today"
    )]
    Import,
    /// Show which prices apply today, and where they come from
    Show {
        /// Only this model, with all of its tiers
        model: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

pub fn run(command: &Command, env: &Env) -> Result<Exit> {
    let project = Project::find(env)?;
    match command {
        Command::Import => import(&project, env)?,
        Command::Show { model, json } => show(&project, model.as_deref(), *json, env)?,
    }
    Ok(Exit::Fine)
}

fn import(project: &Project, env: &Env) -> Result<()> {
    if io::stdin().is_terminal() {
        let hint = "run `workban prices import < model_prices_and_context_window.json`";
        return Err(Error::invalid("the price list is read from stdin").hint(hint));
    }

    // Reading one byte more than the limit lets the parser refuse a list that goes beyond it.
    let mut json = Vec::new();
    io::stdin()
        .take(litellm::MAX_BYTES as u64 + 1)
        .read_to_end(&mut json)
        .map_err(|cause| Error::new(format!("cannot read the price list: {cause}")))?;
    let list = litellm::parse(&json).map_err(|error| error.hint("no price was changed"))?;

    let changed = project.board(env)?.import_prices(&list)?;
    ui::say(format_args!(
        "Imported {} ({changed} new or changed)",
        text::count(list.len(), "price"),
    ));
    Ok(())
}

fn show(project: &Project, model: Option<&str>, as_json: bool, env: &Env) -> Result<()> {
    let board = project.board(env)?;
    let quotes = project.read_with_own_prices(&*board, || board.prices(model))?;

    if let Some(model) = model
        && quotes.items.is_empty()
    {
        let message = format!("{} has no price", text::one_line(model, MAX_NAME_BYTES));
        let hint = "run `workban prices import`, or set one under [prices] in the config";
        return Err(Error::refused(message).hint(hint));
    }

    if as_json {
        ui::say_json(&quotes);
    } else {
        print_table(&quotes, model.is_some());
    }
    Ok(())
}

fn print_table(quotes: &Quotes, with_tiers: bool) {
    let mut lines = Vec::new();
    let mut notes = Vec::new();
    for price in &quotes.items {
        let mut tiers = price.quote.rates.lines().into_iter();
        if let Some((_, standard)) = tiers.next() {
            let source = describe_source(price, &quotes.prices_date);
            lines.push(cells((BOLD, price.model.clone()), standard, source));
        }
        if with_tiers {
            lines.extend(
                tiers.map(|(tier, it)| cells((PLAIN, format!("- {tier}")), it, String::new())),
            );
            notes.extend(price.quote.rates.notes());
        }
    }

    table::show(HEADINGS, lines);
    ui::say(paint(DIM, "In US dollars per million tokens"));
    for note in notes {
        ui::say(note);
    }
}

fn cells(name: Cell, prices: [f64; 5], source: String) -> [Cell; HEADINGS.len()] {
    let [input, output, read, write, hour] = prices.map(|price| (PLAIN, price.to_string()));
    [name, input, output, read, write, hour, (DIM, source)]
}

fn describe_source(price: &ModelPrice, built_in_date: &str) -> String {
    match (price.quote.source, price.quote.since) {
        (Source::Project, _) => "the project's [prices]".to_owned(),
        (Source::Imported, Some(day)) => format!("imported on {day}"),
        (Source::Imported, None) => "imported".to_owned(),
        (Source::BuiltIn, Some(day)) => format!("built-in list of {built_in_date}, since {day}"),
        (Source::BuiltIn, None) => format!("built-in list of {built_in_date}"),
    }
}
