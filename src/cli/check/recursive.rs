//! `check --recursive`: a line or a JSON object for each workban repo.

use std::path::Path;

use super::{Args, Format, github, json, text};
use crate::base::env::Env;
use crate::base::error::Error;
use crate::cli::ui::{self, GREEN, RED};
use crate::cli::{Exit, fleet};
use crate::reconcile::{CheckReport, LockState};

pub fn run(args: &Args, env: &Env) -> Exit {
    let mut exits = Vec::new();
    let mut json_report = json::FleetReport::default();

    for (path, entry) in fleet::entries(env) {
        let path = &path;
        let Some(target) = entry.into_target(env) else {
            if args.strict {
                report_left_out(path, args.format, &mut json_report, env);
                exits.push(Exit::Negative);
            }
            continue;
        };

        let checked = target.and_then(|target| {
            let report = super::check(&target, args, env)?;
            match args.format {
                Format::Json => json_report.add(path, &report),
                _ => print_report(&report, path, args.format, env),
            }
            Ok(Exit::fine_if(report.is_clean()))
        });

        exits.push(checked.unwrap_or_else(|error| {
            match args.format {
                Format::Json => json_report.add_error(path, &error),
                _ => print_error(&error, path, args.format, env),
            }
            Exit::Error
        }));
    }

    if args.format == Format::Json {
        ui::say_json(&json_report);
    }
    fleet::worst(env, &exits)
}

fn print_report(report: &CheckReport, path: &Path, format: Format, env: &Env) {
    if report.is_clean() {
        fleet::print_line(env, path, GREEN, "ok", "");
        return;
    }

    let mut faults = Vec::new();
    for checked in report.parts().filter(|checked| checked.fails) {
        faults.push(text::describe_fault(&checked));
    }
    if report.lock_state() != LockState::Ok {
        faults.push(format!("the lock is {}", report.lock_state().name()));
    }
    faults.extend(report.other_faults());

    if format == Format::Github {
        github::annotate(report, &format!("{}/", fleet::relative(env, path)));
    }
    let verdict = if report.has_drift() {
        "drift"
    } else {
        "failed"
    };
    fleet::print_line(env, path, RED, verdict, &faults.join("; "));
}

fn report_left_out(path: &Path, format: Format, json_report: &mut json::FleetReport, env: &Env) {
    let error = Error::new("workban is not set up").hint("run `workban init` there");
    match format {
        Format::Json => return json_report.add_error(path, &error),
        Format::Github => github::annotate_error(&fleet::relative(env, path), &error),
        Format::Text => {}
    }
    fleet::print_line(env, path, RED, "failed", &error.in_one_line());
}

fn print_error(error: &Error, path: &Path, format: Format, env: &Env) {
    if format == Format::Github {
        github::annotate_error(&fleet::relative(env, path), error);
    }
    fleet::print_error(env, path, error);
}
