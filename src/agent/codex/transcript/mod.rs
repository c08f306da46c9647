//! Token counts in Codex's transcripts.
//!
//! Current versions write a `token_usage_record` for each response. Older ones write only
//! `token_count` events with running totals, which are used until a record has been seen.

mod counts;
mod thread;

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::counts::{Counts, RunningTotals, Usage};
use self::thread::{Origin, Thread};
use crate::agent::activity::{Terms, Tokens};
use crate::agent::transcript::{Line, Lines, Reading, Response, bounded_name};

/// What earlier lines said that later ones rely on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    thread: Thread,
    model: Option<String>,
    tier: Option<String>,
    /// The searches of the response that is under way.
    web_searches: i64,
    has_records: bool,
    totals: RunningTotals,
}

#[derive(Deserialize)]
struct Entry {
    r#type: String,
    timestamp: Option<String>,
    payload: Payload,
}

/// What has had several shapes is a `Value`, so that a new shape does not cost a line its counts.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    r#type: Option<String>,
    id: Option<String>,
    forked_from_id: Option<String>,
    parent_thread_id: Option<String>,
    source: Value,
    thread_id: Option<String>,
    turn_id: Option<String>,
    model: Option<String>,
    service_tier: Value,
    thread_settings: Value,
    action: Value,
    response_id: Option<String>,
    usage: Option<Usage>,
    info: Option<Info>,
    rate_limits: Value,
}

#[derive(Deserialize)]
struct Info {
    total_token_usage: Usage,
    last_token_usage: Option<Usage>,
}

impl Entry {
    /// Returns the type of the event or item, or else that of the line.
    fn kind(&self) -> &str {
        match (self.r#type.as_str(), &self.payload.r#type) {
            ("event_msg" | "response_item", Some(inner)) => inner,
            (outer, _) => outer,
        }
    }
}

impl Payload {
    fn parent(&self) -> Option<&str> {
        let spawned_by = self.source["subagent"]["thread_spawn"]["parent_thread_id"].as_str();
        let named = self.forked_from_id.as_deref();
        named.or(self.parent_thread_id.as_deref()).or(spawned_by)
    }
}

pub fn read_line(line: Line, memory: &mut Memory) -> Reading {
    let Some(entry) = line.parse::<Entry>() else {
        return Reading::default();
    };
    let mut reading = Reading::at(entry.timestamp.as_deref());
    let response = match entry.kind() {
        "token_usage_record" => memory.recorded(&entry),
        "token_count" if !memory.has_records => memory.counted(&entry.payload, reading.at),
        _ => {
            memory.note(&entry, reading.at);
            None
        }
    };
    reading.responses.extend(response);
    reading
}

/// Finds out whether a thread with a parent writes records. The totals before its first record are
/// then its parent's, whose own file has those responses under other ids.
pub fn look_around(transcript: &Path, memory: &mut Memory) {
    let Ok(lines) = Lines::open(transcript) else {
        return;
    };

    let mut ahead = Memory::default();
    let has_records = lines.find_map(|line| {
        let entry: Entry = line.parse()?;
        let at = Reading::at(entry.timestamp.as_deref()).at;
        ahead.note(&entry, at);
        match entry.kind() {
            "session_meta" => None,
            _ if !ahead.thread.has_parent() => Some(false),
            "token_usage_record" => Some(true),
            // Records after this are those of a later version, which has resumed the thread.
            "task_complete" if ahead.thread.origin(at) == Origin::Own => Some(false),
            _ => None,
        }
    });
    memory.has_records |= matches!(has_records, Ok(Some(true)));
}

impl Memory {
    fn note(&mut self, entry: &Entry, at: Option<Timestamp>) {
        let payload = &entry.payload;
        match entry.kind() {
            "session_meta" => {
                self.thread
                    .note_name(payload.id.as_deref(), payload.parent(), at);
            }
            "task_started" => self.begin_turn(payload),
            "turn_context" => {
                self.begin_turn(payload);
                self.model = payload.model.as_deref().map(bounded_name);
                if !payload.service_tier.is_null() {
                    self.tier = tier(&payload.service_tier);
                }
            }
            "thread_settings_applied" => self.tier = tier(&payload.thread_settings["service_tier"]),
            // Opening a page that a search has found has no fee.
            "web_search_call" if payload.action["type"] == "search" => self.web_searches += 1,
            _ => {}
        }
    }

    fn begin_turn(&mut self, payload: &Payload) {
        self.thread.note_turn(payload.turn_id.as_deref());
        self.web_searches = 0;
    }

    fn recorded(&mut self, entry: &Entry) -> Option<Response> {
        let payload = &entry.payload;
        let counts = payload.usage.as_ref()?.counts();
        self.has_records = true;

        let lineage = self.thread.namespace(Origin::Own);
        let id = match &payload.response_id {
            Some(id) => id.clone(),
            None => format!("{lineage:?} {:?} {counts:?}", entry.timestamp),
        };
        let is_own = self.thread.is_named(payload.thread_id.as_deref());
        Some(Response {
            copied: self.thread.has_parent() && !is_own,
            ..self.response(id, counts, payload)
        })
    }

    fn counted(&mut self, payload: &Payload, at: Option<Timestamp>) -> Option<Response> {
        let info = payload.info.as_ref()?;
        let total = info.total_token_usage.counts();
        let last = info.last_token_usage.as_ref().map(Usage::counts);
        let limit = payload.rate_limits["limit_id"].as_str().unwrap_or("codex");
        let counts = self.totals.add(limit, total, last)?;

        let origin = self.thread.origin(at);
        if origin == Origin::Inherited {
            return None;
        }
        // A copy gets the id that the line has in the parent's file, so it is not counted again.
        let id = format!("{:?} {total:?}", self.thread.namespace(origin));
        Some(Response {
            copied: self.thread.has_parent(),
            ..self.response(id, counts, payload)
        })
    }

    fn response(&mut self, id: String, counts: Counts, payload: &Payload) -> Response {
        let service_tier = match &payload.service_tier {
            Value::Null => self.tier.clone(),
            own => tier(own),
        };
        Response {
            id,
            model: payload.model.clone().or_else(|| self.model.clone()),
            tokens: Tokens::from_counts(counts),
            terms: Terms {
                service_tier,
                web_searches: std::mem::take(&mut self.web_searches),
                ..Terms::default()
            },
            copied: false,
        }
    }
}

/// What Codex's settings call `fast` is the API's `priority`.
fn tier(setting: &Value) -> Option<String> {
    match setting.as_str()? {
        "fast" | "priority" => Some("priority".to_owned()),
        name @ ("flex" | "ultrafast") => Some(name.to_owned()),
        _ => None,
    }
}
