//! Noticing that a piece's place is taken: by a file of the user's, or by another piece.

use super::{Claim, Plan};
use crate::base::error::Problem;
use crate::base::text::one_line;
use crate::reconcile::authorship::Authorship;
use crate::reconcile::part::{Origin, Part, Piece};
use crate::reconcile::scope::{Scope, ScopeKind};
use crate::reconcile::snapshot::Snapshot;

const MAX_QUOTED_BYTES: usize = 100;

impl Plan<'_> {
    /// Fails if writing `piece` would overwrite something of the user's, whose hash is `found`.
    pub(super) fn check_is_free(
        &self,
        part: &Part,
        piece: &Piece,
        found: Option<&str>,
    ) -> Result<(), Problem> {
        if !piece.is_wanted() || found == Some(piece.hash()) {
            return Ok(());
        }
        let is_locked = self.is_locked(piece);
        let Some(found) = found else {
            return if is_locked {
                Ok(())
            } else {
                self.check_no_namesake(part, piece)
            };
        };
        match part.origin {
            Origin::Own { .. } if !is_locked => self.check_is_workbans(part, piece),
            Origin::Item(_) if is_locked && self.is_users(part, piece, found) => {
                Err(Problem::new(format!(
                    "git ignores it, and workban has no record of writing what it holds in the place of {}; \
                 delete that if it is an old copy, or else move it away",
                    part.name
                )))
            }
            Origin::Item(_) if self.is_users(part, piece, found) => {
                let what = match piece.slot() {
                    "" => "this file".to_owned(),
                    slot => format!("`{}`", one_line(slot, MAX_QUOTED_BYTES)),
                };
                Err(Problem::new(format!(
                    "{what} is yours, and {} has other content for it; \
                     move yours away, or leave that item out with `skip`",
                    part.name
                )))
            }
            Origin::Own { .. } | Origin::Item(_) | Origin::Folder(_) => Ok(()),
        }
    }

    /// Whether what is `found` where a pack's piece belongs has never been a pack's.
    fn is_users(&self, part: &Part, piece: &Piece, found: &str) -> bool {
        if piece.bears_its_name() || self.locked_hash(part, piece) == Some(found) {
            return false;
        }
        if self.is_locked(piece) {
            // The lock is the team's, and says nothing of a file that git does not bring here.
            let rules = self.scope.ignore_rules.as_ref();
            return !self.has_had_slot(piece) && rules.is_some_and(|it| it.ignores(&piece.path));
        }
        // The slot may have been a pack's on another branch, so its content has to be too.
        !(self.has_had_content(piece, found) || self.lock_is_lost && self.has_had_slot(piece))
    }

    /// Fails if the piece's new file and one of the user's could not be checked out side by side.
    fn check_no_namesake(&self, part: &Part, piece: &Piece) -> Result<(), Problem> {
        if part.item().is_none() || self.scope.kind != ScopeKind::Repo {
            return Ok(());
        }
        let file = self.snapshot.real_path(&piece.path);
        let Some(namesake) = file.and_then(|it| self.namesakes.of(it)) else {
            return Ok(());
        };

        // An item that has been renamed takes its old files away.
        let mut known = self.snapshot.readable_files();
        if known.any(|it| it.real.starts_with(&namesake)) {
            return Ok(());
        }
        Err(Problem::new(format!(
            "your {} has the same name where case does not count; \
             rename yours, or leave {} out with `skip`",
            one_line(&self.scope.display(&namesake), MAX_QUOTED_BYTES),
            part.name
        )))
    }

    fn check_is_workbans(&self, part: &Part, piece: &Piece) -> Result<(), Problem> {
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

    /// Fails if another part wants other content in the piece's slot. The two would undo each other
    /// at every session start.
    pub(super) fn check_no_competitor(&self, part: &Part, piece: &Piece) -> Result<(), Problem> {
        let is_linked = self.snapshot.file(&piece.path)?.is_linked;
        for other in self.claims_on_file(&piece.path) {
            if !other.competes_with(piece) {
                continue;
            }
            if is_linked && other.piece.path != piece.path && other.part.is_own() == part.is_own() {
                let cause = format!("a link makes it the same file as {}", other.piece.path);
                return Err(Problem::new(cause));
            }
            if !part.is_own() && self.has_precedence(*other, part, piece) {
                return Err(Problem::new(format!(
                    "{} and {} have different content for it; leave one out with `skip`",
                    other.part.name, part.name
                )));
            }
        }
        Ok(())
    }

    /// Of two packs, the one that was there first stays. If both or neither were, both are blocked.
    fn has_precedence(&self, other: Claim, part: &Part, piece: &Piece) -> bool {
        let is_other_locked = self.locked_hash(other.part, other.piece).is_some();
        is_other_locked || !other.part.is_own() && self.locked_hash(part, piece).is_none()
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
