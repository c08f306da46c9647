//! Finding the user's files that 0.1.0 and 0.2.0 moved to the backups to make room for a part.
//!
//! Those releases kept no record of it, and saved hand edits of their own text in the same way. A
//! copy is the user's original if it has none of workban's text, and is no younger than the part.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::authorship::Authorship;
use super::backups;
use super::part::{Part, Piece};
use super::plan::Plan;
use crate::base::crypto;

/// The length of the hash that ends the name of a folder of those releases.
const HASH_LENGTH: usize = 8;
/// A file with this after a copy's name says that the copy has been put back, which happens once.
const RESTORED_SUFFIX: &str = ".restored";

/// A file of the user's in the backups.
pub struct Displaced {
    pub text: String,
    /// The file to create in the state directory once it is back.
    pub receipt: PathBuf,
}

/// Returns what stood in the place of `piece` before an earlier release installed `part`.
pub fn find(plan: &Plan, part: &Part, piece: &Piece) -> Option<Displaced> {
    if piece.editor.is_shared() || !part.is_own() {
        return None;
    }

    // Only the oldest copy can be from before the part was installed.
    let copy = oldest_copy(plan, piece)?;
    let receipt = format!("{}{RESTORED_SUFFIX}", copy.name);
    let is_restored = backups::find(&plan.scope.state_dir, &copy.folder, &receipt).is_some();
    if is_restored || is_from_repair(plan, part, &copy) {
        return None;
    }

    let text = crate::base::fs::read_text(&copy.path).ok()??;
    let meaning = piece.editor.found(&text).ok()??;
    (Authorship::of(&meaning, piece, plan.scope.released) == Authorship::User).then(|| Displaced {
        text,
        receipt: backups::name_in(&copy.folder, &receipt),
    })
}

/// One file in the backups.
struct Backup<'p> {
    folder: String,
    /// The path of the file that it is a copy of.
    name: &'p str,
    path: PathBuf,
    saved_at: SystemTime,
}

fn oldest_copy<'p>(plan: &Plan<'p>, piece: &Piece) -> Option<Backup<'p>> {
    // Through a linked folder, the file may have been saved under another part's path.
    let mut names = whole_files(plan);
    names.retain(|name| plan.snapshot.id(name) == plan.snapshot.id(&piece.path));

    let state_dir = &plan.scope.state_dir;
    let mut copies = Vec::new();
    for folder in backups::folders(state_dir) {
        if !may_be_from_earlier_init(plan, &folder) {
            continue;
        }
        for name in &names {
            if let Some(path) = backups::find(state_dir, &folder, name) {
                copies.push(Backup {
                    folder: folder.clone(),
                    name,
                    saved_at: modified(&path)?,
                    path,
                });
            }
        }
    }
    // The folders' names do not order the runs of one second.
    copies.into_iter().min_by_key(|copy| copy.saved_at)
}

/// Returns the paths of the files that parts own whole, in the order in which a run writes them.
fn whole_files<'p>(plan: &Plan<'p>) -> Vec<&'p str> {
    let mut paths = Vec::new();
    let own_parts = plan.scope.parts.iter().filter(|part| part.is_own());
    for piece in own_parts.flat_map(|part| &part.pieces) {
        if !piece.editor.is_shared() && !paths.contains(&piece.path.as_str()) {
            paths.push(piece.path.as_str());
        }
    }
    paths
}

/// Only `uninstall` saves the lock.
fn may_be_from_earlier_init(plan: &Plan, folder: &str) -> bool {
    let scope = plan.scope;
    let hash = folder.rsplit('-').next().unwrap_or_default();
    hash.len() == HASH_LENGTH && backups::find(&scope.state_dir, folder, &scope.lock_file).is_none()
}

/// Whether the files show that `part` was installed already when `copy` was made.
///
/// The run that installs an agent's parts saves its copies first, and then writes the agent's hooks
/// and the lock. So if one of those is older than a copy, a later repair has made that copy.
fn is_from_repair(plan: &Plan, part: &Part, copy: &Backup) -> bool {
    let mut agents = vec![part.agent()];
    agents.extend(plan.aliases(part).iter().map(|alias| alias.agent()));

    let mut witnesses = vec![plan.scope.lock_file.as_str()];
    for planned in plan.active() {
        if planned.part.is_hooks() && agents.contains(&planned.part.agent()) {
            witnesses.extend(planned.paths());
        }
    }
    // An upgrade renews those files, but not the config. That is also older than a part that was
    // added later, so it counts only for a run that left the lock alone.
    if changed_only_its_copies(plan, &copy.folder) {
        witnesses.extend(plan.scope.config_file.as_deref());
    }

    witnesses.iter().any(|path| {
        modified(&plan.scope.locate(path)).is_some_and(|written| written < copy.saved_at)
    })
}

/// The hash in a folder's name covers the old text of every file that the run changed.
fn changed_only_its_copies(plan: &Plan, folder: &str) -> bool {
    let mut hashes = String::new();
    for name in whole_files(plan) {
        if let Some(copy) = backups::find(&plan.scope.state_dir, folder, name)
            && let Some(content) = crate::base::fs::read_regular_file(&copy)
        {
            hashes.push_str(&crypto::sha256(content));
        }
    }
    folder.ends_with(&crypto::sha256(hashes)[..HASH_LENGTH])
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}
