//! The variables that Gemini CLI changes in a handler's environment.

use std::path::PathBuf;

use super::filter;
use super::settings::{self, Layer};
use crate::agent::entries::Entry;
use crate::agent::selection::{GUARD_VARIABLE, Start, Variable};
use crate::reconcile::edit::json::Value;

/// Returns those of the handler's own `env`, followed by those of the client's `.env` file.
pub fn of(entry: &Entry, layers: &[Layer], start: Start) -> Vec<Variable> {
    let mut variables = Vec::new();
    if let Some(Value::Object(members)) = entry.handler.value.member("env") {
        for (name, value) in members {
            variables.push(Variable {
                name: name.clone(),
                value: value.as_string().unwrap_or_default(),
                file: entry.file.clone(),
            });
        }
    }

    // A value from the `.env` file is carried by 0.72.0, though not by 0.61.0. It counts, since a
    // false alarm is better than a guard that is open in silence.
    let is_carried = filter::is_carried(GUARD_VARIABLE, &variables);
    if !is_carried && filter::hides(GUARD_VARIABLE, layers, start.env) {
        // An empty variable counts as unset.
        variables.push(Variable {
            name: GUARD_VARIABLE.to_owned(),
            value: String::new(),
            file: entry.file.clone(),
        });
    }

    let Some(path) = env_file(layers, start) else {
        return variables;
    };
    let text = crate::base::fs::read_text(&path).unwrap_or_default();
    // Of two lines for one name, the later wins.
    for line in text.unwrap_or_default().lines().rev() {
        let line = line.trim_start().trim_start_matches("export ");
        let Some((name, value)) = line.split_once('=') else {
            continue;
        };

        // The file never overrides the client's own environment.
        let name = name.trim();
        if start.env.var_os(name).is_none() {
            let value = value.split_once('#').map_or(value, |(value, _)| value);
            variables.push(Variable {
                name: name.to_owned(),
                value: value.trim().trim_matches(['"', '\'']).to_owned(),
                file: start.display(&path),
            });
        }
    }
    variables
}

/// The client reads only the first such file, from its directory upwards and then in its home.
fn env_file(layers: &[Layer], start: Start) -> Option<PathBuf> {
    let user_dir = settings::user_dir(start.env);
    let home = user_dir.parent()?;
    let setting = layers
        .iter()
        .find_map(|layer| layer.value.pointer("/advanced/ignoreLocalEnv"));
    let ignores_plain_files = setting.is_some_and(|value| *value == true);

    let mut candidates = Vec::new();
    for folder in start.env.cwd.ancestors().chain([home]) {
        candidates.push(folder.join(".gemini/.env"));
        if !ignores_plain_files || folder == home {
            candidates.push(folder.join(".env"));
        }
    }
    candidates.into_iter().find(|path| path.exists())
}
