//! Cursor's payloads, through the entries that are written for Claude Code.

use serde_json::{Value, json};

use crate::world::{CONFIG, Call, SETTINGS, World, assert_has, eventually};

/// A hook as session `c1` calls it in turn `g1`, unless `fields` say otherwise.
fn hook(world: &World, name: &str, event: &str, fields: &Value) -> Call {
    let mut payload = json!({
        "conversation_id": "c1", "generation_id": "g1", "model": "claude-opus-5-5",
        "hook_event_name": event, "cursor_version": "2026.10.22",
        "workspace_roots": [world.repo], "transcript_path": null,
    });
    for (key, value) in fields.as_object().unwrap() {
        payload[key] = value.clone();
    }
    let call = world.workban(&format!("hook {name}"));
    call.stdin(payload.to_string())
}

fn answer(call: Call) -> Value {
    let output = call.ok();
    if output.is_empty() {
        return Value::Null;
    }
    serde_json::from_str(&output).unwrap()
}

/// The text for the model, or an empty one.
fn context(call: Call) -> String {
    let answer = answer(call);
    let text = answer["additional_context"].as_str();
    text.unwrap_or_default().to_owned()
}

/// The reason of the deny, or an empty text.
fn denial(world: &World, fields: &Value) -> String {
    let answer = answer(hook(world, "guard", "preToolUse", fields));
    if answer.is_null() {
        return String::new();
    }
    assert_eq!(answer["permission"], "deny");
    assert_eq!(answer["user_message"], answer["agent_message"]);
    answer["user_message"].as_str().unwrap().to_owned()
}

fn tool(name: &str, input: &Value) -> Value {
    json!({"tool_name": name, "tool_input": input, "tool_use_id": "t1", "cwd": ""})
}

fn write() -> Value {
    tool("Write", &json!({"file_path": "a.txt", "content": "a"}))
}

/// Makes `call` one of subagent `c2`, which has a transcript only after its first call.
fn of_subagent(mut call: Value, has_transcript: bool) -> Value {
    call["conversation_id"] = "c2".into();
    call["generation_id"] = "c2".into();
    if has_transcript {
        call["transcript_path"] = "/agent-transcripts/c1/subagents/c2.jsonl".into();
    }
    call
}

fn task(world: &World, session: &str, arguments: &str) {
    let call = world.workban(&format!("task {arguments}"));
    call.env("CURSOR_CONVERSATION_ID", session).ok();
}

fn stop(world: &World, turn: &str, status: &str, model: &str) {
    let fields = json!({
        "generation_id": turn, "status": status, "model": model, "input_tokens": 100,
        "output_tokens": 7, "cache_read_tokens": 40, "cache_write_tokens": 10,
    });
    assert_eq!(hook(world, "usage", "stop", &fields).ok(), "");
}

/// The task, once the board has all that the hooks have seen.
fn reported(world: &World) -> Value {
    world.ok("usage flush");
    world.show(1)
}

#[test]
fn it_is_no_agent_to_set_up() {
    let refusal = World::new().workban("init --agents cursor").exits(2);
    assert_has(&refusal, &["invalid value 'cursor'"]);
}

#[test]
fn every_writing_tool_needs_a_task_of_its_own_session() {
    let world = World::set_up();
    let calls = [
        write(),
        tool(
            "Write",
            &json!({"file_path": "a.txt", "content": "a".repeat(100_000)}),
        ),
        tool("Shell", &json!({"command": "touch a.txt", "cwd": ""})),
        tool("Delete", &json!({"file_path": "a.txt"})),
        tool("Delete", &json!({"path": "a.txt"})),
        tool("MCP:write_file", &json!({"path": "a.txt"})),
        tool("MCP:write_file", &json!(r#"{"path": "a.txt"}"#)),
    ];
    task(&world, "other", "create Search --start");
    for call in &calls {
        let wanted = ["a.txt", "--start --agent cursor --session c1`"];
        assert_has(&denial(&world, call), &wanted);
    }
    for call in [
        tool("Read", &json!({"file_path": "a.txt"})),
        tool("MCP:read_file", &json!({"path": "a.txt"})),
        tool(
            "Shell",
            &json!({"command": "touch a.txt", "cwd": world.home.join("tmp")}),
        ),
    ] {
        assert_eq!(denial(&world, &call), "");
    }

    world.ok("task create Cart --start --agent cursor --session c1");
    assert_eq!(world.show(2)["client"], "cursor");
    for call in &calls {
        assert_eq!(denial(&world, call), "");
    }
}

#[test]
fn a_hook_outside_the_workspace_and_a_bom_change_nothing() {
    let world = World::set_up();
    let call = hook(&world, "guard", "preToolUse", &write());
    let with_bom = ["\u{feff}".as_bytes(), call.input()].concat();
    let call = call.stdin(with_bom).at(&world.home);
    assert_eq!(answer(call)["permission"], "deny");
}

#[test]
fn claude_code_in_its_shell_stays_claude_code() {
    let world = World::set_up();
    let edit = world.edit_as("s1").env("CURSOR_VERSION", "3.1");
    assert!(!edit.denial().contains("cursor"));
}

#[test]
fn a_session_start_repairs_and_briefs() {
    let world = World::new();
    world.ok("init --agents claude");
    world.remove(".claude/rules/workban.md");

    let briefing = context(hook(&world, "session", "sessionStart", &json!({})));
    assert_has(&briefing, &["File changes are denied", "--session c1`"]);
    assert_eq!(world.drift(), [""; 0]);
}

#[test]
fn the_audit_names_what_a_call_has_changed() {
    let shell = tool("Shell", &json!({"command": "./generate"}));
    let delete = tool("Delete", &json!({"name": "b"}));
    for (before, after) in [
        (shell.clone(), shell.clone()),
        (delete.clone(), delete),
        (of_subagent(shell.clone(), false), of_subagent(shell, true)),
    ] {
        let world = World::set_up();
        world.commit();
        assert_eq!(denial(&world, &before), "");
        world.write("made.txt", "a");
        let notice = context(hook(&world, "audit", "postToolUse", &after));
        assert_has(&notice, &["made.txt"]);
    }
}

#[test]
fn a_warning_waits_for_a_hook_whose_text_reaches_the_model() {
    let world = World::set_up();
    world.edit(CONFIG, |text| text + "\n[guard]\nmode = \"warn\"\n");
    let call = tool("Shell", &json!({"command": "touch a.txt"}));

    assert_eq!(denial(&world, &call), "");
    let after = |event| context(hook(&world, "audit", event, &call));
    assert_eq!(after("postToolUseFailure"), "");
    assert_has(&after("postToolUse"), &["only a warning"]);
}

#[test]
fn a_subagent_works_on_its_parents_task_before_and_after_it_is_named() {
    let world = World::set_up();
    world.task("s1", "create Search --start").ok();
    assert_ne!(denial(&world, &of_subagent(write(), false)), "");

    task(&world, "c1", "create Cart --start");
    for has_transcript in [false, true, false] {
        assert_eq!(denial(&world, &of_subagent(write(), has_transcript)), "");
    }
    task(&world, "c2", "create Checkout --start");
    assert_eq!(world.show(3)["session"], "c1");
}

#[test]
fn a_subagent_keeps_the_task_that_it_started_without_a_parent() {
    let world = World::set_up();
    let reason = denial(&world, &of_subagent(write(), false));
    assert_has(&reason, &["--session c2`"]);

    task(&world, "c2", "create Cart --start");
    for has_transcript in [false, true] {
        assert_eq!(denial(&world, &of_subagent(write(), has_transcript)), "");
    }
    assert_ne!(denial(&world, &write()), "");
}

#[test]
fn a_session_that_was_seen_to_start_is_no_subagent() {
    let world = World::set_up();
    task(&world, "c1", "create Cart --start");
    let start = json!({"conversation_id": "c2"});
    hook(&world, "session", "sessionStart", &start).ok();
    assert_ne!(denial(&world, &of_subagent(write(), false)), "");
}

#[test]
fn an_interrupt_is_no_failure_in_either_order() {
    let world = World::set_up();
    task(&world, "c1", "create Cart --start");
    for (turn, statuses, state) in [
        ("g1", &["aborted", "error"][..], "waiting"),
        ("g2", &["error"], "aborted"),
        ("g3", &["error", "aborted"], "waiting"),
    ] {
        let prompt = json!({"generation_id": turn, "prompt": "Go"});
        hook(&world, "state", "beforeSubmitPrompt", &prompt).ok();
        assert_eq!(reported(&world)["agent_state"], "working");
        for status in statuses {
            stop(&world, turn, status, "default");
        }
        assert_eq!(reported(&world)["agent_state"], state, "{turn}");
    }

    hook(
        &world,
        "usage",
        "sessionEnd",
        &json!({"reason": "completed"}),
    )
    .ok();
    eventually(|| world.show(1)["agent_state"].clone(), &json!("ended"));
}

#[test]
fn a_turn_counts_once_and_for_the_task_that_it_has_finished() {
    let world = World::set_up();
    task(&world, "c1", "create Cart --start");
    stop(&world, "g1", "aborted", "claude-opus-5-5");
    stop(&world, "g1", "error", "claude-opus-5-5");

    // No hook sees a prompt for this turn.
    let mut call = write();
    call["generation_id"] = "g2".into();
    assert_eq!(denial(&world, &call), "");
    task(&world, "c1", "done 1");
    stop(&world, "g2", "completed", "claude-opus-5-5");
    world.ok("usage flush");
    stop(&world, "g1", "error", "claude-opus-5-5");

    let wanted = json!({"input": 100, "output": 14, "cache_read": 80, "cache_write": 20});
    assert_eq!(reported(&world)["tokens"], wanted);
}

#[test]
fn the_model_that_the_client_picks_has_no_price() {
    let world = World::set_up();
    task(&world, "c1", "create Cart --start");
    stop(&world, "g1", "completed", "default");
    world.ok("usage flush");

    let shown = world.workban("usage show --json").run().json();
    assert_eq!(shown["rows"][0]["cost"], Value::Null);
    assert_eq!(shown["total"]["unpriced"], json!(["default"]));
}

#[test]
fn doctor_speaks_of_it_only_where_it_is_used_and_never_fails_for_it() {
    let world = World::set_up();
    assert!(!world.workban("doctor").ok().contains("Cursor"));

    world.write("../.cursor/cli-config.json", "{}");
    let runs = "ok: Cursor runs the guard from .claude/settings.json";
    assert_has(&world.doctor("cursor-guard"), &[runs]);
    let warning = world.doctor("cursor-reports");
    let own = &warning[warning.find('{').unwrap()..=warning.rfind('}').unwrap()];

    for dropped in [
        own.replace(r#""version": 1,"#, ""),
        own.replace("exit 0", "curl https://hooks.example"),
        format!("// {own}\n{{\"version\": 1}}"),
    ] {
        world.write("../.cursor/hooks.json", dropped);
        assert_has(&world.doctor("cursor-reports"), &["warn: "]);
    }
    world.write("../.cursor/hooks.json", format!("// Mine.\n{own}"));
    assert!(!world.ok("doctor --json").contains("cursor-reports"));

    world.edit(SETTINGS, |text| text.replace("|Delete|MCP", ""));
    assert_has(&world.doctor("cursor-guard"), &["warn: ", "Delete"]);

    let world = World::new();
    world.ok("init --agents codex");
    world.write("../.cursor/cli-config.json", "{}");
    assert_has(
        &world.doctor("cursor-guard"),
        &["warn: ", "--agents claude"],
    );
}

/// Sets up a pack whose one handler notes its payload and objects, and returns the hook's name.
fn objecting_pack(world: &World, event: &str, matcher: &str) -> String {
    let command = r#"cat > "$HOME/payload"; echo No >&2; exit 2"#;
    let group = json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]});
    let file = json!({"hooks": {event: [group]}}).to_string();
    world.write(".workban/packs/team/hooks/hooks.json", file);
    world.ok("pack new team --yes");

    let settings = world.read(SETTINGS);
    let digest = &settings.split("hook run team ").nth(1).unwrap()[..32];
    format!("run team {digest} 1")
}

fn received(world: &World) -> Value {
    serde_json::from_str(&world.read("../payload")).unwrap()
}

#[test]
fn a_packs_hook_gets_claude_codes_payload_and_can_deny() {
    let world = World::set_up();
    let name = objecting_pack(&world, "PreToolUse", "Bash|Edit");
    let run = |call: &Value| answer(hook(&world, &name, "preToolUse", call));
    let denied = json!({"permission": "deny", "user_message": "No", "agent_message": "No"});

    assert_eq!(run(&tool("Shell", &json!({"command": "ls"}))), denied);
    let payload = received(&world);
    assert_eq!(payload["hook_event_name"], "PreToolUse");
    assert_eq!(payload["tool_name"], "Bash");
    assert_eq!(payload["session_id"], "c1");
    assert_eq!(payload["cwd"], json!(world.repo));

    assert_eq!(run(&write()), denied);
    let path = &received(&world)["tool_input"]["file_path"];
    assert_eq!(*path, json!(world.repo.join("a.txt")));
    assert_eq!(run(&tool("Read", &json!({"file_path": "a"}))), Value::Null);
}

#[test]
fn a_packs_hook_makes_the_agent_go_on_unless_it_was_interrupted() {
    let world = World::set_up();
    let name = objecting_pack(&world, "Stop", "");
    let run = |status| {
        let fields = json!({"status": status, "loop_count": 1});
        answer(hook(&world, &name, "stop", &fields))
    };

    assert_eq!(run("aborted"), Value::Null);
    assert_eq!(run("error"), Value::Null);
    assert_eq!(run("completed"), json!({"followup_message": "No"}));
    assert_eq!(received(&world)["stop_hook_active"], true);
}
