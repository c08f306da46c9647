//! Noticing a file of the user's in the place of one that a part owns whole.

use super::{Blocker, Plan};
use crate::base::error::Problem;
use crate::reconcile::authorship::Authorship;
use crate::reconcile::parts::{Part, PartFile};
use crate::reconcile::snapshot::Snapshot;

impl Plan<'_> {
    /// Returns the user's file that `part` would overwrite, if there is one.
    pub(super) fn occupant(&self, part: &Part, aliases: &[&Part]) -> Option<Blocker> {
        for file in &part.files {
            let mut names = aliases.iter().chain([&part]);
            if file.is_retired() || names.any(|name| self.is_locked_by(name, file)) {
                continue;
            }

            match authorship(&self.snapshot, file) {
                None | Some(Authorship::Workban) => {}
                // The lock that is lost has known it.
                Some(Authorship::Edited) if self.lock_is_lost => {}
                Some(Authorship::Edited | Authorship::User) => {
                    let name = part.name;
                    return Some(Blocker {
                        path: file.path.clone(),
                        problem: Problem::new(format!(
                            "this file is not workban's; move it away, or pass `--skip {name}` to `init`"
                        )),
                    });
                }
            }
        }
        None
    }

    /// Whether the lock says that workban has written `file` for `owner`.
    fn is_locked_by(&self, owner: &Part, file: &PartFile) -> bool {
        let Some(entry) = self.lock.entries.get(&owner.lock_key) else {
            return false;
        };
        owner.files.iter().any(|own| {
            entry.hashes.contains_key(&own.path)
                && self.snapshot.is_same_file(&own.path, &file.path)
        })
    }
}

/// Says who wrote a file that a part owns whole. Returns `None` for any other, or if it is absent.
pub(super) fn authorship(snapshot: &Snapshot, file: &PartFile) -> Option<Authorship> {
    if file.editor.is_shared() {
        return None;
    }
    let meaning = file.editor.found(snapshot.text(&file.path)?).ok()??;
    Some(Authorship::of(file, &meaning))
}
