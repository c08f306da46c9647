//! An amount of US dollars.

use std::iter::Sum;
use std::ops::Add;

use serde::{Deserialize, Serialize};

const NANODOLLARS_PER_DOLLAR: f64 = 1e9;

/// It is a whole number of billionths, so that a sum is the same in whatever order it is added up.
/// In JSON it is a number of dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Money {
    pub nanodollars: i64,
}

impl From<f64> for Money {
    #[expect(
        clippy::cast_possible_truncation,
        reason = "the cast stops at nine billion dollars"
    )]
    fn from(dollars: f64) -> Self {
        Self {
            nanodollars: (dollars * NANODOLLARS_PER_DOLLAR).round() as i64,
        }
    }
}

impl From<Money> for f64 {
    #[expect(
        clippy::cast_precision_loss,
        reason = "it is exact up to nine million dollars"
    )]
    fn from(money: Money) -> Self {
        money.nanodollars as Self / NANODOLLARS_PER_DOLLAR
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            nanodollars: self.nanodollars.saturating_add(other.nanodollars),
        }
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}
