//! The executor: it writes a set of changes, each file whole or not at all.

use std::fs;
use std::path::PathBuf;

use super::backups::Backups;
use super::changes::{Changes, FileChange};
use super::content::Content;
use super::plan::Plan;
use crate::base::error::{IoContext, Result};
use crate::base::fs::replace::{self, Replaced};
use crate::base::fs::{Access, staging_path};

/// How far the changes were written.
pub enum Applied {
    All,
    /// Someone else saved this file after it was read. It and the files after it are untouched.
    UpTo(String),
}

/// Writes the changes. The caller must hold the scope's run lock.
///
/// The order of the writes lets the next run finish the job, wherever this one is killed.
pub fn apply(plan: &Plan, changes: &Changes, backups: &mut Backups) -> Result<Applied> {
    for leftover in leftovers(plan) {
        let _ = fs::remove_file(leftover);
    }

    let mut to_save: Vec<&FileChange> = changes.files.iter().collect();
    to_save.retain(|change| change.needs_backup || changes.backs_up_every_file);
    backups.save(&to_save)?;

    let lock_file = &plan.scope.lock_file;
    let mut lock = plan.snapshot.content(lock_file);
    if let Some(preliminary) = &changes.preliminary_lock {
        if !write(preliminary, lock, backups)? {
            return Ok(Applied::UpTo(changes.files[0].path.clone()));
        }
        lock = preliminary.after.as_ref();
    }

    let mut lock_change = None;
    for change in &changes.files {
        if change.path == *lock_file {
            lock_change = Some(change);
        } else if !write(change, change.before.as_ref(), backups)? {
            return Ok(Applied::UpTo(change.path.clone()));
        }
    }

    for directory in &changes.emptied_dirs {
        // This fails, as it should, unless the directory is empty.
        let _ = fs::remove_dir(directory);
    }

    if let Some(change) = lock_change
        && change.after.as_ref() != lock
        && !write(change, lock, backups)?
    {
        return Ok(Applied::UpTo(change.path.clone()));
    }

    for restored in &changes.restored {
        plan.scope
            .state_dir
            .prepare_file(&restored.receipt.to_string_lossy())?;
    }
    Ok(Applied::All)
}

/// Returns the temporary files that a killed run has left behind.
pub fn leftovers(plan: &Plan) -> Vec<PathBuf> {
    let mut leftovers = Vec::new();
    for file in plan.snapshot.readable_files() {
        let staging = staging_path(&file.real);
        if staging.is_file() {
            leftovers.push(staging);
        }
    }
    leftovers
}

/// Makes one change, if the file still has the `expected` content. Returns whether it had.
///
/// Editors and clients do not take workban's lock, so they may have saved since it was read.
fn write(change: &FileChange, expected: Option<&Content>, backups: &mut Backups) -> Result<bool> {
    let path = &change.real;
    if change.after.is_some()
        && let Some(directory) = path.parent()
    {
        fs::create_dir_all(directory).cannot("create", directory)?;
    }

    let expected = expected.map(Content::bytes);
    let after = change.after.as_ref().map(Content::bytes);
    match replace::if_unchanged(path, expected, after, Access::Keep)? {
        Replaced::Done => Ok(true),
        Replaced::ChangedMeanwhile => Ok(false),
        Replaced::Impossible => {
            // A write in place can be cut short, so the old content is saved first.
            backups.save(&[change])?;
            let after = after.unwrap_or_default();
            replace::in_place_if_unchanged(path, expected.unwrap_or_default(), after)
        }
    }
}
