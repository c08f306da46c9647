//! Where Claude Code reads each kind of item. A pack is written in its forms already.

mod prompts;
mod settings;

use semver::Version;

use super::settings::PROJECT_FILE;
use crate::agent::place::hooks::{self, Events};
use crate::agent::place::{Destination, Form, PartSpec, Placement, Placing, shared};
use crate::pack::{Hook, Item, Kind};
use crate::reconcile::edit::hooks::{ArgsKey, Format, Wanted};
use crate::reconcile::edit::json::{Dialect, Value};
use crate::reconcile::edit::{Editor, Hooks};
use crate::reconcile::part::Permission;

pub const HOOKS_PART: &str = "claude-hooks";
const USER_SETTINGS: &str = "~/.claude/settings.json";

const RULES: Destination = Destination {
    kind: Kind::Rule,
    repo: Some(".claude/rules/{name}.md"),
    user: Some("~/.claude/rules/{name}.md"),
    form: Form::File,
};
const SKILLS: Destination = Destination {
    kind: Kind::Skill,
    repo: Some(".claude/skills/{name}"),
    user: Some("~/.claude/skills/{name}"),
    form: Form::Folder,
};
const SUBAGENTS: Destination = Destination {
    kind: Kind::Subagent,
    repo: Some(".claude/agents/{name}.md"),
    user: Some("~/.claude/agents/{name}.md"),
    form: Form::File,
};
const COMMANDS: Destination = Destination {
    kind: Kind::Command,
    repo: Some(".claude/commands/{name}.md"),
    user: Some("~/.claude/commands/{name}.md"),
    form: Form::File,
};
const COMMAND_SKILLS: Destination = Destination {
    kind: Kind::Command,
    ..SKILLS
};
const SERVERS: Destination = Destination {
    kind: Kind::Server,
    repo: Some(".mcp.json"),
    user: Some("~/.claude.json"),
    form: Form::Member(&["mcpServers"], Dialect::Strict),
};
const HOOKS: Destination = Destination {
    kind: Kind::Hooks,
    repo: Some(PROJECT_FILE),
    user: Some(USER_SETTINGS),
    form: Form::Handlers(FORMAT),
};
const PERMISSIONS: Destination = Destination {
    kind: Kind::Permissions,
    repo: Some(PROJECT_FILE),
    user: Some(USER_SETTINGS),
    form: Form::Elements(LISTS, FORMAT.dialect),
};
const LISTS: &[&[&str]] = &[
    &["permissions", "allow"],
    &["permissions", "ask"],
    &["permissions", "deny"],
];

pub static DESTINATIONS: &[&Destination] = &[
    &RULES,
    &SKILLS,
    &SUBAGENTS,
    &COMMANDS,
    &COMMAND_SKILLS,
    &SERVERS,
    &HOOKS,
    &PERMISSIONS,
];

pub static PARTS: [PartSpec; 4] = [
    shared::rule_part("claude-rule", &RULES),
    shared::skill_part("claude-skill", &SKILLS),
    PartSpec {
        name: HOOKS_PART,
        version: Version::new(0, 3, 0),
        destination: &HOOKS,
        permission: None,
    },
    PartSpec {
        name: "claude-permissions",
        version: Version::new(0, 1, 0),
        destination: &PERMISSIONS,
        permission: Some(Permission {
            allows: "lets Claude Code run `workban task …` without asking",
            superseded: &[],
        }),
    },
];

const FORMAT: Format = Format {
    approval: None,
    args_key: ArgsKey::Read,
    dialect: Dialect::Strict,
};

/// workban needs no `SubagentStop`, since it finds the subagents' transcripts beside the session's.
const OWN_EVENTS: &Events = &[
    ("PreToolUse", "PreToolUse"),
    ("SessionStart", "SessionStart"),
    ("UserPromptSubmit", "UserPromptSubmit"),
    ("PermissionRequest", "PermissionRequest"),
    ("StopFailure", "StopFailure"),
    ("Stop", "Stop"),
    ("SessionEnd", "SessionEnd"),
    ("PostToolUse", "PostToolUse"),
    ("PostToolUseFailure", "PostToolUseFailure"),
];

pub fn place(item: &Item, placing: &Placing) -> Placement {
    let pieces = match item {
        Item::Hooks(hooks) if !placing.is_built_in() => {
            return super::pack_hooks::place(hooks, placing, &HOOKS);
        }
        Item::Rule(rule) => return prompts::rule(rule, placing),
        Item::Skill(skill) => return prompts::skill(skill, placing),
        Item::Hooks(hooks) => placing.piece(&HOOKS, own_hooks(hooks)),
        Item::Subagent(subagent) => return prompts::subagent(subagent, placing),
        Item::Command(command) => return prompts::command(command, placing),
        Item::Server(server) => return settings::server(server, placing).into(),
        Item::Permissions(permissions) => return settings::permissions(permissions, placing),
    };
    pieces.into()
}

fn own_hooks(hooks: &[Hook]) -> Editor {
    let mut wanted = Vec::new();
    for translated in hooks::translate(hooks, OWN_EVENTS) {
        let mut members = vec![("command", Value::string(&translated.hook.command))];
        members.extend(translated.timeout("timeout", 1));
        wanted.push(Wanted {
            event: translated.event,
            matcher: translated.matcher,
            value: hooks::handler(members),
        });
    }
    Editor::Hooks(Hooks::new(wanted, FORMAT))
}
