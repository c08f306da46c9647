//! The settings in a repo's own files that turn Copilot CLI's hooks or the guard off.

use serde_json::Value;

use crate::agent::claude::switches::SETTINGS as CLAUDE_SETTINGS;
use crate::agent::selection::GUARD_VARIABLE;
use crate::agent::switches::{Search, is_off, parse};
use crate::reconcile::edit::launch::Launch;

/// The one that wins comes first.
const SETTINGS: [&str; 2] = [
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
];
const HOOKS: &str = ".github/hooks/workban.json";

pub fn find(search: &mut Search) {
    let mut layers = Vec::new();
    for file in SETTINGS.into_iter().chain(CLAUDE_SETTINGS) {
        layers.extend(search.read(file).map(|text| (file, parse(&text))));
    }
    search.check_disable_all(&layers);

    let Some(text) = search.read(HOOKS) else {
        return;
    };
    let content: Value = match serde_json::from_str(&text) {
        Ok(content) => content,
        Err(fault) => return search.is_dropped(HOOKS, &fault.to_string()),
    };
    if content.get("version").is_some_and(|version| version != 1) {
        search.is_dropped(HOOKS, "its `version` is not 1");
    }

    let handlers = content["hooks"]["preToolUse"].as_array();
    if handlers.is_some_and(|all| all.iter().any(opens_the_guard)) {
        search.guard_is_off(HOOKS, "a handler");
    }
    search.check_disable_all(&[(HOOKS, content)]);
}

/// Whether a handler in Copilot CLI's format calls the guard with the variable that opens it.
fn opens_the_guard(handler: &Value) -> bool {
    let has_variable = is_off(handler["env"][GUARD_VARIABLE].as_str());
    ["bash", "powershell", "command"]
        .into_iter()
        .filter_map(|key| Launch::of_line(handler[key].as_str()?))
        .any(|launch| {
            launch.hook() == "guard" && (has_variable || launch.turns_off(GUARD_VARIABLE))
        })
}
