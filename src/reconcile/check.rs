//! Reporting drift without writing anything.

use super::changes::Changes;
use super::plan::{PartPlan, Plan, Status};
use super::policy::Decision;
use super::scope::Scope;
use super::{messages, repair};
use crate::agent::Agent;
use crate::agent::switches::{self, Switch};
use crate::base::env::Env;
use crate::base::error::Result;

/// What fails a check besides drift.
#[derive(Clone, Copy)]
pub enum Strictness<'a> {
    /// Nothing else does. A missing part even passes if git ignores it, as no checkout could have it.
    Lenient,
    /// So does whatever can hide a set-up that does not work: a part that git ignores, a part that
    /// this release cannot judge, a shared setting that turns hooks or the guard off, and each of
    /// these unknown keys of the config.
    Strict { unknown_keys: &'a [String] },
}

pub struct CheckReport<'s> {
    pub plan: Plan<'s>,
    /// The keys of the config and the parts of the lock that a strict check does not know.
    pub unknown: Vec<String>,
    /// The settings that a strict check has found to turn hooks or the guard off.
    pub switches: Vec<Switch>,
    is_strict: bool,
    /// The parts that git ignores. A lenient check asks this only of missing ones.
    ignored: Vec<&'static str>,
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
    if let Strictness::Strict { unknown_keys } = strictness {
        unknown.extend_from_slice(unknown_keys);
        unknown.extend(messages::unknown_locked_parts(&plan));
        if let Some(repo) = scope.work_tree() {
            switches = switches::find(&guarded_agents(&plan), repo, env);
        }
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

/// Returns the agents whose hooks the team relies on, unless a blocked file fails the check anyway.
fn guarded_agents(plan: &Plan) -> Vec<Agent> {
    let mut hooks: Vec<&PartPlan> = plan.managed().collect();
    hooks.retain(|planned| planned.part.is_hooks());
    // A repo without hooks relies on the user scope, which its settings can turn off too.
    if hooks.is_empty() {
        return Agent::ALL.to_vec();
    }

    hooks.retain(|planned| planned.status != Status::Blocked);
    hooks.iter().map(|planned| planned.part.agent).collect()
}

fn ignored_parts(plan: &Plan, is_strict: bool, env: &Env) -> Vec<&'static str> {
    let mut candidates: Vec<&PartPlan> = plan.managed().collect();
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
        let mut paths = planned.files().map(|file| &file.path);
        let is_ignored = if is_strict {
            paths.any(|path| rules.ignores(path))
        } else {
            paths.all(|path| planned.found.contains_key(path) || rules.ignores(path))
        };
        if is_ignored {
            ignored.push(planned.part.name);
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
            || self.plan.managed().any(|planned| self.is_drift(planned))
    }

    pub fn parts(&self) -> impl Iterator<Item = CheckedPart<'_>> {
        self.plan.managed().map(|planned| {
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
            if self.is_drift(planned) && planned.status != Status::Blocked {
                Decision::Rewrite
            } else {
                Decision::Leave
            }
        })
    }

    fn is_ignored(&self, planned: &PartPlan) -> bool {
        self.ignored.contains(&planned.part.name)
    }

    fn is_drift(&self, planned: &PartPlan) -> bool {
        let is_excused = planned.status == Status::Missing && self.is_ignored(planned);
        planned.status.is_drift() && !is_excused
    }
}
