//! The lock's entries, with the edits of one run so far.
//!
//! The notes on a file hold for every part that has a piece in it. Each stands in the entry of the
//! part that made it, and passes to another when that part leaves the file.

use std::path::Path;

use crate::reconcile::edit::{Note, Notes};
use crate::reconcile::lock::{Entries, Entry};
use crate::reconcile::part::{Part, Piece};
use crate::reconcile::plan::{Claim, PiecePlan, Plan};

pub struct Ledger<'p> {
    plan: &'p Plan<'p>,
    pub entries: Entries,
}

impl<'p> Ledger<'p> {
    pub fn new(plan: &'p Plan<'p>, entries: Entries) -> Self {
        Self { plan, entries }
    }

    /// Returns the notes on the piece's file, whichever parts have made them.
    pub fn notes_on(&self, piece: &Piece) -> Notes {
        let mut notes = Notes::new();
        for claim in self.plan.claims_on_file(&piece.path) {
            let entry = self.entries.get(&claim.part.lock_key);
            let own = entry.and_then(|entry| entry.notes.get(&claim.piece.path));
            notes.extend(own.into_iter().flatten().cloned());
        }
        notes.retain(|note| !matches!(note, Note::Adopted(_)));
        notes
    }

    /// Records that a piece has been written, and that its file now has these `notes`.
    pub fn enter(&mut self, part: &Part, planned: &PiecePlan, notes: &Notes) {
        let piece = planned.piece;
        let new_notes = notes - &self.notes_on(piece);
        self.forget_all_but(piece, notes);

        let is_adopted = planned.is_adopted || self.joins_adopted_folder(part, piece);
        let entry = self.entry_of(part);
        entry
            .hashes
            .insert(part.key_of(piece).into(), piece.hash().into());
        entry.add_notes(&piece.path, new_notes);
        // Even if people once had the piece, a copy that is written in its absence is workban's.
        if let Some(adoption) = part.adoption_of(piece) {
            entry.retain_notes(&piece.path, |note| *note != adoption);
            let stays = is_adopted && !part.item().is_some_and(|it| it.needs_pack);
            entry.add_notes(&piece.path, stays.then_some(adoption));
        }

        // The other names of what was just written must not describe the old content.
        for alias in self.plan.claims_on_slot(piece) {
            if self.holds(alias) && alias.piece.is_wanted() && !alias.competes_with(piece) {
                let entry = self.entry_of(alias.part);
                entry.version = alias.part.version.clone();
                let key = alias.part.key_of(alias.piece).into();
                entry.hashes.insert(key, piece.hash().into());
            }
        }
    }

    /// Whether `piece` is a new file of a skill that people had before, which may come to need it.
    fn joins_adopted_folder(&self, part: &Part, piece: &Piece) -> bool {
        let (Some(entry), Some(adoption)) = (self.plan.entry(part), part.adoption_of(piece)) else {
            return false;
        };
        if piece.editor.is_shared() || self.plan.is_locked(piece) {
            return false;
        }
        let adopted = entry
            .notes
            .iter()
            .filter(|(_, notes)| notes.contains(&adoption));
        let mut folders = adopted.filter_map(|(path, _)| Path::new(path).parent());
        folders.any(|folder| Path::new(&piece.path).starts_with(folder))
    }

    /// Records that a part no longer has a piece, and that its file now has these `notes`.
    pub fn leave(&mut self, part: &Part, piece: &Piece, notes: &Notes) {
        let new_notes = notes - &self.notes_on(piece);
        self.forget_all_but(piece, notes);

        let entry = self.entry_of(part);
        entry.add_notes(&piece.path, new_notes);
        entry.hashes.remove(&*part.key_of(piece));
        let adoption = part.adoption_of(piece);
        entry.retain_notes(&piece.path, |note| Some(note) != adoption.as_ref());

        let claims = self.plan.claims_on_file(&piece.path);
        if claims.iter().any(|it| it.is_of(part) && self.holds(*it)) {
            return;
        }
        let left = self.entry_of(part).notes.remove(&piece.path);
        if let Some(heir) = claims.iter().find(|claim| self.holds(**claim)) {
            self.entry_of(heir.part)
                .add_notes(&heir.piece.path, left.into_iter().flatten());
        }
    }

    /// Records that all of `part` is as it is wanted.
    pub fn settle(&mut self, part: &Part) {
        if !part.needs_entry() {
            self.entries.remove(&part.lock_key);
            return;
        }
        let entry = self.entry_of(part);
        entry.source = part.source().cloned();
        entry.version = part.version.clone();
        entry.without.clone_from(&part.without);
        entry.hashes = part.hashes();
    }

    /// Gives `part` the entry of an alias at the same path.
    pub fn join(&mut self, part: &Part) {
        for alias in self.plan.aliases(part) {
            if alias.path == part.path
                && let Some(entry) = self.entries.get(&alias.lock_key).cloned()
            {
                self.entries.insert(part.lock_key.clone(), entry);
                return;
            }
        }
    }

    /// Whether another part than `part` still has a piece in this piece's slot.
    pub fn is_held_by_other(&self, part: &Part, piece: &Piece) -> bool {
        let mut claims = self.plan.claims_on_slot(piece);
        claims.any(|claim| !claim.is_of(part) && self.holds(claim))
    }

    /// Returns the entries to write before any file.
    ///
    /// They record what the run is about to create, and forget nothing. Until its files are
    /// written, a part must still read as outdated rather than edited, so its old hashes stay.
    pub fn preliminary_entries(&self) -> Entries {
        let mut entries = self.entries.clone();
        for (key, old) in &self.plan.lock.entries {
            let entry = entries.entry(key.clone()).or_insert_with(|| old.clone());
            entry.version = old.version.clone();
            entry.without.clone_from(&old.without);
            entry.source.clone_from(&old.source);
            entry.hashes.extend(old.hashes.clone());
            for (path, notes) in &old.notes {
                entry.add_notes(path, notes.iter().cloned());
            }
        }
        entries
    }

    fn holds(&self, claim: Claim) -> bool {
        let entry = self.entries.get(&claim.part.lock_key);
        entry.is_some_and(|it| it.hashes.contains_key(&*claim.part.key_of(claim.piece)))
    }

    fn forget_all_but(&mut self, piece: &Piece, notes: &Notes) {
        let holds_still = |note: &Note| matches!(note, Note::Adopted(_)) || notes.contains(note);
        for claim in self.plan.claims_on_file(&piece.path) {
            if let Some(entry) = self.entries.get_mut(&claim.part.lock_key) {
                entry.retain_notes(&claim.piece.path, holds_still);
            }
        }
    }

    fn entry_of(&mut self, part: &Part) -> &mut Entry {
        let slot = self.entries.entry(part.lock_key.clone());
        slot.or_insert_with(|| Entry::empty(part))
    }
}
