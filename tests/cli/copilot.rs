//! Copilot CLI's hook file, and its payloads from that file and from Claude Code's settings.

use serde_json::{Value, json};

use crate::world::{Call, World, assert_has, eventually};

const HOOKS: &str = ".github/hooks/workban.json";
const START: &str = "task create Cart --start --agent copilot";

fn set_up() -> World {
    let world = World::new();
    world.ok("init --agents copilot");
    world
}

/// A hook of Copilot's own file, as session `s1` calls it unless `fields` say otherwise.
fn own_hook(world: &World, name: &str, fields: &Value) -> Call {
    let mut payload = json!({"sessionId": "s1", "timestamp": 1, "cwd": world.repo});
    for (key, value) in fields.as_object().unwrap() {
        payload[key] = value.clone();
    }
    let call = world.workban(&format!("hook {name} --agent copilot"));
    call.stdin(payload.to_string())
}

/// The reason of the deny, or an empty text.
fn denial(world: &World, fields: &Value) -> String {
    let output = own_hook(world, "guard", fields).ok();
    if output.is_empty() {
        return output;
    }
    let answer: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(answer["permissionDecision"], "deny");
    answer["permissionDecisionReason"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn start_task(world: &World) {
    let start = world.workban(START);
    start.env("COPILOT_AGENT_SESSION_ID", "s1").ok();
}

#[test]
fn a_plain_init_leaves_it_out() {
    let world = World::set_up();
    assert!(!world.has(".github"));
    assert!(!world.ok("init").contains("lacks"));
}

#[test]
fn layout_and_spelling_of_the_hook_file_are_no_drift() {
    let world = set_up();
    world.edit(HOOKS, |text| {
        let text = text.replace("\"bash\": \"workban", "\"bash\": \"mise exec -- workban");
        text.replace("  ", "\t").replace('\n', "\r\n")
    });
    let respelled = world.read(HOOKS);
    world.ok("check");

    for damage in [
        ("\"timeoutSec\": 10", "\"timeoutSec\": 1"),
        ("; exit 0", ""),
        ("{", "\u{feff}{"),
    ] {
        world.write(HOOKS, respelled.replacen(damage.0, damage.1, 1));
        assert_eq!(world.drift(), ["copilot-hooks edited"], "{damage:?}");
        world.ok("sync");
        assert_eq!(world.read(HOOKS), respelled, "{damage:?}");
    }

    world.write(HOOKS, format!("// ours\n{respelled}"));
    assert_eq!(world.drift(), ["copilot-hooks blocked"]);
}

#[test]
fn the_users_hooks_follow_copilot_home() {
    let world = World::new();
    let init = world.workban("init --global --agents copilot");
    init.env("COPILOT_HOME", world.home.join("moved")).ok();
    assert!(world.has("../moved/hooks/workban.json") && !world.has("../.copilot"));
}

#[test]
fn every_writing_tool_needs_a_task() {
    let world = set_up();
    let calls = [
        json!({"toolName": "create", "toolArgs": {"path": "a.txt"}}),
        json!({"toolName": "bash", "toolArgs": {"command": "touch a.txt"}}),
        json!({"toolName": "powershell", "toolArgs": {"command": "Set-Content a.txt x"}}),
        json!({"toolName": "apply_patch", "toolArgs": "*** Add File: a.txt\n+x\n"}),
        json!({"toolName": "my-files-write_file", "toolArgs": {"path": "a.txt"}}),
    ];
    for call in &calls {
        assert_has(&denial(&world, call), &["a.txt", "--start --agent copilot"]);
    }
    let read = json!({"toolName": "my-files-read_file", "toolArgs": {"path": "a.txt"}});
    assert_eq!(denial(&world, &read), "");

    start_task(&world);
    for call in &calls {
        assert_eq!(denial(&world, call), "");
    }
}

#[test]
fn nested_subagents_count_as_their_session() {
    let world = set_up();
    let outer = json!({"sessionId": "a", "agentId": "a", "parentAgentId": "s1", "prompt": "Go"});
    own_hook(&world, "state", &outer).ok();
    let inner = json!({
        "sessionId": "b", "agentId": "b", "parentAgentId": "a",
        "toolName": "create", "toolArgs": {"path": "a.txt"},
    });

    assert_has(&denial(&world, &inner), &["--agent copilot --session s1`"]);
    start_task(&world);
    assert_eq!(denial(&world, &inner), "");
}

#[test]
fn the_end_of_a_session_reports_the_transcript_that_it_does_not_name() {
    let world = set_up();
    start_task(&world);
    let usage = json!({"model": "m", "apiCallId": "1", "inputTokens": 9, "outputTokens": 7});
    let line = json!({"type": "session.usage_record", "data": {"usage": usage}});
    world.write(
        "../.copilot/session-state/s1/events.jsonl",
        format!("{line}\n"),
    );

    own_hook(
        &world,
        "state",
        &json!({"notification_type": "permission_prompt"}),
    )
    .ok();
    eventually(
        || world.show(1)["agent_state"].clone(),
        &json!("needs-approval"),
    );

    own_hook(&world, "usage", &json!({"reason": "complete"})).ok();
    eventually(|| world.show(1)["tokens"]["output"].clone(), &json!(7));
    eventually(|| world.show(1)["agent_state"].clone(), &json!("ended"));
}

#[test]
fn a_transcript_that_is_created_only_after_the_last_hook_is_reported() {
    let world = set_up();
    start_task(&world);
    own_hook(&world, "usage", &json!({"reason": "complete"})).ok();

    let usage = json!({"model": "m", "apiCallId": "1", "outputTokens": 7});
    let line = json!({"type": "session.usage_record", "data": {"usage": usage}});
    world.write(
        "../.copilot/session-state/s1/events.jsonl",
        format!("{line}\n"),
    );
    eventually(|| world.show(1)["tokens"]["output"].clone(), &json!(7));
}

#[test]
fn it_is_guarded_and_briefed_through_claude_codes_hooks() {
    let world = World::set_up();
    let via_claude = |hook, event, mut fields: Value| {
        fields["timestamp"] = json!("2026-12-25T14:56:38.491Z");
        world.hook(hook, event, &fields).env("COPILOT_CLI", "1")
    };

    let briefing = via_claude("session", "SessionStart", json!({"source": "new"})).ok();
    let briefing: Value = serde_json::from_str(&briefing).unwrap();
    assert_has(
        briefing["additionalContext"].as_str().unwrap(),
        &["workban project"],
    );

    let large = "x".repeat(100_000);
    for (tool, input) in [
        ("Write", json!({"path": "a.txt"})),
        ("Edit", json!("*** Add File: a.txt\n+x\n")),
    ] {
        for padding in ["", &large] {
            let fields = json!({"tool_name": tool, "tool_input": input, "zzz": padding});
            let denial = via_claude("guard", "PreToolUse", fields).denial();
            assert_has(&denial, &["a.txt", "--start --agent copilot"]);
        }
    }
}

#[test]
fn claude_code_in_copilots_shell_is_still_claude_code() {
    let world = World::set_up();
    let in_shell = |call: Call| {
        let call = call
            .env("COPILOT_CLI", "1")
            .env("COPILOT_AGENT_SESSION_ID", "outer");
        call.env("CLAUDE_CODE_SESSION_ID", "s1")
    };

    assert_has(&in_shell(world.edit_as("s1")).denial(), &["--start`"]);
    in_shell(world.workban("task create Cart --start")).ok();
    assert_eq!(in_shell(world.edit_as("s1")).denial(), "");
}

#[test]
fn several_sets_of_hooks_give_one_briefing_and_one_audit() {
    let world = World::set_up();
    world.ok("init --agents copilot");
    world.ok("init --global --agents copilot");
    trust(&world);
    let count_answers = |hook, fields: &Value| {
        let answers = [(); 3].map(|()| own_hook(&world, hook, fields).ok());
        answers.concat().matches("additionalContext").count()
    };

    assert_eq!(count_answers("session", &json!({"source": "new"})), 1);

    for (tool, file) in [("bash", "a.txt"), ("my-server-generate", "b.txt")] {
        let mut call = json!({"toolName": tool, "toolArgs": {"command": "generate"}});
        assert_eq!(denial(&world, &call), "");
        world.write(file, "x");
        call["toolResult"] = json!({"resultType": "success"});
        assert_eq!(count_answers("audit", &call), 1, "{tool}");
    }
}

#[test]
fn the_time_of_a_start_tells_its_copies_from_another_start() {
    // No file says that the folder is trusted, as when a flag does.
    let world = World::set_up();
    world.ok("init --agents copilot");
    let own = |time: i64| {
        let fields = json!({"source": "resume", "timestamp": time});
        own_hook(&world, "session", &fields).ok()
    };
    let via_claude = |time: &str| {
        let fields = json!({"source": "resume", "timestamp": time});
        let call = world.hook("session", "SessionStart", &fields);
        call.env("COPILOT_CLI", "1").ok()
    };

    assert_has(&own(1_798_210_597_709), &["workban project"]);
    assert_eq!(via_claude("2026-12-25T14:56:37.709Z"), "");
    assert_has(
        &via_claude("2026-12-25T14:56:38.000Z"),
        &["workban project"],
    );
    assert_eq!(own(1_798_210_598_000), "");
}

fn trust(world: &World) {
    let config = json!({"trustedFolders": [world.home]});
    world.write(
        "../.copilot/config.json",
        format!("// Managed by the client.\n{config}"),
    );
}

#[test]
fn the_verdict_follows_trust_and_settings() {
    let world = set_up();
    world.write("../.copilot/config.json", "{}");
    assert_has(&world.doctor("copilot-guard"), &["fail", "does not trust"]);

    trust(&world);
    assert_has(&world.doctor("copilot-guard"), &["ok:", HOOKS]);

    world.edit(HOOKS, |text| text.replace("|create|", "|creat|"));
    assert_has(
        &world.doctor("copilot-guard"),
        &["fail", "does not name create"],
    );

    world.ok("init --global --agents copilot");
    assert_has(&world.doctor("copilot-guard"), &["ok:", "~/.copilot/hooks"]);

    world.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_has(
        &world.doctor("copilot-guard"),
        &["fail", ".claude/settings.json"],
    );

    world.write(
        ".github/copilot/settings.json",
        r#"{"disableAllHooks": false}"#,
    );
    assert_has(&world.doctor("copilot-guard"), &["ok:"]);
}
