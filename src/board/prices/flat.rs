//! Prices sums of tokens at today's standard rates.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{Tariff, built_in_date};
use crate::agent::activity::{Terms, Tokens};
use crate::config::prices::PriceTable;

pub struct Prices {
    date: &'static str,
    own: PriceTable,
}

impl Prices {
    pub fn built_in() -> Self {
        Self {
            date: built_in_date(),
            own: PriceTable::new(),
        }
    }

    pub fn with(mut self, overrides: &PriceTable) -> Self {
        self.own.extend(overrides.clone());
        self
    }

    pub fn date(&self) -> &str {
        self.date
    }

    pub fn cost(&self, model: &str, tokens: &Tokens) -> Option<f64> {
        let terms = Terms {
            summed: true,
            ..Terms::default()
        };
        Tariff::of(model, &self.own, &BTreeMap::new()).cost(Timestamp::now(), tokens, &terms)
    }
}
