//! The overview of what tokens have cost: in total, by task, by model and by week.

use std::cmp::Reverse;

use serde::Serialize;
use serde_json::{Map, Value};

use super::grouping::{Dimension, Group, Grouping};
use super::model::UsageFilter;
use super::prices;
use super::tally::{Sum, Tally};

/// Only this many of the most costly tasks are listed. The other sums cover all tasks.
const MAX_TASKS: usize = 50;

#[derive(Debug, Serialize)]
pub struct Costs {
    pub prices_date: String,
    pub total: Sum,
    /// The most costly first.
    pub tasks: Vec<CostRow>,
    /// The most costly first.
    pub models: Vec<CostRow>,
    /// The latest first.
    pub weeks: Vec<CostRow>,
    /// The sums by the filter's own grouping, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Vec<CostRow>>,
}

#[derive(Debug, Serialize)]
pub struct CostRow {
    #[serde(flatten)]
    pub group: Map<String, Value>,
    #[serde(flatten)]
    pub sum: Sum,
}

impl Costs {
    /// What the tally for [`Self::of`] has to be grouped by.
    pub fn grouping(filter: &UsageFilter) -> Grouping {
        let own = [
            Dimension::Project,
            Dimension::Task,
            Dimension::Model,
            Dimension::Week,
        ];
        Grouping::of(filter.grouping().dimensions().chain(own))
    }

    pub fn of(tally: &Tally, filter: &UsageFilter) -> Self {
        let by_task = filter.completed(Grouping::of([Dimension::Task]));
        let by_week = Grouping::of([Dimension::Week]);
        let by_model = Grouping::of([Dimension::Model]);
        let by_filter = filter.by.is_some().then(|| filter.grouping());

        Self {
            prices_date: prices::built_in_date().to_owned(),
            total: tally.total(),
            tasks: shown(most_costly_first(tally, &by_task).take(MAX_TASKS), &by_task),
            models: shown(most_costly_first(tally, &by_model), &by_model),
            weeks: shown(tally.rows(&by_week).into_iter().rev(), &by_week),
            items: by_filter.map(|by| shown(tally.rows(&by), &by)),
        }
    }
}

fn shown(rows: impl IntoIterator<Item = (Group, Sum)>, by: &Grouping) -> Vec<CostRow> {
    let row = |(group, sum): (Group, Sum)| {
        let fields = group.fields(by).into_iter();
        let group = fields.map(|(name, value)| (name.to_owned(), value));
        CostRow {
            group: group.collect(),
            sum,
        }
    };
    rows.into_iter().map(row).collect()
}

/// The tokens decide between sums that have no price.
fn most_costly_first(tally: &Tally, by: &Grouping) -> impl Iterator<Item = (Group, Sum)> {
    let mut rows = tally.rows(by);
    rows.sort_by_cached_key(|(_, sum)| Reverse((sum.cost, sum.tokens.total())));
    rows.into_iter()
}
