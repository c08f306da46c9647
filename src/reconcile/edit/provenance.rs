//! What workban remembers about a file, so that it can later leave the file as it was.

use std::collections::BTreeSet;

/// One fact about how workban found a file.
///
/// The lock stores these. Anyone can edit the lock, so a note is only ever looked up, and never
/// used as a path to write or delete.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Note {
    /// workban created the file, which goes once nothing is left in it.
    CreatedFile,
    /// The same for the JSON container with this pointer.
    CreatedContainer(String),
    /// The section in this slot has the referral.
    Referral(String),
    /// The empty JSON container with this pointer had a line break in it.
    HadLineBreak(String),
    /// The JSON file had only white space.
    WasBlank { ends_with_line_break: bool },
    /// This piece was there before workban came, and outlives it.
    Adopted(String),
}

pub type Notes = BTreeSet<Note>;

/// Why a file is being edited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Occasion {
    /// The piece has been in the file before.
    #[default]
    Upkeep,
    /// The file is absent or blank, so there is no style to follow.
    NewFile,
    /// The file is someone else's, and gets this piece for the first time.
    NewPiece,
    /// The lock is lost, and a trial removal finds out what workban has created.
    LostLock,
}

/// The notes on a file, which an edit reads and brings up to date.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub notes: Notes,
    occasion: Occasion,
}

impl Provenance {
    pub fn new(notes: Notes, occasion: Occasion) -> Self {
        Self { notes, occasion }
    }

    pub(super) fn occasion(&self) -> Occasion {
        self.occasion
    }

    pub(super) fn has(&self, note: &Note) -> bool {
        self.notes.contains(note)
    }

    /// Drops the note on something that is gone. A trial removal keeps all that it has found.
    pub(super) fn forget(&mut self, note: &Note) {
        if self.occasion != Occasion::LostLock {
            self.notes.remove(note);
        }
    }

    /// Whether an empty file or container may be removed, given the note on its `creation`.
    ///
    /// The note goes with it. After a lost lock, whatever held only workban's content gets one.
    pub(super) fn may_remove(&mut self, creation: Note) -> bool {
        if self.occasion == Occasion::LostLock {
            self.notes.insert(creation);
            return true;
        }
        self.notes.remove(&creation)
    }
}
