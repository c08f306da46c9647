//! Taking parts out of a scope again.

use super::changes::Changes;
use super::draft::{ConfigEdit, Draft};
use super::messages;
use super::plan::{PartPlan, Plan, Status};
use super::run::{self, Decided, Mode, Report};
use super::scope::Scope;
use crate::base::error::Result;

/// Removes the parts in `names`. If one of them is blocked, it writes nothing.
///
/// Without any name it removes the config, the lock, and every part that is not kept. A
/// part that a sparse checkout leaves out stays in either case. The user's own config stays too,
/// and only gets `edit_user_config`.
pub fn uninstall<'s>(
    scope: &'s Scope,
    names: &[String],
    edit_user_config: ConfigEdit,
    mode: Mode,
) -> Result<Report<'s>> {
    run::run(scope, mode, |plan| {
        Ok(Decided {
            changes: changes(plan, names, edit_user_config)?,
            held_back: Vec::new(),
        })
    })
}

fn changes(plan: &Plan, names: &[String], edit_user_config: ConfigEdit) -> Result<Changes> {
    let removes_everything = names.is_empty();
    let mut to_remove: Vec<&PartPlan> = plan.parts.iter().collect();
    to_remove.retain(|planned| planned.is_managed);
    if removes_everything {
        to_remove.retain(|planned| planned.status != Status::Kept);
    } else {
        to_remove.retain(|planned| names.contains(&planned.part.name));
    }
    to_remove.retain(|planned| planned.status != Status::Sparse);
    messages::refuse_if_blocked(plan.scope, &to_remove, "uninstall")?;

    let mut draft = Draft::new(plan);
    for planned in to_remove {
        draft.remove(planned)?;
    }

    if removes_everything {
        if let Some(config_file) = &plan.scope.user_config_file {
            draft.edit_config(config_file, edit_user_config)?;
        }
        draft.finish_and_leave()
    } else {
        draft.finish()
    }
}
