//! The plan: each part's status, from comparing what is embedded, last written and found.
//!
//! Apart from reading the snapshot, nothing here touches the disk.

mod aliases;
mod compare;
mod occupied;

use std::collections::BTreeSet;

use semver::Version;

use super::authorship::Authorship;
use super::lock::{self, Entry, Lock};
use super::parts::{self, Hashes, Part, PartFile};
use super::scope::{Scope, ScopeKind};
use super::snapshot::Snapshot;
use crate::VERSION;
use crate::agent::Agent;
use crate::base::error::{Error, Problem, Result};

/// How a part stands. The first status that fits counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The config names it in `keep`.
    Kept,
    /// A sparse checkout leaves one of its files out. It is never written or removed.
    Sparse,
    /// One of its files cannot be changed safely, or is the user's own.
    Blocked,
    /// A newer workban wrote it, so this one cannot judge it.
    Newer,
    /// It is gone, or some of its files are and no other is edited.
    Missing,
    /// It means the same as the embedded part, and the lock agrees.
    Current,
    /// It is as last written but this release has other content, or only the lock is stale.
    /// So is a section that keeps a client from the user's own instructions.
    Outdated,
    /// It differs both from what was last written and from the embedded part. A permission part is
    /// also edited if no release has shipped its content, whatever the lock says.
    Edited,
}

impl Status {
    pub fn is_drift(self) -> bool {
        match self {
            Self::Blocked | Self::Missing | Self::Outdated | Self::Edited => true,
            Self::Kept | Self::Sparse | Self::Newer | Self::Current => false,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Sparse => "sparse",
            Self::Blocked => "blocked",
            Self::Newer => "newer",
            Self::Missing => "missing",
            Self::Current => "current",
            Self::Outdated => "outdated",
            Self::Edited => "edited",
        }
    }
}

/// The file that blocks a part, and what is wrong with it.
#[derive(Clone, Debug)]
pub struct Blocker {
    pub path: String,
    pub problem: Problem,
}

impl Blocker {
    pub fn describe(&self) -> String {
        self.problem.describe(&self.path)
    }
}

/// What the plan knows of one part.
#[derive(Debug)]
pub struct PartPlan<'s> {
    pub part: &'s Part,
    pub status: Status,
    /// Whether the scope has this part. If not, `status` describes what adding it would meet.
    pub is_managed: bool,
    pub blocker: Option<Blocker>,
    /// The hashes of what is on disk.
    pub found: Hashes,
    /// What was last written.
    pub locked: Option<Entry>,
    /// The newest release that the lock names for its content, under any of its names.
    pub written_by: Option<Version>,
}

impl<'s> PartPlan<'s> {
    /// Yields the files that are workban's to write or remove.
    ///
    /// A file with a retired name is among them only if workban wrote it.
    pub fn files(&self) -> impl Iterator<Item = &'s PartFile> {
        self.part
            .files
            .iter()
            .filter(|file| !file.is_retired() || self.found.contains_key(&file.path))
    }
}

#[derive(Debug)]
pub struct Plan<'s> {
    pub scope: &'s Scope,
    /// Every part of this release, managed or not.
    pub parts: Vec<PartPlan<'s>>,
    pub lock: Lock,
    /// Whether the scope is set up but has no lock.
    pub lock_is_lost: bool,
    pub(super) snapshot: Snapshot,
}

impl<'s> Plan<'s> {
    /// Reads the scope's files, and plans.
    pub fn read(scope: &'s Scope) -> Result<Self> {
        let Some(repo) = scope.work_tree() else {
            return Self::new(scope, Snapshot::read(scope, None));
        };
        let index = repo.index();
        // Without the index, a file that is left out would pass for a missing one.
        if repo.is_sparse() {
            index.check_readable()?;
        }
        Self::new(scope, Snapshot::read(scope, Some(&index)))
    }

    /// As `read`, but without git's index if nothing has drifted. That is the usual case, and the
    /// index of a large repo takes many times longer to read than all the rest.
    pub fn read_quickly(scope: &'s Scope) -> Result<Self> {
        match Self::new(scope, Snapshot::read(scope, None)) {
            Ok(plan) if !plan.has_drift() && !plan.lock_is_damaged() => Ok(plan),
            _ => Self::read(scope),
        }
    }

    fn new(scope: &'s Scope, snapshot: Snapshot) -> Result<Self> {
        let lock = parse_lock(scope, &snapshot).map_err(|problem| {
            let rebuild = format!(
                "delete it and run `{}` to rebuild it",
                scope.command("sync")
            );
            let hint = match scope.kind {
                ScopeKind::Repo => format!("restore it from git, or {rebuild}"),
                ScopeKind::Private | ScopeKind::User => rebuild,
            };
            problem.in_file(&scope.lock_file).hint(hint)
        })?;

        let mut plan = Self {
            scope,
            parts: Vec::new(),
            lock_is_lost: lock.is_none() && seems_set_up(scope, &snapshot),
            lock: lock.unwrap_or_else(|| Lock::new(scope.kind)),
            snapshot,
        };
        for part in &scope.parts {
            let planned = plan.plan_part(part);
            plan.parts.push(planned);
        }
        if plan.lock_is_lost {
            plan.release_unproven_aliases();
        }
        Ok(plan)
    }

    /// Yields the parts that the scope has.
    pub fn managed(&self) -> impl Iterator<Item = &PartPlan<'s>> {
        self.parts.iter().filter(|planned| planned.is_managed)
    }

    pub fn with_status(&self, status: Status) -> Vec<&PartPlan<'s>> {
        self.managed()
            .filter(|planned| planned.status == status)
            .collect()
    }

    /// Whether workban has been set up in the scope at all.
    pub fn is_set_up(&self) -> bool {
        self.scope.config_file.is_some()
            || self.lock_is_lost
            || !self.snapshot.is_absent(&self.scope.lock_file)
    }

    /// Whether `init` would add a part if it were asked for the default agents.
    pub fn lacks_default_parts(&self) -> bool {
        let defaults = Agent::defaults();
        self.parts
            .iter()
            .any(|planned| !planned.is_managed && defaults.contains(&planned.part.agent))
    }

    pub fn has_drift(&self) -> bool {
        self.managed().any(|planned| planned.status.is_drift())
    }

    pub fn has_hooks(&self) -> bool {
        self.managed().any(|planned| planned.part.is_hooks())
    }

    /// Returns the files of the managed parts, followed by the config and the lock.
    pub fn managed_paths(&self) -> Vec<&'s str> {
        let mut paths = Vec::new();
        for planned in self.managed() {
            paths.extend(planned.part.files.iter().map(|file| file.path.as_str()));
        }
        paths.extend(self.scope.config_file.as_deref());
        paths.push(&self.scope.lock_file);

        // Several parts can have one file.
        let mut seen = BTreeSet::new();
        paths.retain(|path| seen.insert(*path));
        paths
    }

    /// Whether the lock itself needs writing, whatever the parts' statuses.
    pub fn lock_is_damaged(&self) -> bool {
        self.lock_is_lost || self.lock.had_conflicts
    }

    /// Fails if the lock has a newer format, which this release could only damage.
    pub fn check_lock_is_writable(&self) -> Result<()> {
        if self.lock.format <= lock::FORMAT {
            return Ok(());
        }
        let message = format!(
            "{} has format {}, and workban {VERSION} knows only format {}",
            self.scope.lock_file,
            self.lock.format,
            lock::FORMAT
        );
        Err(Error::new(message).hint("run `workban update`"))
    }

    fn plan_part(&self, part: &'s Part) -> PartPlan<'s> {
        let locked = self.lock.entries.get(&part.lock_key);
        let (found, blocker) = match self.found_hashes(part, locked) {
            Ok(found) => (found, None),
            Err(blocker) => (Hashes::new(), Some(blocker)),
        };

        let is_sparse = part
            .files
            .iter()
            .any(|file| self.snapshot.is_sparse(&file.path));
        let aliases = self.aliases(part);
        let mut is_kept = false;
        let mut written_by = None;
        for name in aliases.iter().chain([&part]) {
            is_kept |= self.scope.keep.iter().any(|kept| kept == name.name);
            let entry = self.lock.entries.get(&name.lock_key);
            written_by = written_by.max(entry.map(|entry| &entry.version));
        }

        // Without a lock, the parts that are found are taken to be the scope's.
        let occupant = self.occupant(part, &aliases).filter(|_| !is_kept);
        let is_adopted = self.lock_is_lost
            && occupant.is_none()
            && self.seems_installed(&found, blocker.as_ref());
        let blocker = blocker.or(occupant);

        let is_newer = self.lock.format > lock::FORMAT || written_by > Some(&part.version);
        let status = if is_kept {
            Status::Kept
        } else if is_sparse {
            Status::Sparse
        } else if blocker.is_some() {
            Status::Blocked
        } else if is_newer {
            Status::Newer
        } else {
            self.compare(part, &aliases, &found)
        };

        PartPlan {
            part,
            status,
            is_managed: locked.is_some() || is_adopted,
            blocker,
            found,
            locked: locked.cloned(),
            written_by: written_by.cloned(),
        }
    }

    fn seems_installed(&self, found: &Hashes, blocker: Option<&Blocker>) -> bool {
        let Some(blocker) = blocker else {
            return !found.is_empty();
        };
        // A blocked file cannot be parsed, so the name in its text is the only sign.
        let text = self.snapshot.text(&blocker.path);
        text.is_some_and(|text| text.contains("workban"))
    }

    /// Whether one of the part's files is the file at `path`, directly or through a link.
    pub(super) fn has_file(&self, part: &Part, path: &str) -> bool {
        part.files
            .iter()
            .any(|file| self.snapshot.is_same_file(&file.path, path))
    }

    /// Hashes what is on disk of each of the part's files.
    fn found_hashes(&self, part: &Part, locked: Option<&Entry>) -> Result<Hashes, Blocker> {
        let mut found = Hashes::new();
        for file in &part.files {
            let was_written = match locked {
                Some(entry) => entry.hashes.contains_key(&file.path),
                None => self.lock_is_lost,
            };
            // People may have made a file of their own under a retired name.
            if file.is_retired() && !was_written {
                continue;
            }

            let is_installed = locked.is_some() || self.lock_is_lost;
            let meaning = self
                .found_meaning(file, is_installed)
                .map_err(|problem| Blocker {
                    path: file.path.clone(),
                    problem,
                })?;
            if let Some(meaning) = meaning {
                found.insert(file.path.clone(), parts::hash(&meaning));
            }
        }
        Ok(found)
    }

    /// Returns what workban owns in the file, freed of its layout. `None` means that it is absent.
    fn found_meaning(
        &self,
        file: &PartFile,
        is_installed: bool,
    ) -> Result<Option<String>, Problem> {
        let on_disk = self.snapshot.file(&file.path)?;
        if let Some(stand_in) = &on_disk.stand_in
            && !is_installed
        {
            return Err(Problem::new(format!(
                "{stand_in} only stands in for a link, since core.symlinks is false; \
                 set the repo up in a checkout that has real links"
            )));
        }
        if on_disk.is_linked {
            self.check_no_competitor(file)?;
        }
        let meaning = match &on_disk.text {
            Some(text) => file.editor.found(text)?,
            None => None,
        };

        if !on_disk.is_sparse
            && let Err(problem) = on_disk.check_is_writable()
            && meaning != file.editor.wanted()
        {
            return Err(problem);
        }
        Ok(meaning)
    }

    /// Fails if a link makes two parts want different things of one file. They would undo each
    /// other at every session start.
    fn check_no_competitor(&self, file: &PartFile) -> Result<(), Problem> {
        for other in self.scope.parts.iter().flat_map(|part| &part.files) {
            if other.path != file.path
                && self.snapshot.is_same_file(&other.path, &file.path)
                && other.editor.wanted() != file.editor.wanted()
            {
                let cause = format!("a link makes it the same file as {}", other.path);
                return Err(Problem::new(cause));
            }
        }
        Ok(())
    }
}

/// Whether workban was set up in the scope, as far as that shows without a lock.
fn seems_set_up(scope: &Scope, snapshot: &Snapshot) -> bool {
    if snapshot.is_sparse(&scope.lock_file) {
        return false;
    }
    if let Some(config_file) = &scope.config_file {
        return !snapshot.is_absent(config_file);
    }

    // People often bring their dotfiles to a new machine without the lock. A permission alone is no
    // sign of that, since they may have granted it themselves.
    for part in scope.parts.iter().filter(|part| part.permission.is_none()) {
        for file in part.files.iter().filter(|file| !file.is_retired()) {
            if let Some(text) = snapshot.text(&file.path)
                && let Ok(Some(_)) = file.editor.found(text)
                && occupied::authorship(snapshot, file) != Some(Authorship::User)
            {
                return true;
            }
        }
    }
    false
}

fn parse_lock(scope: &Scope, snapshot: &Snapshot) -> Result<Option<Lock>, Problem> {
    match &snapshot.file(&scope.lock_file)?.text {
        Some(text) => Lock::parse(text).map(Some),
        None => Ok(None),
    }
}
