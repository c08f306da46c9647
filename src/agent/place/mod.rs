//! What the adapters share in saying where a pack's items go, and in what form.

mod destination;
pub mod hooks;
pub mod shared;

use semver::Version;

pub use self::destination::{Destination, Form};
use super::Agent;
use crate::pack::{Pack, Skill, built_in};
use crate::reconcile::ScopeKind;
use crate::reconcile::content::Content;
use crate::reconcile::edit::{Editor, WholeFile};
use crate::reconcile::part::{Permission, Piece};

/// The name under which people know what one kind of workban's own items becomes for one agent.
#[derive(Debug)]
pub struct PartSpec {
    /// The name in the lock, in `keep` and on the command line.
    pub name: &'static str,
    /// The release that last changed its content.
    pub version: Version,
    pub destination: &'static Destination,
    /// Set for a part that grants the agent something.
    pub permission: Option<Permission>,
}

/// The pack whose item is being placed, and the scope that it goes to.
#[derive(Clone, Copy)]
pub struct Placing<'a> {
    pub pack: &'a Pack,
    /// The pack's folder: relative to the work tree, or in the user scope from `~/`.
    pub root: &'a str,
    pub scope: ScopeKind,
    /// Every agent that gets the pack. Some clients also read what is written for another.
    pub agents: &'a [Agent],
    pub moved_dir: Option<&'a MovedDir>,
}

/// What becomes of one item in one client.
#[derive(Default)]
pub struct Placement {
    pub pieces: Vec<Piece>,
    /// For a rule, the file in which it joins the pack's section.
    pub section: Option<SectionFile>,
    /// Why the client does not get the item, or does not get something in it.
    pub not_carried: Vec<String>,
}

pub struct SectionFile {
    pub path: String,
    /// How many bytes of it the client reads.
    pub byte_limit: usize,
}

impl Placement {
    pub fn not_carried(reason: impl Into<String>) -> Self {
        Self {
            not_carried: vec![reason.into()],
            ..Self::default()
        }
    }
}

impl From<Vec<Piece>> for Placement {
    fn from(pieces: Vec<Piece>) -> Self {
        Self {
            pieces,
            ..Self::default()
        }
    }
}

/// A client's folder that the user has moved with a variable.
#[derive(Clone, Debug)]
pub struct MovedDir {
    pub from: &'static str,
    pub to: String,
}

impl Placing<'_> {
    /// Whether the items are workban's own.
    pub fn is_built_in(&self) -> bool {
        self.pack.name == built_in::NAME
    }

    /// Has a rule join the pack's section at `destination`.
    pub fn section(&self, destination: &Destination) -> Placement {
        let section = match (self.path(destination, ""), destination.form) {
            (Some(path), Form::Section { byte_limit }) => Some(SectionFile { path, byte_limit }),
            _ => None,
        };
        Placement {
            section,
            ..Placement::default()
        }
    }

    /// As `Destination::path`, but follows a folder that has been moved.
    pub fn path(&self, destination: &Destination, name: &str) -> Option<String> {
        let path = destination.path(self.scope, name)?;
        match self.moved_dir {
            Some(moved) if let Some(rest) = path.strip_prefix(moved.from) => {
                Some(format!("{}{rest}", moved.to))
            }
            _ => Some(path),
        }
    }

    /// Returns the piece that `editor` keeps in the pack's place at `destination`.
    pub fn piece(&self, destination: &Destination, editor: Editor) -> Vec<Piece> {
        let path = self.path(destination, &self.pack.name);
        path.map(|it| Piece::new(it, editor)).into_iter().collect()
    }

    /// Returns the piece for an item that is one whole file.
    pub fn file(&self, destination: &Destination, name: &str, content: Content) -> Vec<Piece> {
        let path = self.path(destination, name);
        let piece = path.map(|path| whole_file(path, content, false));
        piece.into_iter().collect()
    }

    /// Returns a piece for each file of a skill.
    pub fn skill(&self, destination: &Destination, skill: &Skill) -> Vec<Piece> {
        let Some(folder) = self.path(destination, &skill.name) else {
            return Vec::new();
        };
        let mut pieces = Vec::new();
        for (name, file) in &skill.files {
            let path = format!("{folder}/{name}");
            pieces.push(whole_file(path, file.content.clone(), file.is_executable));
        }
        pieces
    }
}

pub fn whole_file(path: String, content: Content, is_executable: bool) -> Piece {
    let editor = Editor::File(WholeFile::new(&path, content, is_executable));
    Piece::new(path, editor)
}

/// Returns the command that a permission such as `Bash(make test *)` covers with any arguments.
pub fn command_prefix(permission: &str) -> Option<&str> {
    let pattern = permission.strip_prefix("Bash(")?.strip_suffix(')')?;
    pattern.strip_suffix(" *")
}
