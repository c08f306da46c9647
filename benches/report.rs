//! Measures a year's report over 5 million responses, and what it does to other requests meanwhile.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::boards::{response_id, shrunk};
use crate::samples::Samples;
use crate::team::Server;
use crate::world::{Job, World};

const RESPONSES: u32 = 5_000_000;
const PROJECTS: u32 = 12;
const PEOPLE: u32 = 30;
const RESPONSES_PER_SESSION: u32 = 100;
/// A session's prompt grows by this much with each response, and so passes three thresholds.
const PROMPT_GROWTH: u32 = 2_500;
/// A session has one of these, and the side model for every tenth response.
const MODELS: [&str; 3] = ["claude-opus-5-5", "gpt-5.5", "gemini-3.8-flash"];
const SIDE_MODEL: &str = "claude-haiku-5-5";
/// The start of 2026.
const FIRST_SECOND: i64 = 1_767_225_600;
const SECONDS_WITH_STARTS: i64 = 364 * 24 * 60 * 60;

const YEAR: &str = "--all-projects --since 2026-01-01 --until 2027-01-01";
const ROUNDS: usize = 5;
const OTHER_REQUESTS: usize = 200;
const PAUSE: Duration = Duration::from_millis(10);

pub fn run() {
    let world = World::new();
    let server = Server::start(&world);
    let sessions = shrunk(RESPONSES).div_ceil(PROJECTS * RESPONSES_PER_SESSION);
    for project in 0..PROJECTS {
        let path = world.path("export");
        write_export(&path, project, sessions);
        // The other requests have a limited token, which must be for one of the projects.
        let route = match project {
            0 => "projects/site/import".to_owned(),
            _ => format!("projects/p{project}/import"),
        };
        server.post_file(&route, &path).unwrap();
    }

    let responses = sessions * PROJECTS * RESPONSES_PER_SESSION;
    println!("| A year of {responses} responses, by | Rows | Time |");
    println!("|---|---|---|");
    for by in ["month,person,project", "client,model", "day", "task,model"] {
        print_report(&world, by, responses);
    }

    println!("\n| Request | Reports | Median | 99th percentile |");
    println!("|---|---|---|---|");
    print_other_requests(&server, "None");
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                world.time(&report_by("month,person,project"));
            }
        });
        print_other_requests(&server, "One after another");
        is_done.store(true, Ordering::Relaxed);
    });
}

fn report_by(names: &str) -> Job {
    Job::workban(&format!("usage show --json {YEAR} --by {names}"))
}

fn print_report(world: &World, by: &str, responses: u32) {
    let job = report_by(by);
    let report: Value = world.run(&job).parse().unwrap();
    assert_eq!(report["total"]["input"], responses);

    let mut samples = Samples::default();
    (0..ROUNDS).for_each(|_| samples.add(world.time(&job)));
    let rows = report["rows"].as_array().unwrap().len();
    println!("| `{by}` | {rows} | {:.0} ms |", samples.median_ms());
}

fn print_other_requests(server: &Server, reports: &str) {
    let print = |name: &str, request: &dyn Fn(usize)| {
        let mut samples = Samples::default();
        for round in 0..OTHER_REQUESTS {
            let start = Instant::now();
            request(round);
            samples.add(start.elapsed());
            thread::sleep(PAUSE);
        }
        let (median, slowest) = (samples.median_ms(), samples.percentile_ms(99));
        println!("| {name} | {reports} | {median:.1} ms | {slowest:.1} ms |");
    };

    print("The guard's question", &|_| {
        server.get("projects/site/standing?session=s1").unwrap();
    });
    print("One task's cost", &|_| {
        server.get("projects/site/costs?task=1").unwrap();
    });
    print("A report of tokens", &|round| {
        let spend = json!({
            "id": response_id((reports, round)), "model": SIDE_MODEL, "at": Timestamp::now(),
            "input": 1, "output": 1, "cache_read": 0, "cache_write": 0,
        });
        let report = json!({"session": reports, "spends": [spend]});
        server.post("projects/site/usage", "", &report).unwrap();
    });
}

fn write_export(path: &Path, project: u32, sessions: u32) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    writeln!(file, r#"{{"type":"workban-export","format":3}}"#).unwrap();

    let mut record_count = 0;
    for number in 1..=sessions {
        for record in records_of_session(project, number, sessions) {
            writeln!(file, "{record}").unwrap();
            record_count += 1;
        }
    }

    writeln!(file, r#"{{"type":"end","records":{record_count}}}"#).unwrap();
    file.flush().unwrap();
}

/// Session N works on task N, except in its first few responses. Each has one token of input.
fn records_of_session(project: u32, number: u32, sessions: u32) -> Vec<Value> {
    let session = response_id((project, number));
    let user = format!("dev{}", (project + number) % PEOPLE);
    let start = FIRST_SECOND + SECONDS_WITH_STARTS * i64::from(number) / i64::from(sessions);
    let time = |step: u32| Timestamp::from_second(start + i64::from(step) * 30).unwrap();

    let mut records = vec![
        json!({
            "type": "task", "number": number, "title": format!("Task {number}"), "description": "",
            "status": "done", "status_since": time(0), "created_at": time(0), "owner": user,
        }),
        json!({
            "type": "session", "session": session, "heard_at": time(0), "user": user,
            "client": workban::agent::Agent::default().name(),
        }),
    ];
    for step in 0..RESPONSES_PER_SESSION {
        let model = match step % 10 {
            0 => SIDE_MODEL,
            _ => MODELS[number as usize % MODELS.len()],
        };
        records.push(json!({
            "type": "spend", "response": response_id((&session, step)), "session": session,
            "task": (step >= 5).then_some(number), "user": user, "model": model, "at": time(step),
            "input": 1, "output": 900, "cache_read": step * PROMPT_GROWTH, "cache_write": 900,
        }));
    }
    records
}
