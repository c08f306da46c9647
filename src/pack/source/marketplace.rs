//! Finds a plugin in a source's marketplace, and applies what its entry says about it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::address::{self, shown};
use super::revision;
use super::tree::{self, Tree};
use crate::base::config::packs::{Follows, GitSource, Place};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::pack::folder::Read;

const MARKETPLACES: [&str; 3] = [
    ".claude-plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
    ".github/plugin/marketplace.json",
];
const MANIFEST: &str = ".claude-plugin/plugin.json";
const MANIFESTS: [&str; 4] = [
    MANIFEST,
    ".codex-plugin/plugin.json",
    ".github/plugin/plugin.json",
    "plugin.json",
];
const COMPONENTS: [&str; 7] = [
    "skills",
    "commands",
    "agents",
    "hooks",
    "mcpServers",
    "lspServers",
    "outputStyles",
];
const DETAILS: [&str; 8] = [
    "version",
    "description",
    "author",
    "homepage",
    "repository",
    "license",
    "keywords",
    "userConfig",
];

#[derive(Deserialize)]
struct Marketplace {
    #[serde(default)]
    plugins: Vec<Plugin>,
    /// The present name for each former one. A plugin that was removed has none.
    #[serde(default)]
    renames: BTreeMap<String, Option<String>>,
    #[serde(default)]
    metadata: Value,
}

/// An entry. Only the chosen one is looked into, so a fault in another does no harm.
#[derive(Clone, Deserialize)]
pub(super) struct Plugin {
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    source: Value,
    #[serde(flatten)]
    fields: Map<String, Value>,
    /// The folder in which a source that is a bare name lies.
    #[serde(skip)]
    base: String,
}

pub(super) enum Location {
    /// A path in the marketplace's own source.
    Here(String),
    /// Another repo. Its place is always a folder, so no further marketplace is asked.
    Remote(GitSource),
}

/// Returns the entry that `place` stands for, or `None` if it stands for a folder as it is.
pub(super) fn find(tree: &mut dyn Tree, place: &Place) -> Result<Option<Plugin>> {
    match place {
        Place::Folder(_) => Ok(None),
        Place::Plugin(name) => named(tree, name).map(Some),
        Place::Root => {
            for path in MARKETPLACES {
                if let Some(marketplace) = Marketplace::read(tree, path)? {
                    return the_only_one(tree, marketplace.plugins);
                }
            }
            Ok(None)
        }
    }
}

fn named(tree: &mut dyn Tree, name: &str) -> Result<Plugin> {
    let mut others = Vec::new();
    for path in MARKETPLACES {
        if let Some(marketplace) = Marketplace::read(tree, path)? {
            if let Some(plugin) = marketplace.plugin(name) {
                return Ok(plugin.clone());
            }
            others.extend(marketplace.plugins);
        }
    }

    let lacks = format!("the source has no plugin {}", shown(name));
    if others.is_empty() {
        let message = format!("{lacks}, since no marketplace in it lists any");
        return Err(Error::invalid(message).hint("name a folder with --path"));
    }
    let error = Error::invalid(format!("{lacks}; it has {}", names(&others)));
    match text::nearest(name, others.iter().map(|plugin| plugin.name.as_str())) {
        Some(nearest) => Err(error.hint(format!("did you mean {}?", shown(nearest)))),
        None => Err(error),
    }
}

fn the_only_one(tree: &mut dyn Tree, mut plugins: Vec<Plugin>) -> Result<Option<Plugin>> {
    // Many a plugin has a marketplace only because its client installs from nothing else.
    for path in MANIFESTS {
        if let Some(bytes) = tree.file(path)? {
            let manifest: Value = parse(path, &bytes).unwrap_or_default();
            if plugins.iter().all(|it| it.only_names_root(&manifest)) {
                return Ok(None);
            }
        }
    }

    if plugins.len() > 1 {
        let message = format!(
            "the source is a marketplace of {} plugins: {}",
            plugins.len(),
            names(&plugins)
        );
        return Err(Error::invalid(message).hint("choose one with --plugin NAME"));
    }
    Ok(plugins.pop())
}

fn names(plugins: &[Plugin]) -> String {
    let names = plugins.iter().map(|it| text::one_line(&it.name, 80));
    let mut names: Vec<String> = names.collect();
    names.sort();
    names.dedup();
    names.join(", ")
}

fn parse<T: DeserializeOwned>(path: &str, bytes: &[u8]) -> Result<T> {
    let file = text::decode(bytes.to_vec()).map_err(|problem| problem.in_file(path))?;
    serde_json::from_str(text::without_bom(&file)).map_err(|cause| {
        Error::invalid(format!(
            "{path}: {}",
            text::one_line(&cause.to_string(), 200)
        ))
    })
}

impl Marketplace {
    fn read(tree: &mut dyn Tree, path: &str) -> Result<Option<Self>> {
        let Some(bytes) = tree.file(path)? else {
            return Ok(None);
        };
        let mut marketplace: Self = parse(path, &bytes).map_err(|error| {
            error.hint("to do without the marketplace, name a folder with --path, or `--path .`")
        })?;

        let base = marketplace.metadata["pluginRoot"].as_str().unwrap_or(".");
        for plugin in &mut marketplace.plugins {
            base.clone_into(&mut plugin.base);
        }
        Ok(Some(marketplace))
    }

    fn plugin<'m>(&'m self, name: &'m str) -> Option<&'m Plugin> {
        let renamed = |name: &&str| self.renames.get(*name)?.as_deref();
        std::iter::successors(Some(name), renamed)
            .take(self.renames.len() + 1)
            .find_map(|name| self.plugins.iter().find(|plugin| plugin.name == name))
    }
}

impl Plugin {
    /// Says where its files are. Only a marketplace that `is_local` may name a repo on this machine.
    pub fn location(&self, is_local: bool) -> Result<Location> {
        self.locate(is_local).map_err(|mut error| {
            error.message = format!("the plugin {}: {}", shown(&self.name), error.message);
            error
        })
    }

    fn locate(&self, is_local: bool) -> Result<Location> {
        let field = |key: &str| self.source[key].as_str().filter(|it| !it.is_empty());
        let required = |key: &str| {
            field(key).ok_or_else(|| Error::invalid(format!("its source has no `{key}`")))
        };
        let here = |path: &str| address::inner_path(path).map(Location::Here);

        if let Some(path) = self.source.as_str() {
            let is_bare_name = !path.contains('/') && path != ".";
            if is_bare_name {
                return here(&format!("{}/{path}", self.base));
            }
            return here(path);
        }
        let url = match required("source")? {
            "local" => return here(required("path")?),
            "github" => required("repo")?,
            "url" | "git-subdir" => required("url")?,
            other => {
                return Err(Error::invalid(format!(
                    "its source is of the kind {}, and a pack comes only from git or a folder",
                    shown(other)
                ))
                .hint("add the plugin's own repo, or download it and add the folder"));
            }
        };

        if let Some(sha) = field("sha").filter(|sha| !revision::is_commit(sha)) {
            let message = format!("{} is not the full hash of a commit", shown(sha));
            return Err(Error::invalid(message));
        }
        let name = field("sha").or(field("ref"));
        let source = GitSource {
            url: address::on_github(url).unwrap_or_else(|| url.to_owned()),
            follows: name.map_or(Follows::DefaultBranch, |name| Follows::Ref(name.to_owned())),
            place: Place::Folder(field("path").unwrap_or(".").to_owned()),
        };
        address::check(&source)?;
        if !is_local && super::is_local(&source) {
            let message = "a marketplace from elsewhere may not name a repo on this machine";
            return Err(Error::invalid(message));
        }
        Ok(Location::Remote(source))
    }

    pub fn lists_components(&self) -> bool {
        COMPONENTS.iter().any(|key| self.fields.contains_key(*key))
    }

    fn is_at_root(&self) -> bool {
        matches!(self.locate(true), Ok(Location::Here(path)) if path.is_empty())
    }

    /// Whether it stands for the plugin in the root, by path or by its own URL, and adds nothing to it.
    fn only_names_root(&self, manifest: &Value) -> bool {
        let is_by_url =
            manifest["name"] == *self.name && !matches!(self.locate(true), Ok(Location::Here(_)));
        (self.is_at_root() || is_by_url) && !self.lists_components()
    }

    /// Makes the pack's files say what this entry says, since the copy has no marketplace.
    pub fn apply(&self, pack: &mut Read) -> Result<()> {
        let is_strict = self.fields.get("strict") != Some(&Value::Bool(false));
        let own = pack.files.get(MANIFEST);
        if !self.lists_components() && (is_strict || own.is_some()) {
            return Ok(());
        }

        let mut manifest: Map<String, Value> = match own {
            Some(file) => parse(MANIFEST, file.content.bytes())?,
            None => Map::new(),
        };
        manifest.entry("name").or_insert(self.name.as_str().into());
        for (key, value) in &self.fields {
            if DETAILS.contains(&key.as_str()) {
                manifest.entry(key).or_insert(value.clone());
            } else if COMPONENTS.contains(&key.as_str()) {
                let value = match manifest.get(key) {
                    Some(own) if is_strict && own != value => union(own, value),
                    _ => value.clone(),
                };
                manifest.insert(key.clone(), value);
            }
        }

        if let Some(skills) = self.fields.get("skills")
            && self.is_at_root()
        {
            keep_only_skills(pack, skills)?;
            manifest.insert("skills".to_owned(), skills.clone());
        }
        let text = format!("{:#}\n", Value::Object(manifest));
        let file = tree::plain_file(text.into_bytes());
        pack.files.insert(MANIFEST.to_owned(), file);
        Ok(())
    }
}

/// A component is given as one value or as a list.
fn elements(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), |it| it)
}

fn union(first: &Value, second: &Value) -> Value {
    let first = elements(first);
    let added = elements(second).iter().filter(|it| !first.contains(it));
    first.iter().chain(added).cloned().collect()
}

/// Drops the skills of the other plugins that share the root, since `skills/` is always loaded.
fn keep_only_skills(pack: &mut Read, listed: &Value) -> Result<()> {
    let listed = elements(listed).iter().filter_map(Value::as_str);
    let listed: Vec<String> = listed.map(address::inner_path).collect::<Result<_>>()?;
    let is_within = |path: &str, folder: &str| {
        let rest = path.strip_prefix(folder);
        folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };

    let mut skills = vec!["SKILL.md".to_owned()];
    for path in pack.files.keys().filter(|path| is_within(path, "skills")) {
        skills.extend(path.strip_suffix("/SKILL.md").map(str::to_owned));
    }
    let stays = |path: &str| {
        listed.iter().any(|folder| is_within(path, folder))
            || !skills.iter().any(|skill| is_within(path, skill))
    };
    pack.files.retain(|path, _| stays(path));
    pack.faults.retain(|(path, _)| stays(path));
    Ok(())
}
