//! Which price a model has on each day, and what a response costs at it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::built_in;
use super::names::{Name, canonical};
use super::rates::{Listed, Rates, Row, Service};
use crate::agent::activity::{Terms, Tokens};
use crate::base::config::prices::PriceTable;

const TOKENS_PER_PRICE: f64 = 1_000_000.0;
/// The factor on Claude's tokens in `us-gov.` ids. Other vendors' factors differ.
const GOVERNMENT_CLOUD: f64 = 1.2;

type Imports = BTreeMap<String, Vec<Imported>>;

/// One import of one model, as the board stores it under its key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    pub since: Date,
    pub rates: Rates,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Project,
    Imported,
    BuiltIn,
}

/// The price that applies to a model on some day, and where it comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub source: Source,
    /// The day of the import, or of the vendor's change.
    pub since: Option<Date>,
    pub rates: Rates,
}

/// All prices of one model. Make it once for a name, and use it for many responses.
#[derive(Clone, Debug)]
pub struct Tariff {
    /// Oldest first. Of those with the same start, the last wins.
    periods: Vec<Period>,
}

#[derive(Clone, Debug)]
struct Period {
    quote: Quote,
    rows: Vec<Row>,
}

impl Tariff {
    /// `imported` has at least the entries for [`keys_of`](super::keys_of), each oldest first.
    pub fn of(model: &str, own: &PriceTable, imported: &Imports) -> Self {
        let name = Name::of(model);
        let quotes = match projects_quote(&name, own) {
            Some(quote) => vec![quote],
            None => listed_quotes(&name, imported),
        };
        let period = |quote: Quote| Period {
            rows: quote.rates.rows(),
            quote,
        };
        Self {
            periods: quotes.into_iter().map(period).collect(),
        }
    }

    /// Returns US dollars, or `None` if the model has no price.
    ///
    /// `tokens` may add up several responses, whose prompts all have the price of `prompt` tokens.
    #[expect(
        clippy::cast_precision_loss,
        reason = "an estimate needs fewer than 15 digits"
    )]
    pub fn cost(&self, at: Timestamp, prompt: i64, tokens: &Tokens, terms: &Terms) -> Option<f64> {
        let period = self.period(Offset::UTC.to_datetime(at).date())?;
        let prices = period.row(prompt, terms)?.prices;
        let rates = &period.quote.rates;

        let for_an_hour = terms.cache_write_1h.min(tokens.cache_write).max(0);
        let counts = [
            tokens.input,
            tokens.output,
            tokens.cache_read,
            tokens.cache_write - for_an_hour,
            for_an_hour,
        ];
        let columns = counts.into_iter().zip(prices);
        let mut sum: f64 = columns.map(|(count, price)| count as f64 * price).sum();
        if terms.region.as_deref().is_some_and(is_fixed_region) {
            sum *= rates.regional.unwrap_or(1.0);
        }
        let fees = terms.web_searches as f64 * rates.web_search.unwrap_or(0.0);
        Some(sum / TOKENS_PER_PRICE + fees)
    }

    /// Whether the price of a day changes between two lengths of prompt.
    pub fn has_threshold_between(&self, at: Timestamp, shorter: i64, longer: i64) -> bool {
        let day = Offset::UTC.to_datetime(at).date();
        let mut rows = self.period(day).into_iter().flat_map(|it| &it.rows);
        rows.any(|row| row.above > 0 && (shorter..longer).contains(&row.above.into()))
    }

    /// Returns the price of a day. It includes the surcharge for a region in the model's id.
    pub fn quote(&self, day: Date) -> Option<Quote> {
        self.period(day).map(|period| period.quote.clone())
    }

    /// The earliest price also covers the days before it, which would otherwise have none.
    fn period(&self, day: Date) -> Option<&Period> {
        let day = Some(day).max(self.periods.first()?.quote.since);
        let mut periods = self.periods.iter();
        periods.rfind(|period| period.quote.since <= day)
    }
}

impl Period {
    fn row(&self, prompt: i64, terms: &Terms) -> Option<&Row> {
        let is_reached = |row: &Row| row.above == 0 || prompt > i64::from(row.above);
        let of_service = |service| {
            let mut rows = self.rows.iter();
            rows.rfind(|row| row.service == service && is_reached(row))
        };
        let service = terms.service_tier.as_deref().and_then(Service::named);
        let service = service.unwrap_or_default();
        [service, service.synonym(), Service::Standard]
            .into_iter()
            .find_map(of_service)
    }
}

/// The number of tokens by which a response counts as a long prompt or not.
pub fn prompt_length(tokens: &Tokens, terms: &Terms) -> i64 {
    if terms.summed {
        return 0;
    }
    let cached = tokens.cache_read.saturating_add(tokens.cache_write);
    tokens.input.saturating_add(cached)
}

fn projects_quote(name: &Name, own: &PriceTable) -> Option<Quote> {
    let price_of = |spelling: &String| own.iter().rfind(|(key, _)| canonical(key) == *spelling);
    let (_, price) = name.spellings().iter().find_map(price_of)?;
    Some(Quote {
        source: Source::Project,
        since: None,
        rates: price.into(),
    })
}

fn listed_quotes(name: &Name, imported: &Imports) -> Vec<Quote> {
    let mut quotes = quotes_under(name, &name.keys(), imported);

    // These two stand in for the model's own price, up to the day on which a list first has it.
    if let Some(standard) = name.at_standard_speed() {
        let of_standard = quotes_under(name, &standard.keys(), imported);
        let fast = of_standard.into_iter().filter_map(|quote| {
            let rates = quote.rates.always_fast()?;
            Some(Quote { rates, ..quote })
        });
        quotes = preceded_by(quotes, fast.collect());
    }
    let resellers = quotes_under(name, &[name.resellers_key()], imported);
    preceded_by(quotes, resellers)
}

fn preceded_by(quotes: Vec<Quote>, mut earlier: Vec<Quote>) -> Vec<Quote> {
    if let Some(first) = quotes.first() {
        earlier.retain(|quote| quote.since < first.since);
    }
    earlier.extend(quotes);
    earlier
}

/// Returns the built-in and imported prices under some keys, in the order of [`Tariff::periods`].
fn quotes_under(name: &Name, keys: &[String], imported: &Imports) -> Vec<Quote> {
    // Where the built-in list tells a variant from its model, the model's imports are not for it.
    let (keys, history) = keys
        .iter()
        .enumerate()
        .map(|(index, key)| (&keys[..=index], built_in::history(key)))
        .find(|(_, history)| !history.is_empty())
        .unwrap_or((keys, Vec::new()));

    let mut quotes = Vec::new();
    for (since, rates) in &history {
        quotes.extend(with_surcharge(rates.clone(), name).map(|rates| Quote {
            source: Source::BuiltIn,
            since: *since,
            rates,
        }));
    }
    for key in keys.iter().rev() {
        for import in imported.get(key).into_iter().flatten() {
            let since = Some(import.since);
            if is_out_of_date(import, &history) {
                continue;
            }
            let mut rates = import.rates.clone();
            if let Some((_, known)) = history.iter().rfind(|(start, _)| *start <= since) {
                rates = rates.completed_by(known);
            } else if let Some(known) = anthropics_rules(&name.base) {
                rates = rates.completed_by(&known);
            }
            // The entry for a region's own id has the surcharge in it.
            let rates = if name.region.is_some() && name.in_full.contains(key) {
                Some(rates.in_region(1.0))
            } else {
                with_surcharge(rates, name)
            };
            quotes.extend(rates.map(|rates| Quote {
                source: Source::Imported,
                since,
                rates,
            }));
        }
    }
    quotes.sort_by_key(|quote| quote.since);
    quotes
}

/// Whether an import has a price that the vendor had already replaced, as a list does that lags.
fn is_out_of_date(import: &Imported, history: &[(Option<Date>, Rates)]) -> bool {
    let main_prices = |rates: &Rates| (rates.standard.input, rates.standard.output);
    let begun = history.partition_point(|(start, _)| *start <= Some(import.since));
    let latest_match = history[..begun]
        .iter()
        .rposition(|(_, rates)| main_prices(rates) == main_prices(&import.rates));
    latest_match.is_some_and(|position| position + 1 < begun)
}

/// The proportions that Anthropic's price list gives as its rule, for a Claude that is new.
fn anthropics_rules(base: &str) -> Option<Rates> {
    let is_recent = base.starts_with("claude-") && !base.starts_with("claude-3");
    is_recent.then(|| Rates {
        regional: Some(1.1),
        web_search: Some(0.01),
        ..Rates::flat(Listed::from_columns([1.0, 5.0, 0.1, 1.25, 2.0]))
    })
}

/// Returns `None` if the region has a surcharge that is not known.
fn with_surcharge(rates: Rates, name: &Name) -> Option<Rates> {
    match (name.region.as_deref(), rates.regional) {
        (Some("us-gov"), _) => name
            .base
            .starts_with("claude-")
            .then(|| rates.in_region(GOVERNMENT_CLOUD)),
        (Some(region), Some(factor)) if is_fixed_region(region) => Some(rates.in_region(factor)),
        _ => Some(rates),
    }
}

/// Whether this is a place such as `us`, as opposed to `global` or `not_available`.
fn is_fixed_region(region: &str) -> bool {
    region.len() == 2 || region == "apac"
}
