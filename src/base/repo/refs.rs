//! HEAD, the pseudo-refs and the branches of a work tree, which are files, lines in `packed-refs`
//! or records in a reftable.

use std::cmp::Ordering;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};

use super::layout::{Repo, first_line};
use super::reftable::{self, Target};
use crate::base::env::Env;
use crate::base::git_config::GitConfig;

/// The file HEAD says this when the real one is in a reftable.
const REFTABLE_PLACEHOLDER: &str = "ref: refs/heads/.invalid";

impl Repo {
    /// Returns the branch that is checked out, or `None` on a detached HEAD.
    pub fn branch(&self) -> Option<String> {
        let head = first_line(&self.git_dir.join("HEAD"))?;
        if head != REFTABLE_PLACEHOLDER {
            return head.strip_prefix("ref: refs/heads/").map(str::to_owned);
        }

        match reftable::find(&self.git_dir, "HEAD")? {
            Target::Symbolic(name) => name.strip_prefix("refs/heads/").map(str::to_owned),
            Target::Object => None,
        }
    }

    /// Whether there is a branch or a tag with this `name`.
    pub fn has_branch_or_tag(&self, name: &str) -> bool {
        let wanted = ["", "refs/heads/", "refs/tags/"].map(|prefix| format!("{prefix}{name}"));
        wanted
            .iter()
            .any(|full| full.starts_with("refs/") && self.has_ref(full))
    }

    /// Whether `git checkout` would take `name` for the branch of a remote.
    pub fn guesses_branch(&self, name: &str, env: &Env) -> bool {
        let config = GitConfig::effective(self.location(), self.branch().as_deref(), env);
        if config.string("checkout.guess").is_some() && !config.is_on("checkout.guess") {
            return false;
        }

        let is_wanted = |full: &str| {
            let remote = full
                .strip_prefix("refs/remotes/")
                .and_then(|rest| rest.strip_suffix(name)?.strip_suffix('/'));
            remote.is_some_and(|remote| config.string(&format!("remote.{remote}.fetch")).is_some())
        };
        let remotes = fs::read_dir(self.common_dir.join("refs/remotes"));
        let is_loose = remotes.into_iter().flatten().flatten().any(|remote| {
            let full = format!("refs/remotes/{}/{name}", remote.file_name().display());
            is_wanted(&full) && self.has_loose_ref(&full)
        });
        is_loose || self.has_stored_ref(is_wanted)
    }

    fn has_ref(&self, full: &str) -> bool {
        self.has_loose_ref(full) || self.has_stored_ref(|other| other == full)
    }

    /// No part of a ref's name is empty or starts with a dot, though such a path may lead to a file.
    fn has_loose_ref(&self, full: &str) -> bool {
        let is_valid = |part: &str| !part.is_empty() && !part.starts_with('.');
        full.split('/').all(is_valid) && self.common_dir.join(full).is_file()
    }

    /// Whether `packed-refs` or the reftable has a ref whose full name `is_wanted`.
    fn has_stored_ref(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let packed = self.common_dir.join("packed-refs");
        // Opening a named pipe would wait for a writer.
        if packed.is_file()
            && let Ok(file) = File::open(packed)
        {
            // A line is a hash and a name, which need not be UTF-8.
            let mut lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
            return lines.any(|line| {
                let line = String::from_utf8_lossy(&line);
                line.split_once(' ')
                    .is_some_and(|(_, full)| is_wanted(full))
            });
        }

        let compare = |full: &[u8]| {
            if str::from_utf8(full).is_ok_and(&is_wanted) {
                Ordering::Equal
            } else {
                Ordering::Less
            }
        };
        reftable::find_by(&self.common_dir, &compare).is_some()
    }

    /// Whether this work tree has a ref such as `CHERRY_PICK_HEAD`.
    pub(super) fn has_pseudo_ref(&self, name: &str) -> bool {
        self.git_dir.join(name).exists() || reftable::find(&self.git_dir, name).is_some()
    }
}
