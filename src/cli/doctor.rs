//! `workban doctor`

use jiff::Timestamp;

use super::Exit;
use super::ui::{self, BOLD, CYAN, GREEN, RED, YELLOW, paint};
use crate::base::config;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::finding::{Check, Checks, Severity};
use crate::base::text::{count, printable};
use crate::doctor;

#[derive(clap::Args)]
pub struct Args {
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let checks = match config::require_repo(env) {
        Ok(repo) => doctor::examine(env, &repo, Timestamp::now()),
        // People expect a guard where there is a config, so that gets an answer and not an error.
        Err(cause) if config::stray_config(&env.cwd).is_some() => {
            doctor::examine_stray_config(env, &cause)
        }
        Err(error) => return Err(error),
    };

    if args.json {
        ui::say_json(&serde_json::json!({ "checks": checks }));
    } else {
        print_all(&checks);
    }
    Ok(Exit::fine_if(checks.count(Severity::Fail) == 0))
}

fn print_all(checks: &Checks) {
    for check in checks.all() {
        print(check);
    }

    let total = paint(BOLD, count(checks.all().len(), "check"));
    let failed = checks.count(Severity::Fail);
    let warnings = count(checks.count(Severity::Warn), "warning");
    ui::say(format_args!("\n{total}: {failed} failed, {warnings}"));
}

fn print(check: &Check) {
    let finding = &check.finding;
    let status = match finding.status {
        Severity::Ok => paint(GREEN, "ok  "),
        Severity::Warn => paint(YELLOW.bold(), "warn"),
        Severity::Fail => paint(RED.bold(), "fail"),
    };
    let id = paint(BOLD, format_args!("{:18}", check.id));
    let message = printable(&finding.message);
    ui::say(format_args!("{status} {id} {message}"));

    if !finding.fix.is_empty() {
        let label = paint(CYAN.bold(), "fix:");
        let fix = printable(&finding.fix);
        ui::say(format_args!("{:23} {label} {fix}", ""));
    }
}
