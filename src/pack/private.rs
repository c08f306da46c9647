//! Keeps a person's private files out of a pack that is going to be committed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::secrets;
use crate::base::env::Env;
use crate::base::repo::{IgnoreRules, Repo};
use crate::base::{fs, text};

const IGNORED: &str = "git ignores it, and a pack is committed";
const MAX_SHOWN_BYTES: usize = 200;

/// Judges the files below one folder, and remembers what it has kept out.
pub struct Privacy {
    folder: PathBuf,
    rules: IgnoreRules,
    /// The reason for each path below the folder.
    left_out: RefCell<BTreeMap<PathBuf, &'static str>>,
}

impl Privacy {
    /// Someone has named `folder`, so it does not count if a repo around it ignores it whole.
    pub fn below(folder: &Path, env: &Env) -> Self {
        let folder = fs::real_path(folder).unwrap_or_else(|_| folder.to_owned());
        let rules = Repo::around(&folder)
            .next()
            .map(|repo| repo.ignore_rules(env))
            .filter(|rules| !rules.ignores_as_directory(&folder))
            .unwrap_or_else(|| Repo::as_if_new_at(&folder).ignore_rules(env));
        Self {
            folder,
            rules,
            left_out: RefCell::default(),
        }
    }

    /// Whether the file at the absolute `path` may be shared. One that git tracks is shared already.
    pub fn admits(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (private, reason) = if self.rules.ignores(path) {
            // An ignored folder is named once, in place of all its files.
            let above = path.ancestors().take_while(|it| *it != self.folder);
            let outermost = above.take_while(|it| self.rules.ignores(it)).last();
            (outermost.unwrap_or(path), IGNORED)
        } else if secrets::is_usual_file(&name) && !self.rules.index().is_tracked(path) {
            (path, secrets::FILE_REASON)
        } else {
            return true;
        };

        let relative = private.strip_prefix(&self.folder).unwrap_or(private);
        self.left_out.borrow_mut().insert(relative.into(), reason);
        false
    }

    /// Returns what `admits` has refused, each with the reason.
    pub fn into_left_out(self) -> Vec<(String, String)> {
        let describe = |(path, reason): (PathBuf, &str)| {
            let shown = text::one_line(&path.to_string_lossy(), MAX_SHOWN_BYTES);
            (shown, reason.to_owned())
        };
        let left_out = self.left_out.into_inner();
        left_out.into_iter().map(describe).collect()
    }
}
