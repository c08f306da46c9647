//! Telling a current part from one that is missing, outdated or edited.

use super::{PiecePlan, Plan, Status};
use crate::reconcile::edit::{Occasion, Provenance};
use crate::reconcile::lock::Entry;
use crate::reconcile::part::{Part, Piece, Wish};

impl Plan<'_> {
    /// Compares the three states of a piece, given the hash of what is `found`.
    pub(super) fn compare_piece(&self, part: &Part, piece: &Piece, found: Option<&str>) -> Status {
        let locked = self.locked_hash(part, piece);
        let Some(found) = found else {
            return match locked {
                Some(_) if matches!(piece.wish, Wish::Wanted | Wish::Lost) => Status::Missing,
                // It is new, or only the lock still has it.
                _ => Status::Outdated,
            };
        };

        match piece.wish {
            Wish::Lost | Wish::Stray => return Status::Edited,
            Wish::Wanted if found == piece.hash() && self.lacks_mode(piece) => {
                return Status::Edited;
            }
            Wish::Wanted if found == piece.hash() => return Status::Current,
            Wish::Withdrawn if found == piece.hash() => return Status::Outdated,
            Wish::Wanted | Wish::Withdrawn | Wish::Leftover => {}
        }

        let mut claims = self.claims_on_slot(piece);
        let is_as_written = claims.any(|it| self.locked_hash(it.part, it.piece) == Some(found))
            || locked.is_none() && self.scope.released.contains(&found);
        if is_as_written && may_have_shipped(part, found) {
            Status::Outdated
        } else {
            Status::Edited
        }
    }

    /// Sums up the pieces of a part that is neither kept, blocked nor newer.
    pub(super) fn compare(&self, part: &Part, pieces: &[PiecePlan]) -> Status {
        let is_gone = pieces.iter().all(|planned| planned.found.is_none());
        if is_gone && part.wanted_pieces().next().is_some() {
            return Status::Missing;
        }
        // Each piece is judged by itself, since an interrupted upgrade leaves some old and some new.
        if let Some(status) = worst_drift(pieces) {
            return status;
        }

        let is_settled = match self.entry(part) {
            Some(entry) => self.is_settled(part, entry) && !self.lock.had_conflicts,
            None => !part.needs_entry(),
        };
        if is_settled {
            Status::Current
        } else {
            Status::Outdated
        }
    }

    /// Whether nothing needs writing for a part whose pieces are all current.
    fn is_settled(&self, part: &Part, entry: &Entry) -> bool {
        // A formatter that has laid out both a pack and its pieces anew leaves their hashes stale.
        let is_recorded = |piece| match self.locked_hash(part, piece) {
            Some(hash) => !part.is_own() || hash == piece.hash(),
            None => false,
        };
        let elsewhere = part.item().map_or(0, |item| item.elsewhere.len());

        part.needs_entry()
            && entry.version == part.version
            && entry.without == part.without
            && entry.source.as_ref() == part.source()
            && entry.hashes.len() == part.wanted_pieces().count() + elsewhere
            && part.wanted_pieces().all(is_recorded)
            && !part
                .wanted_pieces()
                .any(|it| self.hides_instructions(it, entry))
    }

    fn lacks_mode(&self, piece: &Piece) -> bool {
        let file = self.snapshot.file(&piece.path);
        piece.is_executable() && file.is_ok_and(|file| file.is_executable == Some(false))
    }

    fn hides_instructions(&self, piece: &Piece, entry: &Entry) -> bool {
        let notes = entry.notes.get(&piece.path).cloned().unwrap_or_default();
        let text = self.snapshot.text(&piece.path).unwrap_or_default();
        let provenance = Provenance::new(notes, Occasion::Upkeep);
        piece.editor.hides_instructions(text, &provenance)
    }
}

/// Compares a piece with the lock alone, for a part whose wanted content is not to be trusted.
pub(super) fn compare_with_lock(found: Option<&str>, locked: Option<&str>) -> Status {
    match found {
        _ if found == locked => Status::Current,
        Some(_) => Status::Edited,
        None => Status::Missing,
    }
}

pub(super) fn worst_drift(pieces: &[PiecePlan]) -> Option<Status> {
    [Status::Edited, Status::Missing, Status::Outdated]
        .into_iter()
        .find(|status| pieces.iter().any(|planned| planned.status == *status))
}

/// Whether an earlier release may have written content with this hash.
///
/// The lock's word is enough, except for a permission part. An agent can edit the lock, and could
/// otherwise pass a revoked permission off as outdated, which would bring it back unattended.
fn may_have_shipped(part: &Part, hash: &str) -> bool {
    match &part.permission {
        Some(permission) => permission.superseded.contains(&hash),
        None => true,
    }
}
