//! The verdict on one agent: would its client, started here, run a guard that works?
//!
//! The adapter says which handlers the client would start. This module follows each of them to the
//! point where the guard can deny a change and a task can open it.

use std::path::Path;

use crate::agent::selection::{GUARD_VARIABLE, Running, Trigger};
use crate::agent::{Agent, Setup};
use crate::base::config::GuardMode;
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::fs::real_path;
use crate::reconcile::edit::launch::LaunchProblem;

/// Returns the verdict, or `None` if the agent is not set up.
///
/// `guard_fault` is what keeps the guard from working in this repo, whichever client calls it.
pub fn judge(agent: Agent, setup: &Setup, guard_fault: Option<&Finding>) -> Option<Finding> {
    let facts = agent.facts();
    // Hooks that no lock lists count too, such as an administrator's.
    let mut is_set_up = !setup.parts.is_empty() || !setup.user_parts.is_empty();
    let mut files = Vec::new();

    for tool in facts.guarded_tools {
        let selection = agent.adapter().select(Trigger::Tool(tool), setup.start);
        is_set_up |= !selection.running.is_empty();

        let mut causes = Vec::new();
        for handler in &selection.running {
            match check_handler(agent, handler, setup.start.env) {
                Ok(()) if files.contains(&handler.file) => {}
                Ok(()) => files.push(handler.file.clone()),
                Err(cause) => causes.push(cause),
            }
        }

        let none_works = causes.len() == selection.running.len();
        if none_works {
            causes.extend(selection.skipped);
            let cause = causes.first().unwrap_or(&setup.no_hooks);
            return is_set_up.then(|| Finding::from(cause));
        }
    }

    if let Some(fault) = guard_fault {
        return Some(fault.clone());
    }
    let mut message = format!(
        "{} runs the guard from {}",
        facts.title,
        files.join(" and ")
    );
    if setup
        .config
        .is_some_and(|config| config.guard_mode == GuardMode::Warn)
    {
        message += r#", which only warns, since guard.mode is "warn""#;
    }
    // This is no fault, since most runs have someone to ask, and a flag is not to be seen from here.
    if let Some(obstacle) = agent.adapter().headless_obstacle(setup.start) {
        message = format!("{message}; {}", obstacle.in_one_line());
    }
    Some(Finding::ok(message))
}

/// Returns the verdict where the guard is off: would the client run workban's hooks at all?
pub fn judge_session_hook(agent: Agent, setup: &Setup) -> Option<Finding> {
    let selection = agent
        .adapter()
        .select(Trigger::SessionStart(None), setup.start);

    let mut causes = Vec::new();
    for handler in &selection.running {
        let (env, file) = (handler.environment(setup.start.env), &handler.file);
        let Some(problem) = handler.launch.problem(&env, &env.cwd) else {
            let client = agent.title();
            return Some(Finding::ok(format!(
                "{client} runs workban's hooks from {file}"
            )));
        };
        causes.push(Error::new(format!(
            "the handler in {file} cannot start workban: {problem}"
        )));
    }

    let is_set_up = !(causes.is_empty() && setup.parts.is_empty() && setup.user_parts.is_empty());
    causes.extend(selection.skipped);
    is_set_up.then(|| Finding::from(causes.first().unwrap_or(&setup.no_hooks)))
}

/// Fails unless the handler starts a guard that is on, and that the agent can open.
fn check_handler(agent: Agent, handler: &Running, client: &Env) -> Result<()> {
    let env = handler.environment(client);
    let file = &handler.file;

    // The agent needs it there to start a task, however the handler is spelled.
    if env.which("workban").is_none() {
        let cause = "`workban` is not on PATH, where hooks and agents look for it";
        return Err(Error::new(cause).hint(match handler.variable("PATH") {
            Some(path) => format!("add its directory to PATH under `env` in {}", path.file),
            None => "add its directory to PATH".to_owned(),
        }));
    }

    if let Some(problem) = handler.launch.problem_to_answer(&env, &env.cwd) {
        let fix = match problem {
            LaunchProblem::MissingProgram { .. } => "install it, or correct the command",
            LaunchProblem::Downloads { .. } => "call the installed `workban` instead",
            LaunchProblem::MissingFile { .. } => "create it, or correct the command",
            LaunchProblem::Prints { .. } => "add `>/dev/null` to that command",
            LaunchProblem::LosesAnswer => "remove the redirection or the `&`",
        };
        let cause = format!("the handler in {file} cannot start the guard: {problem}");
        return Err(Error::new(cause).hint(format!("{fix} in {file}")));
    }

    if let Some(builtin) = handler.launch.needed_bash_builtin()
        && let Some(shell) = agent.adapter().hook_shell()
        && real_path(Path::new(shell)).is_ok_and(|real| real.ends_with("dash"))
    {
        let cause =
            format!("the handler in {file} cannot start the guard: {shell} has no `{builtin}`");
        return Err(Error::new(cause).hint(format!(
            "write `.` for `source`, and `[` for `[[`, in {file}"
        )));
    }

    let fix = if handler.launch.turns_off(GUARD_VARIABLE) {
        format!("remove it from the command in {file}")
    } else if !env.guard_is_off() {
        return Ok(());
    } else if let Some(variable) = handler.variable(GUARD_VARIABLE) {
        format!("remove it from `env` in {}", variable.file)
    } else {
        format!("unset {GUARD_VARIABLE}, then start the client again")
    };
    Err(Error::new(format!("the guard is open, since {GUARD_VARIABLE}=off")).hint(fix))
}
