//! What `init` prints about its changes.

use super::Args;
use super::choices::Choices;
use crate::agent::Agent;
use crate::base::config::{CONFIG_FILE, Modules, Source};
use crate::base::env::Env;
use crate::base::repo::Repo;
use crate::cli::reconciling;
use crate::cli::ui::{self, BOLD, paint};
use crate::reconcile::part::Part;
use crate::reconcile::plan::{PartPlan, Status};
use crate::reconcile::{Report, Scope, ScopeKind, messages};

pub fn print(report: &Report, choices: &Choices, modules: &Modules, args: &Args) {
    for held in &report.held_back {
        ui::warning_with_hints(&held.message);
    }

    let scope = report.plan.scope;
    if report.changes.is_empty() {
        match &choices.project {
            Some(project) => ui::say(format_args!("{} is set up already", paint(BOLD, project))),
            None => ui::say("Your clients are set up already"),
        }
        print_hints_without_changes(report, args);
    } else {
        reconciling::print_changes(
            report,
            &headline(scope, choices, modules, args),
            args.dry_run,
        );
        print_consequences(report, args);
    }

    let mut sparse: Vec<&PartPlan> = report.plan.parts.iter().collect();
    sparse.retain(|planned| planned.status == Status::Sparse && choices.includes(planned.part));
    if !sparse.is_empty() {
        ui::warning_with_hints(&messages::sparse(&sparse));
    }

    for planned in report.plan.active() {
        let name = &planned.part.name;
        if args.skip.contains(name) && !report.plan.only_keeps_place_of(planned.part) {
            let uninstall = scope.command("uninstall");
            ui::warning(format_args!(
                "{name} is installed already; `{uninstall} --part {name}` takes it out"
            ));
        }
    }
}

fn headline(scope: &Scope, choices: &Choices, modules: &Modules, args: &Args) -> String {
    let verb = if args.dry_run {
        "Would set up"
    } else {
        "Set up"
    };
    let project = paint(BOLD, choices.project.as_deref().unwrap_or_default());
    let board = match &choices.server {
        _ if !modules.use_board() => "no board".to_owned(),
        Some(server) => format!("the board at {server}"),
        None => "a local board".to_owned(),
    };
    let modules = match &choices.modules {
        Some(chosen) => format!(" (modules: {chosen})"),
        None => String::new(),
    };
    match scope.kind {
        ScopeKind::Repo => format!("{verb} {project} with {board}{modules}"),
        ScopeKind::Private => format!("{verb} {project} for you alone, with {board}{modules}"),
        ScopeKind::User => format!("{verb} your clients for all workban repos"),
    }
}

/// Warns of what would leave a team unguarded or an agent without its instructions.
pub fn print_repo_warnings(report: &Report, repo: &Repo, env: &Env) {
    if report.plan.scope.kind == ScopeKind::Private {
        if Source::Committed.exists(repo) {
            ui::warning(format_args!(
                "this work tree has a {CONFIG_FILE}, which wins"
            ));
        }
        return;
    }

    reconciling::warn_of_new_files(report, repo, env);
}

fn print_hints_without_changes(report: &Report, args: &Args) {
    let scope = report.plan.scope;
    if report.plan.has_drift() {
        let check = scope.command("check");
        let sync = scope.command("sync");
        ui::hint(format_args!("it has drifted; run `{check}` or `{sync}`"));
    }

    let mut parts = report.plan.parts.iter();
    let lacks_default_parts = parts.any(|it| !it.is_managed && super::is_default(it.part));
    if lacks_default_parts && args.leaves_agents_open() {
        ui::hint(format_args!(
            "to add the parts that it lacks, run `{} --agents {}`",
            scope.command("init"),
            Agent::default_names()
        ));
    }
}

/// Says what the written parts allow, what keeps them from working, and what to do next.
fn print_consequences(report: &Report, args: &Args) {
    let mut written: Vec<&Part> = report.plan.scope.parts.iter().collect();
    written.retain(|part| report.changes.of_part(&part.name).is_some());

    for part in &written {
        if let Some(agent) = part.agent().and_then(Agent::named)
            && let Some(reason) = reason_to_ignore(report, part, agent)
        {
            let client = agent.title();
            ui::warning(format_args!(
                "{client} ignores all of {}: {reason}",
                part.path
            ));
        }
    }
    for part in &written {
        if let Some(permission) = part.permission
            && part.wanted_pieces().next().is_some()
        {
            let name = paint(BOLD, &part.name);
            ui::say(format_args!("{name} {}", permission.allows));
        }
    }

    if args.dry_run {
        return;
    }
    let mut steps = Vec::new();
    if report.plan.scope.kind == ScopeKind::Repo {
        steps.push("commit these files".to_owned());
    }
    for approval in written.iter().filter_map(|part| part.approval()) {
        steps.push(format!(
            "approve the hooks when {} asks",
            approval.agent_title
        ));
    }
    steps.push(match report.plan.scope.kind {
        ScopeKind::User => "run `workban doctor` in a workban repo".to_owned(),
        ScopeKind::Private | ScopeKind::Repo => "run `workban doctor`".to_owned(),
    });
    ui::say(format_args!("Next: {}", as_sentence(&steps)));
}

/// Joins steps as in "a and b" or "a, b, and c".
fn as_sentence(steps: &[String]) -> String {
    match steps {
        [first, second] => format!("{first} and {second}"),
        [others @ .., last] if !others.is_empty() => format!("{}, and {last}", others.join(", ")),
        _ => steps.concat(),
    }
}

/// Says why the client will ignore the hook file of `part` as it was just written, if it will.
fn reason_to_ignore(report: &Report, part: &Part, agent: Agent) -> Option<String> {
    if !part.is_hooks() {
        return None;
    }
    let text = report.changes.of_part(&part.name)?.text_after()?;
    agent.adapter().reason_to_ignore(text)
}
