//! Adds up tokens and their cost by group, within one project or across several.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::grouping::{Group, Grouping};
use super::money::Money;
use crate::agent::activity::Tokens;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sum {
    #[serde(flatten)]
    pub tokens: Tokens,
    pub cost: Money,
    /// The models whose tokens `cost` leaves out, because they have no price.
    pub unpriced: BTreeSet<String>,
    /// Whether any of the tokens have a price, which may be zero.
    #[serde(skip)]
    pub has_price: bool,
}

impl Sum {
    /// `cost` is `None` if `model` has no price.
    pub fn of(model: &str, tokens: Tokens, cost: Option<Money>) -> Self {
        Self {
            tokens,
            cost: cost.unwrap_or_default(),
            unpriced: BTreeSet::from_iter(cost.is_none().then(|| model.to_owned())),
            has_price: cost.is_some(),
        }
    }

    fn add(&mut self, other: &Self) {
        self.tokens = [self.tokens, other.tokens].into_iter().sum();
        self.cost = self.cost + other.cost;
        self.unpriced.extend(other.unpriced.iter().cloned());
        self.has_price |= other.has_price;
    }
}

#[derive(Default)]
pub struct Tally {
    sums: HashMap<Group, Sum>,
}

impl Tally {
    pub fn add(&mut self, group: Group, sum: &Sum) {
        self.sums.entry(group).or_default().add(sum);
    }

    pub fn merge(&mut self, other: Self) {
        if self.is_empty() {
            *self = other;
            return;
        }
        for (group, sum) in other.sums {
            self.add(group, &sum);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sums.is_empty()
    }

    pub fn total(&self) -> Sum {
        let mut total = Sum::default();
        self.sums.values().for_each(|sum| total.add(sum));
        total
    }

    /// Returns the sums in order. `by` may have fewer dimensions than the groups that were added.
    pub fn rows(&self, by: &Grouping) -> Vec<(Group, Sum)> {
        let mut regrouped = Self::default();
        for (group, sum) in &self.sums {
            regrouped.add(group.within(by), sum);
        }

        regrouped.into_rows(by)
    }

    /// Returns the sums in order, without a copy. `by` is what they were grouped by.
    pub fn into_rows(self, by: &Grouping) -> Vec<(Group, Sum)> {
        let mut rows = Vec::from_iter(self.sums);
        rows.sort_unstable_by(|(one, _), (other, _)| by.compare(one, other));
        rows
    }

    /// Gives each group with a task the title that `title_of` returns for that number.
    pub fn with_titles<E>(
        self,
        mut title_of: impl FnMut(i64) -> Result<Option<String>, E>,
    ) -> Result<Self, E> {
        // In the order of the numbers, the titles are read from fewer pages.
        let mut untitled = Vec::from_iter(self.sums);
        untitled.sort_by_cached_key(|(group, _)| group.task);

        let mut sums = HashMap::with_capacity(untitled.len());
        for (mut group, sum) in untitled {
            if let Some(task) = group.task {
                group.title = title_of(task)?;
            }
            sums.insert(group, sum);
        }
        Ok(Self { sums })
    }
}
