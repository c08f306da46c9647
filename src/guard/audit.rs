//! What the audit needs from the analysis: which calls to look after, and which paths are free.

use super::budget::Pass;
use super::{Analysis, Host, Place, evaluate};
use crate::agent::event::Action;

impl Analysis {
    /// Whether a call that the guard lets pass may still change files without a task.
    pub fn needs_audit(&self) -> bool {
        if self.skips_audit {
            return false;
        }
        // The start that freed these writes may fail, or never run.
        self.is_opaque || self.writes.iter().any(|write| write.after_start)
    }
}

/// Whether `guard.allow` or a folder for plans covers `path`, which is relative to `root`.
pub fn is_allowed(path: &str, root: &str, host: &Host) -> bool {
    let analysis = evaluate(&Action::Edit(path.to_owned()), root, host, Pass::Quick);
    match analysis.writes.as_slice() {
        [write] => matches!(write.place, Place::Allowed | Place::Plan),
        _ => false,
    }
}
