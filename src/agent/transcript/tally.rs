//! The lines of a tally: the file in which hooks keep the tokens that a client tells only to them.

use jiff::Timestamp;
use serde_json::json;

use super::{Line, Reading, Response};

#[derive(serde::Deserialize)]
struct Entry {
    at: Timestamp,
    response: Response,
}

impl Response {
    pub fn tally_line(&self, at: Timestamp) -> String {
        json!({"at": at, "response": self}).to_string()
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
