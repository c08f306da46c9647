//! One model's prices at one time, and how those that a list leaves out follow from the others.

use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::{array, iter};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::base::config::prices::Price;
use crate::base::error::{Error, Result};
use crate::base::text;

/// A dollar for each token. The limits keep every sum finite.
pub(super) const MAX_PRICE: f64 = 1_000_000.0;
/// The most that a fee in dollars, or a factor, may be.
pub(super) const MAX_FACTOR: f64 = 100.0;
const MAX_ANNOUNCED: usize = 16;
const MAX_TIERS: usize = 100;
/// Prices are kept to nine decimals, so that 0.1 times 3 is shown as 0.3.
const STEPS_PER_DOLLAR: f64 = 1e9;

/// The prices of input, output, cache reads, cache writes and one-hour cache writes.
pub(super) type Columns = [f64; 5];

/// One model's prices, in US dollars per million tokens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    #[serde(flatten)]
    pub(super) standard: Listed,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) tiers: Vec<Tier>,
    /// The factor on tokens for a request that is confined to a region.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) regional: Option<f64>,
    /// In US dollars for each search.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) web_search: Option<f64>,
    /// In an imported list, the prices that the vendor has announced, by their first days.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub announced: BTreeMap<Date, Self>,
}

/// The prices that a list states for one tier.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Listed {
    pub input: f64,
    pub output: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_read: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write_1h: Option<f64>,
}

/// The prices of another service tier, of long prompts, or of both.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Tier {
    #[serde(default, skip_serializing_if = "is_default")]
    pub service: Service,
    /// It holds for the whole of a request whose prompt has more tokens than this.
    #[serde(default, skip_serializing_if = "is_default")]
    pub above: u32,
    #[serde(flatten)]
    pub prices: Listed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Service {
    #[default]
    Standard,
    Fast,
    Priority,
    Ultrafast,
    Flex,
    Batch,
}

/// A tier with every price worked out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub service: Service,
    pub above: u32,
    pub prices: Columns,
}

impl Service {
    const NAMES: [(Self, &str); 6] = [
        (Self::Standard, "standard"),
        (Self::Fast, "fast"),
        (Self::Priority, "priority"),
        (Self::Ultrafast, "ultrafast"),
        (Self::Flex, "flex"),
        (Self::Batch, "batch"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        let found = Self::NAMES.iter().find(|(_, known)| *known == name);
        found.map(|(service, _)| *service)
    }

    fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// Codex takes both words for the same tier.
    pub fn synonym(self) -> Self {
        match self {
            Self::Fast => Self::Priority,
            Self::Priority => Self::Fast,
            other => other,
        }
    }
}

impl Listed {
    pub fn from_columns([input, output, cache_read, cache_write, cache_write_1h]: Columns) -> Self {
        Self {
            input,
            output,
            cache_read: Some(cache_read),
            cache_write: Some(cache_write),
            cache_write_1h: Some(cache_write_1h),
        }
    }

    pub fn times(self, factor: f64) -> Self {
        let times = |price: f64| rounded(price * factor);
        Self {
            input: times(self.input),
            output: times(self.output),
            cache_read: self.cache_read.map(times),
            cache_write: self.cache_write.map(times),
            cache_write_1h: self.cache_write_1h.map(times),
        }
    }

    /// Gives the cache the prices that it lacks, in the proportion to input that `other` has.
    fn completed_by(self, other: Self) -> Self {
        let other = other.times(ratio(self.input, other.input));
        Self {
            cache_read: self.cache_read.or(other.cache_read),
            cache_write: self.cache_write.or(other.cache_write),
            cache_write_1h: self.cache_write_1h.or(other.cache_write_1h),
            ..self
        }
    }

    /// A cached token that has no price of its own is one of input.
    fn columns(self) -> Columns {
        let cache_write = self.cache_write.unwrap_or(self.input);
        [
            self.input,
            self.output,
            self.cache_read.unwrap_or(self.input),
            cache_write,
            self.cache_write_1h.unwrap_or(cache_write),
        ]
    }
}

impl From<&Price> for Rates {
    fn from(price: &Price) -> Self {
        Self::flat(Listed {
            input: price.input,
            output: price.output,
            cache_read: Some(price.cache_read),
            cache_write: Some(price.cache_write),
            cache_write_1h: None,
        })
    }
}

impl Rates {
    pub(super) fn flat(standard: Listed) -> Self {
        Self {
            standard,
            tiers: Vec::new(),
            regional: None,
            web_search: None,
            announced: BTreeMap::new(),
        }
    }

    /// Refuses numbers that cannot be prices.
    pub fn check(&self) -> Result<()> {
        if self.tiers.len() > MAX_TIERS {
            let cause = format!("a model can have at most {MAX_TIERS} tiers of prices");
            return Err(Error::invalid(cause));
        }
        let mut prices = iter::once(self.standard)
            .chain(self.tiers.iter().map(|tier| tier.prices))
            .flat_map(Listed::columns);
        if prices.any(|price| !(0.0..=MAX_PRICE).contains(&price)) {
            let cause = format!("a price must be from 0 to {MAX_PRICE} dollars per million tokens");
            return Err(Error::invalid(cause));
        }
        for (name, number) in [("regional", self.regional), ("web_search", self.web_search)] {
            if number.is_some_and(|number| !(0.0..=MAX_FACTOR).contains(&number)) {
                let cause = format!("`{name}` must be from 0 to {MAX_FACTOR}");
                return Err(Error::invalid(cause));
            }
        }
        let mut announced = self.announced.values();
        if announced.len() > MAX_ANNOUNCED || announced.clone().any(|it| !it.announced.is_empty()) {
            let cause =
                format!("a model can have one list of at most {MAX_ANNOUNCED} announced prices");
            return Err(Error::invalid(cause));
        }
        announced.try_for_each(Self::check)
    }

    /// Returns each tier's label, and its prices of input, output, cache reads, cache writes and
    /// one-hour cache writes.
    pub fn lines(&self) -> Vec<(String, [f64; 5])> {
        let label = |row: &Row| {
            let tokens = text::grouped(row.above.into());
            match (row.service, row.above) {
                (service, 0) => service.name().to_owned(),
                (Service::Standard, _) => format!("above {tokens} tokens"),
                (service, _) => format!("{}, above {tokens} tokens", service.name()),
            }
        };
        let rows = self.rows();
        rows.iter().map(|row| (label(row), row.prices)).collect()
    }

    /// Returns the surcharge and the fee, each as a sentence.
    pub fn notes(&self) -> Vec<String> {
        let regional = self
            .regional
            .map(|factor| format!("Tokens cost {factor} times as much in a fixed region."));
        let search = self
            .web_search
            .map(|fee| format!("A web search costs ${fee}."));
        regional.into_iter().chain(search).collect()
    }

    /// Works out every service tier at every length of prompt, from short to long.
    ///
    /// The vendors' factors stack, so a pair that is not listed follows from the two that are.
    pub(super) fn rows(&self) -> Vec<Row> {
        let mut services = BTreeSet::from([Service::Standard]);
        services.extend(self.tiers.iter().map(|tier| tier.service));
        let mut thresholds = BTreeSet::from([0]);
        thresholds.extend(self.tiers.iter().map(|tier| tier.above));

        let short = self.standard.columns();
        let mut rows = Vec::new();
        for service in services {
            let served = self.listed_or(service, 0, short);
            let mut standard = short;
            for &above in &thresholds {
                standard = self.listed_or(Service::Standard, above, standard);
                let stacked = in_proportion(served, standard, short);
                rows.push(Row {
                    service,
                    above,
                    prices: self.listed_or(service, above, stacked),
                });
            }
        }
        rows
    }

    fn listed_or(&self, service: Service, above: u32, expected: Columns) -> Columns {
        let mut tiers = self.tiers.iter();
        match tiers.find(|tier| (tier.service, tier.above) == (service, above)) {
            Some(tier) => {
                let expected = Listed::from_columns(expected);
                tier.prices.completed_by(expected).columns()
            }
            None => expected,
        }
    }

    /// Adds the facts that only `known` has, in the proportions that they have there.
    pub(super) fn completed_by(mut self, known: &Self) -> Self {
        self.standard = self.standard.completed_by(known.standard);
        self.regional = self.regional.or(known.regional);
        self.web_search = self.web_search.or(known.web_search);

        let own = self.tiers.clone();
        let is_missing = |row: &Row| match (row.service, row.above) {
            (Service::Standard, 0) => false,
            (Service::Standard, _) => own.iter().all(|tier| tier.above == 0),
            (service, 0) => !own
                .iter()
                .any(|tier| [service, service.synonym()].contains(&tier.service)),
            // These follow from the others.
            _ => false,
        };
        let (now, before) = (self.standard.columns(), known.standard.columns());
        for row in known.rows().into_iter().filter(is_missing) {
            self.tiers.push(Tier {
                service: row.service,
                above: row.above,
                prices: Listed::from_columns(in_proportion(now, row.prices, before)),
            });
        }
        self
    }

    /// Returns the rates in one region, to which no further surcharge applies.
    pub(super) fn in_region(mut self, factor: f64) -> Self {
        self.standard = self.standard.times(factor);
        for tier in &mut self.tiers {
            tier.prices = tier.prices.times(factor);
        }
        self.regional = None;
        self
    }

    /// Returns the rates of a model that always runs in fast mode, if this one has that mode.
    pub(super) fn always_fast(&self) -> Option<Self> {
        let rows = self.rows();
        let service = [Service::Fast, Service::Priority]
            .into_iter()
            .find(|service| rows.iter().any(|row| row.service == *service))?;
        let fast = rows.iter().filter(|row| row.service == service);
        let mut tiers = fast.map(|row| Tier {
            service: Service::Standard,
            above: row.above,
            prices: Listed::from_columns(row.prices),
        });
        Some(Self {
            standard: tiers.next()?.prices,
            tiers: tiers.collect(),
            ..self.clone()
        })
    }
}

/// Changes each of `prices` as `to` differs from `from`.
fn in_proportion(prices: Columns, to: Columns, from: Columns) -> Columns {
    array::from_fn(|column| rounded(prices[column] * ratio(to[column], from[column])))
}

/// What is free gives no proportion.
fn ratio(price: f64, other: f64) -> f64 {
    if rounded(other) > 0.0 {
        price / other
    } else {
        1.0
    }
}

pub(super) fn rounded(price: f64) -> f64 {
    (price * STEPS_PER_DOLLAR).round() / STEPS_PER_DOLLAR
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
