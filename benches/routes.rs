//! Times every route of the API, on a usual board and one of ten times its size.

use std::time::Instant;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::boards::{Board, EXPORT_FILE, shrunk};
use crate::commands::{ROUNDS, TASK_COUNTS};
use crate::samples::Samples;
use crate::traffic::spends;

const PRICES_FILE: &str = "prices";

enum Body {
    None,
    Json(Value),
    /// A file in the home. It is sent with a token for all projects.
    File(&'static str),
}

pub fn run() {
    let boards = TASK_COUNTS.map(|count| Board::filled(shrunk(count), true));
    let names: Vec<&str> = requests(&boards[0], 0).iter().map(|it| it.0).collect();

    let mut columns = [(); 2].map(|()| vec![Samples::default(); names.len()]);
    for round in 0..ROUNDS {
        for (board, column) in boards.iter().zip(&mut columns) {
            let list = json!({"prices": {"m": rates(round)}});
            board.world.write(PRICES_FILE, list.to_string());

            for ((name, body), samples) in requests(board, round).iter().zip(column) {
                let start = Instant::now();
                send(board, round, name, body);
                samples.add(start.elapsed());
            }
        }
    }

    let [small, large] = boards.each_ref().map(|board| board.task_count);
    println!("| Route | {small} tasks | {large} tasks |\n|---|---|---|");
    for (index, name) in names.iter().enumerate() {
        let [small, large] = columns.each_ref().map(|column| {
            let took = column[index].median_ms();
            format!("{:.1}× ({took:.1} ms)", took / column[0].median_ms())
        });
        println!("| `{name}` | {small} | {large} |");
    }
}

/// `P` stands for the board's project, `NEW` for an empty one, and `N` for a task that no round has
/// touched. `health` comes first, since the others are compared with it.
fn requests(board: &Board, round: u32) -> Vec<(&'static str, Body)> {
    let (session, now) = (format!("round-{round}"), Timestamp::now());
    let actor = json!({"session": session});
    let issues = (0..board.task_count / 10).map(
        |number| json!({"title": format!("Issue {number} in round {round}"), "ref": format!("SHOP-{number}")}),
    );
    let issues: Vec<Value> = issues.collect();
    let (from, to) = [("dev1", "stand-in"), ("stand-in", "dev1")][round as usize % 2];

    let get = |name| (name, Body::None);
    let post = |name, body| (name, Body::Json(body));
    vec![
        get("GET health"),
        get("GET user"),
        get("GET agents"),
        get("GET projects"),
        post("POST projects", json!({"name": "shop"})),
        post("POST P/tasks", json!({"title": "Cart"})),
        post("POST P/claims", json!({"actor": actor})),
        post(
            "POST P/tasks/N/changes",
            json!({"action": "comment", "text": "Note"}),
        ),
        post("POST P/reassignments", json!({"from": from, "to": to})),
        post(
            "POST P/tracked-tasks",
            json!({"tasks": issues, "update": true}),
        ),
        post(
            "POST P/states",
            json!({"session": session, "state": "working", "at": now}),
        ),
        post(
            "POST P/usage",
            json!({"session": session, "spends": spends(round, now)}),
        ),
        post("POST P/prices", json!({"prices": {"own": rates(round)}})),
        ("POST prices", Body::File(PRICES_FILE)),
        get("GET P/tasks"),
        get("GET P/tasks?search=777"),
        get("GET P/tasks/N"),
        get("GET P/tasks/N/history"),
        get("GET P/known-user?name=nobody"),
        get("GET P/standing?session=s1"),
        get("GET P/briefing?session=s1"),
        get("GET P/columns"),
        get("GET P/columns?search=777"),
        get("GET P/sessions"),
        get("GET sessions"),
        get("GET activity"),
        get("GET P/prices"),
        get("GET P/usage"),
        get("GET P/costs"),
        get("GET usage?by=month,person"),
        get("GET costs"),
        get("GET P/export"),
        ("POST NEW/import", Body::File(EXPORT_FILE)),
    ]
}

fn rates(round: u32) -> Value {
    json!({"input": round, "output": 1, "cache_read": 1, "cache_write": 1})
}

fn send(board: &Board, round: u32, name: &str, body: &Body) {
    let (_method, route) = name.split_once(' ').unwrap();
    let route = route
        .replace("P/", "projects/shop/")
        .replace("NEW/", &format!("projects/new-{round}/"))
        .replace("/N", &format!("/{}", board.free_task(round)));

    let server = board.server.as_ref().unwrap();
    let answer = match body {
        Body::None => server.get(&route),
        Body::Json(json) => server.post(&route, "", json),
        Body::File(file) => server.post_file(&route, &board.world.path(file)),
    };
    answer.unwrap_or_else(|cause| panic!("{name}: {cause}"));
}
