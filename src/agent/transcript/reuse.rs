//! Tells responses apart that share an id, as they do behind a gateway that makes its ids up.
//!
//! The first response with an id keeps it as it is. That is the id under which earlier releases reported it,
//! and under which it is found again in a fork or in a subagent's own transcript.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::bounded_name;
use crate::agent::activity::Tokens;

/// The ids go into the cursor, which must stay small.
const MAX_IDS: usize = 32;

/// What one line says about its response.
pub struct Sighting<'a> {
    pub id: &'a str,
    /// The id of the HTTP request, which many gateways leave out.
    pub request: Option<&'a str>,
    pub at: Option<&'a str>,
    pub tokens: Tokens,
    /// Whether the response was complete when the line was written.
    pub is_final: bool,
}

/// The ids that a transcript has used lately, the latest last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecentIds(VecDeque<Known>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Known {
    id: String,
    first_request: Option<String>,
    /// The size of the latest response's prompt, once that response is complete.
    final_prompt: Option<i64>,
    /// When the latest response began, unless it is the first.
    reused_at: Option<String>,
}

impl RecentIds {
    /// Returns an id that is the same for all lines of a response, and differs between responses.
    pub fn distinct(&mut self, line: &Sighting) -> String {
        let mut known = self.take(line);
        let suffix = known.suffix_for(line);
        self.0.push_back(known);
        if self.0.len() > MAX_IDS {
            self.0.pop_front();
        }

        match suffix {
            Some(suffix) => format!("{} {suffix}", line.id),
            None => line.id.to_owned(),
        }
    }

    pub fn has_complete_response(&self) -> bool {
        self.0.iter().any(|known| known.final_prompt.is_some())
    }

    fn take(&mut self, line: &Sighting) -> Known {
        let id = bounded_name(line.id);
        let position = self.0.iter().rposition(|known| known.id == id);
        if let Some(known) = position.and_then(|position| self.0.remove(position)) {
            return known;
        }

        Known {
            id,
            first_request: line.request.map(bounded_name),
            final_prompt: None,
            reused_at: None,
        }
    }
}

impl Known {
    /// Returns what sets the line's response apart from the first one, if it is another.
    fn suffix_for(&mut self, line: &Sighting) -> Option<String> {
        if let Some(first) = &self.first_request
            && let Some(request) = line.request.map(bounded_name)
        {
            return (request != *first).then_some(request);
        }

        // A complete response's prompt cannot change, and the next one's is longer or compacted.
        let prompt = line.tokens.total().saturating_sub(line.tokens.output);
        if self.final_prompt.is_some_and(|earlier| earlier != prompt) {
            self.reused_at = line.at.map(bounded_name);
        }
        self.final_prompt = line.is_final.then_some(prompt);
        self.reused_at.clone()
    }
}
