//! What `doctor` says about Cursor, apart from the verdict on its guard.

use std::path::Path;

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde_json::Value;

use super::FACTS;
use crate::agent::Setup;
use crate::base::config::Module;
use crate::base::finding::Finding;
use crate::base::{fs, text};

/// Only the CLI writes this file into the client's folder.
const CLI_CONFIG: &str = "cli-config.json";
const OWN_HOOKS: &str = ".cursor/hooks.json";
/// The CLI calls Claude Code's entries for these only if one of its own hook files lists them too.
const GATED_EVENTS: [&str; 2] = ["beforeSubmitPrompt", "stop"];
const SMALLEST_FILE: &str = r#"{"version": 1, "hooks": {"beforeSubmitPrompt": [{"command": "exit 0"}], "stop": [{"command": "exit 0"}]}}"#;

/// Warns if the CLI is in use, and would keep the ends of its turns from the hooks.
pub fn reports(setup: &Setup) -> Option<Finding> {
    let env = setup.start.env;
    let has_hooks = !setup.parts.is_empty() || !setup.user_parts.is_empty();
    let uses_cli = FACTS.user_dir_in(env)?.join(CLI_CONFIG).exists();
    if !(has_hooks && uses_cli && setup.config?.modules.has(Module::Reporting)) {
        return None;
    }

    let folders = env
        .home()
        .into_iter()
        .chain([setup.start.repo.root.clone()]);
    let files: Vec<Value> = folders.filter_map(|it| load(&it.join(OWN_HOOKS))).collect();
    let is_listed = |event: &&str| files.iter().any(|it| it["hooks"][event][0].is_object());
    (!GATED_EVENTS.iter().all(is_listed)).then(|| {
        Finding::warn(
            "Cursor's CLI tells workban of no prompt and no stop, so its tokens are not counted",
            format!("write this into ~/{OWN_HOOKS}, or add it to what is there: {SMALLEST_FILE}"),
        )
    })
}

/// Returns a hook file unless the client drops it: for want of a version, or for `//` in a string.
fn load(path: &Path) -> Option<Value> {
    let content = fs::read_text(path).ok()??;
    let file: Value =
        parse_to_serde_value(text::without_bom(&content), &ParseOptions::default()).ok()?;
    (file["version"].is_number() && !file.to_string().contains("//")).then_some(file)
}
