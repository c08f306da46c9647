//! The plan: each part's status, from comparing what is wanted, last written and found.
//!
//! Nothing here writes. Besides the snapshot, it reads only what a part that has drifted calls for.

mod claims;
mod compare;
mod consent;
mod exposure;
mod judge;
mod lost_lock;
mod occupied;
mod status;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use semver::Version;

pub(super) use self::claims::Claim;
use self::claims::Claims;
pub use self::consent::Step;
pub use self::status::Status;
use super::changes::FileChange;
use super::in_place::InPlace;
use super::lock::{self, Entry, Lock};
use super::namesakes::Namesakes;
use super::part::{Freeze, Part, Piece};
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
    /// Why it is not written, if git would then commit the content of a file that it ignores.
    pub exposure: Option<Freeze>,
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

impl PiecePlan<'_> {
    pub fn is_to_be_removed(&self) -> bool {
        !self.piece.is_wanted() && self.found.is_some() && !self.is_adopted
    }
}

impl<'s> PartPlan<'s> {
    /// Yields the files that the part has a piece in.
    pub fn paths(&self) -> impl Iterator<Item = &'s str> {
        self.pieces.iter().map(|it| it.piece.path.as_str())
    }

    /// Returns the files to name in a message: those that have drifted, or else the part's place.
    pub fn paths_to_name(&self) -> Vec<&'s str> {
        let drifted = self.pieces.iter().filter(|it| it.status.is_drift());
        let mut paths: Vec<&str> = drifted.map(|it| it.piece.path.as_str()).collect();
        paths.dedup();
        if paths.is_empty() || self.part.is_own() {
            return vec![&self.part.path];
        }
        paths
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
    /// This is read only once a decision depends on it.
    in_place: OnceLock<InPlace>,
    namesakes: Namesakes,
    /// Set if another run has changed the lock since the packs' parts were made from it.
    overtaken: Option<Freeze>,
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

        let overtaken = (!scope.has_same_packs_as(lock.as_deref())).then(|| Freeze {
            reason: "another run of workban has changed the packs meanwhile".to_owned(),
            hint: "run the command again".to_owned(),
        });
        let mut plan = Self {
            scope,
            in_place: OnceLock::new(),
            namesakes: Namesakes::default(),
            overtaken,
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
    pub fn active(&self) -> impl Iterator<Item = &PartPlan<'s>> {
        let parts = self.parts.iter();
        parts.filter(|planned| planned.is_managed && !planned.is_dormant())
    }

    pub fn with_status(&self, status: Status) -> Vec<&PartPlan<'s>> {
        self.active()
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
        self.active().any(|planned| planned.status.is_drift())
    }

    pub fn has_hooks(&self) -> bool {
        self.active().any(|planned| planned.part.is_hooks())
    }

    /// Returns the files of the managed parts, followed by the config and the lock.
    pub fn managed_paths(&self) -> Vec<&'s str> {
        let mut paths = Vec::new();
        for planned in self.active() {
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

    /// Whether the lock has `part` without any piece, as it does while the part's module is off.
    pub fn only_keeps_place_of(&self, part: &Part) -> bool {
        self.entry(part).is_some_and(|it| it.hashes.is_empty())
    }

    /// Whether the config has turned a module on or off since `part` was written.
    pub fn modules_changed(&self, part: &Part) -> bool {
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

    /// Yields the pieces that cause `change`.
    pub fn pieces_behind(&self, change: &FileChange) -> impl Iterator<Item = &'s Piece> {
        let claims = self.claims_on_file(&change.path).iter();
        let causes = claims.filter(|claim| change.parts.contains(&claim.part.name));
        causes.map(|claim| claim.piece)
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
        let hash = self.entry(part)?.hashes.get(&*part.key_of(piece))?;
        Some(hash)
    }

    /// Whether the lock says that workban has written the piece's slot, for whichever part.
    pub(super) fn is_locked(&self, piece: &Piece) -> bool {
        self.claims_on_slot(piece)
            .any(|claim| self.locked_hash(claim.part, claim.piece).is_some())
    }

    /// Returns why `part` cannot be written now, whoever asks.
    pub fn freeze_of<'a>(&'a self, part: &'a Part) -> Option<&'a Freeze> {
        let overtaken = self.overtaken.as_ref().filter(|_| !part.is_own());
        let of_scope = self.scope.frozen_by.as_ref();
        of_scope.or(part.frozen_by.as_ref()).or(overtaken)
    }

    /// Whether `part` is compared with the lock alone, and not with its wanted content.
    pub fn is_frozen(&self, part: &Part) -> bool {
        // The pieces of a pack's folder are made by comparing it with the lock.
        self.freeze_of(part).is_some() && self.entry(part).is_some() && part.folder().is_none()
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
