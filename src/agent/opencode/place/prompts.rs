//! Subagents and commands for OpenCode.

use regex_lite::{Captures, Regex};

use super::{COMMANDS, SUBAGENTS, permissions};
use crate::agent::place::command::Command;
use crate::agent::place::subagent::{Subagent, ToolNames};
use crate::agent::place::{Placement, Placing, prompt, variables};
use crate::pack::{Item, Prompt};
use crate::reconcile::edit::json::Value;

/// A subagent with one of these names would take the place of the client's own agent.
const OWN_AGENTS: [&str; 7] = [
    "build",
    "plan",
    "general",
    "explore",
    "compaction",
    "title",
    "summary",
];

/// The names are those of permissions, of which `edit` covers every tool that writes a file.
const TOOL_NAMES: ToolNames = ToolNames {
    built_in: &[
        ("bash", &["Bash"]),
        ("edit", &["Write", "Edit"]),
        ("glob", &["Glob"]),
        ("grep", &["Grep"]),
        ("read", &["Read"]),
        ("skill", &["Skill"]),
        ("task", &["Agent"]),
        ("todowrite", &["TodoWrite"]),
        ("webfetch", &["WebFetch"]),
        ("websearch", &["WebSearch"]),
    ],
    of_server: permissions::tool_of_server,
    takes: |_| false,
};

/// Claude Code's own file would stop the client, which takes `tools` and `color` in other forms.
pub fn subagent(source: &Prompt, placing: &Placing) -> Result<Placement, String> {
    let mut subagent = Subagent::new(source, placing)?;
    let name = subagent.name.clone();
    if OWN_AGENTS.contains(&name.as_str()) {
        return Err(format!(
            "OpenCode has an agent `{name}` of its own; rename it"
        ));
    }

    let mut keys = vec![
        ("name", Value::string(&name)),
        ("description", Value::string(&subagent.description)),
        ("mode", Value::string("subagent")),
    ];
    if let Some(allowed) = subagent.tools(&TOOL_NAMES, placing) {
        keys.push(("permission", denials(&allowed, placing)));
        let reason = "the subagent keeps the tools of MCP servers, except for the pack's servers \
                      of which it may use none, since OpenCode can only take tools away by name";
        subagent.not_carried.push(reason.to_owned());
    }

    let content = prompt::with_keys(keys, &subagent.body);
    let pieces = placing.file(&SUBAGENTS, &subagent.file_name, content);
    Ok(Placement::from(pieces).without(subagent.not_carried))
}

/// Denies the other tools. An `allow` here would overrule the user's own `ask` or `deny`.
fn denials(allowed: &[String], placing: &Placing) -> Value {
    let built_in = TOOL_NAMES.built_in.iter();
    let mut denied: Vec<String> = built_in.map(|it| it.0.to_owned()).collect();
    denied.retain(|tool| !allowed.contains(tool));

    for item in &placing.pack.items {
        if let Item::Server(server) = item
            && let Some(start) = permissions::tool_of_server(&server.name, "")
            && !allowed.iter().any(|tool| tool.starts_with(&start))
        {
            denied.push(format!("{start}*"));
        }
    }
    Value::of_members(denied.iter().map(|tool| (&**tool, Value::string("deny"))))
}

pub fn command(source: &Prompt, placing: &Placing) -> Placement {
    let mut command = Command::new(source, placing);
    let mut not_carried = std::mem::take(&mut command.not_carried);
    not_carried.extend(variables::unfilled(&command.body));
    if command.body.contains("```!") {
        not_carried.push(prompt::INLINE_COMMANDS_LOST.to_owned());
    }

    let mut body = without_false_commands(&command.body);
    if body != command.body {
        let reason = "a `!` before a backtick gets a space after it where it marks no command, \
                      since OpenCode would run what follows";
        not_carried.push(reason.to_owned());
    }
    if command.has_positions() {
        body = counted_from_one(&body);
        let reason = "the highest of `$0`, `$1` and so on also gets all later arguments";
        not_carried.push(reason.to_owned());
    }

    let keys = [("description", Value::string(&command.description))];
    let pieces = placing.file(&COMMANDS, &source.name, prompt::with_keys(keys, &body));
    Placement::from(pieces).without(not_carried)
}

/// The client runs all from any `` !` `` to the next backtick, even after `` `println!` ``. A command
/// to which the user has agreed starts a word, and ends on its line.
fn without_false_commands(body: &str) -> String {
    let mut text = String::new();
    let mut rest = body;
    while let Some((before, after)) = rest.split_once("!`") {
        text += before;
        let starts_word = text.chars().next_back().is_none_or(char::is_whitespace);
        let command = after.split_once('`').map(|(command, _)| command);
        let is_command = starts_word && command.is_some_and(|it| !it.contains('\n'));
        text += if is_command { "!`" } else { "! `" };
        rest = after;
    }
    text + rest
}

/// Claude Code's `$0` and `$ARGUMENTS[0]` are the client's `$1`.
fn counted_from_one(body: &str) -> String {
    let position = Regex::new(r"\$ARGUMENTS\[(\d+)\]|\$(\d+)").expect("the expression is valid");
    let renumber = |found: &Captures| {
        let digits = found.get(1).or(found.get(2)).map_or("", |it| it.as_str());
        match digits.parse::<u32>() {
            Ok(number) => format!("${}", u64::from(number) + 1),
            Err(_) => found[0].to_owned(),
        }
    };
    position.replace_all(body, renumber).into_owned()
}
