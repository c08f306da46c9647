//! The instructions that Codex reads only as long as a repo has no AGENTS.md.

use super::place::INSTRUCTIONS_PART;
use super::settings::Settings;
use crate::agent::place::instructions::{INSTRUCTIONS_FILE, REFERRAL};
use crate::base::env::Env;
use crate::base::error::Error;
use crate::base::repo::Repo;
use crate::base::text;

/// Warns of a file that a new AGENTS.md hides from Codex, unless the section refers to it.
///
/// Its name comes from a config, and no text from there may reach the team's instructions.
pub fn hidden_by_new_instructions(repo: &Repo, env: &Env) -> Option<Error> {
    let file = configured_fallback(repo, env)?;
    if REFERRAL.files().any(|name| name == file) {
        return None;
    }

    let file = text::one_line(&file, 100);
    let message = format!("{INSTRUCTIONS_FILE} is new, so Codex no longer reads {file}");
    Some(Error::new(message).hint(format!(
        "point to {file} in {INSTRUCTIONS_FILE}, \
         or run `workban uninstall --part {INSTRUCTIONS_PART}`"
    )))
}

/// Returns the first existing file of `project_doc_fallback_filenames`.
fn configured_fallback(repo: &Repo, env: &Env) -> Option<String> {
    let layers = [Settings::of_project(&repo.root), Settings::of_user(env)];
    let names = layers
        .iter()
        .flatten()
        .find_map(Settings::fallback_instructions)?;
    let name = names
        .into_iter()
        .find(|name| repo.root.join(name).is_file())?;
    Some(name.to_owned())
}
