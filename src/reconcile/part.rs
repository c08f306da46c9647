//! What a scope is to hold: parts, each of which is some pieces of files.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use semver::Version;

use super::content::{self, Content};
use super::edit::hooks::Approval;
use super::edit::{Editor, Note};
use crate::base::error::Problem;

/// The hash of each piece of a part, by the piece's key.
pub type Hashes = BTreeMap<String, String>;

/// Pieces that people name, keep, install and remove as one.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    /// The name of its entry in the lock: its own, followed by `@FOLDER` if the user has moved the
    /// client's folder. People switch between several such folders, and each has its own history.
    pub lock_key: String,
    /// The release that last changed its content.
    pub version: Version,
    /// The name of the agent that it is for.
    pub agent: &'static str,
    /// Its file or folder.
    pub path: String,
    pub pieces: Vec<Piece>,
    pub permission: Option<Permission>,
    /// The modules that are off, and that would otherwise add to it.
    pub without: Vec<String>,
}

/// What a permission part grants. If a user removes such a part, it never returns unattended.
#[derive(Clone, Copy, Debug)]
pub struct Permission {
    /// What it allows, for people to read.
    pub allows: &'static str,
    /// Its hashes in earlier releases, as `sha256:…` from their locks. Only these count as outdated
    /// rather than edited, so a forged lock cannot bring a revoked permission back.
    pub superseded: &'static [&'static str],
}

/// One slot of one file, with its content.
#[derive(Clone, Debug)]
pub struct Piece {
    pub path: String,
    /// Reads and writes the slot.
    pub editor: Editor,
    pub wish: Wish,
    slot: String,
    hash: OnceLock<String>,
}

/// Why a part has a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    Wanted,
    /// It would be wanted under another config. It goes if workban has written it.
    Withdrawn,
    /// Only the lock names it, so its editor has no content.
    Locked,
}

impl Part {
    /// Returns the key under which the lock has one of its pieces.
    pub fn key_of(&self, piece: &Piece) -> String {
        piece.path.clone()
    }

    pub fn wanted_pieces(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(|piece| piece.is_wanted())
    }

    /// Returns the hashes of its wanted content.
    pub fn hashes(&self) -> Hashes {
        let entry = |piece: &Piece| (self.key_of(piece), piece.hash().to_owned());
        self.wanted_pieces().map(entry).collect()
    }

    /// Returns the note that says that people had `piece` before, if it would then outlive the part.
    #[expect(clippy::unused_self, reason = "it is the part that outlives or goes")]
    pub(super) fn adoption_of(&self, piece: &Piece) -> Option<Note> {
        match &piece.editor {
            Editor::Element(element) => Some(Note::Adopted(element.value.clone())),
            _ => None,
        }
    }

    /// Whether it lies in a folder of the client's that the user has moved with a variable.
    pub fn is_in_moved_folder(&self) -> bool {
        self.lock_key != self.name
    }

    pub fn is_hooks(&self) -> bool {
        self.pieces
            .iter()
            .any(|piece| matches!(piece.editor, Editor::Hooks(_) | Editor::HookFile(_)))
    }

    /// Returns who runs its handlers only once the user has approved them.
    pub fn approval(&self) -> Option<Approval> {
        self.pieces.iter().find_map(Piece::approval)
    }
}

impl Piece {
    pub fn new(path: String, editor: Editor) -> Self {
        Self {
            path,
            slot: editor.slot(),
            editor,
            wish: Wish::Wanted,
            hash: OnceLock::new(),
        }
    }

    pub fn with_wish(self, wish: Wish) -> Self {
        Self { wish, ..self }
    }

    pub fn is_wanted(&self) -> bool {
        self.wish == Wish::Wanted
    }

    pub fn slot(&self) -> &str {
        &self.slot
    }

    /// Returns the hash of its content's meaning.
    pub fn hash(&self) -> &str {
        match &self.editor {
            Editor::File(whole) => whole.content.hash(),
            editor => self.hash.get_or_init(|| content::hash(editor.wanted())),
        }
    }

    /// Returns the hash of what its slot holds in `file`, or `None` if the slot is empty.
    pub(super) fn found_in(&self, file: &Content) -> Result<Option<String>, Problem> {
        if let Editor::File(whole) = &self.editor {
            if whole.content == *file {
                return Ok(Some(self.hash().to_owned()));
            }
            // A piece that only the lock names has no content to say whether it was binary.
            let was_any_file = self.wish == Wish::Locked && file.as_text().is_none();
            if whole.content.as_text().is_none() || was_any_file {
                return Ok(Some(file.hash().to_owned()));
            }
        }
        Ok(self.editor.found(file.text()?)?.map(content::hash))
    }

    pub(super) fn approval(&self) -> Option<Approval> {
        match &self.editor {
            Editor::Hooks(hooks) => hooks.format.approval,
            _ => None,
        }
    }
}
