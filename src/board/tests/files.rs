//! Database files that workban must leave alone.

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use tempfile::tempdir;

use super::support::{local_board, person, ticking_clock};
use crate::base::state_dir::StateDir;
use crate::board::Board;

/// Lets `create_file` make the board's file, and checks that a write fails and changes no byte.
#[track_caller]
fn assert_named_and_untouched(create_file: impl FnOnce(&Path), expected: &str) {
    let directory = tempdir().unwrap();
    let state_dir = StateDir::in_git_dir(directory.path());
    let path = state_dir.prepare("board.sqlite").unwrap();
    create_file(&path);
    let before = fs::read(&path).unwrap();

    let board = local_board(directory.path(), ticking_clock);
    let error = board.claim(None, &person()).unwrap_err();

    assert!(error.message.contains(expected), "{error}");
    assert_eq!(fs::read(&path).unwrap(), before);
}

fn run_sql(path: &Path, sql: &str) {
    Connection::open(path).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn a_corrupt_file_is_named_and_never_written() {
    assert_named_and_untouched(
        |path| fs::write(path, "no database").unwrap(),
        "board.sqlite: file is not a database",
    );
}

#[test]
fn another_programs_database_is_named_and_never_written() {
    assert_named_and_untouched(
        |path| run_sql(path, "CREATE TABLE theirs (a)"),
        "board.sqlite: it is another program's database",
    );
}

#[test]
fn a_newer_format_is_named_and_never_written() {
    assert_named_and_untouched(
        |path| run_sql(path, "PRAGMA user_version = 99"),
        "format 99",
    );
}
