//! What workban must remember about a shared file in order to leave it as it was.

use std::collections::BTreeSet;

/// Entries are only ever looked up, never used as paths, since anyone can edit the lock that stores them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    /// Files and JSON containers that workban created. They go once they are empty.
    pub created: BTreeSet<String>,
    /// What looks like workban's but was there before: a permission, or the line break in an empty container.
    pub preexisting: BTreeSet<String>,
    /// The file does not exist yet, so it has no style to follow. Not stored.
    pub file_is_new: bool,
    /// The lock is lost: whatever holds only workban's entries is taken as created. Not stored.
    pub guessing: bool,
}

impl Provenance {
    /// Whether the emptied file or container `name` may go.
    pub fn release(&mut self, name: &str) -> bool {
        if self.guessing {
            self.created.insert(name.to_owned());
        }
        self.created.contains(name)
    }
}
