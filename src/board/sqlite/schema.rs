//! The version of a database's schema, and how a file gets the current one.
//!
//! The version is SQLite's `user_version`, which is 0 in a new file. Version 1 also has a minor
//! number, in a table of its own. `migration` reads the files of that version.

use std::fmt;

use rusqlite::{Connection, ffi};

use super::error::DbResult;
use crate::base::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

/// The version of a file that has no tables yet.
pub const EMPTY: Version = Version { major: 0, minor: 0 };
/// The version that this workban writes.
pub const CURRENT: Version = Version { major: 2, minor: 0 };

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// Reads the version, and refuses a database that has tables but is not workban's.
pub fn version(connection: &Connection) -> DbResult<Version> {
    let major = query_version(connection, "PRAGMA user_version")?;
    if major == EMPTY.major && has_tables(connection)? {
        // As an SQLite error, this gets the same wording and hint as a file that is no database.
        let code = ffi::Error::new(ffi::SQLITE_NOTADB);
        let message = "it is another program's database".to_owned();
        return Err(rusqlite::Error::SqliteFailure(code, Some(message)).into());
    }

    let mut minor = 0;
    if major == 1 && has_minor_version(connection)? {
        minor = query_version(connection, "SELECT minor FROM main.schema_version")?;
    }
    Ok(Version { major, minor })
}

/// Whether the next write migrates the database.
pub fn is_older(connection: &Connection) -> DbResult<bool> {
    let version = version(connection)?;
    Ok(version != EMPTY && version < CURRENT)
}

fn query_version(connection: &Connection, sql: &str) -> rusqlite::Result<u32> {
    let mut statement = connection.prepare_cached(sql)?;
    statement.query_row([], |row| row.get(0))
}

/// `Connection::table_exists` would answer from a cached schema, which may predate the transaction.
fn has_minor_version(connection: &Connection) -> rusqlite::Result<bool> {
    let sql = "SELECT 1 FROM main.sqlite_schema WHERE name = 'schema_version'";
    connection.prepare_cached(sql)?.exists([])
}

fn has_tables(connection: &Connection) -> rusqlite::Result<bool> {
    let mut statement = connection.prepare("SELECT 1 FROM sqlite_schema")?;
    statement.exists([])
}

/// Refuses a version that is newer than the current one.
pub fn check_known(version: Version) -> Result<()> {
    if version > CURRENT {
        let message = format!(
            "the board has format {version}, and this workban writes only format {CURRENT}"
        );
        return Err(Error::new(message).hint("run `workban update`"));
    }
    Ok(())
}

/// Creates the tables of the current version.
pub fn create(connection: &Connection) -> DbResult<()> {
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.pragma_update(None, "user_version", CURRENT.major)?;
    Ok(())
}
