//! What workban remembers about a shared file, so that it can later leave the file as it was.

use std::collections::BTreeSet;

/// The entry of `preexisting` for a JSON file that had only white space, up to a line break.
pub(super) const BLANK: &str = "blank file";
/// The same for a file that did not end with a line break, such as one of no bytes.
pub(super) const BLANK_WITHOUT_LINE_BREAK: &str = "blank file without a line break";

/// The entry of `created` for a section that refers to CLAUDE.md.
const REFERRAL: &str = "referral";

/// Which pieces of a part's files came from workban, and which were there before.
///
/// The lock stores the two sets. Anyone can edit the lock, so their entries are only ever looked
/// up, and never used as a path to write or delete.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    /// The paths of the files and the pointers of the JSON containers that workban created. They
    /// are removed once they are empty. A note here says that the section refers to CLAUDE.md.
    pub created: BTreeSet<String>,
    /// What a removal would take for workban's, although it was there before: a permission rule,
    /// the pointer of an empty JSON container that already had a line break in it, or a note that
    /// the file was blank.
    pub preexisting: BTreeSet<String>,
    /// The file is absent or blank, so there is no style to follow. This is not stored.
    pub file_is_new: bool,
    /// The lock is lost, and a trial removal is reconstructing `created`. This is not stored.
    pub guessing: bool,
}

impl Provenance {
    /// Notes that the section is to refer to CLAUDE.md from now on.
    pub fn add_referral(&mut self) {
        self.created.insert(REFERRAL.to_owned());
    }

    pub(super) fn has_referral(&self) -> bool {
        self.created.contains(REFERRAL)
    }

    /// Takes over from a part that leaves a shared file whether that file was blank.
    pub fn inherit_blank(&mut self, leaving: &Self) {
        for note in [BLANK, BLANK_WITHOUT_LINE_BREAK] {
            if leaving.preexisting.contains(note) {
                self.preexisting.insert(note.to_owned());
            }
        }
    }

    /// Whether the file or container `name`, which is now empty, may be removed.
    ///
    /// While guessing, whatever held only workban's content is recorded as created by workban.
    pub(super) fn may_remove(&mut self, name: &str) -> bool {
        if self.guessing {
            self.created.insert(name.to_owned());
        }
        self.created.contains(name)
    }
}
