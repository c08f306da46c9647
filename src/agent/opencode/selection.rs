//! Which of workban's handlers OpenCode runs.

use std::path::{Path, PathBuf};

use super::rules::ANY;
use super::{FACTS, REPO_DIR, config, plugin};
use crate::agent::Setup;
use crate::agent::entries::{self, Entry};
use crate::agent::matcher::Dialect;
use crate::agent::selection::{Selection, Start, Trigger};
use crate::base::config::Module;
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::fs;
use crate::base::text::one_line;
use crate::reconcile::edit::json::{self, Json, Value};

/// What the plugin reads, in the client's folder.
const OWN_FOLDER: &str = "workban";
const HOOKS_FILE: &str = "workban/hooks.json";
const SETTINGS_FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
const NO_PLUGINS: &str = "OPENCODE_PURE";
const NO_REPO_SETTINGS: &str = "OPENCODE_DISABLE_PROJECT_CONFIG";
/// A shorter timeout ends the hook before that can answer.
const MIN_TIMEOUT_SECONDS: f64 = 0.1;
const MAX_QUOTED_BYTES: usize = 80;

/// A folder from which the client loads plugins.
struct Folder {
    path: PathBuf,
    is_users: bool,
}

pub fn select(trigger: Trigger, start: Start) -> Selection {
    let mut selection = Selection::default();
    for folder in folders(start) {
        let path = folder.path.join(HOOKS_FILE);
        let text = read(&path).unwrap_or_default();
        for entry in entries::read(&text, &start.display(&path)) {
            if !entry.is_meant_for(trigger) {
                continue;
            }
            let checked = check_is_loaded(&folder, start.env)
                .and_then(|()| check_plugin(&folder, start))
                .and_then(|()| check_matcher(&entry, trigger))
                .and_then(|()| check_timeout(&entry));
            match checked {
                Ok(()) => selection.running.push(entry.into_running(Vec::new())),
                Err(cause) => selection.skipped.push(cause),
            }
        }
    }
    selection
}

/// Finds permissions or packs that have no effect, since a part that they need has been left out.
pub fn diagnose(start: Start) -> Option<Finding> {
    let mut folders = folders(start).into_iter();
    let lacking = folders.find(|folder| {
        let hooks = read(&folder.path.join(HOOKS_FILE)).unwrap_or_default();
        let mut entries = entries::read(&hooks, "").into_iter();
        let is_complete = entries.any(|entry| entry.launch.hook() == config::HOOK)
            && folder.path.join(plugin::FILE).is_file();
        folder.path.join(OWN_FOLDER).is_dir() && !is_complete
    })?;

    let own_folder = start.display(&lacking.path.join(OWN_FOLDER));
    Some(Finding::fail(
        format!("OpenCode reads {own_folder} only with both opencode-plugin and opencode-hooks"),
        format!("run `workban init{} --agents opencode`", lacking.flag()),
    ))
}

/// Warns if the agent may not run the command that ends the guard's denials.
pub fn denied_task_commands(setup: &Setup) -> Option<Finding> {
    if !setup.config?.modules.has(Module::Tasks) {
        return None;
    }
    let (start, mut settings) = (setup.start, Vec::new());
    let user_dir = FACTS.user_dir_in(start.env);
    for folder in user_dir.iter().chain([&start.repo.root]) {
        for text in SETTINGS_FILES
            .iter()
            .filter_map(|it| read(&folder.join(it)))
        {
            // The client names a fault in its own file.
            let json = Json::parse_as(&text, json::Dialect::WithComments).ok()?;
            match json.value_of(&json.root).member("permission") {
                Some(Value::Object(tools)) => settings.extend(tools.iter().cloned()),
                Some(action) => settings.push((ANY.to_owned(), action.clone())),
                None => {}
            }
        }
    }

    let own_folders = folders(start)
        .into_iter()
        .map(|it| it.path.join(OWN_FOLDER));
    let mut own_folders = own_folders.filter(|it| it.is_dir());
    let is_denied = own_folders.any(|it| config::denies(&settings, &it, "workban task start 1"));
    is_denied.then(|| {
        Finding::warn(
            "a permission denies `workban task`, so OpenCode cannot start a task by itself",
            r#"allow "workban task *" under `permission.bash` in opencode.json, and deny it in no pack"#,
        )
    })
}

fn folders(start: Start) -> Vec<Folder> {
    let env = start.env;
    let mut folders = Vec::new();
    folders.extend(FACTS.user_dir_in(env).map(|path| Folder {
        path,
        is_users: true,
    }));

    let ancestors = env.cwd.ancestors();
    for directory in ancestors.take_while(|it| it.starts_with(&start.repo.root)) {
        folders.push(Folder {
            path: directory.join(REPO_DIR),
            is_users: false,
        });
    }
    folders
}

impl Folder {
    fn flag(&self) -> &'static str {
        if self.is_users { " --global" } else { "" }
    }
}

fn check_is_loaded(folder: &Folder, env: &Env) -> Result<()> {
    let is_set = |name| {
        let value = env.var(name);
        value.is_some_and(|it| it == "1" || it.eq_ignore_ascii_case("true"))
    };
    let (variable, effect) = if is_set(NO_PLUGINS) {
        (NO_PLUGINS, "no plugin")
    } else if is_set(NO_REPO_SETTINGS) && !folder.is_users {
        (NO_REPO_SETTINGS, "none of the repo's plugins")
    } else {
        return Ok(());
    };
    let cause = format!("OpenCode loads {effect}, since {variable} is set");
    Err(Error::new(cause).hint(format!("unset {variable}, then start the client again")))
}

/// The client drops a faulty plugin without a word, so only the known text counts.
fn check_plugin(folder: &Folder, start: Start) -> Result<()> {
    let path = folder.path.join(plugin::FILE);
    let fault = match read(&path) {
        Some(text) if plugin::is_intact(&text) => return Ok(()),
        Some(_) => "is not this release's plugin, and may not call workban",
        None => "is missing, so OpenCode runs none of workban's hooks",
    };
    let cause = format!("{} {fault}", start.display(&path));
    Err(Error::new(cause).hint(format!("run `workban sync{}`", folder.flag())))
}

/// The plugin matches the whole name of a tool.
fn check_matcher(entry: &Entry, trigger: Trigger) -> Result<()> {
    let matcher = entry.handler.matcher.as_ref().and_then(Value::as_string);
    let (Trigger::Tool(tool), Some(matcher)) = (trigger, matcher.filter(|it| !it.is_empty()))
    else {
        return Ok(());
    };
    if Dialect::JavaScript.matches_any(&format!("^(?:{matcher})$"), &[tool]) == Some(true) {
        return Ok(());
    }
    let (shown, file) = (one_line(&matcher, MAX_QUOTED_BYTES), &entry.file);
    let cause = format!("the matcher `{shown}` in {file} does not cover {tool}");
    Err(Error::new(cause).hint(format!("name {tool} in that matcher")))
}

fn check_timeout(entry: &Entry) -> Result<()> {
    let timeout = entry.json_of("timeout");
    if timeout.is_empty()
        || timeout
            .parse()
            .is_ok_and(|it: f64| it >= MIN_TIMEOUT_SECONDS)
    {
        return Ok(());
    }
    let file = &entry.file;
    let cause = format!("the `timeout` of the handler in {file} leaves it no time to answer");
    Err(Error::new(cause).hint(format!("set it to 10 in {file}")))
}

fn read(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read_regular_file(path)?).into_owned())
}
