//! After which calls, and for which sessions, the audit looks.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use super::{
    NOTES, NOTHING, after, age_files, audited, audited_as, before, call_of, opaque, sh, shop,
    text_of,
};
use crate::world::{World, assert_has, eventually};

fn note_count(world: &World) -> usize {
    fs::read_dir(world.repo.join(NOTES)).map_or(0, Iterator::count)
}

#[test]
fn a_call_that_the_guard_understands_or_denies_leaves_no_note() {
    let world = shop();
    assert_eq!(
        audited_as(&world, &call_of("a", "git status"), "touch a"),
        NOTHING
    );

    let denied = world.hook("guard", "PreToolUse", &call_of("b", "shopctl > b"));
    assert_ne!(denied.denial(), "");
    let off = world.hook("guard", "PreToolUse", &opaque("c"));
    assert_eq!(off.env("WORKBAN_GUARD", "off").ok(), "");
    assert!(!world.has(NOTES));
}

#[test]
fn a_failed_start_an_mcp_tool_and_a_call_without_an_id_are_audited() {
    let world = shop();
    let failed_start = call_of("a", "workban task start 99; echo x > a");
    assert_eq!(audited_as(&world, &failed_start, "touch a"), ["a"]);

    let mcp = json!({"tool_name": "mcp__shop__generate", "tool_input": {}, "tool_use_id": "b"});
    assert_eq!(audited_as(&world, &mcp, "touch b"), ["b"]);

    let without_id = |command| json!({"tool_name": "Bash", "tool_input": {"command": command}});
    // The user refuses this call, so its note stays behind.
    before(&world, &without_id("shopctl generate"));
    assert_eq!(audited_as(&world, &without_id("ls"), "touch c"), NOTHING);
    assert_eq!(
        audited_as(&world, &without_id("shopctl generate"), "touch d"),
        ["d"]
    );
    assert_eq!(note_count(&world), 0);
}

#[test]
fn a_session_whose_task_runs_during_the_call_is_not_audited() {
    let world = shop();
    let task = "CLAUDE_CODE_SESSION_ID=s1 workban task";
    for effect in [
        format!("{task} create Cart --start; touch a"),
        "touch b".to_owned(),
        format!("touch c; {task} move 1 testing"),
    ] {
        assert_eq!(audited(&world, &effect), NOTHING, "{effect}");
    }
    assert_eq!(audited(&world, "touch d"), ["d"]);
}

#[test]
fn a_neighbour_silences_the_audit_until_it_ends() {
    let world = shop();
    world.task("s2", "create Cart --start").ok();
    assert_eq!(audited(&world, "touch a"), NOTHING);

    let neighbour = json!({"session_id": "s2"});
    world.hook("usage", "SessionEnd", &neighbour).ok();
    assert_eq!(audited(&world, "touch b"), ["b"]);
}

#[test]
fn a_silent_neighbour_does_not_silence_the_audit() {
    for state in ["working", "waiting", "needs-approval"] {
        assert_only_a_recent_sign_of_life_counts(state);
    }
}

fn assert_only_a_recent_sign_of_life_counts(state: &str) {
    const HOUR: Duration = Duration::from_hours(1);

    let world = shop();
    world.task("s2", "create Cart --start").ok();
    world.ok(&format!("state report {state} --session s2"));
    eventually(|| world.show(1)["agent_state"].clone(), &json!(state));
    let board = rusqlite::Connection::open(world.repo.join(".git/workban/board.sqlite")).unwrap();
    let sql = "UPDATE tasks SET status_since = 0; UPDATE sessions SET since = 0";
    board.execute_batch(sql).unwrap();
    assert_eq!(audited(&world, "touch a"), NOTHING);

    age_files(&world, ".git/workban/sessions", HOUR);
    assert_eq!(audited(&world, "touch b"), ["b"]);

    // Without a note in this clone, the board decides.
    fs::remove_dir_all(world.repo.join(".git/workban/sessions")).unwrap();
    assert_eq!(audited(&world, "touch c"), NOTHING);
    board
        .execute_batch("UPDATE sessions SET heard_at = 0")
        .unwrap();
    assert_eq!(audited(&world, "touch d"), ["d"]);
}

#[test]
fn what_is_saved_while_a_call_waits_for_approval_is_not_named() {
    let world = shop();
    let mut call = opaque("call");
    before(&world, &call);
    sh(&world, "touch saved");

    // By its note, the call was announced long ago, and the file was saved right then.
    for entry in fs::read_dir(world.repo.join(NOTES)).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none() {
            let mut note: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            note["at"] = "2020-01-01T00:00:00Z".into();
            fs::write(path, note.to_string()).unwrap();
        }
    }
    call["duration_ms"] = 50.into();
    assert_eq!(after(&world, &call), "");
}

#[test]
fn an_agent_outside_its_repo_is_told_where_to_start_the_task() {
    let world = shop();
    let mut call = opaque("call");
    call["cwd"] = json!(world.home);
    before(&world, &call);
    sh(&world, "touch a");

    let output = world.hook("audit", "PostToolUse", &call).ok();
    let root = world.repo.display().to_string();
    assert_has(&text_of(&output, "PostToolUse"), &[r#""a""#, &root]);
}

#[test]
fn a_session_start_prunes_the_notes_that_were_never_taken() {
    let world = shop();
    before(&world, &opaque("old"));
    age_files(&world, NOTES, Duration::from_hours(25));
    let per_call = note_count(&world);
    before(&world, &opaque("recent"));

    world.start_session();
    assert_eq!(note_count(&world), per_call);
    after(&world, &opaque("recent"));
    assert_eq!(note_count(&world), 0);
}

#[test]
fn calls_that_are_never_audited_pin_only_a_few_indexes_and_not_for_long() {
    let world = shop();
    let pinned = || {
        fs::read_dir(world.repo.join(".git/workban/indexes"))
            .unwrap()
            .count()
    };
    for number in 0..20 {
        before(&world, &opaque(&format!("refused-{number}")));
    }
    assert_eq!(pinned(), 16);

    age_files(&world, NOTES, Duration::from_hours(2));
    world.start_session();
    assert_eq!(pinned(), 0);
}
