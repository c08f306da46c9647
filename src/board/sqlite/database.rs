//! Opens a database file and runs a transaction on it, with the schema brought up to date.

use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, OpenFlags, TransactionBehavior};
use url::Url;

use super::error::DbResult;
use super::search::with_name_function;
use super::{backup, migration, schema};

/// What a transaction does to the database.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// A read by a hook, which cannot wait long for a lock.
    UrgentRead,
    /// A write that is on disk when the transaction ends.
    Write,
    /// A write that need not wait for the disk, because the next report replaces it anyway.
    UnsyncedWrite,
}

impl Access {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::UnsyncedWrite)
    }
}

/// Opens the file at `path`, which must not be a link. Only a writer creates it.
///
/// `timeout` is how long a statement waits while another process has the file locked.
pub fn connect(path: &Path, access: Access, timeout: Duration) -> DbResult<Connection> {
    // A reader asks for write access too, so that it can roll back what a killed writer left.
    // SQLite falls back to read-only where it may not write.
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE
        | OpenFlags::SQLITE_OPEN_NOFOLLOW
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    if access.writes() {
        flags |= OpenFlags::SQLITE_OPEN_CREATE;
    }

    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(timeout)?;
    // Otherwise SQLite compiles a query anew for certain values of its parameters.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;

    // On macOS, a plain `fsync` leaves the data in the drive's cache. A reader syncs too, when it
    // rolls a journal back or is the last to close a file in WAL mode.
    connection.pragma_update(None, "fullfsync", true)?;
    if access.writes() {
        // Deleting a rollback journal is what commits, and only `extra` syncs that deletion.
        connection.pragma_update(None, "synchronous", "extra")?;
    }
    with_name_function(connection)
}

/// Opens the file at `path` for reading as it is this instant, whatever locks others hold.
///
/// If a writer changes the file meanwhile, a query may fail or see a part of that change.
pub fn connect_past_locks(path: &Path) -> DbResult<Connection> {
    let Ok(mut uri) = Url::from_file_path(path) else {
        return Err(rusqlite::Error::InvalidPath(path.to_owned()).into());
    };
    // Unlike `nolock`, this never takes a live writer's journal for one to roll back.
    uri.set_query(Some("immutable=1"));

    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NOFOLLOW
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    with_name_function(Connection::open_with_flags(uri.as_str(), flags)?)
}

/// Runs `work` in a transaction that only reads.
///
/// A reader may have no right to write, as in an agent's sandbox, so it never migrates the file.
pub fn read<T>(
    connection: &mut Connection,
    work: impl FnOnce(&Connection) -> DbResult<T>,
) -> DbResult<T> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Deferred)?;
    let version = schema::version(&transaction)?;

    if version == schema::EMPTY {
        // The first writer has created the file, but has not committed yet.
        return work(&empty_database()?);
    }
    if version < schema::CURRENT {
        // The transaction is not committed, which removes the views again.
        migration::imitate(&transaction, version, &empty_database()?)?;
        return work(&transaction);
    }

    let result = work(&transaction)?;
    transaction.commit()?;
    Ok(result)
}

/// Runs `work` in a transaction that writes, after bringing the schema up to date.
///
/// `path` is the connection's file. A migration is part of the transaction, and follows a backup.
pub fn write<T>(
    connection: &mut Connection,
    path: &Path,
    work: impl FnOnce(&Connection) -> DbResult<T>,
) -> DbResult<T> {
    // Taking the write lock at once means that nothing can change between a check and the write
    // that depends on it. That is why only one of many racing sessions gets a task.
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version = schema::version(&transaction)?;

    schema::check_known(version)?;
    if version == schema::EMPTY {
        schema::create(&transaction)?;
    } else if version < schema::CURRENT {
        // A read-only connection has no write lock, which the backup needs. It fails next anyway.
        if !transaction.is_readonly(MAIN_DB)? {
            backup::keep(path, version)?;
        }
        migration::migrate(&transaction, version)?;
    }

    let result = work(&transaction)?;
    transaction.commit()?;
    Ok(result)
}

/// A database in memory with the current schema. It stands in for a board that was never written.
pub fn empty_database() -> DbResult<Connection> {
    let connection = with_name_function(Connection::open_in_memory()?)?;
    schema::create(&connection)?;
    Ok(connection)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_writer_syncs_as_a_durable_commit_requires() {
        const EXTRA: i64 = 3;
        let directory = tempfile::tempdir().unwrap();
        let path = directory
            .path()
            .canonicalize()
            .unwrap()
            .join("board.sqlite");
        let writer = connect(&path, Access::Write, Duration::ZERO).unwrap();

        let pragma = |name| writer.pragma_query_value(None, name, |row| row.get(0));
        assert_eq!(pragma("synchronous"), Ok(EXTRA));
        assert_eq!(pragma("fullfsync"), Ok(1));
    }

    #[test]
    fn a_writer_notices_a_migration_since_it_connected() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory
            .path()
            .canonicalize()
            .unwrap()
            .join("board.sqlite");
        let writers = [(); 2].map(|()| connect(&path, Access::Write, Duration::ZERO).unwrap());

        for mut writer in writers {
            let version = write(&mut writer, &path, schema::version).unwrap();
            assert_eq!(version, schema::CURRENT);
        }
    }

    #[test]
    fn a_write_to_an_older_read_only_file_fails_without_a_backup() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("board.sqlite");
        let old = Connection::open(&path).unwrap();
        old.execute_batch("CREATE TABLE tasks (number); PRAGMA user_version = 1")
            .unwrap();

        let mut reader =
            Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();
        let error = write(&mut reader, &path, |_| Ok(())).unwrap_err();

        assert!(error.explain(&path).message.contains("readonly database"));
        assert_eq!(directory.path().read_dir().unwrap().count(), 1);
    }
}
