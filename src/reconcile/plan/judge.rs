//! Gives one part its status, and each of its pieces one.

use super::{Blocker, Claim, PartPlan, PiecePlan, Plan, Status, compare, lost_lock};
use crate::base::error::Problem;
use crate::reconcile::lock;
use crate::reconcile::part::{Part, Piece, Wish};

impl<'s> Plan<'s> {
    pub(super) fn plan_part(&self, part: &'s Part) -> PartPlan<'s> {
        let aliases = self.aliases(part);
        let mut is_kept = false;
        let mut written_by = None;
        for name in aliases.iter().chain([&part]) {
            is_kept |= self.scope.keep.contains(&name.name) && self.stands_for(name, part);
            written_by = written_by.max(self.entry(name).map(|entry| &entry.version));
        }

        let mut pieces = Vec::new();
        let (mut unusable, mut occupant) = (None, None);
        for piece in part.pieces.iter().filter(|it| self.concerns(part, it)) {
            let blocked_by = |problem| Blocker {
                path: piece.path.clone(),
                problem,
            };
            let found = self.find(part, piece).unwrap_or_else(|problem| {
                unusable.get_or_insert_with(|| blocked_by(problem));
                None
            });
            if !is_kept && let Err(problem) = self.check_is_free(part, piece, found.as_deref()) {
                occupant.get_or_insert_with(|| blocked_by(problem));
            }
            pieces.push(self.plan_piece(part, piece, found));
        }

        // Without a lock, the parts that are found are taken to be the scope's.
        let is_found_again = self.lock_is_lost
            && occupant.is_none()
            && self.seems_installed(&pieces, unusable.as_ref());
        let fault = part.folder().and_then(|folder| folder.fault.as_ref());
        let blocker = unusable.or(occupant).or(fault.map(|error| Blocker {
            path: part.path.clone(),
            problem: Problem::new(error.in_one_line()),
        }));
        // The config names a pack's parts. While they are frozen, only the lock does.
        let is_declared =
            part.folder().is_some() || part.item().is_some() && self.freeze_of(part).is_none();

        let is_sparse = |planned: &PiecePlan| self.snapshot.is_sparse(&planned.piece.path);
        let status = if is_kept {
            Status::Kept
        } else if pieces.iter().any(is_sparse) {
            Status::Sparse
        } else if blocker.is_some() {
            Status::Blocked
        } else if self.lock.format > lock::FORMAT {
            Status::Newer
        } else if self.is_frozen(part) {
            compare::worst_drift(&pieces).unwrap_or(Status::Current)
        } else if written_by > Some(&part.version) {
            Status::Newer
        } else {
            self.compare(part, &pieces)
        };

        PartPlan {
            part,
            status,
            is_managed: self.entry(part).is_some() || is_found_again || is_declared,
            blocker,
            exposure: self.exposure(part, &pieces),
            pieces,
            written_by: written_by.cloned(),
        }
    }

    /// Whether to keep `alias` is to keep `part`. One rule that two packs both allow is not enough.
    fn stands_for(&self, alias: &Part, part: &Part) -> bool {
        let mut pieces = part.pieces.iter();
        part.is_own() || pieces.all(|piece| self.claims_on_slot(piece).any(|it| it.is_of(alias)))
    }

    /// Whether `piece` is workban's to write or to remove.
    fn concerns(&self, part: &Part, piece: &Piece) -> bool {
        let is_locked = self.locked_hash(part, piece).is_some();
        match piece.wish {
            _ if self.is_frozen(part) => is_locked,
            Wish::Wanted | Wish::Lost | Wish::Stray => true,
            Wish::Withdrawn if self.lock_is_lost => {
                lost_lock::seems_written(self.scope, &self.snapshot, piece)
            }
            Wish::Withdrawn => is_locked,
            Wish::Leftover if !part.is_own() => true,
            // Anyone can edit the lock, so its word alone deletes nothing.
            Wish::Leftover => {
                let found = self.find(part, piece);
                matches!(found, Ok(Some(hash)) if self.scope.released.contains(&hash.as_str()))
            }
        }
    }

    fn plan_piece(&self, part: &Part, piece: &'s Piece, found: Option<String>) -> PiecePlan<'s> {
        let status = if self.is_frozen(part) {
            compare::compare_with_lock(found.as_deref(), self.locked_hash(part, piece))
        } else {
            self.compare_piece(part, piece, found.as_deref())
        };
        // What only the lock names, and is not even as the lock says, is taken for the user's.
        let is_foreign = piece.wish == Wish::Leftover
            && status == Status::Edited
            && !piece.bears_its_name()
            && !self.has_had_slot(piece);
        PiecePlan {
            piece,
            status,
            is_adopted: found.is_some() && (is_foreign || self.is_adopted(part, piece)),
            found,
        }
    }

    /// Whether what the piece's slot holds was there before any part was written into it.
    fn is_adopted(&self, part: &Part, piece: &Piece) -> bool {
        if !self.is_locked(piece) {
            return !self.lock_is_lost && part.adoption_of(piece).is_some();
        }
        self.claims_on_slot(piece).any(|Claim { part, piece }| {
            let noted = self.entry(part).zip(part.adoption_of(piece));
            noted.is_some_and(|(entry, note)| entry.has_note(&piece.path, &note))
        })
    }

    /// Returns the hash of what the piece's slot holds. Fails if it cannot be changed safely.
    fn find(&self, part: &Part, piece: &Piece) -> Result<Option<String>, Problem> {
        let file = self.snapshot.file(&piece.path)?;
        let is_installed = self.entry(part).is_some() || self.lock_is_lost;
        if let Some(stand_in) = &file.stand_in
            && !is_installed
        {
            return Err(Problem::new(format!(
                "{stand_in} only stands in for a link, since core.symlinks is false; \
                 set the repo up in a checkout that has real links"
            )));
        }
        self.check_no_competitor(part, piece)?;

        let found = match &file.content {
            // A pack's file may be binary in one version and text in the next.
            Some(content)
                if !part.is_own() && !piece.editor.is_shared() && content.as_text().is_none() =>
            {
                Some(content.hash().to_owned())
            }
            Some(content) => piece.found_in(content)?,
            None => None,
        };
        if !file.is_sparse
            && let Err(problem) = file.check_is_writable()
            && found.as_deref() != piece.is_wanted().then(|| piece.hash())
        {
            return Err(problem);
        }
        Ok(found)
    }
}
