//! What an item would run or allow, for the user to read before they agree to it.

use crate::pack::{Document, Hook, Item, Permissions, Server};
use crate::reconcile::edit::json::Value;

/// The keys of front matter with which a skill, a subagent or a command runs or allows something.
const ACTING_KEYS: [&str; 4] = ["allowed-tools", "hooks", "mcpServers", "permissionMode"];

pub fn of(item: &Item) -> Vec<String> {
    match item {
        Item::Rule(_) => Vec::new(),
        Item::Skill(skill) => {
            let main = skill.files.get("SKILL.md");
            let document = main.map(|file| Document::new(file.content.clone()));
            document.iter().flat_map(of_document).collect()
        }
        Item::Subagent(prompt) | Item::Command(prompt) => of_document(&prompt.document),
        Item::Hooks(hooks) => hooks.iter().map(of_hook).collect(),
        Item::Server(server) => of_server(server),
        Item::Permissions(permissions) => of_permissions(permissions),
    }
}

/// Quotes what acts, as it is written: those keys with their values, and each `` !`command` ``.
fn of_document(document: &Document) -> Vec<String> {
    let mut effects = Vec::new();
    let mut is_acting = false;
    for line in document.text()[..document.body_start].lines() {
        if !line.starts_with([' ', '\t', '-']) || line.starts_with("---") {
            let key = line.split(':').next().unwrap_or_default();
            is_acting = ACTING_KEYS.contains(&key.trim_matches([' ', '"', '\'']));
        }
        if is_acting && !line.trim().is_empty() {
            effects.push(line.to_owned());
        }
    }

    for start in document.body().split("!`").skip(1) {
        let command = start.split_once('`').map(|(command, _)| command);
        let on_one_line = command.filter(|it| !it.is_empty() && !it.contains('\n'));
        effects.extend(on_one_line.map(|command| format!("runs: {command}")));
    }
    effects
}

fn of_hook(hook: &Hook) -> String {
    let matcher = hook.matcher.as_ref().map(|it| format!(" ({it})"));
    let action = match hook.command.as_str() {
        "" => hook.handler.canonical(),
        command => command_line(command, hook.handler.member("args")),
    };
    format!("on {}{}: {action}", hook.event, matcher.unwrap_or_default())
}

fn of_server(server: &Server) -> Vec<String> {
    let definition = &server.definition;
    let command = definition.member("command").and_then(Value::as_string);
    let line = command.map(|it| command_line(&it, definition.member("args")));
    let mut effects = Vec::from_iter(line.map(|line| format!("runs: {line}")));

    // A variable or a helper can run something too, so all else is shown as it is.
    if let Value::Object(members) = definition {
        let others = members
            .iter()
            .filter(|(key, _)| key != "command" && key != "args");
        effects.extend(others.map(|(key, value)| format!("{key}: {}", value.canonical())));
    }
    effects
}

fn command_line(command: &str, arguments: Option<&Value>) -> String {
    let mut words = vec![command.to_owned()];
    if let Some(Value::Array(arguments)) = arguments {
        words.extend(arguments.iter().map(|argument| match argument.as_string() {
            Some(word) if !word.is_empty() && !word.contains(char::is_whitespace) => word,
            _ => argument.canonical(),
        }));
    }
    words.join(" ")
}

fn of_permissions(permissions: &Permissions) -> Vec<String> {
    let lists = [
        ("allow", &permissions.allow),
        ("ask", &permissions.ask),
        ("deny", &permissions.deny),
    ];
    let mut effects = Vec::new();
    for (verdict, rules) in lists {
        effects.extend(rules.iter().map(|rule| format!("{verdict}: {rule}")));
    }
    effects
}
