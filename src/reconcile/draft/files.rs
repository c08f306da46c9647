//! The scope's files, with the edits of one run so far.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use crate::base::error::Result;
use crate::reconcile::changes::FileChange;
use crate::reconcile::edit::content::Content;
use crate::reconcile::snapshot::{File, Snapshot};

pub struct Files<'p> {
    snapshot: &'p Snapshot,
    /// These are in the order of each file's first edit.
    changes: Vec<FileChange>,
    /// The index of each file's change, by the file's id.
    indices: HashMap<usize, usize>,
    emptied_dirs: BTreeSet<PathBuf>,
}

impl<'p> Files<'p> {
    pub fn new(snapshot: &'p Snapshot) -> Self {
        Self {
            snapshot,
            changes: Vec::new(),
            indices: HashMap::new(),
            emptied_dirs: BTreeSet::new(),
        }
    }

    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Returns a file's content, or `None` if it does not exist.
    pub fn content(&self, path: &str) -> Result<Option<Content>> {
        Ok(match self.indices.get(&self.snapshot.id(path)) {
            Some(&index) => self.changes[index].after.clone(),
            None => self.on_disk(path)?.content.clone(),
        })
    }

    /// Sets a file's content. Returns the file's change, or `None` if it had that content already.
    pub fn set(&mut self, path: &str, after: Option<Content>) -> Result<Option<&mut FileChange>> {
        if self.content(path)? == after {
            return Ok(None);
        }
        let change = self.change(path)?;
        change.after = after;
        Ok(Some(change))
    }

    /// Lets a file that exists, or is about to, be run. Returns its change if that takes one.
    pub fn make_executable(&mut self, path: &str) -> Result<Option<&mut FileChange>> {
        let file = self.on_disk(path)?;
        if file.content.is_some() && file.is_executable != Some(false) {
            return Ok(None);
        }
        let change = self.change(path)?;
        change.makes_executable = true;
        Ok(Some(change))
    }

    /// Returns the file's change, which is one that changes nothing at first.
    fn change(&mut self, path: &str) -> Result<&mut FileChange> {
        let file = self.on_disk(path)?;
        file.check_is_writable().map_err(|problem| {
            let hint =
                "nothing was written; make that file writable here, then run the command again";
            problem.in_file(path).hint(hint)
        })?;

        let next_index = self.changes.len();
        let index = *self
            .indices
            .entry(self.snapshot.id(path))
            .or_insert(next_index);
        if index == next_index {
            self.changes
                .push(self.change_of(path, file.content.clone())?);
        }
        Ok(&mut self.changes[index])
    }

    /// Has the folders above a file removed at the end, as far as they are empty then.
    pub fn prune_above(&mut self, path: &str) -> Result<()> {
        let above = self.on_disk(path)?.real.ancestors().skip(1);
        let removable = above.take_while(|it| !self.snapshot.permanent_dirs.contains(*it));
        self.emptied_dirs.extend(removable.map(PathBuf::from));
        Ok(())
    }

    /// Returns the change from what is on disk to `after`, and does not record it.
    pub fn change_of(&self, path: &str, after: Option<Content>) -> Result<FileChange> {
        let file = self.on_disk(path)?;
        Ok(FileChange {
            path: path.to_owned(),
            real: file.real.clone(),
            before: file.content.clone(),
            after,
            needs_backup: false,
            makes_executable: false,
            is_reproducible: false,
            parts: Vec::new(),
        })
    }

    /// Returns the changes, and the folders that they may leave empty, innermost first.
    pub fn into_changes(mut self) -> (Vec<FileChange>, Vec<PathBuf>) {
        self.changes
            .retain(|change| change.before != change.after || change.makes_executable);
        (self.changes, self.emptied_dirs.into_iter().rev().collect())
    }

    fn on_disk(&self, path: &str) -> Result<&'p File> {
        let file = self.snapshot.file(path);
        file.map_err(|problem| problem.in_file(path))
    }
}
