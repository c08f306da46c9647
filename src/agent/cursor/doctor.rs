//! What `doctor` says about Cursor, apart from the verdict on its guard.

use super::FACTS;
use crate::agent::Setup;
use crate::base::config::Module;
use crate::base::finding::Finding;
use crate::base::fs;

/// Only the CLI writes this file into the client's folder.
const CLI_CONFIG: &str = "cli-config.json";
const OWN_HOOKS: &str = ".cursor/hooks.json";
/// The CLI calls Claude Code's entries for these only if one of its own hook files lists them too.
const GATED_EVENTS: [&str; 2] = ["beforeSubmitPrompt", "stop"];

/// Warns if the CLI is in use, and would keep the ends of its turns from the hooks.
pub fn reports(setup: &Setup) -> Option<Finding> {
    let env = setup.start.env;
    let has_hooks = !setup.parts.is_empty() || !setup.user_parts.is_empty();
    let uses_cli = FACTS.user_dir_in(env)?.join(CLI_CONFIG).exists();
    if !(has_hooks && uses_cli && setup.config?.modules.has(Module::Reporting)) {
        return None;
    }

    // The client allows comments in these files.
    let mut text = String::new();
    for folder in env.home().iter().chain([&setup.start.repo.root]) {
        let bytes = fs::read_regular_file(&folder.join(OWN_HOOKS)).unwrap_or_default();
        text += &String::from_utf8_lossy(&bytes);
    }
    let is_listed = |event: &&str| text.contains(&format!("\"{event}\""));
    (!GATED_EVENTS.iter().all(is_listed)).then(|| {
        Finding::warn(
            "Cursor's CLI tells workban of no prompt and no stop, so its tokens are not counted",
            format!(
                "give `beforeSubmitPrompt` and `stop` a handler in ~/{OWN_HOOKS}, \
                 such as {{\"command\": \"exit 0\"}}"
            ),
        )
    })
}
