//! The one error type: a cause, and hints that name the next command.

use std::path::Path;
use std::{fmt, io};

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub const SANDBOX_ADVICE: &str = "in an agent's sandbox, run this command on its own: \
                                  without `&&`, pipes, redirections or variables";

/// The kinds of error that callers tell apart. The kind picks the exit status and the HTTP status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A negative answer rather than a fault, such as a task that another session holds.
    Refused,
    Invalid,
    NotFound,
    /// There is no login, or the server rejected it.
    Unauthorized,
    Failure,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: Kind,
    pub message: String,
    pub hints: Vec<String>,
}

impl Error {
    pub fn of(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            hints: Vec::new(),
        }
    }

    pub fn new(message: impl Into<String>) -> Self {
        Self::of(Kind::Failure, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::of(Kind::Invalid, message)
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::of(Kind::Refused, message)
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    /// Joins the cause and the hints, for places that have room for one line only.
    pub fn in_one_line(&self) -> String {
        let mut line = self.message.clone();
        for hint in &self.hints {
            line.push_str("; ");
            line.push_str(hint);
        }
        line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

pub trait IoContext<T> {
    /// Turns an I/O error into "cannot {action} {path}: {cause}".
    fn cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let error = Error::new(format!("cannot {action} {}: {cause}", path.display()));
            match cause.kind() {
                io::ErrorKind::StorageFull => {
                    error.hint("free some space, then run the command again")
                }
                io::ErrorKind::PermissionDenied => error.hint("check the permissions there"),
                io::ErrorKind::NotFound => error.hint("check the path"),
                io::ErrorKind::ReadOnlyFilesystem => {
                    error.hint("run it where that path can be written")
                }
                _ => error,
            }
        })
    }
}

/// Why a file's content cannot be used, and where in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub cause: String,
    /// Line and column, counted from 1.
    pub position: Option<(usize, usize)>,
}

impl Problem {
    pub fn new(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            position: None,
        }
    }

    /// Returns a problem at a byte offset of `text`.
    pub fn at(text: &str, offset: usize, cause: impl Into<String>) -> Self {
        // Editors do not count a byte order mark as a column.
        let before = text[..text.floor_char_boundary(offset)].trim_start_matches('\u{feff}');
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = before.matches('\n').count() + 1;
        let column = before[line_start..].chars().count() + 1;
        Self {
            cause: cause.into(),
            position: Some((line, column)),
        }
    }

    /// Formats it as `file:line:column: cause`, the form that editors and terminals link.
    pub fn describe(&self, file: impl fmt::Display) -> String {
        match self.position {
            Some((line, column)) => format!("{file}:{line}:{column}: {}", self.cause),
            None => format!("{file}: {}", self.cause),
        }
    }

    pub fn in_file(&self, file: impl fmt::Display) -> Error {
        Error::invalid(self.describe(file))
    }
}
