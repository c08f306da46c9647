//! Makes a large board on which a team has worked for a while.
//!
//! The first tenth of the tasks is running, task N in the session `sN`. A fifth of the others is in
//! the backlog, and the rest has been worked on. Each user owns 100 tasks.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufWriter, Write};
use std::path::Path;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::team::Server;
use crate::world::{Job, World};

/// The file in a board's home that has its export.
pub const EXPORT_FILE: &str = "export";

const OTHER_STATUSES: [&str; 5] = ["backlog", "testing", "on-hold", "done", "done"];
const PRIORITIES: [&str; 7] = [
    "normal", "normal", "high", "normal", "low", "normal", "urgent",
];
const TASKS_PER_USER: u32 = 100;
const RESPONSES_PER_TASK: u32 = 2;
/// One task in this many waits for the one before it.
const TASKS_PER_WAIT: u32 = 10;
const FIRST_SECOND: i64 = 1_750_000_000;

/// A repo with its board.
pub struct Board {
    /// This comes first, so that it ends before its directory is removed.
    pub server: Option<Server>,
    pub world: World,
    pub task_count: u32,
}

impl Board {
    /// Its export is written, and not yet imported.
    pub fn empty(task_count: u32, has_server: bool) -> Self {
        let world = World::new();
        write_export(&world.path(EXPORT_FILE), task_count);
        Self {
            server: has_server.then(|| Server::start(&world)),
            world,
            task_count,
        }
    }

    pub fn filled(task_count: u32, has_server: bool) -> Self {
        let board = Self::empty(task_count, has_server);
        let import = Job::workban("import").with_stdin(EXPORT_FILE);
        board.world.run(&import);
        board
    }

    pub fn place(&self) -> &'static str {
        match self.server {
            Some(_) => "Server",
            None => "Local",
        }
    }

    /// Returns a task in the backlog that waits for none, and another one for each round.
    ///
    /// Its priority is normal, so that no round's `claim` has taken it.
    pub fn free_task(&self, round: u32) -> u32 {
        let numbers = (self.task_count / 2 + 5..).step_by(TASKS_PER_WAIT as usize);
        let mut free = numbers.filter(|it| PRIORITIES[*it as usize % PRIORITIES.len()] == "normal");
        free.nth(round as usize).unwrap()
    }
}

/// Divides a size by `WORKBAN_BENCH_SHRINK`, with which a benchmark can be tried on a debug build.
pub fn shrunk(size: u32) -> u32 {
    match std::env::var("WORKBAN_BENCH_SHRINK") {
        Ok(divisor) => size.div_ceil(divisor.parse().unwrap()),
        Err(_) => size,
    }
}

pub fn write_export(path: &Path, task_count: u32) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    writeln!(file, r#"{{"type":"workban-export","format":2}}"#).unwrap();

    let mut record_count = 0;
    for number in 1..=task_count {
        for record in records_of_task(number, task_count) {
            writeln!(file, "{record}").unwrap();
            record_count += 1;
        }
    }

    writeln!(file, r#"{{"type":"end","records":{record_count}}}"#).unwrap();
    file.flush().unwrap();
}

fn records_of_task(number: u32, task_count: u32) -> Vec<Value> {
    let status = if number <= task_count / 10 {
        "in-progress"
    } else {
        OTHER_STATUSES[number as usize % OTHER_STATUSES.len()]
    };
    let user = match (number - 1) % task_count.div_ceil(TASKS_PER_USER) {
        0 => "dev".to_owned(),
        other => format!("dev{other}"),
    };
    let at = Timestamp::from_second(FIRST_SECOND + i64::from(number)).unwrap();

    let mut task = json!({
        "type": "task", "number": number, "title": format!("Task {number}"),
        "description": "What to do. ".repeat(20),
        "status": status, "status_since": at, "created_at": at, "owner": user,
        "priority": PRIORITIES[number as usize % PRIORITIES.len()],
    });
    let mut others = vec![json!({
        "type": "event", "task": number, "at": at, "user": user, "kind": "created", "text": "",
    })];

    if number.is_multiple_of(TASKS_PER_WAIT) {
        others.push(json!({"type": "wait", "task": number, "awaited": number - 1}));
    }
    if status != "backlog" {
        task["session"] = json!(format!("s{number}"));
        task["client"] = json!(workban::agent::Agent::default().name());
        task["work_tree"] = json!("/elsewhere");
        others.extend(records_of_work(number, status == "in-progress", &user, at));
    }

    others.insert(0, task);
    others
}

/// What one session has left behind by working on a task.
fn records_of_work(number: u32, is_running: bool, user: &str, at: Timestamp) -> Vec<Value> {
    let session = format!("s{number}");
    let (state, stopped_at) = if is_running {
        ("working", None)
    } else {
        ("ended", Some(at))
    };

    let mut records = vec![
        json!({
            "type": "event", "task": number, "at": at, "user": user, "session": session,
            "kind": "started", "text": "on main",
        }),
        json!({
            "type": "session", "session": session, "state": state, "since": at, "reported_at": at,
        }),
        json!({
            "type": "run", "session": session, "task": number,
            "started_at": at, "stopped_at": stopped_at,
        }),
    ];
    for part in 0..RESPONSES_PER_TASK {
        records.push(json!({
            "type": "spend", "response": response_id(number * RESPONSES_PER_TASK + part),
            "session": session, "task": number, "model": "gpt-5.5", "at": at,
            "input": 9, "output": 900, "cache_read": 90_000, "cache_write": 900,
        }));
    }
    records
}

/// A real id is a hash, so its place in an index has nothing to do with its time.
pub fn response_id(seed: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    format!("{:016x}", hasher.finish()).repeat(2)
}
