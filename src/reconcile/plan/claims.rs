//! Which parts have a piece in which slot of which file.
//!
//! A file is known here by where it really is, whichever links lead to it. Several agents read one
//! section or one folder of skills, and each has a part for it. Parts that want the same of one
//! slot are each other's *aliases*. What is true of the copy on disk holds for all of them: who
//! keeps it, which release wrote it, and that it stays while any of them is installed.

use crate::reconcile::part::{Part, Piece};
use crate::reconcile::snapshot::Snapshot;

#[derive(Clone, Copy, Debug)]
pub struct Claim<'s> {
    pub part: &'s Part,
    pub piece: &'s Piece,
}

/// The claims on each file, by the file's id in the snapshot, in the order of the scope's parts.
#[derive(Debug)]
pub struct Claims<'s>(Vec<Vec<Claim<'s>>>);

impl<'s> Claims<'s> {
    pub fn new(parts: &'s [Part], snapshot: &Snapshot) -> Self {
        let mut by_file = vec![Vec::new(); snapshot.id_count()];
        for part in parts {
            for piece in &part.pieces {
                by_file[snapshot.id(&piece.path)].push(Claim { part, piece });
            }
        }
        Self(by_file)
    }

    pub fn on_file(&self, id: usize) -> &[Claim<'s>] {
        &self.0[id]
    }
}

impl Claim<'_> {
    pub fn is_of(self, part: &Part) -> bool {
        self.part.name == part.name
    }

    /// Whether it wants other content than `piece` where the two overlap. They are in one file.
    pub fn competes_with(self, piece: &Piece) -> bool {
        let overlaps = self.piece.slot() == piece.slot()
            || !self.piece.editor.is_shared()
            || !piece.editor.is_shared();
        overlaps
            && self.piece.is_wanted()
            && piece.is_wanted()
            && !std::ptr::eq(self.piece, piece)
            && self.piece.hash() != piece.hash()
    }
}
