//! Noticing that a piece's place is taken: by a file of the user's, or by another piece.

use super::Plan;
use crate::base::error::Problem;
use crate::reconcile::authorship::Authorship;
use crate::reconcile::part::{Part, Piece};
use crate::reconcile::scope::Scope;
use crate::reconcile::snapshot::Snapshot;

impl Plan<'_> {
    /// Fails if writing `piece` would overwrite a file of the user's.
    pub(super) fn check_is_free(&self, part: &Part, piece: &Piece) -> Result<(), Problem> {
        if !piece.is_wanted() || self.is_locked(piece) {
            return Ok(());
        }

        match authorship(self.scope, &self.snapshot, piece) {
            None | Some(Authorship::Workban) => Ok(()),
            // The lock that is lost has known it.
            Some(Authorship::Edited) if self.lock_is_lost => Ok(()),
            Some(Authorship::Edited | Authorship::User) => Err(Problem::new(format!(
                "this file is not workban's; move it away, or pass `--skip {}` to `init`",
                part.name
            ))),
        }
    }

    /// Fails if a link makes two parts want different things of one slot. They would undo each
    /// other at every session start.
    pub(super) fn check_no_competitor(&self, piece: &Piece) -> Result<(), Problem> {
        if !self.snapshot.file(&piece.path)?.is_linked {
            return Ok(());
        }

        for other in self.claims_on_file(&piece.path) {
            if other.piece.path != piece.path && other.competes_with(piece) {
                let cause = format!("a link makes it the same file as {}", other.piece.path);
                return Err(Problem::new(cause));
            }
        }
        Ok(())
    }
}

/// Says who wrote a file that a piece fills whole. Returns `None` for any other, or if it is absent.
pub(super) fn authorship(scope: &Scope, snapshot: &Snapshot, piece: &Piece) -> Option<Authorship> {
    if piece.editor.is_shared() {
        return None;
    }
    let meaning = piece.editor.found(snapshot.text(&piece.path)?).ok()??;
    Some(Authorship::of(&meaning, piece, scope.released))
}
