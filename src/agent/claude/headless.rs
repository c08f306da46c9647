//! Whether a headless Claude Code may start a task.
//!
//! In a folder that it does not trust, it runs the repo's hooks and ignores the repo's permissions.

use serde_json::Value;

use super::TASK_PERMISSION;
use super::settings::{self, Layer, Owner, PROJECT_FILE, Settings};
use crate::agent::selection::Start;
use crate::base::env::Env;
use crate::base::error::Error;

/// `claude -p` and the SDKs name themselves `sdk-cli`, `sdk-ts` and so on.
pub fn is_caller(hook_env: &Env) -> bool {
    let entry_point = hook_env.var("CLAUDE_CODE_ENTRYPOINT");
    entry_point.is_some_and(|name| name.starts_with("sdk-"))
}

pub fn obstacle(start: Start) -> Option<Error> {
    let mut layers = Settings::read(start).layers;
    layers.retain(allows_tasks);

    let cause = if layers.is_empty() {
        "no settings file allows `workban task`"
    } else if layers.iter().all(|it| needs_trust(it, start)) && !is_trusted(start) {
        "it ignores the repo's permissions until this folder is trusted"
    } else {
        return None;
    };
    let message = format!("a headless Claude Code needs leave to start a task, since {cause}");
    Some(Error::new(message).hint(format!(
        r#"start it with `--allowedTools "{TASK_PERMISSION}"`, or run `workban init --global`"#
    )))
}

fn allows_tasks(layer: &Layer) -> bool {
    let Some(Value::Array(rules)) = layer.get("permissions.allow") else {
        return false;
    };
    let mut rules = rules.iter().filter_map(Value::as_str);
    rules.any(|rule| matches!(rule, "Bash" | "Bash(*)") || settings::covers_task_start(rule))
}

/// A local file counts as the user's own, unless it came with the clone.
fn needs_trust(layer: &Layer, start: Start) -> bool {
    let name = layer.name.replace('\\', "/");
    layer.owner == Owner::Project
        && (name.ends_with(PROJECT_FILE) || start.repo.index().is_tracked(&name))
}

/// Trust goes by the root of the main checkout. That of a folder above it does not count.
fn is_trusted(start: Start) -> bool {
    let Some((_, state)) = settings::read_state(start.env) else {
        return false;
    };
    let root = start.repo.main_work_tree();
    let mut key = root
        .as_ref()
        .unwrap_or(&start.repo.root)
        .display()
        .to_string();
    if cfg!(windows) {
        key = key.replace('\\', "/");
    }
    state["projects"][key]["hasTrustDialogAccepted"] == true
}
