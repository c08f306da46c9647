//! The plan: each part's status, from comparing what is wanted, last written and found.
//!
//! Apart from reading the snapshot, nothing here touches the disk.

mod claims;
mod compare;
mod lost_lock;
mod occupied;
mod status;

use std::collections::BTreeSet;
use std::sync::Arc;

use semver::Version;

pub(super) use self::claims::Claim;
use self::claims::Claims;
pub use self::status::Status;
use super::lock::{self, Entry, Lock};
use super::part::{Part, Piece, Wish};
use super::scope::{Scope, ScopeKind};
use super::snapshot::Snapshot;
use crate::VERSION;
use crate::base::error::{Error, Problem, Result};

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
    /// The pieces that are wanted, and those that are workban's to remove.
    pub pieces: Vec<PiecePlan<'s>>,
    /// The newest release that the lock names for its content, under any of its names.
    pub written_by: Option<Version>,
}

/// What the plan knows of one piece.
#[derive(Debug)]
pub struct PiecePlan<'s> {
    pub piece: &'s Piece,
    /// It is current, missing, outdated or edited.
    pub status: Status,
    /// The hash of what its slot holds.
    pub found: Option<String>,
    /// Whether people had it before workban came, so that it outlives its part.
    pub is_adopted: bool,
}

impl<'s> PartPlan<'s> {
    /// Yields the files that the part has a piece in.
    pub fn paths(&self) -> impl Iterator<Item = &'s str> {
        self.pieces.iter().map(|it| it.piece.path.as_str())
    }

    /// Whether it has nothing in any file, and the lock only keeps its place for another config.
    pub fn is_dormant(&self) -> bool {
        self.pieces.is_empty() && !self.status.is_drift()
    }
}

#[derive(Debug)]
pub struct Plan<'s> {
    pub scope: &'s Scope,
    /// Every part of the scope, managed or not.
    pub parts: Vec<PartPlan<'s>>,
    pub lock: Arc<Lock>,
    /// Whether the scope is set up but has no lock.
    pub lock_is_lost: bool,
    pub(super) snapshot: Snapshot,
    claims: Claims<'s>,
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
            lock_is_lost: lock.is_none() && lost_lock::seems_set_up(scope, &snapshot),
            lock: lock.unwrap_or_else(|| Arc::new(Lock::new(scope.lock_advice()))),
            claims: Claims::new(&scope.parts, &snapshot),
            snapshot,
        };
        for part in &scope.parts {
            let planned = plan.plan_part(part);
            plan.parts.push(planned);
        }
        if plan.lock_is_lost {
            plan.settle_unproven_parts();
        }
        Ok(plan)
    }

    /// Yields the parts that the scope has, apart from the dormant ones.
    pub fn managed(&self) -> impl Iterator<Item = &PartPlan<'s>> {
        let parts = self.parts.iter();
        parts.filter(|planned| planned.is_managed && !planned.is_dormant())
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
            paths.extend(planned.paths());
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

    /// Returns what the lock says was last written of `part`.
    pub fn entry(&self, part: &Part) -> Option<&Entry> {
        self.lock.entries.get(&part.lock_key)
    }

    /// Whether the config has turned a module on or off since `part` was written.
    pub fn has_other_modules(&self, part: &Part) -> bool {
        self.entry(part)
            .is_some_and(|it| it.without != part.without)
    }

    /// Returns the other parts that want the same of one of the part's slots, installed or not.
    pub fn aliases(&self, part: &Part) -> Vec<&'s Part> {
        let mut aliases: Vec<&Part> = Vec::new();
        for piece in &part.pieces {
            for claim in self.claims_on_slot(piece) {
                let is_known = claim.is_of(part) || aliases.iter().any(|it| claim.is_of(it));
                if !is_known && !claim.competes_with(piece) {
                    aliases.push(claim.part);
                }
            }
        }
        aliases
    }

    pub(super) fn claims_on_file(&self, path: &str) -> &[Claim<'s>] {
        self.claims.on_file(self.snapshot.id(path))
    }

    /// Yields the claims on the piece's slot, its own among them.
    pub(super) fn claims_on_slot(&self, piece: &Piece) -> impl Iterator<Item = Claim<'s>> {
        let claims = self.claims_on_file(&piece.path).iter().copied();
        claims.filter(move |claim| claim.piece.slot() == piece.slot())
    }

    fn locked_hash(&self, part: &Part, piece: &Piece) -> Option<&str> {
        let hash = self.entry(part)?.hashes.get(&part.key_of(piece))?;
        Some(hash)
    }

    /// Whether the lock says that workban has written the piece's slot, for whichever part.
    pub(super) fn is_locked(&self, piece: &Piece) -> bool {
        self.claims_on_slot(piece)
            .any(|claim| self.locked_hash(claim.part, claim.piece).is_some())
    }

    /// Whether `part` is compared with the lock alone, and not with its wanted content.
    pub fn is_frozen(&self, part: &Part) -> bool {
        self.scope.frozen_by.is_some() && self.entry(part).is_some()
    }

    fn plan_part(&self, part: &'s Part) -> PartPlan<'s> {
        let aliases = self.aliases(part);
        let mut is_kept = false;
        let mut written_by = None;
        for name in aliases.iter().chain([&part]) {
            is_kept |= self.scope.keep.contains(&name.name);
            written_by = written_by.max(self.entry(name).map(|entry| &entry.version));
        }

        let mut pieces = Vec::new();
        let (mut unusable, mut occupant) = (None, None);
        for piece in part.pieces.iter().filter(|it| self.concerns(part, it)) {
            let blocked_by = |problem| Blocker {
                path: piece.path.clone(),
                problem,
            };
            let found = self.find(part, piece).unwrap_or_else(|problem| {
                unusable.get_or_insert_with(|| blocked_by(problem));
                None
            });
            if !is_kept && let Err(problem) = self.check_is_free(part, piece) {
                occupant.get_or_insert_with(|| blocked_by(problem));
            }
            pieces.push(self.plan_piece(part, piece, found));
        }

        // Without a lock, the parts that are found are taken to be the scope's.
        let is_found_again = self.lock_is_lost
            && occupant.is_none()
            && self.seems_installed(&pieces, unusable.as_ref());
        let blocker = unusable.or(occupant);

        let is_sparse = |planned: &PiecePlan| self.snapshot.is_sparse(&planned.piece.path);
        let status = if is_kept {
            Status::Kept
        } else if pieces.iter().any(is_sparse) {
            Status::Sparse
        } else if blocker.is_some() {
            Status::Blocked
        } else if self.lock.format > lock::FORMAT {
            Status::Newer
        } else if self.is_frozen(part) {
            compare::worst_drift(&pieces).unwrap_or(Status::Current)
        } else if written_by > Some(&part.version) {
            Status::Newer
        } else {
            self.compare(part, &pieces)
        };

        PartPlan {
            part,
            status,
            is_managed: self.entry(part).is_some() || is_found_again,
            blocker,
            pieces,
            written_by: written_by.cloned(),
        }
    }

    /// Whether `piece` is workban's to write or to remove.
    fn concerns(&self, part: &Part, piece: &Piece) -> bool {
        let is_locked = self.locked_hash(part, piece).is_some();
        match piece.wish {
            _ if self.is_frozen(part) => is_locked,
            Wish::Wanted => true,
            Wish::Withdrawn if self.lock_is_lost => {
                lost_lock::seems_written(self.scope, &self.snapshot, piece)
            }
            Wish::Withdrawn => is_locked,
            // Anyone can edit the lock, so its word alone deletes nothing.
            Wish::Locked => {
                let found = self.find(part, piece);
                matches!(found, Ok(Some(hash)) if self.scope.released.contains(&hash.as_str()))
            }
        }
    }

    fn plan_piece(&self, part: &Part, piece: &'s Piece, found: Option<String>) -> PiecePlan<'s> {
        let status = if self.is_frozen(part) {
            compare::compare_with_lock(found.as_deref(), self.locked_hash(part, piece))
        } else {
            self.compare_piece(part, piece, found.as_deref())
        };
        PiecePlan {
            piece,
            status,
            is_adopted: found.is_some() && self.is_adopted(part, piece),
            found,
        }
    }

    /// Whether what the piece's slot holds was there before any part was written into it.
    fn is_adopted(&self, part: &Part, piece: &Piece) -> bool {
        if !self.is_locked(piece) {
            return !self.lock_is_lost && part.adoption_of(piece).is_some();
        }
        self.claims_on_slot(piece).any(|Claim { part, piece }| {
            let noted = self.entry(part).zip(part.adoption_of(piece));
            noted.is_some_and(|(entry, note)| entry.has_note(&piece.path, &note))
        })
    }

    /// Returns the hash of what the piece's slot holds. Fails if it cannot be changed safely.
    fn find(&self, part: &Part, piece: &Piece) -> Result<Option<String>, Problem> {
        let file = self.snapshot.file(&piece.path)?;
        let is_installed = self.entry(part).is_some() || self.lock_is_lost;
        if let Some(stand_in) = &file.stand_in
            && !is_installed
        {
            return Err(Problem::new(format!(
                "{stand_in} only stands in for a link, since core.symlinks is false; \
                 set the repo up in a checkout that has real links"
            )));
        }
        self.check_no_competitor(piece)?;

        let found = match &file.content {
            Some(content) => piece.found_in(content)?,
            None => None,
        };
        if !file.is_sparse
            && let Err(problem) = file.check_is_writable()
            && found.as_deref() != piece.is_wanted().then(|| piece.hash())
        {
            return Err(problem);
        }
        Ok(found)
    }
}

fn parse_lock(scope: &Scope, snapshot: &Snapshot) -> Result<Option<Arc<Lock>>, Problem> {
    let Some(content) = &snapshot.file(&scope.lock_file)?.content else {
        return Ok(None);
    };
    let lock = scope.parse_lock(content)?;

    // Another release's part may have any shape. Its text stays in the file.
    match lock.unreadable.iter().find(|(key, _)| scope.knows(key)) {
        Some((_, problem)) => Err(problem.clone()),
        None => Ok(Some(lock)),
    }
}
