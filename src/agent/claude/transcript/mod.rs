//! Token counts in Claude Code's transcripts.

mod totals;
mod usage;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use self::totals::{CostState, ModelUsage, Runs};
use self::usage::Usage;
use crate::agent::transcript::reuse::{RecentIds, Sighting};
use crate::agent::transcript::{Line, Lines, Reading, Response};

/// The model of a message that the client made up itself, such as an error text.
const SYNTHETIC_MODEL: &str = "<synthetic>";
/// The made-up message with which a resume closes a turn that was cut off.
const CLOSING_TEXT: &str = r#""No response requested.""#;
const SUBAGENT_FOLDER: &str = "subagents";
/// How many lines the first response may have. Older versions mark none as its last.
const MAX_FIRST_LINES: usize = 16;

/// What earlier lines said that later ones rely on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    ids: RecentIds,
    runs: Runs,
    latest: Option<Timestamp>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    r#type: String,
    timestamp: Option<String>,
    session_id: Option<String>,
    request_id: Option<String>,
    requested_model: Option<String>,
    /// In a fork's copy, the session that made the request.
    request_session_id: Option<String>,
    /// In a copy that `/branch` made, where it is from.
    forked_from: Option<Origin>,
    is_api_error_message: Option<bool>,
    message: Option<Message>,
    data: Option<Progress>,
    attachment: Option<Attachment>,
    start_time: Option<f64>,
    total_duration: Option<f64>,
    model_usage: Option<BTreeMap<String, ModelUsage>>,
    has_unknown_model_cost: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    session_id: Option<String>,
}

/// Older versions write a subagent's lines only in here.
#[derive(Deserialize)]
struct Progress {
    message: Option<Box<Entry>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attachment {
    hook_name: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    id: Option<String>,
    model: Option<String>,
    stop_reason: Option<String>,
    usage: Option<Usage>,
}

pub fn read_line(line: Line, memory: &mut Memory) -> Reading {
    let text = line.bytes().unwrap_or_default();
    let Some(entry) = line.parse().map(unwrapped) else {
        return Reading::default();
    };
    let mut reading = Reading::at(entry.timestamp.as_deref());
    memory.latest = memory.latest.max(reading.at);

    if entry.shows_resume(text) {
        memory.runs.note_resume(reading.at);
    } else if entry.r#type == "assistant" {
        reading.responses = responses(entry, reading.at, memory).unwrap_or_default();
    } else if entry.r#type == "cost-state" {
        let state = CostState {
            start_time: entry.start_time.map(whole),
            duration: entry.total_duration.map(whole),
            models: entry.model_usage.unwrap_or_default(),
            has_guessed: entry.has_unknown_model_cost == Some(true),
        };
        reading.total = memory.runs.total(state, memory.latest);
    }
    reading
}

#[expect(clippy::cast_possible_truncation, reason = "it saturates")]
fn whole(milliseconds: f64) -> i64 {
    milliseconds as i64
}

/// Returns the line that `entry` wraps as progress, or else `entry` itself.
fn unwrapped(mut entry: Entry) -> Entry {
    match entry.data.take().and_then(|progress| progress.message) {
        Some(mut inner) if entry.r#type == "progress" => {
            inner.timestamp = inner.timestamp.or(entry.timestamp);
            unwrapped(*inner)
        }
        _ => entry,
    }
}

impl Entry {
    fn is_synthetic(&self) -> bool {
        let message = self.message.as_ref();
        message.is_some_and(|message| message.model.as_deref() == Some(SYNTHETIC_MODEL))
    }

    /// The client has no line for a resume, but writes these only then.
    fn shows_resume(&self, text: &[u8]) -> bool {
        if let Some(attachment) = &self.attachment {
            return attachment.hook_name.as_deref() == Some("SessionStart:resume");
        }
        self.is_synthetic()
            && self.is_api_error_message != Some(true)
            && text.contains_str(CLOSING_TEXT)
    }

    /// Returns the session that a fork has copied this line from.
    fn origin(&self) -> Option<&str> {
        let branched = self.forked_from.as_ref();
        let branched = branched.and_then(|origin| origin.session_id.as_deref());
        let origin = branched.or(self.request_session_id.as_deref())?;
        (self.session_id.as_deref() != Some(origin)).then_some(origin)
    }
}

fn responses(entry: Entry, at: Option<Timestamp>, memory: &mut Memory) -> Option<Vec<Response>> {
    if entry.is_synthetic() {
        return None;
    }
    let copied = entry.origin().is_some();
    if let Some((at, origin)) = at.zip(entry.origin()) {
        memory
            .runs
            .note_copy(at, origin, entry.forked_from.is_none());
    }

    let message = entry.message?;
    let usage = message.usage?;
    let tokens = usage.tokens();
    let id = memory.ids.distinct(&Sighting {
        id: &message.id?,
        request: entry.request_id.as_deref(),
        at: entry.timestamp.as_deref(),
        tokens,
        is_final: message.stop_reason.is_some(),
    });
    let model = match (entry.requested_model, message.model) {
        (Some(requested), Some(served)) => Some(model_name(&requested, served, &mut memory.runs)),
        (_, served) => served,
    };
    let response = Response {
        id,
        model,
        tokens,
        terms: usage.terms(),
        copied,
    };

    let mut responses = usage.advice_within(&response);
    responses.insert(0, response);
    Some(responses)
}

/// Returns the name that decides the price, and notes a name that a gateway maps to another model.
fn model_name(requested: &str, served: String, runs: &mut Runs) -> String {
    // `[1m]` asks for a longer context, and is no part of the name.
    let plain = requested.split('[').next().unwrap_or(requested);
    if !plain.contains(&served) && !served.contains(plain) {
        runs.note_alias(requested, &served);
        return served;
    }

    // Bedrock answers without the region that its id starts with, as in `us.anthropic.claude-…`.
    match plain.rsplit('/').next() {
        Some(id) if id.contains(".anthropic.") => id.to_owned(),
        _ => served,
    }
}

/// Tells the reader of a subagent's file about the session's first response.
///
/// A gateway that gives every response one id gives it to the first of each file too.
pub fn look_around(transcript: &Path, memory: &mut Memory) {
    let mut folders = transcript.ancestors();
    let subagents = folders.find(|folder| folder.ends_with(SUBAGENT_FOLDER));
    let Some(session) = subagents.and_then(Path::parent) else {
        return;
    };
    let Ok(lines) = Lines::open(&session.with_added_extension("jsonl")) else {
        return;
    };

    let mut main = Memory::default();
    let mut response_lines = 0;
    let search = lines.find_map(|line| {
        response_lines += read_line(line, &mut main).responses.len();
        let is_enough = main.ids.has_complete_response() || response_lines >= MAX_FIRST_LINES;
        is_enough.then_some(())
    });
    if search.is_ok() {
        memory.ids = main.ids;
    }
}

/// Lists the transcripts below `SESSION/subagents`, which lies beside `SESSION.jsonl`.
pub fn subagent_files(transcript: &Path) -> Vec<PathBuf> {
    let folder = transcript.with_extension("").join(SUBAGENT_FOLDER);
    let mut files = Vec::new();
    for entry in WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
    {
        if entry.path().extension() == Some("jsonl".as_ref()) {
            files.push(entry.into_path());
        }
    }
    files
}
