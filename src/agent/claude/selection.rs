//! Which of workban's handlers Claude Code runs.

use serde_json::Value;

use super::settings::{Layer, Owner, PROJECT_FILE, Settings};
use crate::agent::entries::{self, Entry};
use crate::agent::matcher::Syntax;
use crate::agent::selection::{Selection, Start, Trigger};
use crate::base::env::Env;
use crate::base::error::{Error, Result};

const MATCHERS: Syntax = Syntax::NATIVE;
/// Handlers that agree in these keys run once, and the one of the winning layer counts.
const IDENTITY_KEYS: [&str; 4] = ["command", "args", "shell", "if"];
const TRUE_WORDS: [&str; 4] = ["1", "true", "yes", "on"];

pub fn select(trigger: Trigger, start: Start) -> Selection {
    let settings = Settings::read(start);
    let mut selection = Selection::default();
    let mut unmatched = Vec::new();
    let mut seen = Vec::new();

    for layer in &settings.layers {
        if let Err(cause) = &layer.settings {
            if layer.owner == Owner::Administrator {
                return Selection {
                    running: Vec::new(),
                    skipped: vec![cause.clone()],
                };
            }
            if entries::mentions_hooks(&layer.text) {
                selection.skipped.push(cause.clone());
            }
            continue;
        }

        // Within one file, the later of two identical handlers counts.
        for entry in entries_for(trigger, layer).into_iter().rev() {
            if let Err(cause) = check_is_allowed(layer.owner, &settings, start.env) {
                selection.skipped.push(cause);
                continue;
            }
            if let Err(cause) = check_applies(&entry, trigger) {
                unmatched.push(cause);
                continue;
            }

            let identity = IDENTITY_KEYS.map(|key| entry.json_of(key));
            if seen.contains(&identity) {
                continue;
            }
            seen.push(identity);

            if let Err(cause) = check_can_answer(&entry, start.env) {
                selection.skipped.push(cause);
                continue;
            }
            let variables = settings.variables_for(layer.owner);
            selection.running.push(entry.into_running(variables));
        }
    }

    selection.skipped.extend(left_at_the_root(trigger, start));
    selection.skipped.append(&mut unmatched);
    selection
}

fn entries_for(trigger: Trigger, layer: &Layer) -> Vec<Entry> {
    let mut found = entries::read(&layer.text, &layer.name);
    found.retain(|entry| entry.is_meant_for(trigger));
    found
}

/// Explains that the repo's handlers are not loaded, if the client starts below its root.
fn left_at_the_root(trigger: Trigger, start: Start) -> Option<Error> {
    let root = &start.repo.root;
    if start.env.cwd == *root {
        return None;
    }
    let layer = Layer::read(&root.join(PROJECT_FILE), Owner::Project, start)?;
    if entries_for(trigger, &layer).is_empty() {
        return None;
    }
    Some(started_in_subdirectory(start))
}

pub fn started_in_subdirectory(start: Start) -> Error {
    Error::new("Claude Code loads no project hooks when it is started in this subdirectory").hint(
        format!(
            "run `workban init --global`, or start it in {}",
            start.repo.root.display()
        ),
    )
}

/// Fails if a setting or a variable turns off the hooks in the files of `owner`.
fn check_is_allowed(owner: Owner, settings: &Settings, env: &Env) -> Result<()> {
    check_mode_is_off("CLAUDE_CODE_SIMPLE", settings, env)?;

    // Only an administrator can turn an administrator's hooks off.
    if let Some(layer) = settings.enabled_by("disableAllHooks")
        && (layer.owner == Owner::Administrator || owner != Owner::Administrator)
    {
        let file = &layer.name;
        return Err(Error::new(format!("{file} turns all hooks off"))
            .hint(format!("remove `disableAllHooks` from {file}")));
    }
    if owner == Owner::Administrator {
        return Ok(());
    }

    check_mode_is_off("CLAUDE_CODE_SAFE_MODE", settings, env)?;
    check_policy("allowManagedHooksOnly", settings)?;
    check_policy("strictPluginOnlyCustomization", settings)
}

/// Fails if `variable` puts the client in a mode without hooks. A project cannot set such a mode.
fn check_mode_is_off(variable: &str, settings: &Settings, env: &Env) -> Result<()> {
    let variables = settings.variables_for(Owner::Administrator);
    let (value, fix) = match variables.iter().find(|set| set.name == variable) {
        Some(set) => (
            set.value.as_str(),
            format!("remove {variable} from `env` in {}", set.file),
        ),
        None => (
            env.var(variable).unwrap_or_default(),
            format!("unset {variable}"),
        ),
    };

    if TRUE_WORDS.contains(&value.trim().to_lowercase().as_str()) {
        return Err(Error::new(format!("{variable} turns Claude Code's hooks off")).hint(fix));
    }
    Ok(())
}

/// Fails if an administrator's setting shuts out the hooks of users and projects.
fn check_policy(name: &str, settings: &Settings) -> Result<()> {
    for layer in &settings.layers {
        if layer.owner != Owner::Administrator {
            continue;
        }
        match layer.get(name) {
            None | Some(Value::Null) => continue,
            Some(Value::Bool(false)) => break,
            // The lists of all files are joined.
            Some(Value::Array(kinds)) if kinds.iter().all(|kind| kind != "hooks") => continue,
            // A value of the wrong type counts as the strictest one.
            Some(_) => {}
        }

        let file = &layer.name;
        return Err(Error::new(format!(
            "`{name}` in {file} shuts out the hooks of users and projects"
        ))
        .hint(format!(
            "ask your administrator to lift it, or to copy workban's hooks into {file}"
        )));
    }
    Ok(())
}

/// Fails unless the handler's matcher and condition cover every occasion of the trigger.
fn check_applies(entry: &Entry, trigger: Trigger) -> Result<()> {
    let tool = match trigger {
        Trigger::SessionStart(source) => return entry.check_matcher(source.as_slice(), MATCHERS),
        Trigger::Tool(tool) => tool,
    };
    entry.check_matcher(&[tool], MATCHERS)?;

    if let Some(condition) = entry.string_of("if")
        && condition.trim_end_matches("(*)") != tool
    {
        let file = &entry.file;
        return Err(Error::new(format!(
            "the handler in {file} has an `if`, so it misses calls of {tool}"
        ))
        .hint(format!("remove `if` from it in {file}")));
    }
    Ok(())
}

fn check_can_answer(entry: &Entry, env: &Env) -> Result<()> {
    let needs_powershell = entry.string_of("shell").as_deref() == Some("powershell");
    if needs_powershell && env.which("pwsh").is_none() && env.which("powershell").is_none() {
        let file = &entry.file;
        return Err(Error::new(format!(
            "the handler in {file} needs PowerShell, which is not on PATH"
        ))
        .hint(format!("remove `shell` from it in {file}")));
    }
    entry.check_is_awaited()
}
