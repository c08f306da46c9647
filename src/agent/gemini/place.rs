//! Where Gemini CLI reads each kind of item, and in what form.

mod policy;
mod prompts;
mod server;
mod tools;

use semver::Version;

use super::{CONTEXT_FILE, FACTS, PROJECT_SETTINGS, filter, protocol};
use crate::agent::place::hooks::{self, Events, SUFFIX, Tools};
use crate::agent::place::shared::{self, SKILLS};
use crate::agent::place::skill::{self, Hiding};
use crate::agent::place::{Destination, Form, PartSpec, Placement, Placing};
use crate::pack::{Hook, Item, Kind};
use crate::reconcile::edit::hooks::{ArgsKey, Format, Wanted};
use crate::reconcile::edit::json::Dialect;
use crate::reconcile::edit::{Editor, Hooks};
use crate::reconcile::part::Permission;

const CONTEXT: Destination = Destination {
    kind: Kind::Rule,
    repo: Some(CONTEXT_FILE),
    user: Some("~/.gemini/GEMINI.md"),
    form: Form::Section {
        byte_limit: usize::MAX,
    },
};
const SUBAGENTS: Destination = Destination {
    kind: Kind::Subagent,
    repo: Some(".gemini/agents/{name}.md"),
    user: Some("~/.gemini/agents/{name}.md"),
    form: Form::File,
};
const COMMANDS: Destination = Destination {
    kind: Kind::Command,
    repo: Some(".gemini/commands/{name}.toml"),
    user: Some("~/.gemini/commands/{name}.toml"),
    form: Form::File,
};
const SERVERS: Destination = Destination {
    kind: Kind::Server,
    form: Form::Member(&["mcpServers"], FORMAT.dialect),
    ..HOOKS
};
const HOOKS: Destination = Destination {
    kind: Kind::Hooks,
    repo: Some(PROJECT_SETTINGS),
    user: Some("~/.gemini/settings.json"),
    form: Form::Handlers(FORMAT),
};
/// A repo cannot grant anything. The client ignores a project's policies, and an entry for one
/// command in `tools.allowed` makes it refuse every other shell command.
const POLICIES: Destination = Destination {
    kind: Kind::Permissions,
    repo: None,
    user: Some("~/.gemini/policies/{name}.toml"),
    form: Form::File,
};
/// A pack's `allow` rules have a file of their own, so that a session start can restore the others.
const GRANTS: Destination = Destination {
    user: Some("~/.gemini/policies/{name}.allow.toml"),
    ..POLICIES
};

pub static DESTINATIONS: &[&Destination] = &[
    &CONTEXT, &SKILLS, &SUBAGENTS, &COMMANDS, &SERVERS, &HOOKS, &POLICIES, &GRANTS,
];

pub static PARTS: [PartSpec; 4] = [
    shared::rule_part("gemini-instructions", &CONTEXT),
    shared::skill_part("gemini-skill", &SKILLS),
    PartSpec {
        name: "gemini-hooks",
        version: Version::new(0, 3, 0),
        destination: &HOOKS,
        permission: None,
    },
    PartSpec {
        name: "gemini-policy",
        version: Version::new(0, 2, 0),
        destination: &POLICIES,
        permission: Some(Permission {
            allows: "lets Gemini CLI run `workban task …` without asking",
            superseded: &[],
        }),
    },
];

const FORMAT: Format = Format {
    approval: None,
    args_key: ArgsKey::Ignored,
    dialect: Dialect::WithComments,
};

const AFTER_TOOL: &str = "AfterTool";
const OWN_EVENTS: &Events = &[
    ("PreToolUse", "BeforeTool"),
    ("SessionStart", "SessionStart"),
    ("UserPromptSubmit", "BeforeAgent"),
    ("PermissionRequest", "Notification"),
    ("Stop", "AfterAgent"),
    ("SessionEnd", "SessionEnd"),
    ("PostToolUse", AFTER_TOOL),
];

const TOOLS: &Tools = &[
    (protocol::WRITE_TOOL, &["Write"]),
    ("replace", &["Edit"]),
    (protocol::SHELL_TOOL, hooks::SHELLS),
    ("mcp_.*", hooks::MCP_TOOLS),
];

pub fn place(item: &Item, placing: &Placing) -> Placement {
    let pieces = match item {
        Item::Hooks(hooks) if !placing.is_built_in() => {
            return super::pack_hooks::place(hooks, placing, &HOOKS);
        }
        Item::Rule(rule) => return prompts::rule(rule, placing),
        Item::Skill(skill) => return skill::place(skill, &SKILLS, Hiding::Nothing, placing),
        Item::Hooks(hooks) => placing.piece(&HOOKS, own_hooks(hooks)),
        Item::Subagent(subagent) => return prompts::subagent(subagent, placing).into(),
        Item::Command(command) => return prompts::command(command, placing),
        Item::Server(server) => return server::place(server, placing).into(),
        Item::Permissions(permissions) => return policy::place(permissions, placing),
    };
    pieces.into()
}

fn own_hooks(hooks: &[Hook]) -> Editor {
    let variables = filter::carrier();
    let mut wanted = Vec::new();
    for mut translated in hooks::merge(hooks::translate(hooks, OWN_EVENTS)) {
        // Only after a write does it show whether that was a plan, and only then can the guard's
        // warning reach the model.
        if let (AFTER_TOOL, Some(matcher)) = (translated.event, &mut translated.matcher) {
            matcher.push_str("|Write|Edit");
        }

        let mut members = vec![("command", translated.command_for(FACTS.name, SUFFIX))];
        members.extend(translated.timeout("timeout", 1000));
        members.push(("env", variables.clone()));
        wanted.push(Wanted {
            event: translated.event,
            matcher: translated.matcher_for(TOOLS),
            value: hooks::handler(members),
        });
    }
    Editor::Hooks(Hooks::new(wanted, FORMAT))
}
