//! Which parts a scope has if its lock is lost.

use super::occupied::authorship;
use super::{Blocker, PiecePlan, Plan};
use crate::reconcile::authorship::Authorship;
use crate::reconcile::part::{Part, Piece};
use crate::reconcile::scope::Scope;
use crate::reconcile::snapshot::Snapshot;

/// Whether workban was set up in the scope, as far as that shows without a lock.
pub(super) fn seems_set_up(scope: &Scope, snapshot: &Snapshot) -> bool {
    if snapshot.is_sparse(&scope.lock_file) {
        return false;
    }
    if let Some(config_file) = &scope.config_file {
        return !snapshot.is_absent(config_file);
    }

    // People often bring their dotfiles to a new machine without the lock. A permission alone is no
    // sign of that, since they may have granted it themselves.
    let parts = scope
        .parts
        .iter()
        .filter(|part| part.is_own() && part.permission.is_none());
    let mut pieces = parts.flat_map(Part::wanted_pieces);
    pieces.any(|piece| seems_written(scope, snapshot, piece))
}

/// Whether the piece's slot holds something that workban may have written.
pub(super) fn seems_written(scope: &Scope, snapshot: &Snapshot, piece: &Piece) -> bool {
    let found = snapshot.text(&piece.path).map(|it| piece.editor.found(it));
    matches!(found, Some(Ok(Some(_))))
        && authorship(scope, snapshot, piece) != Some(Authorship::User)
}

impl Plan<'_> {
    pub(super) fn seems_installed(&self, pieces: &[PiecePlan], blocker: Option<&Blocker>) -> bool {
        let Some(blocker) = blocker else {
            return pieces.iter().any(|planned| planned.found.is_some());
        };
        // A blocked file cannot be parsed, so the name in its text is the only sign.
        let text = self.snapshot.text(&blocker.path);
        text.is_some_and(|text| text.contains("workban"))
    }

    /// Settles the parts of which the files say too little, by their agents' other parts.
    ///
    /// A shared file says nothing about whom it was written for. It goes to the agents that also
    /// have a part of their own. If none has, the first of its names keeps it from being orphaned.
    /// Those agents also get the parts that have no piece now, unless these would grant something.
    pub(super) fn settle_unproven_parts(&mut self) {
        let mut proven_agents = Vec::new();
        for planned in self.active() {
            if self.aliases(planned.part).is_empty() {
                proven_agents.extend(planned.part.agent());
            }
        }

        for index in (0..self.parts.len()).rev() {
            let part = self.parts[index].part;
            let Some(agent) = part.agent() else {
                continue;
            };
            if proven_agents.contains(&agent) {
                if self.parts[index].pieces.is_empty() && part.permission.is_none() {
                    self.parts[index].is_managed = true;
                }
                continue;
            }

            let aliases = self.aliases(part);
            let has_other_owner = self
                .active()
                .any(|other| aliases.iter().any(|alias| alias.name == other.part.name));
            if has_other_owner {
                self.parts[index].is_managed = false;
            }
        }
    }
}
