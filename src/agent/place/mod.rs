//! What the adapters share in saying where a pack's items go, and in what form.

pub mod command;
mod destination;
pub mod hooks;
pub mod instructions;
pub mod names;
pub mod permission;
pub mod prompt;
pub mod server;
pub mod shared;
pub mod skill;
pub mod subagent;
pub mod variables;

use semver::Version;

pub use self::destination::{Destination, Form};
use super::Agent;
use crate::pack::{Pack, Permissions, Rule, built_in, layout};
use crate::reconcile::ScopeKind;
use crate::reconcile::edit::content::Content;
use crate::reconcile::edit::{Editor, WholeFile};
use crate::reconcile::part::{Permission, Piece};

const NO_PLACE: &str = "this client has no place for it in this scope";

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
    /// Whether a link makes this client's folder of skills the one that other agents share.
    pub has_linked_skills: bool,
    /// The `ask` and `deny` rules of all the scope's packs.
    pub limits: Option<&'a Permissions>,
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

    /// Adds the reasons for what is lost of an item.
    pub fn without(mut self, reasons: impl IntoIterator<Item = String>) -> Self {
        self.not_carried.extend(reasons);
        self
    }
}

/// An item that comes to no piece is never dropped in silence.
impl From<Vec<Piece>> for Placement {
    fn from(pieces: Vec<Piece>) -> Self {
        if pieces.is_empty() {
            return Self::not_carried(NO_PLACE);
        }
        Self {
            pieces,
            ..Self::default()
        }
    }
}

impl From<Result<Self, String>> for Placement {
    fn from(placed: Result<Self, String>) -> Self {
        placed.unwrap_or_else(Self::not_carried)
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
        match (self.path(destination, ""), destination.form) {
            (Some(path), Form::Section { byte_limit }) => Placement {
                section: Some(SectionFile { path, byte_limit }),
                ..Placement::default()
            },
            _ => Placement::not_carried(NO_PLACE),
        }
    }

    /// As `section`, and says what is lost of the rule.
    pub fn rule_in_section(&self, rule: &Rule, destination: &Destination) -> Placement {
        let unfilled = variables::unfilled(rule.prompt.document.body());
        self.section(destination).without(unfilled)
    }

    /// As `Destination::path`, but follows a folder that has been moved.
    pub fn path(&self, destination: &Destination, name: &str) -> Option<String> {
        let path = destination.path(self.scope, name)?;
        let Some((moved, rest)) = self
            .moved_dir
            .and_then(|it| Some((it, path.strip_prefix(it.from)?)))
        else {
            return Some(path);
        };
        if rest.starts_with('/') {
            return Some(format!("{}{rest}", moved.to));
        }
        // A file that lies beside the usual folder, as `~/.claude.json` does, lies in a moved one.
        Some(format!("{}/{}", moved.to, layout::file_name(&path)))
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
}

pub fn whole_file(path: String, content: Content, is_executable: bool) -> Piece {
    let editor = Editor::File(WholeFile::new(&path, content, is_executable));
    Piece::new(path, editor)
}
