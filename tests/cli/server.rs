//! `serve`, `token` and `board`, tested over raw HTTP.

use std::sync::Mutex;
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use workban::agent::Agent;

use crate::web::{Running, exchange};
use crate::world::{World, assert_has, eventually};

const ANY_PORT: &str = "127.0.0.1:0";
const TASKS: &str = "/api/v1/projects/shop/tasks";
const CREATE_TASK: &str = "POST /api/v1/projects/shop/tasks";
const GET_COLUMNS: &str = "GET /api/v1/projects/shop/columns";

fn status_of(response: &str) -> &str {
    response.split(' ').nth(1).unwrap()
}

fn json_of(response: &str) -> Value {
    let (_head, body) = response.split_once("\r\n\r\n").unwrap();
    serde_json::from_str(body).unwrap()
}

fn send_signal(server: &Running, signal: Signal) {
    kill_process(Pid::from_child(&server.child), signal).unwrap();
}

/// The routes in the manual's tables, as requests about task 1 of the project `shop`.
fn documented_routes() -> Vec<String> {
    let mut routes = Vec::new();
    for line in include_str!("../../docs/api.md").lines() {
        let Some(row) = line.strip_prefix("| `") else {
            continue;
        };
        let first_cell = row.split('`').next().unwrap();

        if let Some((method, path)) = first_cell.split_once(" /") {
            let path = path.replace("/P/", "/shop/").replace("/N", "/1");
            routes.push(format!("{method} /api/v1/{path}"));
        }
    }
    routes
}

#[test]
fn every_documented_route_but_health_needs_a_valid_token() {
    let world = World::new();
    let token = world.token("dev");
    let server = Running::serve(&world, ANY_PORT);
    server.ask(CREATE_TASK, &token, r#"{"title": "Cart"}"#);
    let version_header = format!("workban-version: {}", workban::VERSION);

    let health = "GET /api/v1/health";
    assert_has(&server.ask(health, "", ""), &["200 OK", &version_header]);

    let mut routes = documented_routes();
    routes.retain(|route| route != health);
    assert!(routes.len() > 15);

    for route in &routes {
        let refused = server.ask(route, "wb_wrong", "{}");
        assert_has(&refused, &["401", &version_header, "unknown or revoked"]);

        // The empty body does not suit every route, but the route has to exist.
        let response = server.ask(route, &token, "{}");
        let status = status_of(&response);
        assert!(["200", "400", "409"].contains(&status), "{route}: {status}");
    }
}

#[test]
fn a_token_is_stored_only_as_a_hash_and_a_revocation_holds_at_once() {
    let world = World::new();
    let token = world.token("dev");
    let server = Running::serve(&world, ANY_PORT);
    assert_eq!(
        status_of(&server.ask("GET /api/v1/user", &token, "")),
        "200"
    );

    let database = fs::read(world.home.join("server/workban.sqlite")).unwrap();
    assert!(!String::from_utf8_lossy(&database).contains(&token));

    let output = world.ok("token revoke dev --data ../server");
    assert_eq!(output, "Revoked 1 token\n");
    assert_eq!(
        status_of(&server.ask("GET /api/v1/user", &token, "")),
        "401"
    );

    let list = world.workban("token list --json --data ../server").run();
    assert!(list.json()[0]["revoked_at"].is_string());

    let revoked_twice = world.workban("token revoke 1 --data ../server").exits(2);
    assert_has(&revoked_twice, &["no valid token"]);

    let mistyped = world.workban("token list --data ../typo").exits(2);
    assert_has(&mistyped, &["holds no server's data"]);
}

#[test]
fn a_number_is_revoked_only_if_it_can_mean_one_thing() {
    let world = World::new();
    for user in ["dev", "1", "1", "77", "ops"] {
        world.ok(&format!("token create {user} --data ../server"));
    }
    let revoke = |which: &str| world.workban("token revoke --data ../server").args(which);
    let revoked_ids = || {
        let list = world.workban("token list --json --data ../server").run();
        let mut tokens = list.json().as_array().unwrap().clone();
        tokens.retain(|token| token["revoked_at"].is_string());
        let ids = tokens.iter().map(|token| token["id"].clone());
        ids.collect::<Value>()
    };

    assert_has(&revoke("1").exits(2), &["both", "--id 1", "--user 1"]);
    assert_eq!(revoked_ids(), json!([]));

    for (which, ids) in [
        ("5", json!([5])),
        ("77", json!([4, 5])),
        ("--user 1", json!([2, 3, 4, 5])),
        ("--id 1", json!([1, 2, 3, 4, 5])),
    ] {
        revoke(which).ok();
        assert_eq!(revoked_ids(), ids, "{which}");
    }
}

#[test]
fn bad_requests_get_a_cause_in_json() {
    let world = World::new();
    let token = world.token("dev");
    let server = Running::serve(&world, ANY_PORT);

    let long_title = json!({"title": "a".repeat(501)}).to_string();
    let oversized = " ".repeat((1 << 20) + 1);

    for (request, body, status, cause) in [
        (CREATE_TASK, "{", "400", "line 1"),
        (
            CREATE_TASK,
            r#"{"titel": "a"}"#,
            "400",
            "missing field `title`",
        ),
        (CREATE_TASK, &long_title, "400", "limit is 500"),
        (CREATE_TASK, &oversized, "413", "over the limit"),
        (&format!("GET {TASKS}/x"), "", "400", "number"),
        (&format!("GET {TASKS}?status=later"), "", "400", "backlog"),
        (&format!("GET {TASKS}/9"), "", "404", "no task 9"),
        (&format!("DELETE {TASKS}"), "", "405", "Not Allowed"),
        ("GET /../Cargo.toml", "", "404", "Not Found"),
    ] {
        let response = server.ask(request, &token, body);
        assert_eq!(status_of(&response), status, "{request}");

        let error = &json_of(&response)["error"];
        assert_has(error["message"].as_str().unwrap(), &[cause]);
    }
}

#[test]
fn the_user_comes_from_the_token_whatever_the_request_says() {
    let world = World::new();
    let token = world.token("dev");
    let server = Running::serve(&world, ANY_PORT);

    let body = r#"{"title": "a", "actor": {"user": "root"}}"#;
    let task = json_of(&server.ask(CREATE_TASK, &token, body));
    assert_eq!(task["owner"], "dev");
}

#[test]
fn the_server_lists_every_agent_with_its_title() {
    let world = World::new();
    let token = world.token("dev");
    let server = Running::serve(&world, ANY_PORT);

    let page = json_of(&server.ask("GET /api/v1/agents", &token, ""));
    let agents = page["items"].as_array().unwrap();

    assert_eq!(agents.len(), Agent::with_guests().count());
    assert!(agents.contains(&json!({"name": "claude", "title": "Claude Code"})));
    assert!(agents.contains(&json!({"name": "codex", "title": "Codex"})));
    assert_eq!(page.get("next"), Some(&Value::Null));
}

#[test]
fn sigterm_stops_the_server_cleanly_and_a_taken_address_is_named() {
    let world = World::new();
    let mut server = Running::serve(&world, ANY_PORT);

    let second = world.workban("serve --data ../server --listen");
    let output = second.args(server.address()).exits(2);
    assert_has(&output, &["cannot listen on", "in use"]);

    send_signal(&server, Signal::TERM);
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
}

/// Creates tasks until the server stops answering, and records each title that it confirms.
fn create_until_killed(server: &Running, token: &str, name: &str, confirmed: &Mutex<Vec<String>>) {
    for count in 0.. {
        let title_field = format!(r#""title":"{name}-{count}""#);
        let response = server.ask(CREATE_TASK, token, &format!("{{{title_field}}}"));
        if !response.contains(&title_field) {
            return;
        }
        confirmed.lock().unwrap().push(title_field);
    }
}

#[test]
fn a_killed_server_has_every_write_that_it_acknowledged() {
    const ROUNDS: usize = 3;
    const WRITERS: usize = 4;
    const WRITES_PER_ROUND: usize = 30;

    let world = World::new();
    let token = &world.token("dev");
    let confirmed = &Mutex::new(Vec::new());

    for round in 1..=ROUNDS {
        let server = &Running::serve(&world, ANY_PORT);
        thread::scope(|scope| {
            for writer in 0..WRITERS {
                let name = format!("{round}-{writer}");
                scope.spawn(move || create_until_killed(server, token, &name, confirmed));
            }

            let wanted = WRITES_PER_ROUND * round;
            eventually(|| confirmed.lock().unwrap().len() >= wanted, &true);
            send_signal(server, Signal::KILL);
        });
    }

    let server = Running::serve(&world, ANY_PORT);
    let export = server.ask("GET /api/v1/projects/shop/export", token, "");
    for title_field in confirmed.lock().unwrap().iter() {
        assert!(export.contains(title_field), "{title_field} was lost");
    }
}

#[test]
fn a_local_board_answers_only_its_key_and_its_own_address() {
    let world = World::set_up();
    world.ok("task create Cart");
    let board = Running::start(world.workban("board --no-open"));
    let (_, key) = board.url.split_once("#key=").unwrap();

    let page = board.ask("GET /", "", "");
    assert_has(&page, &["200 OK", "text/html", "default-src 'self'"]);

    let columns = board.ask(GET_COLUMNS, key, "");
    assert_has(&columns, &["Cart", r#""revision":1"#]);

    let unchanged = board.ask(&format!("{GET_COLUMNS}?revision=1"), key, "");
    assert_eq!(status_of(&unchanged), "204");

    assert_eq!(status_of(&board.ask(GET_COLUMNS, "guess", "")), "401");

    let for_other_host = format!(
        "GET {TASKS} HTTP/1.0\r\nHost: other.example\r\nAuthorization: Bearer {key}\r\n\r\n"
    );
    let response = exchange(board.address(), &for_other_host);
    assert_eq!(status_of(&response), "403");
}
