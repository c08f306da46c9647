//! Where OpenCode reads each kind of item, and in what form.

mod permissions;
mod prompts;
mod server;

use semver::Version;

use super::{FACTS, REPO_HOOKS, config, plugin};
use crate::agent::place::hooks::{self, Events, SUFFIX, Tools};
use crate::agent::place::shared::{self, SKILLS};
use crate::agent::place::skill::{self, Hiding};
use crate::agent::place::{Destination, Form, PartSpec, Placement, Placing};
use crate::pack::{Hook, Item, Kind};
use crate::reconcile::edit::hooks::{ArgsKey, Format, Wanted};
use crate::reconcile::edit::json::{Dialect, Value};
use crate::reconcile::edit::{Editor, Hooks};
use crate::reconcile::part::Permission;

/// `config` has the client read the user's file.
const INSTRUCTIONS: Destination = Destination {
    user: Some("~/.config/opencode/workban/rules.md"),
    ..shared::INSTRUCTIONS
};
const SUBAGENTS: Destination = Destination {
    kind: Kind::Subagent,
    repo: Some(".opencode/agents/{name}.md"),
    user: Some("~/.config/opencode/agents/{name}.md"),
    form: Form::File,
};
const COMMANDS: Destination = Destination {
    kind: Kind::Command,
    repo: Some(".opencode/commands/{name}.md"),
    user: Some("~/.config/opencode/commands/{name}.md"),
    form: Form::File,
};
const SERVERS: Destination = Destination {
    kind: Kind::Server,
    repo: Some("opencode.json"),
    user: Some("~/.config/opencode/opencode.json"),
    form: Form::Member(&["mcp"], Dialect::WithComments),
};
const HOOKS: Destination = Destination {
    kind: Kind::Hooks,
    repo: Some(REPO_HOOKS),
    user: Some("~/.config/opencode/workban/hooks.json"),
    form: Form::Handlers(FORMAT),
};
const PLUGIN: Destination = Destination {
    kind: Kind::Hooks,
    repo: Some(".opencode/plugins/workban.js"),
    user: Some("~/.config/opencode/plugins/workban.js"),
    form: Form::File,
};
const LIMITS: Destination = Destination {
    kind: Kind::Permissions,
    repo: Some(".opencode/workban/permissions/{name}.json"),
    user: Some("~/.config/opencode/workban/permissions/{name}.json"),
    form: Form::File,
};
/// The `allow` rules have a file of their own, so that a session start can restore the others.
const GRANTS: Destination = Destination {
    repo: Some(".opencode/workban/permissions/{name}.allow.json"),
    user: Some("~/.config/opencode/workban/permissions/{name}.allow.json"),
    ..LIMITS
};

pub static DESTINATIONS: &[&Destination] = &[
    &INSTRUCTIONS,
    &SKILLS,
    &SUBAGENTS,
    &COMMANDS,
    &SERVERS,
    &HOOKS,
    &PLUGIN,
    &LIMITS,
    &GRANTS,
];

pub static PARTS: [PartSpec; 5] = [
    shared::rule_part("opencode-instructions", &INSTRUCTIONS),
    shared::skill_part("opencode-skill", &SKILLS),
    PartSpec {
        name: "opencode-plugin",
        version: Version::new(0, 3, 0),
        destination: &PLUGIN,
        permission: None,
    },
    PartSpec {
        name: "opencode-hooks",
        version: Version::new(0, 3, 0),
        destination: &HOOKS,
        permission: None,
    },
    PartSpec {
        name: "opencode-permissions",
        version: Version::new(0, 3, 0),
        destination: &GRANTS,
        permission: Some(Permission {
            allows: "lets OpenCode run `workban task …` without asking",
            superseded: &[],
        }),
    },
];

const FORMAT: Format = Format {
    approval: None,
    args_key: ArgsKey::Ignored,
    dialect: Dialect::Strict,
};

const CONFIG_EVENT: &str = "Config";
const OWN_EVENTS: &Events = &[
    ("SessionStart", CONFIG_EVENT),
    ("SessionStart", "SessionStart"),
    ("UserPromptSubmit", "UserPromptSubmit"),
    ("PreToolUse", "PreToolUse"),
    ("PostToolUse", "PostToolUse"),
    ("PermissionRequest", "PermissionRequest"),
    ("PermissionRequest", "PermissionReply"),
    ("Stop", "Response"),
    ("Stop", "Stop"),
    ("StopFailure", "StopFailure"),
    ("SubagentStop", "SubagentStop"),
    ("SessionEnd", "SessionEnd"),
];

const TOOLS: &Tools = &[
    ("bash", hooks::SHELLS),
    ("write", &["Write"]),
    ("edit", &["Edit"]),
    ("apply_patch", &["Write", "Edit"]),
    // The tools of servers and plugins have no prefix, so this is any but the client's own readers.
    (
        "(?!(?:read|glob|grep|lsp|skill|task|todowrite|question|webfetch|websearch)$).+",
        hooks::MCP_TOOLS,
    ),
];

pub fn place(item: &Item, placing: &Placing) -> Placement {
    match item {
        Item::Rule(rule) => placing.rule_in_section(rule, &INSTRUCTIONS),
        Item::Skill(skill) => skill::place(skill, &SKILLS, Hiding::Nothing, placing),
        Item::Hooks(hooks) if placing.is_built_in() => {
            let handlers = placing.piece(&HOOKS, own_hooks(hooks));
            let plugin = placing.piece(&PLUGIN, plugin::editor());
            [handlers, plugin].concat().into()
        }
        Item::Hooks(hooks) => super::pack_hooks::place(hooks, placing, &HOOKS),
        Item::Subagent(subagent) => prompts::subagent(subagent, placing).into(),
        Item::Command(command) => prompts::command(command, placing),
        Item::Server(server) => server::place(server, placing).into(),
        Item::Permissions(permissions) => permissions::place(permissions, placing),
    }
}

fn own_hooks(hooks: &[Hook]) -> Editor {
    let mut wanted = Vec::new();
    for translated in hooks::merge(hooks::translate(hooks, OWN_EVENTS)) {
        let command = if translated.event == CONFIG_EVENT {
            let (hook, agent) = (config::HOOK, FACTS.name);
            Value::string(&format!("workban hook {hook} --agent {agent}{SUFFIX}"))
        } else {
            translated.command_for(FACTS.name, SUFFIX)
        };

        let mut members = vec![("command", command)];
        members.extend(translated.timeout("timeout", 1));
        wanted.push(Wanted {
            event: translated.event,
            matcher: translated.matcher_for(TOOLS),
            value: hooks::handler(members),
        });
    }
    Editor::Hooks(Hooks::new(wanted, FORMAT))
}
