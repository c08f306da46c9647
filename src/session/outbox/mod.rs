//! The reports that the board has not yet received.
//!
//! Every report is written here before it is sent, and removed once the board has answered. So it
//! outlives an outage, a killed process, its session and its transcript, and any session of the
//! clone can send it. The board takes a report that comes twice only once.

pub mod dropped;
mod folder;
#[cfg(test)]
mod tests;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use self::folder::Folder;
use crate::board::Board;
use crate::board::model::{Sender, StateReport, UsageReport};
use crate::crypto;
use crate::error::{Error, Kind, Result};
use crate::state_dir::StateDir;

/// No usage is added to an outbox of this size. States are, since a session has only one.
const MAX_MEBIBYTES: u64 = 16;
const MAX_DAYS: i64 = 30;
/// During an outage, tool calls have the reports sent at most this often.
const RETRY_PAUSE: SignedDuration = SignedDuration::from_secs(30);
/// How many reports may fail while the board takes others, before the rest wait for the next time.
const MAX_FAILURES: usize = 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Report {
    State(StateReport),
    Usage(UsageReport),
}

impl Report {
    fn send_to(self, board: &dyn Board) -> Result<()> {
        let sender = Sender {
            sent_at: Some(Timestamp::now()),
            ..Sender::default()
        };
        match self {
            Self::State(report) => board.report_state(&StateReport { sender, ..report }),
            Self::Usage(report) => board.report_usage(&UsageReport { sender, ..report }),
        }
    }
}

/// What has become of one report.
enum Attempt {
    Sent,
    Dropped,
    Failed(Error),
}

/// The outbox for one board. Work trees on different branches may name different boards.
pub struct Outbox {
    folder: Folder,
}

impl Outbox {
    pub fn of(directory: StateDir, board_key: &str) -> Self {
        Self {
            folder: Folder::of_board(directory, board_key),
        }
    }

    /// Whether any report waits. Hooks ask this, and it costs one `stat`.
    pub fn has_reports(&self) -> bool {
        self.folder.exists()
    }

    pub fn count(&self) -> usize {
        self.folder.reports().len()
    }

    /// Whether a tool call should have the reports sent now. If so, the next ones should not.
    pub fn begin_retry(&self, now: Timestamp) -> bool {
        self.folder.begin_retry(RETRY_PAUSE, now)
    }

    /// Adds a session's state, in place of an earlier one that still waits.
    pub fn add_state(&self, report: StateReport) -> Result<()> {
        let name = format!("state-{}", &crypto::sha256(&report.session)[..32]);
        self.add(&name, &Report::State(report))
    }

    /// Adds a usage report. If the outbox is full, this first tries to make room by sending.
    pub fn add_usage(&self, report: UsageReport, board: &dyn Board) -> Result<()> {
        if self.is_full()
            && let Err(error) = self.flush(board)
            && self.is_full()
        {
            let cause = format!("{MAX_MEBIBYTES} MiB of reports were waiting already");
            dropped::record(&self.folder.directory, &cause);
            return Err(Error::new(format!("{cause}: {}", error.message))
                .hint("report this transcript again once the board can be reached"));
        }

        // The names put a parent's responses before the copies in its fork, which then do not count.
        let nanosecond = Timestamp::now().as_nanosecond();
        let name = format!("usage-{nanosecond:020}-{}", &crypto::random_hex()?[..8]);
        self.add(&name, &Report::Usage(report))
    }

    fn is_full(&self) -> bool {
        self.folder.bytes_used() >= MAX_MEBIBYTES << 20
    }

    fn add(&self, name: &str, report: &Report) -> Result<()> {
        let json = serde_json::to_vec(report).expect("reports have string keys");
        self.folder.write(name, &json)
    }

    /// Sends the states, and then the usage in order. Returns how many reports the board took.
    pub fn flush(&self, board: &dyn Board) -> Result<usize> {
        let _only_sender = self.folder.lock_for_sending()?;
        let sent = self.send_all(board);

        for folder in Folder::all(&self.folder.directory) {
            drop_expired(&folder, Timestamp::now())?;
            folder.remove_if_empty()?;
        }
        sent
    }

    fn send_all(&self, board: &dyn Board) -> Result<usize> {
        let mut sent = 0;
        let mut failures = Vec::new();
        for name in self.folder.reports() {
            match self.send(&name, board)? {
                Attempt::Sent => sent += 1,
                Attempt::Dropped => {}
                Attempt::Failed(error) => failures.push(error),
            }

            // Once the board has taken a report, a failure may be due to that one report alone.
            let tolerated = if sent == 0 { 0 } else { MAX_FAILURES };
            if failures.len() > tolerated {
                break;
            }
        }

        match failures.into_iter().next() {
            Some(error) => Err(error.hint("the reports are kept, and the next hook sends them")),
            None => Ok(sent),
        }
    }

    fn send(&self, name: &str, board: &dyn Board) -> Result<Attempt> {
        let Some(json) = self.folder.read(name)? else {
            return Ok(Attempt::Dropped);
        };

        let cause = match serde_json::from_slice::<Report>(&json) {
            Ok(report) => match report.send_to(board) {
                Ok(()) => {
                    self.folder.remove(name, &json)?;
                    return Ok(Attempt::Sent);
                }
                // Only the board's own verdict on the content is final.
                Err(error) if error.kind != Kind::Invalid => return Ok(Attempt::Failed(error)),
                Err(error) => format!("the board refused it: {}", error.message),
            },
            Err(cause) => format!("its file was damaged: {cause}"),
        };

        self.folder.remove(name, &json)?;
        dropped::record(&self.folder.directory, &cause);
        Ok(Attempt::Dropped)
    }
}

fn drop_expired(folder: &Folder, now: Timestamp) -> Result<()> {
    for name in folder.reports() {
        if let Some(written_at) = folder.written_at(&name)
            && now.duration_since(written_at) > SignedDuration::from_hours(MAX_DAYS * 24)
            && let Some(json) = folder.read(&name)?
        {
            folder.remove(&name, &json)?;
            let cause = format!("it could not be sent for {MAX_DAYS} days");
            dropped::record(&folder.directory, &cause);
        }
    }
    Ok(())
}
