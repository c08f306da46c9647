//! Permissions as Codex's rules for commands, which are Starlark.

use super::COMMAND_RULES;
use crate::agent::place::permission::{self, Commands};
use crate::agent::place::{Placement, Placing};
use crate::pack::Permissions;
use crate::reconcile::edit::json::Value;

pub fn place(permissions: &Permissions, placing: &Placing) -> Placement {
    if placing.is_built_in() {
        let rules = own_rules(permissions).into();
        return placing
            .file(&COMMAND_RULES, &placing.pack.name, rules)
            .into();
    }

    let cause = "Codex would run an allowed command outside its sandbox";
    let mut not_carried = Vec::from_iter(permission::lost("allow", &permissions.allow, cause));
    let mut lines = Vec::new();

    for (verdict, rules, decision) in [
        ("ask", &permissions.ask, "prompt"),
        ("deny", &permissions.deny, "forbidden"),
    ] {
        let mut lost = Vec::new();
        for rule in rules {
            match pattern(rule) {
                Some(words) => lines.push(format!(
                    "prefix_rule(pattern = [{}], decision = \"{decision}\")\n",
                    words.join(", ")
                )),
                None => lost.push(rule),
            }
        }
        let cause = "Codex has rules only for the start of a command, such as `Bash(git push *)`";
        not_carried.extend(permission::lost(verdict, &lost, cause));
    }

    let mut pieces = Vec::new();
    if !lines.is_empty() {
        let name = &placing.pack.name;
        let file = format!(
            "# Written by workban from the pack {name}.\n{}",
            lines.concat()
        );
        pieces = placing.file(&COMMAND_RULES, name, file.into());
    }
    Placement {
        pieces,
        section: None,
        not_carried,
    }
}

/// Returns the words with which the rule's commands start, each as a Starlark string.
fn pattern(rule: &str) -> Option<Vec<String>> {
    let commands = Commands::of(rule).filter(|it| it.is_prefix)?;
    // Codex stops at a pattern without words, and at an empty word.
    let words =
        shlex::split(commands.line).filter(|it| !it.is_empty() && !it.contains(&String::new()))?;
    Some(
        words
            .iter()
            .map(|it| Value::string(it).canonical())
            .collect(),
    )
}

/// Without `host_executable`, any script with the program's name would leave the sandbox.
fn own_rules(permissions: &Permissions) -> String {
    let mut rules = Vec::new();
    for rule in &permissions.allow {
        let Some((commands, pattern)) = Commands::of(rule).zip(pattern(rule)) else {
            continue;
        };
        let command = commands.line;
        let program = command.split(' ').next().unwrap_or(command);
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
