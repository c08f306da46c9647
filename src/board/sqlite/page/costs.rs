//! Sums a project's tokens by task, model and week, for the page to show what they cost.

use rusqlite::named_params;
use serde::Deserialize;

use crate::board::costs::{Costs, Sums};
use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::prices::{Pricer, day_of};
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
    pub fn costs(&self, filter: CostFilter) -> DbResult<Costs> {
        let mut costs = self.sums_by_task_model_and_week(filter)?.into_costs();
        for row in &mut costs.tasks {
            row.title = self.title_of(row.task)?;
        }
        Ok(costs)
    }

    fn sums_by_task_model_and_week(&self, filter: CostFilter) -> DbResult<Sums> {
        let this_week = week_of(self.now.as_millisecond());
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
            "{} {source} AND project = :project AND at >= :since",
            Pricer::SELECT
        );
        let params = named_params! {
            ":project": self.project,
            ":task": filter.task,
            ":since": since,
        };

        let mut sums = Sums::default();
        Pricer::new(*self)?.for_each(&sql, params, |response| {
            let monday = day_of(start_of_week(week_of(response.at)));
            sums.add(
                response.task,
                response.model,
                monday,
                response.tokens,
                response.cost,
            );
        })?;
        Ok(sums)
    }
}

fn start_of_week(week: i64) -> i64 {
    FIRST_MONDAY + week * WEEK_MILLISECONDS
}

fn week_of(milliseconds: i64) -> i64 {
    (milliseconds - FIRST_MONDAY).div_euclid(WEEK_MILLISECONDS)
}
