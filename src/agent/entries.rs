//! workban's handlers in the hook files of the clients that share Claude Code's format.

use super::matcher::Syntax;
use super::selection::{Running, Trigger, Variable};
use crate::base::error::Error;
use crate::base::text::one_line;
use crate::reconcile::edit::handlers::{self, Handler};
use crate::reconcile::edit::json::{Json, Value};
use crate::reconcile::edit::launch::Launch;

const MAX_QUOTED_BYTES: usize = 80;
const MCP_MATCHER: &str = "mcp__.*";

/// One of workban's handlers.
pub struct Entry {
    /// The file that has it, as it is shown.
    pub file: String,
    pub handler: Handler,
    pub launch: Launch,
}

/// Returns workban's own handlers in the text of a hook file, without those of packs.
pub fn read(text: &str, file: &str) -> Vec<Entry> {
    let mut entries = read_with_packs(text, file);
    entries.retain(|entry| entry.launch.pack().is_none());
    entries
}

/// Returns every handler that calls workban.
pub fn read_with_packs(text: &str, file: &str) -> Vec<Entry> {
    let Ok(json) = Json::parse(text) else {
        return Vec::new();
    };

    let mut entries = Vec::new();
    for handler in handlers::all(&json) {
        if let Some(launch) = handler.launch.clone() {
            entries.push(Entry {
                file: file.to_owned(),
                handler,
                launch,
            });
        }
    }
    entries
}

/// Whether a file that a client cannot read seems to have been meant to call workban's own hooks.
pub fn mentions_hooks(text: &str) -> bool {
    let text = text.replace("workban hook run ", "");
    text.contains("workban") && text.contains("hook")
}

impl Entry {
    /// Whether it calls the trigger's hook on the trigger's event, whatever its matcher says.
    pub fn is_meant_for(&self, trigger: Trigger) -> bool {
        // The guard's second entry is for MCP tools, and no fault if it misses the client's own.
        let matcher = self.handler.matcher.as_ref().and_then(Value::as_string);
        if matcher.as_deref() == Some(MCP_MATCHER) {
            return false;
        }

        let (event, hook) = match trigger {
            Trigger::Tool(_) => ("PreToolUse", "guard"),
            Trigger::SessionStart(_) => ("SessionStart", "session"),
        };
        self.handler.event == event && self.launch.hook() == hook
    }

    /// Returns the value of one of the handler's keys as JSON, or an empty text if it has none.
    pub fn json_of(&self, key: &str) -> String {
        match self.handler.value.member(key) {
            Some(value) => value.canonical(),
            None => String::new(),
        }
    }

    pub fn string_of(&self, key: &str) -> Option<String> {
        self.handler.value.member(key)?.as_string()
    }

    /// Fails unless its matcher covers one of `names`, which all stand for the same tool or source.
    pub fn check_matcher(&self, names: &[&str], syntax: Syntax) -> Result<(), Error> {
        let (Some(matcher), Some(name)) = (&self.handler.matcher, names.first()) else {
            return Ok(());
        };
        let pattern = matcher.as_string().unwrap_or_default();
        let shown = one_line(&pattern, MAX_QUOTED_BYTES);
        let file = &self.file;

        let cause = match syntax.matches_any(&pattern, names) {
            Some(true) => return Ok(()),
            Some(false) => format!("the matcher `{shown}` in {file} does not cover {name}"),
            None => format!("the matcher `{shown}` in {file} is no valid expression"),
        };
        Err(Error::new(cause).hint(format!("name {name} in that matcher")))
    }

    /// Fails if the client would not wait for its answer.
    pub fn check_is_awaited(&self) -> Result<(), Error> {
        if self.json_of("async") != "true" {
            return Ok(());
        }
        let file = &self.file;
        Err(Error::new(format!(
            "the handler in {file} is `async`, so it cannot stop a call"
        ))
        .hint(format!("remove `async` from it in {file}")))
    }

    pub fn into_running(self, variables: Vec<Variable>) -> Running {
        let command = self.string_of("command").unwrap_or_default();
        Running {
            command: format!("{command} {}", self.json_of("args")),
            file: self.file,
            launch: self.launch,
            variables,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{mentions_hooks, read};

    #[test]
    fn the_handlers_of_packs_are_not_workbans_entries() {
        for (hook, count) in [("session", 1), ("run a 1f 0", 0)] {
            let handler = serde_json::json!({"command": format!("workban hook {hook}; exit 0")});
            let file = serde_json::json!({"hooks": {"SessionStart": [{"hooks": [handler]}]}});
            assert_eq!(read(&file.to_string(), "f").len(), count);
            assert_eq!(mentions_hooks(&file.to_string()), count > 0);
        }
    }
}
