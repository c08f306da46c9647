//! Imports into a server's file in many short transactions, so that other writes get their turn.
//!
//! [`super::stand_in`] keeps that all or nothing.

use std::fs::{File, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::import::NOTHING_IMPORTED;
use super::reader::Reader;
use super::stand_in::{hidden_projects, import_is_running, stand_in_of};
use crate::base::error::{IoContext, Result};
use crate::base::{crypto, fs};
use crate::board::sqlite::Database;
use crate::board::sqlite::database::Access;
use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::keys::RequestKey;
use crate::board::sqlite::team::TeamFile;
use crate::board::sqlite::transaction::Transaction;

/// The folder in the data directory that has a lock file for each project with an import.
const LOCK_FOLDER: &str = "imports";
/// An import fills the log faster than anything else, so it slows down while that is too large.
const FULL_LOG_PAUSE: Duration = Duration::from_millis(200);

impl TeamFile {
    /// Returns the number of tasks. With the `key` of an earlier import, it stores nothing.
    pub(in crate::board::sqlite) fn import(
        &self,
        project: &str,
        reader: &mut Reader,
        key: Option<&RequestKey>,
        now: Timestamp,
    ) -> Result<i64> {
        let Some(import) = LockedProject::lock(self, project, now)? else {
            return Err(import_is_running());
        };

        if let Some(key) = key
            && let Some(task_count) = import.write(Access::Write, |tx| tx.result_of_key(key))?
        {
            return Ok(task_count);
        }

        import.undo(Pace::Yielding)?;
        import.write(Access::Write, |tx| tx.hide_project())?;

        let Err(error) = import.store_all(reader, key) else {
            return Ok(reader.task_count);
        };
        // If this fails too, as on a full disk, the rows stay hidden until a later try succeeds.
        let _ = import.undo(Pace::Yielding);
        Err(error.hint(NOTHING_IMPORTED))
    }

    /// Takes back the imports that a server was carrying out when it ended. Returns their projects.
    pub fn undo_unfinished_imports(&self, now: Timestamp) -> Result<Vec<String>> {
        let mut undone = Vec::new();
        for project in self.transact(Access::Read, hidden_projects)? {
            // If the project is locked, the server before this one is still at work on it.
            if let Some(import) = LockedProject::lock(self, &project, now)? {
                import.undo(Pace::Full)?;
                undone.push(project.clone());
            }
        }
        Ok(undone)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    /// Leaves the file to other writers for half of the time.
    Yielding,
    Full,
}

/// The right to import into a project, which only one thread of one process has at a time.
struct LockedProject<'a> {
    file: &'a TeamFile,
    project: &'a str,
    now: Timestamp,
    /// The system releases this even if the process is killed.
    _lock: File,
}

impl<'a> LockedProject<'a> {
    /// Returns `None` if another import has the project.
    fn lock(file: &'a TeamFile, project: &'a str, now: Timestamp) -> Result<Option<Self>> {
        let folder = file.directory().join(LOCK_FOLDER);
        fs::create_private_dir(&folder).cannot("create", &folder)?;

        let path = folder.join(format!("{}.lock", crypto::sha256(project)));
        let lock = File::create(&path).cannot("create", &path)?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self {
                file,
                project,
                now,
                _lock: lock,
            })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause).cannot("lock", &path),
        }
    }

    fn store_all(&self, reader: &mut Reader, key: Option<&RequestKey>) -> Result<()> {
        let mut next_turn = Instant::now();
        loop {
            let steps = reader.next_batch().map_err(super::explain)?;
            if steps.is_empty() {
                break;
            }
            self.write_in_turn(&mut next_turn, |tx| tx.carry_out(&steps))?;
        }

        let mut last_day = None;
        loop {
            let after = last_day.as_ref();
            last_day = self.write_in_turn(&mut next_turn, |tx| tx.sum_some_days(after))?;
            if last_day.is_none() {
                break;
            }
        }

        // The log is written in order, so this puts all the batches on disk too.
        self.write(Access::Write, |tx| {
            if let Some(key) = key {
                tx.store_key(key, &reader.task_count)?;
            }
            tx.reveal_project()?;
            tx.advance_revision()
        })
    }

    /// Deletes what an import has stored without finishing, if there is such an import.
    fn undo(&self, pace: Pace) -> Result<()> {
        let stand_in = self.file.transact(Access::Read, |connection| {
            stand_in_of(connection, self.project)
        })?;
        if stand_in.is_none() {
            return Ok(());
        }

        let mut next_turn = Instant::now();
        while self.write_in_turn(&mut next_turn, |tx| tx.delete_some_rows())? {
            if pace == Pace::Full {
                next_turn = Instant::now();
            }
        }
        self.write(Access::Write, |tx| tx.reveal_project())
    }

    /// Waits for `next_turn`, writes, and sets the next turn as far ahead as the write took.
    ///
    /// A lock is not fair. Without the pause, this thread could take it again and again.
    fn write_in_turn<T>(
        &self,
        next_turn: &mut Instant,
        work: impl Fn(Transaction) -> DbResult<T>,
    ) -> Result<T> {
        thread::sleep(next_turn.saturating_duration_since(Instant::now()));

        let start = Instant::now();
        let result = self.write(Access::UnsyncedWrite, work);
        *next_turn = Instant::now() + start.elapsed();
        if self.file.is_log_too_large() {
            *next_turn += FULL_LOG_PAUSE;
        }
        result
    }

    /// Writes to the project itself, where other requests would reach its stand-in.
    fn write<T>(&self, access: Access, work: impl Fn(Transaction) -> DbResult<T>) -> Result<T> {
        self.file.transact(access, |connection| {
            work(Transaction {
                connection,
                project: self.project,
                now: self.now,
            })
        })
    }
}
