//! Lets the HTTP server treat a team's file and a local board's file alike.

use std::fs::File;

use rusqlite::Connection;

use super::Database;
use super::database::Access;
use super::error::DbResult;
use super::local::LocalFile;
use super::team::TeamFile;
use crate::base::error::Result;

/// The file that a server serves.
#[allow(
    clippy::large_enum_variant,
    reason = "a process has only one, whose size depends on the platform"
)]
pub enum Storage {
    /// All of a team's projects, for `workban serve`.
    Team(TeamFile),
    /// One repo's board, for `workban board`.
    Local(LocalFile),
}

// This is implemented for a reference, because all requests share one `Storage`.
impl Database for &Storage {
    fn transact<T>(&self, access: Access, work: impl Fn(&Connection) -> DbResult<T>) -> Result<T> {
        match self {
            Storage::Team(file) => file.transact(access, work),
            Storage::Local(file) => file.transact(access, work),
        }
    }

    fn team_file(&self) -> Option<&TeamFile> {
        match self {
            Storage::Team(file) => Some(file),
            Storage::Local(_) => None,
        }
    }

    fn announce_import(&self) -> Result<Option<File>> {
        match self {
            Storage::Team(file) => file.announce_import(),
            Storage::Local(file) => file.announce_import(),
        }
    }
}
