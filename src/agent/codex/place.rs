//! Where Codex reads each kind of item, and in what form.

mod rules;
mod server;
mod subagent;

use semver::Version;

use super::FACTS;
use crate::agent::place::hooks::{self, Events, SUFFIX, Tools, USAGE_SUFFIX};
use crate::agent::place::shared::{self, SKILLS};
use crate::agent::place::skill::{self, Hiding};
use crate::agent::place::{Destination, Form, PartSpec, Placement, Placing, command};
use crate::pack::{Hook, Item, Kind};
use crate::reconcile::edit::hooks::{Approval, ArgsKey, Format, Wanted};
use crate::reconcile::edit::json::Dialect;
use crate::reconcile::edit::{Editor, Hooks};
use crate::reconcile::part::Permission;

pub const INSTRUCTIONS_PART: &str = "codex-instructions";
pub const HOOKS_PART: &str = "codex-hooks";

const SERVERS_KEY: &str = "mcp_servers";

const INSTRUCTIONS: Destination = Destination {
    user: Some("~/.codex/AGENTS.md"),
    ..shared::INSTRUCTIONS
};
const SUBAGENTS: Destination = Destination {
    kind: Kind::Subagent,
    repo: Some(".codex/agents/{name}.toml"),
    user: Some("~/.codex/agents/{name}.toml"),
    form: Form::File,
};
/// A command is a skill here. In `.agents/skills`, Gemini CLI would get it a second time.
const COMMANDS: Destination = Destination {
    kind: Kind::Command,
    repo: Some(".codex/skills/{name}"),
    user: Some("~/.codex/skills/{name}"),
    form: Form::Folder,
};
const SERVERS: Destination = Destination {
    kind: Kind::Server,
    repo: Some(".codex/config.toml"),
    user: Some("~/.codex/config.toml"),
    form: Form::Table(SERVERS_KEY),
};
const HOOKS: Destination = Destination {
    kind: Kind::Hooks,
    repo: Some(".codex/hooks.json"),
    user: Some("~/.codex/hooks.json"),
    form: Form::Handlers(FORMAT),
};
const COMMAND_RULES: Destination = Destination {
    kind: Kind::Permissions,
    repo: Some(".codex/rules/{name}.rules"),
    user: Some("~/.codex/rules/{name}.rules"),
    form: Form::File,
};

pub static DESTINATIONS: &[&Destination] = &[
    &INSTRUCTIONS,
    &SKILLS,
    &SUBAGENTS,
    &COMMANDS,
    &SERVERS,
    &HOOKS,
    &COMMAND_RULES,
];

pub static PARTS: [PartSpec; 4] = [
    shared::rule_part(INSTRUCTIONS_PART, &INSTRUCTIONS),
    shared::skill_part("codex-skill", &SKILLS),
    PartSpec {
        name: HOOKS_PART,
        version: Version::new(0, 2, 0),
        destination: &HOOKS,
        permission: None,
    },
    PartSpec {
        name: "codex-rules",
        version: Version::new(0, 1, 0),
        destination: &COMMAND_RULES,
        permission: Some(Permission {
            allows: "lets Codex run `workban task …` outside its sandbox without asking",
            superseded: &[],
        }),
    },
];

const FORMAT: Format = Format {
    approval: Some(Approval {
        agent_title: "Codex",
        given_in: "`/hooks`",
    }),
    args_key: ArgsKey::Ignored,
    dialect: Dialect::Strict,
};

const OWN_EVENTS: &Events = &[
    ("PreToolUse", "PreToolUse"),
    ("SessionStart", "SessionStart"),
    ("UserPromptSubmit", "UserPromptSubmit"),
    ("PermissionRequest", "PermissionRequest"),
    ("Interrupt", "Interrupt"),
    ("Stop", "Stop"),
    ("SessionEnd", "SessionEnd"),
    ("SubagentStop", "SubagentStop"),
    ("PostToolUse", "PostToolUse"),
];

const TOOLS: &Tools = &[
    ("apply_patch", &["Edit", "Write"]),
    ("Bash", hooks::SHELLS),
    ("mcp__.*", hooks::MCP_TOOLS),
];

pub fn place(item: &Item, placing: &Placing) -> Placement {
    let pieces = match item {
        Item::Hooks(hooks) if !placing.is_built_in() => {
            return super::pack_hooks::place(hooks, placing, &HOOKS);
        }
        Item::Rule(rule) => return placing.rule_in_section(rule, &INSTRUCTIONS),
        Item::Skill(skill) => return skill::place(skill, &SKILLS, Hiding::PolicyFile, placing),
        Item::Hooks(hooks) => placing.piece(&HOOKS, own_hooks(hooks)),
        Item::Subagent(subagent) => return subagent::place(subagent, placing).into(),
        Item::Command(command) => {
            return command::place_as_skill(command, &COMMANDS, Hiding::PolicyFile, placing);
        }
        Item::Server(server) => return server::place(server, placing).into(),
        Item::Permissions(permissions) => return rules::place(permissions, placing),
    };
    pieces.into()
}

/// Any change to one of these stops it for every user, until they have approved it again.
fn own_hooks(hooks: &[Hook]) -> Editor {
    let mut wanted = Vec::new();
    for translated in hooks::translate(hooks, OWN_EVENTS) {
        let command = |suffix| translated.command_for(FACTS.name, suffix);
        let mut members = if translated.hook.command.ends_with(USAGE_SUFFIX) {
            vec![
                ("command", command(USAGE_SUFFIX)),
                ("commandWindows", command(SUFFIX)),
            ]
        } else {
            vec![("command", command(SUFFIX))]
        };
        members.extend(translated.timeout("timeout", 1));
        wanted.push(Wanted {
            event: translated.event,
            matcher: translated.matcher_for(TOOLS),
            value: hooks::handler(members),
        });
    }
    Editor::Hooks(Hooks::new(wanted, FORMAT))
}
