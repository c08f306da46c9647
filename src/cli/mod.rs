//! The command line: one file per command, each of which parses, calls and prints.

mod check;
mod doctor;
mod hook;
mod init;
mod project;
mod reconciling;
mod sync;
mod task;
mod transfer;
mod ui;
mod uninstall;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::env::Env;
use crate::error::{Kind, Result};

/// Keeps Claude Code and Codex on a task board, and keeps its own set-up in your repo current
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
enum Command {
    /// Set a repo up, or add parts to it
    Init(init::Args),
    /// Report drift with a diff, and write nothing
    Check(check::Args),
    /// Repair drift now
    Sync(sync::Args),
    /// Take parts out again
    Uninstall(uninstall::Args),
    /// Say whether the guard really runs here, and how to fix what is wrong
    Doctor(doctor::Args),
    /// Work with the board's tasks
    Task(task::Args),
    /// Write the whole board to stdout as JSON Lines
    Export,
    /// Fill an empty board from an export on stdin
    Import,
    /// Answer a client's hook; always exits 0
    Hook(hook::Args),
}

/// How a command that ran to its end answered.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Fine = 0,
    /// Drift, a failed check, a refused start.
    Negative = 1,
    Error = 2,
}

impl Exit {
    fn fine_if(condition: bool) -> Self {
        if condition { Self::Fine } else { Self::Negative }
    }
}

pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    if hook::intercept(&arguments) {
        return ExitCode::SUCCESS;
    }
    let exit = run(Cli::parse_from(arguments)).and_then(|exit| ui::finish().map(|()| exit)).unwrap_or_else(|error| {
        ui::error(&error);
        if error.kind == Kind::Refused { Exit::Negative } else { Exit::Error }
    });
    ExitCode::from(exit as u8)
}

fn run(cli: Cli) -> Result<Exit> {
    let env = &Env::capture(cli.directory.as_deref())?;
    match cli.command {
        Command::Init(args) => init::run(args, env),
        Command::Check(args) => check::run(&args, env),
        Command::Sync(args) => sync::run(&args, env),
        Command::Uninstall(args) => uninstall::run(&args, env),
        Command::Doctor(args) => doctor::run(&args, env),
        Command::Task(args) => task::run(args, env),
        Command::Export => transfer::export(env),
        Command::Import => transfer::import(env),
        Command::Hook(args) => Ok(hook::run(&args, env)),
    }
}
