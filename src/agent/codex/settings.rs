//! One of Codex's TOML files: project trust, the hooks feature, and the approvals of handlers.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use toml_edit::{Item, TableLike, Value as Toml};

use crate::base::env::Env;
use crate::base::error::{Problem, Result};

pub const FILE: &str = "config.toml";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approval {
    Approved,
    Never,
    /// The handler has changed since the user approved it.
    Changed,
    Disabled,
}

/// One `config.toml`, or a file of the same kind. A missing file reads as an empty one.
pub struct Settings {
    pub path: PathBuf,
    /// The content as JSON, since hooks in this file have the shape of those in `hooks.json`.
    pub content: Value,
}

/// Returns the user's folder as Codex spells it in approvals: without links if a variable names it.
pub fn user_folder(env: &Env) -> PathBuf {
    let folder = super::FACTS.user_dir_in(env).unwrap_or_default();
    if env.path(super::FACTS.user_dir_variable).is_none() {
        return folder;
    }
    crate::base::fs::real_path(&folder).unwrap_or(folder)
}

impl Settings {
    pub fn of_user(env: &Env) -> Result<Self> {
        Self::read(user_folder(env).join(FILE))
    }

    pub fn of_project(directory: &Path) -> Result<Self> {
        Self::read(directory.join(".codex").join(FILE))
    }

    /// Reads a file, and fails if Codex would refuse to start with it.
    pub fn read(path: PathBuf) -> Result<Self> {
        match read_content(&path) {
            Ok(content) => Ok(Self { path, content }),
            Err(problem) => Err(problem
                .in_file(path.display())
                .hint("correct that file, since Codex does not start with it")),
        }
    }

    pub fn feature(&self, name: &str) -> Option<bool> {
        self.content["features"][name].as_bool()
    }

    pub fn strings(&self, key: &str) -> Option<Vec<&str>> {
        let items = self.content[key].as_array()?;
        Some(items.iter().filter_map(Value::as_str).collect())
    }

    /// Returns the files that Codex reads where there is no AGENTS.md, if this file names any.
    pub fn fallback_instructions(&self) -> Option<Vec<&str>> {
        self.strings("project_doc_fallback_filenames")
    }

    /// Returns whether this file trusts the directory, or `None` if it does not say.
    pub fn trusts(&self, directory: &Path) -> Option<bool> {
        let projects = self.content["projects"].as_object()?;
        let directory = directory.to_str()?;

        // On Windows, Codex compares these paths without regard to case.
        let project = projects.get(directory).or_else(|| {
            let mut projects = projects.iter();
            let (_, project) =
                projects.find(|(path, _)| cfg!(windows) && path.eq_ignore_ascii_case(directory))?;
            Some(project)
        })?;
        Some(project["trust_level"].as_str()? == "trusted")
    }

    /// Returns the hooks that this file defines as the content of a hook file, if it has any.
    pub fn hook_file(&self) -> Option<Value> {
        let mut events = Map::new();
        for (name, groups) in self.content["hooks"].as_object()? {
            // The approvals stand beside the events, and are no list.
            if groups.is_array() {
                events.insert(name.clone(), groups.clone());
            }
        }

        if events.is_empty() {
            return None;
        }
        Some(json!({ "hooks": events }))
    }

    pub fn approval(&self, key: &str, hash: &str) -> Approval {
        let state = &self.content["hooks"]["state"][key];
        if state["enabled"] == false {
            return Approval::Disabled;
        }
        match state["trusted_hash"].as_str() {
            None => Approval::Never,
            Some(trusted) if trusted == hash => Approval::Approved,
            Some(_) => Approval::Changed,
        }
    }
}

fn read_content(path: &Path) -> Result<Value, Problem> {
    let source = crate::base::fs::read_text(path)?.unwrap_or_default();
    let document = crate::base::config::toml::parse(&source)?;
    let content = table_to_json(document.as_table());

    // Codex checks the type of every setting. These are the ones that people edit most.
    if !content["model"].is_null() && !content["model"].is_string() {
        return Err(Problem::new("`model` is not a string"));
    }
    for (name, value) in content["features"].as_object().into_iter().flatten() {
        if !value.is_boolean() && !value.is_object() {
            let name = crate::base::text::one_line(name, 40);
            let cause = format!("`features.{name}` is not true or false");
            return Err(Problem::new(cause));
        }
    }
    Ok(content)
}

fn table_to_json(table: &dyn TableLike) -> Value {
    let mut members = Map::new();
    for (key, item) in table.iter() {
        let member = match item {
            Item::None => continue,
            Item::Value(value) => to_json(value),
            Item::Table(table) => table_to_json(table),
            Item::ArrayOfTables(tables) => tables.iter().map(|it| table_to_json(it)).collect(),
        };
        members.insert(key.to_owned(), member);
    }
    members.into()
}

fn to_json(value: &Toml) -> Value {
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(is_true) => (*is_true.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(to_json).collect(),
        Toml::InlineTable(table) => table_to_json(table),
    }
}
