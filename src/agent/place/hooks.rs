//! Translates a pack's hooks, which have Claude Code's names, into a client's own.

use crate::pack::Hook;
use crate::reconcile::edit::json::Value;

/// Ends a command so that a teammate whose workban is missing or too old is not disturbed.
pub const SUFFIX: &str = "; exit 0";
/// The same in the entries that report usage. Windows PowerShell 5.1 cannot parse it.
pub const USAGE_SUFFIX: &str = " || true";

/// Each event that a client takes: its name in a pack, and the client's. A file has this order.
pub type Events = [(&'static str, &'static str)];
/// Each of a client's patterns for tools, with the patterns in a pack that call for it.
pub type Tools = [(&'static str, &'static [&'static str])];

pub const SHELLS: &[&str] = &["Bash", "PowerShell", "Monitor"];
pub const MCP_TOOLS: &[&str] = &["mcp__.*"];

/// A hook under a client's name for its event.
pub struct Translated<'h> {
    pub event: &'static str,
    /// The matcher, still with a pack's names.
    pub matcher: Option<String>,
    pub hook: &'h Hook,
}

/// Returns the hooks whose event the client takes.
pub fn translate<'h>(hooks: &'h [Hook], events: &Events) -> Vec<Translated<'h>> {
    let mut translated = Vec::new();
    for &(name_in_pack, event) in events {
        for hook in hooks.iter().filter(|hook| hook.event == name_in_pack) {
            translated.push(Translated {
                event,
                matcher: hook.matcher.clone(),
                hook,
            });
        }
    }
    translated
}

/// Makes one handler of neighbours that run the same command for different tools.
pub fn merge(mut hooks: Vec<Translated>) -> Vec<Translated> {
    hooks.dedup_by(|next, first| {
        let is_same = next.event == first.event && next.hook.command == first.hook.command;
        if is_same {
            let both = first.matcher.as_ref().zip(next.matcher.as_ref());
            first.matcher = both.map(|(first, next)| format!("{first}|{next}"));
        }
        is_same
    });
    hooks
}

impl Translated<'_> {
    /// Returns the matcher with the client's names.
    pub fn matcher_for(&self, tools: &Tools) -> Option<String> {
        let named: Vec<&str> = self.matcher.as_ref()?.split('|').collect();
        let mut patterns = Vec::new();
        for (pattern, names_in_pack) in tools {
            if names_in_pack.iter().any(|name| named.contains(name)) {
                patterns.push(*pattern);
            }
        }
        Some(patterns.join("|"))
    }

    /// Returns the command that calls workban for the agent `name`, and ends in `suffix`.
    pub fn command_for(&self, name: &str, suffix: &str) -> Value {
        let command = &self.hook.command;
        let mut suffixes = [SUFFIX, USAGE_SUFFIX].into_iter();
        let call = suffixes.find_map(|it| command.strip_suffix(it));
        Value::string(&format!(
            "{} --agent {name}{suffix}",
            call.unwrap_or(command)
        ))
    }

    /// Returns the handler's member for its time-out, in a unit of which a second has `per_second`.
    pub fn timeout(&self, key: &'static str, per_second: u64) -> Option<(&'static str, Value)> {
        let seconds = self.hook.timeout_seconds?;
        Some((key, Value::number(seconds.saturating_mul(per_second))))
    }
}

/// Returns the JSON object of a handler that runs a command, with these further members.
pub fn handler(members: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    Value::of_members(
        [("type", Value::string("command"))]
            .into_iter()
            .chain(members),
    )
}
