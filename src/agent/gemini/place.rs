//! Where Gemini CLI reads each kind of item, and in what form.

use semver::Version;

use super::{CONTEXT_FILE, FACTS, PROJECT_SETTINGS, filter, protocol};
use crate::agent::place::hooks::{self, Events, SUFFIX, Tools};
use crate::agent::place::shared::{self, SKILLS};
use crate::agent::place::{self, Destination, Form, PartSpec, Placement, Placing};
use crate::pack::{Hook, Item, Kind, Permissions};
use crate::reconcile::edit::hooks::{ArgsKey, Format, Wanted};
use crate::reconcile::edit::json::Dialect;
use crate::reconcile::edit::{Editor, Hooks};
use crate::reconcile::part::Permission;

const CONTEXT: Destination = Destination {
    kind: Kind::Rule,
    repo: Some(CONTEXT_FILE),
    user: None,
    form: Form::Section {
        byte_limit: usize::MAX,
    },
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

pub static DESTINATIONS: &[&Destination] = &[&CONTEXT, &SKILLS, &HOOKS, &POLICIES];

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
        Item::Permissions(_) if !placing.is_built_in() => Vec::new(),
        Item::Rule(_) => return placing.section(&CONTEXT),
        Item::Skill(skill) => placing.skill(&SKILLS, skill),
        Item::Hooks(hooks) => placing.piece(&HOOKS, own_hooks(hooks)),
        Item::Subagent(_) | Item::Command(_) | Item::Server(_) => Vec::new(),
        Item::Permissions(permissions) => {
            let policy = own_policy(permissions).into();
            placing.file(&POLICIES, &placing.pack.name, policy)
        }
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

fn own_policy(permissions: &Permissions) -> String {
    let mut rules = Vec::new();
    for command in permissions
        .allow
        .iter()
        .filter_map(|it| place::command_prefix(it))
    {
        rules.push(format!(
            "# Written by workban. It lets Gemini CLI run `{command} …` without asking.\n\
             [[rule]]\n\
             toolName = \"{}\"\n\
             commandPrefix = {}\n\
             decision = \"allow\"\n\
             priority = 100\n",
            protocol::SHELL_TOOL,
            toml_edit::Value::from(command)
        ));
    }
    rules.concat()
}
