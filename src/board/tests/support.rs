//! The boards that the tests run on, and short forms of the usual calls.

use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;
use tempfile::tempdir;

use crate::agent::activity::{AgentState, Spend, Tokens};
use crate::base::error::Result;
use crate::base::state_dir::StateDir;
use crate::board::Board;
use crate::board::grant::Grant;
use crate::board::model::{
    Actor, AgentName, Change, NewTask, Sender, StateReport, Status, Task, UsageReport,
};
use crate::board::remote::logins::ServerFiles;
use crate::board::remote::{RemoteBoard, log_in};
use crate::board::spool::Spool;
use crate::board::sqlite::{Clock, LocalFile, SqliteBoard, Storage, TeamFile};
use crate::server::{self, Site};

const TIMEOUT: Duration = Duration::from_secs(30);
const USER: &str = "dev";

/// A clock that advances by a second each time it is read, so no two changes have the same time.
pub fn ticking_clock() -> Timestamp {
    static SECONDS: AtomicI64 = AtomicI64::new(1_800_000_000);
    Timestamp::from_second(SECONDS.fetch_add(1, Ordering::Relaxed)).unwrap()
}

pub fn local_board(git_dir: &Path, clock: Clock) -> SqliteBoard<LocalFile> {
    let state_dir = StateDir::in_git_dir(&git_dir.canonicalize().unwrap());
    SqliteBoard::local(LocalFile::new(state_dir, TIMEOUT), clock)
}

pub fn on_local_board(test: fn(&dyn Board)) {
    let directory = tempdir().unwrap();
    test(&local_board(directory.path(), ticking_clock));
}

/// Starts a real server on loopback, which runs until the test process ends.
pub fn on_remote_board(test: fn(&dyn Board)) {
    let directory = tempdir().unwrap();
    let file = TeamFile::open(directory.path()).unwrap();
    let token = file
        .create_token(USER, &Grant::default(), ticking_clock())
        .unwrap();

    let listener = server::listen("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let site = Site::new(Storage::Team(file), None, ticking_clock, |_| {});
    std::thread::spawn(|| server::serve_until(listener, site, std::future::pending()));

    let files = ServerFiles::in_directory(directory.path().join("logins"), &url.parse().unwrap());
    log_in(&files, &token, TIMEOUT).unwrap();

    // The project's name has characters that need escaping in a URL.
    test(&RemoteBoard::open(files, "tea & cake/ü", TIMEOUT).unwrap());
}

/// An agent session. Its agent is not the default one, so a board that lost it would be noticed.
pub fn session(id: &str) -> Actor {
    Actor {
        user: USER.into(),
        session: Some(id.into()),
        client: AgentName::named("codex"),
        work_tree: Some("/shop".into()),
        branch: Some("main".into()),
        unreported: false,
    }
}

pub fn person() -> Actor {
    Actor {
        user: USER.into(),
        ..Actor::default()
    }
}

pub fn create_in_backlog(board: &dyn Board, title: &str) -> Task {
    let new = NewTask {
        title: title.into(),
        ..NewTask::default()
    };
    board.create(&new, &person()).unwrap()
}

pub fn create_started(board: &dyn Board, title: &str, session_id: &str) -> Task {
    let new = NewTask {
        title: title.into(),
        start: true,
        ..NewTask::default()
    };
    board.create(&new, &session(session_id)).unwrap()
}

/// Moves a task as a person would.
pub fn move_task(board: &dyn Board, number: i64, status: Status) -> Task {
    board
        .change(number, &Change::Move { status }, &person())
        .unwrap()
}

pub fn sender(sent_at: Option<Timestamp>) -> Sender {
    Sender {
        user: USER.into(),
        sent_at,
        ..Sender::default()
    }
}

/// Reports a state, which the client's clock saw at `second`.
pub fn report_state(board: &dyn Board, session: &str, state: AgentState, second: i64) {
    let report = StateReport {
        session: session.into(),
        state,
        at: Timestamp::from_second(second).unwrap(),
        sender: sender(None),
    };
    board.report_state(&report).unwrap();
}

/// Reports one response that has only `output` tokens.
pub fn report_response(board: &dyn Board, session: &str, id: &str, at: Timestamp, output: i64) {
    let spend = Spend {
        id: id.into(),
        model: "m".into(),
        at,
        tokens: Tokens {
            output,
            ..Tokens::default()
        },
        ..Spend::default()
    };
    report_spend(board, session, spend);
}

pub fn report_spend(board: &dyn Board, session: &str, spend: Spend) {
    let report = UsageReport {
        session: session.into(),
        spends: vec![spend],
        sender: sender(None),
        ..UsageReport::default()
    };
    board.report_usage(&report).unwrap();
}

pub fn numbers(tasks: &[Task]) -> Vec<i64> {
    tasks.iter().map(|task| task.number).collect()
}

/// Export and import with the export in a string.
pub trait AsText: Board {
    fn export_text(&self) -> Result<String> {
        Ok(std::io::read_to_string(self.export()?.content).unwrap())
    }

    fn import_text(&self, text: &str) -> Result<i64> {
        let mut spool = Spool::in_temp_directory();
        spool.append(text.as_bytes())?;
        self.import(spool.finish()?)
    }
}

impl<B: Board + ?Sized> AsText for B {}

/// An export of another user's `task_count` backlog tasks. Each is followed by one response.
pub fn sample_export(task_count: i64) -> String {
    let at = "2020-01-01T00:00:00Z";

    let mut records = vec![json!({"type": "workban-export", "format": 1})];
    for number in 1..=task_count {
        records.push(json!({
            "type": "task", "number": number, "title": "T", "description": "",
            "status": "backlog", "status_since": at, "created_at": at, "owner": "other",
        }));
        records.push(json!({
            "type": "spend", "response": format!("r{number}"), "session": "s", "task": number,
            "model": "m", "at": at, "input": 1, "output": 0, "cache_read": 0, "cache_write": 0,
        }));
    }
    records.push(json!({"type": "end", "records": 2 * task_count}));

    let mut export = String::new();
    for record in records {
        export.push_str(&record.to_string());
        export.push('\n');
    }
    export
}
