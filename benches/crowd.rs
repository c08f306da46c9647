//! Has 100 sessions of one clone work and report at once, all on one core.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::boards::shrunk;
use crate::team::Server;
use crate::world::{Job, REPO, World, binary};

const SESSIONS: u32 = 100;
const TURNS: u32 = 3;
const TOKENS_PER_RESPONSE: u32 = 1000;
/// One before the task is claimed, and one after it is moved.
const RESPONSES_PER_TURN: u32 = 2;
/// What has not arrived this long after the last hook counts as lost.
const PATIENCE: Duration = Duration::from_mins(1);

pub fn run() {
    println!(
        "| Board | Sessions | Commands | Failed | Tokens lost | Not on a task \
         | All commands | Then until all is reported |"
    );
    println!("|---|---|---|---|---|---|---|---|");

    for place in ["Local", "Server"] {
        let world = World::new();
        let _server = (place == "Server").then(|| Server::start(&world));
        let sessions = shrunk(SESSIONS);
        for _ in 0..sessions * TURNS {
            world.run(&Job::workban("task create Work"));
        }

        let start = Instant::now();
        let outcomes: Vec<bool> = thread::scope(|scope| {
            let world = &world;
            let threads: Vec<_> = (0..sessions)
                .map(|number| scope.spawn(move || Session::new(world, number).work()))
                .collect();
            threads
                .into_iter()
                .flat_map(|it| it.join().unwrap())
                .collect()
        });
        let working = start.elapsed();

        let spent = u64::from(sessions * TURNS * RESPONSES_PER_TURN * TOKENS_PER_RESPONSE);
        while reported(&world) != (spent, 0) && start.elapsed() < working + PATIENCE {
            thread::sleep(Duration::from_millis(50));
        }
        let reporting = start.elapsed().saturating_sub(working);
        let (total, without_task) = reported(&world);

        println!(
            "| {place} | {sessions} | {} | {} | {} | {without_task} | {:.1} s | {:.1} s |",
            outcomes.len(),
            outcomes.iter().filter(|succeeded| !**succeeded).count(),
            spent.abs_diff(total),
            working.as_secs_f64(),
            reporting.as_secs_f64(),
        );
    }
}

/// Returns all tokens on the board, and those of them that have no task.
fn reported(world: &World) -> (u64, u64) {
    let usage: Value = world
        .run(&Job::workban("usage show --json"))
        .parse()
        .unwrap();
    let rows = usage["rows"].as_array().unwrap().iter();
    let without_task = rows.filter(|row| row["task"].is_null());
    let input = |sums: &Value| sums["input"].as_u64().unwrap();
    (input(&usage["total"]), without_task.map(input).sum())
}

struct Session<'a> {
    world: &'a World,
    id: String,
    /// Whether each command has succeeded.
    outcomes: Vec<bool>,
}

impl<'a> Session<'a> {
    fn new(world: &'a World, number: u32) -> Self {
        Self {
            world,
            id: format!("s{number}"),
            outcomes: Vec::new(),
        }
    }

    fn work(mut self) -> Vec<bool> {
        self.hook("session", "SessionStart");
        for turn in 0..TURNS {
            self.hook("state", "UserPromptSubmit");
            self.spend(&format!("{turn} before"));

            let claimed = self.run(&format!("task claim --json --session {}", self.id));
            let number = &claimed.parse::<Value>().unwrap_or_default()["number"];
            self.hook("guard", "PreToolUse");
            self.run(&format!("task move {number} testing --session {}", self.id));

            self.spend(&format!("{turn} after"));
            self.hook("usage", "Stop");
        }
        self.hook("usage", "SessionEnd");
        self.outcomes
    }

    fn spend(&self, name: &str) {
        let usage = json!({"input_tokens": TOKENS_PER_RESPONSE});
        let message = json!({"id": format!("{} {name}", self.id), "model": "m", "usage": usage});
        let line = json!({"type": "assistant", "timestamp": Timestamp::now(), "message": message});

        let path = self.world.path(&format!("{}.jsonl", self.id));
        let file = OpenOptions::new().create(true).append(true).open(path);
        file.unwrap()
            .write_all(format!("{line}\n").as_bytes())
            .unwrap();
    }

    fn hook(&mut self, name: &str, event: &str) {
        let payload = json!({
            "session_id": self.id,
            "hook_event_name": event,
            "cwd": self.world.path(REPO),
            "transcript_path": self.world.path(&format!("{}.jsonl", self.id)),
            "tool_name": "Write",
            "tool_input": {"file_path": "a.txt"},
        });
        self.world.write(&self.id, payload.to_string());
        let output = self.run(&format!("hook {name}"));

        // A hook always exits 0, so only a deny shows that it has failed.
        if let Some(succeeded) = self.outcomes.last_mut() {
            *succeeded &= !output.contains("\"deny\"");
        }
    }

    /// Runs workban on the first core, which the workers that it starts inherit.
    fn run(&mut self, arguments: &str) -> String {
        let mut command = self.world.command(&Job::new("taskset", "--cpu-list 0"));
        command.arg(binary()).args(arguments.split(' '));
        command.stdin(File::open(self.world.path(&self.id)).unwrap());

        let output = command.output().unwrap();
        self.outcomes.push(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    }
}
