//! The lines that git leaves around a merge conflict, and the problem that editors report for one.

use crate::base::error::Problem;
use crate::base::text;

/// Whether `line` is the `<<<<<<<` line that opens a conflict.
pub fn is_start(line: &str) -> bool {
    text::is_conflict_marker(line, '<')
}

/// Whether `line` is the `>>>>>>>` line that closes a conflict.
pub fn is_end(line: &str) -> bool {
    text::is_conflict_marker(line, '>')
}

/// The problem for a conflict that starts at byte `offset` of `file`.
pub fn problem(file: &str, offset: usize) -> Problem {
    Problem::at(file, offset, "an unresolved merge conflict")
}
