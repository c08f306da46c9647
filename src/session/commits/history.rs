//! Works out from HEAD's reflog which commits were made, rewritten, thrown away or brought back.

use super::git::{Entry, Git};
use super::moves::Move;
use super::rebase::{self, Originals};
use crate::base::error::Result;
use crate::board::commits::{Commit, CommitKind};

/// Lists what the entries from `first_new` on did to commits. Earlier ones only explain them.
pub fn commits_in(entries: &[Entry], first_new: usize, git: &Git) -> Result<Vec<Commit>> {
    let mut history = History {
        entries,
        git,
        commits: Vec::new(),
    };

    let mut index = rebase::start_around(entries, first_new).unwrap_or(first_new);
    while index < entries.len() {
        if Move::of(&entries[index].message) == Move::RebaseStart {
            let last = rebase::last_entry(entries, index);
            history.add_rebase(index, last)?;
            index = last;
        } else {
            history.add_move(index)?;
        }
        index += 1;
    }
    Ok(history.commits)
}

struct History<'a> {
    entries: &'a [Entry],
    git: &'a Git<'a>,
    commits: Vec<Commit>,
}

impl History<'_> {
    fn add_move(&mut self, index: usize) -> Result<()> {
        let entry = &self.entries[index];
        let previous = &self.entries[index.saturating_sub(1)];
        let (before, after) = (previous.to.id.as_str(), entry.to.id.as_str());
        // Most resets only unstage files, and need no further run of git.
        if index > 0 && before == after {
            return Ok(());
        }

        match Move::of(&entry.message) {
            Move::Commit => self.add_commit(index, CommitKind::Made, None),
            Move::Amend => self.add_commit(index, CommitKind::Made, Some(before)),
            Move::Reset => {
                self.add_discarded(index, self.git.lost_between(before, after)?);
                self.add_restored(index, before)?;
            }
            Move::FastForward => self.add_restored(index, before)?,
            // A checkout undoes a rewrite if it leaves the copies on no branch. It discards nothing,
            // since a branch is often deleted after a squash merge.
            _ if self.returns_behind_rewrite(index)
                && !self.git.lost_between(before, after)?.is_empty() =>
            {
                self.add_restored(index, before)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn add_rebase(&mut self, start: usize, last: usize) -> Result<()> {
        let entries = self.entries;
        if Move::of(&entries[last].message) == Move::RebaseAbort {
            return Ok(());
        }

        let tip = rebase::tip_before(entries, start, last, self.git)?;
        let rebased = self.git.commits_between(&tip, &entries[start].to.id)?;
        let mut originals = Originals::new(rebased, &entries[..start]);
        let mut folds = Vec::new();

        for index in start + 1..=last {
            let (previous, copy) = (&entries[index - 1].to, &entries[index].to);
            let kind = Move::of(&entries[index].message);
            // A conflict may also be resolved with `git commit`.
            let original = match kind {
                Move::RebaseFold => {
                    folds.push(index);
                    Some(previous.id.clone())
                }
                Move::RebaseStep if rebase::amends(copy, previous) => Some(previous.id.clone()),
                Move::RebaseStep => originals.take_for_step(copy),
                Move::Commit => originals.take_for_commit(copy),
                _ => None,
            };

            match (kind, original) {
                (_, Some(original)) => self.add_commit(index, CommitKind::Rebased, Some(&original)),
                (Move::RebaseStep, None) => self.add_commit(index, CommitKind::Made, None),
                _ => {
                    originals.keep(copy);
                    self.add_move(index)?;
                }
            }
        }

        for index in folds {
            if let Some(folded) = originals.take_folded(&entries[index - 1].to) {
                self.add_commit(index, CommitKind::Rebased, Some(&folded));
            }
        }
        let mut dropped = self.git.lost_between(&tip, &entries[last].to.id)?;
        dropped.retain(|id| originals.is_left(id));
        self.add_discarded(last, dropped);
        Ok(())
    }

    fn add_commit(&mut self, index: usize, kind: CommitKind, original: Option<&str>) {
        let entry = &self.entries[index];
        let id = &entry.to.id;
        self.commits.push(Commit {
            at: self.git.time_made(entry),
            replaces: original.filter(|it| it != id).map(str::to_owned),
            ..event(entry, kind, id.clone())
        });

        // The same change in the same second gives the same commit, which may have been given up.
        if self.first_visit(id) < index {
            self.commits
                .push(event(entry, CommitKind::Restored, id.clone()));
        }
    }

    fn add_discarded(&mut self, index: usize, ids: Vec<String>) {
        let entry = &self.entries[index];
        // The reflog rounds down, perhaps to before the commits were made.
        let previous = &self.entries[index.saturating_sub(1)];
        let at = self.git.time_made(previous).max(self.git.time_made(entry));

        for id in ids {
            self.commits.push(Commit {
                at,
                ..event(entry, CommitKind::Discarded, id)
            });
        }
    }

    /// Adds the commits that HEAD holds again after a move from `before`.
    fn add_restored(&mut self, index: usize, before: &str) -> Result<()> {
        let entry = &self.entries[index];
        let is_return = self.first_visit(&entry.to.id) < index;

        for gained in self.git.commits_between(&entry.to.id, before)? {
            if is_return || self.first_visit(&gained.id) < index {
                self.commits
                    .push(event(entry, CommitKind::Restored, gained.id));
            }
        }
        Ok(())
    }

    /// Whether HEAD goes back to a commit that a rewrite has made, or that is older than one.
    fn returns_behind_rewrite(&self, index: usize) -> bool {
        let first = self.first_visit(&self.entries[index].to.id);
        self.entries[first..index].iter().any(|entry| {
            let kind = Move::of(&entry.message);
            matches!(kind, Move::Amend | Move::RebaseStep | Move::RebaseFold)
        })
    }

    fn first_visit(&self, id: &str) -> usize {
        let found = self.entries.iter().position(|entry| entry.to.id == id);
        found.unwrap_or(self.entries.len())
    }
}

fn event(entry: &Entry, kind: CommitKind, id: String) -> Commit {
    Commit {
        id,
        kind,
        at: entry.at,
        replaces: None,
        own: false,
        position: Some(entry.position),
    }
}
