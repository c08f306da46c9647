//! The counts in a line, and what a running total adds to the earlier ones.
//!
//! Codex repeats a total whenever its rate limits change. Totals of several limits or processes
//! interleave in one file, and a total may come late or start again. So the difference between two
//! lines is no response.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::agent::transcript::{bounded_count, bounded_name};

/// The totals go into the cursor, which must stay small.
const MAX_TOTALS: usize = 32;

/// Counts in the order of `Tokens::counts`.
pub type Counts = [i64; 4];

#[derive(Deserialize)]
#[expect(clippy::struct_field_names, reason = "the client names them")]
pub struct Usage {
    input_tokens: Option<i64>,
    output_tokens: Option<i64>,
    cached_input_tokens: Option<i64>,
    cache_write_input_tokens: Option<i64>,
}

impl Usage {
    pub fn counts(&self) -> Counts {
        let output = bounded_count(self.output_tokens);
        let cache_read = bounded_count(self.cached_input_tokens);
        let cache_write = bounded_count(self.cache_write_input_tokens);
        // Codex's input includes the cached tokens, and workban's does not.
        let input = bounded_count(self.input_tokens) - cache_read - cache_write;
        [input, output, cache_read, cache_write]
    }
}

/// The latest running totals, each with the rate limit that it was sent with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunningTotals(VecDeque<(String, Counts)>);

impl RunningTotals {
    /// Returns the counts of the response that led to `total`, unless the line brings none.
    pub fn add(&mut self, limit: &str, total: Counts, last: Option<Counts>) -> Option<Counts> {
        if self.0.iter().any(|(_, known)| *known == total) {
            return None;
        }

        let limit = bounded_name(limit);
        let counts = last.or_else(|| self.growth(&limit, total));
        if self.0.len() >= MAX_TOTALS {
            self.0.pop_front();
        }
        self.0.push_back((limit, total));
        counts
    }

    /// Works a response out for a line that has only the total.
    fn growth(&mut self, limit: &str, total: Counts) -> Option<Counts> {
        let of_limit = self.0.iter().filter(|(known, _)| known == limit);
        let (below, above): (Vec<Counts>, Vec<Counts>) = of_limit
            .map(|(_, known)| *known)
            .partition(|known| known.iter().zip(total).all(|(known, new)| *known <= new));

        let Some(base) = below
            .into_iter()
            .max_by_key(|known| known.iter().sum::<i64>())
        else {
            // The count has started again.
            self.0.retain(|(known, _)| known != limit);
            return Some(total);
        };
        // A total between two earlier ones has come late, and the higher one has covered it.
        above
            .is_empty()
            .then(|| std::array::from_fn(|index| total[index] - base[index]))
    }
}
