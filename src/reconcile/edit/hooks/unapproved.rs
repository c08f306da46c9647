//! Works out which approvals an edit has cost, for a client that approves handlers by position.

use std::collections::HashSet;

use crate::reconcile::edit::handlers::{self, Handler};
use crate::reconcile::edit::json::Json;

/// The handlers that the client will not run after an edit, until the user approves them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unapproved {
    /// Whether one of workban's handlers, or of a pack's, is new, changed or moved.
    pub own: bool,
    /// The events in which a foreign handler had to move.
    pub shifted: Vec<String>,
}

impl Unapproved {
    /// Compares a hook file before and after an edit.
    pub fn between(before: &str, after: &str) -> Self {
        let known: HashSet<Identity> = read_handlers(before).iter().map(Identity::of).collect();

        let mut unapproved = Self::default();
        for handler in read_handlers(after) {
            if known.contains(&Identity::of(&handler)) {
                continue;
            }
            if handler.is_own() {
                unapproved.own = true;
            } else if unapproved.shifted.last() != Some(&handler.event) {
                // The handlers of one event come in a row.
                unapproved.shifted.push(handler.event);
            }
        }
        unapproved
    }
}

/// What must stay the same for a handler to stay approved.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    group: usize,
    index: usize,
    meaning: String,
}

impl Identity {
    fn of(handler: &Handler) -> Self {
        Self {
            group: handler.group,
            index: handler.index,
            meaning: handler.meaning(),
        }
    }
}

/// An invalid file has no handlers that a client would run.
fn read_handlers(file: &str) -> Vec<Handler> {
    match Json::reparse(file) {
        Ok(json) => handlers::all(&json),
        Err(_) => Vec::new(),
    }
}
