//! Tells without a run of git whether a work tree's HEAD has moved.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::layout::Repo;
use crate::base::crypto;

/// The place of one work tree's reflog of HEAD.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reflog {
    git_dir: String,
}

/// Differs whenever the reflog has grown, or a rebase has begun or ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReflogStamp {
    /// The reflog has not grown after this.
    pub modified: Timestamp,
    pub is_rebasing: bool,
    /// Tells changes apart that have the same time.
    content: String,
}

impl Repo {
    pub fn reflog(&self) -> Reflog {
        Reflog {
            git_dir: self.git_dir.to_string_lossy().into_owned(),
        }
    }

    /// Returns where a linked worktree has its reflog, unless that is in a reftable.
    pub fn linked_reflog_file(&self) -> Option<PathBuf> {
        self.is_linked().then(|| self.git_dir.join("logs/HEAD"))
    }
}

impl Reflog {
    /// Returns `None` if there is no reflog.
    pub fn stamp(&self) -> Option<ReflogStamp> {
        let (metadata, content) = if let Ok(file) = fs::metadata(self.path("logs/HEAD")) {
            let length = file.len().to_string();
            (file, length)
        } else {
            let tables = self.path("reftable/tables.list");
            let names = crate::base::fs::read_text(&tables).ok()??;
            (fs::metadata(tables).ok()?, crypto::sha256(names))
        };

        Some(ReflogStamp {
            modified: metadata.modified().ok()?.try_into().ok()?,
            is_rebasing: self.path("rebase-merge").exists()
                || self.path("rebase-apply/rebasing").exists(),
            content,
        })
    }

    fn path(&self, name: &str) -> PathBuf {
        PathBuf::from(&self.git_dir).join(name)
    }
}
