//! The commits that come with a usage report. Their field names are part of the HTTP API.

pub mod versions;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};

/// The most commits that one report may hold.
pub const MAX_COMMITS: usize = 1000;
/// The lengths of an id with SHA-1 and with SHA-256.
const ID_LENGTHS: [usize; 2] = [40, 64];

/// What has happened to commits in one work tree, oldest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CommitLog {
    pub work_tree: String,
    pub commits: Vec<Commit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    pub kind: CommitKind,
    /// When this happened, by the client's clock.
    pub at: Timestamp,
    /// The commit that this one is an amended or rebased version of.
    #[serde(default)]
    pub replaces: Option<String>,
    /// Whether the reporting session did this itself.
    #[serde(default)]
    pub own: bool,
    /// Grows from each entry of the reflog to the next, and is the same in every session's report.
    /// Without it, the events count in the order of their arrival.
    #[serde(default)]
    pub position: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CommitKind {
    Made,
    /// A rebase has made it from another commit.
    Rebased,
    /// A reset or a rebase has left it on no branch.
    Discarded,
    /// HEAD has gone back to it, so it counts again, and its other versions do not.
    Restored,
}

impl CommitLog {
    pub fn check(&self) -> Result<()> {
        if self.commits.len() > MAX_COMMITS {
            let message = format!("a report has at most {MAX_COMMITS} commits");
            return Err(Error::invalid(message));
        }

        for commit in &self.commits {
            if !is_commit_id(&commit.id) || !commit.replaces.as_deref().is_none_or(is_commit_id) {
                let message = "a commit's id has 40 or 64 hexadecimal digits in lower case";
                return Err(Error::invalid(message));
            }
        }
        Ok(())
    }
}

pub fn is_commit_id(text: &str) -> bool {
    let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    ID_LENGTHS.contains(&text.len()) && text.bytes().all(is_digit)
}
