//! Measures a server's response times under the load of 10,000 sessions and 300 open pages.
//!
//! Requests follow a fixed schedule, and each opens a connection of its own, as a hook does. A
//! request's time counts from when it was due, so a server that falls behind cannot hide that.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use crate::boards::{shrunk, write_export};
use crate::samples::Samples;
use crate::team::Server;
use crate::traffic::{Kind, Traffic};
use crate::world::{Job, World};

const TASKS: u32 = 100_000;
/// Each has one of the board's running tasks.
const SESSIONS: u32 = TASKS / 10;
const PAGES: u32 = 300;
/// Each kind of request has its own threads, so that a slow kind does not delay another.
const THREADS_PER_KIND: usize = 24;
/// A request that is still waiting this long after the end of a run counts as an error.
const MAX_OVERRUN: Duration = Duration::from_secs(5);

/// What the guard's question may take at the 99th percentile.
const MAX_GUARD_MS: f64 = 25.0;
/// Each step of the search for the limit adds the load of [`SESSIONS`].
const MAX_STEPS: u32 = 30;
const STEP_LENGTH: Duration = Duration::from_secs(10);

const EXPORT_FILE: &str = "export";
const WAL_FILE: &str = ".local/share/workban/workban.sqlite-wal";
const WAL_SAMPLE_INTERVAL: Duration = Duration::from_millis(100);

/// What else the server does during a run. It is begun again whenever it has finished.
#[derive(Clone, Copy)]
enum Chore {
    Nothing,
    /// The import of a board of the same size into another project.
    Import,
    /// `export` and `usage show` of the sessions' project.
    Reports,
}

const RUNS: [(&str, Chore, Duration); 3] = [
    ("Nothing", Chore::Nothing, Duration::from_secs(10)),
    ("An import", Chore::Import, Duration::from_secs(30)),
    ("Export, usage", Chore::Reports, Duration::from_secs(10)),
];

#[derive(Default)]
struct Outcomes {
    latencies: Samples,
    errors: Vec<String>,
}

fn start_with_board(world: &World) -> Server {
    let server = Server::start(world);
    write_export(&world.path(EXPORT_FILE), shrunk(TASKS));
    world.run(&Job::workban("import").with_stdin(EXPORT_FILE));
    server
}

pub fn run() {
    let world = World::new();
    let server = start_with_board(&world);

    let (tasks, sessions, pages) = (shrunk(TASKS), shrunk(SESSIONS), shrunk(PAGES));
    let traffic = Traffic::new(&server, sessions, pages);
    println!("{tasks} tasks, {sessions} sessions and {pages} open pages.\n");
    println!(
        "| Meanwhile | Request | Per second | Count | Errors \
         | Median | Against `health` | 99th percentile | Slowest |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");

    let mut notes = Vec::new();
    for (title, chore, length) in RUNS {
        thread::scope(|scope| {
            let chores = scope.spawn(|| repeat_chore(chore, &world, &server, length));
            let wal = scope.spawn(|| largest_wal_mebibytes(&world, length));

            let outcomes = send_all_kinds(&traffic, length);
            print_rows(title, &traffic, &outcomes);

            let mut note = format!("{title}: the log reached {} MiB", wal.join().unwrap());
            let times = chores.join().unwrap();
            if !times.is_empty() {
                note = format!("{note}; each took {times:.1?}");
            }
            notes.push(note);
            for outcome in &outcomes {
                notes.extend(outcome.errors.first().map(|it| format!("Error: {it}")));
            }
        });
    }

    println!("\n{}", notes.join("\n"));
    println!(
        "The server's peak memory: {:.1} MiB",
        server.peak_mebibytes()
    );
}

/// Adds sessions step by step, until the guard's question takes too long or a request fails.
pub fn find_limit() {
    let world = World::new();
    let server = start_with_board(&world);
    let (sessions, pages) = (shrunk(SESSIONS), shrunk(PAGES));
    println!("The 99th percentiles, with {pages} open pages.\n");
    println!("| Sessions | Errors | The guard's question | A usage report | A change of a task |");
    println!("|---|---|---|---|---|");

    for load in 1..=shrunk(MAX_STEPS) {
        let traffic = Traffic::new(&server, sessions, pages).times(load);
        let outcomes = send_all_kinds(&traffic, STEP_LENGTH);
        let errors: Vec<&String> = outcomes.iter().flat_map(|it| &it.errors).collect();
        let [guard, report, change] = [Kind::Standing, Kind::UsageReport, Kind::TaskChange]
            .map(|kind| outcomes[kind as usize].latencies.percentile_ms(99));
        println!(
            "| {} | {} | {guard:.1} ms | {report:.1} ms | {change:.1} ms |",
            sessions * load,
            errors.len()
        );

        if let Some(error) = errors.first() {
            println!("\nThe last step is past the limit. Error: {error}");
            return;
        }
        if guard > MAX_GUARD_MS {
            println!("\nThe last step is past the limit of {MAX_GUARD_MS} ms.");
            return;
        }
    }
    println!("\nNo step has reached the limit.");
}

/// Keeps the chore going for at least `length`, and returns how long it took each time.
fn repeat_chore(chore: Chore, world: &World, server: &Server, length: Duration) -> Vec<Duration> {
    let start = Instant::now();
    let mut times = Vec::new();

    while start.elapsed() < length {
        let began = Instant::now();
        match chore {
            Chore::Nothing => break,
            Chore::Import => {
                let route = format!("projects/copy-{}/import", times.len());
                server.post_file(&route, &world.path(EXPORT_FILE)).unwrap();
            }
            Chore::Reports => {
                world.time(&Job::workban("export"));
                world.time(&Job::workban("usage show"));
            }
        }
        times.push(began.elapsed());
    }
    times
}

fn largest_wal_mebibytes(world: &World, length: Duration) -> u64 {
    let start = Instant::now();
    let mut largest = 0;
    while start.elapsed() < length {
        largest = largest.max(fs::metadata(world.path(WAL_FILE)).unwrap().len());
        thread::sleep(WAL_SAMPLE_INTERVAL);
    }
    largest >> 20
}

/// Returns the outcomes in the order of [`Kind::ALL`].
fn send_all_kinds(traffic: &Traffic, length: Duration) -> [Outcomes; Kind::ALL.len()] {
    thread::scope(|scope| {
        let senders = Kind::ALL.map(|kind| scope.spawn(move || send_all(traffic, kind, length)));
        senders.map(|sender| sender.join().unwrap())
    })
}

/// Sends the requests of a kind from many threads, so that a slow response does not delay the next.
fn send_all(traffic: &Traffic, kind: Kind, length: Duration) -> Outcomes {
    let next_index = AtomicU32::new(0);
    let start = Instant::now();

    let run_client = || {
        let mut results = Vec::new();
        loop {
            let index = next_index.fetch_add(1, Ordering::Relaxed);
            let due = traffic.interval(kind) * index;
            if due >= length {
                return results;
            }

            thread::sleep(due.saturating_sub(start.elapsed()));
            let result = if start.elapsed() < length + MAX_OVERRUN {
                traffic.send(kind, index)
            } else {
                Err(io::Error::other(
                    "not sent, since the server had fallen behind",
                ))
            };
            results.push((start.elapsed().saturating_sub(due), result));
        }
    };

    let mut outcomes = Outcomes::default();
    thread::scope(|scope| {
        let clients = [(); THREADS_PER_KIND].map(|()| scope.spawn(run_client));
        for client in clients {
            for (latency, result) in client.join().unwrap() {
                outcomes.latencies.add(latency);
                outcomes
                    .errors
                    .extend(result.err().map(|it| it.to_string()));
            }
        }
    });
    outcomes
}

fn print_rows(meanwhile: &str, traffic: &Traffic, outcomes: &[Outcomes]) {
    let health_ms = outcomes[Kind::Health as usize].latencies.median_ms();

    for (kind, Outcomes { latencies, errors }) in Kind::ALL.into_iter().zip(outcomes) {
        let title = kind.title();
        let per_second = traffic.interval(kind).as_secs_f64().recip();
        let count = latencies.count();
        let errors = errors.len();
        let median = latencies.median_ms();
        let ratio = median / health_ms;
        let tail = latencies.percentile_ms(99);
        let slowest = latencies.percentile_ms(100);
        println!(
            "| {meanwhile} | {title} | {per_second:.1} | {count} | {errors} \
             | {median:.1} ms | {ratio:.1}× | {tail:.1} ms | {slowest:.0} ms |"
        );
    }
}
