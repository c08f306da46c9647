//! What the plugin sends to a hook: Claude Code's keys, with OpenCode's tools.

use std::io::Read;
use std::path::PathBuf;

use serde::Deserialize;

use super::message::Message;
use crate::agent::event::{Action, Event, EventKind};
use crate::agent::mcp;
use crate::agent::stdin::{self, Received, lenient};
use crate::agent::tool_input::ToolInput;

const INPUT_KEYS: &[&str] = &["tool_input"];
/// The error that ends a turn when the user interrupts it.
const INTERRUPT: &str = "MessageAbortedError";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    /// For a subagent, this is the session that it works for.
    #[serde(deserialize_with = "lenient")]
    session_id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    hook_event_name: Option<String>,
    /// The directory in which the client has started.
    #[serde(deserialize_with = "lenient")]
    cwd: Option<PathBuf>,
    #[serde(deserialize_with = "lenient")]
    source: Option<String>,
    #[serde(deserialize_with = "lenient")]
    occasion: Option<String>,
    #[serde(deserialize_with = "lenient")]
    error: Option<String>,
    #[serde(deserialize_with = "lenient")]
    tool_use_id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    tool_name: Option<String>,
    #[serde(deserialize_with = "lenient")]
    tool_input: Option<ToolInput>,
    #[serde(deserialize_with = "lenient")]
    session_created: Option<i64>,
    #[serde(deserialize_with = "lenient")]
    response: Option<Message>,
}

pub fn decode(input: &mut dyn Read) -> Option<Event> {
    stdin::read(input, INPUT_KEYS).map(event)
}

pub fn decode_start(start: &[u8]) -> Option<Event> {
    stdin::parse_head(start, INPUT_KEYS).map(event)
}

fn event(received: Received<Payload>) -> Event {
    let payload = received.payload;
    let kind = event_kind(&payload);
    let input = payload.tool_input.unwrap_or_default();
    let action = match payload.tool_name.as_deref() {
        _ if received.is_truncated => Some(Action::TooLarge),
        Some(tool) => action(tool, &input),
        None => None,
    };

    let mut cwd = payload.cwd;
    if payload.tool_name.as_deref() == Some("bash")
        && let Some(directory) = input.string("workdir")
    {
        cwd = Some(cwd.unwrap_or_default().join(directory));
    }

    let is_audited = !matches!(action, None | Some(Action::Edit(_) | Action::Patch(_)));
    let (turn_id, occasion) = match kind {
        EventKind::PromptSubmitted => (payload.occasion, None),
        EventKind::ToolAboutToRun => (None, payload.tool_use_id.clone()),
        _ => (None, payload.occasion),
    };
    let session_created = payload.session_created.unwrap_or_default();
    let spent = payload.response.and_then(|it| it.spent(session_created));
    Event {
        kind,
        session: payload.session_id,
        source: payload.source,
        turn_id,
        cwd,
        spent: spent.map(Box::new),
        action,
        call_id: payload.tool_use_id.filter(|_| is_audited),
        occasion,
        ..Event::default()
    }
}

fn event_kind(payload: &Payload) -> EventKind {
    match payload.hook_event_name.as_deref().unwrap_or_default() {
        "SessionStart" => EventKind::SessionStarted,
        "UserPromptSubmit" => EventKind::PromptSubmitted,
        "PreToolUse" => EventKind::ToolAboutToRun,
        // Whatever the user has answered, the wait is over.
        "PostToolUse" | "PermissionReply" => EventKind::ToolRan,
        "PermissionRequest" => EventKind::ApprovalRequested,
        "Stop" => EventKind::TurnEnded,
        "StopFailure" if payload.error.as_deref() == Some(INTERRUPT) => EventKind::TurnInterrupted,
        "StopFailure" => EventKind::TurnFailed,
        "SubagentStop" => EventKind::SubagentEnded,
        "SessionEnd" => EventKind::SessionEnded,
        _ => EventKind::Other,
    }
}

fn action(tool: &str, input: &ToolInput) -> Option<Action> {
    match tool {
        "write" | "edit" => input.string("filePath").map(Action::Edit),
        "apply_patch" => input.string("patchText").map(Action::Patch),
        "bash" if cfg!(windows) => input.string("command").map(Action::PowerShell),
        "bash" => input.string("command").map(Action::Shell),
        // An MCP tool is named `SERVER_TOOL`, and either name may have a `_` of its own.
        _ => {
            let mut names = tool.match_indices('_').map(|(at, _)| &tool[at + 1..]);
            let known = names.find_map(|name| mcp::action(name, input));
            Some(known.unwrap_or(Action::UnknownTool))
        }
    }
}
