//! Where Copilot CLI reads each kind of item, and in what form.

mod prompts;
mod server;

pub use self::server::hidden_servers;
use semver::Version;

use super::FACTS;
use crate::agent::place::hooks::{self, Events, SUFFIX, Tools};
use crate::agent::place::shared::{self, INSTRUCTIONS, SKILLS};
use crate::agent::place::skill::{self, Hiding};
use crate::agent::place::{Destination, Form, PartSpec, Placement, Placing, command, permission};
use crate::pack::{Hook, Item, Kind};
use crate::reconcile::edit::Editor;
use crate::reconcile::edit::json::{Dialect, Value};

const RULES: Destination = Destination {
    kind: Kind::Rule,
    repo: Some(".github/instructions/{name}.instructions.md"),
    user: Some("~/.copilot/instructions/{name}.instructions.md"),
    form: Form::File,
};
const SUBAGENTS: Destination = Destination {
    kind: Kind::Subagent,
    repo: Some(".github/agents/{name}.agent.md"),
    user: Some("~/.copilot/agents/{name}.agent.md"),
    form: Form::File,
};
/// A command is a skill here. That takes the place of the file in `.claude/commands`, of which the
/// client loads only some.
const COMMANDS: Destination = Destination {
    kind: Kind::Command,
    repo: Some(".github/skills/{name}"),
    user: Some("~/.copilot/skills/{name}"),
    form: Form::Folder,
};
const SERVERS: Destination = Destination {
    kind: Kind::Server,
    repo: Some(".mcp.json"),
    user: Some("~/.copilot/mcp-config.json"),
    form: Form::Member(&["mcpServers"], Dialect::Strict),
};
const HOOKS: Destination = Destination {
    kind: Kind::Hooks,
    repo: Some(".github/hooks/{name}.json"),
    user: Some("~/.copilot/hooks/{name}.json"),
    form: Form::File,
};

pub static DESTINATIONS: &[&Destination] = &[
    &INSTRUCTIONS,
    &RULES,
    &SKILLS,
    &SUBAGENTS,
    &COMMANDS,
    &SERVERS,
    &HOOKS,
];

pub static PARTS: [PartSpec; 3] = [
    shared::rule_part("copilot-instructions", &INSTRUCTIONS),
    shared::skill_part("copilot-skill", &SKILLS),
    PartSpec {
        name: "copilot-hooks",
        version: Version::new(0, 2, 0),
        destination: &HOOKS,
        permission: None,
    },
];

const NOTIFICATION: &str = "notification";
const OWN_EVENTS: &Events = &[
    ("SessionStart", "sessionStart"),
    ("UserPromptSubmit", "userPromptSubmitted"),
    ("PreToolUse", "preToolUse"),
    ("PostToolUse", "postToolUse"),
    ("PostToolUseFailure", "postToolUseFailure"),
    ("PermissionRequest", NOTIFICATION),
    ("StopFailure", "errorOccurred"),
    ("Stop", "agentStop"),
    ("SessionEnd", "sessionEnd"),
];

const TOOLS: &Tools = &[
    ("bash", &["Bash"]),
    ("powershell", &["PowerShell"]),
    ("create", &["Write"]),
    ("edit", &["Edit"]),
    ("apply_patch", &["Write", "Edit"]),
    // An MCP tool is named `SERVER-TOOL`.
    (".+-.+", hooks::MCP_TOOLS),
];

pub fn place(item: &Item, placing: &Placing) -> Placement {
    let pieces = match item {
        Item::Hooks(hooks) if !placing.is_built_in() => {
            return super::pack_hooks::place(hooks, placing, &HOOKS);
        }
        Item::Rule(_) if placing.is_built_in() => return placing.section(&INSTRUCTIONS),
        Item::Rule(rule) => return prompts::rule(rule, placing),
        Item::Skill(skill) => return skill::place(skill, &SKILLS, Hiding::FrontMatter, placing),
        Item::Hooks(hooks) => placing.piece(&HOOKS, own_hooks(hooks)),
        Item::Subagent(subagent) => return prompts::subagent(subagent, placing).into(),
        Item::Command(command) => {
            return command::place_as_skill(command, &COMMANDS, Hiding::FrontMatter, placing);
        }
        Item::Server(server) => return server::place(server, placing).into(),
        Item::Permissions(permissions) => {
            let cause =
                "Copilot CLI takes such rules only as flags, `--allow-tool` and `--deny-tool`";
            return permission::none_carried(permissions, cause);
        }
    };
    pieces.into()
}

fn own_hooks(hooks: &[Hook]) -> Editor {
    let mut events = Vec::new();
    for translated in hooks::merge(hooks::translate(hooks, OWN_EVENTS)) {
        let matcher = match translated.event {
            NOTIFICATION => Some("permission_prompt".to_owned()),
            _ => translated.matcher_for(TOOLS),
        };
        let command = translated.command_for(FACTS.name, SUFFIX);

        let mut members = Vec::new();
        members.extend(matcher.map(|it| ("matcher", Value::string(&it))));
        members.extend([("bash", command.clone()), ("powershell", command)]);
        members.extend(translated.timeout("timeoutSec", 1));
        events.push((translated.event, hooks::handler(members)));
    }

    let mut file = Value::object("version", Value::number(1));
    for (event, handler) in events {
        file.push(&["hooks", event], handler);
    }
    Editor::HookFile(file)
}
