//! Finds what has changed in a work tree since a moment for which only a little was recorded.
//!
//! A [`Baseline`] costs the same in a repo of any size: it holds a time, the names in the topmost
//! folders, and the length of HEAD's reflog. Git's index of that time is kept beside it.
//!
//! 1. `walk` finds the files and folders whose change time is later than the baseline's.
//! 2. `files` drops the files that still have the content that the earlier index records.
//! 3. `deletions` compares each changed folder with the baseline's names, or else with the index.
//! 4. Both leave out what `branch_work` puts down to git.

mod branch_work;
mod deletions;
mod entries;
mod files;
mod listing;
mod time;
mod walk;

use std::path::Path;

use serde::{Deserialize, Serialize};

use self::branch_work::{BranchWork, Updates};
use self::entries::Entries;
use self::listing::Listing;
pub use self::time::FileTime;
use super::ignore::IgnoreRules;
use super::layout::Repo;
use crate::base::env::Env;

/// What is known of a work tree at the moment from which changes count.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Baseline {
    /// A change counts only if its time is later than this.
    pub time: FileTime,
    listing: Listing,
    /// The length of HEAD's reflog in bytes, if that is known.
    reflog_length: Option<u64>,
    updates: Option<Updates>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The path from the root. It ends in a slash if it stands for all that a folder held.
    pub path: String,
    pub kind: ChangeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChangeKind {
    /// The file was created or changed, last at this time.
    Written(FileTime),
    Deleted,
    /// A tracked file is gone from a changed folder, and nothing else explains the folder's change.
    ProbablyDeleted,
    /// A tracked file is gone, and may have been since long before the baseline.
    Missing,
}

/// One search of one work tree.
struct Search<'a> {
    repo: &'a Repo,
    baseline: &'a Baseline,
    rules: &'a IgnoreRules,
    /// The index at the baseline, or the present one if that was not kept.
    earlier: Entries<'a>,
    present: Entries<'a>,
    branch_work: BranchWork,
}

impl Repo {
    /// Records a baseline. `time` must come from the file system, whose clock lags the system's.
    pub fn baseline(&self, time: FileTime) -> Baseline {
        Baseline {
            time,
            listing: Listing::read(&self.root, &self.work_trees()),
            reflog_length: Some(branch_work::reflog_length(self)),
            updates: Updates::of(self),
        }
    }

    /// Keeps the present index under the name `link`. Git replaces its index and never writes into
    /// it, so a hard link does that. Where this fails, a later search just knows less.
    pub fn keep_index(&self, link: &Path) {
        let _ = std::fs::hard_link(self.index_file(), link);
    }

    /// Returns the changes since `baseline` that are neither ignored nor git's own, sorted by path.
    ///
    /// `kept_index` is the name that `keep_index` was given.
    pub fn changes_since(
        &self,
        baseline: &Baseline,
        kept_index: Option<&Path>,
        env: &Env,
    ) -> Vec<Change> {
        let rules = self.ignore_rules(env);
        let found = walk::run(&self.root, baseline, &rules);
        if found.is_empty() {
            return Vec::new();
        }

        let kept_index = kept_index.and_then(|file| self.replaced_index(file));
        let search = Search {
            repo: self,
            baseline,
            rules: &rules,
            earlier: Entries::of(kept_index.as_ref().unwrap_or(rules.index())),
            present: Entries::of(rules.index()),
            branch_work: BranchWork::since(self, baseline),
        };

        let mut changes = files::written(&search, &found.files);
        changes.extend(deletions::find(&search, &found));
        for folder in &found.submodules {
            changes.extend(self.changes_in_submodule(folder, baseline.time, env));
        }
        changes.sort_by(|one, other| one.path.cmp(&other.path));
        changes
    }

    fn changes_in_submodule(&self, folder: &Path, time: FileTime, env: &Env) -> Vec<Change> {
        let Ok(submodule) = Self::rooted_at(folder) else {
            return Vec::new();
        };
        let baseline = Baseline {
            time,
            listing: Listing::default(),
            reflog_length: None,
            updates: None,
        };

        let prefix = self.display(folder).replace(std::path::MAIN_SEPARATOR, "/");
        let mut changes = submodule.changes_since(&baseline, None, env);
        for change in &mut changes {
            change.path = format!("{prefix}/{}", change.path);
        }
        changes
    }
}
