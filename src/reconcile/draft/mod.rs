//! Turning a plan into changes: parts are installed in, or removed from, a copy of the files.
//!
//! Nothing here touches the disk.

mod files;
mod ledger;

use self::files::Files;
use self::ledger::Ledger;
use super::changes::{Changes, FileChange, LeavingFolder, NeededApproval, Restored};
use super::displaced::{self, Displaced};
use super::edit::content::Content;
use super::edit::hooks::Unapproved;
use super::edit::{Editor, Note, Occasion, Provenance, json};
use super::lock::{Entries, Entry};
use super::part::{Part, Piece, Wish};
use super::plan::{PartPlan, PiecePlan, Plan, Status, Step};
use super::policy::Decision;
use super::scope::ScopeKind;
use crate::base::config::toml;
use crate::base::error::{Problem, Result};

/// Turns the text of a config into its new text. `None` stands for a file that does not exist.
pub type ConfigEdit<'a> = &'a dyn Fn(Option<&str>) -> Result<Option<String>, Problem>;

/// The edits of one run so far.
pub struct Draft<'p> {
    plan: &'p Plan<'p>,
    files: Files<'p>,
    ledger: Ledger<'p>,
    /// All but the files, which join it at the end.
    changes: Changes,
}

impl<'p> Draft<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        let entries = if plan.lock_is_lost {
            reconstructed_entries(plan)
        } else {
            plan.lock.entries.clone()
        };
        Self {
            plan,
            files: Files::new(&plan.snapshot),
            ledger: Ledger::new(plan, entries),
            changes: Changes::default(),
        }
    }

    pub fn carry_out(&mut self, planned: &PartPlan, decision: &Decision) -> Result<()> {
        match decision {
            Decision::Leave | Decision::Hint(_) => Ok(()),
            Decision::RepairAndHint(_) => self.repair_known_pieces(planned),
            Decision::Rewrite => self.rewrite(planned),
        }
    }

    fn repair_known_pieces(&mut self, planned: &PartPlan) -> Result<()> {
        for piece in planned.pieces.iter().filter(|it| it.piece.is_wanted()) {
            if piece.status.is_drift() && self.plan.step_for_piece(planned, piece) == Step::Repair {
                self.put(planned, piece)?;
            }
        }
        Ok(())
    }

    /// Writes the pieces of a part that are wanted, and takes the others out.
    pub fn rewrite(&mut self, planned: &PartPlan) -> Result<()> {
        for piece in planned.pieces.iter().filter(|it| !it.piece.is_wanted()) {
            self.take(planned, piece)?;
        }
        for piece in planned.pieces.iter().filter(|it| it.piece.is_wanted()) {
            self.put(planned, piece)?;
        }
        self.ledger.settle(planned.part);
        Ok(())
    }

    /// Adds a part to the lock as another name for what an alias has installed, and writes no file.
    pub fn join(&mut self, planned: &PartPlan) {
        self.ledger.join(planned.part);
    }

    /// Takes a part out of its files and out of the lock.
    pub fn remove(&mut self, planned: &PartPlan) -> Result<()> {
        if let Some(folder) = planned.part.folder().filter(|it| it.is_leaving) {
            self.changes.leaving_folders.push(LeavingFolder {
                path: planned.part.path.clone(),
                needs_backup: !folder.is_pristine,
            });
        }
        for piece in &planned.pieces {
            self.take(planned, piece)?;
        }
        self.forget(planned);
        Ok(())
    }

    /// Takes a part out of the lock alone.
    pub fn forget(&mut self, planned: &PartPlan) {
        self.ledger.entries.remove(&planned.part.lock_key);
    }

    fn put(&mut self, planned: &PartPlan, piece_plan: &PiecePlan) -> Result<()> {
        let (part, piece) = (planned.part, piece_plan.piece);
        let before = self.files.content(&piece.path)?;
        let text = before.as_ref().and_then(Content::as_text);

        let occasion = if self
            .plan
            .snapshot
            .text(&piece.path)
            .is_none_or(json::is_blank)
        {
            Occasion::NewFile
        } else if self.plan.is_locked(piece) || self.plan.lock_is_lost {
            Occasion::Upkeep
        } else {
            Occasion::NewPiece
        };
        let mut provenance = Provenance::new(self.ledger.notes_on(piece), occasion);
        self.note_referral(piece, text, &mut provenance);

        let after = match &piece.editor {
            // The editors work on text, and a new file needs none of their care.
            Editor::File(whole) if text.is_none() || whole.content.as_text().is_none() => {
                let is_current = before.as_ref().is_some_and(|it| it.hash() == piece.hash());
                before
                    .clone()
                    .filter(|_| is_current)
                    .unwrap_or(whole.content.clone())
            }
            editor => {
                let after = editor.install(text, &mut provenance);
                after
                    .map_err(|problem| problem.in_file(&piece.path))?
                    .into()
            }
        };
        self.ledger.enter(part, piece_plan, &provenance.notes);
        self.note_done(part, piece);
        self.record_edit(planned, piece_plan, Some(after))
    }

    fn note_done(&mut self, part: &Part, piece: &Piece) {
        let key = part.key_of(piece).into_owned();
        self.changes.done.insert((part.name.clone(), key));
    }

    /// Notes if a section has to refer to the user's own instructions, or does already.
    fn note_referral(&self, piece: &Piece, text: Option<&str>, provenance: &mut Provenance) {
        let Editor::Section(section) = &piece.editor else {
            return;
        };
        let is_own_file = text.is_none() || provenance.notes.contains(&Note::CreatedFile);
        let hides_fallback = is_own_file && self.plan.snapshot.hides_instructions(&piece.path);

        // People may have referred to them in their own words.
        let text = text.unwrap_or_default();
        let mut files = section.referral.iter().flat_map(|it| it.files());
        let is_mentioned = files.any(|name| text.contains(name));
        if (hides_fallback && !is_mentioned) || section.has_referral_in(text) {
            provenance.notes.insert(section.referral_note());
        }
    }

    fn take(&mut self, planned: &PartPlan, piece_plan: &PiecePlan) -> Result<()> {
        let (part, piece) = (planned.part, piece_plan.piece);
        let mut provenance = Provenance::new(self.ledger.notes_on(piece), Occasion::Upkeep);

        // What several parts have goes with the last of them.
        if !piece_plan.is_adopted && !self.ledger.is_held_by_other(part, piece) {
            let before = self.files.content(&piece.path)?;
            if before.is_none() {
                provenance.notes.clear();
            }
            let after = match before.as_ref().and_then(Content::as_text) {
                Some(before) => piece.editor.remove(before, &mut provenance),
                None => Ok(None),
            };
            let after = after.map_err(|problem| problem.in_file(&piece.path))?;
            let after = after.or_else(|| self.restore(part, piece));
            self.record_edit(planned, piece_plan, after.map(Content::from))?;
        }
        self.note_done(part, piece);
        self.ledger.leave(part, piece, &provenance.notes);

        // The file goes on hiding the user's instructions while any section is left in it.
        if matches!(piece.editor, Editor::Section(_))
            && let Some((heir, section)) = self.remaining_section(piece)
        {
            self.put(heir, section)?;
        }
        Ok(())
    }

    /// Returns a current section that stays in the file of `piece`, which has just left it.
    fn remaining_section(&self, piece: &Piece) -> Option<(&'p PartPlan<'p>, &'p PiecePlan<'p>)> {
        if !self.plan.snapshot.hides_instructions(&piece.path) {
            return None;
        }
        let staying = self.plan.active().filter(|it| it.status == Status::Current);
        let mut pieces = staying.flat_map(|part| part.pieces.iter().map(move |it| (part, it)));
        pieces.find(|(part, other)| {
            other.piece.path == piece.path
                && other.piece.slot() != piece.slot()
                && self.ledger.entries.contains_key(&part.part.lock_key)
        })
    }

    /// Returns the text of the user's file that `piece` once displaced, and records its return.
    fn restore(&mut self, part: &Part, piece: &Piece) -> Option<String> {
        let Displaced { text, receipt } = displaced::find(self.plan, part, piece)?;
        let path = piece.path.clone();
        self.changes.restored.push(Restored { path, receipt });
        Some(text)
    }

    /// Records the new content of a piece's file, with all that follows from it.
    fn record_edit(
        &mut self,
        planned: &PartPlan,
        piece_plan: &PiecePlan,
        after: Option<Content>,
    ) -> Result<()> {
        let (part, piece) = (planned.part, piece_plan.piece);
        if let Some(approval) = piece.approval() {
            let before = self.files.content(&piece.path)?;
            let [before, after] = [&before, &after].map(|it| {
                it.as_ref()
                    .and_then(Content::as_text)
                    .unwrap_or(json::EMPTY)
            });
            self.changes.approvals.push(NeededApproval {
                approval,
                path: piece.path.clone(),
                handlers: Unapproved::between(before, after),
            });
        }

        if after.is_none() {
            self.files.prune_above(&piece.path)?;
        }

        // Of a piece that only the lock names, nothing but the lock says that workban wrote it.
        let drops_foreign_content = piece_plan.status == Status::Edited
            || piece_plan.is_adopted
            || piece.wish == Wish::Leftover && !part.is_own() && !self.plan.has_had(piece_plan)
            || matches!(planned.status, Status::Newer | Status::Kept);
        let describe = |change: &mut FileChange| {
            if !change.parts.contains(&part.name) {
                change.parts.push(part.name.clone());
            }
            change.is_reproducible = !part.is_own() && !piece.editor.is_shared();
        };

        let stays = after.is_some();
        if let Some(change) = self.files.set(&piece.path, after)? {
            describe(change);
            change.needs_backup |= drops_foreign_content;
        }
        if stays
            && piece.is_executable()
            && let Some(change) = self.files.make_executable(&piece.path)?
        {
            describe(change);
        }
        Ok(())
    }

    pub fn edit_config(&mut self, path: &str, edit: ConfigEdit) -> Result<()> {
        let before = self.files.content(path)?;
        let text = before.as_ref().map(Content::text).transpose();
        let after = text.and_then(edit).map_err(|it| it.in_file(path))?;
        self.files.set(path, after.map(Content::from))?;
        Ok(())
    }

    /// Returns the changes, with the lock that goes with them.
    pub fn finish(mut self) -> Result<Changes> {
        let lock = &self.plan.lock;
        let lock_file = &self.plan.scope.lock_file;

        // A plain rewrite needs none: only adding a piece or creating something has to be recorded.
        let preliminary = self.ledger.preliminary_entries();
        let has_more_to_record =
            preliminary != lock.entries || self.plan.snapshot.is_absent(lock_file);
        if has_more_to_record && self.files.has_changes() {
            self.set_preliminary_lock(&preliminary)?;
        }

        let text = lock.render(&self.ledger.entries);
        toml::check_large(&text).map_err(|problem| {
            let hint = "nothing was written; leave some of the packs' items out with `skip`";
            problem.in_file(lock_file).hint(hint)
        })?;
        self.files.set(lock_file, Some(text.into()))?;
        self.into_changes()
    }

    /// Returns the changes, after which the scope has neither config nor lock.
    pub fn finish_and_leave(mut self) -> Result<Changes> {
        let scope = self.plan.scope;

        // The lock may once have been rebuilt, and then what workban created is only a guess.
        self.changes.backs_up_every_file = true;

        // The parts that stay leave the lock first. If this run is killed after the config is gone,
        // the next one could not tell that they were kept, and would remove them.
        let mut without_staying = self.plan.lock.entries.clone();
        for part in &scope.parts {
            if self.ledger.entries.remove(&part.lock_key).is_some() {
                without_staying.remove(&part.lock_key);
            }
        }

        // The user's lock also serves the clients' other folders, which this run does not see.
        if scope.kind == ScopeKind::User && !self.ledger.entries.is_empty() {
            return self.finish();
        }
        if without_staying != self.plan.lock.entries {
            self.set_preliminary_lock(&without_staying)?;
        }

        if let Some(config_file) = &scope.config_file
            && let Some(config) = self.files.set(config_file, None)?
        {
            // If the config is a link, the link goes and its target stays.
            config.real = scope.locate(config_file);
        }
        self.files.set(&scope.lock_file, None)?;
        self.into_changes()
    }

    fn set_preliminary_lock(&mut self, entries: &Entries) -> Result<()> {
        let text = self.plan.lock.render(entries);
        let change = self
            .files
            .change_of(&self.plan.scope.lock_file, Some(text.into()))?;
        self.changes.preliminary_lock = Some(change);
        Ok(())
    }

    fn into_changes(self) -> Result<Changes> {
        let (files, emptied_dirs) = self.files.into_changes();
        if files.is_empty() && self.changes.leaving_folders.is_empty() {
            return Ok(Changes::default());
        }

        self.plan.check_lock_is_writable()?;
        Ok(Changes {
            files,
            emptied_dirs,
            ..self.changes
        })
    }
}

/// Makes lock entries for the parts that were found without a lock.
///
/// To learn what workban had created, it tries out an uninstall: whatever ends up empty is taken to
/// be workban's.
fn reconstructed_entries(plan: &Plan) -> Entries {
    let mut trial = Files::new(&plan.snapshot);
    let mut entries = Entries::new();

    let found = plan.parts.iter().rev();
    for planned in found.filter(|it| it.is_managed && it.part.folder().is_none()) {
        let part = planned.part;
        let mut entry = Entry::empty(part);
        for PiecePlan { piece, found, .. } in &planned.pieces {
            // What a pack has yet to write may stand where something of the user's is.
            if !part.is_own() && found.as_deref() != Some(piece.hash()) {
                continue;
            }
            // What was found may not be what was written. With the wanted hash it stays `edited`.
            entry
                .hashes
                .insert(part.key_of(piece).into(), piece.hash().into());

            // A blocked file tells nothing, and is skipped.
            let mut provenance = Provenance::new([].into(), Occasion::LostLock);
            if let Ok(Some(content)) = trial.content(&piece.path)
                && let Some(text) = content.as_text()
                && let Ok(after) = piece.editor.remove(text, &mut provenance)
            {
                let _ = trial.set(&piece.path, after.map(Content::from));
                entry.add_notes(&piece.path, provenance.notes);
            }
        }
        if part.is_own() || !entry.hashes.is_empty() {
            entries.insert(part.lock_key.clone(), entry);
        }
    }
    entries
}
