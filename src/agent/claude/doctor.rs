//! The checks that concern Claude Code alone: its settings, its start directory and its sandbox.

use super::selection;
use super::settings::{Layer, Owner, PROJECT_FILE, Settings, covers_task_start};
use crate::agent::Setup;
use crate::agent::entries;
use crate::agent::selection::{Start, Trigger};
use crate::base::config::Origin;
use crate::base::finding::{Checks, Finding};

pub fn diagnose(setup: &Setup, checks: &mut Checks) {
    checks.add("claude-hooks", hooks_at_the_root(setup));
    checks.add("claude-directory", directory(setup));
    checks.add("claude-sandbox", sandbox(setup));
    checks.add("claude-permissions", denied_task_commands(setup.start));
}

/// Returns an occasion on which the client has to call workban.
fn main_trigger(setup: &Setup) -> Trigger<'static> {
    if setup.has_guard {
        Trigger::Tool("Write")
    } else {
        Trigger::SessionStart(Some("startup"))
    }
}

fn hooks_at_the_root(setup: &Setup) -> Finding {
    let repo = setup.start.repo;
    let mut env = setup.start.env.clone();
    env.cwd.clone_from(&repo.root);
    let start = Start { env: &env, repo };

    // Even if the user's hooks step in, this leaves teammates without a guard.
    if setup.parts.contains(&super::place::HOOKS_PART)
        && let Some(layer) = Layer::read(&repo.root.join(PROJECT_FILE), Owner::Project, start)
        && let Err(cause) = &layer.settings
    {
        return Finding::from(cause);
    }

    let selection = selection::select(main_trigger(setup), start);
    if selection.running.is_empty() {
        return Finding::from(selection.skipped.first().unwrap_or(&setup.no_hooks));
    }
    Finding::ok("Claude Code loads the hooks")
}

fn directory(setup: &Setup) -> Option<Finding> {
    let start = setup.start;
    if start.env.cwd == start.repo.root {
        return None;
    }
    if !selection::select(main_trigger(setup), start)
        .running
        .is_empty()
    {
        let message = "Claude Code loads the hooks in this subdirectory too";
        return Some(Finding::ok(message));
    }

    // If the directory is not what keeps the hooks from running, the verdict names what does.
    let layers = Settings::read(start).layers;
    if layers
        .iter()
        .any(|layer| entries::mentions_hooks(&layer.text))
    {
        return None;
    }
    Some(Finding::from(&selection::started_in_subdirectory(start)).at_most_a_warning())
}

/// A rule that denies wins over every rule that allows, in whichever file.
fn denied_task_commands(start: Start) -> Option<Finding> {
    let settings = Settings::read(start);
    let rule = settings
        .merged_list("permissions.deny")
        .into_iter()
        .find(|rule| covers_task_start(rule))?;
    Some(Finding::warn(
        format!("`permissions.deny` has {rule}, so Claude Code cannot start a task by itself"),
        "remove that rule from Claude Code's settings",
    ))
}

fn sandbox(setup: &Setup) -> Option<Finding> {
    let server = setup.config?.server.as_ref()?;
    let settings = Settings::read(setup.start);
    let file = &settings.enabled_by("sandbox.enabled")?.name;

    if sandbox_lets_through(&settings, server) {
        let message = "`workban task` reaches the server from Claude Code's sandbox";
        return Some(Finding::ok(message));
    }
    Some(Finding::warn(
        format!(
            "{file} turns Claude Code's sandbox on, from which `workban task` cannot reach {server}"
        ),
        format!(r#"add "workban task *" to `sandbox.excludedCommands` in {file}"#),
    ))
}

fn sandbox_lets_through(settings: &Settings, server: &Origin) -> bool {
    for command in settings.merged_list("sandbox.excludedCommands") {
        if command.starts_with("workban") {
            return true;
        }
    }

    // The sandbox has a loopback of its own, whatever domains it allows.
    if server.is_loopback() {
        return false;
    }
    let host = server.url().host_str().unwrap_or_default();
    settings
        .merged_list("sandbox.network.allowedDomains")
        .into_iter()
        .any(|domain| match domain.strip_prefix('*') {
            Some(suffix) => host.ends_with(suffix),
            None => host == domain,
        })
}
