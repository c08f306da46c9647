//! Bundles the responses that belong to the same row of every report and that have the same price.
//!
//! A report prices bundles, whether it finds them in `daily_sums` or makes them from `spends`. So
//! both ways round alike, and give the same figure.

use std::collections::HashMap;
use std::ops::Range;

use jiff::Timestamp;
use rusqlite::{Row, ToSql};

use super::error::DbResult;
use super::rows;
use super::transaction::Transaction;
use crate::agent::activity::Tokens;
use crate::board::model::UsageFilter;
use crate::board::money::Money;
use crate::board::prices;

pub const DAY_MILLISECONDS: i64 = 24 * 60 * 60 * 1000;

/// The lengths of prompt above which vendors raise their prices. No bundle reaches across one.
///
/// A price list may have others. That makes a report slower, and no less exact.
const USUAL_THRESHOLDS: [i64; 6] = [100_000, 128_000, 200_000, 256_000, 272_000, 512_000];

/// What the responses of a bundle have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Likeness {
    /// Counted from 1970, in UTC.
    pub day: i64,
    pub session: String,
    pub task: Option<i64>,
    pub user: Option<String>,
    pub model: String,
    pub service_tier: Option<String>,
    pub region: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    pub tokens: Tokens,
    pub cache_write_1h: i64,
    pub web_searches: i64,
    pub shortest_prompt: i64,
    pub longest_prompt: i64,
    /// What the client says they cost. It has said so for all of the responses or for none.
    pub clients_cost: Option<Money>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    pub likeness: Likeness,
    pub counts: Counts,
}

/// Which of a project's responses to read.
pub struct Selection<'a> {
    pub session: Option<&'a str>,
    pub tasks: Tasks,
    /// In milliseconds, on the board's clock.
    pub time: Range<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tasks {
    All,
    /// `None` stands for "no task".
    Only(Option<i64>),
}

impl<'a> Selection<'a> {
    pub fn of(filter: &'a UsageFilter) -> Self {
        let since = filter.since.unwrap_or(Timestamp::MIN);
        let until = filter.until.unwrap_or(Timestamp::MAX);
        Self {
            session: filter.session.as_deref(),
            tasks: filter.task.map_or(Tasks::All, |it| Tasks::Only(Some(it))),
            time: since.as_millisecond()..until.as_millisecond(),
        }
    }
}

impl Bundle {
    /// Whether `response`, which is a bundle of one, is among those that this one adds up.
    pub fn holds(&self, response: &Self) -> bool {
        let (own, other) = (&self.counts, &response.counts);
        self.likeness == response.likeness
            && own.clients_cost.is_some() == other.clients_cost.is_some()
            && (own.shortest_prompt..=own.longest_prompt).contains(&other.longest_prompt)
    }
}

impl Counts {
    fn add(&mut self, other: Self) {
        *self = Self {
            tokens: [self.tokens, other.tokens].into_iter().sum(),
            cache_write_1h: self.cache_write_1h.saturating_add(other.cache_write_1h),
            web_searches: self.web_searches.saturating_add(other.web_searches),
            shortest_prompt: self.shortest_prompt.min(other.shortest_prompt),
            longest_prompt: self.longest_prompt.max(other.longest_prompt),
            clients_cost: self
                .clients_cost
                .map(|cost| cost + other.clients_cost.unwrap_or_default()),
        };
    }
}

impl Transaction<'_> {
    pub fn bundles(&self, selection: &Selection) -> DbResult<Vec<Bundle>> {
        let mut bundles: HashMap<(Likeness, usize, bool), Counts> = HashMap::new();
        self.for_each_response(selection, |Bundle { likeness, counts }| {
            let band = USUAL_THRESHOLDS.partition_point(|it| *it < counts.longest_prompt);
            let key = (likeness, band, counts.clients_cost.is_some());
            let entry = bundles.entry(key);
            entry.and_modify(|sum| sum.add(counts)).or_insert(counts);
        })?;

        let bundle = |((likeness, _, _), counts)| Bundle { likeness, counts };
        Ok(bundles.into_iter().map(bundle).collect())
    }

    /// Passes each response to `visit`, as a bundle of one.
    pub fn for_each_response(
        &self,
        selection: &Selection,
        mut visit: impl FnMut(Bundle),
    ) -> DbResult<()> {
        let Selection {
            session,
            tasks,
            time,
        } = selection;

        // One task has few responses, while those without a task grow with the board.
        let index = match (tasks, session) {
            (Tasks::Only(Some(_)), _) | (Tasks::Only(None), None) => "spends_by_task",
            (_, Some(_)) => "spends_by_session",
            (Tasks::All, None) => "spends_by_time",
        };
        let mut sql = format!(
            "SELECT at, session, task, user, model, input, output, cache_read, cache_write,
                    cache_write_1h, service_tier, region, web_searches, summed, client_nanodollars
             FROM {}
             WHERE project = :project AND at >= :since AND at < :until",
            self.through_index("spends", index)?
        );
        let mut params: Vec<(&str, &dyn ToSql)> = vec![
            (":project", &self.project),
            (":since", &time.start),
            (":until", &time.end),
        ];
        if let Some(session) = session {
            sql.push_str(" AND session = :session");
            params.push((":session", session));
        }
        if let Tasks::Only(task) = tasks {
            sql.push_str(" AND task IS :task");
            params.push((":task", task));
        }

        let mut statement = self.connection.prepare_cached(&sql)?;
        for response in statement.query_map(params.as_slice(), read_response)? {
            visit(response?);
        }
        Ok(())
    }
}

fn read_response(row: &Row) -> rusqlite::Result<Bundle> {
    let tokens = rows::tokens(row, 5)?;
    let terms = rows::terms(row, 9)?;
    let prompt = prices::prompt_length(&tokens, &terms);
    Ok(Bundle {
        counts: Counts {
            tokens,
            cache_write_1h: terms.cache_write_1h.min(tokens.cache_write).max(0),
            web_searches: terms.web_searches,
            shortest_prompt: prompt,
            longest_prompt: prompt,
            clients_cost: rows::money(row, 14)?,
        },
        likeness: Likeness {
            day: day_number(row.get(0)?),
            session: row.get(1)?,
            task: row.get(2)?,
            user: row.get(3)?,
            model: row.get(4)?,
            service_tier: terms.service_tier,
            region: terms.region,
        },
    })
}

pub fn day_number(milliseconds: i64) -> i64 {
    milliseconds.div_euclid(DAY_MILLISECONDS)
}

/// The milliseconds that a day has.
pub fn time_of_day(day: i64) -> Range<i64> {
    day * DAY_MILLISECONDS..(day + 1) * DAY_MILLISECONDS
}
