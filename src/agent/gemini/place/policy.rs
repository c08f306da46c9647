//! Permissions as Gemini CLI's policies, which it reads only in the user scope.

use toml_edit::Value;

use super::{GRANTS, POLICIES, tools};
use crate::agent::gemini::protocol::{SHELL_TOOL, WRITE_TOOL};
use crate::agent::place::permission::{self, Commands};
use crate::agent::place::subagent::mcp_tool;
use crate::agent::place::{Placement, Placing, variables};
use crate::pack::Permissions;
use crate::reconcile::ScopeKind;
use crate::reconcile::edit::json;

const NO_SUCH_RULE: &str = "Gemini CLI has no rule with the same meaning";

/// One of the three lists, as rules of a policy.
#[derive(Default)]
struct Translation<'p> {
    text: String,
    lost: Vec<&'p String>,
}

pub fn place(permissions: &Permissions, placing: &Placing) -> Placement {
    let name = &placing.pack.name;
    if placing.is_built_in() {
        return placing
            .file(&POLICIES, name, own_policy(permissions).into())
            .into();
    }
    if placing.scope != ScopeKind::User {
        let cause =
            "Gemini CLI reads no policy from a repo, only from a pack added with `--global`";
        return permission::none_carried(permissions, cause);
    }

    // As in Claude Code, a denial wins over a question, and that over a grant.
    let deny = Translation::new(&permissions.deny, "deny", 999, placing);
    let ask = Translation::new(&permissions.ask, "ask_user", 998, placing);
    let (withheld, allowed) =
        permission::split_grants(permissions, placing, |rule, _| conditions(rule).is_some());
    let allow = Translation::new(allowed, "allow", 100, placing);

    let mut placement = Placement::default().without(
        [
            permission::lost("allow", &allow.lost, NO_SUCH_RULE),
            permission::lost("allow", &withheld, permission::WITHHELD),
            permission::lost("ask", &ask.lost, NO_SUCH_RULE),
            permission::lost("deny", &deny.lost, NO_SUCH_RULE),
        ]
        .into_iter()
        .flatten(),
    );
    for (destination, rules, grants) in [
        (&POLICIES, deny.text + &ask.text, false),
        (&GRANTS, allow.text, true),
    ] {
        if rules.is_empty() {
            continue;
        }
        let file = format!("# Written by workban from the pack {name}.\n{rules}");
        for mut piece in placing.file(destination, name, file.into()) {
            piece.grants = grants;
            placement.pieces.push(piece);
        }
    }
    placement
}

impl<'p> Translation<'p> {
    fn new(
        rules: impl IntoIterator<Item = &'p String>,
        decision: &str,
        priority: u16,
        placing: &Placing,
    ) -> Self {
        let mut translation = Self::default();
        for rule in rules {
            match conditions(&variables::with_plain_tool_names(rule, placing.pack)) {
                Some(lines) => {
                    let rule = format!(
                        "\n[[rule]]\n{lines}\ndecision = \"{decision}\"\npriority = {priority}\n"
                    );
                    translation.text += &rule;
                }
                None => translation.lost.push(rule),
            }
        }
        translation
    }
}

/// Returns the lines of a policy's rule that match the same calls as `rule`.
fn conditions(rule: &str) -> Option<String> {
    if let Some(Commands { line, is_prefix }) = Commands::of(rule) {
        let arguments = if is_prefix {
            format!("commandPrefix = {}", Value::from(line))
        } else {
            // The client matches this against the command as JSON, from after its opening quote.
            let pattern = regex_lite::escape(&json::quote(line)[1..]);
            format!("commandRegex = {}", Value::from(pattern))
        };
        return Some(format!("toolName = \"{SHELL_TOOL}\"\n{arguments}"));
    }

    let tools = match (rule, mcp_tool(rule)) {
        (_, Some((server, tool))) => Value::from((tools::NAMES.of_server)(server, tool)?),
        ("Bash" | "Bash(*)", _) => Value::from(SHELL_TOOL),
        // In a rule, this stands for every tool that changes a file.
        ("Edit", _) => Value::from_iter([WRITE_TOOL, "replace"]),
        ("Write", _) => Value::from(WRITE_TOOL),
        ("WebFetch", _) => Value::from("web_fetch"),
        ("WebSearch", _) => Value::from("google_web_search"),
        _ => return None,
    };
    Some(format!("toolName = {tools}"))
}

fn own_policy(permissions: &Permissions) -> String {
    let mut rules = Vec::new();
    for commands in permissions.allow.iter().filter_map(|it| Commands::of(it)) {
        let command = commands.line;
        rules.push(format!(
            "# Written by workban. It lets Gemini CLI run `{command} …` without asking.\n\
             [[rule]]\n\
             toolName = \"{SHELL_TOOL}\"\n\
             commandPrefix = {}\n\
             decision = \"allow\"\n\
             priority = 100\n",
            Value::from(command)
        ));
    }
    rules.concat()
}
