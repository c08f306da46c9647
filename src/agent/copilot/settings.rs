//! Copilot CLI's settings: which folders it trusts, and which hooks it leaves out.

use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use serde_json::Value;

use super::FACTS;
use crate::agent::selection::Start;
use crate::base::error::{Error, Result};
use crate::base::{fs, text};

pub const USER_FILE: &str = "settings.json";
/// A repo's settings in the client's own format, the one that wins first.
pub const REPO_FILES: [&str; 2] = [
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
];
/// The settings of Claude Code that the client reads too. They yield to its own.
pub const CLAUDE_FILES: [&str; 2] = [".claude/settings.local.json", ".claude/settings.json"];
/// The file in which the client keeps its own state.
const STATE_FILE: &str = "config.json";
/// If one of these is `true`, the client loads the hooks of any repo.
const TRUST_VARIABLES: [&str; 2] = ["COPILOT_ALLOW_ALL", "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS"];

pub fn read_text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read_regular_file(path)?).into_owned())
}

/// Reads a file in the user's folder, which may have comments. A faulty one is null.
pub fn read_with_comments(path: &Path) -> Value {
    let content = read_text(path).unwrap_or_default();
    jsonc_parser::parse_to_serde_value(text::without_bom(&content), &ParseOptions::default())
        .unwrap_or_default()
}

/// Reads a repo's settings. The client ignores a file with a comment, so that is null too.
pub fn read_strictly(path: &Path) -> Value {
    serde_json::from_str(&read_text(path).unwrap_or_default()).unwrap_or_default()
}

/// Fails unless the client loads the repo's hooks and settings.
pub fn check_is_trusted(start: Start) -> Result<()> {
    let env = start.env;
    if TRUST_VARIABLES
        .iter()
        .any(|name| env.var(name) == Some("true"))
    {
        return Ok(());
    }

    // A linked worktree has the trust of its main checkout.
    let mut places = vec![env.cwd.clone()];
    places.extend(start.repo.main_work_tree());
    for trusted in user_list(start, STATE_FILE, "trustedFolders") {
        let trusted = PathBuf::from(trusted);
        if trusted.is_absolute()
            && let Ok(folder) = fs::real_path(&trusted)
            && places.iter().any(|place| place.starts_with(&folder))
        {
            return Ok(());
        }
    }

    let root = start.repo.root.display();
    let cause = "Copilot CLI does not trust this folder, so it loads none of the repo's hooks";
    Err(Error::new(cause).hint(format!(
        "start it in {root} and trust the folder for good, \
         or run `workban init --global --agents copilot`"
    )))
}

/// Fails if a trusted repo turns off all hooks, which includes the user's.
pub fn check_hooks_are_on(start: Start) -> Result<()> {
    for file in REPO_FILES.into_iter().chain(CLAUDE_FILES) {
        let settings = read_strictly(&start.repo.root.join(file));
        match settings["disableAllHooks"] {
            Value::Bool(false) => break,
            Value::Bool(true) => {
                let cause = format!("{file} turns all of Copilot CLI's hooks off");
                return Err(Error::new(cause).hint(format!("remove `disableAllHooks` from {file}")));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Returns the hashes of the handlers that the user has turned off one by one.
pub fn disabled_handlers(start: Start) -> Vec<String> {
    user_list(start, USER_FILE, "disabledHooks")
}

fn user_list(start: Start, file: &str, key: &str) -> Vec<String> {
    let Some(folder) = FACTS.user_dir_in(start.env) else {
        return Vec::new();
    };
    let list = read_with_comments(&folder.join(file))[key].take();
    serde_json::from_value(list).unwrap_or_default()
}
