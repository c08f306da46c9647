//! What Cursor sends to a hook. Claude Code's entries get the same as its own.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::agent::activity::{Terms, Tokens};
use crate::agent::event::{Action, Event, EventKind, Identity};
use crate::agent::mcp;
use crate::agent::stdin::{self, Received, lenient};
use crate::agent::tool_input::ToolInput;
use crate::agent::transcript::{Response, Spent, bounded_count};

pub const MCP_PREFIX: &str = "MCP:";
const INPUT_KEYS: &[&str] = &["tool_input"];
/// `Write` has the first. The arguments of `Delete` are not documented.
const PATH_KEYS: [&str; 3] = ["file_path", "path", "target_file"];
const DIRECTORY_KEYS: [&str; 2] = ["cwd", "working_directory"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    /// The id of the session, or a subagent's own.
    #[serde(deserialize_with = "filled")]
    conversation_id: Option<String>,
    #[serde(deserialize_with = "filled")]
    session_id: Option<String>,
    /// The id of the turn.
    #[serde(deserialize_with = "filled")]
    generation_id: Option<String>,
    #[serde(deserialize_with = "filled")]
    hook_event_name: Option<String>,
    #[serde(deserialize_with = "lenient")]
    workspace_roots: Option<Vec<String>>,
    #[serde(deserialize_with = "filled")]
    cwd: Option<String>,
    #[serde(deserialize_with = "filled")]
    transcript_path: Option<String>,

    #[serde(deserialize_with = "filled")]
    tool_name: Option<String>,
    /// An object, or its JSON in a string.
    tool_input: Option<Box<RawValue>>,
    #[serde(deserialize_with = "filled")]
    tool_use_id: Option<String>,
    /// In milliseconds.
    #[serde(deserialize_with = "lenient")]
    duration: Option<f64>,

    // The keys from here on are those of a stop.
    #[serde(deserialize_with = "filled")]
    status: Option<String>,
    /// How often a hook has made the agent go on.
    #[serde(deserialize_with = "lenient")]
    loop_count: Option<u64>,
    #[serde(deserialize_with = "filled")]
    model: Option<String>,
    #[serde(deserialize_with = "lenient")]
    input_tokens: Option<i64>,
    #[serde(deserialize_with = "lenient")]
    output_tokens: Option<i64>,
    #[serde(deserialize_with = "lenient")]
    cache_read_tokens: Option<i64>,
    #[serde(deserialize_with = "lenient")]
    cache_write_tokens: Option<i64>,
}

/// The client sends an empty string for what it does not know.
fn filled<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text: Option<String> = lenient(deserializer)?;
    Ok(text.filter(|text| !text.is_empty()))
}

/// Only the first of these keys comes before a tool's input, which may be cut off in `start`.
pub fn is_from_cursor(start: &[u8]) -> bool {
    stdin::has_any_key(start, &["conversation_id", "cursor_version"])
}

pub fn decode(input: &mut dyn Read) -> Option<Event> {
    stdin::read(input, INPUT_KEYS).map(event)
}

pub fn decode_start(start: &[u8]) -> Option<Event> {
    stdin::parse_head(start, INPUT_KEYS).map(event)
}

fn event(received: Received<Payload>) -> Event {
    let payload = received.payload;
    let own_id = payload.own_id().map(str::to_owned);
    let (session, subagent) = match payload.parent() {
        Some(parent) => (Some(parent.to_owned()), own_id),
        None => (own_id, None),
    };
    let kind = event_kind(&payload, subagent.is_some());

    let input = payload.tool_input.as_deref().and_then(parse_input);
    let input = input.unwrap_or_default();
    let action = match &payload.tool_name {
        _ if received.is_truncated => Some(Action::TooLarge),
        Some(tool) => action(tool, &input),
        None => None,
    };

    let roots = payload.workspace_roots.iter().flatten();
    let workspace: Vec<PathBuf> = roots.map(|root| root_path(root)).collect();
    let duration = payload.duration.map(|milliseconds| milliseconds / 1000.0);
    let is_before_call = kind == EventKind::ToolAboutToRun;
    Event {
        kind,
        identity: identity(&payload),
        source: (kind == EventKind::SessionStarted).then(|| "startup".to_owned()),
        continues_turn: payload.loop_count.is_some_and(|count| count > 0),
        // After a subagent in the background has ended, the agent goes on without a prompt.
        may_begin_turn: is_before_call && subagent.is_none(),
        cwd: directory(&payload, &input, workspace.first()),
        call_id: call_id(&payload, action.as_ref()),
        call_duration: duration.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        spent: spent(&payload).map(|response| Box::new(Spent { at: None, response })),
        // Text is not known to reach the model after a failure either, so a warning waits longer.
        drops_early_notice: kind != EventKind::ToolFailed,
        occasion: payload.tool_use_id.filter(|_| is_before_call),
        turn_id: payload.generation_id,
        session,
        subagent,
        workspace,
        action,
        ..Event::default()
    }
}

impl Payload {
    fn own_id(&self) -> Option<&str> {
        let id = self.conversation_id.as_ref().or(self.session_id.as_ref());
        id.map(String::as_str)
    }

    /// Only a subagent's transcript, `PARENT/subagents/ID.jsonl`, tells who has started it.
    fn parent(&self) -> Option<&str> {
        let mut names = self.transcript_path.as_ref()?.rsplit(['/', '\\']);
        let (file, folder, parent) = (names.next()?, names.next()?, names.next()?);
        let is_own = file.strip_suffix(".jsonl") == self.own_id();
        (is_own && folder == "subagents" && !parent.is_empty()).then_some(parent)
    }
}

/// A subagent has no transcript until its first call has ended, and its one turn has its own id.
fn identity(payload: &Payload) -> Identity {
    if payload.transcript_path.is_some() || payload.tool_name.is_none() {
        Identity::Known
    } else if payload.generation_id.as_deref() == payload.own_id() {
        Identity::LikelySubagent
    } else {
        Identity::Unknown
    }
}

fn event_kind(payload: &Payload, is_subagent: bool) -> EventKind {
    match payload.hook_event_name.as_deref().unwrap_or_default() {
        "preToolUse" => EventKind::ToolAboutToRun,
        "postToolUse" => EventKind::ToolRan,
        "postToolUseFailure" => EventKind::ToolFailed,
        // The session outlives its subagents.
        "stop" | "sessionEnd" if is_subagent => EventKind::SubagentEnded,
        "sessionStart" => EventKind::SessionStarted,
        "beforeSubmitPrompt" => EventKind::PromptSubmitted,
        "stop" => match payload.status.as_deref() {
            Some("aborted") => EventKind::TurnInterrupted,
            Some("error") => EventKind::TurnFailed,
            _ => EventKind::TurnEnded,
        },
        "sessionEnd" => EventKind::SessionEnded,
        _ => EventKind::Other,
    }
}

fn parse_input(raw: &RawValue) -> Option<ToolInput> {
    serde_json::from_str(raw.get()).ok().or_else(|| {
        let json: String = serde_json::from_str(raw.get()).ok()?;
        serde_json::from_str(&json).ok()
    })
}

fn first_filled(input: &ToolInput, keys: &[&str]) -> Option<String> {
    let mut values = keys.iter().filter_map(|key| input.string(key));
    values.find(|value| !value.is_empty())
}

fn action(tool: &str, input: &ToolInput) -> Option<Action> {
    let known = match tool {
        "Write" => first_filled(input, &PATH_KEYS).map(Action::Edit),
        "Delete" => first_filled(input, &PATH_KEYS).map(|path| Action::Files {
            tool: tool.to_owned(),
            changed: Vec::new(),
            removed: vec![path],
        }),
        "Shell" if cfg!(windows) => input.string("command").map(Action::PowerShell),
        "Shell" => input.string("command").map(Action::Shell),
        _ => mcp::action(tool.strip_prefix(MCP_PREFIX)?, input),
    };
    // A call whose arguments say nothing is left to the audit.
    Some(known.unwrap_or(Action::UnknownTool))
}

fn call_id(payload: &Payload, action: Option<&Action>) -> Option<String> {
    match (action?, &payload.tool_use_id) {
        (Action::Edit(_), _) => None,
        (_, Some(id)) => Some(id.clone()),
        (action, None) => Some(action.text().to_owned()),
    }
}

/// A call that names no directory runs in the root of the workspace.
fn directory(payload: &Payload, input: &ToolInput, root: Option<&PathBuf>) -> Option<PathBuf> {
    let is_shell = payload.tool_name.as_deref() == Some("Shell");
    let of_command = first_filled(input, &DIRECTORY_KEYS).filter(|_| is_shell);
    match (root, of_command.or_else(|| payload.cwd.clone())) {
        (Some(root), Some(named)) => Some(root.join(named)),
        (None, Some(named)) => Some(named.into()),
        (root, None) => root.cloned(),
    }
}

/// On Windows a root may be spelled as the path of a URL, such as `/c:/shop`.
fn root_path(root: &str) -> PathBuf {
    match root.as_bytes() {
        [b'/', _, b':', ..] if cfg!(windows) => root[1..].into(),
        _ => root.into(),
    }
}

/// Returns the tokens of the turn that a stop ends. Every stop of one turn gives the same id.
fn spent(payload: &Payload) -> Option<Response> {
    if payload.hook_event_name.as_deref() != Some("stop") {
        return None;
    }

    let cache_read = bounded_count(payload.cache_read_tokens);
    let cache_write = bounded_count(payload.cache_write_tokens);
    let tokens = Tokens {
        // The client's input includes the cached tokens, and workban's does not.
        input: (bounded_count(payload.input_tokens) - cache_read - cache_write).max(0),
        output: bounded_count(payload.output_tokens),
        cache_read,
        cache_write,
    };
    if tokens.total() == 0 {
        return None;
    }

    let conversation = payload.own_id()?;
    let id = match &payload.generation_id {
        Some(turn) if turn != conversation => format!("{conversation} {turn}"),
        // Two turns hardly ever have the same counts.
        _ => format!("{conversation} {:?}", tokens.counts()),
    };
    Some(Response {
        id,
        model: payload.model.clone(),
        tokens,
        terms: Terms {
            summed: true,
            ..Terms::default()
        },
        copied: false,
    })
}
