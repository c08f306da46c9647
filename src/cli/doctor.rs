//! `workban doctor`

use std::path::Path;

use jiff::Timestamp;
use serde_json::json;

use super::Exit;
use super::fleet::{self, Entry};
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
    /// Examine every workban repo at or below this directory
    #[arg(long)]
    recursive: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    if args.recursive {
        return Ok(run_in_fleet(args, env));
    }

    let checks = examine(env)?;
    if args.json {
        ui::say_json(&json!({ "checks": checks }));
    } else {
        print_all(&checks);
    }
    Ok(exit_for(&checks))
}

fn examine(env: &Env) -> Result<Checks> {
    match config::require_repo(env) {
        Ok(repo) => Ok(doctor::examine(env, &repo, Timestamp::now())),
        // People expect a guard where there is a config, so that gets an answer and not an error.
        Err(cause) if config::stray_config(&env.cwd).is_some() => {
            Ok(doctor::examine_stray_config(env, &cause))
        }
        Err(error) => Err(error),
    }
}

fn exit_for(checks: &Checks) -> Exit {
    Exit::fine_if(checks.count(Severity::Fail) == 0)
}

/// Examines each repo as for a client that is started in its root.
fn run_in_fleet(args: &Args, env: &Env) -> Exit {
    let mut exits = Vec::new();
    let mut repos = Vec::new();

    for (path, entry) in fleet::entries(env) {
        let mut at_root = env.clone();
        at_root.cwd.clone_from(&path);
        let examined = match entry {
            Entry::Repo(_) => examine(&at_root),
            Entry::Unusable(cause) => Ok(doctor::examine_stray_config(&at_root, &cause)),
            Entry::Unreadable(cause) => Err(cause),
            Entry::LeftOut => continue,
        };
        exits.push(examined.as_ref().map_or(Exit::Error, exit_for));

        let shown = path.display().to_string();
        match examined {
            Ok(checks) if args.json => repos.push(json!({"path": shown, "checks": checks})),
            Err(error) if args.json => {
                repos.push(json!({"path": shown, "checks": [], "error": error.in_one_line()}));
            }
            Ok(checks) => print_member(&checks, &path, env),
            Err(error) => fleet::print_error(env, &path, &error),
        }
    }

    if args.json {
        ui::say_json(&json!({ "repos": repos }));
    }
    fleet::worst(env, &exits)
}

/// Prints a line for the repo, and below it the checks that are not `ok`.
fn print_member(checks: &Checks, path: &Path, env: &Env) {
    match (checks.count(Severity::Fail), checks.count(Severity::Warn)) {
        (0, 0) => fleet::print_line(env, path, GREEN, "ok", ""),
        (0, warnings) => fleet::print_line(env, path, GREEN, "ok", &count(warnings, "warning")),
        (failed, _) => fleet::print_line(env, path, RED, "failed", &count(failed, "check")),
    }
    for check in checks.all() {
        if check.finding.status != Severity::Ok {
            print(check, "  ");
        }
    }
}

fn print_all(checks: &Checks) {
    for check in checks.all() {
        print(check, "");
    }

    let total = paint(BOLD, count(checks.all().len(), "check"));
    let failed = checks.count(Severity::Fail);
    let warnings = count(checks.count(Severity::Warn), "warning");
    ui::say(format_args!("\n{total}: {failed} failed, {warnings}"));
}

fn print(check: &Check, indent: &str) {
    let finding = &check.finding;
    let status = match finding.status {
        Severity::Ok => paint(GREEN, "ok  "),
        Severity::Warn => paint(YELLOW.bold(), "warn"),
        Severity::Fail => paint(RED.bold(), "fail"),
    };
    let id = paint(BOLD, format_args!("{:18}", check.id));
    let message = printable(&finding.message);
    ui::say(format_args!("{indent}{status} {id} {message}"));

    if !finding.fix.is_empty() {
        let label = paint(CYAN.bold(), "fix:");
        let fix = printable(&finding.fix);
        ui::say(format_args!("{indent}{:23} {label} {fix}", ""));
    }
}
