//! The executor: it writes a set of changes, each file whole or not at all.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::backups::Backups;
use super::changes::{Changes, FileChange, LeavingFolder};
use super::edit::content::Content;
use super::plan::Plan;
use crate::base::error::{IoContext, Result};
use crate::base::fs::replace::{self, Manner, Replaced};
use crate::base::fs::{Access, staging_path};

/// How far the changes were written.
pub enum Applied {
    All,
    /// Someone else saved this file after it was read. It and the files after it are untouched, and
    /// so are the others if the changes are all or nothing.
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
    to_save.retain(|it| it.needs_backup || changes.backs_up_every_file && !it.is_reproducible);
    backups.save(&to_save)?;

    let mut written = Vec::new();
    let applied = write_files(plan, changes, backups, &mut written);
    if changes.is_all_or_nothing && !matches!(applied, Ok(Applied::All)) {
        undo(plan, &written);
    }
    if let Applied::UpTo(path) = applied? {
        return Ok(Applied::UpTo(path));
    }

    for folder in &changes.leaving_folders {
        take_away(plan, folder, backups)?;
    }
    for restored in &changes.restored {
        plan.scope
            .state_dir
            .prepare_file(&restored.receipt.to_string_lossy())?;
    }
    Ok(Applied::All)
}

/// Adds each change that it has made to `written`, with the content that it has replaced.
fn write_files<'c>(
    plan: &'c Plan,
    changes: &'c Changes,
    backups: &mut Backups,
    written: &mut Vec<(&'c FileChange, Option<&'c Content>)>,
) -> Result<Applied> {
    let mut folders = HashSet::new();
    let mut write = |change: &'c FileChange, expected: Option<&'c Content>| -> Result<bool> {
        if let (Some(_), Some(folder)) = (&change.after, change.real.parent())
            && folders.insert(folder)
        {
            fs::create_dir_all(folder).cannot("create", folder)?;
        }
        // This comes first, so that the folders are also taken back if the write fails.
        written.push((change, expected));
        write_file(change, expected, backups)
    };

    let lock_file = &plan.scope.lock_file;
    let mut lock = plan.snapshot.content(lock_file);
    if let Some(preliminary) = &changes.preliminary_lock {
        if !write(preliminary, lock)? {
            return Ok(Applied::UpTo(changes.files[0].path.clone()));
        }
        lock = preliminary.after.as_ref();
    }

    let mut lock_change = None;
    for change in &changes.files {
        if change.path == *lock_file {
            lock_change = Some(change);
        } else if !write(change, change.before.as_ref())? {
            return Ok(Applied::UpTo(change.path.clone()));
        }
    }

    for directory in &changes.emptied_dirs {
        // This fails, as it should, unless the directory is empty.
        let _ = fs::remove_dir(directory);
    }

    if let Some(change) = lock_change
        && change.after.as_ref() != lock
        && !write(change, lock)?
    {
        return Ok(Applied::UpTo(change.path.clone()));
    }
    Ok(Applied::All)
}

/// Puts back what the `written` changes have replaced, unless someone has saved the file since.
///
/// The lock comes last, and only if all else is back. Otherwise the next run needs what it records.
fn undo(plan: &Plan, written: &[(&FileChange, Option<&Content>)]) {
    let mut is_all_back = true;
    for (change, before) in written.iter().rev() {
        if change.path == plan.scope.lock_file && !is_all_back {
            continue;
        }
        let (Some(folder), path) = (change.real.parent(), &change.real) else {
            continue;
        };
        if before.is_some() {
            let _ = fs::create_dir_all(folder);
        }

        let was_executable = plan.snapshot.file(&change.path).map(|it| it.is_executable);
        let manner = Manner {
            access: access(was_executable == Ok(Some(true))),
            is_synced: !change.is_reproducible,
        };
        let [after, before] = [change.after.as_ref(), *before].map(|it| it.map(Content::bytes));
        is_all_back &= replace::if_unchanged(path, after, before, manner).is_ok();
        remove_empty_folders(plan, folder);
    }
}

/// Removes a pack's folder, or moves it to the backups.
fn take_away(plan: &Plan, folder: &LeavingFolder, backups: &mut Backups) -> Result<()> {
    let path = plan.scope.locate(&folder.path);
    if fs::symlink_metadata(&path).is_err() {
        return Ok(());
    }

    if folder.needs_backup {
        backups.move_folder(&path, &folder.path)?;
    } else {
        fs::remove_dir_all(&path).cannot("remove", &path)?;
    }
    remove_empty_folders(plan, path.parent().unwrap_or(&path));
    Ok(())
}

/// Removes `folder` and those above it, as far as they are empty and need not stay.
fn remove_empty_folders(plan: &Plan, folder: &Path) {
    for folder in folder.ancestors() {
        if plan.snapshot.permanent_dirs.contains(folder) || fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

fn access(is_executable: bool) -> Access {
    if is_executable {
        Access::Executable
    } else {
        Access::Keep
    }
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
fn write_file(
    change: &FileChange,
    expected: Option<&Content>,
    backups: &mut Backups,
) -> Result<bool> {
    let path = &change.real;
    let manner = Manner {
        access: access(change.makes_executable),
        is_synced: !change.is_reproducible,
    };
    let expected = expected.map(Content::bytes);
    let after = change.after.as_ref().map(Content::bytes);
    match replace::if_unchanged(path, expected, after, manner)? {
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
