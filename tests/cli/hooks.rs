//! What holds for every hook, and the session's briefing.

use serde_json::json;
use workban::module::Hook;

use crate::world::{World, assert_has};

#[test]
fn bad_input_leaves_every_hook_silent() {
    let world = World::set_up();
    let deeply_nested = b"[".repeat(100_000);
    let inputs: [&[u8]; 6] = [b"", b"{", b"[]", b"\xff\xfe", b"null", &deeply_nested];
    for hook in ["guard", "session", "usage", "state", "later --flag"] {
        for input in inputs {
            assert_eq!(world.workban("hook").args(hook).stdin(input).ok(), "");
        }
    }

    let huge = vec![b'x'; 41 << 20];
    assert_eq!(world.workban("hook guard").stdin(huge).ok(), "");

    let mistyped = json!({"session_id": 7, "cwd": [], "tool_name": "Bash", "tool_input": "rm a"});
    assert_eq!(world.hook("guard", "PreToolUse", &mistyped).ok(), "");
}

#[test]
fn outside_a_workban_repo_no_hook_says_or_writes_anything() {
    let world = World::new();
    let fields = json!({
        "tool_name": "Bash",
        "tool_input": {"command": "rm README.md"},
        "transcript_path": "README.md",
    });
    for hook in Hook::ALL {
        assert_eq!(world.hook(hook.name(), "Stop", &fields).ok(), "");
    }
    assert_eq!(world.ok("state report working --session s1"), "");

    for folder in [".git/workban", "../tmp/workban", "../.config"] {
        assert!(!world.has(folder), "{folder}");
    }
}

#[test]
fn after_clear_the_task_left_behind_is_offered() {
    let world = World::set_up();
    for (session, title) in [("old", "Cart"), ("alive", "Search"), ("s1", "Own")] {
        world.task(session, &format!("create {title} --start")).ok();
    }
    world.ok("task create Later");
    world
        .hook("usage", "SessionEnd", &json!({"session_id": "old"}))
        .ok();
    let expected = "\
workban project shop. Start a task before you change files, as .claude/rules/workban.md says.
Running in this session:
- 3 Own
Left in this work tree by a session that has ended; pick one up if you go on with it:
- 1 Cart: `workban task start 1`
Running for neighbours, which does not open the guard for you:
- 2 Search (dev, claude)
Backlog:
- 4 Later
";
    assert_eq!(world.start_session(), expected);
    assert_has(
        &world.edit_as("new").denial(),
        &["To pick it up, run `workban task start 1`"],
    );
}

#[test]
fn a_full_board_fits_and_long_held_tasks_show_once() {
    let world = World::set_up();
    for status in ["backlog", "in-progress", "on-hold"] {
        for _ in 0..12 {
            let create = format!("create {} --start --json", "ü".repeat(400));
            let task = world.task("s2", &create).run().json();
            let number = &task["number"];
            world.task("s2", &format!("move {number} {status}")).ok();
        }
    }
    assert!(!world.start_session().contains("three days"));

    // Three days pass. The board stores times in milliseconds.
    let board = rusqlite::Connection::open(world.repo.join(".git/workban/board.sqlite")).unwrap();
    let backdate = "UPDATE tasks SET status_since = status_since - 3 * 86400000";
    board.execute(backdate, []).unwrap();

    world.remove("AGENTS.md");
    let context = world
        .hook("session --agent codex", "SessionStart", &json!({}))
        .ok();
    assert_has(
        &context,
        &[
            "as AGENTS.md says",
            "Backlog:",
            "On Hold for three days",
            "and more: `workban task list --open --limit 20 --search WORDS --agent codex`",
            "repaired AGENTS.md",
        ],
    );
    assert!(context.len() < 4000);
    assert!(!world.start_session().contains("three days"));
}

#[test]
fn a_new_session_is_offered_the_task_that_waits_for_review_on_its_branch() {
    let world = World::set_up();
    world.task("earlier", "create Cart --start").ok();
    world.git("switch -q -c cart");
    world.task("earlier", "move 1 testing").ok();

    let offer = "`workban task start 1`";
    assert_has(&world.start_session(), &["1 Cart (Testing)", offer]);
    assert_has(&world.edit_as("s1").denial(), &["is Testing", offer]);

    world.git("switch -q -c tax");
    assert!(!world.edit_as("s1").denial().contains(offer));
}

#[test]
fn the_briefing_gives_the_gist_of_a_section_that_codex_does_not_reach() {
    let world = World::new();
    world.write("AGENTS.md", "- We use workban.\n".repeat(1815));
    world.ok("init --yes");

    let briefing = world.hook("session --agent codex", "SessionStart", &json!({}));
    assert_has(&briefing.ok(), &["File changes are denied", "task done"]);
}

#[test]
fn a_second_start_is_briefed_whatever_else_its_payload_repeats() {
    let world = World::set_up();
    let fields = json!({"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "a"});
    for _ in 0..2 {
        let briefing = world.hook("session", "SessionStart", &fields).ok();
        assert_has(&briefing, &["workban project shop"]);
    }
}
