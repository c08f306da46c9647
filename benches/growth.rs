//! Measures how time and memory grow from a board of 10,000 tasks to one of 100,000.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::boards::{Board, EXPORT_FILE, shrunk};
use crate::samples::Samples;
use crate::world::{Job, REPO, World};

const TASK_COUNTS: [u32; 2] = [10_000, 100_000];
const HOOK_FILE: &str = "hook";

const MIN_ROUNDS: usize = 3;
/// A quick command gets further rounds, until they have taken this long together.
const MIN_TIME: Duration = Duration::from_secs(1);

pub fn run() {
    let mut pairs = Vec::new();
    for has_server in [false, true] {
        pairs.push(TASK_COUNTS.map(|count| Board::empty(shrunk(count), has_server)));
    }

    println!("| Board | Tasks | Command | Export | Time | The CLI's peak | The server's peak |");
    println!("|---|---|---|---|---|---|---|");
    for board in pairs.iter().flatten() {
        let import = Job::workban("import").with_stdin(EXPORT_FILE);
        print_memory(board, "import", &import);
        print_memory(board, "export", &Job::workban("export"));
    }

    let [small, large] = TASK_COUNTS.map(shrunk);
    println!(
        "\n| Board | Command | {small} tasks | {large} tasks \
         | Time grows | Output grows | Time against output |"
    );
    println!("|---|---|---|---|---|---|---|");
    for pair in &pairs {
        for command in ["usage show", "task list --open", "hook session", "export"] {
            print_growth(pair, command);
        }
    }

    if let Ok(earlier) = std::env::var("WORKBAN_EARLIER") {
        print_against_earlier(&pairs[0][1], &earlier);
    }
}

/// Runs `usage show` in turn with the binary `earlier`, which has the same local board in its format.
fn print_against_earlier(board: &Board, earlier: &str) {
    let other = Board::empty(board.task_count, false);
    other
        .world
        .run(&Job::new(earlier, "import").with_stdin(EXPORT_FILE));

    println!(
        "\n| Command on {} tasks | This binary | The earlier one | Ratio |",
        board.task_count
    );
    println!("|---|---|---|---|");
    for command in [
        "usage show",
        "usage show --since 2025-06-16T19:00Z",
        "usage show --session s7",
    ] {
        let [own_ms, earlier_ms] = in_turn([
            (&board.world, &Job::workban(command)),
            (&other.world, &Job::new(earlier, command)),
        ]);
        let ratio = own_ms / earlier_ms;
        println!("| `{command}` | {own_ms:.1} ms | {earlier_ms:.1} ms | {ratio:.2} |");
    }
}

/// Runs two jobs in turn, and returns the median time of each in milliseconds.
fn in_turn(jobs: [(&World, &Job); 2]) -> [f64; 2] {
    let mut samples = [Samples::default(), Samples::default()];
    let mut total = Duration::ZERO;
    while samples[0].count() < MIN_ROUNDS || total < MIN_TIME {
        for ((world, job), samples) in jobs.iter().zip(&mut samples) {
            let time = world.time(job);
            samples.add(time);
            total += time;
        }
    }
    samples.map(|samples| samples.median_ms())
}

fn print_memory(board: &Board, command: &str, job: &Job) {
    if let Some(server) = &board.server {
        server.reset_peak();
    }

    let start = Instant::now();
    let peak = board.world.peak_mebibytes(job);
    let seconds = start.elapsed().as_secs_f64();

    let server_peak = match &board.server {
        Some(server) => format!("{:.1} MiB", server.peak_mebibytes()),
        None => String::new(),
    };
    let size = board.world.path(EXPORT_FILE).metadata().unwrap().len() >> 20;
    println!(
        "| {} | {} | `{command}` | {size} MiB | {seconds:.1} s | {peak:.1} MiB | {server_peak} |",
        board.place(),
        board.task_count,
    );
}

/// Runs the command on the small and the large board in turn.
fn print_growth(pair: &[Board; 2], command: &str) {
    let job = Job::workban(command).with_stdin(HOOK_FILE);

    for board in pair {
        let cwd = board.world.path(REPO);
        let payload = json!({"session_id": "s1", "cwd": cwd, "hook_event_name": "SessionStart"});
        board.world.write(HOOK_FILE, payload.to_string());
    }

    // This run also warms the caches up.
    let [small_bytes, large_bytes] = pair.each_ref().map(|board| {
        let output = board.world.run(&job);
        assert!(output.contains("Task 1"), "{command} printed: {output}");
        f64::from(u32::try_from(output.len()).unwrap())
    });

    let [small_ms, large_ms] = in_turn(pair.each_ref().map(|board| (&board.world, &job)));
    let time_growth = large_ms / small_ms;
    let output_growth = large_bytes / small_bytes;
    println!(
        "| {} | `{command}` | {small_ms:.1} ms | {large_ms:.1} ms \
         | {time_growth:.1}× | {output_growth:.1}× | {:.2} |",
        pair[0].place(),
        time_growth / output_growth,
    );
}
