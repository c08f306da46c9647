//! What a report of usage is grouped by, and what names each of its rows.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::text;

/// How much of an unknown name an error repeats.
const MAX_NAME_BYTES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Task,
    Model,
    Person,
    Project,
    Client,
    Day,
    Week,
    Month,
}

impl Dimension {
    pub const ALL: [Self; 8] = [
        Self::Task,
        Self::Model,
        Self::Person,
        Self::Project,
        Self::Client,
        Self::Day,
        Self::Week,
        Self::Month,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Task => "task",
            Self::Model => "model",
            Self::Person => "person",
            Self::Project => "project",
            Self::Client => "client",
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
        }
    }
}

impl FromStr for Dimension {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let is_named = |dimension: &Self| dimension.name().eq_ignore_ascii_case(name.trim());
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            format!(
                "cannot group by `{}`; the names are {}",
                text::one_line(name, MAX_NAME_BYTES),
                Self::ALL.map(Self::name).join(", ")
            )
        })
    }
}

/// Dimensions in the order of a report's columns, each once. It is written as `month,person`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Grouping(Vec<Dimension>);

impl Grouping {
    pub fn of(dimensions: impl IntoIterator<Item = Dimension>) -> Self {
        let mut distinct = Vec::new();
        for dimension in dimensions {
            if !distinct.contains(&dimension) {
                distinct.push(dimension);
            }
        }
        Self(distinct)
    }

    pub fn dimensions(&self) -> impl Iterator<Item = Dimension> {
        self.0.iter().copied()
    }

    pub fn has(&self, dimension: Dimension) -> bool {
        self.0.contains(&dimension)
    }

    /// Tasks of two projects may have the same number, so the project has to tell them apart.
    pub fn across_projects(mut self) -> Self {
        if let Some(position) = self.0.iter().position(|it| *it == Dimension::Task)
            && !self.has(Dimension::Project)
        {
            self.0.insert(position, Dimension::Project);
        }
        self
    }

    /// The order of rows. What is unknown comes first, as "no task" does.
    pub fn compare(&self, one: &Group, other: &Group) -> Ordering {
        let compare_in = |dimension| match dimension {
            Dimension::Task => one.task.cmp(&other.task),
            _ => one.text(dimension).cmp(&other.text(dimension)),
        };
        let mut orders = self.dimensions().map(compare_in);
        orders.find(|it| it.is_ne()).unwrap_or(Ordering::Equal)
    }
}

impl Default for Grouping {
    fn default() -> Self {
        Self(vec![Dimension::Task, Dimension::Model])
    }
}

impl FromStr for Grouping {
    type Err = String;

    fn from_str(names: &str) -> Result<Self, String> {
        let dimensions: Result<Vec<_>, _> = names.split(',').map(str::parse).collect();
        dimensions.map(Self::of)
    }
}

impl TryFrom<String> for Grouping {
    type Error = String;

    fn try_from(names: String) -> Result<Self, String> {
        names.parse()
    }
}

impl From<Grouping> for String {
    fn from(grouping: Grouping) -> Self {
        grouping.to_string()
    }
}

impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.dimensions().map(Dimension::name).collect();
        f.write_str(&names.join(","))
    }
}

/// What the tokens of one row have in common. A field is `None` if the report is not grouped by it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct Group {
    /// Also `None` for tokens that count for their session alone.
    pub task: Option<i64>,
    /// The task's title.
    pub title: Option<String>,
    pub model: Option<String>,
    /// Also `None` for some of what earlier releases stored, and so is `client`.
    pub person: Option<String>,
    pub project: Option<String>,
    pub client: Option<String>,
    pub day: Option<String>,
    /// The week's Monday.
    pub week: Option<String>,
    /// Such as `2026-12`.
    pub month: Option<String>,
}

impl Group {
    /// Returns the day, the week and the month of `date`.
    pub fn of_date(date: Date) -> Self {
        Self {
            day: Some(date.to_string()),
            week: Some(monday_of(date).to_string()),
            month: Some(date.strftime("%Y-%m").to_string()),
            ..Self::default()
        }
    }

    /// The value in one dimension. For a task, that is its title.
    pub fn text(&self, dimension: Dimension) -> Option<&str> {
        let value = match dimension {
            Dimension::Task => &self.title,
            Dimension::Model => &self.model,
            Dimension::Person => &self.person,
            Dimension::Project => &self.project,
            Dimension::Client => &self.client,
            Dimension::Day => &self.day,
            Dimension::Week => &self.week,
            Dimension::Month => &self.month,
        };
        value.as_deref()
    }

    /// Returns the group that this one is part of in a report by `by`.
    pub fn within(&self, by: &Grouping) -> Self {
        let kept = |dimension| {
            let text = self.text(dimension).filter(|_| by.has(dimension));
            text.map(str::to_owned)
        };
        Self {
            task: self.task.filter(|_| by.has(Dimension::Task)),
            title: kept(Dimension::Task),
            model: kept(Dimension::Model),
            person: kept(Dimension::Person),
            project: kept(Dimension::Project),
            client: kept(Dimension::Client),
            day: kept(Dimension::Day),
            week: kept(Dimension::Week),
            month: kept(Dimension::Month),
        }
    }

    /// Lists the names and values of the fields that a row has in a report by `by`.
    pub fn fields(&self, by: &Grouping) -> Vec<(&'static str, Value)> {
        let mut fields = Vec::new();
        for dimension in by.dimensions() {
            let text = json!(self.text(dimension));
            match dimension {
                Dimension::Task => fields.extend([("task", json!(self.task)), ("title", text)]),
                _ => fields.push((dimension.name(), text)),
            }
        }
        fields
    }
}

pub fn monday_of(date: Date) -> Date {
    date.saturating_sub(date.weekday().to_monday_zero_offset().days())
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn names_count_once_in_any_case() {
        let by: Grouping = "Month, person,month".parse().unwrap();
        assert_eq!(by.to_string(), "month,person");
    }

    #[test]
    fn an_unknown_name_is_named() {
        let error = "month,persn".parse::<Grouping>().unwrap_err();
        assert!(error.starts_with("cannot group by `persn`"), "{error}");
    }

    #[test]
    fn a_week_goes_by_its_monday_across_a_year() {
        let group = Group::of_date(date(2027, 1, 3));
        assert_eq!(group.week.as_deref(), Some("2026-12-28"));
        assert_eq!(group.month.as_deref(), Some("2027-01"));
    }
}
