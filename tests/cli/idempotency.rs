//! What the server makes of an `Idempotency-Key`, tested over raw HTTP.

use std::thread;

use serde_json::Value;

use crate::web::{Running, exchange};
use crate::world::{World, assert_has};

const ANY_PORT: &str = "127.0.0.1:0";
const CART: &str = r#"{"title": "Cart"}"#;

/// `route` lies below `/api/v1/projects/`.
fn post(server: &Running, token: &str, key: &str, route: &str, body: &str) -> String {
    let (address, length) = (server.address(), body.len());
    let request = format!(
        "POST /api/v1/projects/{route} HTTP/1.0\r\n\
         Host: {address}\r\n\
         Authorization: Bearer {token}\r\n\
         Idempotency-Key: {key}\r\n\
         Content-Type: application/json\r\n\
         Content-Length: {length}\r\n\
         \r\n\
         {body}"
    );
    exchange(address, &request)
}

fn body_of(response: &str) -> Value {
    let (_head, body) = response.split_once("\r\n\r\n").unwrap();
    serde_json::from_str(body).unwrap()
}

fn revision(server: &Running, token: &str) -> Value {
    let columns = server.ask("GET /api/v1/projects/shop/columns", token, "");
    body_of(&columns)["revision"].clone()
}

#[test]
fn racing_requests_and_one_after_a_restart_get_the_first_result() {
    let world = World::new();
    let token = &world.token("dev");
    let create = |server: &Running| body_of(&post(server, token, "k", "shop/tasks", CART));

    let server = Running::serve(&world, ANY_PORT);
    let results = thread::scope(|scope| {
        let racers = [(); 8].map(|()| scope.spawn(|| create(&server)));
        racers.map(|racer| racer.join().unwrap())
    });
    drop(server);

    let server = Running::serve(&world, ANY_PORT);
    let repeated = create(&server);
    assert_eq!(repeated["number"], 1);
    assert!(results.iter().all(|result| *result == repeated));
    assert_eq!(revision(&server, token), 1);
}

#[test]
fn a_key_belongs_to_one_user_and_one_request() {
    let world = World::new();
    let dev = &world.token("dev");
    let ops = &world.token("ops");
    let server = &Running::serve(&world, ANY_PORT);
    post(server, dev, "k", "shop/tasks", CART);

    for (route, body) in [
        ("shop/tasks", r#"{"title": "Tax"}"#),
        ("blog/tasks", CART),
        ("shop/claims", "{}"),
    ] {
        let response = post(server, dev, "k", route, body);
        assert_has(&response, &["400", "used for another request"]);
    }

    let task = body_of(&post(server, ops, "k", "shop/tasks", CART));
    assert_eq!(task["number"], 2);
    assert_eq!(task["owner"], "ops");

    let response = post(server, dev, &"k".repeat(257), "shop/tasks", CART);
    assert_has(&response, &["400", "1 to 256"]);
}

#[test]
fn a_refused_write_leaves_its_key_unused() {
    let world = World::new();
    let token = &world.token("dev");
    let server = &Running::serve(&world, ANY_PORT);
    let comment = || {
        let body = r#"{"action": "comment", "text": "Half done"}"#;
        post(server, token, "c", "shop/tasks/1/changes", body)
    };

    assert_has(&comment(), &["404"]);
    post(server, token, "k", "shop/tasks", CART);
    assert_has(&comment(), &["200 OK"]);
    assert_has(&comment(), &["200 OK"]);

    let history = server.ask("GET /api/v1/projects/shop/tasks/1/history", token, "");
    assert_eq!(history.matches("Half done").count(), 1);
}

#[test]
fn a_local_board_takes_keys_from_its_page_and_stores_none_for_a_command() {
    let world = World::set_up();
    world.ok("task create Tax");
    let board = Running::start(world.workban("board --no-open"));
    let (_, secret) = board.url.split_once("#key=").unwrap();

    for _ in 0..2 {
        let task = body_of(&post(&board, secret, "k", "shop/tasks", CART));
        assert_eq!(task["number"], 2);
    }

    let file = rusqlite::Connection::open(world.repo.join(".git/workban/board.sqlite")).unwrap();
    let count = file.query_row("SELECT count(*) FROM request_keys", [], |row| row.get(0));
    assert_eq!(count, Ok(1));
}
