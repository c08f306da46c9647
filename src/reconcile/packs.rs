//! Adding, updating and removing packs. Each is all or nothing.

use super::draft::{ConfigEdit, Draft};
use super::plan::{PartPlan, Plan, Status};
use super::policy::{Decision, Hold};
use super::run::{self, Decided, Mode, Report};
use super::scope::Scope;
use super::terms::Terms;
use super::{messages, part};
use crate::base::error::{Error, Result};

pub struct PackRequest<'a> {
    /// The packs whose parts are to become as the scope wants them.
    pub packs: &'a [String],
    /// The command, for messages.
    pub command: &'a str,
    pub edit_config: ConfigEdit<'a>,
}

/// Rewrites the parts of the request's packs, and the config. If one is held back, it writes nothing.
pub fn change_packs<'s>(
    scope: &'s Scope,
    request: &PackRequest,
    terms: &Terms,
    mode: Mode,
) -> Result<Report<'s>> {
    run::run(scope, mode, |plan| decide(plan, request, terms))
}

fn decide(plan: &Plan, request: &PackRequest, terms: &Terms) -> Result<Decided> {
    let scope = plan.scope;
    plan.check_lock_is_writable()?;
    if let Some(freeze) = &scope.frozen_by {
        return Err(messages::frozen(freeze));
    }
    if plan.lock_is_damaged() {
        return Err(messages::damaged_lock(scope));
    }

    let is_requested = |it: &&PartPlan| {
        request
            .packs
            .iter()
            .any(|name| it.part.pack() == Some(name))
    };
    let (requested, mut others): (Vec<_>, Vec<_>) = plan.parts.iter().partition(is_requested);
    others.retain(|planned| follows(planned, &requested));
    messages::refuse_if_blocked(scope, &requested, request.command)?;
    if requested.iter().any(|it| it.status == Status::Sparse) {
        let sparse = requested.iter().filter(|it| it.status == Status::Sparse);
        return Err(messages::sparse(&sparse.copied().collect::<Vec<_>>()));
    }
    terms.seek_consent(plan, requested.iter().chain(&others).copied())?;

    let mut draft = Draft::new(plan);
    for planned in requested {
        match terms.decide(plan, planned) {
            Decision::RepairAndHint(Hold::NoConsent) => {
                let error = Error::refused("nothing was written, since nobody has agreed to this");
                return Err(error.hint("to agree, run the command on a terminal or with `--yes`"));
            }
            Decision::Hint(hold) => return Err(messages::held_back(scope, &hold, &[planned])),
            // The team's own version stays, and is no longer workban's concern.
            _ if planned.status == Status::Kept && planned.part.is_leaving() => {
                draft.forget(planned);
            }
            _ if planned.part.is_leaving() => draft.remove(planned)?,
            // It has been compared with the lock alone, so its status says nothing.
            _ if let Some(freeze) = plan.freeze_of(planned.part) => {
                return Err(messages::frozen(freeze));
            }
            // This changes no file, and brings the hashes of a run that was killed up to date.
            _ if planned.status == Status::Current => draft.rewrite(planned)?,
            decision => draft.carry_out(planned, &decision)?,
        }
    }

    for planned in &others {
        draft.carry_out(planned, &terms.decide(plan, planned))?;
    }

    if let Some(config_file) = scope
        .config_file
        .as_ref()
        .or(scope.user_config_file.as_ref())
    {
        draft.edit_config(config_file, request.edit_config)?;
    }
    let mut changes = draft.finish()?;
    changes.is_all_or_nothing = true;

    let held_back = run::held_back(plan, |planned| {
        let is_other = others.iter().any(|it| it.part.name == planned.part.name);
        if is_other {
            terms.decide(plan, planned)
        } else {
            Decision::Leave
        }
    });
    Ok(Decided { changes, held_back })
}

/// Whether a part has to change because the `requested` ones come, go or change.
fn follows(planned: &PartPlan, requested: &[&PartPlan]) -> bool {
    let is_new = planned.status == Status::Missing && planned.written_by.is_none();
    let item_of =
        |planned: &PartPlan| part::split_name(&planned.part.name).map(|it| it.1.to_owned());
    planned
        .part
        .item()
        .is_some_and(|item| item.depends_on_others)
        && (planned.status == Status::Outdated || is_new)
        && requested.iter().any(|it| item_of(it) == item_of(planned))
}
