//! The entries of an index, looked up by their exact path.

use bstr::ByteSlice;
use gix_index::{Entry, State};

use crate::base::repo::index::Index;

/// An index that cannot be read has no entries. Every lookup is a binary search.
#[derive(Clone, Copy)]
pub struct Entries<'a>(Option<&'a State>);

impl<'a> Entries<'a> {
    pub fn of(index: &'a Index) -> Self {
        Self(index.state().ok())
    }

    pub fn get(self, path: &[u8]) -> Option<&'a Entry> {
        let (found, entry) = self.starting_with(path).next()?;
        (found == path).then_some(entry)
    }

    /// Yields the entries below `folder` with their paths. It is empty or ends in a slash.
    pub fn starting_with(self, folder: &[u8]) -> impl Iterator<Item = (&'a [u8], &'a Entry)> {
        let entries = self.0.map(State::entries).unwrap_or_default();
        let first = entries.partition_point(|entry| self.path_of(entry) < folder);
        entries[first..]
            .iter()
            .map(move |entry| (self.path_of(entry), entry))
            .take_while(move |(path, _)| path.starts_with(folder))
    }

    pub fn has_any_below(self, folder: &[u8]) -> bool {
        self.starting_with(folder).next().is_some()
    }

    fn path_of(self, entry: &Entry) -> &'a [u8] {
        match self.0 {
            Some(state) => entry.path(state).as_bytes(),
            None => b"",
        }
    }
}
