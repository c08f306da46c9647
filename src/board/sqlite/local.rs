//! The file of a repo's local board, which lies in the git directory that all work trees share.
//!
//! The file keeps SQLite's default rollback journal. An agent's sandbox may make `.git` read-only,
//! and a database in WAL mode could not even be read there.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use super::Database;
use super::database::{self, Access};
use super::error::DbResult;
use crate::base::error::{Result, SANDBOX_ADVICE};
use crate::base::fs;
use crate::base::state_dir::{BOARD_FILE, StateDir};

/// How long an urgent read waits for the lock. An ordinary write holds it for less.
const URGENT_LOCK_TIMEOUT: Duration = Duration::from_millis(100);
/// An import holds a lock on this file.
const IMPORT_LOCK_FILE: &str = "import.lock";

/// The file is opened anew for each transaction, and created by the first write.
pub struct LocalFile {
    state_dir: StateDir,
    timeout: Duration,
}

impl LocalFile {
    /// `timeout` is how long a transaction waits while another process has the file locked.
    pub fn new(state_dir: StateDir, timeout: Duration) -> Self {
        Self { state_dir, timeout }
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> DbResult<T>) -> Result<T> {
        let Some(path) = self.state_dir.existing(BOARD_FILE)? else {
            return read_empty(work);
        };

        let mut connection = self.connect(&path, Access::Read)?;
        database::read(&mut connection, work).map_err(|error| error.explain(&path))
    }

    /// Reads the file even while others hold its lock.
    ///
    /// A writer that waits for one slow reader keeps all new readers out, and so do many writers in
    /// a row. The guard would then time out, and let a change through. An answer that may be a
    /// moment out of date is better than that.
    fn read_urgently<T>(&self, work: impl Fn(&Connection) -> DbResult<T>) -> Result<T> {
        let Some(path) = self.state_dir.existing(BOARD_FILE)? else {
            return self.read(work);
        };
        let read = |connection: DbResult<Connection>| database::read(&mut connection?, &work);

        let deadline = Instant::now() + self.timeout;
        loop {
            let busy = match read(database::connect(&path, Access::Read, URGENT_LOCK_TIMEOUT)) {
                Err(error) if error.is_busy() => error,
                result => return result.map_err(|error| error.explain(&path)),
            };

            // A large import leaves the file half-written for long. The board has no tasks yet.
            if self.is_importing() {
                return read_empty(&work);
            }

            // This fails only if it meets a half-written page, which the next try will not.
            if let Ok(result) = read(database::connect_past_locks(&path)) {
                return Ok(result);
            }
            if Instant::now() >= deadline {
                return Err(busy.explain(&path));
            }
        }
    }

    fn is_importing(&self) -> bool {
        let Ok(Some(path)) = self.state_dir.existing(IMPORT_LOCK_FILE) else {
            return false;
        };
        let Ok(file) = File::open(path) else {
            return false;
        };
        matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))
    }

    fn write<T>(&self, work: impl FnOnce(&Connection) -> DbResult<T>) -> Result<T> {
        let path = self
            .state_dir
            .prepare_file(BOARD_FILE)
            .map_err(|error| error.hint(SANDBOX_ADVICE))?;

        let mut connection = self.connect(&path, Access::Write)?;
        database::write(&mut connection, &path, work).map_err(|error| error.explain(&path))
    }

    fn connect(&self, path: &Path, access: Access) -> Result<Connection> {
        database::connect(path, access, self.timeout).map_err(|error| error.explain(path))
    }
}

impl Database for LocalFile {
    fn transact<T>(&self, access: Access, work: impl Fn(&Connection) -> DbResult<T>) -> Result<T> {
        match access {
            Access::Read => self.read(work),
            Access::UrgentRead => self.read_urgently(work),
            // With a rollback journal, skipping the sync could corrupt the file in a power cut.
            Access::Write | Access::UnsyncedWrite => self.write(work),
        }
    }

    fn announce_import(&self) -> Result<Option<File>> {
        let path = self
            .state_dir
            .prepare_file(IMPORT_LOCK_FILE)
            .map_err(|error| error.hint(SANDBOX_ADVICE))?;
        Ok(Some(fs::lock(&path, self.timeout)?))
    }
}

fn read_empty<T>(work: impl FnOnce(&Connection) -> DbResult<T>) -> Result<T> {
    database::empty_database()
        .and_then(|empty| work(&empty))
        .map_err(|error| error.explain(Path::new(BOARD_FILE)))
}
