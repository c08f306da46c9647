//! Which of workban's handlers Copilot CLI runs. Those of all files add up, identical ones too.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};
use walkdir::WalkDir;

use super::{FACTS, settings};
use crate::agent::entries::{self, Entry};
use crate::agent::matcher;
use crate::agent::selection::{Running, Selection, Start, Trigger, Variable};
use crate::base::crypto;
use crate::base::error::{Error, Result};
use crate::base::text::one_line;
use crate::reconcile::edit::json;
use crate::reconcile::edit::launch::Launch;

/// How Copilot CLI reads the matchers in Claude Code's settings.
const CLAUDE_MATCHERS: matcher::Syntax = matcher::Syntax {
    separators: &['|'],
    dialect: matcher::Dialect::JavaScript,
};
const MAX_QUOTED_BYTES: usize = 80;

/// A handler in the client's own format. The client skips one whose keys have other types.
///
/// The order of the fields is the one in which the client hashes them.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Handler {
    #[serde(default)]
    r#type: HandlerType,
    #[serde(skip_serializing_if = "Option::is_none")]
    bash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    powershell: Option<String>,
    /// The line for whichever shell has none of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout_sec: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<String>,
    /// The name of the event in Claude Code's settings, if the handler comes from there.
    #[serde(
        rename = "_vsCodeCompat",
        skip_deserializing,
        skip_serializing_if = "Option::is_none"
    )]
    claude_event: Option<String>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
enum HandlerType {
    #[default]
    Command,
}

impl Handler {
    /// Converts a handler in Claude Code's settings, as the client does.
    fn of_claude_entry(entry: &Entry) -> Self {
        Self {
            r#type: HandlerType::Command,
            bash: entry.string_of("command"),
            powershell: entry.string_of("command"),
            command: None,
            env: BTreeMap::new(),
            timeout_sec: entry.json_of("timeout").parse().ok(),
            matcher: entry
                .handler
                .matcher
                .as_ref()
                .and_then(json::Value::as_string),
            claude_event: Some(entry.handler.event.clone()),
        }
    }

    fn line(&self) -> Option<&String> {
        let own = if cfg!(windows) {
            &self.powershell
        } else {
            &self.bash
        };
        own.as_ref().or(self.command.as_ref())
    }

    /// Returns the key under which `disabledHooks` lists it.
    fn hash(&self, event: &str) -> String {
        let json = serde_json::to_string(self).expect("a handler has string keys");
        crypto::sha256(format!("{event}\0{json}"))
    }
}

pub fn select(trigger: Trigger, start: Start) -> Selection {
    let mut search = Search {
        trigger,
        start,
        disabled: settings::disabled_handlers(start),
        selection: Selection::default(),
    };

    search.add_repo_files();
    let mut from_repo = std::mem::take(&mut search.selection);
    if let Err(cause) = settings::check_is_trusted(start) {
        // Trust is no remedy where the repo has no handler anyway.
        if !from_repo.running.is_empty() {
            search.selection.skipped.push(cause);
        }
        search.selection.skipped.append(&mut from_repo.skipped);
    } else if let Err(cause) = settings::check_hooks_are_on(start) {
        search.selection.skipped.push(cause);
        return search.selection;
    } else {
        search.selection = from_repo;
    }

    if let Some(folder) = FACTS.user_dir_in(start.env) {
        search.add_folder(&folder.join("hooks"));
        let path = folder.join(settings::USER_FILE);
        search.add_handlers(&settings::read_with_comments(&path), &start.display(&path));
    }
    search.selection
}

/// The handlers for one trigger that have been found so far.
struct Search<'a> {
    trigger: Trigger<'a>,
    start: Start<'a>,
    /// The hashes of the handlers that the user has turned off.
    disabled: Vec<String>,
    selection: Selection,
}

impl Search<'_> {
    fn add_repo_files(&mut self) {
        let root = &self.start.repo.root;
        self.add_folder(&root.join(".github/hooks"));
        for file in settings::REPO_FILES {
            self.add_handlers(&settings::read_strictly(&root.join(file)), file);
        }
        for file in settings::CLAUDE_FILES {
            self.add_claude_settings(&root.join(file));
        }
    }

    fn add_folder(&mut self, folder: &Path) {
        for entry in WalkDir::new(folder)
            .sort_by_file_name()
            .into_iter()
            .flatten()
        {
            let path = entry.path();
            if path.extension() == Some("json".as_ref())
                && let Some(text) = settings::read_text(path)
            {
                let file = self.start.display(path);
                match parse_hook_file(&text) {
                    Ok(content) => self.add_handlers(&content, &file),
                    Err(reason) => self.note_dropped(&file, &text, &reason),
                }
            }
        }
    }

    fn add_handlers(&mut self, content: &Value, file: &str) {
        let (event, hook) = event_and_hook(self.trigger);
        for value in content["hooks"][event].as_array().into_iter().flatten() {
            let Ok(handler) = Handler::deserialize(value) else {
                continue;
            };
            let Some(command) = handler.line().cloned() else {
                continue;
            };
            let launch = match Launch::of_line(&command) {
                Some(launch) if launch.hook() == hook => launch,
                _ => continue,
            };
            if let Err(cause) = self.check_runs(&handler, file) {
                self.selection.skipped.push(cause);
                continue;
            }

            let mut variables = Vec::new();
            for (name, value) in handler.env {
                let file = file.to_owned();
                variables.push(Variable { name, value, file });
            }
            self.selection.running.push(Running {
                file: file.to_owned(),
                command,
                launch,
                variables,
            });
        }
    }

    fn check_is_enabled(&self, handler: &Handler, file: &str) -> Result<()> {
        let (event, _) = event_and_hook(self.trigger);
        if !self.disabled.contains(&handler.hash(event)) {
            return Ok(());
        }
        let cause = format!("the handler in {file} is turned off in Copilot CLI");
        let fix = "remove it from `disabledHooks` in the client's settings.json";
        Err(Error::new(cause).hint(fix))
    }

    fn check_runs(&self, handler: &Handler, file: &str) -> Result<()> {
        self.check_is_enabled(handler, file)?;

        let (Trigger::Tool(tool), Some(pattern)) = (self.trigger, &handler.matcher) else {
            return Ok(());
        };
        // The expression has to match the whole name.
        let whole = format!("^(?:{pattern})$");
        if matcher::Dialect::JavaScript.matches_any(&whole, &[tool]) == Some(true) {
            return Ok(());
        }
        let shown = one_line(pattern, MAX_QUOTED_BYTES);
        let cause = format!("the matcher `{shown}` in {file} does not name {tool}");
        Err(Error::new(cause).hint(format!("name {tool} in that matcher")))
    }

    fn add_claude_settings(&mut self, path: &Path) {
        let Some(text) = settings::read_text(path) else {
            return;
        };
        let file = self.start.display(path);
        if let Err(fault) = serde_json::from_str::<IgnoredAny>(&text) {
            return self.note_dropped(&file, &text, &fault.to_string());
        }

        // The client gives its tools Claude Code's names here.
        let names: &[&str] = match self.trigger {
            Trigger::Tool("bash") => &["Bash"],
            Trigger::Tool("create") => &["Write"],
            Trigger::Tool(_) => &["Edit"],
            Trigger::SessionStart(_) => &[],
        };
        for entry in entries::read(&text, &file) {
            if !entry.is_meant_for(self.trigger) {
                continue;
            }
            let enabled = self.check_is_enabled(&Handler::of_claude_entry(&entry), &file);
            match enabled.and(entry.check_matcher(names, CLAUDE_MATCHERS)) {
                Ok(()) => self.selection.running.push(entry.into_running(Vec::new())),
                Err(cause) => self.selection.skipped.push(cause),
            }
        }
    }

    fn note_dropped(&mut self, file: &str, text: &str, reason: &str) {
        if entries::mentions_hooks(text) {
            let cause = Error::new(format!("Copilot CLI ignores all of {file}: {reason}"));
            self.selection
                .skipped
                .push(cause.hint(format!("correct {file}")));
        }
    }
}

/// Returns the client's name for the trigger's event, and the hook that it calls for.
fn event_and_hook(trigger: Trigger) -> (&'static str, &'static str) {
    match trigger {
        Trigger::Tool(_) => ("preToolUse", "guard"),
        Trigger::SessionStart(_) => ("sessionStart", "session"),
    }
}

/// Returns the content of a file in a folder of hooks, or why the client ignores it.
fn parse_hook_file(text: &str) -> Result<Value, String> {
    let content: Value = serde_json::from_str(text).map_err(|fault| fault.to_string())?;
    if content.get("version").is_some_and(|version| version != 1) {
        return Err("its `version` is not 1".to_owned());
    }
    if content["disableAllHooks"] == true {
        return Err("it sets `disableAllHooks`".to_owned());
    }
    Ok(content)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The hashes are those that Copilot CLI 1.0.102 gave these handlers.
    #[test]
    fn a_handler_has_the_hash_that_the_client_gives_it() {
        let own = r#"{"matcher": "m", "timeoutSec": 10, "powershell": "y", "bash": "x"}"#;
        let mut handler: Handler = serde_json::from_str(own).unwrap();
        assert!(handler.hash("preToolUse").starts_with("f1a1b89699d9eec7"));

        handler.powershell = Some("x".into());
        handler.claude_event = Some("PreToolUse".into());
        assert!(handler.hash("preToolUse").starts_with("b8049aa1d132580d"));
    }
}
