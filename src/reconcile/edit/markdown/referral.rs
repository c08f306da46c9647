//! The sentence at the end of a section that refers an agent to the user's own instructions.
//!
//! Some clients read a fallback file only while their usual one does not exist. So a file that
//! workban creates for its section can hide what the user has written.

use crate::reconcile::edit::layout;

#[derive(Clone, Copy, Debug)]
pub struct Referral {
    /// The file that hides the others.
    pub hiding_file: &'static str,
    /// One line, which names those others in backticks.
    pub sentence: &'static str,
}

impl Referral {
    /// Yields the files that the sentence names, relative to the work tree.
    pub fn files(self) -> impl Iterator<Item = &'static str> {
        self.sentence.split('`').skip(1).step_by(2)
    }

    pub fn added_to(self, body: &str) -> String {
        format!("{body}{}\n\n", self.sentence)
    }

    pub fn taken_from(self, body: &str) -> &str {
        body.strip_suffix(&self.added_to("")).unwrap_or(body)
    }

    /// Whether `body` has the sentence, however it is wrapped.
    pub fn is_in(self, body: &str) -> bool {
        layout::single_spaced(body).contains(self.sentence)
    }
}
