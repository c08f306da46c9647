//! What is known of a tool call that is about to run. The guard finds it out, and reporting notes it.

use std::collections::BTreeSet;

use crate::guard::Analysis;

pub struct Sighting {
    /// Where it may commit besides its own directory, or `None` if it cannot commit.
    pub commits_in: Option<BTreeSet<String>>,
    /// Whether the guard has judged it.
    pub is_guarded: bool,
    /// The target of its first write that needs a task, if the guard lets that pass without one.
    pub unchecked: Option<String>,
}

impl Sighting {
    /// Unless an analysis knows better, a call may commit where it runs.
    pub fn unread() -> Self {
        Self {
            commits_in: Some(BTreeSet::new()),
            is_guarded: false,
            unchecked: None,
        }
    }

    pub fn of(analysis: &Analysis) -> Self {
        let may_commit = analysis.is_opaque || !analysis.commits_in.is_empty();
        Self {
            commits_in: may_commit.then(|| analysis.commits_in.clone()),
            ..Self::unread()
        }
    }
}
