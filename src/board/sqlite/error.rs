//! The error that ends a transaction, and how it is put to the user.

use std::path::Path;

use rusqlite::ErrorCode;

use crate::base::error::{Error, SANDBOX_ADVICE};

pub type DbResult<T> = Result<T, DbError>;

/// Why a transaction was rolled back.
#[derive(Debug)]
pub enum DbError {
    /// SQLite failed. Its message does not name the file or say what to do.
    Sql(rusqlite::Error),
    /// workban rejected the request, with an error that is ready for the user.
    Rejected(Error),
}

impl From<rusqlite::Error> for DbError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error)
    }
}

impl From<Error> for DbError {
    fn from(error: Error) -> Self {
        Self::Rejected(error)
    }
}

impl DbError {
    /// Whether another process holds a lock on the file.
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Sql(cause) if cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy))
    }

    /// Makes the error for the user. `path` is the database file.
    pub fn explain(self, path: &Path) -> Error {
        match self {
            Self::Rejected(error) => error,
            Self::Sql(cause) => {
                let error = Error::new(format!("cannot use the board {}", path.display()));
                let error = error.hint(hint_for(&cause)).because(cause);
                log::debug!("{error:#}");
                error
            }
        }
    }
}

fn hint_for(cause: &rusqlite::Error) -> &'static str {
    match cause.sqlite_error_code() {
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            SANDBOX_ADVICE
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "another process holds it; try again"
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            "check the free space there, then try again"
        }
        _ => {
            "workban leaves the file as it is; move it away to start afresh, \
             and `workban import` a backup"
        }
    }
}
