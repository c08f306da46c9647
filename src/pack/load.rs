//! Turns a pack's files into its items.

use std::collections::BTreeMap;

use super::{Files, Hook, Item, Pack, Permissions, Rule, Skill};
use crate::base::error::{Problem, Result};
use crate::reconcile::edit::handlers::{self, Handler};
use crate::reconcile::edit::json::{Json, Value};

const HOOKS_FILE: &str = "hooks/hooks.json";
const SETTINGS_FILE: &str = "settings.json";

impl Pack {
    pub fn load(name: &str, files: &Files) -> Result<Self> {
        let mut items = rules(files);
        items.extend(skills(files));
        items.extend(from_json(files, HOOKS_FILE, hooks)?);
        items.extend(from_json(files, SETTINGS_FILE, permissions)?);
        Ok(Self {
            name: name.to_owned(),
            items,
        })
    }
}

fn rules(files: &Files) -> Vec<Item> {
    let mut rules = Vec::new();
    for (path, file) in files {
        if let Some(rest) = path.strip_prefix("rules/")
            && let Some(name) = rest.strip_suffix(".md")
        {
            rules.push(Item::Rule(Rule {
                name: name.to_owned(),
                text: file.content.clone(),
            }));
        }
    }
    rules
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
    read: fn(&Json) -> Result<Item, Problem>,
) -> Result<Option<Item>> {
    let Some(file) = files.get(path) else {
        return Ok(None);
    };
    let item = file.content.text().and_then(|it| read(&Json::parse(it)?));
    item.map(Some).map_err(|problem| problem.in_file(path))
}

fn hooks(json: &Json) -> Result<Item, Problem> {
    let hooks: Result<_, _> = handlers::unjudged(json).into_iter().map(hook).collect();
    hooks.map(Item::Hooks)
}

fn hook(handler: Handler) -> Result<Hook, Problem> {
    let field = |key| handler.value.member(key);
    let Some(command) = field("command").and_then(Value::as_string) else {
        let event = &handler.event;
        return Err(Problem::new(format!("a {event} hook has no `command`")));
    };
    Ok(Hook {
        command,
        timeout_seconds: field("timeout").and_then(|it| it.canonical().parse().ok()),
        matcher: handler.matcher.as_ref().and_then(Value::as_string),
        event: handler.event,
    })
}

fn permissions(json: &Json) -> Result<Item, Problem> {
    let rules = json.array(&["permissions", "allow"])?.iter();
    let allow = rules
        .filter_map(|it| json.value_of(it).as_string())
        .collect();
    Ok(Item::Permissions(Permissions { allow }))
}
