//! What the commands that write share: the version policy, and the user's consent.

use std::cell::OnceCell;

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
    has_consent: OnceCell<bool>,
}

impl<'a> Terms<'a> {
    /// `force` overrules newer versions.
    pub fn new(versions: &'a Versions, force: bool, ask: Ask<'a>) -> Self {
        Self {
            versions,
            force,
            ask,
            has_consent: OnceCell::new(),
        }
    }

    /// Asks about those of `parts` that would be introduced, unless the user has been asked.
    pub(super) fn seek_consent<'p>(
        &self,
        plan: &Plan,
        parts: impl Iterator<Item = &'p PartPlan<'p>>,
    ) -> Result<()> {
        if self.has_consent.get().is_some() {
            return Ok(());
        }
        let lacks_consent = |it: &&PartPlan| self.decide(plan, it).hold() == Some(&Hold::NoConsent);
        let new: Vec<&PartPlan> = parts.filter(lacks_consent).collect();

        // What turns up only in a later plan has not been shown.
        let has_consent = !new.is_empty() && (self.ask)(&new)?;
        self.has_consent.get_or_init(|| has_consent);
        Ok(())
    }

    pub(super) fn decide(&self, plan: &Plan, planned: &PartPlan) -> Decision {
        let standing = Standing::of(plan, planned);
        let is_new = standing.step() == Step::Introduction;
        match policy::on_request(standing, self.force, self.versions) {
            Decision::Rewrite if is_new && self.has_consent.get() != Some(&true) => {
                Decision::RepairAndHint(Hold::NoConsent)
            }
            decision => decision,
        }
    }
}
