//! How Codex identifies a hook handler when the user approves it.

use std::path::Path;

use serde_json::{Value, json};

use crate::base::crypto;

/// The events on which Codex applies no matcher, and leaves it out of the hash.
const EVENTS_WITHOUT_MATCHER: &[&str] = &[
    "UserPromptSubmit",
    "Stop",
    "Interrupt",
    "PreModelRequest",
    "PostModelRequest",
];
/// The events whose hooks can add text to the model's context.
const EVENTS_WITH_CONTEXT: &[&str] = &[
    "PreToolUse",
    "PostToolUse",
    "SessionStart",
    "UserPromptSubmit",
    "SubagentStart",
];
const DEFAULT_CONTEXT_LIMIT: u64 = 2500;

/// Returns the name of the handler's table under `[hooks.state]` in Codex's config.
pub fn key(hook_file: &Path, event: &str, group: usize, handler: usize) -> String {
    let file = hook_file.display();
    format!("{file}:{}:{group}:{handler}", snake_case(event))
}

/// Returns the `trusted_hash` that Codex stores when the user approves this handler.
pub fn hash(event: &str, group: &Value, handler: &Value) -> String {
    let mut identity = json!({
        "event_name": snake_case(event),
        "hooks": [normalised(event, handler)],
    });
    if !group["matcher"].is_null() && !EVENTS_WITHOUT_MATCHER.contains(&event) {
        identity["matcher"] = group["matcher"].clone();
    }

    identity.sort_all_objects();
    format!("sha256:{}", crypto::sha256(identity.to_string()))
}

/// Returns the handler with Codex's defaults filled in, and without the keys that it ignores.
fn normalised(event: &str, handler: &Value) -> Value {
    let command = match handler["commandWindows"].as_str() {
        Some(command) if cfg!(windows) => Some(command),
        _ => handler["command"].as_str(),
    };
    let timeout = handler["timeout"].as_u64();
    let timeout = match event {
        "SessionEnd" | "Interrupt" => timeout.unwrap_or(1).clamp(1, 3),
        _ => timeout.unwrap_or(600).max(1),
    };
    let mut normal = json!({
        "type": "command",
        "command": command,
        "async": handler["async"].as_bool().unwrap_or(false),
        "timeout": timeout,
    });

    for optional in ["statusMessage", "onFailure"] {
        if !handler[optional].is_null() {
            normal[optional] = handler[optional].clone();
        }
    }
    if let Some(limit) = handler["additionalContextLimit"].as_u64()
        && limit != DEFAULT_CONTEXT_LIMIT
        && EVENTS_WITH_CONTEXT.contains(&event)
    {
        normal["additionalContextLimit"] = limit.into();
    }
    normal
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::place::Placing;
    use crate::base::config::Modules;
    use crate::pack::{Kind, built_in};
    use crate::reconcile::ScopeKind;
    use crate::reconcile::edit::Provenance;

    #[test]
    fn agrees_with_what_codex_reported() {
        let data: Value =
            serde_json::from_str(include_str!("../../../tests/data/codex/trust-vectors.json"))
                .unwrap();
        let vectors = data["vectors"].as_array().unwrap();
        assert_eq!(vectors.len(), 68);
        for vector in vectors {
            let number = |name: &str| usize::try_from(vector[name].as_u64().unwrap()).unwrap();
            let (event, group) = (vector["event"].as_str().unwrap(), &vector["group"]);
            let file = Path::new(data["hooks_file"].as_str().unwrap());
            assert_eq!(
                key(file, event, number("group_index"), number("handler_index")),
                vector["key"]
            );
            assert_eq!(
                hash(event, group, &group["hooks"][number("handler_index")]),
                vector["hash"],
                "{vector}"
            );
        }
    }

    /// A changed entry runs for no Codex user until they have approved it again.
    #[test]
    fn the_embedded_entries_keep_their_approvals() {
        let pack = built_in::of(&Modules::default());
        let hooks = pack.items.iter().find(|item| item.kind() == Kind::Hooks);
        let placing = Placing {
            pack: &pack,
            scope: ScopeKind::Repo,
            root: "",
            agents: &[],
            moved_dir: None,
            has_linked_skills: false,
            limits: None,
        };
        let editor = &super::super::place::place(hooks.unwrap(), &placing).pieces[0].editor;
        let text = editor.install(None, &mut Provenance::default()).unwrap();
        let file: Value = serde_json::from_str(&text).unwrap();
        let mut hashes = Vec::new();
        for (event, groups) in file["hooks"].as_object().unwrap() {
            for group in groups.as_array().unwrap() {
                hashes.push(format!(
                    "{event} {}",
                    hash(event, group, &group["hooks"][0])
                ));
            }
        }

        let approved = include_str!("../../../tests/data/codex/approved-hashes.txt");
        assert_eq!(hashes, approved.lines().collect::<Vec<_>>());
    }
}
