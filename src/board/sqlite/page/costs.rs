//! Sums a project's tokens by task, model and week, for the page to show what they cost.

use jiff::tz::Offset;
use rusqlite::named_params;
use serde::Deserialize;

use crate::board::costs::{Costs, Share};
use crate::board::prices::Prices;
use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::rows;
use crate::board::sqlite::transaction::Transaction;

const DAY_MILLISECONDS: i64 = 24 * 60 * 60 * 1000;
const WEEK_MILLISECONDS: i64 = 7 * DAY_MILLISECONDS;
/// Weeks are counted from Monday, 29 December 1969, in UTC.
const FIRST_MONDAY: i64 = -3 * DAY_MILLISECONDS;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct CostFilter {
    pub task: Option<i64>,
    /// How many calendar weeks to cover, up to and with the present one.
    pub weeks: Option<u16>,
}

impl Transaction<'_> {
    pub fn costs(&self, filter: CostFilter, prices: &Prices) -> DbResult<Costs> {
        let mut costs = Costs::of(&self.shares(filter)?, prices);

        let sql = "SELECT title FROM tasks WHERE project = :project AND number = :task";
        for row in &mut costs.tasks {
            let params = named_params! { ":project": self.project, ":task": row.task };
            row.title = rows::query_first(self.connection, sql, params, |row| row.get(0))?;
        }
        Ok(costs)
    }

    fn shares(&self, filter: CostFilter) -> DbResult<Vec<Share>> {
        let this_week = (self.now.as_millisecond() - FIRST_MONDAY) / WEEK_MILLISECONDS;
        let since = match filter.weeks {
            Some(count) => start_of_week(this_week + 1 - i64::from(count)),
            None => i64::MIN,
        };

        // Both mention `:task`, because binding a parameter that the statement lacks is an error.
        let source = match filter.task {
            Some(_) => "spends WHERE task = :task",
            None => "spends WHERE :task IS NULL",
        };
        let sql = format!(
            "SELECT task, model, (at - ({FIRST_MONDAY})) / {WEEK_MILLISECONDS} AS week,
                    sum(input), sum(output), sum(cache_read), sum(cache_write)
             FROM {source} AND project = :project AND +at >= :since
             GROUP BY +task, model, week"
        );
        let params = named_params! {
            ":project": self.project,
            ":task": filter.task,
            ":since": since,
        };

        rows::query_all(self.connection, &sql, params, |row| {
            let monday = rows::timestamp(start_of_week(row.get(2)?));
            Ok(Share {
                task: row.get(0)?,
                model: row.get(1)?,
                week: Offset::UTC.to_datetime(monday).date(),
                tokens: rows::tokens(row, 3)?,
            })
        })
    }
}

fn start_of_week(week: i64) -> i64 {
    FIRST_MONDAY + week * WEEK_MILLISECONDS
}
