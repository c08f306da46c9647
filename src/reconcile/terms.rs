//! What the commands that write share: the version policy, and the user's consent.

use std::cell::OnceCell;

use super::part::Wish;
use super::plan::{PartPlan, Plan, Step};
use super::policy::{self, Decision, Hold, Standing, Versions};
use crate::base::error::Result;

/// Shows the parts that a run would introduce, and says whether the user agrees.
pub type Ask<'a> = &'a dyn Fn(&[&PartPlan]) -> Result<bool>;

/// The terms on which a command may rewrite parts.
pub struct Terms<'a> {
    versions: &'a Versions,
    force: bool,
    ask: Ask<'a>,
    /// A run plans several times, and asks once. What it would write is fixed in its scope.
    /// This holds `None` if there was nothing to ask.
    answer: OnceCell<Option<bool>>,
}

impl<'a> Terms<'a> {
    /// `force` overrules newer versions.
    pub fn new(versions: &'a Versions, force: bool, ask: Ask<'a>) -> Self {
        Self {
            versions,
            force,
            ask,
            answer: OnceCell::new(),
        }
    }

    /// Asks about those of `parts` that would be introduced, unless the user has been asked.
    pub(super) fn seek_consent<'p>(
        &self,
        plan: &Plan,
        parts: impl Iterator<Item = &'p PartPlan<'p>>,
    ) -> Result<()> {
        if self.answer.get().is_some() {
            return Ok(());
        }
        let lacks_consent = |it: &&PartPlan| self.decide(plan, it).hold() == Some(&Hold::NoConsent);
        let new: Vec<&PartPlan> = parts.filter(lacks_consent).collect();

        // What turns up only in a later plan has not been shown.
        let answer = (!new.is_empty()).then(|| (self.ask)(&new)).transpose()?;
        self.answer.get_or_init(|| answer);
        Ok(())
    }

    pub(super) fn decide(&self, plan: &Plan, planned: &PartPlan) -> Decision {
        let standing = Standing::of(plan, planned);
        let answer = self.answer.get().copied().flatten();
        let lacks_consent = match standing.step() {
            Step::Introduction => answer != Some(true),
            // What was refused may have been meant to replace it, as when a pack is renamed.
            Step::Removal => answer == Some(false) && lifts_a_limit(planned),
            Step::Repair | Step::Regrant => false,
        };
        match policy::on_request(standing, self.force, self.versions) {
            Decision::Rewrite if lacks_consent => Decision::RepairAndHint(Hold::NoConsent),
            decision => decision,
        }
    }
}

/// Whether hooks or permissions would go that no command has named, and that only the lock still has.
fn lifts_a_limit(planned: &PartPlan) -> bool {
    planned.part.item().is_some_and(|item| item.restrains)
        && planned
            .pieces
            .iter()
            .any(|it| it.piece.wish == Wish::Leftover)
}
