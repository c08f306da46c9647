//! What a scope is to hold: parts, each of which is some pieces of files.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use semver::Version;

use super::edit::content::{self, Content};
use super::edit::hooks::Approval;
use super::edit::{Editor, Note};
use crate::base::error::{Error, Problem};

/// Stands between the path and the slot in the key of a piece.
pub const SLOT_SEPARATOR: char = '#';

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
    pub origin: Origin,
    /// Its file or folder.
    pub path: String,
    pub pieces: Vec<Piece>,
    pub permission: Option<Permission>,
    /// The modules that are off, and that would otherwise add to it.
    pub without: Vec<String>,
    /// Why it cannot be written now, if its wanted content is not to be had or not to be trusted.
    pub frozen_by: Option<Freeze>,
}

/// Where a part's content comes from. That decides who may write it.
#[derive(Clone, Debug)]
pub enum Origin {
    /// From this binary, for the agent with this name.
    Own { agent: &'static str },
    /// From an item of a pack, which anyone who can edit the repo may have written.
    Item(ItemOrigin),
    /// It is the pack's own folder.
    Folder(FolderOrigin),
}

#[derive(Clone, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent traits")]
pub struct ItemOrigin {
    /// Whether it is only instructions, which an agent could write anyway.
    pub is_rule: bool,
    /// What people need to see before they agree to it, such as each command that it runs.
    pub effects: Vec<String>,
    /// Whether it can stop a call, so that its removal lets an agent do more.
    pub restrains: bool,
    /// Whether it starts one of the pack's files, and so cannot outlive the pack.
    pub needs_pack: bool,
    /// Whether its content changes with the other packs.
    pub depends_on_others: bool,
    /// Whether its pack is gone from the config, or about to go.
    pub is_leaving: bool,
    /// What the lock has of it in a client's other folders, which this run does not see.
    pub elsewhere: Hashes,
    /// The files that it is made of, if its pack is the team's to edit.
    pub inputs: Vec<Input>,
}

/// A file of a pack whose content goes into a part.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its path in the scope.
    pub path: String,
    /// If it is only copied, as a skill's files are, what the path of each copy ends in.
    pub copied_to: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct FolderOrigin {
    /// What the lock is to say of the source that it is a copy of. Any other folder has no entry.
    pub source: Option<Source>,
    /// The files of a pack that is the team's to edit, by their paths in the folder.
    pub own_files: Vec<String>,
    /// Why its pack cannot be loaded.
    pub fault: Option<Error>,
    /// Whether the folder is to go.
    pub is_leaving: bool,
    /// Whether it holds nothing that its source could not give back.
    pub is_pristine: bool,
}

/// What a folder is a copy of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// What the config asked for when the copy was made.
    pub request: String,
    pub commit: String,
    pub tag: Option<String>,
    pub branch: Option<String>,
    pub executables: Vec<String>,
    /// For each file that a formatter may lay out anew, a hash that stays the same then.
    pub meanings: Hashes,
}

/// Why parts are compared with the lock alone, and are not written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Freeze {
    pub reason: String,
    /// What ends it.
    pub hint: String,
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
    /// Whether it lets an agent do something without asking.
    pub grants: bool,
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
    Leftover,
    /// It belongs to a copy and has drifted, and its content is only in the copy's source.
    Lost,
    /// It lies in a copy whose source does not have it.
    Stray,
}

impl Part {
    /// Returns a part of a pack, without pieces so far.
    pub fn of_pack(name: String, version: Version, path: String, origin: Origin) -> Self {
        Self {
            lock_key: name.clone(),
            name,
            version,
            origin,
            path,
            pieces: Vec::new(),
            permission: None,
            without: Vec::new(),
            frozen_by: None,
        }
    }

    /// Returns the name of the agent that one of workban's own parts is for.
    pub fn agent(&self) -> Option<&'static str> {
        match self.origin {
            Origin::Own { agent } => Some(agent),
            Origin::Item(_) | Origin::Folder(_) => None,
        }
    }

    pub fn is_own(&self) -> bool {
        self.agent().is_some()
    }

    pub fn item(&self) -> Option<&ItemOrigin> {
        match &self.origin {
            Origin::Item(item) => Some(item),
            _ => None,
        }
    }

    pub fn folder(&self) -> Option<&FolderOrigin> {
        match &self.origin {
            Origin::Folder(folder) => Some(folder),
            _ => None,
        }
    }

    /// Returns the name of the pack that it belongs to.
    pub fn pack(&self) -> Option<&str> {
        split_name(&self.name).map(|(pack, _)| pack)
    }

    pub(super) fn is_leaving(&self) -> bool {
        match &self.origin {
            Origin::Own { .. } => false,
            Origin::Item(item) => item.is_leaving,
            Origin::Folder(folder) => folder.is_leaving,
        }
    }

    pub(super) fn source(&self) -> Option<&Source> {
        self.folder()?.source.as_ref()
    }

    /// Whether the lock is to have an entry for it once it is as wanted.
    pub(super) fn needs_entry(&self) -> bool {
        match &self.origin {
            Origin::Own { .. } => true,
            Origin::Item(item) => {
                self.wanted_pieces().next().is_some() || !item.elsewhere.is_empty()
            }
            Origin::Folder(folder) => folder.source.is_some(),
        }
    }

    /// Returns the key under which the lock has one of its pieces.
    pub fn key_of<'p>(&self, piece: &'p Piece) -> Cow<'p, str> {
        // None of workban's own parts has two pieces in one file.
        if self.is_own() || piece.slot.is_empty() {
            return Cow::Borrowed(&piece.path);
        }
        Cow::Owned(format!("{}{SLOT_SEPARATOR}{}", piece.path, piece.slot))
    }

    pub fn wanted_pieces(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(|piece| piece.is_wanted())
    }

    /// Returns the hashes of its wanted content.
    pub fn hashes(&self) -> Hashes {
        let entry = |piece: &Piece| (self.key_of(piece).into(), piece.hash().to_owned());
        let mut hashes: Hashes = self.wanted_pieces().map(entry).collect();
        hashes.extend(self.item().into_iter().flat_map(|it| it.elsewhere.clone()));
        hashes
    }

    /// Returns the note that says that people had `piece` before, if it would then outlive the part.
    pub(super) fn adoption_of(&self, piece: &Piece) -> Option<Note> {
        let name = match (&self.origin, &piece.editor) {
            (Origin::Own { .. }, Editor::Element(element)) => &element.value,
            (Origin::Item(_), _) if piece.slot.is_empty() => "file",
            (Origin::Item(_), _) if !piece.bears_its_name() => &piece.slot,
            _ => return None,
        };
        Some(Note::Adopted(name.to_owned()))
    }

    /// Whether it lies in a folder of the client's that the user has moved with a variable.
    pub fn is_in_moved_folder(&self) -> bool {
        self.lock_key != self.name
    }

    /// Whether it is workban's own entries in a hook file.
    pub fn is_hooks(&self) -> bool {
        let is_hooks = |it: &Piece| matches!(it.editor, Editor::Hooks(_) | Editor::HookFile(_));
        self.is_own() && self.pieces.iter().any(is_hooks)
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
            grants: false,
            hash: OnceLock::new(),
        }
    }

    pub fn with_wish(self, wish: Wish) -> Self {
        Self { wish, ..self }
    }

    pub fn is_wanted(&self) -> bool {
        self.wish == Wish::Wanted
    }

    fn has_content(&self) -> bool {
        matches!(self.wish, Wish::Wanted | Wish::Withdrawn)
    }

    /// Whether its markers or commands say whose it is, so that people cannot have had it before.
    pub(super) fn bears_its_name(&self) -> bool {
        matches!(self.editor, Editor::Section(_) | Editor::Hooks(_))
    }

    pub(super) fn is_executable(&self) -> bool {
        matches!(&self.editor, Editor::File(whole) if whole.is_executable)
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
            if self.has_content() && whole.content == *file {
                return Ok(Some(self.hash().to_owned()));
            }
            // Without a content of its own, a piece cannot tell whether the file should be text.
            if whole.content.as_text().is_none() || !self.has_content() {
                return Ok(Some(file.hash().to_owned()));
            }
        }
        Ok(file.found_by(&self.editor)?.map(content::hash))
    }

    pub(super) fn approval(&self) -> Option<Approval> {
        match &self.editor {
            Editor::Hooks(hooks) => hooks.format.approval,
            _ => None,
        }
    }
}

/// Returns the name of the part for one of a pack's items.
pub fn name_in_pack(pack: &str, item: &str) -> String {
    format!("{pack}:{item}")
}

/// Undoes `name_in_pack`. The key of one of workban's own parts can have a `:` only after an `@`.
pub fn split_name(name: &str) -> Option<(&str, &str)> {
    name.split_once(':').filter(|(pack, _)| !pack.contains('@'))
}
