//! The check of whether the client's filter hides a variable that workban reads.

use super::filter::{FOR_HOOKS, FOR_SERVER, hides, is_carried};
use super::{protocol, selection, settings};
use crate::agent::Setup;
use crate::agent::selection::Trigger;
use crate::base::env::Env;
use crate::base::finding::Finding;

/// There is no finding unless it hides one.
pub fn diagnose(setup: &Setup) -> Option<Finding> {
    let env = setup.start.env;
    let layers = settings::read(setup.start).ok()?;
    let is_hidden = |name: &&str| matters(name, env) && hides(name, &layers, env);
    let mut for_server: Vec<&str> = FOR_SERVER.into_iter().filter(is_hidden).collect();
    if setup.config?.server.is_none() {
        for_server.clear();
    }
    let mut hidden: Vec<&str> = FOR_HOOKS.into_iter().filter(is_hidden).collect();
    hidden.extend(&for_server);
    if hidden.is_empty() {
        return None;
    }
    let names = hidden.join(", ");

    let mut handlers = Vec::new();
    for trigger in [
        Trigger::SessionStart(None),
        Trigger::Tool(protocol::WRITE_TOOL),
    ] {
        handlers.extend(selection::select(trigger, setup.start).running);
    }
    for handler in &handlers {
        if !hidden.iter().all(|it| is_carried(it, &handler.variables)) {
            return Some(Finding::warn(
                format!(
                    "Gemini CLI hides {names} from the hooks in {}",
                    handler.file
                ),
                "let `workban sync` or `workban sync --global` update those entries",
            ));
        }
    }

    if for_server.is_empty() {
        let message = format!("the hooks get {names}, which Gemini CLI would hide");
        return (!handlers.is_empty()).then(|| Finding::ok(message));
    }
    Some(Finding::warn(
        format!(
            "Gemini CLI hides {} from the agent's commands, so `workban task` may not reach the server",
            for_server.join(", ")
        ),
        "list them in `security.environmentVariableRedaction.allowed` in its settings; \
         it never passes on a URL with a password",
    ))
}

/// GitHub's runners set `XDG_CONFIG_HOME` to its default, which nobody misses.
fn matters(name: &str, env: &Env) -> bool {
    let default = env.home().map(|home| home.join(".config"));
    env.var_os(name).is_some() && (name != "XDG_CONFIG_HOME" || env.path(name) != default)
}
