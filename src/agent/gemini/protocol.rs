//! Gemini CLI's hook protocol. Its payloads have the shape of Claude Code's, with events, tools and
//! answers of its own.

use std::io::Read;

use serde_json::json;

use crate::agent::event::{Action, Answer, Event, EventKind};
use crate::agent::mcp;
use crate::agent::protocol::payload::{INPUT_KEYS, McpContext, Payload};
use crate::agent::stdin::{self, Received};
use crate::agent::tool_input::ToolInput;

pub const WRITE_TOOL: &str = "write_file";
pub const SHELL_TOOL: &str = "run_shell_command";
/// A tool's result is a line of the user's too, but does not start with text.
const PROMPT_MARK: &str = r#""type":"user","content":[{"text":"#;

pub fn decode(input: &mut dyn Read) -> Option<Event> {
    stdin::read(input, INPUT_KEYS).map(event)
}

pub fn decode_start(start: &[u8]) -> Option<Event> {
    stdin::parse_head(start, INPUT_KEYS).map(event)
}

/// `start` is all of a short payload, and the first part of a long one.
pub fn tool_name(start: &[u8]) -> Option<String> {
    let whole = stdin::read::<Payload>(&mut &*start, INPUT_KEYS);
    let received = whole.or_else(|| stdin::parse_head(start, INPUT_KEYS))?;
    received.payload.tool_name
}

fn event(received: Received<Payload>) -> Event {
    let payload = received.payload;
    let kind = event_kind(&payload);
    let continues_turn = payload.continues_turn();
    let tool = payload.tool_name.unwrap_or_default();
    let input = payload.tool_input.unwrap_or_default();

    // The payload's `cwd` is always where the session started, wherever a command runs.
    let mut cwd = payload.cwd;
    if tool == SHELL_TOOL
        && let Some(directory) = input.string("dir_path")
    {
        cwd = Some(cwd.unwrap_or_default().join(directory));
    }

    let action = if received.is_truncated {
        Some(Action::TooLarge)
    } else {
        action(&tool, &input, payload.mcp_context)
    };

    // The client gives a call no id, so the tool and its arguments stand in for one.
    let call_id = match action {
        None | Some(Action::Edit(_)) => None,
        Some(_) => Some(format!("{tool}\n{}", input.to_text())),
    };

    Event {
        kind,
        session: payload.session_id,
        source: payload.source,
        continues_turn,
        cwd,
        transcript: payload.transcript_path,
        action,
        call_id,
        occasion: payload
            .timestamp
            .filter(|_| kind == EventKind::ToolAboutToRun),
        prompt_mark: Some(PROMPT_MARK),
        drops_early_notice: true,
        ..Event::default()
    }
}

fn event_kind(payload: &Payload) -> EventKind {
    let asks_permission = payload.notification_type.as_deref() == Some("ToolPermission");
    match payload.hook_event_name.as_deref().unwrap_or_default() {
        "SessionStart" => EventKind::SessionStarted,
        "BeforeAgent" => EventKind::PromptSubmitted,
        "BeforeTool" => EventKind::ToolAboutToRun,
        "AfterTool" => EventKind::ToolRan,
        "Notification" if asks_permission => EventKind::ApprovalRequested,
        "AfterAgent" => EventKind::TurnEnded,
        "SessionEnd" => EventKind::SessionEnded,
        _ => EventKind::Other,
    }
}

fn action(tool: &str, input: &ToolInput, context: Option<McpContext>) -> Option<Action> {
    match tool {
        WRITE_TOOL | "replace" => input.string("file_path").map(Action::Edit),
        SHELL_TOOL if cfg!(windows) => input.string("command").map(Action::PowerShell),
        SHELL_TOOL => input.string("command").map(Action::Shell),
        _ => {
            let name = tool.strip_prefix("mcp_")?;
            Some(mcp_action(name, input, context).unwrap_or(Action::UnknownTool))
        }
    }
}

/// `name` is `SERVER_TOOL`. Both may hold underscores, and the client shortens a long name.
fn mcp_action(name: &str, input: &ToolInput, context: Option<McpContext>) -> Option<Action> {
    if let Some(context) = context {
        return mcp::action(&context.tool_name, input);
    }

    // Without the context, the server's name may end at any underscore.
    name.match_indices('_')
        .find_map(|(offset, _)| mcp::action(&name[offset + 1..], input))
}

/// The client passes no plain text on to the model, and takes no deny in Claude Code's form.
///
/// It turns `<` and `>` in a context into HTML entities, so no command in one may have them.
pub fn encode(answer: &Answer) -> Option<String> {
    match answer {
        Answer::Nothing => None,
        Answer::Deny(reason) => Some(json!({"decision": "deny", "reason": reason}).to_string()),
        Answer::Briefing(text) => Some(context("SessionStart", text)),
        Answer::Notice { text, .. } => Some(context("AfterTool", text)),
    }
}

fn context(event: &str, text: &str) -> String {
    let output = json!({"hookEventName": event, "additionalContext": text});
    json!({ "hookSpecificOutput": output }).to_string()
}
