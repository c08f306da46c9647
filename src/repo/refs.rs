//! HEAD and the pseudo-refs of a work tree, which are files or records in a reftable.

use super::layout::{Repo, first_line};
use super::reftable::{self, Target};

/// The file HEAD says this when the real one is in a reftable.
const REFTABLE_PLACEHOLDER: &str = "ref: refs/heads/.invalid";

impl Repo {
    /// Returns the branch that is checked out, or `None` on a detached HEAD.
    pub fn branch(&self) -> Option<String> {
        let head = first_line(&self.git_dir.join("HEAD"))?;
        if head != REFTABLE_PLACEHOLDER {
            return head.strip_prefix("ref: refs/heads/").map(str::to_owned);
        }

        match reftable::find(&self.git_dir, "HEAD")? {
            Target::Symbolic(name) => name.strip_prefix("refs/heads/").map(str::to_owned),
            Target::Object => None,
        }
    }

    /// Whether this work tree has a ref such as `CHERRY_PICK_HEAD`.
    pub(super) fn has_pseudo_ref(&self, name: &str) -> bool {
        self.git_dir.join(name).exists() || reftable::find(&self.git_dir, name).is_some()
    }
}
