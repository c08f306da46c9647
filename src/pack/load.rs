//! Turns a pack's files into its items.

use std::collections::BTreeMap;

use super::{Document, Files, Hook, Item, Kind, Pack, Permissions, Prompt, Rule, Server, Skill};
use crate::base::config::packs::PackConfig;
use crate::base::error::{Problem, Result};
use crate::reconcile::edit::handlers::{self, Handler};
use crate::reconcile::edit::json::{Json, Value};

const HOOKS_FILE: &str = "hooks/hooks.json";
const SETTINGS_FILE: &str = "settings.json";
const SERVERS_FILE: &str = ".mcp.json";

impl Pack {
    pub fn load(name: &str, files: Files, config: &PackConfig) -> Result<Self> {
        let rule = |prompt| Item::Rule(Rule::new(prompt));
        let mut items: Vec<Item> = prompts(&files, Kind::Rule).map(rule).collect();
        items.extend(skills(&files));
        items.extend(prompts(&files, Kind::Subagent).map(Item::Subagent));
        items.extend(prompts(&files, Kind::Command).map(Item::Command));
        items.extend(from_json(&files, HOOKS_FILE, hooks)?);
        items.extend(from_json(&files, SERVERS_FILE, servers)?);
        items.extend(from_json(&files, SETTINGS_FILE, permissions)?);
        items.retain(|item| config.selection.includes(&item.name()));
        Ok(Self {
            name: name.to_owned(),
            items,
            left_out: Vec::new(),
            files,
            unmatched_patterns: Vec::new(),
            digest: std::sync::OnceLock::new(),
        })
    }
}

fn prompts(files: &Files, kind: Kind) -> impl Iterator<Item = Prompt> {
    files.iter().filter_map(move |(path, file)| {
        let rest = path.strip_prefix(kind.name())?.strip_prefix('/')?;
        Some(Prompt {
            name: rest.strip_suffix(".md")?.to_owned(),
            path: path.clone(),
            document: Document::new(file.content.clone()),
        })
    })
}

fn skills(files: &Files) -> impl Iterator<Item = Item> {
    let mut folders: BTreeMap<String, Files> = BTreeMap::new();
    for (path, file) in files {
        if let Some(rest) = path.strip_prefix("skills/")
            && let Some((name, inner)) = rest.split_once('/')
        {
            let folder = folders.entry(name.to_owned()).or_default();
            folder.insert(inner.to_owned(), file.clone());
        }
    }
    let skill = |(name, files)| Item::Skill(Skill { name, files });
    folders.into_iter().map(skill)
}

fn from_json(
    files: &Files,
    path: &str,
    read: fn(&Json) -> Result<Vec<Item>, Problem>,
) -> Result<Vec<Item>> {
    let Some(file) = files.get(path) else {
        return Ok(Vec::new());
    };
    let items = file.content.text().and_then(|it| read(&Json::parse(it)?));
    items.map_err(|problem| problem.in_file(path))
}

fn hooks(json: &Json) -> Result<Vec<Item>, Problem> {
    json.array(&["hooks", ""])?;
    let hooks = handlers::unjudged(json).into_iter().map(hook).collect();
    Ok(vec![Item::Hooks(hooks)])
}

fn hook(handler: Handler) -> Hook {
    let field = |key| handler.value.member(key);
    Hook {
        command: field("command")
            .and_then(Value::as_string)
            .unwrap_or_default(),
        timeout_seconds: field("timeout").and_then(|it| it.canonical().parse().ok()),
        matcher: handler.matcher.as_ref().and_then(Value::as_string),
        event: handler.event,
        handler: handler.value,
    }
}

fn servers(json: &Json) -> Result<Vec<Item>, Problem> {
    let Value::Object(members) = json.value_of(json.at(&["mcpServers"]).unwrap_or(&json.root))
    else {
        return Err(Problem::new("the servers must be an object"));
    };
    let server = |(name, definition)| Item::Server(Server { name, definition });
    Ok(members.into_iter().map(server).collect())
}

fn permissions(json: &Json) -> Result<Vec<Item>, Problem> {
    let list = |key| -> Result<Vec<String>, Problem> {
        let rules = json.array(&["permissions", key])?.iter();
        Ok(rules
            .filter_map(|it| json.value_of(it).as_string())
            .collect())
    };
    Ok(vec![Item::Permissions(Permissions {
        allow: list("allow")?,
        ask: list("ask")?,
        deny: list("deny")?,
    })])
}
