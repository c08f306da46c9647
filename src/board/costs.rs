//! Adds up what a project's tokens have cost, by task, by model and by week.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use serde::Serialize;

use super::money::Money;
use super::prices;
use crate::agent::activity::Tokens;

/// Only this many of the most costly tasks are listed. The other sums cover all tasks.
const MAX_TASKS: usize = 50;

#[derive(Debug, Serialize)]
pub struct Costs {
    pub prices_date: String,
    pub total: Sum,
    /// The most costly first.
    pub tasks: Vec<TaskCost>,
    /// The most costly first.
    pub models: Vec<ModelCost>,
    /// The latest first.
    pub weeks: Vec<WeekCost>,
}

#[derive(Debug, Default, Serialize)]
pub struct Sum {
    #[serde(flatten)]
    pub tokens: Tokens,
    pub cost: Money,
    /// The models whose tokens `cost` leaves out, because they have no price.
    pub unpriced: BTreeSet<String>,
}

#[derive(Debug, Serialize)]
pub struct TaskCost {
    /// `None` for tokens that count for their session alone.
    pub task: Option<i64>,
    pub title: Option<String>,
    #[serde(flatten)]
    pub sum: Sum,
}

#[derive(Debug, Serialize)]
pub struct ModelCost {
    pub model: String,
    #[serde(flatten)]
    pub sum: Sum,
}

#[derive(Debug, Serialize)]
pub struct WeekCost {
    pub week: Date,
    #[serde(flatten)]
    pub sum: Sum,
}

/// The sums while responses are being added.
#[derive(Default)]
pub struct Sums {
    total: Sum,
    by_task: BTreeMap<Option<i64>, Sum>,
    by_model: BTreeMap<String, Sum>,
    /// By the week's Monday.
    by_week: BTreeMap<Date, Sum>,
}

impl Sums {
    /// Adds one response, whose `cost` is `None` if its model has no price.
    pub fn add(
        &mut self,
        task: Option<i64>,
        model: &str,
        week: Date,
        tokens: Tokens,
        cost: Option<Money>,
    ) {
        for sum in [
            &mut self.total,
            self.by_task.entry(task).or_default(),
            self.by_model.entry(model.to_owned()).or_default(),
            self.by_week.entry(week).or_default(),
        ] {
            sum.add(model, tokens, cost);
        }
    }

    /// The tasks come without their titles.
    pub fn into_costs(self) -> Costs {
        let Self {
            total,
            by_task,
            by_model,
            by_week,
        } = self;
        let mut costs = Costs {
            prices_date: prices::built_in_date().to_owned(),
            total,
            tasks: Vec::new(),
            models: Vec::new(),
            weeks: Vec::new(),
        };
        for (task, sum) in most_costly_first(by_task).take(MAX_TASKS) {
            let title = None;
            costs.tasks.push(TaskCost { task, title, sum });
        }
        for (model, sum) in most_costly_first(by_model) {
            costs.models.push(ModelCost { model, sum });
        }
        for (week, sum) in by_week.into_iter().rev() {
            costs.weeks.push(WeekCost { week, sum });
        }
        costs
    }
}

impl Sum {
    fn add(&mut self, model: &str, tokens: Tokens, cost: Option<Money>) {
        self.tokens = [self.tokens, tokens].into_iter().sum();
        match cost {
            Some(cost) => self.cost = self.cost + cost,
            None => {
                self.unpriced.insert(model.to_owned());
            }
        }
    }

    /// The tokens decide between sums that have no price.
    fn compare(&self, other: &Self) -> Ordering {
        let by_tokens = self.tokens.total().cmp(&other.tokens.total());
        self.cost.cmp(&other.cost).then(by_tokens)
    }
}

fn most_costly_first<K>(sums: BTreeMap<K, Sum>) -> impl Iterator<Item = (K, Sum)> {
    let mut rows = Vec::from_iter(sums);
    rows.sort_by(|(_, one), (_, other)| other.compare(one));
    rows.into_iter()
}
