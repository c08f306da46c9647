//! Reads where a pack's manifest says that its items are.

use std::collections::{BTreeSet, HashSet};

use super::json_file::{JsonFile, Node, member};
use super::offer::{LeftOut, files_in, note, shown};
use crate::base::error::Result;
use crate::pack::{Files, layout};

/// The keys for things that are no items, and what they bring.
const OTHER_KEYS: [(&str, &str); 11] = [
    ("apps", "connections to hosted apps"),
    ("channels", "channels"),
    ("dependencies", "other plugins; add each as a pack"),
    ("experimental", "experimental components"),
    ("extensions", "one client's extensions"),
    ("lspServers", "language servers"),
    ("monitors", "monitors"),
    ("outputStyles", "output styles"),
    ("settings", "settings from a manifest"),
    ("userConfig", "options that a user is asked for"),
    ("workflows", "workflows"),
];

/// Each wrong one costs a count of the lines before it.
const MAX_INLINE_OBJECTS: usize = 16;

/// Paths of files, and of folders with a slash at their end. The root is the empty path.
pub type Places = BTreeSet<String>;

/// Each list is `None` if the manifest names no paths for that kind.
#[derive(Default)]
pub struct Manifest<'f> {
    pub file: Option<JsonFile<'f>>,
    pub rules: Option<Places>,
    pub skills: Option<Places>,
    pub agents: Option<Places>,
    pub commands: Option<Places>,
    pub hooks: Option<Places>,
    pub servers: Option<Places>,
}

impl<'f> Manifest<'f> {
    /// A path at which there is nothing is noted in `left_out` if the pack `is_whole`.
    pub fn read(files: &'f Files, is_whole: bool, left_out: &mut LeftOut) -> Result<Self> {
        let mut paths = layout::MANIFESTS.into_iter();
        let Some(path) = paths.find(|path| files.contains_key(*path)) else {
            return Ok(Self::default());
        };
        let file = JsonFile::parse(files, path)?;

        for (key, brought) in OTHER_KEYS {
            if member(&file.json.root, key).is_some() {
                let reason = format!("workban does not install {brought}");
                left_out.push(note(&format!("{path}: {key}"), &reason));
            }
        }

        let mut reader = Reader {
            files,
            file: &file,
            is_whole,
            left_out,
        };
        Ok(Self {
            rules: reader.places("rules", Holds::Markdown)?,
            skills: reader.places("skills", Holds::Markdown)?,
            agents: reader.places("agents", Holds::Markdown)?,
            commands: reader.places("commands", Holds::Markdown)?,
            hooks: reader.places("hooks", Holds::Json)?,
            servers: reader.places("mcpServers", Holds::Json)?,
            file: Some(file),
        })
    }

    pub fn has_root_among_skills(&self) -> bool {
        let mut places = self.skills.iter().flatten();
        places.any(|it| it.is_empty() || it.eq_ignore_ascii_case(layout::SKILL_FILE))
    }

    /// Returns the objects that stand in the manifest itself under `key`.
    pub fn inline(&self, key: &str) -> Vec<(&JsonFile<'f>, &Node<'f>)> {
        let Some(file) = &self.file else {
            return Vec::new();
        };
        let objects = values(file, key)
            .iter()
            .filter(|it| it.as_object().is_some());
        objects.map(|node| (file, node)).collect()
    }
}

/// Returns the paths of the JSON files for one kind: the usual one, and those that are named.
pub fn json_paths<'f>(files: &'f Files, usual: &str, named: Option<&Places>) -> Vec<&'f str> {
    let named = named.into_iter().flatten().map(String::as_str);
    let mut seen = HashSet::new();
    [usual]
        .into_iter()
        .chain(named)
        .filter_map(|path| Some(files.get_key_value(path)?.0.as_str()))
        .filter(|path| seen.insert(*path))
        .collect()
}

/// A key has one value, or an array of them.
fn values<'n, 'f>(file: &'n JsonFile<'f>, key: &str) -> &'n [Node<'f>] {
    match member(&file.json.root, key) {
        Some(Node::Array(array)) => &array.elements,
        Some(node) => std::slice::from_ref(node),
        None => &[],
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Markdown,
    Json,
}

struct Reader<'r, 'f> {
    files: &'f Files,
    file: &'r JsonFile<'f>,
    is_whole: bool,
    left_out: &'r mut LeftOut,
}

impl Reader<'_, '_> {
    fn places(&mut self, key: &str, holds: Holds) -> Result<Option<Places>> {
        let mut places = None;
        let mut objects = values(self.file, key)
            .iter()
            .filter(|it| it.as_object().is_some());
        if let Some(node) = objects.nth(MAX_INLINE_OBJECTS) {
            let cause = format!("`{key}` has over {MAX_INLINE_OBJECTS} objects");
            return Err(self.file.error(node, cause));
        }
        for node in values(self.file, key) {
            if node.as_object().is_some() {
                if holds == Holds::Markdown {
                    self.leave_out(key, "workban reads only paths here");
                }
                continue;
            }

            let typed = self.file.string(node, &format!("a path in `{key}`"))?;
            let found = places.get_or_insert_with(Places::new);
            if typed.contains("://") {
                self.leave_out(key, "workban fetches nothing that a manifest names");
                continue;
            }
            let Some(path) = within_pack(typed) else {
                let cause = format!("the path `{}` leaves the pack", shown(typed));
                return Err(self.file.error(node, cause));
            };

            let place = self.existing(&path);
            match place.or_else(|| self.existing(&layout::out_of_clients_sight(&path))) {
                Some(place) if holds == Holds::Json && !is_json(&place) => {
                    self.leave_out(typed, "it is no JSON file");
                }
                Some(place) => _ = found.insert(place),
                None if self.is_whole => self.leave_out(typed, "the pack has nothing at this path"),
                None => {}
            }
        }
        Ok(places)
    }

    fn existing(&self, path: &str) -> Option<String> {
        if path.is_empty() || self.files.contains_key(path) {
            return Some(path.to_owned());
        }
        let folder = format!("{path}/");
        files_in(self.files, &folder).next().map(|_| folder)
    }

    fn leave_out(&mut self, what: &str, reason: &str) {
        let what = format!("{}: {what}", self.file.path);
        self.left_out.push(note(&what, reason));
    }
}

fn is_json(path: &str) -> bool {
    layout::without_suffix(path, ".json").is_some()
}

/// Resolves `.` and `..`. Returns `None` for a path that leads out of the pack on any platform.
pub fn within_pack(typed: &str) -> Option<String> {
    if typed.starts_with(['/', '\\', '~']) || typed.as_bytes().get(1) == Some(&b':') {
        return None;
    }
    let mut names = Vec::new();
    for name in typed.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}
