//! Finding the user's files that 0.1.0 and 0.2.0 moved to the backups to make room for a part.
//!
//! Those releases kept no record of it, and saved hand edits of their own text in the same way. A
//! copy is the user's original if it has none of workban's text, and is no younger than the part.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::authorship::Authorship;
use super::backups;
use super::parts::{Part, PartFile};
use super::plan::Plan;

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

/// Returns what stood in the place of `file` before an earlier release installed `part`.
pub fn find(plan: &Plan, part: &Part, file: &PartFile) -> Option<Displaced> {
    if file.editor.is_shared() {
        return None;
    }

    // Through a linked folder, the file may have been saved under another part's path.
    let all_files = plan.scope.parts.iter().flat_map(|part| &part.files);
    let mut names: Vec<&PartFile> = all_files.collect();
    names.retain(|other| plan.snapshot.is_same_file(&other.path, &file.path));

    let state_dir = &plan.scope.state_dir;
    for folder in backups::folders(state_dir) {
        if !may_be_from_earlier_init(plan, &folder) {
            continue;
        }
        for name in &names {
            let Some(copy) = backups::find(state_dir, &folder, &name.path) else {
                continue;
            };

            // Only the oldest copy can be from before the part was installed.
            let receipt = format!("{}{RESTORED_SUFFIX}", name.path);
            let is_restored = backups::find(state_dir, &folder, &receipt).is_some();
            if is_restored || was_installed_before(plan, part, modified(&copy)?) {
                return None;
            }
            let text = crate::fs::read_text(&copy).ok()??;
            let meaning = file.editor.found(&text).ok()??;
            return (Authorship::of(file, &meaning) == Authorship::User).then(|| Displaced {
                text,
                receipt: backups::name_in(&folder, &receipt),
            });
        }
    }
    None
}

/// Only `uninstall` saves the lock.
fn may_be_from_earlier_init(plan: &Plan, folder: &str) -> bool {
    let scope = plan.scope;
    let hash = folder.rsplit('-').next().unwrap_or_default();
    hash.len() == HASH_LENGTH && backups::find(&scope.state_dir, folder, &scope.lock_file).is_none()
}

/// Whether the files show that `part` was there before `time`.
///
/// The run that installs an agent's parts saves its copies first, and then writes the agent's hooks
/// and the lock. So if one of those is older than a copy, a later repair has made that copy.
fn was_installed_before(plan: &Plan, part: &Part, time: SystemTime) -> bool {
    let mut agents = vec![part.agent];
    agents.extend(plan.aliases(part).iter().map(|alias| alias.agent));

    let mut witnesses = vec![&plan.scope.lock_file];
    for planned in plan.managed() {
        if planned.part.is_hooks() && agents.contains(&planned.part.agent) {
            witnesses.extend(planned.found.keys());
        }
    }
    witnesses
        .iter()
        .any(|path| modified(&plan.scope.locate(path)).is_some_and(|written| written < time))
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}
