//! The entries that call a pack's handlers, and what a client does not get of those.
//!
//! Only the pack's checked name, its digest, numbers and the words of a profile reach an entry.

use super::filter::Filter;
use super::profile::{Profile, Quirk};
use super::{AFTER_TOOL, BEFORE_TOOL, PROMPT};
use crate::agent::place::hooks::{self, SUFFIX};
use crate::agent::place::{Destination, Form, Placement, Placing};
use crate::base::text;
use crate::pack::Hook;
use crate::reconcile::ScopeKind;
use crate::reconcile::edit::hooks::Wanted;
use crate::reconcile::edit::json::Value;
use crate::reconcile::edit::{Editor, Hooks};

/// The keys of a handler that take effect in every client.
const CARRIED_KEYS: [&str; 7] = ["type", "command", "args", "shell", "timeout", "if", "async"];
/// Each variant of a tool, and the tool. A client that has only the latter does the same with it.
const VARIANTS: [(&str, &str); 5] = [
    ("MultiEdit", "Edit"),
    ("NotebookEdit", "Edit"),
    ("PowerShell", "Bash"),
    ("Monitor", "Bash"),
    ("Task", "Agent"),
];
const MAX_SHOWN_BYTES: usize = 60;

/// One handler in a client's file.
pub struct Entry<'h> {
    pub event: &'static str,
    /// It lets at least the meant calls through. `hook run` applies the pack's own.
    pub matcher: Option<String>,
    pub command: Value,
    pub hook: &'h Hook,
}

#[derive(Default)]
pub struct Entries<'h> {
    pub list: Vec<Entry<'h>>,
    pub not_carried: Vec<String>,
}

/// Returns how long a handler may run. The defaults are Claude Code's.
pub fn seconds_for(hook: &Hook) -> u64 {
    const A_DAY: u64 = 24 * 60 * 60;

    let usual = match hook.event.as_str() {
        "SessionEnd" => 2,
        PROMPT => 30,
        _ => 600,
    };
    hook.timeout_seconds.unwrap_or(usual).clamp(1, A_DAY)
}

/// Whether the client is not to wait for the handler.
pub fn is_async(hook: &Hook) -> bool {
    is_on(hook, "async") || is_on(hook, "asyncRewake")
}

fn is_on(hook: &Hook, key: &str) -> bool {
    let value = hook.handler.member(key);
    value.is_some_and(|it| it.canonical() == "true")
}

impl<'h> Entries<'h> {
    /// `agent` is the value of `--agent`, unless the client is the default one.
    pub fn new(
        hooks: &'h [Hook],
        placing: &Placing,
        profile: &Profile,
        agent: Option<&str>,
    ) -> Self {
        let (name, digest) = (&placing.pack.name, placing.pack.digest());
        let scope = if placing.scope == ScopeKind::User {
            " --global"
        } else {
            ""
        };
        let agent = agent.map(|it| format!(" --agent {it}")).unwrap_or_default();

        let mut entries = Self::default();
        for (number, hook) in (1..).zip(hooks) {
            let call = format!("workban hook run {name} {digest} {number}{scope}{agent}{SUFFIX}");
            if let Err(reason) = entries.add(hook, &call, profile) {
                entries.note(hook, &format!("a handler does not run, since {reason}"));
            }
        }
        entries
    }

    fn add(&mut self, hook: &'h Hook, call: &str, profile: &Profile) -> Result<(), String> {
        let limit = profile.limits.iter().find(|it| it.0 == hook.event);
        let mut events = own_events(profile, &hook.event);
        if events.is_empty() {
            let reason = limit.map_or("the client has no such event", |it| it.1);
            return Err(reason.to_owned());
        }
        check_is_command(hook)?;
        let matcher = self.matcher(hook, &Filter::of(hook)?, profile)?;

        if let Some((_, limit)) = limit {
            self.note(hook, limit);
        }
        self.note_keys(hook, profile);
        if profile.has(Quirk::DefersContext) && hook.event == BEFORE_TOOL {
            events.extend(own_events(profile, AFTER_TOOL));
        }
        self.list.extend(events.into_iter().map(|event| Entry {
            event,
            matcher: matcher.clone(),
            command: Value::string(call),
            hook,
        }));
        Ok(())
    }

    fn matcher(
        &mut self,
        hook: &Hook,
        filter: &Filter,
        profile: &Profile,
    ) -> Result<Option<String>, String> {
        let Some(listed) = filter.listed_tools() else {
            return Ok(None);
        };
        let own_names = |name: &str| -> Vec<&str> {
            let name = if name == "Task" { "Agent" } else { name };
            let tools = profile.tools.iter().filter(|tool| tool.in_pack == name);
            tools.map(|tool| tool.own).collect()
        };

        let (mut patterns, mut missing) = (Vec::new(), Vec::new());
        let mut is_open = false;
        for &name in &listed {
            let mut variants = VARIANTS.into_iter();
            let is_covered = variants.any(|it| it.0 == name && listed.contains(&it.1));
            let found = own_names(name);
            // Claude Code's own tools start with a capital, and those of an MCP server do not.
            if found.is_empty() && (profile.is_native || !name.starts_with(char::is_uppercase)) {
                is_open = true;
            } else if found.is_empty() && !is_covered {
                missing.push(shown(name));
            }
            for pattern in found {
                if !patterns.contains(&pattern) {
                    patterns.push(pattern);
                }
            }
        }

        let lack = format!("the client has no tool {}", text::listed(&missing));
        if patterns.is_empty() && !is_open {
            return Err(lack);
        }
        if !missing.is_empty() {
            self.note(hook, &lack);
        }
        Ok((!is_open).then(|| patterns.join("|")))
    }

    fn note_keys(&mut self, hook: &Hook, profile: &Profile) {
        if is_async(hook) && !profile.is_native {
            self.note(
                hook,
                "what an `async` handler prints does not reach the agent",
            );
        }
        let Value::Object(members) = &hook.handler else {
            return;
        };
        for (key, value) in members {
            if CARRIED_KEYS.contains(&key.as_str()) || value.canonical() == "false" {
                continue;
            }
            let effect = match key.as_str() {
                "asyncRewake" => "runs a handler as `async`, and does not wake the agent",
                _ => "has no effect",
            };
            self.note(hook, &format!("`{}` {effect}", shown(key)));
        }
    }

    pub fn note(&mut self, hook: &Hook, limit: &str) {
        let line = format!("on {}, {limit}", shown(&hook.event));
        if !self.not_carried.contains(&line) {
            self.not_carried.push(line);
        }
    }

    /// Places the entries in a file of Claude Code's format. `members` gives those beside `command`.
    pub fn in_groups(
        self,
        placing: &Placing,
        destination: &Destination,
        members: impl Fn(&Hook) -> Vec<(&'static str, Value)>,
    ) -> Placement {
        let Form::Handlers(format) = destination.form else {
            unreachable!("this destination is for handlers");
        };
        self.place(placing, destination, |entries| {
            let mut wanted = Vec::new();
            for entry in entries {
                let command = [("command", entry.command)].into_iter();
                wanted.push(Wanted {
                    event: entry.event,
                    matcher: entry.matcher,
                    value: hooks::handler(command.chain(members(entry.hook))),
                });
            }
            Editor::Hooks(Hooks::of_pack(&placing.pack.name, wanted, format))
        })
    }

    /// Places the entries with the editor that `edit` makes of them, if there are any.
    pub fn place(
        self,
        placing: &Placing,
        destination: &Destination,
        edit: impl FnOnce(Vec<Entry>) -> Editor,
    ) -> Placement {
        let mut placement = Placement::default();
        if !self.list.is_empty() {
            placement.pieces = placing.piece(destination, edit(self.list));
        }
        placement.not_carried = self.not_carried;
        placement
    }
}

fn own_events(profile: &Profile, in_pack: &str) -> Vec<&'static str> {
    let rows = profile.events.iter().filter(|row| row.in_pack == in_pack);
    rows.map(|row| row.own).collect()
}

fn check_is_command(hook: &Hook) -> Result<(), String> {
    let string = |key| hook.handler.member(key).and_then(Value::as_string);
    if let Some(kind) = string("type").filter(|it| it != "command") {
        return Err(format!(
            "its type is `{}`, and workban runs only commands",
            shown(&kind)
        ));
    }
    match string("shell").as_deref() {
        None | Some("bash" | "powershell") => Ok(()),
        Some(other) => Err(format!("its shell `{}` is unknown", shown(other))),
    }
}

fn shown(text: &str) -> String {
    text::one_line(text, MAX_SHOWN_BYTES)
}
