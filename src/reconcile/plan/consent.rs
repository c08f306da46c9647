//! What writing a pack's part would mean to this user: a repair, or something that they have not had.

use super::{PartPlan, PiecePlan, Plan, Status};
use crate::reconcile::changes::Changes;
use crate::reconcile::in_place::{InPlace, Place};
use crate::reconcile::part::{Piece, Wish};
use crate::reconcile::scope::ScopeKind;

/// What it takes to make one piece as it is wanted. A later one asks for more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// Nothing, or writing what the user has had there, or a rule.
    #[default]
    Repair,
    /// Granting again what someone has revoked.
    Regrant,
    /// Removing an item that the user has had there.
    Removal,
    /// Changing an item to what the user has not had there, or removing something on the lock's word alone.
    Introduction,
}

impl Plan<'_> {
    /// Returns the furthest step that one of the part's pieces needs.
    pub fn step_for(&self, planned: &PartPlan) -> Step {
        let steps = planned
            .pieces
            .iter()
            .map(|it| self.step_for_piece(planned, it));
        steps.max().unwrap_or_default()
    }

    pub(in crate::reconcile) fn step_for_piece(
        &self,
        part: &PartPlan,
        planned: &PiecePlan,
    ) -> Step {
        let piece = planned.piece;
        let (Some(item), Some(place)) = (part.part.item(), self.place_of(piece)) else {
            return Step::Repair;
        };
        if planned.status == Status::Current {
            return Step::Repair;
        }
        let is_plain_rule = item.is_rule && !item.is_leaving && self.stays_a_rule(piece, &place);

        if !piece.is_wanted() {
            let is_known = || piece.bears_its_name() || self.in_place().knows(&place);
            return match &planned.found {
                None => Step::Repair,
                Some(_) if planned.is_adopted => Step::Removal,
                Some(_) if piece.wish == Wish::Leftover && !is_known() => Step::Introduction,
                Some(_) if is_plain_rule => Step::Repair,
                // Less of an item is a change too, as when a `deny` goes.
                Some(_) if !item.is_rule && part.part.wanted_pieces().next().is_some() => {
                    Step::Introduction
                }
                Some(_) => Step::Removal,
            };
        }

        if is_plain_rule {
            Step::Repair
        } else if !self.in_place().has(&place, piece.hash()) {
            Step::Introduction
        } else if piece.grants {
            Step::Regrant
        } else {
            Step::Repair
        }
    }

    /// Through a link that an agent has made, a rule could land where a client reads it as a skill
    /// or a command. Only the user makes links in the home.
    fn stays_a_rule(&self, piece: &Piece, place: &Place) -> bool {
        let is_linked = self.snapshot.file(&piece.path).is_ok_and(|it| it.is_linked);
        !is_linked
            || self.scope.kind == ScopeKind::User
            || piece.bears_its_name() && self.in_place().knows(place)
    }

    /// Whether the user has had some piece of a pack in this one's slot.
    pub(super) fn has_had_slot(&self, piece: &Piece) -> bool {
        self.place_of(piece)
            .is_some_and(|place| self.in_place().knows(&place))
    }

    /// Whether the slot holds what the user has last had there.
    pub(in crate::reconcile) fn has_had(&self, planned: &PiecePlan) -> bool {
        let found = planned.found.as_ref();
        found.is_some_and(|hash| self.has_had_content(planned.piece, hash))
    }

    pub(super) fn has_had_content(&self, piece: &Piece, hash: &str) -> bool {
        let place = self.place_of(piece);
        place.is_some_and(|place| self.in_place().has(&place, hash))
    }

    /// Brings the record of what is in place up to date, after `changes` have been written.
    pub(in crate::reconcile) fn note_what_is_in_place(&self, changes: &Changes) {
        let Some(file) = &self.scope.in_place_file else {
            return;
        };

        let mut now = InPlace::default();
        for planned in self.parts.iter().filter(|it| it.part.item().is_some()) {
            for PiecePlan { piece, found, .. } in &planned.pieces {
                let Some(place) = self.place_of(piece) else {
                    continue;
                };
                let is_done = changes.has_done(planned.part, piece);
                if piece.is_wanted() && (is_done || found.as_deref() == Some(piece.hash())) {
                    now.note(place, piece.hash());
                } else if !is_done && (piece.is_wanted() || found.is_some()) {
                    now.keep_from(self.in_place(), place);
                }
            }
        }

        // Without the record nothing is introduced, so a failure costs only a later repair.
        if now != *self.in_place()
            && let Err(error) = now.write(file)
        {
            log::warn!("the packs' pieces are not noted: {}", error.in_one_line());
        }
    }

    fn in_place(&self) -> &InPlace {
        let file = self.scope.in_place_file.as_deref();
        self.in_place
            .get_or_init(|| file.map(InPlace::read).unwrap_or_default())
    }

    fn place_of(&self, piece: &Piece) -> Option<Place> {
        let real = self.snapshot.real_path(&piece.path)?;
        Some(Place::new(real, piece.slot()))
    }
}
