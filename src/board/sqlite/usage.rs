//! Sums the reported tokens and their cost by task and model, a page of tasks at a time.
//!
//! A task has one row for each model, and a page never splits a task's rows. The rows without a
//! task come first. A page's cursor is the lowest task number that the next page may hold.
//!
//! A page first finds its tasks, and then sums each on its own. A single query that groups by task
//! and model would sort all of the remaining responses for every page.

use rusqlite::named_params;

use super::bundles::{Selection, Tasks};
use super::error::DbResult;
use super::rows::{self, PAGE_QUERY_LIMIT, Paged};
use super::tallies::Accountant;
use super::transaction::Transaction;
use crate::board::model::{Page, UsageFilter, UsagePage};
use crate::board::tally::Tally;

const BY_TASK: &str = "spends_by_task";
const BY_SESSION: &str = "spends_by_session";
const BY_TIME: &str = "spends_by_time";

/// With a time as the filter, a page is first looked for among this many task numbers.
const NEARBY_TASKS: i64 = 1000;

impl Transaction<'_> {
    pub fn page_of_usage(
        &self,
        filter: &UsageFilter,
        mut accountant: Accountant,
    ) -> DbResult<UsagePage> {
        let mut tallies = Vec::new();
        for task in self.tasks_of_page(filter)? {
            let tally = accountant.tally(&Selection {
                tasks: Tasks::Only(task),
                ..Selection::of(filter)
            })?;
            if !tally.is_empty() {
                tallies.push(Paged {
                    item: tally,
                    cursor: task.unwrap_or(0).saturating_add(1),
                });
            }
        }

        let Page { items, next } = rows::page(tallies);
        let mut tally = Tally::default();
        items.into_iter().for_each(|of_task| tally.merge(of_task));
        Ok(UsagePage {
            next,
            ..UsagePage::of(tally, filter.grouping())?
        })
    }

    /// Lists the tasks that the page may hold, in order. `None` stands for "no task".
    fn tasks_of_page(&self, filter: &UsageFilter) -> DbResult<Vec<Option<i64>>> {
        if let Some(task) = filter.task {
            return Ok(Vec::from_iter((task >= filter.after).then_some(Some(task))));
        }

        // This index holds the fewest responses beyond those that the filter asks for.
        let source = match (&filter.session, filter.since) {
            (Some(_), _) => BY_SESSION,
            (None, Some(_)) => BY_TIME,
            (None, None) => BY_TASK,
        };

        // The index by time is not in the order of tasks, so each page would read all matches. That
        // is only quick if there are few, and if there are many, the next tasks fill the page.
        let mut numbers = Vec::new();
        if source == BY_TIME {
            let end = filter.after.saturating_add(NEARBY_TASKS);
            numbers = self.tasks_with_spends(filter, BY_TASK, end)?;
        }
        if numbers.len() < PAGE_QUERY_LIMIT {
            numbers = self.tasks_with_spends(filter, source, i64::MAX)?;
        }

        let mut tasks = Vec::new();
        if filter.after == 0 {
            tasks.push(None);
        }
        tasks.extend(numbers.into_iter().map(Some));
        Ok(tasks)
    }

    /// Finds the first tasks from the filter's cursor up to `end` that have a matching response.
    fn tasks_with_spends(&self, filter: &UsageFilter, index: &str, end: i64) -> DbResult<Vec<i64>> {
        // Each case has its own SQL, so that SQLite can seek in the index. Both mention `:session`,
        // because binding a parameter that the statement lacks is an error.
        let in_session = match filter.session {
            Some(_) => "session = :session",
            None => ":session IS NULL",
        };
        let sql = format!(
            "SELECT DISTINCT task
             FROM {}
             WHERE project = :project AND {in_session} AND at >= :since AND at < :until
               AND task BETWEEN :after AND :end
             ORDER BY task
             LIMIT {PAGE_QUERY_LIMIT}",
            self.through_index("spends", index)?
        );
        let Selection { time, .. } = Selection::of(filter);
        let params = named_params! {
            ":project": self.project,
            ":session": filter.session,
            ":since": time.start,
            ":until": time.end,
            ":after": filter.after,
            ":end": end,
        };
        rows::query_all(self.connection, &sql, params, |row| row.get(0))
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use rusqlite::Connection;

    use super::*;
    use crate::board::all_pages;
    use crate::board::model::UsageRow;
    use crate::board::sqlite::database::empty_database;
    use crate::board::sqlite::prices::Pricer;

    /// Task N has one response, at second N and in session `sN`. So has "no task".
    fn board_of(task_count: i64) -> Connection {
        let connection = empty_database().unwrap();
        let sql = "
            WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT ?1)
            INSERT INTO spends (
                project, response, session, task, model, at, input, output, cache_read, cache_write
            )
            SELECT '', n || kind, 's' || n, iif(kind, n, NULL), 'm', n * 1000, 1, 0, 0, 0
            FROM numbers, (SELECT 0 AS kind UNION SELECT 1)";
        connection.execute(sql, [task_count]).unwrap();
        connection
    }

    fn all_rows(connection: &Connection, filter: &UsageFilter) -> Vec<UsageRow> {
        let transaction = Transaction {
            connection,
            project: "",
            now: Timestamp::UNIX_EPOCH,
        };
        let fetch_page = |after| {
            let filter = UsageFilter {
                after,
                ..filter.clone()
            };
            let by = filter.grouping();
            let pricer = Pricer::new(transaction).unwrap();
            let accountant = Accountant::new(transaction, pricer, "", &by);
            let page = transaction.page_of_usage(&filter, accountant).unwrap();
            Ok(page.into_page())
        };
        all_pages(fetch_page).unwrap()
    }

    fn filter(session: Option<&str>, task: Option<i64>, since: Option<i64>) -> UsageFilter {
        UsageFilter {
            session: session.map(str::to_owned),
            task,
            since: since.map(|second| Timestamp::from_second(second).unwrap()),
            ..UsageFilter::default()
        }
    }

    #[test]
    fn every_filter_gives_each_row_once() {
        let connection = board_of(1500);
        for (filter, expected_tasks, expected_without_task) in [
            (filter(None, None, None), 1..1501, 1500),
            (filter(None, None, Some(2)), 2..1501, 1499),
            (filter(None, None, Some(900)), 900..1501, 601),
            (filter(None, None, Some(1499)), 1499..1501, 2),
            (filter(None, None, Some(1501)), 0..0, 0),
            (filter(Some("s7"), None, None), 7..8, 1),
            (filter(Some("s7"), None, Some(8)), 0..0, 0),
            (filter(Some("s7"), Some(8), None), 0..0, 0),
            (filter(None, Some(8), Some(8)), 8..9, 0),
        ] {
            let rows = all_rows(&connection, &filter);
            let tasks: Vec<i64> = rows.iter().filter_map(|row| row.group.task).collect();
            assert_eq!(tasks, expected_tasks.collect::<Vec<_>>(), "{filter:?}");

            let without_task = rows.iter().filter(|row| row.group.task.is_none());
            let input: i64 = without_task.map(|row| row.tokens.input).sum();
            assert_eq!(input, expected_without_task, "{filter:?}");
        }
    }
}
