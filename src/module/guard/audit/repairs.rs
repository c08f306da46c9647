//! Tells workban's own repairs from other changes to the same files.

use std::path::{Path, PathBuf};

use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::repo::{FileTime, Repo};
use crate::reconcile::plan::{Plan, Status};
use crate::wanted;

/// Returns the files that look repaired since `time`: workban replaces a file as a whole, and
/// leaves the parts in it current.
pub fn since(time: FileTime, repo: &Repo, config: &Config, env: &Env) -> Vec<PathBuf> {
    let scope = wanted::project_scope(repo, Some(config), env);
    let Ok(plan) = Plan::read_quickly(&scope) else {
        return Vec::new();
    };

    let mut current = vec![scope.lock_file.as_str()];
    let mut drifted = Vec::new();
    for planned in plan.active() {
        let paths = planned.paths();
        if planned.status == Status::Current {
            current.extend(paths);
        } else if planned.status.is_drift() && planned.part.permission.is_none() {
            // A repair leaves a revoked permission as it is, but no other part.
            drifted.extend(paths);
        }
    }

    let mut repaired = Vec::new();
    for path in current {
        if !drifted.contains(&path)
            && let Ok(real) = crate::base::fs::real_path(&scope.locate(path))
            && may_be_replaced(&real, time)
        {
            repaired.push(real);
        }
    }
    repaired
}

fn may_be_replaced(file: &Path, since: FileTime) -> bool {
    file.exists() && FileTime::created(file).is_none_or(|created| created > since)
}
