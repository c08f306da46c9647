//! What Copilot CLI sends to a hook.
//!
//! Its own hooks get keys in camel case, and mostly no name of the event. Those in Claude Code's
//! settings get the same facts under keys and tool names that resemble Claude Code's.

use std::io::Read;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::agent::event::{Action, Event, EventKind};
use crate::agent::mcp;
use crate::agent::stdin::{self, Received, lenient};
use crate::agent::tool_input::ToolInput;

const INPUT_KEYS: &[&str] = &["toolArgs", "tool_input"];
const PROMPT_MARK: &str = r#""type":"user.message""#;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Payload {
    #[serde(alias = "session_id", deserialize_with = "lenient")]
    session_id: Option<String>,
    /// A subagent's own id. Most of its events have that in `session_id` too.
    #[serde(alias = "agent_id", deserialize_with = "lenient")]
    agent_id: Option<String>,
    /// The session or subagent that started it.
    #[serde(alias = "parent_agent_id", deserialize_with = "lenient")]
    parent_agent_id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    cwd: Option<PathBuf>,
    #[serde(alias = "transcript_path", deserialize_with = "lenient")]
    transcript_path: Option<PathBuf>,
    #[serde(alias = "tool_name", deserialize_with = "lenient")]
    tool_name: Option<String>,
    /// An object, or the text of a patch.
    #[serde(alias = "tool_input")]
    tool_args: Option<Box<RawValue>>,
    #[serde(deserialize_with = "lenient")]
    timestamp: Option<Time>,

    // The keys from here on tell the event.
    #[serde(deserialize_with = "lenient")]
    hook_name: Option<String>,
    #[serde(alias = "notification_type", deserialize_with = "lenient")]
    notification_type: Option<String>,
    #[serde(deserialize_with = "lenient")]
    source: Option<String>,
    #[serde(alias = "tool_result")]
    tool_result: Option<IgnoredAny>,
    #[serde(alias = "stop_reason")]
    stop_reason: Option<IgnoredAny>,
    prompt: Option<IgnoredAny>,
    reason: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

/// When the event happened. The hooks of all files are given the same time.
#[derive(Deserialize)]
#[serde(untagged)]
enum Time {
    Milliseconds(i64),
    Text(Timestamp),
}

impl Time {
    fn milliseconds(&self) -> i64 {
        match self {
            Self::Milliseconds(count) => *count,
            Self::Text(time) => time.as_millisecond(),
        }
    }
}

/// Whether a payload for a hook in Claude Code's settings is Copilot's. Claude Code gives no time.
pub fn is_from_copilot(start: &[u8]) -> bool {
    stdin::has_any_key(start, &["timestamp"])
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
    let action = match (&payload.tool_name, &payload.tool_args) {
        _ if received.is_truncated => Some(Action::TooLarge),
        (Some(tool), Some(arguments)) => action(tool, arguments),
        _ => None,
    };

    let call_id = call_id(&payload, action.as_ref());
    let occasion = payload
        .timestamp
        .as_ref()
        .map(|time| time.milliseconds().to_string());

    let (session, subagent) = match payload.parent_agent_id {
        Some(parent) => (Some(parent), payload.agent_id.or(payload.session_id)),
        None => (payload.session_id, None),
    };
    Event {
        kind,
        session,
        subagent,
        source: payload.source,
        cwd: payload.cwd,
        transcript: payload.transcript_path,
        action,
        call_id,
        occasion,
        prompt_mark: Some(PROMPT_MARK),
        ..Event::default()
    }
}

/// The client gives a call no id. Its command or its arguments stand in for one, since they are
/// the same before and after the call, and in both kinds of payload.
fn call_id(payload: &Payload, action: Option<&Action>) -> Option<String> {
    match action? {
        Action::Edit(_) | Action::Patch(_) => None,
        Action::Shell(command) | Action::PowerShell(command) => Some(command.clone()),
        _ => {
            let tool = payload.tool_name.as_ref()?;
            Some(format!("{tool} {}", payload.tool_args.as_ref()?))
        }
    }
}

fn event_kind(payload: &Payload) -> EventKind {
    let is_subagent = payload.parent_agent_id.is_some();

    // This event comes for calls that are allowed too, so it does not mean that the user is asked.
    if payload.hook_name.as_deref() == Some("permissionRequest") {
        return EventKind::Other;
    }
    match payload.notification_type.as_deref() {
        Some("permission_prompt") => return EventKind::ApprovalRequested,
        Some(_) => return EventKind::Other,
        None => {}
    }

    if payload.tool_name.is_some() {
        tool_event_kind(payload)
    } else if payload.stop_reason.is_some() && is_subagent {
        EventKind::SubagentEnded
    } else if payload.stop_reason.is_some() {
        EventKind::TurnEnded
    } else if payload.prompt.is_some() {
        EventKind::PromptSubmitted
    } else if is_subagent {
        // The session outlives a subagent's failure.
        EventKind::Other
    } else if payload.reason.is_some() {
        EventKind::SessionEnded
    } else if payload.error.is_some() {
        EventKind::TurnFailed
    } else if payload.source.is_some() {
        EventKind::SessionStarted
    } else {
        EventKind::Other
    }
}

fn tool_event_kind(payload: &Payload) -> EventKind {
    if payload.tool_result.is_some() {
        EventKind::ToolRan
    } else if payload.error.is_some() {
        EventKind::ToolFailed
    } else {
        EventKind::ToolAboutToRun
    }
}

fn action(tool: &str, arguments: &RawValue) -> Option<Action> {
    if matches!(tool, "apply_patch" | "Edit")
        && let Ok(patch) = serde_json::from_str(arguments.get())
    {
        return Some(Action::Patch(patch));
    }

    let input: ToolInput = serde_json::from_str(arguments.get()).ok()?;
    match tool {
        "create" | "edit" | "Write" | "Edit" => input.string("path").map(Action::Edit),
        "bash" => input.string("command").map(Action::Shell),
        // The client's only shell on Windows is PowerShell, whatever it is called here.
        "Bash" if !cfg!(windows) => input.string("command").map(Action::Shell),
        "Bash" | "powershell" | "PowerShell" => input.string("command").map(Action::PowerShell),
        _ => {
            // The tool of an MCP server is named `SERVER-TOOL`. No built-in tool has a hyphen.
            let (_, name) = tool.rsplit_once('-')?;
            mcp::action(name, &input).or(Some(Action::UnknownTool))
        }
    }
}
