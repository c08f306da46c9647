//! Sums the reported tokens and their cost by task and model.
//!
//! A task has one row for each model, and a page never splits a task's rows. The rows without a
//! task come first. A page's cursor is the lowest task number that the next page may hold.
//!
//! A page first finds its tasks, and then sums each on its own. A single query that groups by task
//! and model would sort all of the remaining responses for every page.

use jiff::Timestamp;
use rusqlite::named_params;

use super::error::DbResult;
use super::prices::{Priced, Pricer};
use super::rows::{self, PAGE_QUERY_LIMIT, Paged};
use super::transaction::Transaction;
use crate::board::model::{Page, UsageFilter, UsagePage, UsageRow};
use crate::board::prices;

const BY_TASK: &str = "spends_by_task";
const BY_SESSION: &str = "spends_by_session";
const BY_TIME: &str = "spends_by_time";

/// With a time as the filter, a page is first looked for among this many task numbers.
const NEARBY_TASKS: i64 = 1000;

impl Transaction<'_> {
    pub fn usage(&self, filter: &UsageFilter, mut pricer: Pricer) -> DbResult<UsagePage> {
        let query_through = |index| -> DbResult<String> {
            let spends = matching_spends(filter, &self.through_index("spends", index)?);
            Ok(format!("{} {spends} AND task IS :task", Pricer::SELECT))
        };
        // One task has few responses, while those without a task grow with the board.
        let (by_task, by_session) = (query_through(BY_TASK)?, query_through(BY_SESSION)?);

        let mut groups = Vec::new();
        for task in self.tasks_of_page(filter)? {
            let sql = match task {
                None if filter.session.is_some() => &by_session,
                _ => &by_task,
            };
            let sums = self.sums(task, filter, sql, &mut pricer)?;
            if !sums.is_empty() {
                groups.push(Paged {
                    item: sums,
                    cursor: task.unwrap_or(0).saturating_add(1),
                });
            }
        }

        let Page { items, next } = rows::page(groups);
        Ok(UsagePage {
            items: items.into_iter().flatten().collect(),
            next,
            prices_date: prices::built_in_date().to_owned(),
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
        let sql = format!(
            "SELECT DISTINCT task
             FROM {} AND task BETWEEN :after AND :end
             ORDER BY task
             LIMIT {PAGE_QUERY_LIMIT}",
            matching_spends(filter, &self.through_index("spends", index)?)
        );
        let params = named_params! {
            ":project": self.project,
            ":session": filter.session,
            ":since": filter.since.map(Timestamp::as_millisecond),
            ":after": filter.after,
            ":end": end,
        };
        rows::query_all(self.connection, &sql, params, |row| row.get(0))
    }

    /// Sums the responses of one task that `sql` finds, by model.
    fn sums(
        &self,
        task: Option<i64>,
        filter: &UsageFilter,
        sql: &str,
        pricer: &mut Pricer,
    ) -> DbResult<Vec<UsageRow>> {
        let params = named_params! {
            ":project": self.project,
            ":session": filter.session,
            ":since": filter.since.map(Timestamp::as_millisecond),
            ":task": task,
        };
        let mut sums = Vec::new();
        pricer.for_each(sql, params, |response| add(&mut sums, &response))?;

        let title = self.title_of(task)?;
        for row in &mut sums {
            row.title.clone_from(&title);
        }
        Ok(sums)
    }

    pub fn title_of(&self, task: Option<i64>) -> DbResult<Option<String>> {
        let sql = "SELECT title FROM tasks WHERE project = :project AND number = :task";
        let params = named_params! { ":project": self.project, ":task": task };
        rows::query_first(self.connection, sql, params, |row| row.get(0))
    }
}

/// Adds a response to the row of its model. The rows stay in the order of their models.
fn add(sums: &mut Vec<UsageRow>, response: &Priced) {
    let found = sums.binary_search_by(|row| row.model.as_str().cmp(response.model));
    let position = found.unwrap_or_else(|position| {
        let row = UsageRow {
            task: response.task,
            model: response.model.to_owned(),
            ..UsageRow::default()
        };
        sums.insert(position, row);
        position
    });

    let row = &mut sums[position];
    row.tokens = [row.tokens, response.tokens].into_iter().sum();
    match response.cost {
        Some(cost) => row.cost = Some(row.cost.unwrap_or_default() + cost),
        None => row.has_unpriced = true,
    }
}

/// The SQL that follows `FROM` to find the responses of the filter's session and time.
///
/// Each case has its own SQL, so that SQLite can seek in the index. Each mentions both `:session`
/// and `:since`, because binding a parameter that the statement lacks is an error.
fn matching_spends(filter: &UsageFilter, source: &str) -> String {
    let in_session = match filter.session {
        Some(_) => "session = :session",
        None => ":session IS NULL",
    };
    let in_time = match filter.since {
        Some(_) => "at >= :since",
        None => ":since IS NULL",
    };
    format!("{source} WHERE project = :project AND {in_session} AND {in_time}")
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;

    use super::*;
    use crate::board::all_pages;
    use crate::board::sqlite::database::empty_database;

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
            Ok(transaction
                .usage(&filter, Pricer::new(transaction).unwrap())
                .unwrap()
                .into_page())
        };
        all_pages(fetch_page).unwrap()
    }

    fn filter(session: Option<&str>, task: Option<i64>, since: Option<i64>) -> UsageFilter {
        UsageFilter {
            session: session.map(str::to_owned),
            task,
            since: since.map(|second| Timestamp::from_second(second).unwrap()),
            after: 0,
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
            let tasks: Vec<i64> = rows.iter().filter_map(|row| row.task).collect();
            assert_eq!(tasks, expected_tasks.collect::<Vec<_>>(), "{filter:?}");

            let without_task = rows.iter().filter(|row| row.task.is_none());
            let input: i64 = without_task.map(|row| row.tokens.input).sum();
            assert_eq!(input, expected_without_task, "{filter:?}");
        }
    }
}
