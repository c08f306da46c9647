//! The sentences about a plan that the commands, `doctor` and the session hook share.

use std::collections::BTreeSet;

use super::changes::Changes;
use super::part::Freeze;
use super::plan::{PartPlan, Plan, Status};
use super::policy::Hold;
use super::scope::Scope;
use crate::VERSION;
use crate::base::config::user::USER_CONFIG_FILE;
use crate::base::error::{Error, Result};
use crate::base::text::{self, one_line};

/// Names and versions from a config or a lock are cut to this length, since anyone can edit those.
const MAX_QUOTED_BYTES: usize = 40;

/// Names the files of `parts`, why they were not rewritten, and the command that resolves it.
pub fn held_back(scope: &Scope, hold: &Hold, parts: &[&PartPlan]) -> Error {
    let sync = scope.command("sync");
    let run_sync = format!("run `{sync}`");
    let restore_or_drop = format!(
        "the user can restore it with `{sync}`, or {}",
        how_to_drop(scope, parts)
    );

    let (reason, hint) = match hold {
        Hold::Blocked => return blocked(scope, parts),
        Hold::PartIsNewer => return newer(scope, parts),
        Hold::Frozen(freeze) => (freeze.reason.clone(), freeze.hint.clone()),
        Hold::Removal => {
            let names = part_names(parts);
            let message = format!("{names}: no longer in a pack, and not removed unattended");
            return Error::refused(message).hint(format!("the user can remove that with `{sync}`"));
        }
        Hold::NoConsent => {
            let names = part_names(parts);
            let message =
                format!("{names}: new or changed, and not written without the user's consent");
            return Error::refused(message).hint(format!(
                "the user can review that with `{sync}` on a terminal, or agree with `{sync} --yes`"
            ));
        }
        Hold::AutoUpdateOff => ("auto_update is off".to_owned(), run_sync),
        Hold::ServerIsNewer(server) => (
            format!("the server runs {server}, and this workban is {VERSION}"),
            format!(
                "run `workban update`, then `{sync}`; `{sync} --force` repairs with this version"
            ),
        ),
        Hold::ServerUnknown => ("the server's version is unknown".to_owned(), run_sync),
        Hold::LockIsLost => (format!("{} is missing", scope.lock_file), run_sync),
        Hold::GitOperation(operation) => (
            format!("a {operation} is under way"),
            format!("finish it, then {run_sync}"),
        ),
        Hold::ModulesChanged => (
            "`modules` has changed, and a session start turns none on or off".to_owned(),
            format!("the user can apply that with `{sync}`"),
        ),
        Hold::PermissionChanged => (
            "a permission that was revoked or changed never returns unattended".to_owned(),
            restore_or_drop,
        ),
        Hold::ChangedByUser => (
            "a change in the user's home is never undone unattended".to_owned(),
            restore_or_drop,
        ),
    };

    let files = text::listed(&file_list(parts));
    Error::refused(format!("{files}: drifted and not repaired, since {reason}")).hint(hint)
}

pub fn frozen(freeze: &Freeze) -> Error {
    Error::refused(format!("no part is written, since {}", freeze.reason)).hint(&freeze.hint)
}

pub fn blocked(scope: &Scope, parts: &[&PartPlan]) -> Error {
    let hint = format!("mend it by hand, then run `{}`", scope.command("sync"));
    Error::new(file_list(parts).join("; ")).hint(hint)
}

pub fn newer(scope: &Scope, parts: &[&PartPlan]) -> Error {
    let files = text::listed(&file_list(parts));
    let versions = parts.iter().map(|planned| planned.written_by.as_ref());
    let writer = match versions.max().flatten() {
        Some(version) => one_line(&version.to_string(), MAX_QUOTED_BYTES),
        None => String::new(),
    };
    Error::new(format!(
        "{files}: written by workban {writer}, so this workban {VERSION} cannot judge that"
    ))
    .hint(format!(
        "run `workban update`, or `{} --force` to downgrade",
        scope.command("sync")
    ))
}

pub fn damaged_lock(scope: &Scope) -> Error {
    let lock_file = &scope.lock_file;
    Error::new(format!("{lock_file} is missing or has merge conflicts"))
        .hint(format!("run `{}`", scope.command("sync")))
}

/// Says that a command has passed over `parts`, since a sparse checkout leaves them out.
pub fn sparse(parts: &[&PartPlan]) -> Error {
    let files = text::listed(&file_list(parts));
    Error::new(format!(
        "a sparse checkout leaves out {files}, so that stays as it is"
    ))
    .hint("bring it in with `git sparse-checkout add`, then run the command again")
}

pub fn ignored_by_git(paths: &[&str]) -> Error {
    let list = paths.join(", ");
    Error::new(format!(
        "git ignores {list}, so other clones and worktrees go without"
    ))
    .hint(format!("run `git add --force {}`", paths.join(" ")))
}

/// Fails, with the cause for each file, if one of `parts` is blocked.
pub fn refuse_if_blocked(scope: &Scope, parts: &[&PartPlan], command: &str) -> Result<()> {
    let mut blocked = parts.to_vec();
    blocked.retain(|planned| planned.status == Status::Blocked);
    if blocked.is_empty() {
        return Ok(());
    }

    // The indent puts each cause below the first, which follows the label "error: ".
    let causes = file_list(&blocked).join("\n       ");
    Err(Error::invalid(causes).hint(nothing_was_written(scope, command)))
}

pub fn nothing_was_written(scope: &Scope, command: &str) -> String {
    let command = scope.command(command);
    format!("nothing was written; mend that, then run `{command}` again")
}

/// Lists the path of each part, or for a blocked one the file and its fault.
fn file_list(parts: &[&PartPlan]) -> Vec<String> {
    let mut files = Vec::new();
    for planned in parts {
        match &planned.blocker {
            Some(blocker) => files.push(blocker.describe()),
            None => files.extend(planned.paths_to_name().into_iter().map(str::to_owned)),
        }
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(file.clone()));
    files
}

fn part_names(parts: &[&PartPlan]) -> String {
    let names: Vec<&str> = parts.iter().map(|it| it.part.name.as_str()).collect();
    text::listed(&names)
}

fn how_to_drop(scope: &Scope, parts: &[&PartPlan]) -> String {
    if parts.iter().any(|planned| !planned.part.is_own()) {
        return format!("name {} under `keep`", part_names(parts));
    }
    let mut command = scope.command("uninstall");
    for planned in parts {
        command.push_str(" --part ");
        command.push_str(&planned.part.name);
    }
    format!("drop it with `{command}`")
}

/// Says which handlers a client will not run after the changes, until the user approves them.
pub fn approvals(changes: &Changes) -> Vec<String> {
    let mut lines = Vec::new();
    for needed in &changes.approvals {
        let client = needed.approval.agent_title;
        let file = &needed.path;
        let place = needed.approval.given_in;

        if needed.handlers.own {
            lines.push(format!(
                "{client} will not run new or changed workban entries in {file} \
                 until they are approved in {place}"
            ));
        }
        for event in &needed.handlers.shifted {
            let event = one_line(event, MAX_QUOTED_BYTES);
            lines.push(format!(
                "another {event} hook in {file} had to move, \
                 and {client} will not run it until it is approved in {place}"
            ));
        }
    }
    // Several parts can change one file.
    lines.dedup();
    lines
}

/// Says what is wrong with the lock or with `keep`, without being drift.
pub fn warnings(plan: &Plan) -> Vec<String> {
    let mut lines = Vec::new();
    if let Err(error) = plan.check_lock_is_writable() {
        lines.push(error.in_one_line());
    }
    lines.extend(unknown_kept_parts(plan.scope));
    lines.extend(unknown_locked_parts(plan));
    lines
}

fn unknown_kept_parts(scope: &Scope) -> Vec<String> {
    let mut lines = Vec::new();
    for kept in &scope.keep {
        if scope.knows(kept) {
            continue;
        }
        let nearest =
            text::nearest(kept, scope.known_names.iter().map(String::as_str)).unwrap_or_default();
        lines.push(format!(
            "{}: `keep` names no part `{}`; did you mean `{nearest}`?",
            scope.config_file.as_deref().unwrap_or(USER_CONFIG_FILE),
            one_line(kept, MAX_QUOTED_BYTES)
        ));
    }
    lines
}

/// Names the parts in the lock that only a newer release knows.
pub fn unknown_locked_parts(plan: &Plan) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, entry) in &plan.lock.entries {
        if plan.scope.knows(name) {
            continue;
        }
        lines.push(format!(
            "{} has a part `{}` from workban {} that this workban {VERSION} does not know",
            plan.scope.lock_file,
            one_line(name, MAX_QUOTED_BYTES),
            one_line(&entry.version.to_string(), MAX_QUOTED_BYTES)
        ));
    }
    lines
}
