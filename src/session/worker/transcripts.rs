//! Reads what a session's transcripts have gained since they were last read for a board.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::agent::Agent;
use crate::agent::transcript::{Batch, Cursor, Transcript};
use crate::base::error::Result;
use crate::base::state_dir::StateDir;
use crate::board::model::MAX_SPENDS;
use crate::session::note::{self, LockedNote};
use crate::session::record::Record;

const KIND: &str = "transcript";
/// Only another user of the clone can hold the lock.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
struct Progress {
    cursor: Cursor,
    /// The file's length and time when it was read to its end.
    stamp: Option<(u64, SystemTime)>,
}

pub struct TranscriptFile<'a> {
    directory: &'a StateDir,
    agent: Agent,
    path: PathBuf,
    note_name: String,
}

impl<'a> TranscriptFile<'a> {
    /// Lists a session's files with those of its subagents. Each board needs the whole of each.
    pub fn all_of(record: &Record, directory: &'a StateDir, board_key: &str) -> Vec<Self> {
        let agent = record.agent;
        let paths = record
            .transcripts
            .iter()
            .flat_map(|it| agent.transcript_files(it));
        let file = |path: PathBuf| {
            let key = format!("{board_key}\n{}\n{}", agent.name(), path.display());
            Self {
                directory,
                agent,
                note_name: note::name(KIND, &key),
                path,
            }
        };
        paths.map(file).collect()
    }

    pub fn exists(&self) -> bool {
        self.path.is_file()
    }

    /// Whether the file is as it was when it was last read.
    fn is_read(&self) -> bool {
        let progress = note::read::<Progress>(self.directory, &self.note_name);
        progress.is_some_and(|it| it.stamp.is_some() && it.stamp == stamp_of(&self.path))
    }

    /// Whether the part that has not been read holds any tokens.
    pub fn has_unread_tokens(&self, now: Timestamp) -> bool {
        !self.is_read()
            && self
                .open(now)
                .and_then(|mut it| it.read(1))
                .is_ok_and(|batch| batch != Batch::default())
    }

    fn open(&self, now: Timestamp) -> Result<Transcript> {
        let progress = note::read::<Progress>(self.directory, &self.note_name);
        Transcript::open(&self.path, self.agent, progress.map(|it| it.cursor), now)
    }

    /// Passes what is new to `report`, and returns the number of responses.
    pub fn read_new(
        &self,
        now: Timestamp,
        mut report: impl FnMut(Batch) -> Result<()>,
    ) -> Result<usize> {
        if self.is_read() {
            return Ok(0);
        }

        // Taken before the reading, it lets no line be missed that is written meanwhile.
        let stamp = stamp_of(&self.path);
        let mut transcript = self.open(now)?;

        let mut count = 0;
        while !transcript.is_at_end() {
            let mut batch = transcript.read(MAX_SPENDS)?;
            count += batch.spends.len();

            // A line with several responses can make a batch too large for one report.
            while batch.spends.len() > MAX_SPENDS {
                report(Batch {
                    spends: batch.spends.drain(..MAX_SPENDS).collect(),
                    totals: Vec::new(),
                })?;
            }
            if batch != Batch::default() {
                report(batch)?;
            }

            // The cursor moves only once the board or the outbox has everything before it.
            self.store(&Progress {
                cursor: transcript.cursor()?,
                stamp: stamp.filter(|_| transcript.is_at_end()),
            });
        }
        Ok(count)
    }

    /// Without the note, as on a full disk, the same responses are only sent again.
    fn store(&self, progress: &Progress) {
        let stored = LockedNote::open(self.directory, &self.note_name, LOCK_TIMEOUT)
            .and_then(|(mut note, _)| note.write(progress));
        if let Err(error) = stored {
            log::warn!("the place in a transcript is not noted: {error}");
        }
    }
}

fn stamp_of(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
