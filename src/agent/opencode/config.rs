//! `hook config`: adds permissions and rules to the settings that OpenCode has loaded.
//!
//! Neither can stand in the client's own files. A permission in a repo's `opencode.json` erases the
//! user's `"bash": "ask"`, and an `AGENTS.md` in the user's folder hides `~/.claude/CLAUDE.md`.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use super::rules::{ANY, Lists, Rule, merge, verdict};
use crate::agent::place::server::members;
use crate::agent::stdin::MAX_BYTES;
use crate::base::{fs, text};
use crate::reconcile::edit::json::{self, Json, Value};

pub const HOOK: &str = "config";

const PERMISSIONS_FOLDER: &str = "permissions";
const RULES_FILE: &str = "rules.md";

pub fn answer(stdin: &mut dyn Read) -> Option<String> {
    // The order of the keys is that of the rules, and `serde_json` would lose it.
    let input = std::io::read_to_string(stdin.take(MAX_BYTES as u64)).ok()?;
    let json = Json::parse(&input).ok()?;
    let payload = json.value_of(&json.root);
    let folder = payload.member("folder")?.as_string()?;
    let folder = Path::new(&folder);

    let mut config = Vec::new();
    let added = read_permissions(&folder.join(PERMISSIONS_FOLDER));
    if !added.is_empty() {
        let settings = payload.member("permission").map_or(&[][..], members);
        config.push(("permission", permission(settings, &added)));
    }

    let rules = folder.join(RULES_FILE);
    if rules.is_file() {
        let mut files = match payload.member("instructions") {
            Some(Value::Array(files)) => files.clone(),
            _ => Vec::new(),
        };
        files.push(Value::string(rules.to_str()?));
        config.push(("instructions", Value::Array(files)));
    }
    let answer = Value::object("config", Value::of_members(config));
    Some(json::pretty(&answer))
}

/// Whether the user's `permission`, with what is added from `folder`, denies a shell command.
pub fn denies(settings: &[(String, Value)], folder: &Path, command: &str) -> bool {
    let added = read_permissions(&folder.join(PERMISSIONS_FOLDER));
    let rules = rules_for("bash", members(&permission(settings, &added)));
    verdict(&rules, command) == Some("deny")
}

/// Joins the files of workban and of all packs. `check` says what is wrong with an unreadable one.
fn read_permissions(folder: &Path) -> BTreeMap<String, Lists> {
    let mut joined: BTreeMap<String, Lists> = BTreeMap::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.extension().is_none_or(|it| it != "json") {
            continue;
        }
        let content = fs::read_text(&path).ok().flatten().unwrap_or_default();
        let tools: BTreeMap<String, Lists> =
            serde_json::from_str(text::without_bom(&content)).unwrap_or_default();
        for (tool, lists) in tools {
            let all = joined.entry(tool).or_default();
            all.allow.extend(lists.allow);
            all.ask.extend(lists.ask);
            all.deny.extend(lists.deny);
        }
    }
    joined
}

/// Gives each tool one key with the added rules, and all of the user's that bear on it.
fn permission(settings: &[(String, Value)], added: &BTreeMap<String, Lists>) -> Value {
    let mut permission = settings.to_vec();
    for (tool, lists) in added {
        // A question for all of a server's tools also holds for one that is allowed by name.
        let covering = added.iter().filter(|(key, _)| covers(key, tool));
        let lists = Lists {
            ask: covering.flat_map(|(_, it)| it.ask.clone()).collect(),
            ..lists.clone()
        };
        let rules = merge(&rules_for(tool, &permission), &lists);
        let rules = rules.iter().map(|it| (&*it.0, Value::string(&it.1)));

        // Unless `docs_*` denies, the user's later keys for some of its tools still overrule it.
        let place = if lists.deny.is_empty() {
            let last = permission.iter().rposition(|(key, _)| covers(key, tool));
            last.map_or(0, |at| at + 1)
        } else {
            permission.len()
        };
        permission.insert(place, (tool.clone(), Value::of_members(rules)));
        if let Some(old) = permission[..place].iter().position(|(key, _)| key == tool) {
            permission.remove(old);
        }
    }
    Value::Object(permission)
}

/// Whether a key of the settings, which may have wildcards, stands for `tool`.
fn covers(key: &str, tool: &str) -> bool {
    glob::Pattern::new(key).is_ok_and(|it| it.matches(tool))
}

fn rules_for(tool: &str, settings: &[(String, Value)]) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (_, value) in settings.iter().filter(|(key, _)| covers(key, tool)) {
        rules.extend(value.as_string().map(|action| (ANY.to_owned(), action)));
        for (pattern, action) in members(value) {
            rules.extend(action.as_string().map(|action| (pattern.clone(), action)));
        }
    }
    rules
}
