//! `workban explain`

use anstyle::Style;
use serde_json::json;

use super::Exit;
use super::project::Project;
use super::ui::{self, BOLD, DIM, GREEN, RED, YELLOW, paint, table};
use crate::agent::event::Action;
use crate::base::config::{GuardMode, Module};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::guard::{self, Host, Write};

#[derive(clap::Args)]
pub struct Args {
    /// The command, in quotes; `-` reads it from stdin
    #[arg(allow_hyphen_values = true)]
    command: String,
    /// Read it as PowerShell instead of Bash
    #[arg(long)]
    powershell: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, env: &Env) -> Result<Exit> {
    let project = Project::find(env)?;
    let Project { repo, config } = &project;
    let is_on = project.has_or_warns(Module::Guard, "no call is checked");
    let command = if args.command == "-" {
        std::io::read_to_string(std::io::stdin()).map_err(|cause| {
            Error::invalid(format!("cannot read the command from stdin: {cause}"))
        })?
    } else {
        args.command
    };
    let action = if args.powershell {
        Action::PowerShell(command)
    } else {
        Action::Shell(command)
    };

    let host = Host::new(env, repo, config);
    let writes = guard::analyse(action, env.cwd.to_string_lossy().into_owned(), host).writes;
    let needs_task = writes.iter().any(Write::needs_task);

    if args.json {
        print_json(&writes, needs_task);
    } else {
        print_text(&writes, needs_task, is_on.then_some(config.guard_mode));
    }
    Ok(Exit::fine_if(!needs_task))
}

fn print_json(writes: &[Write], needs_task: bool) {
    let mut entries = Vec::new();
    for write in writes {
        let mut chain = Vec::new();
        for step in &write.chain {
            chain.push(json!({ "file": step.file, "task": step.task }));
        }
        entries.push(json!({
            "by": write.by,
            "target": write.target,
            "needs_task": write.needs_task(),
            "reason": write.reason(),
            "chain": chain,
        }));
    }
    ui::say_json(&json!({ "needs_task": needs_task, "writes": entries }));
}

fn print_text(writes: &[Write], needs_task: bool, mode: Option<GuardMode>) {
    if !writes.is_empty() {
        table::show(["WRITER", "TARGET", "WHERE"], writes.iter().map(row));
    }

    let allowed = paint(GREEN.bold(), "Allowed");
    if needs_task {
        let verdict = match mode {
            Some(GuardMode::Deny) => paint(RED.bold(), "Denied"),
            Some(GuardMode::Warn) => paint(YELLOW.bold(), "Warned of"),
            None => paint(YELLOW.bold(), "A guard would object"),
        };
        ui::say(format_args!(
            "{verdict} unless the session has a task In Progress"
        ));
    } else if writes.is_empty() {
        ui::say(format_args!("{allowed}: the guard sees no write"));
    } else {
        ui::say(format_args!("{allowed}: no write needs a task"));
    }
}

fn row(write: &Write) -> [(Style, String); 3] {
    let reason_style = if write.needs_task() { RED } else { DIM };
    let writer = if write.chain.is_empty() {
        write.by.clone()
    } else {
        format!("{} > {}", write.chain_for_people(), write.by)
    };
    [
        (BOLD, writer),
        (Style::new(), write.target.clone()),
        (reason_style, write.reason().to_owned()),
    ]
}
