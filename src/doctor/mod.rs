//! `doctor`: checks whether the guard really runs here.
//!
//! The report opens with one verdict for each agent, which is about the session hook where the
//! guard is off by choice. The other checks are one function each, and those about a client live
//! with its adapter in `agent`.

mod choices;
mod guests;
mod packs;
mod runtime;
mod scopes;
mod setup;
mod verdict;

use std::path::Path;

use jiff::Timestamp;

use self::scopes::Scopes;
use crate::agent::selection::Start;
use crate::agent::{Agent, Setup};
use crate::base::config::{CONFIG_FILE, Config, Module};
use crate::base::env::Env;
use crate::base::error::Error;
use crate::base::finding::{Checks, Finding};
use crate::base::repo::Repo;
use crate::reconcile::plan::Plan;
use crate::session::presumption;
use crate::wanted;

/// If one of these checks fails, the guard allows everything or no task can open it.
const NEEDED_BY_THE_GUARD: [&str; 3] = ["state-directory", "login", "board"];

pub fn examine(env: &Env, repo: &Repo, now: Timestamp) -> Checks {
    let loaded_config = Config::load(repo);
    let config = loaded_config.as_ref().ok();
    let has_guard = match config {
        Some(config) => config.modules.has(Module::Guard),
        None => presumption::in_repo(repo, Module::Guard),
    };

    let repo_scope = wanted::project_scope(repo, config, env);
    let repo_plan = Plan::read(&repo_scope);
    let user_scope = scopes::user_scope(env);
    let user_plan = user_scope.as_ref().ok().map(Plan::read).transpose();
    let scopes = Scopes {
        repo: repo_plan.as_ref().ok(),
        user: match &user_plan {
            Ok(Some(plan)) if plan.is_set_up() => Some(plan),
            _ => None,
        },
    };

    let mut checks = Checks::default();
    checks.add("config", setup::config(&loaded_config, scopes, repo, env));
    checks.add("modules", config.map(choices::modules));
    checks.add("requires", config.and_then(choices::requires));
    checks.add("nested-config", setup::nested_configs(repo, env));
    match &repo_plan {
        Ok(plan) => checks.add("drift", setup::repo_drift(plan, scopes, has_guard)),
        Err(error) => checks.add("drift", Finding::from(error)),
    }
    // Hooks that the user has written by hand have no lock, and nothing to drift from.
    if let Some(plan) = scopes.user
        && !plan.lock_is_lost
    {
        checks.add("user-drift", setup::user_drift(plan, env));
    } else if let Err(error) = &user_plan {
        checks.add("user-drift", Finding::from(error));
    }
    checks.add("packs", packs::check(scopes, env));

    checks.add("state-directory", runtime::state_directory(repo));
    if let Some(config) = config.filter(|config| config.modules.use_board()) {
        checks.add("login", runtime::login(config, env));
        // This comes before `versions`, which shows what the server has just said.
        checks.add("board", runtime::board(config, repo, env));
    }
    checks.add("versions", setup::versions(config, scopes.repo, env));
    checks.add("path", setup::path(env));
    if let Some(plan) = scopes.repo {
        checks.add("git-ignore", setup::git_ignore(plan, repo, env));
    }

    let guard_fault = match &loaded_config {
        Ok(_) => checks.first_failure(&NEEDED_BY_THE_GUARD).cloned(),
        Err(error) => Some(setup::unreadable_config(error, repo)),
    };
    let mut report = Checks::default();
    let setup_of = |agent| Setup {
        start: Start { env, repo },
        config,
        has_guard,
        parts: match scopes.repo {
            Some(plan) => scopes::part_names(Some(plan), agent),
            None => parts_on_disk(agent, &repo.root),
        },
        user_parts: scopes::part_names(scopes.user, agent),
        no_hooks: scopes.explain_no_hooks(agent, has_guard),
    };
    for &agent in Agent::ALL {
        let setup = setup_of(agent);
        if agent.is_in_use(env) && has_guard {
            let verdict = verdict::judge(agent, &setup, guard_fault.as_ref());
            report.add(verdict_id(agent), verdict);
        } else if agent.is_in_use(env) {
            let id = format!("{}-session", agent.name());
            report.add(id, verdict::judge_session_hook(agent, &setup));
        }
        diagnose(agent, &setup, &mut checks);
    }
    for &guest in Agent::GUESTS.iter().filter(|it| it.is_in_use(env)) {
        let setup = setup_of(Agent::default());
        let subject = if has_guard { "guard" } else { "session" };
        let verdict = guests::judge(guest, &setup, guard_fault.as_ref());
        report.add(format!("{}-{subject}", guest.name()), verdict);
        diagnose(guest, &setup, &mut checks);
    }

    if has_guard {
        if scopes.has_hooks() {
            checks.add("guard", runtime::guard(repo, env, now));
        }
        checks.add("guard-open", runtime::openings(repo, now));
    }
    if config.is_none_or(|config| config.modules.has(Module::Reporting)) {
        let outbox = config.and_then(|config| runtime::outbox(config, repo, env, now));
        checks.add("outbox", outbox);
        checks.add("dropped-reports", runtime::dropped_reports(repo, now));
    }
    checks.add("background", runtime::background(repo, now));
    report.append(checks);
    report
}

/// Examines a directory that has a config which cannot apply, for the reason `cause`.
pub fn examine_stray_config(env: &Env, cause: &Error) -> Checks {
    let mut failure = Finding::from(cause);
    let has_guard = presumption::around(&env.cwd, Module::Guard);
    if has_guard {
        failure.message = format!("the guard is off: {cause}");
    }

    let mut folders = env.cwd.ancestors();
    let root = folders.find(|it| it.join(CONFIG_FILE).exists() || it.join(".git").exists());
    let user_scope = scopes::user_scope(env).ok();
    let user_plan = user_scope.as_ref().and_then(|scope| Plan::read(scope).ok());

    let mut checks = Checks::default();
    for &agent in Agent::ALL {
        let mut parts = parts_on_disk(agent, root.unwrap_or(&env.cwd));
        parts.extend(scopes::part_names(user_plan.as_ref(), agent));
        if has_guard && !parts.is_empty() && agent.is_in_use(env) {
            checks.add(verdict_id(agent), failure.clone());
        }
    }
    checks.add("config", failure);
    if let Some(repo) = Repo::around(&env.cwd).next() {
        checks.add("nested-config", setup::nested_configs(&repo, env));
    }
    checks.add("versions", setup::versions(None, None, env));
    checks.add("path", setup::path(env));
    checks
}

fn verdict_id(agent: Agent) -> String {
    format!("{}-guard", agent.name())
}

/// Adds the adapter's checks. A client that is not used on this machine causes no failure.
fn diagnose(agent: Agent, setup: &Setup, checks: &mut Checks) {
    let mut own = Checks::default();
    agent.adapter().diagnose(setup, &mut own);

    let is_in_use = agent.is_in_use(setup.start.env);
    for check in own.all() {
        let mut finding = check.finding.clone();
        if !is_in_use {
            finding = finding.at_most_a_warning();
        }
        checks.add(&check.id, finding);
    }
}

/// Returns the agent's parts whose files mention workban. This stands in for an unreadable plan.
fn parts_on_disk(agent: Agent, root: &Path) -> Vec<&'static str> {
    let mut names = Vec::new();
    for (name, path) in wanted::paths_in_repo(agent) {
        if let Ok(Some(text)) = crate::base::fs::read_text(&root.join(path))
            && text.contains("workban")
        {
            names.push(name);
        }
    }
    names
}
