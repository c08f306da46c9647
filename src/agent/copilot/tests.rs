//! Payloads and transcript lines as Copilot CLI 1.0.102 writes them.

use std::path::Path;

use serde_json::{Value, json};

use super::{payload, transcript};
use crate::agent::event::{Action, Event, EventKind};
use crate::agent::transcript::Line;

fn captured(name: &str) -> Event {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/copilot");
    let mut file = std::fs::File::open(folder.join(format!("{name}.json"))).unwrap();
    payload::decode(&mut file).unwrap()
}

fn decode(input: &Value) -> Event {
    payload::decode(&mut input.to_string().as_bytes()).unwrap()
}

#[test]
fn the_keys_of_a_payload_tell_its_event() {
    for (name, expected) in [
        ("session_start", EventKind::SessionStarted),
        ("user_prompt_submitted", EventKind::PromptSubmitted),
        ("pre_tool_use_bash", EventKind::ToolAboutToRun),
        ("post_tool_use_bash", EventKind::ToolRan),
        ("via_claude_settings_post_tool_use_bash", EventKind::ToolRan),
        ("permission_request_bash", EventKind::Other),
        ("agent_stop", EventKind::TurnEnded),
        ("session_end", EventKind::SessionEnded),
        (
            "via_claude_settings_session_start",
            EventKind::SessionStarted,
        ),
        ("via_claude_settings_stop", EventKind::TurnEnded),
    ] {
        let event = captured(name);
        assert_eq!(event.kind, expected, "{name}");
        assert!(event.session.unwrap().starts_with("ae0b1f1c"), "{name}");
    }

    for (input, expected) in [
        (
            json!({"notification_type": "permission_prompt"}),
            EventKind::ApprovalRequested,
        ),
        (
            json!({"notification_type": "shell_completed"}),
            EventKind::Other,
        ),
        (json!({"error": {"message": "400"}}), EventKind::TurnFailed),
        (
            json!({"error": {}, "reason": "error"}),
            EventKind::SessionEnded,
        ),
        (
            json!({"error": {}, "parentAgentId": "s1"}),
            EventKind::Other,
        ),
        (
            json!({"stopReason": "end_turn", "parentAgentId": "s1"}),
            EventKind::SubagentEnded,
        ),
    ] {
        assert_eq!(decode(&input).kind, expected, "{input}");
    }
}

#[test]
fn both_kinds_of_payload_give_the_same_actions() {
    let patch = Action::Patch("*** Begin Patch\n*** Add File: p.txt\n+x\n*** End Patch\n".into());
    let edit = Action::Edit("/home/dev/shop/src/a.txt".into());
    for (tool, expected) in [("apply_patch", patch), ("edit", edit)] {
        for prefix in ["", "via_claude_settings_"] {
            let event = captured(&format!("{prefix}pre_tool_use_{tool}"));
            assert_eq!(event.action.as_ref(), Some(&expected), "{prefix}{tool}");
        }
    }
}

#[test]
fn only_a_time_at_the_top_level_marks_the_payload() {
    for (start, expected) in [
        (
            r#"{"session_id":"s","timestamp":"2026","tool_input":{"command":"cut o"#,
            true,
        ),
        (
            r#"{"session_id":"s","tool_input":{"timestamp":"2026"}}"#,
            false,
        ),
        (r#"{"prompt":"timestamp"}"#, false),
        ("", false),
    ] {
        assert_eq!(
            payload::is_from_copilot(start.as_bytes()),
            expected,
            "{start}"
        );
    }
}

#[test]
fn cached_tokens_are_taken_out_of_the_input() {
    let usage = json!({
        "model": "m", "apiCallId": "call",
        "inputTokens": 170, "cacheReadTokens": 40, "cacheWriteTokens": 30, "outputTokens": 7,
    });
    let counts = |kind: &str| {
        let line = json!({"type": kind, "data": {"usage": usage}}).to_string();
        let reading = transcript::read_line(Line::Buffered(line.as_bytes()));
        Some(reading.responses.first()?.tokens.counts())
    };
    assert_eq!(counts("session.usage_record"), Some([100, 7, 40, 30]));
    assert_eq!(counts("session.shutdown"), None);
}

#[test]
fn a_session_id_leads_to_no_other_folder() {
    let home = Path::new("home");
    let expected = home.join("session-state/s1/events.jsonl");
    assert_eq!(transcript::path(home, "s1"), Some(expected));
    for session in ["..", "../s1", "/s1"] {
        assert_eq!(transcript::path(home, session), None, "{session}");
    }
}
