//! Token counts in OpenCode's messages. It has no transcript, so the plugin passes each message on.

use jiff::Timestamp;
use serde::Deserialize;

use crate::agent::activity::Tokens;
use crate::agent::transcript::{Response, Spent, bounded_count};

/// What workban reads of a message from the model.
#[derive(Deserialize)]
pub struct Message {
    id: String,
    #[serde(rename = "modelID")]
    model: Option<String>,
    time: Time,
    tokens: Counts,
}

#[derive(Deserialize)]
struct Time {
    /// In milliseconds since 1970.
    created: i64,
}

#[derive(Deserialize)]
struct Counts {
    input: Option<i64>,
    output: Option<i64>,
    reasoning: Option<i64>,
    #[serde(default)]
    cache: Cache,
}

#[derive(Default, Deserialize)]
struct Cache {
    read: Option<i64>,
    write: Option<i64>,
}

impl Message {
    /// Returns `None` if a fork has copied it. A copy has a new id, and keeps its time.
    pub fn spent(self, session_created: i64) -> Option<Spent> {
        if self.time.created < session_created {
            return None;
        }
        let counts = self.tokens;
        let response = Response {
            id: self.id,
            model: self.model,
            tokens: Tokens {
                input: bounded_count(counts.input),
                // The client's output leaves the reasoning out, and workban's does not.
                output: bounded_count(counts.output) + bounded_count(counts.reasoning),
                cache_read: bounded_count(counts.cache.read),
                cache_write: bounded_count(counts.cache.write),
            },
            ..Response::default()
        };
        let at = Timestamp::from_millisecond(self.time.created).ok();
        Some(Spent { at, response })
    }
}
