//! The local boards that earlier releases made.

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use super::support::{AsText, create_in_backlog, local_board, person, session, ticking_clock};
use crate::base::state_dir::{BOARD_FILE, StateDir};
use crate::board::Board;
use crate::board::model::{AgentName, Change, Edit, OrUnknown, TaskFilter, UsageFilter};

/// Each release's board, with the name of its backup.
const RELEASES: [(&[u8], &str); 2] = [
    (
        include_bytes!("../../../tests/data/released/0.1.0/home/shop/dot-git/workban/board.sqlite"),
        "board.format-1.0.sqlite",
    ),
    (
        include_bytes!("../../../tests/data/released/0.2.0/home/shop/dot-git/workban/board.sqlite"),
        "board.format-1.2.sqlite",
    ),
];

struct ReleasedBoard {
    git_dir: TempDir,
    path: PathBuf,
    backup: PathBuf,
    content: &'static [u8],
}

impl ReleasedBoard {
    fn all() -> [Self; 2] {
        RELEASES.map(|(content, backup)| {
            let git_dir = tempdir().unwrap();
            let state_dir = StateDir::in_git_dir(git_dir.path());
            let path = state_dir.prepare(BOARD_FILE).unwrap();
            fs::write(&path, content).unwrap();
            Self {
                git_dir,
                backup: path.with_file_name(backup),
                path,
                content,
            }
        })
    }

    fn latest() -> Self {
        let [.., latest] = Self::all();
        latest
    }

    fn board(&self) -> impl Board {
        local_board(self.git_dir.path(), ticking_clock)
    }

    fn run_sql(&self, sql: &str) {
        let connection = Connection::open(&self.path).unwrap();
        connection.execute_batch(sql).unwrap();
    }

    fn is_untouched(&self) -> bool {
        fs::read(&self.path).unwrap() == self.content
    }

    fn migrate(&self) {
        self.board().change(1, &no_change(), &person()).unwrap();
    }

    /// The export's records of one type.
    fn records(&self, record_type: &str) -> Vec<Value> {
        let export = self.board().export_text().unwrap();
        let records = export.lines().map(|line| line.parse::<Value>().unwrap());
        records.filter(|it| it["type"] == record_type).collect()
    }
}

fn no_change() -> Change {
    Change::Edit(Edit::default())
}

/// The answers to every kind of read.
fn everything_in(board: &dyn Board) -> Value {
    let of_session = UsageFilter {
        session: Some("s1".into()),
        ..UsageFilter::default()
    };
    let grouped = UsageFilter {
        by: Some("day,person,client".parse().unwrap()),
        ..UsageFilter::default()
    };
    let usage = [UsageFilter::default(), of_session, grouped].map(|it| board.usage(&it).unwrap());
    let standings = ["s1", "s2"].map(|id| board.standing(&session(id)).unwrap());
    json!({
        "list": board.list(&TaskFilter::default(), &person()).unwrap(),
        "history": board.history(1, 0).unwrap(),
        "standing": standings,
        "briefing": board.briefing(&session("s1")).unwrap(),
        "usage": usage,
        "export": board.export_text().unwrap(),
    })
}

#[test]
fn a_read_gives_the_same_before_and_after_the_migration_and_writes_nothing() {
    for released in ReleasedBoard::all() {
        let before = everything_in(&released.board());
        assert_eq!(before["standing"][0]["running"], 1);
        assert_eq!(before["standing"][1]["running"], Value::Null);
        assert_eq!(before["list"]["items"][0]["client"], "claude");
        assert!(released.is_untouched() && !released.backup.exists());

        released.migrate();
        assert!(!released.is_untouched());
        assert_eq!(everything_in(&released.board()), before);
    }
}

#[test]
fn a_migrated_board_has_the_schema_of_a_new_one() {
    let schema_of = |path: &PathBuf| -> String {
        let sql = "SELECT group_concat(sql, ';' ORDER BY name) FROM sqlite_schema";
        let connection = Connection::open(path).unwrap();
        connection.query_row(sql, [], |row| row.get(0)).unwrap()
    };
    let fresh = ReleasedBoard::latest();
    fs::remove_file(&fresh.path).unwrap();
    create_in_backlog(&fresh.board(), "First");

    for released in ReleasedBoard::all() {
        released.migrate();
        assert_eq!(schema_of(&released.path), schema_of(&fresh.path));
    }
}

#[test]
fn the_first_write_keeps_a_backup_that_can_replace_the_board() {
    for released in ReleasedBoard::all() {
        let board = released.board();
        let export = board.export_text().unwrap();

        create_in_backlog(&board, "First");
        create_in_backlog(&board, "Second");

        fs::rename(&released.backup, &released.path).unwrap();
        assert_eq!(board.export_text().unwrap(), export);
    }
}

#[test]
fn a_write_that_fails_takes_the_migration_back() {
    for released in ReleasedBoard::all() {
        assert!(released.board().claim(Some(999), &person()).is_err());
        assert!(released.is_untouched());
    }
}

#[test]
fn nothing_is_migrated_without_a_backup() {
    let released = ReleasedBoard::latest();
    fs::create_dir(&released.backup).unwrap();

    let result = released.board().change(1, &no_change(), &person());
    assert!(result.unwrap_err().message.contains("format-1.2"));
    assert!(released.is_untouched());
}

#[test]
fn a_client_is_the_one_that_was_stored_last_by_either_release() {
    for (assignments, expected) in [
        ("agent = NULL, client = 'next'", Some("next")),
        ("agent = 'codex', client = 'next'", Some("codex")),
        ("agent = NULL, client = 'next', session = NULL", None),
    ] {
        let released = ReleasedBoard::latest();
        released.run_sql(&format!("UPDATE tasks SET {assignments} WHERE number = 1"));
        released.migrate();

        let client = released.board().task(1).unwrap().client;
        assert_eq!(client, expected.map(AgentName::named));
    }
}

#[test]
fn what_was_stored_gets_the_user_who_started_the_sessions_task() {
    let released = ReleasedBoard::latest();
    released.run_sql(
        "UPDATE events SET user = 'ada' WHERE task = 1 AND kind = 'started';
         INSERT INTO sessions VALUES ('', 'taskless', 'waiting', 0, 0);
         INSERT INTO spends VALUES ('', 'a', 's1', NULL, 'm', 1, 1, 0, 0, 0);
         INSERT INTO spends VALUES ('', 'b', 'taskless', NULL, 'm', 2, 1, 0, 0, 0);",
    );
    released.migrate();

    let users = |record_type| {
        let records = released.records(record_type);
        records
            .iter()
            .map(|record| record["user"].clone())
            .collect::<Value>()
    };
    assert_eq!(users("session"), json!(["ada", null]));
    assert_eq!(users("spend"), json!(["ada", null, "ada"]));
}

#[test]
fn a_correction_of_the_clients_clock_is_kept() {
    let released = ReleasedBoard::latest();
    let heard_at = released.board().task(1).unwrap().heard_at.unwrap();
    released.run_sql("INSERT INTO clocks VALUES ('', 's1', 60000)");
    released.migrate();

    let corrected = released.board().task(1).unwrap().heard_at.unwrap();
    assert_eq!(corrected.duration_since(heard_at).as_secs(), 60);
}

#[test]
fn a_newer_version_is_read_but_neither_written_nor_exported() {
    let released = ReleasedBoard::latest();
    let board = released.board();
    released.migrate();
    released.run_sql("PRAGMA user_version = 3; UPDATE tasks SET status = 'review'");
    let before = fs::read(&released.path).unwrap();

    let status = board.task(1).unwrap().status;
    assert_eq!(status, OrUnknown::Unknown("review".to_owned()));

    let write = board.change(1, &no_change(), &person());
    for error in [write.unwrap_err(), board.export_text().unwrap_err()] {
        assert!(error.message.contains("format 3.0"), "{error}");
    }
    assert_eq!(fs::read(&released.path).unwrap(), before);
}
