//! What a board answers about tokens, cost and prices. The field names are part of the HTTP API.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::Page;
use crate::agent::activity::Tokens;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::board::grouping::{Group, Grouping};
use crate::board::money::Money;
use crate::board::prices::{self, Quote, Rates};
use crate::board::tally::{Sum, Tally};

/// A report with this many rows is still well within what a client reads of an answer.
const MAX_ROWS: u32 = 500_000;

#[derive(Clone, Debug, Default, Serialize)]
pub struct UsageFilter {
    pub session: Option<String>,
    pub task: Option<i64>,
    pub since: Option<Timestamp>,
    /// The first moment that no longer counts.
    pub until: Option<Timestamp>,
    /// With this, or across all projects, all rows come in one page.
    pub by: Option<Grouping>,
    /// Whether to cover all projects that the user may see. On a server, that is another route.
    #[serde(skip)]
    pub all_projects: bool,
    /// The `next` of the previous page, or 0 for the first page.
    pub after: i64,
}

impl UsageFilter {
    /// What the rows are grouped by.
    pub fn grouping(&self) -> Grouping {
        self.completed(self.by.clone().unwrap_or_default())
    }

    /// Adds to `by` what it takes to tell the tasks apart.
    pub fn completed(&self, by: Grouping) -> Grouping {
        if self.all_projects {
            by.across_projects()
        } else {
            by
        }
    }

    pub fn check(&self) -> Result<()> {
        if let (Some(since), Some(until)) = (self.since, self.until)
            && until < since
        {
            let message = format!("the report would end at {until}, before its start at {since}");
            return Err(Error::invalid(message));
        }
        if self.all_projects && self.task.is_some() {
            let message = "a task's number holds in one project, not across all";
            return Err(Error::invalid(message));
        }
        Ok(())
    }

    pub fn check_for_one_page(&self) -> Result<()> {
        if self.after != 0 {
            let message = "this report comes in one page, so it takes no `after`";
            return Err(Error::invalid(message));
        }
        self.check()
    }
}

/// Parses a time with its offset, or a date, which stands for its midnight in UTC.
pub fn parse_time(typed: &str) -> Result<Timestamp, String> {
    if let Ok(time) = typed.parse() {
        return Ok(time);
    }

    // A `Date` also parses from a time without an offset, and would silently drop the time of day.
    let is_date_alone = typed.len() <= "YYYY-MM-DD".len();
    if is_date_alone && let Ok(date) = typed.parse::<Date>() {
        // People write 9999-12-31 for "no end", which is a day past the last time that there is.
        let midnight = format!("{date}T00:00Z").parse();
        return Ok(midnight.unwrap_or(Timestamp::MAX));
    }

    Err("a date is written as 2026-12-01, and a time as 2026-12-01T09:00+01:00".to_owned())
}

/// A page of usage, which never splits a task's rows.
#[derive(Clone, Debug, Deserialize)]
pub struct UsagePage {
    pub by: Grouping,
    pub items: Vec<UsageRow>,
    pub next: Option<i64>,
    /// The sum of this page's rows.
    pub total: Sum,
    /// The day of the board's built-in prices.
    pub prices_date: String,
}

impl UsagePage {
    /// The only page, which has all of `tally`. That is grouped by `by`.
    pub fn of(tally: Tally, by: Grouping) -> Result<Self> {
        let total = tally.total();
        let rows = tally.into_rows(&by);
        if rows.len() > MAX_ROWS as usize {
            let limit = text::grouped(MAX_ROWS.into());
            let error = Error::invalid(format!("a report has at most {limit} rows"));
            return Err(error.hint("choose a shorter time, or group by less"));
        }

        let row = |(group, sum): (Group, Sum)| UsageRow {
            group,
            tokens: sum.tokens,
            cost: sum.has_price.then_some(sum.cost),
            has_unpriced: !sum.unpriced.is_empty(),
        };
        Ok(Self {
            by,
            items: rows.into_iter().map(row).collect(),
            next: None,
            total,
            prices_date: prices::built_in_date().to_owned(),
        })
    }

    /// The rows as JSON has them, with a field for each name in `by`.
    pub fn rows(&self) -> Vec<impl Serialize> {
        let by = &self.by;
        self.items.iter().map(|row| ShownRow { row, by }).collect()
    }

    pub fn into_page(self) -> Page<UsageRow> {
        Page {
            items: self.items,
            next: self.next,
        }
    }
}

impl Serialize for UsagePage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut page = serializer.serialize_struct("UsagePage", 5)?;
        page.serialize_field("by", &self.by)?;
        page.serialize_field("items", &self.rows())?;
        page.serialize_field("next", &self.next)?;
        page.serialize_field("total", &self.total)?;
        page.serialize_field("prices_date", &self.prices_date)?;
        page.end()
    }
}

/// The tokens of one group, such as those that one model spent on one task.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct UsageRow {
    #[serde(flatten)]
    pub group: Group,
    #[serde(flatten)]
    pub tokens: Tokens,
    /// `None` if none of the tokens have a price.
    pub cost: Option<Money>,
    /// Whether `cost` leaves tokens out.
    pub has_unpriced: bool,
}

impl UsageRow {
    /// Lists the names and values of the row's fields in a report by `by`, for JSON and CSV.
    pub fn fields(&self, by: &Grouping) -> Vec<(&'static str, Value)> {
        let mut fields = self.group.fields(by);
        fields.extend([
            ("input", json!(self.tokens.input)),
            ("output", json!(self.tokens.output)),
            ("cache_read", json!(self.tokens.cache_read)),
            ("cache_write", json!(self.tokens.cache_write)),
            ("cost", json!(self.cost)),
            ("has_unpriced", json!(self.has_unpriced)),
        ]);
        fields
    }
}

struct ShownRow<'a> {
    row: &'a UsageRow,
    by: &'a Grouping,
}

impl Serialize for ShownRow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.row.fields(self.by))
    }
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
