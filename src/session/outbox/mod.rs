//! What one user of a clone has yet to report.
//!
//! Each user has a folder, since a report goes out under its user's name and login:
//!
//! | Entry | Meaning |
//! |---|---|
//! | `open/` | An empty file for each session whose transcripts may still grow |
//! | `kept/` | The reports that the board has not taken. They outlive session and transcript |
//! | `due` | A hook has news, and the worker has not looked yet |
//! | `unfinished` | The worker is at work, was killed, or could not send everything |
//!
//! So a hook without news needs two `stat` calls to know that there is nothing to do.

pub mod dropped;
mod earlier;
mod kept;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

pub use self::kept::{Kept, Letter, Origin, Report};
use super::record::{Record, SessionNote};
use crate::base::crypto;
use crate::base::env::Env;
use crate::base::error::{IoContext, Result};
use crate::base::fs::{Access, if_present};
use crate::base::state_dir::StateDir;

const ROOT: &str = "outbox";
const USER_PREFIX: &str = "user-";
const OPEN: &str = "open";
const DUE: &str = "due";
const UNFINISHED: &str = "unfinished";
/// The time of this file says when a tool call last started the worker to try again.
const RETRIED: &str = "retried";
const WORKER_LOCK: &str = "worker.lock";
const SENDER_LOCK: &str = "sending.lock";

/// A worker that has not looked at the news after this long was killed, or never started.
const MAX_START_TIME: SignedDuration = SignedDuration::from_secs(5);
/// During an outage, tool calls have the reports sent at most this often.
const RETRY_PAUSE: SignedDuration = SignedDuration::from_secs(30);
/// How long to wait for another process that is sending.
const SENDER_TIMEOUT: Duration = Duration::from_mins(2);

pub struct Outbox {
    pub directory: StateDir,
    /// The folder's path within the state directory.
    folder: String,
}

impl Outbox {
    pub fn of(directory: StateDir, env: &Env) -> Self {
        let folder = format!("{ROOT}/{USER_PREFIX}{}", &crypto::sha256(env.user())[..16]);
        Self { directory, folder }
    }

    /// Changes a session's record and lists the session as open. Returns whether that is news.
    pub fn update(&self, note: &SessionNote, change: impl Fn(&mut Record)) -> Result<bool> {
        let (mut locked, stored) = note.lock()?;
        let before = stored.unwrap_or_default();
        let mut record = before.clone();
        change(&mut record);

        if record != before {
            self.directory
                .prepare_file(&self.name(&format!("{OPEN}/{}", note.key)))?;
            locked.write(&record)?;
            if let Err(error) = note.mark(&record) {
                log::warn!("the session's state may end late: {error}");
            }
        }
        Ok(record.has_news_since(&before))
    }

    /// Lists the open sessions in the order in which they were opened, so a parent before its fork.
    pub fn open_sessions(&self) -> Vec<SessionNote<'_>> {
        let mut markers = self.files_in(OPEN);
        markers.sort_by_cached_key(|path| crate::base::fs::modified(path));

        let keys = markers.iter().filter_map(|path| path.file_name()?.to_str());
        keys.map(|key| SessionNote::with_key(&self.directory, key.to_owned()))
            .collect()
    }

    pub fn open_session_count(&self) -> usize {
        self.files_in(OPEN).len()
    }

    /// Takes a session off the list, until one of its hooks has news again.
    pub fn close(&self, note: &SessionNote) -> Result<()> {
        self.remove(&format!("{OPEN}/{}", note.key))
    }

    /// Tells the worker of news. Returns whether the caller has to start one.
    pub fn announce(&self, now: Timestamp) -> bool {
        // Whoever left the mark has seen to a worker, which will find this news too.
        if self.is_younger(DUE, MAX_START_TIME, now) {
            return false;
        }
        // Even on a full disk, a worker may get the reports to a server.
        let _ = self.touch(DUE);
        !self.has_worker()
    }

    /// Whether a hook without news has to start a worker, since an earlier one has left work.
    pub fn needs_retry(&self, is_tool_call: bool, now: Timestamp) -> bool {
        let is_overdue = self.exists(DUE) && !self.is_younger(DUE, MAX_START_TIME, now);
        if !is_overdue && !self.exists(UNFINISHED) {
            return false;
        }

        // The other hooks run only a few times in a turn.
        if is_tool_call && self.is_younger(RETRIED, RETRY_PAUSE, now) || self.has_worker() {
            return false;
        }
        !is_tool_call || self.touch(RETRIED).is_ok()
    }

    pub fn is_due(&self) -> bool {
        self.exists(DUE)
    }

    /// Marks the news as seen, and the work on it as begun.
    pub fn begin_work(&self) -> Result<()> {
        // On a full disk this fails, and the next hook with news starts a worker anyway.
        let _ = self.mark_unfinished();
        self.remove(DUE)
    }

    pub fn mark_unfinished(&self) -> Result<()> {
        self.directory
            .prepare_file(&self.name(UNFINISHED))
            .map(drop)
    }

    pub fn finish_work(&self) -> Result<()> {
        self.remove(UNFINISHED)
    }

    /// Makes this process the clone's worker, unless there is one.
    pub fn try_to_become_worker(&self) -> Result<Option<File>> {
        crate::base::fs::try_lock(&self.directory.prepare_file(&self.name(WORKER_LOCK))?)
    }

    fn has_worker(&self) -> bool {
        matches!(self.try_to_become_worker(), Ok(None))
    }

    /// Makes this process the only one that reads transcripts and sends, until the result is dropped.
    pub fn lock_for_sending(&self) -> Result<File> {
        let path = self.directory.prepare_file(&self.name(SENDER_LOCK))?;
        crate::base::fs::lock(&path, SENDER_TIMEOUT)
    }

    fn name(&self, entry: &str) -> String {
        format!("{}/{entry}", self.folder)
    }

    fn modified(&self, entry: &str) -> Option<Timestamp> {
        crate::base::fs::modified(&self.directory.unchecked(&self.name(entry)))
    }

    fn exists(&self, entry: &str) -> bool {
        self.modified(entry).is_some()
    }

    fn is_younger(&self, entry: &str, age: SignedDuration, now: Timestamp) -> bool {
        self.modified(entry)
            .is_some_and(|at| now.duration_since(at).abs() < age)
    }

    /// Creates an entry, or gives it the present time.
    fn touch(&self, entry: &str) -> Result<()> {
        let path = self.directory.prepare_file(&self.name(entry))?;
        let file = crate::base::fs::no_follow(Access::Keep).open(&path);
        file.and_then(|mut file| file.write_all(b"\n"))
            .cannot("write", &path)
    }

    fn remove(&self, entry: &str) -> Result<()> {
        if let Some(path) = self.directory.existing(&self.name(entry))? {
            if_present(fs::remove_file(&path)).cannot("remove", &path)?;
        }
        Ok(())
    }

    fn files_in(&self, entry: &str) -> Vec<PathBuf> {
        children(&self.directory, &self.name(entry))
    }
}

fn children(directory: &StateDir, name: &str) -> Vec<PathBuf> {
    let Ok(Some(folder)) = directory.existing(name) else {
        return Vec::new();
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}
