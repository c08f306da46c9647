//! Where Claude Code writes its plans. In plan mode it must do so before any task has started.

use std::path::{Path, PathBuf};

use super::settings::{LOCAL_FILE, PROJECT_FILE};
use super::{FACTS, schema};
use crate::agent::plans::without_links;
use crate::base::env::Env;
use crate::base::repo::Repo;

const SETTING: &str = "plansDirectory";

pub fn folder(repo: &Repo, env: &Env) -> Option<PathBuf> {
    let project = FACTS
        .project_dir_variable
        .and_then(|variable| env.path(variable))
        .unwrap_or_else(|| repo.root.clone());
    let user_dir = FACTS.user_dir_in(env)?;

    // The file that wins comes first.
    let files = [
        project.join(LOCAL_FILE),
        project.join(PROJECT_FILE),
        user_dir.join("settings.json"),
    ];
    let folder = match files.iter().find_map(|file| configured_in(file)) {
        Some(configured) => project.join(configured),
        None => user_dir.join("plans"),
    };
    without_links(&folder)
}

fn configured_in(file: &Path) -> Option<String> {
    let text = crate::base::fs::read_text(file).ok()??;
    // This runs for every write, and few files have the setting.
    if !text.contains(SETTING) {
        return None;
    }
    Some(
        schema::parse(&text)
            .ok()?
            .get(SETTING)?
            .as_str()?
            .to_owned(),
    )
}
