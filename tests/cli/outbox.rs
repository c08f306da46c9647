//! No report is lost: to an outage, a new address, a killed client or worker, or a full disk.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::reports::{DATA, tokens};
use crate::web::{Running, StandIn, exchange, response};
use crate::world::{CONFIG, World, assert_has, eventually};

fn outbox_entries(world: &World) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(world.repo.join(".git/workban/outbox"));
    entries
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .collect()
}

/// Takes the worker's lock, as soon as no worker has it or is about to.
pub fn pose_as_the_worker(world: &World) -> File {
    let folder = world.repo.join(".git/workban/outbox");
    let folder = folder.join(format!(
        "user-{}",
        &workban::base::crypto::sha256("dev")[..16]
    ));
    fs::create_dir_all(&folder).unwrap();
    eventually(|| folder.join("due").exists(), &false);

    let lock = File::create(folder.join("worker.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

fn wait_for_the_worker(world: &World) {
    drop(pose_as_the_worker(world));
}

fn set_back(paths: impl IntoIterator<Item = PathBuf>, age: Duration) {
    for path in paths {
        let file = File::open(path).unwrap();
        file.set_modified((jiff::Timestamp::now() - age).try_into().unwrap())
            .unwrap();
    }
}

/// Makes all that is in the outbox a minute old.
pub fn let_time_pass(world: &World) {
    set_back(outbox_entries(world), Duration::from_mins(1));
}

/// Adds a response to the transcript of `session`, and returns the fields of a hook that names it.
pub fn spend(world: &World, session: &str, input: i64) -> Value {
    let message =
        json!({"id": format!("{session} {input}"), "model": "m", "usage": {"input_tokens": input}});
    // The board tells times apart by the millisecond.
    std::thread::sleep(Duration::from_millis(2));
    let line =
        json!({"type": "assistant", "timestamp": jiff::Timestamp::now(), "message": message});
    std::thread::sleep(Duration::from_millis(2));

    let path = world.home.join(format!("{session}.jsonl"));
    let earlier = fs::read_to_string(&path).unwrap_or_default();
    fs::write(&path, format!("{earlier}{line}\n")).unwrap();
    json!({"session_id": session, "transcript_path": path})
}

fn input_of_task(world: &World, number: i64) -> Value {
    world.show(number)["tokens"]["input"].clone()
}

/// A team's repo, whose server is behind a gateway that can fail.
struct Outage {
    world: World,
    is_down: Arc<AtomicBool>,
    gateway: StandIn,
    server: Running,
}

impl Outage {
    /// Session `s1` starts a task, commits, and ends while the server is down. `s2` is working.
    fn with_an_ended_session() -> Self {
        let world = World::new();
        let server = Running::serve(&world, "127.0.0.1:0");
        let is_down = Arc::new(AtomicBool::new(false));

        let (address, fails) = (server.address().to_owned(), Arc::clone(&is_down));
        let gateway = StandIn::start(move |request| {
            if fails.load(Ordering::SeqCst) {
                return response("500 Internal Server Error", "");
            }
            exchange(&address, &request.replacen("HTTP/1.1", "HTTP/1.0", 1)).into_bytes()
        });

        let token = world.token("dev");
        let login = world.workban("login --token-stdin").args(&gateway.url);
        login.stdin(token).ok();
        world.workban("init --yes --server").args(&gateway.url).ok();
        world.task("s1", "create Cart --start").ok();
        let other_session = json!({"session_id": "s2"});
        world.hook("guard", "PreToolUse", &other_session).ok();
        wait_for_the_worker(&world);
        world.commit();

        is_down.store(true, Ordering::SeqCst);
        let transcript = fs::read(format!("{DATA}/claude/transcript.jsonl")).unwrap();
        world.write("../t.jsonl", transcript);
        world.workban("state report ended --session s1").exits(2);
        let report = world.workban("usage report --session s1 --transcript ../t.jsonl");
        assert_has(&report.exits(2), &["500", "are kept"]);
        world.remove("../t.jsonl");

        Self {
            world,
            is_down,
            gateway,
            server,
        }
    }

    fn end(&self) {
        self.is_down.store(false, Ordering::SeqCst);
    }

    fn assert_everything_arrives(&self) {
        let world = &self.world;
        let head = world.git("rev-parse HEAD");
        eventually(|| world.show(1)["commits"].clone(), &json!([head.trim()]));
        assert_eq!(tokens(world, "--session s1"), json!([615, 150, 4500, 6560]));
        assert_eq!(world.show(1)["agent_state"], "ended");
    }
}

#[test]
fn any_hook_of_another_session_sends_what_an_ended_one_has_left() {
    for (hook, event) in [
        ("session", "SessionStart"),
        ("guard", "PreToolUse"),
        ("state", "UserPromptSubmit"),
        ("usage", "Stop"),
    ] {
        let outage = Outage::with_an_ended_session();
        outage.end();
        let other_session = json!({"session_id": "s2"});
        outage.world.hook(hook, event, &other_session).ok();
        outage.assert_everything_arrives();
    }
}

#[test]
fn tool_calls_during_an_outage_start_one_process_and_a_person_can_send_the_rest() {
    let outage = Outage::with_an_ended_session();
    let world = &outage.world;
    for _ in 0..5 {
        let call = world.hook("guard", "PreToolUse", &json!({"session_id": "s2"}));
        call.env("WORKBAN_LOG", "debug").ok();
    }
    let log = world.read(".git/workban/workban.log");
    assert_eq!(log.matches("in the background").count(), 1, "{log}");

    eventually(|| world.doctor("background").contains("500"), &true);
    wait_for_the_worker(world);
    // The state and the tokens of one session, and the commit as each session has seen it.
    assert_has(&world.doctor("outbox"), &["4 reports", "usage flush"]);

    outage.end();
    assert_eq!(world.ok("usage flush"), "Sent 4 reports\n");
    outage.assert_everything_arrives();
}

#[test]
fn a_report_that_is_given_up_shows_in_the_next_briefing_and_in_doctor() {
    let outage = Outage::with_an_ended_session();
    let world = &outage.world;
    for entry in walkdir::WalkDir::new(world.repo.join(".git/workban/outbox")) {
        let path = entry.unwrap().into_path();
        if path.extension() == Some("json".as_ref()) {
            fs::write(path, "{").unwrap();
        }
    }

    outage.end();
    world.ok("usage flush");
    assert_has(&world.start_session(), &["gave up 3 reports", "damaged"]);
    assert_has(&world.doctor("dropped-reports"), &["warn", "3 reports"]);
}

#[test]
fn reports_follow_their_project_to_a_new_address() {
    let outage = Outage::with_an_ended_session();
    let Outage {
        world,
        gateway,
        server,
        ..
    } = &outage;

    world.edit(CONFIG, |config| config.replace(&gateway.url, &server.url));
    let token = world.token("dev");
    world.workban("login --token-stdin").stdin(token).ok();
    assert_has(&world.doctor("outbox"), &["3 reports"]);

    world.start_session();
    outage.assert_everything_arrives();
}

#[test]
fn reports_do_not_go_to_another_project() {
    let outage = Outage::with_an_ended_session();
    let world = &outage.world;
    let config = world.read(CONFIG);
    outage.end();

    world.write(CONFIG, config.replace("\"shop\"", "\"site\""));
    world.ok("usage flush");
    assert_eq!(tokens(world, ""), json!([0, 0, 0, 0]));

    world.write(CONFIG, config);
    outage.assert_everything_arrives();
}

#[test]
fn an_old_report_gets_a_last_try() {
    for is_back in [true, false] {
        let outage = Outage::with_an_ended_session();
        let world = &outage.world;
        set_back(outbox_entries(world), Duration::from_hours(31 * 24));

        if is_back {
            outage.end();
            world.ok("usage flush");
            outage.assert_everything_arrives();
        } else {
            world.workban("usage flush").exits(2);
            assert_has(&world.doctor("dropped-reports"), &["3 reports", "30 days"]);
        }
    }
}

#[test]
fn what_finds_no_room_in_the_outbox_stays_in_the_transcript() {
    let outage = Outage::with_an_ended_session();
    let world = &outage.world;
    let mut reports = outbox_entries(world);
    reports.retain(|path| path.extension() == Some("json".as_ref()));
    for path in reports {
        let mut padded = fs::read(&path).unwrap();
        padded.resize(6 << 20, b' ');
        fs::write(path, padded).unwrap();
    }

    world
        .hook("usage", "SessionEnd", &spend(world, "s3", 70))
        .ok();
    wait_for_the_worker(world);
    assert_has(&world.doctor("outbox"), &["the last tokens of 1 session"]);

    outage.end();
    world.ok("usage flush");
    assert_eq!(tokens(world, "--session s3"), json!([70, 0, 0, 0]));
    assert!(!world.has(".git/workban/dropped.log"));
}

#[test]
fn the_outbox_of_0_2_0_is_sent() {
    let world = World::set_up();
    world.task("s1", "create Cart --start").ok();
    let at = jiff::Timestamp::now();
    let spend = json!({
        "id": "r", "model": "m", "at": at, "input": 7, "output": 0, "cache_read": 0, "cache_write": 0,
    });
    let usage = json!({"session": "s1", "spends": [spend], "commit_log": null, "sent_at": null});
    let state = json!({"session": "s1", "state": "ended", "at": at, "sent_at": null});

    // The first folder is the local board's, and the second that of an address which is gone.
    let outbox = ".git/workban/outbox";
    world.write(
        &format!("{outbox}/e3b0c44298fc1c14/usage-1-a.json"),
        json!({"usage": usage}).to_string(),
    );
    world.write(
        &format!("{outbox}/0123456789abcdef/state-a.json"),
        json!({"state": state}).to_string(),
    );
    assert_has(&world.doctor("outbox"), &["2 reports"]);

    assert_eq!(world.ok("usage flush"), "Sent 2 reports\n");
    assert_eq!(input_of_task(&world, 1), 7);
    assert_eq!(world.show(1)["agent_state"], "ended");
}

#[test]
fn the_tokens_of_a_killed_client_are_read_by_any_later_hook() {
    for (hook, event, session) in [
        ("session", "SessionStart", "s1"),
        ("session", "SessionStart", "s2"),
        ("state", "UserPromptSubmit", "s2"),
        ("guard", "PreToolUse", "s2"),
    ] {
        let world = World::set_up();
        world
            .hook("state", "UserPromptSubmit", &spend(&world, "s1", 1))
            .ok();
        wait_for_the_worker(&world);
        spend(&world, "s1", 20);
        world.task("s1", "create Cart --start").ok();
        spend(&world, "s1", 300);

        let later = json!({"session_id": session, "source": "resume"});
        world.hook(hook, event, &later).ok();
        eventually(|| input_of_task(&world, 1), &json!(320));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn no_token_is_lost_to_a_kill_or_a_full_disk_at_any_point_of_the_last_stop() {
    // The hook and the worker that it starts each make fewer changes to files than this.
    const CHANGES: i64 = 30;

    for kind in ["KILL", "ENOSPC"] {
        let world = World::set_up();
        for at in 1..=CHANGES {
            let session = format!("s{at}");
            world
                .hook("state", "UserPromptSubmit", &spend(&world, &session, 1))
                .ok();
            world.ok("usage flush");

            let stop = world.hook("usage", "Stop", &spend(&world, &session, 10));
            crate::faults::failing(stop, ".git/workban", at.try_into().unwrap(), kind).run();
            world.ok("usage flush");
            assert_eq!(
                tokens(&world, ""),
                json!([11 * at, 0, 0, 0]),
                "{kind} at {at}"
            );
        }
    }
}

#[test]
fn a_session_is_closed_once_it_is_long_over_and_opened_by_its_next_hook() {
    let world = World::set_up();
    let open_sessions = || {
        let entries = outbox_entries(&world).into_iter();
        entries
            .filter(|path| path.parent().unwrap().ends_with("open"))
            .count()
    };
    world
        .hook("usage", "SessionEnd", &spend(&world, "s1", 1))
        .ok();
    wait_for_the_worker(&world);
    assert_eq!(open_sessions(), 1);

    let notes = fs::read_dir(world.repo.join(".git/workban/sessions")).unwrap();
    set_back(
        notes.map(|entry| entry.unwrap().path()),
        Duration::from_hours(1),
    );
    world.ok("usage flush");
    assert_eq!(open_sessions(), 0);

    world.hook("usage", "Stop", &spend(&world, "s1", 20)).ok();
    eventually(|| tokens(&world, ""), &json!([21, 0, 0, 0]));
}

#[test]
fn many_sessions_start_no_worker_beside_the_one_that_runs() {
    const SESSIONS: i64 = 20;

    let world = World::set_up();
    let worker = pose_as_the_worker(&world);
    for number in 0..SESSIONS {
        let stop = world.hook("usage", "Stop", &spend(&world, &format!("s{number}"), 1));
        stop.env("WORKBAN_LOG", "debug").ok();
    }
    assert!(
        !world
            .read(".git/workban/workban.log")
            .contains("in the background")
    );

    drop(worker);
    world.ok("usage flush");
    assert_eq!(tokens(&world, ""), json!([SESSIONS, 0, 0, 0]));
}

#[test]
fn each_user_of_a_clone_reports_only_their_own_sessions() {
    let world = World::set_up();
    let worker = pose_as_the_worker(&world);
    world.hook("usage", "Stop", &spend(&world, "s1", 1)).ok();
    world.workban("usage flush").env("USER", "ada").ok();
    assert_eq!(tokens(&world, ""), json!([0, 0, 0, 0]));

    drop(worker);
    world.ok("usage flush");
    assert_has(&world.ok("export"), &[r#""cache_write":0,"user":"dev""#]);
}

#[test]
fn a_transcript_that_cannot_be_read_is_named_and_holds_up_no_other() {
    let world = World::set_up();
    let worker = pose_as_the_worker(&world);
    world.write("../binary.jsonl", b"\x89PNG\r\n\x1a\n\0\0\n");
    let unreadable = json!({"transcript_path": world.home.join("binary.jsonl")});
    world.hook("usage", "Stop", &unreadable).ok();
    world.hook("usage", "Stop", &spend(&world, "s2", 7)).ok();
    drop(worker);

    assert_has(&world.workban("usage flush").exits(2), &["binary.jsonl"]);
    assert_eq!(tokens(&world, ""), json!([7, 0, 0, 0]));
}
