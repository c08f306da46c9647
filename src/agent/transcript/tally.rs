//! The lines of a tally: the file in which hooks keep the tokens that a client tells only to them.

use jiff::Timestamp;
use serde_json::json;

use super::{Line, Reading, Response};

#[derive(serde::Deserialize)]
struct Entry {
    at: Timestamp,
    response: Response,
}

/// The tokens that one hook call is told of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spent {
    /// When the response began, if the client says.
    pub at: Option<Timestamp>,
    pub response: Response,
}

impl Spent {
    pub fn tally_line(&self, now: Timestamp) -> String {
        json!({"at": self.at.unwrap_or(now), "response": self.response}).to_string()
    }
}

impl Reading {
    pub fn of_tally(line: Line) -> Self {
        let Some(entry) = line.parse::<Entry>() else {
            return Self::default();
        };
        Self {
            at: Some(entry.at),
            responses: vec![entry.response],
            total: None,
        }
    }
}
