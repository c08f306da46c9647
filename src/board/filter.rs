//! Which tasks a list shows.

use serde::{Deserialize, Serialize};

use super::model::Status;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskFilter {
    pub status: Option<Status>,
    /// Whether to list only the tasks that the actor's user owns or is assigned.
    pub mine: bool,
    /// Only the tasks that this user owns or is assigned.
    pub person: Option<String>,
    /// Whether to leave out the tasks that are Done.
    pub open: bool,
    /// Whether to list the archived tasks in place of the others.
    pub archived: bool,
    /// The words of a [`Search`].
    pub search: Option<String>,
    /// Only the tasks that have this ref, in any letter case.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The `next` of the previous page, or 0 for the first page.
    pub after: i64,
}

/// Whether two names differ at most in letter case.
pub fn is_same_name(one: &str, other: &str) -> bool {
    one.to_uppercase() == other.to_uppercase()
}

/// Words that all have to occur, in any order and any letter case, also inside longer words.
pub struct Search {
    /// In upper case, since that also makes `ß` equal to `ss`, and `ς` to `σ`.
    words: Vec<String>,
}

impl Search {
    pub fn new(words: &str) -> Self {
        Self {
            words: words.split_whitespace().map(str::to_uppercase).collect(),
        }
    }

    pub fn is_found_in(&self, texts: &[&str]) -> bool {
        let text = texts.join("\n").to_uppercase();
        self.words.iter().all(|word| text.contains(word))
    }
}
