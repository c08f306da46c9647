//! The guard stays shut under contention and without memory, and says so whenever it was open.

use std::time::Duration;

use rusqlite::Connection;
use serde_json::json;

#[cfg(target_os = "linux")]
use crate::world::{BINARY, Call};
use crate::world::{CONFIG, World, assert_has, eventually};

const BOARD: &str = ".git/workban/board.sqlite";

/// Asserts that the guard denies a session without a task, and allows `s1`, from the board.
fn assert_guard_reads_the_board(world: &World) {
    assert_has(&world.edit_as("other").denial(), &["no task In Progress"]);
    assert_eq!(world.edit_as("s1").denial(), "");

    let briefing = world.start_session();
    assert_has(&briefing, &["1 Cart"]);
    assert!(!briefing.contains("unchecked"), "{briefing}");
}

#[test]
fn a_writer_that_waits_for_a_long_read_does_not_open_the_guard() {
    let world = World::set_up();
    world.task("s1", "create Cart --start").ok();
    let reader = Connection::open(world.repo.join(BOARD)).unwrap();
    reader
        .execute_batch("BEGIN; SELECT count(*) FROM sqlite_schema;")
        .unwrap();

    std::thread::scope(|scope| {
        let writer = scope.spawn(|| world.workban("task comment 1 Waits").run());
        eventually(|| world.has(&format!("{BOARD}-journal")), &true);
        assert_guard_reads_the_board(&world);
        reader.execute_batch("COMMIT").unwrap();
        writer.join().unwrap();
    });
}

#[test]
fn a_writer_that_never_lets_go_does_not_open_the_guard() {
    let world = World::set_up();
    world.task("s1", "create Cart --start").ok();
    let writer = Connection::open(world.repo.join(BOARD)).unwrap();
    writer.busy_timeout(Duration::from_secs(30)).unwrap();
    writer
        .execute_batch("BEGIN EXCLUSIVE; UPDATE tasks SET title = 'Changed';")
        .unwrap();

    assert_guard_reads_the_board(&world);

    // The guard has left the writer's journal alone.
    writer.execute_batch("COMMIT").unwrap();
    assert_eq!(world.show(1)["title"], "Changed");
}

#[test]
fn a_large_call_gets_the_same_verdict_as_a_small_one() {
    let world = World::set_up();
    let padding = "x".repeat(200_000);
    let shell = |command: String| world.guard("s1", "Bash", &json!({ "command": command }));
    assert_eq!(shell(format!("echo {padding}")).denial(), "");
    assert_has(
        &shell(format!("echo {padding} > a.txt")).denial(),
        &["would change a.txt"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_does_not_open_the_guard() {
    let world = World::set_up();
    let capped = |command: &str| {
        let payload = world.guard("s1", "Bash", &json!({ "command": command }));
        let mut shell = world.program("sh");
        shell.args(["-c", "ulimit -d 20000 && exec \"$0\" hook guard", BINARY]);
        Call::new(shell).stdin(payload.input()).denial()
    };
    let large = format!("echo {} > a.txt", "x".repeat(6 << 20));
    let doubling = format!("x=12345678; {} echo $x > a.txt", "x=$x$x;".repeat(22));

    assert_eq!(capped("ls"), "");
    for command in [&large, &doubling] {
        assert_has(
            &capped(command),
            &["counts as a write", "no task In Progress"],
        );
    }

    world.task("s1", "create Cart --start").ok();
    assert_eq!(capped(&large), "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_file_of_gits_or_a_huge_config_aborts_no_hook() {
    let huge = |line: &str| line.repeat((12 << 20) / line.len());
    let capped = |world: &World, hook: &str, payload: Call| {
        let mut shell = world.program("sh");
        let script = format!("ulimit -v 524288 && exec \"$0\" hook {hook}");
        shell.args(["-c", &script, BINARY]);
        Call::new(shell).stdin(payload.input())
    };

    let world = World::set_up();
    world.edit(".git/config", |own| own + &huge("[a]\nb=c\n"));
    world.write(".gitignore", huge("a\n"));
    let removal = world.guard("s1", "Bash", &json!({"command": "rm README.md"}));
    let denial = capped(&world, "guard", removal).denial();
    assert_has(&denial, &["would change README.md"]);

    world.edit(CONFIG, |own| own + &huge("[[a]]\n"));
    let start = world.hook("session", "SessionStart", &json!({}));
    let briefing = capped(&world, "session", start).ok();
    assert_has(&briefing, &["over 512 KiB", "the guard is open"]);
}

#[test]
fn the_next_briefing_says_how_often_the_guard_was_open_and_why() {
    let world = World::set_up();
    let config = world.read(CONFIG);
    world.write(CONFIG, "project = ");
    assert_eq!(world.edit_as("s1").denial(), "");
    world.write(CONFIG, config);

    assert_eq!(world.workban("hook guard").stdin("{").ok(), "");

    world.write(BOARD, "not a database".repeat(100));
    assert_eq!(world.edit_as("s1").denial(), "");
    world.write(BOARD, "");

    assert_has(
        &world.start_session(),
        &["let 3 calls through unchecked", "not a database"],
    );
    assert!(!world.start_session().contains("unchecked"));
    assert_has(
        &world.doctor("guard-open"),
        &["warn: ", "let 3 calls through"],
    );
}
