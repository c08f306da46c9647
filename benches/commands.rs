//! Times every command and hook that needs no pack, on a usual board and one of ten times its size.

use std::fmt::Write;

use serde_json::{Map, Value, json};

use crate::boards::{Board, shrunk};
use crate::samples::Samples;
use crate::team::Server;
use crate::transcript::response_line;
use crate::world::{Job, REPO};

pub const TASK_COUNTS: [u32; 2] = [1000, 10_000];
pub const ROUNDS: u32 = 21;

/// One round, as a session and a person would go through it. `< FILE` names the stdin.
///
/// `N` stands for a task that no round has touched, `S` for a new session and `URL` for the server.
const ROUND: &[&str] = &[
    "hook session < start",
    "hook state < prompt",
    "hook guard < denied",
    "task show N",
    "task start N --session S",
    "hook guard < write",
    "hook audit < write",
    "hook usage < stop",
    "usage flush",
    "usage report --session S --transcript ../other-transcript",
    "state report waiting --session S",
    "task comment N Note --session S",
    "task move N testing --session S",
    "task edit N --priority high",
    "task done N --session S",
    "task archive N",
    "task create Cart",
    "task claim --session S",
    "task reassign dev1 stand-in",
    "task reassign stand-in dev1",
    "task import --update < issues",
    "task list",
    "task list --mine",
    "task list --open --limit 20",
    "task list --search 777",
    "sessions",
    "usage show",
    "usage show --by month,person",
    "usage show --task N",
    "prices import < prices",
    "prices show",
    "export",
    "check",
    "sync",
    "doctor",
    "uninstall --part claude-skill --yes",
    "init --agents claude --yes",
    "explain ls",
    "completions bash",
    "token create guest",
    "token list",
    "token revoke guest",
    "logout URL",
    "login URL --token-stdin < token",
];

pub fn run() {
    let mut boards = Vec::new();
    for has_server in [false, true] {
        boards.extend(TASK_COUNTS.map(|count| Board::filled(shrunk(count), has_server)));
    }

    let mut baseline = Samples::default();
    let mut columns = vec![vec![Samples::default(); ROUND.len()]; boards.len()];
    for round in 0..ROUNDS {
        for (board, column) in boards.iter().zip(&mut columns) {
            write_inputs(board, round);
            for (line, samples) in ROUND.iter().zip(column) {
                if let Some(job) = job(line, board, round) {
                    samples.add(board.world.time(&job));
                    baseline.add(board.world.time(&job.baseline()));
                }
                // Otherwise the next line would wait for the worker that the hook has started.
                if line.starts_with("hook") {
                    board.world.run(&Job::workban("usage flush"));
                }
            }
        }
    }
    print_table(&boards, &columns, baseline.median_ms());
}

fn print_table(boards: &[Board], columns: &[Vec<Samples>], baseline_ms: f64) {
    print!("`/bin/true` takes {baseline_ms:.2} ms.\n\n| Command ");
    for board in boards {
        print!("| {}, {} tasks ", board.place(), board.task_count);
    }
    println!("|\n|---|---|---|---|---|");

    for (index, line) in ROUND.iter().enumerate() {
        print!("| `{line}` ");
        for samples in columns.iter().map(|column| &column[index]) {
            match samples.count() {
                0 => print!("| "),
                _ => print!("| {:.1}× ", samples.median_ms() / baseline_ms),
            }
        }
        println!("|");
    }
}

/// Returns `None` for a line that needs a server, if the board has none.
fn job(line: &'static str, board: &Board, round: u32) -> Option<Job> {
    let (command, stdin) = line.split_once(" < ").unwrap_or((line, ""));
    let mut words = Vec::new();
    for word in command.split(' ') {
        words.push(match word {
            "N" => board.free_task(round).to_string(),
            "S" => session(round),
            "URL" => board.server.as_ref().map(Server::url)?,
            _ => word.to_owned(),
        });
    }

    let job = Job::workban(&words.join(" "));
    Some(match stdin {
        "" => job,
        file => job.with_stdin(file),
    })
}

fn session(round: u32) -> String {
    format!("round-{round}")
}

/// The tracker's export, the price list and each transcript have one entry for every ten tasks.
fn write_inputs(board: &Board, round: u32) {
    let world = &board.world;
    let size = board.task_count as usize / 10;

    let mut issues = "ID,Title,Status,Priority\n".to_owned();
    let mut prices = Map::new();
    for number in 0..size {
        writeln!(
            issues,
            "SHOP-{number},Issue {number} in round {round},Todo,High"
        )
        .unwrap();
        let price = f64::from(round + 1) * 1e-6;
        let entry =
            json!({"mode": "chat", "input_cost_per_token": price, "output_cost_per_token": price});
        prices.insert(format!("model-{number}"), entry);
    }
    world.write("issues", issues);
    world.write("prices", Value::from(prices).to_string());

    let transcript = format!("transcript-{round}");
    for (part, name) in [&transcript, "other-transcript"].into_iter().enumerate() {
        let first = (round as usize * 2 + part) * size;
        let lines = (first..first + size).map(|index| response_line(index, 2900));
        world.write(name, lines.collect::<String>());
    }

    for (name, event) in [
        ("start", "SessionStart"),
        ("prompt", "UserPromptSubmit"),
        ("denied", "PreToolUse"),
        ("write", "PreToolUse"),
        ("stop", "Stop"),
    ] {
        let payload = json!({
            "session_id": session(round),
            "cwd": world.path(REPO),
            "transcript_path": world.path(&transcript),
            "hook_event_name": event,
            "tool_name": "Bash",
            "tool_input": {"command": "sed -i s/a/b/ README.md"},
            "tool_use_id": name,
        });
        world.write(name, payload.to_string());
    }
}
