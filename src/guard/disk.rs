//! The disk as the command will see it: the machine's, plus what the command has made so far.
//!
//! A method that takes `cwd` and `path` reads `path` as a process in `cwd` would.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::host::{Entry, Machine};
use super::partial_text::Text;
use super::path::{Absolute, Flavor, Relation};

/// `//server/share` is a directory, although `//server` is none.
const NAMES_OF_A_SHARE: usize = 2;
/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;
/// Far beyond what a file system takes.
const MAX_PATH_BYTES: usize = 8 * 1024;

/// What to do if the last name of a path is a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastLink {
    Follow,
    Keep,
}

/// The keys of its collections are resolved paths.
pub struct Disk<'a> {
    machine: &'a dyn Machine,
    /// The paths that the command has written.
    created: BTreeSet<Text>,
    /// The paths that the command has removed, even if it has made them again.
    removed: BTreeSet<Text>,
    /// The links that the command has made, each with its target.
    links: BTreeMap<Text, Text>,
    /// What the command has put into files, so that a script that it writes and runs is read.
    contents: BTreeMap<Text, Text>,
}

impl<'a> Disk<'a> {
    pub fn new(machine: &'a dyn Machine) -> Self {
        Self {
            machine,
            created: BTreeSet::new(),
            removed: BTreeSet::new(),
            links: BTreeMap::new(),
            contents: BTreeMap::new(),
        }
    }

    /// The absolute path without links and `..`, or `None` if it cannot be known.
    pub fn resolve(&self, cwd: &Text, path: &Text, last_link: LastLink) -> Option<Absolute> {
        let follows_last =
            last_link == LastLink::Follow || path.ends_with('/') || path.ends_with("/.");

        // The names move from `pending`, whose next one is its last, to `resolved`.
        let mut resolved = self.join(cwd, path)?;
        let mut pending: Vec<Text> = resolved.names.drain(..).rev().collect();
        let mut links_followed = 0;

        while let Some(name) = pending.pop() {
            if name == ".." {
                resolved = resolved.into_parent()?;
                continue;
            }

            resolved.names.push(name);
            if pending.is_empty() && !follows_last {
                break;
            }
            let Some(target) = self.link_target(&resolved.to_text()) else {
                continue;
            };

            links_followed += 1;
            if links_followed > MAX_LINKS {
                return None;
            }
            resolved.names.pop();
            resolved = self.machine.flavor().join(&resolved.to_text(), &target)?;
            pending.extend(resolved.names.drain(..).rev());
        }
        Some(respell(self.machine, resolved))
    }

    /// The absolute path without links and `..`, as `realpath` prints it. It may be unknown.
    pub fn real_path(&self, cwd: &Text, path: &Text) -> Text {
        match self.resolve(cwd, path, LastLink::Follow) {
            Some(resolved) => resolved.to_text(),
            None => Text::unknown(),
        }
    }

    /// The absolute path with `..` resolved by name and links kept, as `cd` does it.
    pub fn logical_path(&self, cwd: &Text, path: &Text) -> Text {
        let Some(mut logical) = self.join(cwd, path) else {
            return Text::unknown();
        };

        for name in mem::take(&mut logical.names) {
            if name != ".." {
                logical.names.push(name);
                continue;
            }
            match logical.into_parent() {
                Some(parent) => logical = parent,
                None => return Text::unknown(),
            }
        }
        logical.to_text()
    }

    /// What is at `path` before the command runs. A path that is not known counts as missing.
    pub fn initial_entry(&self, cwd: &Text, path: &Text) -> Entry {
        self.machine_entry(&self.real_path(cwd, path))
    }

    /// Whether `cd` into the absolute path `directory` can be expected to succeed.
    pub fn can_enter(&self, directory: &Text) -> bool {
        let real = self.real_path(&"/".into(), directory);
        if !real.is_known() || real.is_glob() || self.machine_entry(&real) == Entry::Directory {
            return true;
        }

        // Creating a path creates the directories above it.
        let prefix = &real + "/";
        if let Some(next) = self.created.range(&prefix..).next()
            && next.starts_with(&prefix)
        {
            return true;
        }

        // A directory that the command created, say by a clone, may hold anything.
        let mut rest = prefix;
        while let Some((ancestor, _)) = rest.rsplit_once('/') {
            if self.created.contains(&ancestor) {
                return true;
            }
            rest = ancestor;
        }
        false
    }

    /// The root of the innermost work tree that holds the absolute path `directory`.
    pub fn work_tree_around(&self, directory: &Text) -> Option<Text> {
        let flavor = self.machine.flavor();
        let directory = self.resolve(&"/".into(), directory, LastLink::Follow)?;

        let roots = self.machine.work_trees().iter();
        let innermost = roots
            .filter(|root| matches!(flavor.relate(&directory, root), Relation::Within(_)))
            .max_by_key(|root| root.len())?;
        Some(innermost.as_str().into())
    }

    /// What a file holds, if the command itself put it there.
    pub fn content(&self, cwd: &Text, path: &Text) -> Option<Text> {
        // Most commands store nothing, and resolving a path takes system calls.
        if self.contents.is_empty() {
            return None;
        }
        self.contents.get(&self.real_path(cwd, path)).cloned()
    }

    pub fn set_content(&mut self, cwd: &Text, path: &Text, content: Text) {
        if let Some(file) = self.resolve(cwd, path, LastLink::Follow) {
            self.contents.insert(file.to_text(), content);
        }
    }

    /// Notes that the command makes a link at `path` that points to `target`.
    pub fn add_link(&mut self, cwd: &Text, path: &Text, target: Text) {
        if target.size() < MAX_PATH_BYTES
            && let Some(link) = self.resolve(cwd, path, LastLink::Keep)
        {
            self.links.insert(link.to_text(), target);
        }
    }

    /// Notes that the command creates the path `resolved`.
    pub fn add_created(&mut self, resolved: Text) {
        self.created.insert(resolved);
    }

    /// Notes that the command removes the path `resolved`.
    pub fn add_removed(&mut self, resolved: Text) {
        self.removed.insert(resolved);
    }

    /// Whether the command has removed the path `resolved` at some point.
    pub fn is_removed(&self, resolved: &Text) -> bool {
        self.removed.contains(resolved)
    }

    /// Whether the command has written the path `resolved`.
    pub fn is_created(&self, resolved: &Text) -> bool {
        self.created.contains(resolved)
    }

    fn join(&self, cwd: &Text, path: &Text) -> Option<Absolute> {
        if cwd.size() + path.size() >= MAX_PATH_BYTES {
            return None;
        }
        self.machine.flavor().join(cwd, path)
    }

    fn link_target(&self, path: &Text) -> Option<Text> {
        if let Some(target) = self.links.get(path) {
            return Some(target.clone());
        }
        match self.machine_entry(path) {
            Entry::Link(target) => Some(target.into()),
            Entry::Missing | Entry::File | Entry::Directory => None,
        }
    }

    fn machine_entry(&self, path: &Text) -> Entry {
        match path.known() {
            Some(path) => self.machine.entry(path),
            None => Entry::Missing,
        }
    }
}

/// `path`, which has no links, as it is spelled from the root of a work tree that it leads to.
fn respell(machine: &dyn Machine, path: Absolute) -> Absolute {
    let flavor = machine.flavor();
    // Git Bash's `/tmp` is not the `\tmp` of the current drive.
    if flavor == Flavor::Windows && !path.has_windows_root() {
        return path;
    }
    let mut roots = machine.work_trees().iter();
    if roots.any(|root| matches!(flavor.relate(&path, root), Relation::Within(_))) {
        return path;
    }

    // The deepest folder that is recognised decides.
    let mut found = None;
    let mut folder = path.clone();
    folder.names.clear();
    for depth in 0..=path.names.len() {
        folder
            .names
            .extend_from_slice(&path.names[folder.names.len()..depth]);
        let text = folder.to_text();
        let Some(directory) = text.known() else {
            break;
        };

        if machine.entry(directory) == Entry::Directory {
            found = machine
                .usual_spelling(directory)
                .map(|usual| (usual, depth))
                .or(found);
        } else if depth >= NAMES_OF_A_SHARE {
            break;
        }
    }

    if let Some((usual, depth)) = found
        && let Some(mut respelled) = flavor.absolute(&usual.as_str().into())
    {
        respelled.names.extend_from_slice(&path.names[depth..]);
        return respelled;
    }
    path
}
