//! The client's own count, which it writes as a `cost-state` line when a run ends.
//!
//! A resume and a fork go on from the last count that was written. That lacks the responses of a
//! run that was killed or is still going, although their lines are in the file.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::agent::activity::{ModelTotal, Terms, Tokens};
use crate::agent::transcript::{Total, bounded_count, bounded_name};

/// The names go into the cursor, which must stay small.
const MAX_ALIASES: usize = 16;

pub struct CostState {
    /// In milliseconds since 1970.
    pub start_time: Option<i64>,
    /// The milliseconds of all runs so far.
    pub duration: Option<i64>,
    /// By the name that the client asked for.
    pub models: BTreeMap<String, ModelUsage>,
    /// The client gives a model that it does not know its default model's price, and does not say
    /// which model that was.
    pub has_guessed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelUsage {
    input_tokens: Option<i64>,
    output_tokens: Option<i64>,
    cache_read_input_tokens: Option<i64>,
    cache_creation_input_tokens: Option<i64>,
    cache_creation_ephemeral1h_input_tokens: Option<i64>,
    web_search_requests: Option<i64>,
    #[serde(rename = "costUSD")]
    cost: Option<f64>,
}

/// What earlier lines say about the next total.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Runs {
    /// The model that answered, by the other name that the client had asked a gateway for.
    aliases: BTreeMap<String, String>,
    /// The latest response that a fork has copied, and the session that made it.
    last_copy: Option<(Timestamp, String)>,
    /// A time after all responses that the run did not make itself.
    inherited_until: Option<Timestamp>,
    resumed_at: Option<Timestamp>,
    /// The `duration` of the last total.
    duration: Option<i64>,
}

impl Runs {
    pub fn note_alias(&mut self, requested: &str, served: &str) {
        if self.aliases.len() < MAX_ALIASES {
            let alias = self.aliases.entry(bounded_name(requested));
            alias.or_insert_with(|| bounded_name(served));
        }
    }

    /// Notes a response of `session`. A fork within a running client may keep that client's count.
    pub fn note_copy(&mut self, at: Timestamp, session: &str, is_new_process: bool) {
        self.last_copy = Some((at, bounded_name(session)));
        let just_after = at.checked_add(SignedDuration::from_millis(1)).ok();
        self.inherited_until = just_after.filter(|_| is_new_process);
    }

    pub fn note_resume(&mut self, at: Option<Timestamp>) {
        self.resumed_at = at;
    }

    /// `latest` is the latest time in the file so far.
    pub fn total(&mut self, state: CostState, latest: Option<Timestamp>) -> Option<Total> {
        let started_at = state.start_time;
        let started_at = started_at.and_then(|time| Timestamp::from_millisecond(time).ok());

        // A run that goes on from a session without a total starts the count itself.
        let goes_on = self.resumed_at.is_some() || self.last_copy.is_some();
        let since = self
            .start_of_run(state.duration, latest)
            .max(started_at.filter(|_| goes_on));
        self.duration = state.duration;
        self.resumed_at = None;

        // The fork of a session that has no total yet starts a count of its own.
        let last_copy = self.last_copy.clone();
        let parent = last_copy.filter(|(at, _)| started_at.is_some_and(|start| start <= *at));

        let models = self.models(state);
        (!models.is_empty()).then(|| Total {
            started_at,
            since: since.max(self.inherited_until),
            parent: parent.map(|(_, session)| session),
            models,
        })
    }

    /// Returns a time that is not after the start of the run that has ended.
    ///
    /// The last resume alone does not tell, since an earlier run may go on in another terminal.
    fn start_of_run(&self, duration: Option<i64>, latest: Option<Timestamp>) -> Option<Timestamp> {
        let length = SignedDuration::from_millis(duration?.checked_sub(self.duration?)?);
        Some(self.resumed_at?.min(latest?.checked_sub(length).ok()?))
    }

    /// Names the models as their responses do, so that the board can take those off the total.
    fn models(&self, state: CostState) -> Vec<ModelTotal> {
        let mut totals = BTreeMap::<String, ModelTotal>::new();
        for (requested, usage) in state.models {
            let served = self.aliases.get(&requested).cloned();
            let is_priced = !state.has_guessed && served.is_none();
            let model = served.unwrap_or(requested);

            let total = totals.entry(model.clone()).or_insert(ModelTotal {
                model,
                cost: Some(0.0),
                ..ModelTotal::default()
            });
            usage.add_to(total, is_priced);
        }
        totals.into_values().collect()
    }
}

impl ModelUsage {
    fn add_to(&self, total: &mut ModelTotal, is_priced: bool) {
        let tokens = Tokens {
            input: bounded_count(self.input_tokens),
            output: bounded_count(self.output_tokens),
            cache_read: bounded_count(self.cache_read_input_tokens),
            cache_write: bounded_count(self.cache_creation_input_tokens),
        };
        total.tokens = [total.tokens, tokens].into_iter().sum();

        let for_an_hour = bounded_count(self.cache_creation_ephemeral1h_input_tokens);
        let searches = bounded_count(self.web_search_requests);
        total.terms = Terms {
            cache_write_1h: total.terms.cache_write_1h.saturating_add(for_an_hour),
            web_searches: total.terms.web_searches.saturating_add(searches),
            summed: true,
            ..Terms::default()
        };

        let costs = total.cost.zip(self.cost).filter(|_| is_priced);
        total.cost = costs.map(|(earlier, own)| earlier + own);
    }
}
