//! The hook protocol that Claude Code defined and Codex adopted: JSON on stdin and on stdout.
//!
//! The two differ only in which events and tools they have, so one table serves both.

pub(super) mod payload;

use std::io::Read;
use std::time::Duration;

use serde_json::json;

use self::payload::{INPUT_KEYS, Payload};
use super::event::{Action, Answer, Event, EventKind};
use super::mcp;
use super::stdin::{self, Received};
use super::tool_input::ToolInput;
use crate::base::crypto;

pub fn decode(input: &mut dyn Read) -> Option<Event> {
    stdin::read(input, INPUT_KEYS).map(event)
}

pub fn decode_start(start: &[u8]) -> Option<Event> {
    stdin::parse_head(start, INPUT_KEYS).map(event)
}

fn event(received: Received<Payload>) -> Event {
    let payload = received.payload;
    let kind = event_kind(payload.hook_event_name.as_deref().unwrap_or_default());
    let continues_turn = payload.continues_turn();

    let transcript = match kind {
        EventKind::SubagentEnded => payload.agent_transcript_path,
        _ => payload.transcript_path,
    };
    let action = match (payload.tool_name, payload.tool_input) {
        _ if received.is_truncated => Some(Action::TooLarge),
        (Some(tool), input) => action(&tool, &input.unwrap_or_default()),
        _ => None,
    };

    // A prompt's id tells which turn a call is in, but not whether the prompt begins one.
    let prompt_id = payload.prompt_id.filter(|_| action.is_some());
    let turn_id = payload.turn_id.or(prompt_id);
    let occasion = occasion(
        payload.tool_use_id.as_deref(),
        turn_id.as_deref(),
        action.as_ref(),
    );

    Event {
        kind,
        session: payload.session_id,
        source: payload.source,
        turn_id,
        continues_turn,
        cwd: payload.cwd,
        transcript,
        call_id: call_id(payload.tool_use_id, action.as_ref()),
        occasion: occasion.filter(|_| kind == EventKind::ToolAboutToRun),
        call_duration: payload.duration_ms.map(Duration::from_millis),
        action,
        ..Event::default()
    }
}

/// Codex asks twice about a patch in a shell command: for the command, and for the patch alone,
/// under a UUID of its own making. Only the patch tells that both are one call.
fn occasion(given: Option<&str>, turn: Option<&str>, action: Option<&Action>) -> Option<String> {
    const UUID_LENGTH: usize = 36;

    let given = given?;
    let patch = match action? {
        Action::Shell(command) => patch_in(command),
        Action::Patch(text) if given.len() == UUID_LENGTH => patch_in(text),
        _ => None,
    };
    match (turn, patch) {
        (Some(turn), Some(patch)) => Some(format!("{turn} {}", crypto::sha256(patch))),
        _ => Some(given.to_owned()),
    }
}

fn patch_in(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once("*** Begin Patch")?;
    rest.split_once("*** End Patch").map(|(patch, _)| patch)
}

/// Where the client gives no id, the command stands in for one.
fn call_id(given: Option<String>, action: Option<&Action>) -> Option<String> {
    match action? {
        Action::Edit(_) | Action::Patch(_) => None,
        action => Some(given.unwrap_or_else(|| action.text().to_owned())),
    }
}

fn event_kind(name: &str) -> EventKind {
    match name {
        "SessionStart" => EventKind::SessionStarted,
        "UserPromptSubmit" => EventKind::PromptSubmitted,
        "PreToolUse" => EventKind::ToolAboutToRun,
        "PostToolUse" => EventKind::ToolRan,
        "PostToolUseFailure" => EventKind::ToolFailed,
        "PermissionRequest" => EventKind::ApprovalRequested,
        "Stop" => EventKind::TurnEnded,
        "StopFailure" => EventKind::TurnFailed,
        "Interrupt" => EventKind::TurnInterrupted,
        "SubagentStop" => EventKind::SubagentEnded,
        "SessionEnd" => EventKind::SessionEnded,
        _ => EventKind::Other,
    }
}

fn action(tool: &str, input: &ToolInput) -> Option<Action> {
    match tool {
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => {
            let path = input.string("notebook_path");
            path.or_else(|| input.string("file_path")).map(Action::Edit)
        }
        "apply_patch" => input.string("command").map(Action::Patch),
        "Bash" | "Monitor" => input.string("command").map(Action::Shell),
        "PowerShell" => input.string("command").map(Action::PowerShell),
        _ => {
            // The tool of an MCP server is named `mcp__SERVER__TOOL`.
            let (_, name) = tool.strip_prefix("mcp__")?.rsplit_once("__")?;
            Some(mcp::action(name, input).unwrap_or(Action::UnknownTool))
        }
    }
}

pub fn encode(answer: &Answer) -> Option<String> {
    match answer {
        Answer::Nothing => None,
        Answer::Briefing(text) => Some(text.clone()),
        Answer::Notice { after, text } => {
            let event = match after {
                EventKind::ToolAboutToRun => "PreToolUse",
                EventKind::ToolFailed => "PostToolUseFailure",
                _ => "PostToolUse",
            };
            let output = json!({"hookEventName": event, "additionalContext": text});
            Some(json!({ "hookSpecificOutput": output }).to_string())
        }
        // The clients let the tool run if this has one key more or less.
        Answer::Deny(reason) => {
            let output = json!({
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            });
            Some(json!({ "hookSpecificOutput": output }).to_string())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_character_or_field_does_not_hide_the_command() {
        let input = br#"{"tool_name": "Bash", "cwd": 7,
            "tool_input": {"command": "rm \ud83d \ud83d\ude00 \\ud83d"}}"#;
        let event = decode(&mut &input[..]).unwrap();
        let command = "rm \u{fffd} \u{1f600} \\ud83d";
        assert_eq!(event.action, Some(Action::Shell(command.into())));
    }

    #[test]
    fn an_input_too_large_to_read_keeps_its_session() {
        let start = br#"{"session_id":"s1","tool_name":"Bash","tool_input":{"command":""#;
        let rest = std::io::repeat(b'x').take(stdin::MAX_BYTES as u64);
        let event = decode(&mut start.chain(rest)).unwrap();
        assert_eq!(event.action, Some(Action::TooLarge));
        assert_eq!(event.session.as_deref(), Some("s1"));
    }

    #[test]
    fn the_end_of_a_subagent_names_its_own_transcript() {
        for (name, expected) in [("Stop", "main.jsonl"), ("SubagentStop", "sub.jsonl")] {
            let input = json!({
                "hook_event_name": name,
                "transcript_path": "main.jsonl",
                "agent_transcript_path": "sub.jsonl",
            });
            let event = decode(&mut input.to_string().as_bytes()).unwrap();
            assert_eq!(event.transcript, Some(expected.into()));
        }
    }
}
