//! Finds the entries of a rebase in the reflog, and the commits that its steps have copied.

use super::git::{Entry, Git, Revision};
use super::moves::Move;
use crate::base::error::Result;

const AUTOSQUASH_PREFIXES: [&str; 3] = ["fixup! ", "squash! ", "amend! "];

/// Returns the index of the last entry of the rebase that begins at `start`.
///
/// No entry marks the end of a rebase on a detached HEAD, or of one that was quit.
pub fn last_entry(entries: &[Entry], start: usize) -> usize {
    let mut last = start;
    for (index, entry) in entries.iter().enumerate().skip(start + 1) {
        match Move::of(&entry.message) {
            Move::RebaseFinish | Move::RebaseAbort => return index,
            Move::RebaseStart => break,
            Move::RebaseStep | Move::RebaseFold => last = index,
            _ => {}
        }
    }
    last
}

/// Returns the start of the rebase that the entry at `index` is a later part of.
pub fn start_around(entries: &[Entry], index: usize) -> Option<usize> {
    let start = last_start(&entries[..index])?;
    (last_entry(entries, start) >= index).then_some(start)
}

/// Returns how many entries came before the rebase that is under way.
pub fn count_before_open(entries: &[Entry]) -> usize {
    let is_open = |start: &usize| {
        let last = Move::of(&entries[last_entry(entries, *start)].message);
        !matches!(last, Move::RebaseFinish | Move::RebaseAbort)
    };
    last_start(entries).filter(is_open).unwrap_or(entries.len())
}

fn last_start(entries: &[Entry]) -> Option<usize> {
    let is_start = |entry: &Entry| Move::of(&entry.message) == Move::RebaseStart;
    entries.iter().rposition(is_start)
}

/// Returns the commit that was rebased, which need not be the one that was checked out.
pub fn tip_before(entries: &[Entry], start: usize, last: usize, git: &Git) -> Result<String> {
    let finish = &entries[last];
    if let Some((_, branch)) = finish.message.split_once("(finish): returning to ")
        && branch.starts_with("refs/heads/")
    {
        for pair in git.reflog(branch)?.windows(2) {
            if pair[1].to.id == finish.to.id && Move::of(&pair[1].message) == Move::RebaseFinish {
                return Ok(pair[0].to.id.clone());
            }
        }
    }
    Ok(entries[start.saturating_sub(1)].to.id.clone())
}

/// Whether a step has made `copy` by changing the commit that HEAD was at, as for a new message.
pub fn amends(copy: &Revision, previous: &Revision) -> bool {
    // `rebase --root` starts at an empty commit without a subject.
    previous.parents == copy.parents && !previous.subject.is_empty()
}

/// The commits that the steps of a rebase may yet copy. Git does not record which a step takes.
pub struct Originals<'a> {
    /// Oldest first.
    left: Vec<Revision>,
    earlier: &'a [Entry],
}

impl<'a> Originals<'a> {
    pub fn new(rebased: Vec<Revision>, earlier: &'a [Entry]) -> Self {
        Self {
            left: rebased,
            earlier,
        }
    }

    pub fn is_left(&self, id: &str) -> bool {
        self.left.iter().any(|revision| revision.id == id)
    }

    /// Notes that the rebase has taken a commit as it is.
    pub fn keep(&mut self, kept: &Revision) {
        self.take(|revision| revision.id == kept.id);
    }

    /// Takes the original of a conflict that `git commit` has resolved, with a new author date.
    pub fn take_for_commit(&mut self, copy: &Revision) -> Option<String> {
        self.take(|revision| revision.subject == copy.subject)
    }

    /// Takes the original of a step, which may have changed the subject or picked from elsewhere.
    pub fn take_for_step(&mut self, copy: &Revision) -> Option<String> {
        let mut visited = self.earlier.iter().rev().map(|entry| &entry.to);
        self.take(|revision| is_same(revision, copy))
            .or_else(|| self.take(|revision| revision.author == copy.author))
            .or_else(|| Some(visited.find(|it| is_same(it, copy))?.id.clone()))
    }

    /// Takes the commit that was folded into `target`, once all other steps have taken theirs.
    pub fn take_folded(&mut self, target: &Revision) -> Option<String> {
        let names_target = |revision: &Revision| {
            let without = |prefix| revision.subject.strip_prefix(prefix);
            AUTOSQUASH_PREFIXES
                .map(without)
                .contains(&Some(&target.subject))
        };
        self.take(names_target).or_else(|| self.take(|_| true))
    }

    fn take(&mut self, is_wanted: impl Fn(&Revision) -> bool) -> Option<String> {
        let index = self.left.iter().position(is_wanted)?;
        Some(self.left.remove(index).id)
    }
}

fn is_same(one: &Revision, other: &Revision) -> bool {
    one.author == other.author && one.subject == other.subject
}
