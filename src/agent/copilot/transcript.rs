//! Token counts in Copilot CLI's transcripts. A session's file also has those of its subagents.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::agent::activity::{Terms, Tokens};
use crate::agent::transcript::{Line, Reading, Response, bounded_count};

#[derive(Deserialize)]
struct Entry {
    r#type: String,
    id: Option<String>,
    timestamp: Option<String>,
    data: Data,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data {
    usage: Option<Usage>,
    compaction_tokens_used: Option<Usage>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Usage {
    model: Option<String>,
    api_call_id: Option<String>,
    request_count: Option<i64>,
    input_tokens: Option<i64>,
    output_tokens: Option<i64>,
    cache_read_tokens: Option<i64>,
    cache_write_tokens: Option<i64>,
}

/// Returns the transcript of `session`, given the client's folder.
pub fn path(user_dir: &Path, session: &str) -> Option<PathBuf> {
    // The id comes from a payload, and must not lead to another folder.
    let is_one_name = Path::new(session).file_name() == Some(session.as_ref());
    if !is_one_name {
        return None;
    }
    Some(
        user_dir
            .join("session-state")
            .join(session)
            .join("events.jsonl"),
    )
}

pub fn read_line(line: Line) -> Reading {
    let Some(entry) = line.parse::<Entry>() else {
        return Reading::default();
    };
    let mut reading = Reading::at(entry.timestamp.as_deref());
    reading.responses.extend(response(entry));
    reading
}

/// The sums in `session.shutdown` are not read, since they hold only what the records do.
fn response(entry: Entry) -> Option<Response> {
    let usage = match entry.r#type.as_str() {
        "session.usage_record" => entry.data.usage?,
        // A compaction's requests have no records.
        "session.compaction_complete" => entry.data.compaction_tokens_used?,
        _ => return None,
    };

    let cache_read = bounded_count(usage.cache_read_tokens);
    let cache_write = bounded_count(usage.cache_write_tokens);
    Some(Response {
        id: usage.api_call_id.or(entry.id)?,
        model: usage.model,
        tokens: Tokens {
            // The client's input includes the cached tokens, and workban's does not.
            input: bounded_count(usage.input_tokens) - cache_read - cache_write,
            output: bounded_count(usage.output_tokens),
            cache_read,
            cache_write,
        },
        terms: Terms {
            summed: usage.request_count.is_some_and(|count| count > 1),
            ..Terms::default()
        },
        copied: false,
    })
}
