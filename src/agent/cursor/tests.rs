use std::path::Path;

use serde_json::{Value, json};

use super::selection::covers;
use super::*;
use crate::agent::event::{Action, EventKind, Identity};

fn decode(fields: &Value) -> Event {
    let mut payload = json!({
        "conversation_id": "c1", "generation_id": "g1", "hook_event_name": "preToolUse",
        "workspace_roots": ["/shop"], "transcript_path": null,
    });
    for (key, value) in fields.as_object().unwrap() {
        payload[key] = value.clone();
    }
    Cursor.decode(&mut payload.to_string().as_bytes()).unwrap()
}

#[test]
fn it_is_recognised_by_a_key_at_the_top_of_its_payload() {
    for (start, expected) in [
        (
            r#"{"conversation_id":"c1","tool_input":{"content":"cu"#,
            true,
        ),
        ("\u{feff}{\"model\":\"\",\"cursor_version\":\"3.1\"}", true),
        (
            r#"{"session_id":"s","tool_input":{"conversation_id":"c"}}"#,
            false,
        ),
        (r#"{"prompt":"\"cursor_version\": 1"}"#, false),
    ] {
        let found = payload::is_from_cursor(start.as_bytes());
        assert_eq!(found, expected, "{start}");
    }
}

#[test]
fn a_command_runs_in_its_own_directory_or_else_in_the_root() {
    for (own, outer, expected) in [
        (json!("/tmp"), json!("/shop"), "/tmp"),
        (json!("web"), json!(""), "/shop/web"),
        (json!(""), json!("/shop/api"), "/shop/api"),
        (json!(""), json!(""), "/shop"),
        (json!(7), Value::Null, "/shop"),
    ] {
        let input = json!({"command": "ls", "cwd": own});
        let event = decode(&json!({"tool_name": "Shell", "tool_input": input, "cwd": outer}));
        assert_eq!(event.cwd.as_deref(), Some(Path::new(expected)));
    }
}

#[test]
fn a_writer_with_unknown_arguments_is_left_to_the_audit() {
    for (tool, expected) in [
        ("Delete", Some(Action::UnknownTool)),
        ("MCP:generate", Some(Action::UnknownTool)),
        ("Read", None),
        ("Task", None),
    ] {
        let event = decode(&json!({"tool_name": tool, "tool_input": {"name": "a.txt"}}));
        assert_eq!(event.action, expected, "{tool}");
    }
}

#[test]
fn only_its_own_transcript_names_the_parent_of_a_subagent() {
    for (path, session, subagent) in [
        ("/t/p1/subagents/c1.jsonl", "p1", Some("c1")),
        (r"C:\t\p1\subagents\c1.jsonl", "p1", Some("c1")),
        ("/t/p1/subagents/other.jsonl", "c1", None),
        ("/t/c1/c1.jsonl", "c1", None),
    ] {
        let event = decode(&json!({"tool_name": "Write", "transcript_path": path}));
        assert_eq!(event.session.as_deref(), Some(session), "{path}");
        assert_eq!(event.subagent.as_deref(), subagent, "{path}");
        assert_eq!(event.identity, Identity::Known);
    }

    let path = "/t/p1/subagents/c1.jsonl";
    let end = decode(&json!({"hook_event_name": "sessionEnd", "transcript_path": path}));
    assert_eq!(end.kind, EventKind::SubagentEnded);
}

#[test]
fn only_a_stop_has_tokens_and_none_is_negative() {
    let counts = |event, input| {
        let fields = json!({
            "hook_event_name": event, "input_tokens": input, "output_tokens": 7,
            "cache_read_tokens": 40, "cache_write_tokens": 10,
        });
        decode(&fields)
            .spent
            .map(|spent| spent.response.tokens.counts())
    };
    assert_eq!(counts("stop", 100), Some([50, 7, 40, 10]));
    assert_eq!(counts("stop", 20), Some([0, 7, 40, 10]));
    assert_eq!(counts("afterAgentResponse", 100), None);
    assert_eq!(decode(&json!({"hook_event_name": "stop"})).spent, None);
}

#[test]
fn text_for_the_model_is_cut_to_what_the_client_takes() {
    let output = Cursor.encode(&Answer::Briefing("😀".repeat(6000))).unwrap();
    let output: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(output, json!({"additional_context": "😀".repeat(5000)}));
}

#[test]
fn a_matcher_is_renamed_and_then_searched_for() {
    for (matcher, tool, expected) in [
        ("Edit|Bash", "Shell", true),
        ("Edit|Bash", "Write", true),
        ("Edit|Bash", "Delete", false),
        ("^Bash$", "Shell", false),
        ("mcp__.*", "MCP:write_file", false),
        ("Bash|MCP", "MCP:write_file", true),
        ("*", "Delete", true),
    ] {
        assert_eq!(covers(matcher, tool), expected, "{matcher} {tool}");
    }
}
