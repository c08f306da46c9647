//! The file of a team's server, which holds the boards of all projects and the users' tokens.
//!
//! The file is in WAL mode, so readers never wait for the writer. Its connections stay open: one
//! for all writes, and as many for reading as have been needed at the same time.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, named_params};

use super::database::{self, Access};
use super::error::DbResult;
use super::wal::Wal;
use super::{Database, rows};
use crate::base::error::{Error, IoContext, Kind, Result};
use crate::base::fs;

const FILE_NAME: &str = "workban.sqlite";
/// How long a statement waits for another process, such as `workban token`, to unlock the file.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
/// An import's stand-in has this before its project's name, which never has a control character.
pub const STAND_IN_PREFIX: &str = "\u{1}";

pub struct TeamFile {
    directory: PathBuf,
    path: PathBuf,
    writer: Mutex<Writer>,
    idle_readers: Mutex<Vec<Connection>>,
}

struct Writer {
    connection: Connection,
    wal: Wal,
}

impl TeamFile {
    /// Opens the file in a server's data directory, and creates both if they are missing.
    pub fn open(directory: &Path) -> Result<Self> {
        fs::create_private_dir(directory).cannot("create", directory)?;

        // The file is opened without following links, so those in the directory are resolved here.
        let real_directory = fs::real_path(directory).cannot("create", directory)?;
        let path = real_directory.join(FILE_NAME);

        // Others may read a directory that was there already. SQLite gives its log the file's mode.
        if !path.exists() {
            let mut options = fs::no_follow(fs::Access::Private);
            options.create(true).open(&path).cannot("create", &path)?;
        }

        let writer = Writer {
            connection: connect_writer(&path).map_err(|error| error.explain(&path))?,
            wal: Wal::of(&path),
        };
        Ok(Self {
            directory: real_directory,
            path,
            writer: Mutex::new(writer),
            idle_readers: Mutex::default(),
        })
    }

    pub fn exists_in(directory: &Path) -> bool {
        directory.join(FILE_NAME).exists()
    }

    /// Opens the file only if it exists, so that a mistyped directory is not taken for a new one.
    pub fn open_existing(directory: &Path) -> Result<Self> {
        if !Self::exists_in(directory) {
            let message = format!("{} holds no server's data", directory.display());
            return Err(Error::of(Kind::NotFound, message).hint("pass the server's `--data`"));
        }
        Self::open(directory)
    }

    pub(super) fn directory(&self) -> &Path {
        &self.directory
    }

    /// Whether the log has grown too large, because a long read keeps it from being emptied.
    pub(super) fn is_log_too_large(&self) -> bool {
        lock(&self.writer).wal.is_too_large()
    }

    /// Lists the names of all projects, in order.
    pub fn projects(&self) -> Result<Vec<String>> {
        let sql = "SELECT name FROM projects WHERE substr(name, 1, 1) != :hidden ORDER BY name";
        self.transact(Access::Read, |connection| {
            let params = named_params! { ":hidden": STAND_IN_PREFIX };
            rows::query_all(connection, sql, params, |row| row.get(0))
        })
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> DbResult<T>) -> DbResult<T> {
        // The lock is released at the end of this statement, so reads run side by side.
        let idle_reader = lock(&self.idle_readers).pop();
        let mut reader = match idle_reader {
            Some(reader) => reader,
            None => database::connect(&self.path, Access::Read, BUSY_TIMEOUT)?,
        };

        let result = database::read(&mut reader, work);
        lock(&self.idle_readers).push(reader);
        result
    }

    /// `synchronous` is the value of SQLite's pragma: `full` waits for the disk, `normal` does not.
    fn write<T>(
        &self,
        synchronous: &str,
        work: impl FnOnce(&Connection) -> DbResult<T>,
    ) -> DbResult<T> {
        let Writer { connection, wal } = &mut *lock(&self.writer);
        connection.pragma_update(None, "synchronous", synchronous)?;
        wal.trim(connection, BUSY_TIMEOUT)?;
        database::write(connection, &self.path, work)
    }
}

impl Database for TeamFile {
    fn transact<T>(&self, access: Access, work: impl Fn(&Connection) -> DbResult<T>) -> Result<T> {
        let result = match access {
            Access::Read | Access::UrgentRead => self.read(work),
            Access::Write => self.write("full", work),
            Access::UnsyncedWrite => self.write("normal", work),
        };
        result.map_err(|error| error.explain(&self.path))
    }

    fn team_file(&self) -> Option<&TeamFile> {
        Some(self)
    }
}

fn connect_writer(path: &Path) -> DbResult<Connection> {
    let mut writer = database::connect(path, Access::Write, BUSY_TIMEOUT)?;

    // An empty write checks and migrates the schema. It comes first, so that a newer file or
    // another program's is refused before its journal mode is changed.
    database::write(&mut writer, path, |_| Ok(()))?;
    writer.pragma_update(None, "journal_mode", "wal")?;
    Ok(writer)
}

/// Locks a mutex even if a request panicked while holding it. The panic rolled its transaction
/// back, so the connection is still sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
