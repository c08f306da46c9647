//! Permissions as the files that `config` adds to OpenCode's settings.

use super::{GRANTS, LIMITS};
use crate::agent::opencode::rules::ANY;
use crate::agent::place::permission::{self, Commands};
use crate::agent::place::subagent::mcp_tool;
use crate::agent::place::{Placement, Placing, variables};
use crate::pack::Permissions;
use crate::reconcile::edit::json::{self, Value};

const NO_SUCH_RULE: &str = "OpenCode has no rule with the same meaning";

pub fn place(permissions: &Permissions, placing: &Placing) -> Placement {
    let (mut limits, mut grants) = (Value::Object(Vec::new()), Value::Object(Vec::new()));
    let lost_deny = add(&mut limits, "deny", &permissions.deny, placing);
    let lost_ask = add(&mut limits, "ask", &permissions.ask, placing);

    let is_carried = |rule: &str, verdict: &str| translate(rule, verdict).is_some();
    let (withheld, allowed) = permission::split_grants(permissions, placing, is_carried);
    let lost_allow = add(&mut grants, "allow", allowed, placing);

    let mut placement = Placement::default();
    for (destination, tools, is_grant) in [(&LIMITS, limits, false), (&GRANTS, grants, true)] {
        if tools == Value::Object(Vec::new()) {
            continue;
        }
        for mut piece in placing.file(destination, &placing.pack.name, json::pretty(&tools).into())
        {
            piece.grants = is_grant && !placing.is_built_in();
            placement.pieces.push(piece);
        }
    }
    let reasons = [
        permission::lost("allow", &lost_allow, NO_SUCH_RULE),
        permission::lost("allow", &withheld, permission::WITHHELD),
        permission::lost("ask", &lost_ask, NO_SUCH_RULE),
        permission::lost("deny", &lost_deny, NO_SUCH_RULE),
    ];
    placement.without(reasons.into_iter().flatten())
}

/// Adds one list to a file, and returns the rules that cannot be in it.
fn add<'r>(
    file: &mut Value,
    verdict: &str,
    rules: impl IntoIterator<Item = &'r String>,
    placing: &Placing,
) -> Vec<&'r String> {
    let mut lost = Vec::new();
    for rule in rules {
        let plain = variables::with_plain_tool_names(rule, placing.pack);
        match translate(&plain, verdict) {
            Some((tool, pattern)) => file.push(&[&tool, verdict], Value::string(&pattern)),
            None => lost.push(rule),
        }
    }
    lost
}

/// Returns the client's tool and its pattern.
fn translate(rule: &str, verdict: &str) -> Option<(String, String)> {
    let (tool, pattern) = match rule {
        "Bash" | "Bash(*)" => ("bash".to_owned(), ANY.to_owned()),
        "WebFetch" | "WebSearch" => (rule.to_lowercase(), ANY.to_owned()),
        // Any other verdict would also let the agent for plans edit.
        "Edit" if verdict == "deny" => ("edit".to_owned(), ANY.to_owned()),
        _ if let Some((server, tool)) = mcp_tool(rule) => {
            (tool_of_server(server, tool)?, ANY.to_owned())
        }
        _ => {
            // To the client, `?` is a wildcard, and `\` a slash.
            let commands = Commands::of(rule).filter(|it| !it.line.contains(['?', '\\']))?;
            let arguments = if commands.is_prefix { " *" } else { "" };
            ("bash".to_owned(), format!("{}{arguments}", commands.line))
        }
    };
    Some((tool, pattern))
}

/// Returns the client's name for a server's tool, or for all of its tools if that is `*`.
pub fn tool_of_server(server: &str, tool: &str) -> Option<String> {
    let has_pattern = server.contains(['*', '(']) || tool != ANY && tool.contains(['*', '(']);
    let is_replaced = |it: char| !it.is_ascii_alphanumeric() && !"-*".contains(it);
    (!has_pattern).then(|| format!("{server}_{tool}").replace(is_replaced, "_"))
}
