//! Turning a plan into changes: parts are installed in, or removed from, a copy of the files.
//!
//! Nothing here touches the disk.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::changes::{Changes, FileChange, NeededApproval, Restored};
use super::displaced::{self, Displaced};
use super::lock::{Entries, Entry};
use super::parts::{Part, PartFile};
use super::plan::{PartPlan, Plan, Status};
use super::scope::ScopeKind;
use super::snapshot::File;
use crate::agent::part::INSTRUCTIONS_FILE;
use crate::base::error::Result;
use crate::reconcile::edit::hooks::Unapproved;
use crate::reconcile::edit::markdown::referral;
use crate::reconcile::edit::{Editor, Provenance, json};

/// The edits of one run so far.
pub struct Draft<'p> {
    plan: &'p Plan<'p>,
    /// The lock's entries as they will be after the run.
    entries: Entries,
    changes: Changes,
    emptied_dirs: BTreeSet<PathBuf>,
}

impl<'p> Draft<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        if plan.lock_is_lost {
            Self::with_entries(plan, reconstructed_entries(plan))
        } else {
            Self::with_entries(plan, plan.lock.entries.clone())
        }
    }

    fn with_entries(plan: &'p Plan<'p>, entries: Entries) -> Self {
        Self {
            plan,
            entries,
            changes: Changes::default(),
            emptied_dirs: BTreeSet::new(),
        }
    }

    /// Writes the embedded content of a part.
    pub fn install(&mut self, planned: &PartPlan) -> Result<()> {
        let part = planned.part;
        let previous = self.entries.remove(&part.lock_key);
        let is_new = previous.is_none();
        let mut provenance = previous.map(|entry| entry.provenance).unwrap_or_default();

        for file in planned.files() {
            let before = self.text(&file.path)?;
            if before.is_none() && file.editor.is_shared() {
                provenance.created.insert(file.path.clone());
            }
            if self.needs_referral(file, before.as_deref().unwrap_or_default(), &provenance) {
                provenance.add_referral();
            }
            // A permission that people had granted before workban came must outlive it.
            if let Editor::ListEntry { rule, .. } = file.editor
                && is_new
                && !planned.found.is_empty()
            {
                provenance.preexisting.insert(rule.to_owned());
            }

            provenance.file_is_new = self
                .plan
                .snapshot
                .text(&file.path)
                .is_none_or(json::is_blank);
            let after = file
                .editor
                .install(before.as_deref(), &mut provenance)
                .map_err(|problem| problem.in_file(&file.path))?;
            self.record_edit(planned, file, after)?;
        }
        provenance.file_is_new = false;

        let entry = Entry {
            version: part.version.clone(),
            hashes: part.hashes(),
            provenance,
        };
        self.entries.insert(part.lock_key.clone(), entry);

        // The other names of what was just written must not describe the old content.
        for alias in self.plan.aliases(part) {
            if let Some(entry) = self.entries.get_mut(&alias.lock_key) {
                entry.version = alias.version.clone();
                entry.hashes = alias.hashes();
            }
        }
        Ok(())
    }

    /// Whether the section in a file with this `text` has to refer to CLAUDE.md, or does already.
    fn needs_referral(&self, file: &PartFile, text: &str, provenance: &Provenance) -> bool {
        if !matches!(file.editor, Editor::Section { .. }) {
            return false;
        }
        let hides_fallback = file.path == INSTRUCTIONS_FILE
            && provenance.created.contains(&file.path)
            && self.plan.snapshot.has_fallback_instructions;
        // People may have referred to it in their own words.
        let is_mentioned = referral::files().any(|name| text.contains(name));
        (hides_fallback && !is_mentioned) || referral::is_in(text)
    }

    /// Adds a part to the lock as another name for what an alias has installed, and writes no file.
    pub fn join(&mut self, planned: &PartPlan) {
        let part = planned.part;
        for alias in self.plan.aliases(part) {
            if alias.path == part.path
                && let Some(entry) = self.entries.get(&alias.lock_key).cloned()
            {
                self.entries.insert(part.lock_key.clone(), entry);
                return;
            }
        }
    }

    /// Takes a part out of its files and out of the lock.
    pub fn remove(&mut self, planned: &PartPlan) -> Result<()> {
        let previous = self.entries.remove(&planned.part.lock_key);
        let mut provenance = previous.map(|entry| entry.provenance).unwrap_or_default();

        for file in planned.files() {
            let remaining = self.remaining_parts_in(&file.path);

            // What several parts own goes with the last of them.
            if !remaining.iter().any(|part| self.plan.owns(part, file)) {
                let after = match self.text(&file.path)? {
                    Some(before) => file
                        .editor
                        .remove(&file.path, &before, &mut provenance)
                        .map_err(|problem| problem.in_file(&file.path))?,
                    None => None,
                };
                let after = after.or_else(|| self.restore(planned.part, file));
                self.record_edit(planned, file, after)?;
            }

            for part in remaining {
                if let Some(entry) = self.entries.get_mut(&part.lock_key) {
                    hand_over(&file.path, &provenance, &mut entry.provenance);
                }
            }
        }
        Ok(())
    }

    /// Returns the text of the user's file that `file` once displaced, and records its return.
    fn restore(&mut self, part: &Part, file: &PartFile) -> Option<String> {
        let Displaced { text, receipt } = displaced::find(self.plan, part, file)?;
        let path = file.path.clone();
        self.changes.restored.push(Restored { path, receipt });
        Some(text)
    }

    /// Returns the parts that will still have something in the file at `path`.
    fn remaining_parts_in(&self, path: &str) -> Vec<&'p Part> {
        let mut parts = Vec::new();
        for part in &self.plan.scope.parts {
            if self.entries.contains_key(&part.lock_key) && self.plan.has_file(part, path) {
                parts.push(part);
            }
        }
        parts
    }

    /// Sets the text of a file that belongs to no part.
    pub fn set_text(&mut self, path: &str, text: String) -> Result<()> {
        self.set(path, Some(text))?;
        Ok(())
    }

    /// Returns the changes, with the lock that goes with them.
    pub fn finish(mut self) -> Result<Changes> {
        let lock = &self.plan.lock;
        let lock_file = &self.plan.scope.lock_file;

        // Until its files are written, a part must still read as outdated rather than edited. So
        // the preliminary lock has the new provenance, but the old versions and hashes.
        let mut preliminary = self.entries.clone();
        for (name, old) in &lock.entries {
            let entry = preliminary.entry(name.clone()).or_insert(old.clone());
            entry.version = old.version.clone();
            entry.hashes = old.hashes.clone();
        }

        // A plain rewrite needs none: only adding a part or creating something has to be recorded.
        let has_more_to_record =
            preliminary != lock.entries || self.plan.snapshot.is_absent(lock_file);
        if has_more_to_record && !self.changes.is_empty() {
            self.set_preliminary_lock(&preliminary)?;
        }

        self.set(lock_file, Some(lock.render(&self.entries)))?;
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
            if self.entries.remove(&part.lock_key).is_some() {
                without_staying.remove(&part.lock_key);
            }
        }

        // The user's lock also serves the clients' other folders, which this run does not see.
        if scope.kind == ScopeKind::User && !self.entries.is_empty() {
            return self.finish();
        }
        if without_staying != self.plan.lock.entries {
            self.set_preliminary_lock(&without_staying)?;
        }

        if let Some(config_file) = &scope.config_file
            && let Some(config) = self.set(config_file, None)?
        {
            // If the config is a link, the link goes and its target stays.
            config.real = scope.locate(config_file);
        }
        self.set(&scope.lock_file, None)?;
        self.into_changes()
    }

    fn set_preliminary_lock(&mut self, entries: &Entries) -> Result<()> {
        let path = &self.plan.scope.lock_file;
        let text = self.plan.lock.render(entries);
        self.changes.preliminary_lock = Some(new_change(path, self.on_disk(path)?, Some(text)));
        Ok(())
    }

    fn into_changes(mut self) -> Result<Changes> {
        self.changes
            .files
            .retain(|change| change.before != change.after);
        if self.changes.is_empty() {
            return Ok(Changes::default());
        }

        self.plan.check_lock_is_writable()?;
        self.changes.emptied_dirs = self.emptied_dirs.into_iter().rev().collect();
        Ok(self.changes)
    }

    /// Records the new text of one of a part's files, with all that follows from it.
    fn record_edit(
        &mut self,
        planned: &PartPlan,
        file: &PartFile,
        after: Option<String>,
    ) -> Result<()> {
        let part = planned.part;
        if let Some(approved_in) = part.approved_in {
            let before = self.text(&file.path)?;
            self.changes.approvals.push(NeededApproval {
                agent: part.agent,
                path: file.path.clone(),
                approved_in,
                handlers: Unapproved::between(
                    before.as_deref().unwrap_or(json::EMPTY),
                    after.as_deref().unwrap_or(json::EMPTY),
                ),
            });
        }

        if after.is_none() {
            for directory in self.on_disk(&file.path)?.real.ancestors().skip(1) {
                if self.plan.snapshot.permanent_dirs.contains(directory) {
                    break;
                }
                self.emptied_dirs.insert(directory.to_owned());
            }
        }

        if let Some(change) = self.set(&file.path, after)? {
            change.parts.push(part.name);
            if matches!(
                planned.status,
                Status::Edited | Status::Newer | Status::Kept
            ) {
                change.needs_backup = true;
            }
        }
        Ok(())
    }

    /// Sets a file's text. Returns the file's change, or `None` if it had that text already.
    fn set(&mut self, path: &str, after: Option<String>) -> Result<Option<&mut FileChange>> {
        if self.text(path)? == after {
            return Ok(None);
        }

        let file = self.on_disk(path)?;
        file.check_is_writable().map_err(|problem| {
            let hint =
                "nothing was written; make that file writable here, then run the command again";
            problem.in_file(path).hint(hint)
        })?;

        let index = self.change_index(file).unwrap_or_else(|| {
            self.changes.files.push(new_change(path, file, None));
            self.changes.files.len() - 1
        });
        let change = &mut self.changes.files[index];
        change.after = after;
        Ok(Some(change))
    }

    /// Returns a file's text with the edits so far.
    fn text(&self, path: &str) -> Result<Option<String>> {
        let file = self.on_disk(path)?;
        Ok(match self.change_index(file) {
            Some(index) => self.changes.files[index].after.clone(),
            None => file.text.clone(),
        })
    }

    fn change_index(&self, file: &File) -> Option<usize> {
        let changes = &self.changes.files;
        changes.iter().position(|change| change.real == file.real)
    }

    fn on_disk(&self, path: &str) -> Result<&'p File> {
        let file = self.plan.snapshot.file(path);
        file.map_err(|problem| problem.in_file(path))
    }
}

fn new_change(path: &str, file: &File, after: Option<String>) -> FileChange {
    FileChange {
        path: path.to_owned(),
        real: file.real.clone(),
        before: file.text.clone(),
        after,
        needs_backup: false,
        parts: Vec::new(),
    }
}

/// Passes on how workban first found the file at `path`, since the last part to leave it must know.
fn hand_over(path: &str, leaving: &Provenance, remaining: &mut Provenance) {
    if leaving.created.contains(path) {
        remaining.created.insert(path.to_owned());
    }
    remaining.inherit_blank(leaving);
    let top_level = json::pointer(&[]);
    if leaving.preexisting.contains(&top_level) {
        remaining.preexisting.insert(top_level);
    }
}

/// Makes lock entries for the parts that were found without a lock.
///
/// To learn what workban had created, it tries out an uninstall: whatever ends up empty is taken to
/// be workban's.
fn reconstructed_entries(plan: &Plan) -> Entries {
    let mut trial = Draft::with_entries(plan, Entries::new());
    let mut entries = Entries::new();

    for planned in plan.parts.iter().rev().filter(|planned| planned.is_managed) {
        let part = planned.part;
        let mut provenance = Provenance {
            guessing: true,
            ..Provenance::default()
        };
        for file in part.files.iter().filter(|file| file.editor.is_shared()) {
            // A blocked file tells nothing, and is skipped.
            if let Ok(Some(text)) = trial.text(&file.path)
                && let Ok(after) = file.editor.remove(&file.path, &text, &mut provenance)
            {
                let _ = trial.set(&file.path, after);
            }
        }
        provenance.guessing = false;

        // What was found may not be what was written. With the embedded hashes it stays `edited`.
        let entry = Entry {
            version: part.version.clone(),
            hashes: part.hashes(),
            provenance,
        };
        entries.insert(part.lock_key.clone(), entry);
    }
    entries
}
