//! The one error type: a message, its cause, and hints that name the next command.

use std::error::Error as StdError;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io, iter};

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
    /// The login is valid, but its token's limits do not allow this.
    Forbidden,
    Failure,
}

/// `{error}` shows the message. `{error:#}`, which is for the debug log, adds the chain of causes.
#[derive(Clone, Debug)]
pub struct Error {
    pub kind: Kind,
    pub message: String,
    pub hints: Vec<String>,
    /// The error that this one puts into words, such as one of I/O, SQLite or a parser.
    pub source: Option<Arc<dyn StdError + Send + Sync>>,
}

impl Error {
    pub fn of(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            hints: Vec::new(),
            source: None,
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

    /// Ends the message with ": {cause}", and keeps the cause as the source.
    pub fn because(mut self, cause: impl StdError + Send + Sync + 'static) -> Self {
        self.message = format!("{}: {cause}", self.message);
        self.with_source(cause)
    }

    /// Keeps a cause that the message has put into its own words.
    pub fn with_source(mut self, cause: impl StdError + Send + Sync + 'static) -> Self {
        self.source = Some(Arc::new(cause));
        self
    }

    /// The source, if it has this type. Code branches on that or on the kind, never on wording.
    pub fn source_as<T: StdError + 'static>(&self) -> Option<&T> {
        self.source()?.downcast_ref()
    }

    /// Whether workban turns the user away. That is an answer, and so never an outage.
    pub fn denies_access(&self) -> bool {
        matches!(self.kind, Kind::Unauthorized | Kind::Forbidden)
    }

    /// The source, its source, and so on.
    fn causes(&self) -> impl Iterator<Item = &(dyn StdError + 'static)> {
        iter::successors(self.source(), |&cause| cause.source())
    }

    /// Joins the message and the hints, for places that have room for one line only.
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
        f.write_str(&self.message)?;
        if f.alternate() {
            for cause in self.causes() {
                write!(f, "; caused by: {cause}")?;
            }
        }
        Ok(())
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self.source.as_deref()?)
    }
}

/// Errors are equal if they tell the user the same. Their sources cannot be compared.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.message == other.message && self.hints == other.hints
    }
}

impl Eq for Error {}

pub trait IoContext<T> {
    /// Turns an I/O error into "cannot {action} {path}: {cause}".
    fn cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let kind = cause.kind();
            let error = Error::new(format!("cannot {action} {}", path.display())).because(cause);
            match kind {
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
        Error::invalid(self.describe(file)).with_source(self.clone())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl StdError for Problem {}

#[cfg(test)]
mod tests {
    use super::*;

    fn full_disk() -> Error {
        let cause = io::Error::new(io::ErrorKind::StorageFull, "no room");
        Err::<(), _>(cause)
            .cannot("write", Path::new("a.txt"))
            .unwrap_err()
    }

    #[test]
    fn an_io_error_keeps_its_type() {
        let error = full_disk();
        let cause: &io::Error = error.source_as().unwrap();
        assert_eq!(cause.kind(), io::ErrorKind::StorageFull);
    }

    #[test]
    fn only_the_alternate_form_shows_the_chain() {
        let error = Error::new("nothing was saved").with_source(full_disk());

        assert_eq!(error.to_string(), "nothing was saved");
        assert_eq!(error, Error::new("nothing was saved"));
        assert_eq!(
            format!("{error:#}"),
            "nothing was saved; caused by: cannot write a.txt: no room; caused by: no room"
        );
    }
}
