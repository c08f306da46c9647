//! The `usage` of a response: its counts, and what their price depends on.

use serde::Deserialize;
use serde_json::Value;

use crate::agent::activity::{Terms, Tokens};
use crate::agent::transcript::Response;

/// The values of `inference_geo` that confine a request to no region.
const ANYWHERE: [&str; 2] = ["global", "not_available"];

/// The counts of a response, or of one of its iterations.
///
/// The details are looked at later, so that an odd one does not cost the response its counts.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Usage {
    input_tokens: Option<i64>,
    output_tokens: Option<i64>,
    cache_read_input_tokens: Option<i64>,
    cache_creation_input_tokens: Option<i64>,
    cache_creation: Value,
    server_tool_use: Value,
    speed: Value,
    service_tier: Value,
    inference_geo: Value,
    iterations: Value,
}

impl Usage {
    pub fn tokens(&self) -> Tokens {
        Tokens {
            input: self.input_tokens.unwrap_or(0),
            output: self.output_tokens.unwrap_or(0),
            cache_read: self.cache_read_input_tokens.unwrap_or(0),
            cache_write: self.cache_creation_input_tokens.unwrap_or(0),
        }
    }

    pub fn terms(&self) -> Terms {
        let count = |value: &Value| value.as_i64().unwrap_or(0);
        let region = self.inference_geo.as_str();
        Terms {
            cache_write_1h: count(&self.cache_creation["ephemeral_1h_input_tokens"]),
            service_tier: self.tier().map(str::to_owned),
            region: region
                .filter(|region| !ANYWHERE.contains(region))
                .map(str::to_owned),
            web_searches: count(&self.server_tool_use["web_search_requests"]),
            summed: self.iterations_of("message").count() > 1,
        }
    }

    /// Anthropic's `priority` is capacity that is bought ahead, and has no price by the token.
    fn tier(&self) -> Option<&'static str> {
        if self.speed == "fast" {
            return Some("fast");
        }
        (self.service_tier == "batch").then_some("batch")
    }

    /// Lists the calls of an advisor model. They are the only iterations that the counts leave out.
    pub fn advice_within(&self, response: &Response) -> Vec<Response> {
        let mut advice = Vec::new();
        for iteration in self.iterations_of("advisor_message") {
            let Ok(usage) = Self::deserialize(iteration) else {
                continue;
            };
            advice.push(Response {
                id: format!("{} advisor {}", response.id, advice.len()),
                model: iteration["model"].as_str().map(str::to_owned),
                tokens: usage.tokens(),
                terms: Terms {
                    region: response.terms.region.clone(),
                    ..usage.terms()
                },
                copied: response.copied,
            });
        }
        advice
    }

    fn iterations_of(&self, kind: &'static str) -> impl Iterator<Item = &Value> {
        let all = self.iterations.as_array().into_iter().flatten();
        all.filter(move |iteration| iteration["type"] == kind)
    }
}
