//! Agent state and token usage on the local board.

use serde_json::{Value, json};

use crate::outbox::spend;
use crate::world::{CONFIG, World, assert_has, eventually};

pub const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");

/// The totals that `usage show` gives with `filter`: input, output, cache read and cache write.
pub fn tokens(world: &World, filter: &str) -> Value {
    let total = &world.workban("usage show --json").args(filter).run().json()["total"];
    json!([
        total["input"],
        total["output"],
        total["cache_read"],
        total["cache_write"]
    ])
}

#[test]
fn each_event_gives_its_state() {
    let world = World::set_up();
    world.task("s1", "create Cart --start").ok();
    for (hook, event, state) in [
        ("state", "UserPromptSubmit", "working"),
        ("state", "PermissionRequest", "needs-approval"),
        ("usage", "SubagentStop", "needs-approval"),
        ("guard", "PreToolUse", "working"),
        ("state", "Interrupt", "waiting"),
        ("state", "StopFailure", "aborted"),
        ("usage", "Stop", "waiting"),
        ("usage", "SessionEnd", "ended"),
    ] {
        assert_eq!(world.hook(hook, event, &json!({})).ok(), "");
        eventually(|| world.show(1)["agent_state"].clone(), &json!(state));
    }
    world.ok("state report needs-approval --session s1");
    assert_eq!(world.show(1)["agent_state"], "needs-approval");
}

#[test]
fn subagents_count_and_neither_a_repeat_nor_a_fork_counts_again() {
    let world = World::set_up();
    let transcript = format!("{DATA}/claude/transcript.jsonl");
    let total = json!([615, 150, 4500, 6560]);

    let fields = json!({"transcript_path": transcript});
    world.hook("usage", "Stop", &fields).ok();
    eventually(|| tokens(&world, "--session s1"), &total);

    let repeat = format!("usage report --session s1 --transcript '{transcript}'");
    assert_eq!(world.ok(&repeat), "Reported 0 responses\n");

    world.write("../fork.jsonl", std::fs::read(&transcript).unwrap());
    world.ok("usage report --session fork --transcript ../fork.jsonl");
    assert_eq!(tokens(&world, ""), total);

    let fields = json!({
        "session_id": "c1",
        "transcript_path": format!("{DATA}/codex/rollout.jsonl"),
        "agent_transcript_path": format!("{DATA}/codex/rollout-subagent.jsonl"),
    });
    world
        .hook("usage --agent codex", "SubagentStop", &fields)
        .ok();
    eventually(|| tokens(&world, "--session c1"), &json!([5000, 5, 0, 0]));
}

/// A transcript's line for a response with 1,200 input tokens.
fn response(id: &str, timestamp: &str) -> Value {
    let message = json!({"id": id, "model": "m", "usage": {"input_tokens": 1200}});
    json!({"type": "assistant", "timestamp": timestamp, "message": message})
}

#[test]
fn usage_is_shown_by_task_and_model() {
    let world = World::set_up();
    world.task("s1", "create Cart --start").ok();
    let before = response("before", "2020-01-01T00:00:00Z");
    let during = response("during", "2999-01-01T00:00:00Z");
    world.write("../t.jsonl", format!("{before}\n{during}\n"));
    world.ok("usage report --session s1 --transcript ../t.jsonl");
    let expected = "\
N  TASK       MODEL  INPUT  OUTPUT  CACHE READ  CACHE WRITE      COST
   (no task)  m      1,200       0           0            0  unpriced
1  Cart       m      1,200       0           0            0  unpriced
   Total             2,400       0           0            0  unpriced
The cost leaves out m, which has no price; run `workban prices import`, or set one under [prices] in the config
";
    assert_eq!(world.ok("usage show"), expected);
    for filter in [
        "--task #1",
        "--since 2020-01-02",
        "--since 2020-01-01T02:00+01:00",
    ] {
        assert_eq!(tokens(&world, filter), json!([1200, 0, 0, 0]), "{filter}");
    }
    assert_has(
        &world.workban("usage show --task 9").exits(2),
        &["no task 9"],
    );
    assert_has(
        &world.workban("usage show --since yesterday").exits(2),
        &["2026-12-01"],
    );
    assert_has(
        &world
            .workban("usage report --session s1 --transcript gone")
            .exits(2),
        &["cannot read", "gone"],
    );
}

#[test]
fn only_a_start_revives_a_session_and_draws_its_tokens() {
    let world = World::set_up();
    for command in ["create a --start", "create b --start", "start 1"] {
        world.task("s1", command).ok();
    }
    world.write(
        "../t.jsonl",
        json!({"type": "assistant", "message": {"id": "a", "usage": {"input_tokens": 7}}})
            .to_string(),
    );
    world.ok("usage report --session s1 --transcript ../t.jsonl");
    assert_eq!(tokens(&world, "--task 1"), json!([7, 0, 0, 0]));
    world.ok("state report ended --session s1");
    world.task("s1", "comment 1 Late").ok();
    assert_eq!(world.show(1)["agent_state"], "ended");
}

#[test]
fn the_cost_is_that_of_the_priced_models_and_the_others_are_named() {
    let world = World::set_up();
    world.edit(CONFIG, |text| {
        text + "[prices.m]\ninput = 2500\noutput = 1\n"
    });
    let mut lines = Vec::new();
    for model in ["m", "gpt-5.5", "other"] {
        let mut line = response(model, "2020-01-01T00:00:00Z");
        line["message"]["model"] = json!(model);
        lines.push(line.to_string());
    }
    world.write("../t.jsonl", lines.join("\n"));
    world.ok("usage report --session s1 --transcript ../t.jsonl");

    let shown = world.workban("usage show --json").run().json();
    let costs = [0, 1, 2].map(|row| shown["rows"][row]["cost"].as_f64());
    assert_eq!(costs, [Some(0.006), Some(3.0), None]);
    assert_eq!(shown["total"]["cost"], 3.006);
    assert_eq!(shown["total"]["unpriced"], json!(["other"]));
    assert_has(
        &world.ok("usage show"),
        &["<$0.01", "$3.00", "$3.01", "leaves out other"],
    );
}

#[test]
fn lists_the_briefing_and_a_refused_start_say_how_long_a_session_has_been_silent() {
    let world = World::set_up();
    world.task("s2", "create Cart --start").ok();
    world.ok("state report working --session s2");
    assert_eq!(world.show(1)["silent"], false);

    let board = rusqlite::Connection::open(world.repo.join(".git/workban/board.sqlite")).unwrap();
    let twenty_minutes_pass = "UPDATE sessions SET since = 0, heard_at = heard_at - 1200000";
    board.execute_batch(twenty_minutes_pass).unwrap();

    let task = world.show(1);
    assert_eq!(task["silent"], true);
    assert_eq!(task["agent_state"], "working");
    for output in [
        world.ok("task list"),
        world.ok("task show 1"),
        world.start_session(),
        world.task("s1", "start 1").exits(1),
    ] {
        assert_has(&output, &["silent for 20 min"]);
    }
}

#[test]
fn a_turn_with_its_tokens_and_its_commit_belongs_to_its_task() {
    let world = World::set_up();
    world.commit();
    world.hook("state", "UserPromptSubmit", &json!({})).ok();
    world.hook("usage", "Stop", &spend(&world, "s1", 1)).ok();

    world.hook("state", "UserPromptSubmit", &json!({})).ok();
    spend(&world, "s1", 10);
    let notice = json!({"prompt": "<task-notification>"});
    world.hook("state", "UserPromptSubmit", &notice).ok();
    world.task("s1", "create Cart --start").ok();
    spend(&world, "s1", 100);
    world.task("s1", "move 1 testing").ok();
    let commit = json!({"command": "git commit --allow-empty -m Work"});
    assert_eq!(world.guard("s1", "Bash", &commit).denial(), "");
    world.commit();
    world.hook("usage", "Stop", &spend(&world, "s1", 1000)).ok();

    let head = world.git("rev-parse HEAD");
    eventually(|| world.show(1)["commits"].clone(), &json!([head.trim()]));
    // The worker of an earlier hook may send the commit before the last tokens are written.
    eventually(|| tokens(&world, "--task 1"), &json!([1110, 0, 0, 0]));
    assert_eq!(tokens(&world, ""), json!([1111, 0, 0, 0]));
}

#[test]
fn commits_need_no_transcript() {
    let world = World::set_up();
    world.task("s1", "create Cart --start").ok();
    world.commit();
    world
        .hook("usage", "Stop", &json!({"transcript_path": null}))
        .ok();

    let head = world.git("rev-parse HEAD");
    eventually(|| world.show(1)["commits"].clone(), &json!([head.trim()]));
}
