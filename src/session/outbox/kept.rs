//! The reports that wait for a board, one in each file. Only the holder of the sender's lock changes them.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Outbox, dropped};
use crate::base::crypto;
use crate::base::error::{Error, IoContext, Result};
use crate::base::fs::Access;
use crate::board::Address;
use crate::board::model::{Sender, StateReport, UsageReport};

const FOLDER: &str = "kept";
const EXTENSION: &str = "json";
/// No usage is kept beyond this size. States are, since a session has only one.
const MAX_MEBIBYTES: u64 = 16;
const MAX_DAYS: i64 = 30;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Report {
    State(StateReport),
    Usage(UsageReport),
}

impl Report {
    pub fn sender_mut(&mut self) -> &mut Sender {
        match self {
            Self::State(report) => &mut report.sender,
            Self::Usage(report) => &mut report.sender,
        }
    }
}

/// Where a report was made, from which follows where it goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub work_tree: PathBuf,
    /// The board that the work tree's config named then.
    pub board: Address,
}

#[derive(Serialize, Deserialize)]
pub struct Letter {
    pub origin: Origin,
    pub report: Report,
}

pub struct Kept<'a> {
    pub(super) outbox: &'a Outbox,
    /// The size of all files, once it has been needed.
    bytes: Option<u64>,
}

impl Outbox {
    pub fn kept(&self) -> Kept<'_> {
        Kept {
            outbox: self,
            bytes: None,
        }
    }
}

impl Kept<'_> {
    /// Lists the states, and then the usage in order.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = self.outbox.files_in(FOLDER);
        files.retain(|path| is_report(path));
        files.sort_unstable();
        files
    }

    /// Returns once the report is on disk. A state takes the place of the session's earlier one.
    pub fn add(&mut self, letter: &Letter) -> Result<()> {
        let json = serde_json::to_vec(letter)
            .map_err(|cause| Error::new(format!("cannot keep a report: {cause}")))?;
        let name = match &letter.report {
            Report::State(report) => format!("state-{}", &crypto::sha256(&report.session)[..32]),
            Report::Usage(_) => {
                self.reserve(json.len() as u64)?;
                let nanosecond = Timestamp::now().as_nanosecond();
                format!("usage-{nanosecond:020}-{}", &crypto::random_hex()?[..8])
            }
        };

        self.outbox.mark_unfinished()?;
        let entry = self.outbox.name(&format!("{FOLDER}/{name}.{EXTENSION}"));
        let path = self.outbox.directory.prepare(entry)?;
        crate::base::fs::write_atomic(&path, &json, Access::Keep)?;

        // The folder may be new too.
        if let Some(folder) = path.parent() {
            crate::base::fs::sync_parent(folder);
        }
        Ok(())
    }

    fn reserve(&mut self, length: u64) -> Result<()> {
        let used = self.bytes.unwrap_or_else(|| {
            let files = self.files().into_iter();
            files
                .flat_map(fs::symlink_metadata)
                .map(|it| it.len())
                .sum()
        });
        if used >= MAX_MEBIBYTES << 20 {
            self.bytes = Some(used);
            let message = format!("{MAX_MEBIBYTES} MiB of reports are waiting already");
            return Err(Error::new(message).hint("the rest is read from the transcripts later"));
        }
        self.bytes = Some(used + length);
        Ok(())
    }

    /// Returns `None` for a file that is damaged, which is then given up.
    pub fn read<T: DeserializeOwned>(&mut self, path: &Path) -> Result<Option<T>> {
        // No link in the state directory is followed.
        let mut json = Vec::new();
        if !path.is_symlink() {
            json = crate::base::fs::read_regular_file(path).unwrap_or_default();
        }
        match serde_json::from_slice(&json) {
            Ok(parsed) => Ok(Some(parsed)),
            Err(cause) => {
                self.give_up(path, &format!("its file was damaged: {cause}"))?;
                Ok(None)
            }
        }
    }

    pub fn remove(&mut self, path: &Path) -> Result<()> {
        self.bytes = None;
        fs::remove_file(path).cannot("remove", path)
    }

    /// Gives up a report that has just failed again, if it has waited too long.
    pub fn expire(&mut self, path: &Path, now: Timestamp) -> Result<()> {
        let limit = SignedDuration::from_hours(MAX_DAYS * 24);
        if crate::base::fs::modified(path).is_some_and(|at| now.duration_since(at) > limit) {
            self.give_up(path, &format!("it could not be sent for {MAX_DAYS} days"))?;
        }
        Ok(())
    }

    fn give_up(&mut self, path: &Path, cause: &str) -> Result<()> {
        self.remove(path)?;
        dropped::record(&self.outbox.directory, cause);
        Ok(())
    }
}

pub(super) fn is_report(path: &Path) -> bool {
    path.extension() == Some(EXTENSION.as_ref())
}
