//! The parts of this release: what the agents declare, as files with an editor each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};
use semver::Version;

use crate::agent::Agent;
use crate::agent::part::{Content, PartSpec, Permission};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::{crypto, text};
use crate::reconcile::edit::Editor;
use crate::reconcile::edit::hooks::Hooks;

static SKILL: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/skill");

/// For each file of a part, the hash of what workban owns in it.
pub type Hashes = BTreeMap<String, String>;

/// Hashes a text that an editor has freed of its layout.
pub fn hash(meaning: &str) -> String {
    format!("sha256:{}", crypto::sha256(meaning))
}

#[derive(Clone, Debug)]
pub struct Part {
    pub name: &'static str,
    /// The name of its entry in the lock: its own, followed by `@FOLDER` if the user has moved the
    /// client's folder. People switch between several such folders, and each has its own history.
    pub lock_key: String,
    /// The release that last changed its content.
    pub version: Version,
    pub agent: Agent,
    /// Its file or folder.
    pub path: String,
    pub files: Vec<PartFile>,
    pub permission: Option<Permission>,
    /// Where the user approves its handlers, if the client runs them only after that.
    pub approved_in: Option<&'static str>,
}

/// One file of a part.
#[derive(Clone, Debug)]
pub struct PartFile {
    pub path: String,
    /// Reads and writes what workban owns in the file.
    pub editor: Editor,
}

/// Returns the parts that a repo can have, at their places in it.
pub fn embedded() -> Vec<Part> {
    let mut parts = Vec::new();
    for &agent in Agent::ALL {
        for spec in agent.adapter().parts() {
            if let Some(path) = spec.path {
                parts.push(Part::new(agent, spec, path));
            }
        }
    }
    parts
}

/// Returns the parts that the user scope has, at their places in this environment.
pub fn for_user(env: &Env, home: &Path) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for &agent in Agent::ALL {
        let usual_dir = agent.adapter().profile().replaced_dir;
        let moved_dir = moved_user_dir(agent, env, home)?;

        for spec in agent.adapter().parts() {
            let Some(path) = spec.user_path else {
                continue;
            };
            let part = match (&moved_dir, path.strip_prefix(usual_dir)) {
                (Some(folder), Some(rest)) => Part {
                    lock_key: format!("{}@{folder}", spec.name),
                    ..Part::new(agent, spec, &format!("{folder}{rest}"))
                },
                _ => Part::new(agent, spec, path),
            };
            parts.push(part);
        }
    }
    Ok(parts)
}

/// Returns the folder that the agent's variable names, unless that is the usual one.
fn moved_user_dir(agent: Agent, env: &Env, home: &Path) -> Result<Option<String>> {
    let profile = agent.adapter().profile();
    let Some(moved) = env.path(profile.user_dir_variable) else {
        return Ok(None);
    };
    let folder: PathBuf = env.cwd.join(moved).components().collect();
    if folder.to_str().is_none() {
        let variable = profile.user_dir_variable;
        return Err(Error::invalid(format!("{variable} is not UTF-8 text")));
    }

    let folder = text::with_tilde(&folder, home);
    Ok((folder != profile.replaced_dir).then_some(folder))
}

/// Returns the name of every part.
pub fn names() -> impl Iterator<Item = &'static str> {
    Agent::ALL
        .iter()
        .flat_map(|agent| agent.adapter().parts())
        .map(|spec| spec.name)
}

/// Whether this release knows the part with this name or lock key.
pub fn is_known(key: &str) -> bool {
    let name = key.split_once('@').map_or(key, |(name, _)| name);
    names().any(|known| known == name)
}

impl Part {
    fn new(agent: Agent, spec: &PartSpec, path: &str) -> Self {
        let approved_in = match spec.content {
            Content::Hooks { approved_in, .. } => approved_in,
            _ => None,
        };
        Self {
            name: spec.name,
            lock_key: spec.name.to_owned(),
            version: spec.version.clone(),
            agent,
            path: path.to_owned(),
            files: files_of(&spec.content, path),
            permission: spec.permission,
            approved_in,
        }
    }

    /// Returns the hashes of its embedded content.
    pub fn hashes(&self) -> Hashes {
        let mut hashes = Hashes::new();
        for file in &self.files {
            if let Some(meaning) = file.editor.wanted() {
                hashes.insert(file.path.clone(), hash(&meaning));
            }
        }
        hashes
    }

    /// Whether it lies in a folder of the client's that the user has moved with a variable.
    pub fn is_in_moved_folder(&self) -> bool {
        self.lock_key != self.name
    }

    pub fn is_hooks(&self) -> bool {
        self.files
            .iter()
            .any(|file| matches!(file.editor, Editor::Hooks(_) | Editor::HookFile(_)))
    }
}

impl PartFile {
    /// Whether only earlier releases shipped this file.
    pub fn is_retired(&self) -> bool {
        matches!(self.editor, Editor::Retired)
    }
}

fn files_of(content: &Content, path: &str) -> Vec<PartFile> {
    let editor = match *content {
        Content::Skill { retired } => return skill_files(path, retired),
        Content::File(text) => Editor::whole_file(path, text),
        Content::HookFile(json) => Editor::HookFile(json),
        Content::Section { text, read_limit } => Editor::Section {
            body: text,
            byte_limit: read_limit,
        },
        Content::Hooks {
            json,
            approved_in,
            args_key,
            dialect,
        } => Editor::Hooks(Hooks::new(json, approved_in.is_some(), args_key, dialect)),
        Content::ListEntry {
            keys,
            entry,
            dialect,
        } => Editor::ListEntry {
            keys,
            rule: entry,
            dialect,
        },
    };
    let path = path.to_owned();
    vec![PartFile { path, editor }]
}

fn skill_files(folder: &str, retired: &[&str]) -> Vec<PartFile> {
    let mut files = Vec::new();
    add_embedded_files(&SKILL, folder, &mut files);
    for name in retired {
        files.push(PartFile {
            path: format!("{folder}/{name}"),
            editor: Editor::Retired,
        });
    }
    files
}

fn add_embedded_files(embedded: &'static Dir, folder: &str, files: &mut Vec<PartFile>) {
    for entry in embedded.entries() {
        match entry {
            DirEntry::Dir(inner) => add_embedded_files(inner, folder, files),
            DirEntry::File(file) => {
                let name = file.path().to_string_lossy().replace('\\', "/");
                let text = file.contents_utf8().expect("the skill is UTF-8 text");
                files.push(PartFile {
                    path: format!("{folder}/{name}"),
                    editor: Editor::whole_file(&name, text),
                });
            }
        }
    }
}
