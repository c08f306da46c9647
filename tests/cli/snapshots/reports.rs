//! `usage` and `state`, and the hooks that call them.

use serde_json::json;

use super::terminal::Terminal;
use crate::world::{CONFIG, World, assert_has, eventually};

const CLAUDE_TRANSCRIPT: &str = include_str!("../../data/claude/transcript.jsonl");
const CODEX_TRANSCRIPT: &str = include_str!("../../data/codex/rollout.jsonl");

#[test]
fn usage() {
    let world = World::set_up();
    world.write("../claude.jsonl", CLAUDE_TRANSCRIPT);
    world.write("../codex.jsonl", CODEX_TRANSCRIPT);
    let mut terminal = Terminal::new(&world);
    terminal.run("usage show");
    terminal.run("usage report --session s1 --transcript ../claude.jsonl");
    terminal.run("usage report --session s1 --transcript ../claude.jsonl");
    terminal.run("usage report --session c1 --agent codex --transcript ../codex.jsonl");

    // A response without a time counts for the task that runs when it is reported.
    terminal.call(world.task("s2", "create Cart --start"));
    let message = json!({"id": "a", "model": "m", "usage": {"input_tokens": 1200}});
    let response = json!({"type": "assistant", "message": message});
    world.write("../now.jsonl", format!("{response}\n"));
    terminal.run("usage report --session s2 --transcript ../now.jsonl");

    terminal.run("usage show");
    terminal.run("usage show --session c1");
    terminal.run("usage show --task 1 --json");
    terminal.run("usage show --since 2999-01-01");
    terminal.run("usage show --task 9");
    terminal.run("usage show --since yesterday");
    terminal.run("usage report --session s1 --transcript gone");
    terminal.run("usage report --transcript ../claude.jsonl");
    terminal.assert_snapshot("usage");
}

#[test]
fn prices() {
    let world = World::set_up();
    world.edit(CONFIG, |config| {
        config + "[prices.ours]\ninput = 3\noutput = 15\n"
    });
    let list = r#"{"nova-9": {"input_cost_per_token": 1e-06, "output_cost_per_token": 5e-06}}"#;

    let mut terminal = Terminal::new(&world);
    terminal.run("prices show claude-opus-5-5");
    terminal.run("prices show ours --json");
    terminal.run("prices show nova-9");
    for input in ["[", &list.replace("1e-06", "-1"), list, list] {
        terminal.call(world.workban("prices import").stdin(input));
    }
    terminal.assert_snapshot("prices");

    assert_has(&world.ok("prices show nova-9"), &["imported on 20"]);
    assert_has(
        &world.ok("prices show"),
        &["nova-9", "ours", "claude-opus-5-6"],
    );
}

#[test]
fn state() {
    let world = World::set_up();
    world.task("s1", "create Cart --start").ok();
    let mut terminal = Terminal::new(&world);
    terminal.run("state report needs-approval --session s1");
    terminal.run("task show 1");
    terminal.run("state report --session s1");
    terminal.run("state report working");

    for (hook, event, state) in [
        ("state", "UserPromptSubmit", "working"),
        ("usage", "Stop", "waiting"),
    ] {
        terminal.call(world.hook(hook, event, &json!({})));
        eventually(|| world.show(1)["agent_state"].clone(), &json!(state));
        terminal.run("task show 1");
    }
    terminal.assert_snapshot("state");
}
