//! Which of workban's handlers Gemini CLI runs.

use serde_json::Value;

use super::settings::{self, Layer};
use super::{PROJECT_SETTINGS, trust, variables};
use crate::agent::entries::{self, Entry};
use crate::agent::matcher;
use crate::agent::selection::{Selection, Start, Trigger};
use crate::base::error::{Error, Result};
use crate::base::text::one_line;

/// A shorter timeout was meant in seconds. It ends the hook before that can answer.
const MIN_TIMEOUT_MILLISECONDS: f64 = 100.0;
const MAX_QUOTED_BYTES: usize = 80;

pub fn select(trigger: Trigger, start: Start) -> Selection {
    let mut selection = Selection::default();
    let layers = match layers_that_run_hooks(start) {
        Ok(layers) => layers,
        Err(cause) => {
            selection.skipped.push(cause);
            return selection;
        }
    };

    // The hooks of all files add up, from the weakest file on. Of identical ones, the first runs.
    let mut seen = Vec::new();
    for entry in layers.iter().rev().flat_map(|it| entries_for(trigger, it)) {
        if let Err(cause) = check_is_started(&entry, trigger, &layers) {
            selection.skipped.push(cause);
            continue;
        }

        let identity = ["name", "command"].map(|key| entry.string_of(key).unwrap_or_default());
        if seen.contains(&identity) {
            continue;
        }
        seen.push(identity);

        if let Err(cause) = check_can_answer(&entry) {
            selection.skipped.push(cause);
            continue;
        }
        let variables = variables::of(&entry, &layers, start);
        selection.running.push(entry.into_running(variables));
    }

    selection.skipped.extend(left_at_the_root(trigger, start));
    selection
}

/// Whether a client that runs hooks at all runs the audit after `tool`.
pub fn audits(tool: &str, start: Start) -> bool {
    let layers = settings::read(start).unwrap_or_default();
    let mut entries = layers
        .iter()
        .flat_map(|it| entries::read(&it.text, &it.name));
    entries.any(|entry| {
        entry.handler.event == "AfterTool"
            && entry.launch.hook() == "audit"
            && check_is_started(&entry, Trigger::Tool(tool), &layers).is_ok()
            && check_can_answer(&entry).is_ok()
    })
}

/// Returns the settings, or fails if the client would run no hook at all.
fn layers_that_run_hooks(start: Start) -> Result<Vec<Layer>> {
    let layers = settings::read(start)?;
    trust::check(&layers, start)?;

    if let Some(layer) = settings::turned_off_by(&layers, "/hooksConfig/enabled") {
        let file = &layer.name;
        return Err(Error::new(format!("{file} turns all hooks off"))
            .hint(format!("remove `hooksConfig.enabled` from {file}")));
    }
    Ok(layers)
}

fn entries_for(trigger: Trigger, layer: &Layer) -> Vec<Entry> {
    let (event, hook) = match trigger {
        Trigger::Tool(_) => ("BeforeTool", "guard"),
        Trigger::SessionStart(_) => ("SessionStart", "session"),
    };
    let mut found = entries::read(&layer.text, &layer.name);
    found.retain(|entry| entry.handler.event == event && entry.launch.hook() == hook);
    found
}

/// Explains that the repo's handlers are not loaded, if the client starts below its root.
fn left_at_the_root(trigger: Trigger, start: Start) -> Option<Error> {
    let root = &start.repo.root;
    if start.env.cwd == *root {
        return None;
    }
    let layer = Layer::read(&root.join(PROJECT_SETTINGS), start).ok()??;
    if entries_for(trigger, &layer).is_empty() {
        return None;
    }

    let cause = "Gemini CLI loads no project hooks when it is started in this subdirectory";
    Some(Error::new(cause).hint(format!(
        "run `workban init --global --agents gemini`, or start it in {}",
        root.display()
    )))
}

fn check_is_started(entry: &Entry, trigger: Trigger, layers: &[Layer]) -> Result<()> {
    let file = &entry.file;
    if entry.string_of("type").as_deref() != Some("command") {
        return Err(
            Error::new(format!("the handler in {file} is not of type `command`"))
                .hint(format!("correct its `type` in {file}")),
        );
    }

    // A handler without a name goes by its command. The lists of all files add up.
    let name = Value::from(entry.string_of("name").or(entry.string_of("command")));
    for layer in layers {
        if let Some(Value::Array(disabled)) = layer.value.pointer("/hooksConfig/disabled")
            && disabled.contains(&name)
        {
            let disabler = &layer.name;
            return Err(
                Error::new(format!("{disabler} disables the handler in {file}")).hint(format!(
                    "remove it from `hooksConfig.disabled` in {disabler}"
                )),
            );
        }
    }
    check_matcher(entry, trigger)
}

/// A tool's matcher is always a regular expression, and that of a session's start is one word.
fn check_matcher(entry: &Entry, trigger: Trigger) -> Result<()> {
    let Some(matcher) = &entry.handler.matcher else {
        return Ok(());
    };
    let pattern = matcher.as_string().unwrap_or_default();
    let pattern = pattern.trim();

    let (name, covers) = match trigger {
        Trigger::SessionStart(None) => return Ok(()),
        Trigger::SessionStart(Some(source)) => (source, Some(pattern == source)),
        Trigger::Tool(tool) => (
            tool,
            matcher::Dialect::JavaScript.matches_any(pattern, &[tool]),
        ),
    };

    let shown = one_line(pattern, MAX_QUOTED_BYTES);
    let file = &entry.file;
    let cause = match covers {
        Some(true) => return Ok(()),
        Some(false) => format!("the matcher `{shown}` in {file} does not cover {name}"),
        None => format!("the matcher `{shown}` in {file} is no valid expression"),
    };
    Err(Error::new(cause).hint(format!("name {name} in that matcher")))
}

fn check_can_answer(entry: &Entry) -> Result<()> {
    let file = &entry.file;

    // This also rules out `args`, which the client does not pass on.
    let command = entry.string_of("command").unwrap_or_default();
    let words = command.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    if !words.windows(2).any(|pair| pair == ["--agent", "gemini"]) {
        return Err(Error::new(format!(
            "the handler in {file} lacks `--agent gemini`, so it misreads the client's calls"
        ))
        .hint(format!("add that to its command in {file}")));
    }

    if let Ok(timeout) = entry.json_of("timeout").parse::<f64>()
        && timeout < MIN_TIMEOUT_MILLISECONDS
    {
        return Err(Error::new(format!(
            "the handler in {file} times out after {timeout} milliseconds"
        ))
        .hint(format!("set its `timeout` to 10000 in {file}")));
    }
    Ok(())
}
