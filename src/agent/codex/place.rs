//! Where Codex reads each kind of item, and in what form.

use semver::Version;

use super::FACTS;
use crate::agent::place::hooks::{self, Events, SUFFIX, Tools, USAGE_SUFFIX};
use crate::agent::place::shared::{self, INSTRUCTIONS, SKILLS};
use crate::agent::place::{self, Destination, Form, PartSpec, Placement, Placing};
use crate::pack::{Hook, Item, Kind, Permissions};
use crate::reconcile::edit::hooks::{Approval, ArgsKey, Format, Wanted};
use crate::reconcile::edit::json::{Dialect, Value};
use crate::reconcile::edit::{Editor, Hooks};
use crate::reconcile::part::Permission;

pub const INSTRUCTIONS_PART: &str = "codex-instructions";
pub const HOOKS_PART: &str = "codex-hooks";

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

pub static DESTINATIONS: &[&Destination] = &[&INSTRUCTIONS, &SKILLS, &HOOKS, &COMMAND_RULES];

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
        Item::Permissions(_) if !placing.is_built_in() => Vec::new(),
        Item::Rule(_) => return placing.section(&INSTRUCTIONS),
        Item::Skill(skill) => placing.skill(&SKILLS, skill),
        Item::Hooks(hooks) => placing.piece(&HOOKS, own_hooks(hooks)),
        Item::Subagent(_) | Item::Command(_) | Item::Server(_) => Vec::new(),
        Item::Permissions(permissions) => {
            let rules = own_rules(permissions).into();
            placing.file(&COMMAND_RULES, &placing.pack.name, rules)
        }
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

/// Without `host_executable`, any script with the program's name would leave the sandbox.
fn own_rules(permissions: &Permissions) -> String {
    let mut rules = Vec::new();
    for command in permissions
        .allow
        .iter()
        .filter_map(|it| place::command_prefix(it))
    {
        let words: Vec<&str> = command.split(' ').collect();
        let program = words[0];
        let quoted = |word| Value::string(word).canonical();
        let pattern: Vec<String> = words.into_iter().map(quoted).collect();
        rules.push(format!(
            "# Managed by workban. Lets `{command}` reach the board from Codex's sandbox.\n\
             prefix_rule(pattern = [{}], decision = \"allow\")\n\
             # Only the {program} on PATH qualifies, not any script of that name.\n\
             host_executable(name = {}, paths = [])\n",
            pattern.join(", "),
            pattern[0]
        ));
    }
    rules.concat()
}
