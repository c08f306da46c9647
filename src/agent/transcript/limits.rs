//! Fits what a line says into the board's limits, so that one odd line cannot hold up later ones.

use crate::agent::activity::{ModelTotal, Terms, Tokens};
use crate::base::text;

/// The most totals in one batch.
pub const MAX_TOTALS: usize = 100;
const MAX_MODELS: usize = 100;
const MAX_NAME_BYTES: usize = 100;
/// In US dollars. A higher figure is no real cost.
const MAX_COST: f64 = 1e9;

/// Shortens a name that goes to the board or into the cursor, which must stay small.
pub fn bounded_name(name: &str) -> String {
    text::one_line(name, MAX_NAME_BYTES)
}

/// Returns a count that can be added to others without overflow.
pub fn bounded_count(count: Option<i64>) -> i64 {
    count.unwrap_or(0).clamp(0, Tokens::MAX_COUNT)
}

pub fn model(name: &str) -> String {
    filled_name(name).unwrap_or_else(|| "unknown".to_owned())
}

pub fn tokens(tokens: Tokens) -> Tokens {
    Tokens::from_counts(tokens.counts().map(|count| bounded_count(Some(count))))
}

pub fn terms(terms: Terms, tokens: Tokens) -> Terms {
    Terms {
        cache_write_1h: terms.cache_write_1h.clamp(0, tokens.cache_write),
        service_tier: terms.service_tier.and_then(|tier| filled_name(&tier)),
        region: terms.region.and_then(|region| filled_name(&region)),
        web_searches: bounded_count(Some(terms.web_searches)),
        summed: terms.summed,
    }
}

pub fn models(totals: Vec<ModelTotal>) -> Vec<ModelTotal> {
    let fitted = totals.into_iter().take(MAX_MODELS).map(|total| {
        let tokens = tokens(total.tokens);
        ModelTotal {
            model: model(&total.model),
            tokens,
            terms: terms(total.terms, tokens),
            cost: total.cost.filter(|cost| (0.0..=MAX_COST).contains(cost)),
        }
    });
    fitted.collect()
}

fn filled_name(name: &str) -> Option<String> {
    Some(bounded_name(name)).filter(|name| !name.is_empty())
}
