//! Works out what a client's own totals hold beyond the responses, such as a web search.
//!
//! A total is cumulative. It goes on from the one before it, which in a fork is another session's.
//! What it has grown by, less the responses of that stretch, is its remainder. Where total and
//! responses do not fit together, the remainder comes out too small, and never too large.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use jiff::Timestamp;

use super::money::Money;
use super::prices::base_name;
use crate::agent::activity::{AgentTotal, Terms, Tokens};

/// The four counts of tokens, the one-hour cache writes and the searches.
type Counts = [i64; 6];

/// A stored response that a total may cover.
pub struct Response {
    pub model: String,
    /// In milliseconds, on the client's clock.
    pub at: i64,
    pub tokens: Tokens,
    pub terms: Terms,
}

/// What one model has spent between two totals.
#[derive(Debug, Default, PartialEq)]
pub struct Stretch {
    /// The position of the total that ends it.
    pub total: usize,
    pub model: String,
    /// The positions of the model's responses.
    pub responses: Vec<usize>,
    pub responses_of_all_models: Range<usize>,
    /// The remainder.
    pub tokens: Tokens,
    pub terms: Terms,
    /// What the client says that the responses and the remainder have cost together.
    pub cost: Option<Money>,
}

/// The sum of all counts, by which the totals of one count are ordered.
pub fn size_of(total: &AgentTotal) -> i64 {
    let tokens: Tokens = total.models.iter().map(|model| model.tokens).sum();
    tokens.total()
}

/// Whether `later` can have gone on from `earlier`.
pub fn can_follow(later: &AgentTotal, earlier: &AgentTotal) -> bool {
    let sum = |total: &AgentTotal| total.models.iter().map(|it| it.tokens).sum::<Tokens>();
    let mut pairs = sum(later).counts().into_iter().zip(sum(earlier).counts());
    pairs.all(|(later, earlier)| later >= earlier)
}

/// Sorts a session's totals, and splits them where its client has begun to count from zero again.
pub fn counts_in(totals: &mut [AgentTotal]) -> impl Iterator<Item = &[AgentTotal]> {
    // The size is the surer order, but only a start shows that two totals are of one count.
    totals.sort_by_key(|it| {
        (
            it.started_at,
            it.started_at.is_none().then_some(it.at),
            size_of(it),
        )
    });
    totals.chunk_by(|one, next| {
        one.started_at.is_some() && one.started_at == next.started_at || can_follow(next, one)
    })
}

/// Splits the totals of one count into stretches.
///
/// `base` is the total that the first goes on from. `responses` are those that came after it, in order.
pub fn stretches(
    totals: &[AgentTotal],
    base: Option<&AgentTotal>,
    responses: &[Response],
) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    let mut previous = base.map(by_model).unwrap_or_default();
    let mut covered_until = i64::MIN;
    let mut excess = Counts::default();

    for (position, total) in totals.iter().enumerate() {
        let current = by_model(total);
        let mut growth = growth(&current, &previous);

        let until = total.at.as_millisecond();
        let since = total.since.map_or(i64::MIN, Timestamp::as_millisecond);
        let from = since.max(covered_until.saturating_add(1));
        let start = responses.partition_point(|response| response.at < from);
        let end = responses.partition_point(|response| response.at <= until);
        let covered = start..end.max(start);
        for index in covered.clone() {
            let response = &responses[index];
            let entry = growth.entry(base_name(&response.model)).or_default();
            entry.take(index, response);
        }

        offset_excess(&mut growth, &mut excess);
        for entry in growth.into_values() {
            stretches.push(entry.into_stretch(position, covered.clone()));
        }
        previous = current;
        covered_until = covered_until.max(until);
    }
    stretches
}

/// One model's share of a total, or of its growth.
#[derive(Clone, Default)]
struct Entry {
    model: String,
    counts: Counts,
    cost: Option<Money>,
    responses: Vec<usize>,
    region: Option<String>,
}

/// A client names a model as it was asked for, and a response as it was served.
fn by_model(total: &AgentTotal) -> BTreeMap<String, Entry> {
    let mut entries = BTreeMap::new();
    for model in &total.models {
        let entry = entries.entry(base_name(&model.model)).or_insert(Entry {
            model: model.model.clone(),
            cost: Some(Money::default()),
            ..Entry::default()
        });
        entry.add(counts_of(model.tokens, &model.terms), 1);
        entry.cost = entry.cost.zip(model.cost).map(|(sum, it)| sum + it.into());
    }
    entries
}

fn growth(
    current: &BTreeMap<String, Entry>,
    previous: &BTreeMap<String, Entry>,
) -> BTreeMap<String, Entry> {
    let mut growth = current.clone();
    for (name, earlier) in previous {
        let entry = growth.entry(name.clone()).or_default();
        entry.add(earlier.counts, -1);
        entry.cost = entry.cost.zip(earlier.cost).map(|(now, then)| Money {
            nanodollars: (now.nanodollars - then.nanodollars).max(0),
        });
    }
    growth
}

/// Takes what the responses hold beyond their own model's growth from the other models.
///
/// A gateway may serve another model than the one in the total. What is still left over stays in
/// `excess` for the next total, since the responses may have been that one's.
fn offset_excess(growth: &mut BTreeMap<String, Entry>, excess: &mut Counts) {
    let mut entries: Vec<&mut Entry> = growth.values_mut().collect();
    for (kind, excess) in excess.iter_mut().enumerate() {
        entries.sort_by_key(|entry| Reverse(entry.counts[kind]));
        for entry in entries.iter_mut().filter(|it| it.counts[kind] < 0) {
            *excess -= entry.counts[kind];
            entry.adjust(kind, 0);
        }
        for entry in &mut entries {
            let taken = entry.counts[kind].min(*excess);
            *excess -= taken;
            entry.adjust(kind, entry.counts[kind] - taken);
        }
    }
}

impl Entry {
    fn add(&mut self, counts: Counts, sign: i64) {
        for (sum, count) in self.counts.iter_mut().zip(counts) {
            *sum = sum.saturating_add(sign * count);
        }
    }

    fn take(&mut self, index: usize, response: &Response) {
        self.add(counts_of(response.tokens, &response.terms), -1);
        self.responses.push(index);
        self.model.clone_from(&response.model);
        self.region.clone_from(&response.terms.region);
    }

    /// Once a count of tokens is changed, the client's cost is that of other tokens.
    fn adjust(&mut self, kind: usize, count: i64) {
        let is_of_tokens = kind < Tokens::default().counts().len();
        if self.counts[kind] != count && is_of_tokens {
            self.cost = None;
        }
        self.counts[kind] = count;
    }

    fn into_stretch(self, total: usize, covered: Range<usize>) -> Stretch {
        let [
            input,
            output,
            cache_read,
            cache_write,
            for_an_hour,
            web_searches,
        ] = self.counts.map(|count| count.min(Tokens::MAX_COUNT));
        Stretch {
            total,
            model: self.model,
            responses: self.responses,
            responses_of_all_models: covered,
            tokens: Tokens::from_counts([input, output, cache_read, cache_write]),
            terms: Terms {
                cache_write_1h: for_an_hour.min(cache_write),
                service_tier: None,
                region: self.region,
                web_searches,
                summed: true,
            },
            cost: self.cost,
        }
    }
}

fn counts_of(tokens: Tokens, terms: &Terms) -> Counts {
    let [input, output, cache_read, cache_write] = tokens.counts();
    [
        input,
        output,
        cache_read,
        cache_write,
        terms.cache_write_1h,
        terms.web_searches,
    ]
}

/// Splits `cost` in proportion to `weights`. The shares add up to it exactly.
pub fn split(cost: Money, weights: &[i64]) -> Vec<Money> {
    let mut weight_left: i128 = weights.iter().copied().map(i128::from).sum();
    let mut cost_left = cost.nanodollars;

    let mut shares = Vec::new();
    for weight in weights.iter().copied().map(i128::from) {
        let share = (i128::from(cost_left) * weight).checked_div(weight_left);
        let nanodollars = share.and_then(|it| it.try_into().ok()).unwrap_or(0);
        shares.push(Money { nanodollars });
        cost_left -= nanodollars;
        weight_left -= weight;
    }
    shares
}
