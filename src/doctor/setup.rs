//! Checks of the repo's set-up and of the installation.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use walkdir::WalkDir;

use super::scopes::Scopes;
use crate::agent::Agent;
use crate::base::config::{self, CONFIG_FILE, Config, Module, UserConfig};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::fs::real_path;
use crate::base::repo::Repo;
use crate::base::text;
use crate::reconcile::plan::{Plan, Status};
use crate::reconcile::{self, ScopeKind, messages};
use crate::session::presumption;
use crate::update::{Install, daily};
use crate::{VERSION, board};

/// How many misplaced configs a finding names.
const MAX_NAMED_CONFIGS: usize = 5;

pub fn config(config: &Result<Config>, scopes: Scopes, repo: &Repo, env: &Env) -> Finding {
    let config = match config {
        Ok(config) => config,
        Err(error) => return unreadable_config(error, repo),
    };
    let mut warnings = match UserConfig::load(env) {
        Ok(user) => user.warnings,
        Err(error) => return Finding::from(&error),
    };

    for warning in &config.warnings {
        warnings.push(warning.describe(config::file_name(repo)));
    }
    for plan in scopes.plans() {
        warnings.extend(messages::warnings(plan));
    }

    if warnings.is_empty() {
        return Finding::ok(format!("project {}", config.project));
    }
    Finding::warn(
        warnings.join("; "),
        "correct it, or run `workban update` if it comes from a newer workban",
    )
}

pub fn unreadable_config(error: &Error, repo: &Repo) -> Finding {
    let effect = if presumption::in_repo(repo, Module::Guard) {
        "the guard is open"
    } else {
        "workban does nothing here"
    };
    Finding::fail(
        format!("{error}; {effect} until that is fixed"),
        format!("edit {}", config::file_name(repo)),
    )
}

/// Names the configs below the root, which people expect to apply and which nothing reads.
///
/// It finds those that git tracks, and any between the current directory and the root.
pub fn nested_configs(repo: &Repo, env: &Env) -> Option<Finding> {
    let mut nested = BTreeSet::new();
    let cwd = real_path(&env.cwd).ok()?;
    for folder in cwd.ancestors().take_while(|folder| *folder != repo.root) {
        let file = folder.join(CONFIG_FILE);
        // Beside a `.git` that is of no use, the config is in its right place.
        if file.exists() && !folder.join(".git").exists() {
            nested.insert(repo.display(&file));
        }
    }

    let index = repo.index();
    let tracked = WalkDir::new(&repo.root).min_depth(1).into_iter();
    let tracked = tracked.filter_entry(|entry| {
        let can_matter = entry.file_type().is_dir() || entry.file_name() == CONFIG_FILE;
        can_matter && index.is_tracked(entry.path())
    });
    for entry in tracked.flatten() {
        if entry.depth() > 1 && entry.file_name() == CONFIG_FILE {
            nested.insert(repo.display(entry.path()));
        }
    }

    let count = nested.len();
    if count == 0 {
        return None;
    }
    let first: Vec<String> = nested.into_iter().take(MAX_NAMED_CONFIGS).collect();
    let mut names = first.join(", ");
    if count > MAX_NAMED_CONFIGS {
        let _ = write!(names, " and {} more", count - MAX_NAMED_CONFIGS);
    }
    let config = config::file_name(repo);
    Some(Finding::warn(
        format!("workban ignores {names}, since it reads a config only at the root"),
        format!("move what you need into the root's {config}, and delete the rest"),
    ))
}

pub fn repo_drift(plan: &Plan, scopes: Scopes, has_guard: bool) -> Finding {
    if let Some(failure) = drift(plan) {
        return failure;
    }

    if !scopes.has_hooks() {
        let fix = match plan.scope.kind {
            ScopeKind::Private => "run `workban init --global`".to_owned(),
            _ => format!("run `workban init --agents {}`", Agent::default_names()),
        };
        let missing = if has_guard { "guard" } else { "repair" };
        return Finding::warn(
            format!("no hooks are installed, so there is no {missing}"),
            fix,
        );
    }
    if plan.active().count() == 0 {
        return Finding::ok("the repo has no parts, and relies on the user scope");
    }
    no_drift(plan)
}

pub fn user_drift(plan: &Plan, env: &Env) -> Finding {
    let Some(failure) = drift(plan) else {
        return no_drift(plan);
    };

    let drifted = plan.active().filter(|planned| planned.status.is_drift());
    let mut agents = drifted.map(|planned| planned.part.agent().and_then(Agent::named));
    let affects_a_client = agents.any(|agent| agent.is_none_or(|it| it.is_in_use(env)));
    if affects_a_client {
        failure
    } else {
        failure.at_most_a_warning()
    }
}

/// Returns the failure for a scope that has drifted.
fn drift(plan: &Plan) -> Option<Finding> {
    let blocked = plan.with_status(Status::Blocked);
    if !blocked.is_empty() {
        return Some(Finding::from(&messages::blocked(plan.scope, &blocked)));
    }
    if plan.lock_is_damaged() {
        return Some(Finding::from(&messages::damaged_lock(plan.scope)));
    }

    let mut drifted = Vec::new();
    for planned in plan.active() {
        if planned.status.is_drift() {
            let status = planned.status.name();
            drifted.push(format!("{} is {status}", planned.part.name));
        }
    }
    if drifted.is_empty() {
        return None;
    }
    let fix = format!("run `{}`", plan.scope.command("sync"));
    Some(Finding::fail(text::listed(&drifted), fix))
}

fn no_drift(plan: &Plan) -> Finding {
    let parts = text::count(plan.active().count(), "part");
    match plan.with_status(Status::Sparse).len() {
        0 => Finding::ok(format!("no drift in {parts}")),
        sparse => Finding::ok(format!(
            "no drift in {parts}, of which a sparse checkout leaves out {sparse}"
        )),
    }
}

pub fn versions(config: Option<&Config>, plan: Option<&Plan>, env: &Env) -> Finding {
    let repo = plan.and_then(|plan| plan.lock.highest_version().cloned());
    let server = config.and_then(|config| board::server_version(config, env));
    let feed = daily::read(env).latest;

    let mut message = format!("CLI {VERSION}");
    let mut is_behind = false;
    for (name, version) in [("repo", repo), ("server", server), ("feed", feed)] {
        if let Some(version) = version {
            let _ = write!(message, ", {name} {version}");
            let is_wanted = config.is_none_or(|it| it.range_without(&version).is_none());
            is_behind |= is_wanted && version > crate::version();
        }
    }

    if is_behind {
        Finding::warn(message, "run `workban update`")
    } else {
        Finding::ok(message)
    }
}

/// Checks that the `workban` which hooks and agents find on PATH is this binary.
pub fn path(env: &Env) -> Option<Finding> {
    let this_binary = real_path(&std::env::current_exe().ok()?).ok()?;
    let directory = this_binary.parent()?.display();

    let Some(found) = env.which("workban") else {
        return Some(Finding::fail(
            "`workban` is not on PATH, where hooks and agents look for it",
            format!("add {directory} to PATH"),
        ));
    };
    let shown = found.display();
    if real_path(&found).is_ok_and(|real| real == this_binary) {
        return Some(Finding::ok(format!("PATH leads to {shown}")));
    }

    if Install::of_this_binary() == Ok(Install::Npm) && is_node_script(&found) {
        return Some(Finding::warn(
            format!("hooks run npm's launcher {shown}, so every tool call waits for Node to start"),
            format!("put {directory} first on PATH, which holds the binary itself"),
        ));
    }
    Some(Finding::warn(
        format!("PATH leads to {shown}, which is not this binary"),
        format!("remove that one, or put {directory} before it on PATH"),
    ))
}

fn is_node_script(program: &Path) -> bool {
    match crate::base::fs::read_text(program) {
        Ok(Some(script)) => script.contains("node"),
        _ => false,
    }
}

pub fn git_ignore(plan: &Plan, repo: &Repo, env: &Env) -> Option<Finding> {
    // A private set-up has no files in the work tree.
    if plan.scope.kind != ScopeKind::Repo {
        return None;
    }

    let rules = repo.ignore_rules(env);
    let mut ignored = plan.managed_paths();
    ignored.retain(|path| rules.ignores(path));
    let fault = match ignored.as_slice() {
        [] => reconcile::ignored::describe(plan.scope, &rules),
        paths => Some(messages::ignored_by_git(paths)),
    };
    Some(match fault {
        Some(fault) => Finding::from(&fault).at_most_a_warning(),
        None => Finding::ok("git ignores no managed file"),
    })
}
