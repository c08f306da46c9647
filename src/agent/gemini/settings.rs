//! Gemini CLI's settings files, in the order in which they override each other.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{FACTS, PROJECT_SETTINGS};
use crate::agent::selection::Start;
use crate::base::env::Env;
use crate::base::error::{Error, Problem, Result};
use crate::base::text;
use crate::reconcile::edit::json::{self, Dialect, Json};

const SYSTEM_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else if cfg!(windows) {
    r"C:\ProgramData\gemini-cli\settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

/// One of the client's JSON files.
pub struct Layer {
    /// Its path, as it is shown.
    pub name: String,
    pub is_project: bool,
    /// Its text, with spaces in place of the comments.
    pub text: String,
    pub value: Value,
}

impl Layer {
    /// Returns `None` if there is no such file. Fails if it keeps the client from starting.
    pub fn read(path: &Path, start: Start) -> Result<Option<Self>> {
        let name = start.display(path);
        let parsed = match crate::base::fs::read_text(path) {
            Ok(None) => return Ok(None),
            Ok(Some(file)) => parse(&file),
            Err(problem) => Err(problem),
        };

        match parsed {
            Ok((text, value)) => Ok(Some(Self {
                name,
                is_project: false,
                text,
                value,
            })),
            Err(problem) => {
                let cause = format!("Gemini CLI does not start: {}", problem.describe(&name));
                Err(Error::new(cause).hint(format!("correct {name}")))
            }
        }
    }
}

fn parse(file: &str) -> Result<(String, Value), Problem> {
    if file.starts_with(text::BOM) {
        return Err(Problem::new("it starts with a byte order mark"));
    }
    if json::is_blank(file) {
        return Err(Problem::new("it is empty; write {} into it"));
    }

    let text = Json::parse_as(file, Dialect::WithComments)?.without_comments();
    match serde_json::from_str(&text) {
        Ok(value @ Value::Object(_)) => Ok((text, value)),
        Ok(_) => Err(Problem::new("the top level must be an object")),
        Err(error) => Err(Problem::new(error.to_string())),
    }
}

/// Returns the settings files that exist, the winning one first.
pub fn read(start: Start) -> Result<Vec<Layer>> {
    let env = start.env;
    let system = path_in(env, "GEMINI_CLI_SYSTEM_SETTINGS_PATH");
    let system = system.unwrap_or_else(|| SYSTEM_SETTINGS.into());
    let defaults = path_in(env, "GEMINI_CLI_SYSTEM_DEFAULTS_PATH");
    let defaults = defaults.unwrap_or_else(|| system.with_file_name("system-defaults.json"));
    let user = user_dir(env).join("settings.json");
    let project = env.cwd.join(PROJECT_SETTINGS);

    let mut layers = Vec::new();
    if is_secure(&system) {
        layers.extend(Layer::read(&system, start)?);
    }
    if project != user
        && let Some(layer) = Layer::read(&project, start)?
    {
        layers.push(Layer {
            is_project: true,
            ..layer
        });
    }
    layers.extend(Layer::read(&user, start)?);
    if is_secure(&defaults) {
        layers.extend(Layer::read(&defaults, start)?);
    }
    Ok(layers)
}

pub fn user_dir(env: &Env) -> PathBuf {
    FACTS.user_dir_in(env).unwrap_or_default()
}

pub fn path_in(env: &Env, variable: &str) -> Option<PathBuf> {
    Some(env.cwd.join(env.path(variable)?))
}

/// Returns the first of `layers` that sets the flag at `pointer`, if it turns the flag off.
pub fn turned_off_by<'l>(
    layers: impl IntoIterator<Item = &'l Layer>,
    pointer: &str,
) -> Option<&'l Layer> {
    for layer in layers {
        if let Some(value) = layer.value.pointer(pointer) {
            return (*value == false || *value == "false").then_some(layer);
        }
    }
    None
}

/// The client skips a system file unless only root can change it and the folders above it.
#[cfg(unix)]
fn is_secure(file: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    const WRITABLE_BY_OTHERS: u32 = 0o022;

    let Ok(real) = crate::base::fs::real_path(file) else {
        return false;
    };
    file.ancestors().chain(real.ancestors()).all(|path| {
        let metadata = path.metadata();
        metadata.is_ok_and(|it| it.uid() == 0 && it.mode() & WRITABLE_BY_OTHERS == 0)
    })
}

/// The client checks access lists here, which workban does not read.
#[cfg(not(unix))]
fn is_secure(file: &Path) -> bool {
    file.exists()
}
