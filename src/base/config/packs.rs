//! The tables `[packs.NAME]`, which both configs can have.

use std::collections::BTreeMap;

use semver::VersionReq;
use toml_edit::Value;

use super::toml::{Fields, OtherTable};
use crate::base::error::Problem;
use crate::base::{fs, text};

pub const KEY: &str = "packs";
/// The folder that has the packs' folders: in a work tree, and in the user's config directory.
pub const REPO_FOLDER: &str = ".workban/packs";
pub const USER_FOLDER: &str = "packs";
pub const HIDDEN_TEXT_KEY: &str = "allow_hidden_text";
const KEYS: &[&str] = &[
    "git",
    "version",
    "ref",
    "path",
    "plugin",
    "only",
    "skip",
    HIDDEN_TEXT_KEY,
];
const MAX_NAME_BYTES: usize = 64;
/// workban's own items go by this name.
const RESERVED_NAME: &str = "workban";

/// The packs by their names, each of which has passed `pack_name`.
pub type Packs = BTreeMap<String, PackConfig>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PackConfig {
    /// Where it is copied from, or `None` if it is written in its folder.
    pub git: Option<GitSource>,
    pub selection: Selection,
    pub allows_hidden_text: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitSource {
    pub url: String,
    pub follows: Follows,
    pub place: Place,
}

/// Which commit of a repo is the newest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Follows {
    #[default]
    DefaultBranch,
    /// The highest tag in a range, as it was typed and as it is read.
    Version(String, VersionReq),
    /// A branch, a tag or a commit.
    Ref(String),
}

/// Where in its source a pack is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Root,
    Folder(String),
    /// The entry of this name in the source's marketplace.
    Plugin(String),
}

/// Which of a pack's items are used, by globs over their names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub only: Vec<glob::Pattern>,
    pub skip: Vec<glob::Pattern>,
}

impl Selection {
    pub fn includes(&self, item: &str) -> bool {
        let matches = |patterns: &[glob::Pattern]| patterns.iter().any(|it| it.matches(item));
        (self.only.is_empty() || matches(&self.only)) && !matches(&self.skip)
    }
}

impl PackConfig {
    /// Returns the keys of its table that say what is copied, in the order in which they are written.
    pub fn source_keys(&self) -> Vec<(&'static str, Value)> {
        let mut keys = Vec::new();
        if let Some(git) = &self.git {
            keys.push(("git", Value::from(&git.url)));
            match &git.follows {
                Follows::DefaultBranch => {}
                Follows::Version(typed, _) => keys.push(("version", typed.into())),
                Follows::Ref(name) => keys.push(("ref", name.into())),
            }
            match &git.place {
                Place::Root => {}
                Place::Folder(path) => keys.push(("path", path.into())),
                Place::Plugin(name) => keys.push(("plugin", name.into())),
            }
        }
        for (key, patterns) in [
            ("only", &self.selection.only),
            ("skip", &self.selection.skip),
        ] {
            if !patterns.is_empty() {
                keys.push((key, patterns.iter().map(glob::Pattern::as_str).collect()));
            }
        }
        keys
    }
}

/// Checks a pack's name. It is the only text of a config that reaches a path or a hook entry.
pub fn pack_name(name: &str) -> Result<String, String> {
    let is_plain = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit();
    let is_valid = name.starts_with(is_plain)
        && name.len() <= MAX_NAME_BYTES
        && name
            .chars()
            .all(|it| is_plain(it) || it == '-' || it == '_');
    if !is_valid || name == RESERVED_NAME || !fs::is_name_on_windows(name) {
        return Err(format!(
            "`{}` cannot name a pack: a name has up to {MAX_NAME_BYTES} of a-z, 0-9, `-` and `_`, \
             starts with a letter or digit, and is neither `{RESERVED_NAME}` nor a device on Windows",
            text::one_line(name, MAX_NAME_BYTES)
        ));
    }
    Ok(name.to_owned())
}

pub fn item_pattern(typed: &str) -> Result<glob::Pattern, String> {
    glob::Pattern::new(typed.trim_end_matches('/')).map_err(|error| {
        let shown = text::one_line(typed, 80);
        format!("`{shown}` is not a valid pattern: {}", error.msg)
    })
}

/// Reads the tables. `top_keys` are those that belong above them.
pub(super) fn read(
    top: Fields,
    top_keys: &[&str],
    warnings: &mut Vec<Problem>,
) -> Result<Packs, Problem> {
    let tables = top.table(KEY)?;
    let mut packs = Packs::new();
    for key in tables.keys() {
        let name = pack_name(key).map_err(|cause| tables.problem(key, cause))?;
        let fields = tables.table(key)?;
        let above = OtherTable::above(&format!("{KEY}.{name}"), top_keys);
        warnings.extend(fields.unknown_keys(KEYS, &above));

        let pack = PackConfig {
            git: read_source(fields)?,
            selection: Selection {
                only: read_patterns(fields, "only")?,
                skip: read_patterns(fields, "skip")?,
            },
            allows_hidden_text: fields.boolean(HIDDEN_TEXT_KEY)?.unwrap_or(false),
        };
        packs.insert(name, pack);
    }
    Ok(packs)
}

fn read_source(fields: Fields) -> Result<Option<GitSource>, Problem> {
    let Some(url) = fields.string("git")? else {
        let mut keys = ["version", "ref", "path", "plugin"].into_iter();
        return match keys.find(|key| fields.has(key)) {
            Some(key) => Err(fields.problem(key, format!("`{key}` needs `git`"))),
            None => Ok(None),
        };
    };

    let both = |one, other| Err(fields.problem(other, format!("give `{one}` or `{other}`")));
    let follows = match (fields.range("version")?, fields.string("ref")?) {
        (None, None) => Follows::DefaultBranch,
        (Some(range), None) => {
            let typed = fields.string("version")?.unwrap_or_default();
            Follows::Version(typed.to_owned(), range)
        }
        (None, Some(name)) => Follows::Ref(name.to_owned()),
        (Some(_), Some(_)) => return both("version", "ref"),
    };
    let place = match (fields.string("path")?, fields.string("plugin")?) {
        (None, None) => Place::Root,
        (Some(path), None) => Place::Folder(path.to_owned()),
        (None, Some(name)) => Place::Plugin(name.to_owned()),
        (Some(_), Some(_)) => return both("path", "plugin"),
    };
    Ok(Some(GitSource {
        url: url.to_owned(),
        follows,
        place,
    }))
}

fn read_patterns(fields: Fields, key: &str) -> Result<Vec<glob::Pattern>, Problem> {
    let mut patterns = Vec::new();
    for (index, typed) in fields.strings(key)?.iter().enumerate() {
        let pattern = item_pattern(typed);
        patterns.push(pattern.map_err(|cause| fields.element_problem(key, index, cause))?);
    }
    Ok(patterns)
}
