//! Claude Code's settings files: which ones it loads for a start, and which of them wins.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::schema;
use crate::agent::selection::{Start, Variable};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;

pub const PROJECT_FILE: &str = ".claude/settings.json";
pub const LOCAL_FILE: &str = ".claude/settings.local.json";
/// The file in which the client keeps its own state. Of its settings, only `env` counts.
const STATE_FILE: &str = ".claude.json";

/// Who a settings file belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Administrator,
    /// The project's shared file and its local ones.
    Project,
    User,
}

/// One settings file that exists.
pub struct Layer {
    pub owner: Owner,
    pub name: String,
    pub text: String,
    /// The settings, or why the client ignores the whole file.
    pub settings: Result<Value>,
}

impl Layer {
    pub fn read(path: &Path, owner: Owner, start: Start) -> Option<Self> {
        let text = String::from_utf8_lossy(&crate::base::fs::read_regular_file(path)?).into_owned();
        let name = start.display(path);

        // In an administrator's file, a setting of the wrong type leaves the others in force.
        let (parsed, consequence) = match owner {
            Owner::Administrator => (schema::parse(&text), "does not start, because of"),
            Owner::Project | Owner::User => (schema::parse_strictly(&text), "ignores all of"),
        };
        let settings = parsed.map_err(|reason| {
            Error::new(format!("Claude Code {consequence} {name}: {reason}"))
                .hint(format!("correct {name}"))
        });

        Some(Self {
            owner,
            name,
            text,
            settings,
        })
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        schema::setting(self.settings.as_ref().ok()?, name)
    }
}

/// The settings files that apply to a start, the one that wins first.
pub struct Settings {
    pub layers: Vec<Layer>,
}

impl Settings {
    pub fn read(start: Start) -> Self {
        let user_file = super::FACTS
            .user_dir_in(start.env)
            .map(|folder| folder.join("settings.json"));

        let mut layers = Vec::new();
        for (owner, paths) in [
            (Owner::Administrator, managed_files()),
            (Owner::Project, project_files(&start.env.cwd)),
            (Owner::User, Vec::from_iter(user_file)),
        ] {
            for path in paths {
                layers.extend(Layer::read(&path, owner, start));
            }
        }
        layers.extend(state_layer(start));
        Self { layers }
    }

    /// Returns the layer that turns a setting on, if the one that decides it does.
    pub fn enabled_by(&self, name: &str) -> Option<&Layer> {
        for layer in &self.layers {
            if let Some(&Value::Bool(is_on)) = layer.get(name) {
                return is_on.then_some(layer);
            }
        }
        None
    }

    /// Returns the strings of a list setting. The client joins the lists of all layers.
    pub fn merged_list(&self, name: &str) -> Vec<&str> {
        let mut strings = Vec::new();
        for layer in &self.layers {
            if let Some(Value::Array(items)) = layer.get(name) {
                strings.extend(items.iter().filter_map(Value::as_str));
            }
        }
        strings
    }

    /// Returns the variables of `env` that reach the hooks of `owner`, the winning ones first.
    ///
    /// A project's variables do not reach an administrator's hooks.
    pub fn variables_for(&self, owner: Owner) -> Vec<Variable> {
        let mut variables = Vec::new();
        for layer in &self.layers {
            if owner == Owner::Administrator && layer.owner == Owner::Project {
                continue;
            }
            let Some(Value::Object(members)) = layer.get("env") else {
                continue;
            };
            for (name, value) in members {
                variables.push(Variable {
                    name: name.clone(),
                    value: match value {
                        Value::String(text) => text.clone(),
                        other => other.to_string(),
                    },
                    file: layer.name.clone(),
                });
            }
        }
        variables
    }
}

/// Whether a permission rule names workban, and matches the command that starts a task.
pub fn covers_task_start(rule: &str) -> bool {
    let Some(pattern) = rule
        .strip_prefix("Bash(")
        .and_then(|it| it.strip_suffix("*)"))
    else {
        return false;
    };
    "workban task start ".starts_with(&pattern.replace(':', " ")) && pattern.starts_with("workban")
}

/// Returns the administrator's files. A drop-in wins over those that sort before it.
fn managed_files() -> Vec<PathBuf> {
    let folder = Path::new(match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode",
        "windows" => r"C:\Program Files\ClaudeCode",
        _ => "/etc/claude-code",
    });

    let mut files = Vec::new();
    if let Ok(drop_ins) = std::fs::read_dir(folder.join("managed-settings.d")) {
        for entry in drop_ins.flatten() {
            let path = entry.path();
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            if !is_hidden && path.extension() == Some("json".as_ref()) {
                files.push(path);
            }
        }
    }
    files.sort_unstable();
    files.reverse();
    files.push(folder.join("managed-settings.json"));
    files
}

/// Returns the project's files for a start in `directory`.
///
/// They are those of that very directory. Only the main checkout's local file applies everywhere.
fn project_files(directory: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    if let Some(repo) = Repo::around(directory).next() {
        let main = repo.main_work_tree().unwrap_or(repo.root);
        files.push(main.join(LOCAL_FILE));
    }
    files.push(directory.join(LOCAL_FILE));
    files.push(directory.join(PROJECT_FILE));
    files.dedup();
    files
}

/// Returns the path and the content of the client's own state.
pub fn read_state(env: &Env) -> Option<(PathBuf, Value)> {
    let path = state_file(env)?;
    let state = schema::parse(&crate::base::fs::read_text(&path).ok()??).ok()?;
    Some((path, state))
}

fn state_layer(start: Start) -> Option<Layer> {
    let (path, state) = read_state(start.env)?;
    Some(Layer {
        owner: Owner::User,
        name: start.display(&path),
        text: String::new(),
        settings: Ok(json!({ "env": state.get("env")? })),
    })
}

pub fn state_file(env: &Env) -> Option<PathBuf> {
    match env.path(super::FACTS.user_dir_variable) {
        Some(moved) => Some(env.cwd.join(moved).join(STATE_FILE)),
        None => Some(env.home()?.join(STATE_FILE)),
    }
}
