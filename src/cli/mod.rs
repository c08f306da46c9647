//! The command line: one file per command, each of which parses, calls and prints.

mod board;
mod check;
mod completions;
mod consent;
mod doctor;
mod explain;
mod fleet;
mod hook;
mod hook_run;
mod hook_worker;
mod init;
mod login;
mod pack;
mod prices;
mod project;
mod reconciling;
mod serve;
mod sessions;
mod state;
mod sync;
mod target;
mod task;
mod token;
mod transfer;
mod ui;
mod uninstall;
mod update;
mod usage;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use jiff::Timestamp;

use crate::base::env::Env;
use crate::base::error::{Error, Kind, Result};
use crate::base::logging;
use crate::session::background;

/// Installs and heals the configuration of coding agents, and keeps them on a task board
#[derive(Parser)]
#[command(name = "workban", version, styles = ui::HELP_STYLES)]
pub struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR")]
    directory: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
// Only the chosen command's arguments are built. Building all took a quarter of `check`'s time.
#[command(defer = true)]
enum Command {
    /// Set a repo up, or add parts to it
    Init(init::Args),
    /// Report drift with a diff, and write nothing
    Check(check::Args),
    /// Repair drift now
    Sync(sync::Args),
    /// Take parts out again
    Uninstall(uninstall::Args),
    /// Manage a team's own rules, skills, hooks and MCP servers
    #[command(subcommand)]
    Pack(pack::Command),
    /// Say whether the guard really runs here, and how to fix what is wrong
    Doctor(doctor::Args),
    /// Work with the board's tasks
    Task(task::Args),
    /// List the agent sessions of the last week: who waits, and who is unguarded
    Sessions(sessions::Args),
    /// Write the whole board to stdout as JSON Lines
    Export(transfer::ExportArgs),
    /// Fill an empty board from an export on stdin
    Import,
    /// Answer a client's hook; always exits 0
    Hook(hook::Args),
    /// Show the writes that the guard sees in a command; exits 1 if it needs a task
    Explain(explain::Args),
    /// Report and show token usage
    #[command(subcommand)]
    Usage(usage::Command),
    /// Import and show the prices of models
    #[command(subcommand)]
    Prices(prices::Command),
    /// Report an agent's state
    #[command(subcommand)]
    State(state::Command),
    /// Open the board in a browser
    Board(board::Args),
    /// Serve a team's boards
    Serve(serve::Args),
    /// Manage a server's tokens
    Token(token::Args),
    /// Check a server's token and store it
    Login(login::Args),
    /// Remove the stored token of a server
    Logout(login::Server),
    /// Replace this binary with the latest release
    Update(update::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

/// The exit status of a command. A higher one is worse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Fine = 0,
    /// A negative answer: drift, a failed check, or a refused start.
    Negative = 1,
    Error = 2,
}

impl Exit {
    fn of_error(error: &Error) -> Self {
        match error.kind {
            Kind::Refused => Self::Negative,
            _ => Self::Error,
        }
    }

    fn fine_if(condition: bool) -> Self {
        if condition {
            Self::Fine
        } else {
            Self::Negative
        }
    }
}

pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    if hook::intercept(&arguments) {
        return ExitCode::SUCCESS;
    }

    let exit = match run(Cli::parse_from(arguments)) {
        Ok(exit) => exit,
        Err(error) => {
            ui::error(&error);
            Exit::of_error(&error)
        }
    };
    ExitCode::from(exit as u8)
}

fn run(cli: Cli) -> Result<Exit> {
    let env = Env::capture(cli.directory.as_deref())?;
    logging::init(&env);

    match dispatch(cli.command, &env) {
        Ok(exit) => {
            ui::finish()?;
            Ok(exit)
        }
        Err(error) => {
            log::debug!("{error:#}");
            background::note_failure(&env, &error, Timestamp::now());
            Err(error)
        }
    }
}

fn dispatch(command: Command, env: &Env) -> Result<Exit> {
    match command {
        Command::Init(args) => init::run(&args, env),
        Command::Check(args) => check::run(&args, env),
        Command::Sync(args) => sync::run(&args, env),
        Command::Uninstall(args) => uninstall::run(&args, env),
        Command::Pack(command) => pack::run(&command, env),
        Command::Doctor(args) => doctor::run(&args, env),
        Command::Task(args) => task::run(args, env),
        Command::Sessions(args) => sessions::run(&args, env),
        Command::Export(args) => transfer::export(&args, env),
        Command::Import => transfer::import(env),
        // `hook::intercept` has answered every usual spelling of this command before.
        Command::Hook(args) => Ok(hook::run(&args, env)),
        Command::Explain(args) => explain::run(args, env),
        Command::Usage(command) => usage::run(command, env),
        Command::Prices(command) => prices::run(&command, env),
        Command::State(command) => state::run(&command, env),
        Command::Board(args) => board::run(&args, env),
        Command::Serve(args) => serve::run(&args, env),
        Command::Token(args) => token::run(&args, env),
        Command::Login(args) => login::login(&args, env),
        Command::Logout(server) => login::logout(&server, env),
        Command::Update(args) => update::run(&args, env),
        Command::Completions(args) => Ok(completions::run(&args)),
    }
}
