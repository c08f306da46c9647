//! Reporting drift without writing anything.

use super::changes::Changes;
use super::plan::{PartPlan, Plan, Status};
use super::policy::Decision;
use super::scope::Scope;
use super::{messages, repair};
use crate::base::env::Env;
use crate::base::error::Result;

/// What fails a check besides drift.
#[derive(Clone, Copy)]
pub enum Strictness<'a> {
    /// Nothing else does. A missing part even passes if git ignores it, as no checkout could have it.
    Lenient,
    /// So does whatever can hide a set-up that does not work: a part that git ignores, a part that
    /// this release cannot judge, and these two.
    Strict {
        /// The config's unknown keys.
        unknown_keys: &'a [String],
        find_switches: &'a dyn Fn(&Plan) -> Vec<Switch>,
    },
}

/// A setting in a file that the team shares, which keeps workban's hooks from working.
pub struct Switch {
    pub file: &'static str,
    /// A statement that starts with the file's name.
    pub message: String,
}

pub struct CheckReport<'s> {
    pub plan: Plan<'s>,
    /// The keys of the config and the parts of the lock that a strict check does not know.
    pub unknown: Vec<String>,
    /// The settings that a strict check has found to keep hooks from working.
    pub switches: Vec<Switch>,
    is_strict: bool,
    /// The parts that git ignores. A lenient check asks this only of missing ones.
    ignored: Vec<&'s str>,
}

/// One managed part, and what `check` makes of it.
pub struct CheckedPart<'r> {
    pub planned: &'r PartPlan<'r>,
    pub is_ignored: bool,
    pub fails: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LockState {
    Ok,
    Lost,
    Conflicted,
}

impl LockState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Lost => "lost",
            Self::Conflicted => "conflicted",
        }
    }
}

pub fn check<'s>(scope: &'s Scope, strictness: Strictness, env: &Env) -> Result<CheckReport<'s>> {
    let plan = Plan::read_quickly(scope)?;

    let mut unknown = Vec::new();
    let mut switches = Vec::new();
    if let Strictness::Strict {
        unknown_keys,
        find_switches,
    } = strictness
    {
        unknown.extend_from_slice(unknown_keys);
        unknown.extend(messages::unknown_locked_parts(&plan));
        switches = find_switches(&plan);
    }

    let is_strict = matches!(strictness, Strictness::Strict { .. });
    Ok(CheckReport {
        ignored: ignored_parts(&plan, is_strict, env),
        plan,
        unknown,
        switches,
        is_strict,
    })
}

fn ignored_parts<'s>(plan: &Plan<'s>, is_strict: bool, env: &Env) -> Vec<&'s str> {
    let mut candidates: Vec<&PartPlan> = plan.active().collect();
    candidates.retain(|planned| is_strict || planned.status == Status::Missing);
    let Some(repo) = plan.scope.work_tree() else {
        return Vec::new();
    };
    // Git's ignore rules are read only if the answer can matter.
    if candidates.is_empty() {
        return Vec::new();
    }

    let rules = repo.ignore_rules(env);
    let mut ignored = Vec::new();
    for planned in candidates {
        let is_ignored = if is_strict {
            planned.paths().any(|path| rules.ignores(path))
        } else {
            let mut absent = planned.pieces.iter().filter(|it| it.found.is_none());
            absent.all(|it| rules.ignores(&it.piece.path))
        };
        if is_ignored {
            ignored.push(planned.part.name.as_str());
        }
    }
    ignored
}

impl CheckReport<'_> {
    pub fn is_clean(&self) -> bool {
        self.lock_state() == LockState::Ok
            && self.other_faults().is_empty()
            && !self.parts().any(|part| part.fails)
    }

    /// Describes the faults that a strict check has found outside the known parts.
    pub fn other_faults(&self) -> Vec<String> {
        let mut faults = self.unknown.clone();
        faults.extend(self.switches.iter().map(|switch| switch.message.clone()));
        faults
    }

    /// Whether `sync` has something to do with the reason why the check fails.
    pub fn has_drift(&self) -> bool {
        self.lock_state() != LockState::Ok
            || self.plan.active().any(|planned| self.is_drift(planned))
    }

    pub fn parts(&self) -> impl Iterator<Item = CheckedPart<'_>> {
        self.plan.active().map(|planned| {
            let is_ignored = self.is_ignored(planned);
            let fails_strictly = self.is_strict && (is_ignored || planned.status == Status::Newer);
            CheckedPart {
                planned,
                is_ignored,
                fails: fails_strictly || self.is_drift(planned),
            }
        })
    }

    pub fn lock_state(&self) -> LockState {
        if self.plan.lock_is_lost {
            LockState::Lost
        } else if self.plan.lock.had_conflicts {
            LockState::Conflicted
        } else {
            LockState::Ok
        }
    }

    /// Returns the changes that would repair the drift, to be shown as a diff.
    pub fn repairs(&self) -> Result<Changes> {
        repair::rewrite(&self.plan, |planned| {
            if self.is_drift(planned) && self.can_show_repair(planned) {
                Decision::Rewrite
            } else {
                Decision::Leave
            }
        })
    }

    /// A part that is compared with the lock alone may have been written with other content.
    fn can_show_repair(&self, planned: &PartPlan) -> bool {
        let part = planned.part;
        let is_as_locked = || {
            self.plan
                .entry(part)
                .is_some_and(|it| it.hashes == part.hashes())
        };
        match self.plan.freeze_of(part) {
            _ if planned.status == Status::Blocked => false,
            Some(_) => part.folder().is_none() && is_as_locked(),
            None => true,
        }
    }

    fn is_ignored(&self, planned: &PartPlan) -> bool {
        self.ignored.contains(&planned.part.name.as_str())
    }

    fn is_drift(&self, planned: &PartPlan) -> bool {
        let is_excused = planned.status == Status::Missing && self.is_ignored(planned);
        planned.status.is_drift() && !is_excused
    }
}
