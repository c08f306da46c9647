//! What a board answers about tokens, cost and prices. The field names are part of the HTTP API.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Page;
use crate::agent::activity::Tokens;
use crate::board::money::Money;
use crate::board::prices::{Quote, Rates};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UsageFilter {
    pub session: Option<String>,
    pub task: Option<i64>,
    pub since: Option<Timestamp>,
    /// The `next` of the previous page, or 0 for the first page.
    pub after: i64,
}

/// A page of usage, which never splits a task's rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UsagePage {
    pub items: Vec<UsageRow>,
    pub next: Option<i64>,
    /// The day of the board's built-in prices.
    pub prices_date: String,
}

impl UsagePage {
    pub fn into_page(self) -> Page<UsageRow> {
        Page {
            items: self.items,
            next: self.next,
        }
    }
}

/// The tokens that one model spent on one task.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UsageRow {
    /// `None` for tokens that count for their session alone.
    pub task: Option<i64>,
    /// The task's title.
    pub title: Option<String>,
    pub model: String,
    #[serde(flatten)]
    pub tokens: Tokens,
    /// `None` if none of the tokens have a price.
    pub cost: Option<Money>,
    /// Whether `cost` leaves tokens out.
    pub has_unpriced: bool,
}

/// Prices to import, by the name of their model.
pub type PriceList = BTreeMap<String, Rates>;

/// The prices that apply today.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Quotes {
    /// The day of the board's built-in prices.
    pub prices_date: String,
    pub items: Vec<ModelPrice>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelPrice {
    pub model: String,
    #[serde(flatten)]
    pub quote: Quote,
}
