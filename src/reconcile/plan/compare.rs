//! Telling a current part from one that is missing, outdated or edited.

use super::{Plan, Status};
use crate::reconcile::authorship;
use crate::reconcile::edit::Provenance;
use crate::reconcile::parts::{Hashes, Part};

impl Plan<'_> {
    /// Compares the three states of a part that is neither kept, blocked nor newer.
    pub(super) fn compare(&self, part: &Part, aliases: &[&Part], found: &Hashes) -> Status {
        if found.is_empty() {
            return Status::Missing;
        }

        let locked = self.lock.entries.get(&part.lock_key);
        let embedded = part.hashes();
        if *found == embedded {
            let is_settled = locked.is_some_and(|entry| {
                entry.version == part.version
                    && entry.hashes == embedded
                    && !self.hides_instructions(part, &entry.provenance)
            });
            if is_settled && !self.lock.had_conflicts {
                return Status::Current;
            }
            return Status::Outdated;
        }

        // Each file is judged by itself, since an interrupted upgrade leaves some old and some new.
        let mut is_any_missing = false;
        for file in &part.files {
            let on_disk = found.get(&file.path);
            if on_disk == embedded.get(&file.path) {
                continue;
            }

            let last_written = locked.and_then(|entry| entry.hashes.get(&file.path));
            match (on_disk, last_written) {
                // The file is as an earlier release wrote it, so it is only outdated.
                (Some(hash), Some(written)) if hash == written && may_have_shipped(part, hash) => {}
                (Some(hash), _)
                    if self.was_written_by(aliases, file, hash) && may_have_shipped(part, hash) => {
                }
                (Some(hash), None)
                    if authorship::is_released(hash) && may_have_shipped(part, hash) => {}
                (Some(_), _) => return Status::Edited,
                (None, Some(_)) => is_any_missing = true,
                // This release is the first to ship the file.
                (None, None) => {}
            }
        }

        if is_any_missing {
            Status::Missing
        } else {
            Status::Outdated
        }
    }

    fn hides_instructions(&self, part: &Part, provenance: &Provenance) -> bool {
        part.files.iter().any(|file| {
            let text = self.snapshot.text(&file.path).unwrap_or_default();
            file.editor.hides_instructions(text, provenance)
        })
    }
}

/// Whether an earlier release may have written content with this hash.
///
/// The lock's word is enough, except for a permission part. An agent can edit the lock, and could
/// otherwise pass a revoked permission off as outdated, which would bring it back unattended.
fn may_have_shipped(part: &Part, hash: &str) -> bool {
    match &part.permission {
        Some(permission) => permission.superseded.contains(&hash),
        None => true,
    }
}
