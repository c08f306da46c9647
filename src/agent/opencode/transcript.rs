//! Token counts in OpenCode's messages. It has no transcript, so the plugin passes each message on.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::agent::activity::Tokens;
use crate::agent::transcript::{Line, Reading, Response, bounded_count};

/// What workban keeps of a message from the model.
#[derive(Serialize, Deserialize)]
pub struct Message {
    id: String,
    #[serde(rename = "modelID")]
    model: Option<String>,
    time: Time,
    tokens: Counts,
}

#[derive(Serialize, Deserialize)]
struct Time {
    /// In milliseconds since 1970.
    created: i64,
}

#[derive(Serialize, Deserialize)]
struct Counts {
    input: Option<i64>,
    output: Option<i64>,
    reasoning: Option<i64>,
    #[serde(default)]
    cache: Cache,
}

#[derive(Default, Serialize, Deserialize)]
struct Cache {
    read: Option<i64>,
    write: Option<i64>,
}

impl Message {
    /// Returns its line, unless a fork has copied it. A copy has a new id, and keeps its time.
    pub fn line(&self, session_created: i64) -> Option<String> {
        if self.time.created < session_created {
            return None;
        }
        serde_json::to_string(self).ok()
    }
}

pub fn read_line(line: Line) -> Reading {
    let Some(message) = line.parse::<Message>() else {
        return Reading::default();
    };
    let counts = message.tokens;
    let response = Response {
        id: message.id,
        model: message.model,
        tokens: Tokens {
            input: bounded_count(counts.input),
            // The client's output leaves the reasoning out, and workban's does not.
            output: bounded_count(counts.output) + bounded_count(counts.reasoning),
            cache_read: bounded_count(counts.cache.read),
            cache_write: bounded_count(counts.cache.write),
        },
        ..Response::default()
    };
    Reading {
        at: Timestamp::from_millisecond(message.time.created).ok(),
        responses: vec![response],
        total: None,
    }
}
