//! `workban check`

mod github;
mod json;
mod recursive;
mod text;

use super::target::{self, Target};
use super::{Exit, reconciling, ui};
use crate::agent::{Agent, switches};
use crate::base::env::Env;
use crate::base::error::Result;
use crate::reconcile::plan::{Plan, Status};
use crate::reconcile::{self, CheckReport, Strictness, Switch, messages};

#[derive(clap::Args)]
pub struct Args {
    /// How to report; `github` adds annotations for GitHub Actions
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Also fail on a part that git ignores or a newer workban wrote, an unknown config key, and a
    /// committed setting that turns hooks or the guard off
    #[arg(long)]
    strict: bool,
    /// Check the parts in your home instead of the repo's
    #[arg(long)]
    global: bool,
    /// Check every workban repo at or below this directory
    #[arg(long, conflicts_with = "global")]
    recursive: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    if args.recursive {
        return Ok(recursive::run(args, env));
    }

    let target = Target::find(args.global, env)?;
    let report = check(&target, args, env)?;
    target::require_set_up(&report.plan)?;

    reconciling::warn_all(messages::warnings(&report.plan));
    let newer = report.plan.with_status(Status::Newer);
    if !newer.is_empty() {
        ui::warning_with_hints(&messages::newer(target.scope(), &newer));
    }

    match args.format {
        Format::Json => ui::say_json(&json::Report::of(&report)),
        Format::Text => text::print(&report, &report.repairs()?),
        Format::Github => {
            let repairs = report.repairs()?;
            github::annotate(&report, "");
            github::without_commands(&repairs, || text::print(&report, &repairs));
        }
    }
    Ok(Exit::fine_if(report.is_clean()))
}

fn check<'t>(target: &'t Target, args: &Args, env: &Env) -> Result<CheckReport<'t>> {
    let find_switches = |plan: &Plan| find_switches(plan, target, env);
    let strictness = if args.strict {
        Strictness::Strict {
            unknown_keys: &target.unknown_keys,
            find_switches: &find_switches,
        }
    } else {
        Strictness::Lenient
    };
    reconcile::check(target.scope(), strictness, env)
}

fn find_switches(plan: &Plan, target: &Target, env: &Env) -> Vec<Switch> {
    let Some(repo) = plan.scope.work_tree() else {
        return Vec::new();
    };
    switches::find(&hooked_agents(plan), target.has_guard(), repo, env)
}

/// Returns the agents whose hooks the team relies on, unless a blocked file fails the check anyway.
fn hooked_agents(plan: &Plan) -> Vec<Agent> {
    let mut hooks: Vec<_> = plan.active().collect();
    hooks.retain(|planned| planned.part.is_hooks());
    // A repo without hooks relies on the user scope, which its settings can turn off too.
    if hooks.is_empty() {
        return Agent::ALL.to_vec();
    }

    hooks.retain(|planned| planned.status != Status::Blocked);
    let agents = hooks
        .iter()
        .map(|planned| Agent::named(planned.part.agent()?));
    agents.flatten().collect()
}
