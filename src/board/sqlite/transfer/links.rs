//! Remembers the tasks that an import has read, and how its records refer to them.
//!
//! An export can have millions of tasks. So they are kept in a temporary database, which SQLite
//! moves to disk once it outgrows its cache.

use rusqlite::{Connection, OptionalExtension};

use crate::board::sqlite::error::DbResult;

/// How many tasks of a cycle are named.
const MAX_NAMED_TASKS: usize = 10;

// The transaction is never committed, since the database is thrown away.
const SCHEMA: &str = "
    PRAGMA journal_mode = off;
    BEGIN;
    CREATE TABLE tasks (number INTEGER PRIMARY KEY);
    CREATE TABLE tasks_with_spends (number INTEGER PRIMARY KEY);
    CREATE TABLE waits (task, awaited, line, PRIMARY KEY (task, awaited)) WITHOUT ROWID;
    CREATE INDEX waits_by_awaited ON waits (awaited);
    CREATE TABLE starters (session TEXT PRIMARY KEY, user TEXT) WITHOUT ROWID;
    CREATE TABLE moves (task, at, PRIMARY KEY (task, at)) WITHOUT ROWID;
    CREATE TABLE free_tasks (number INTEGER PRIMARY KEY);";

pub struct Cycle {
    /// The line on which the first task waits for the second.
    pub line_number: i64,
    /// Each waits for the next.
    pub tasks: Vec<i64>,
    /// Whether the cycle goes on through further tasks before it is back at the first.
    pub has_more: bool,
}

pub struct Links(Connection);

impl Links {
    pub fn new() -> DbResult<Self> {
        let connection = Connection::open("")?;
        connection.execute_batch(SCHEMA)?;
        Ok(Self(connection))
    }

    /// Returns whether the task is new.
    pub fn add_task(&self, number: i64) -> DbResult<bool> {
        let sql = "INSERT OR IGNORE INTO tasks VALUES (?)";
        Ok(self.0.prepare_cached(sql)?.execute([number])? == 1)
    }

    pub fn has_task(&self, number: i64) -> DbResult<bool> {
        let sql = "SELECT 1 FROM tasks WHERE number = ?";
        Ok(self.0.prepare_cached(sql)?.exists([number])?)
    }

    pub fn add_task_with_spends(&self, number: i64) -> DbResult<()> {
        let sql = "INSERT OR IGNORE INTO tasks_with_spends VALUES (?)";
        self.0.prepare_cached(sql)?.execute([number])?;
        Ok(())
    }

    /// Returns up to `limit` tasks that have spends, and forgets them.
    pub fn take_tasks_with_spends(&self, limit: usize) -> DbResult<Vec<i64>> {
        self.take("tasks_with_spends", limit)
    }

    /// Notes who has started a task for a session. The first one counts.
    pub fn add_starter(&self, session: &str, user: &str) -> DbResult<()> {
        let sql = "INSERT OR IGNORE INTO starters VALUES (?, ?)";
        self.0.prepare_cached(sql)?.execute([session, user])?;
        Ok(())
    }

    pub fn starter(&self, session: &str) -> DbResult<Option<String>> {
        let sql = "SELECT user FROM starters WHERE session = ?";
        let mut statement = self.0.prepare_cached(sql)?;
        Ok(statement
            .query_row([session], |row| row.get(0))
            .optional()?)
    }

    /// Notes that someone has moved or restored a task. `at` is the time as the export spells it.
    pub fn add_move(&self, task: i64, at: &str) -> DbResult<()> {
        let sql = "INSERT OR IGNORE INTO moves VALUES (?, ?)";
        self.0.prepare_cached(sql)?.execute((task, at))?;
        Ok(())
    }

    pub fn has_move(&self, task: i64, at: &str) -> DbResult<bool> {
        let sql = "SELECT 1 FROM moves WHERE task = ? AND at = ?";
        Ok(self.0.prepare_cached(sql)?.exists((task, at))?)
    }

    pub fn add_wait(&self, task: i64, awaited: i64, line_number: i64) -> DbResult<()> {
        let sql = "INSERT OR IGNORE INTO waits VALUES (?, ?, ?)";
        let mut statement = self.0.prepare_cached(sql)?;
        statement.execute([task, awaited, line_number])?;
        Ok(())
    }

    /// How many tasks `task` waits for.
    pub fn wait_count(&self, task: i64) -> DbResult<usize> {
        let sql = "SELECT count(*) FROM waits WHERE task = ?";
        let mut statement = self.0.prepare_cached(sql)?;
        let count: u32 = statement.query_row([task], |row| row.get(0))?;
        Ok(count as usize)
    }

    /// Finds tasks that wait for each other. This uses the waits up.
    pub fn find_cycle(&self) -> DbResult<Option<Cycle>> {
        self.remove_waits_that_end()?;

        let sql = "SELECT task FROM waits LIMIT 1";
        let Some(start) = self.0.query_row(sql, [], |row| row.get(0)).optional()? else {
            return Ok(None);
        };
        let first = self.task_on_cycle(start)?;

        let (mut next, line_number) = self.wait_of(first)?;
        let mut tasks = vec![first];
        while next != first && tasks.len() < MAX_NAMED_TASKS {
            tasks.push(next);
            next = self.awaited_by(next)?;
        }
        Ok(Some(Cycle {
            line_number,
            tasks,
            has_more: next != first,
        }))
    }

    /// Removes the waits for a task that waits for nothing, until there is no such task.
    ///
    /// This is Kahn's algorithm. Each wait that remains leads into a cycle.
    fn remove_waits_that_end(&self) -> DbResult<()> {
        self.0.execute_batch(
            "INSERT OR IGNORE INTO free_tasks
             SELECT awaited FROM waits AS outer_wait
             WHERE NOT EXISTS (SELECT 1 FROM waits WHERE task = outer_wait.awaited)",
        )?;

        let mut free_its_waiters = self.0.prepare(
            "INSERT INTO free_tasks
             SELECT task FROM waits AS last_wait
             WHERE awaited = ?1
               AND NOT EXISTS (SELECT 1 FROM waits WHERE task = last_wait.task AND awaited != ?1)",
        )?;
        let mut remove_waits_for = self.0.prepare("DELETE FROM waits WHERE awaited = ?")?;

        while let Some(free) = self.take("free_tasks", 1)?.pop() {
            free_its_waiters.execute([free])?;
            remove_waits_for.execute([free])?;
        }
        Ok(())
    }

    /// Follows the waits from `start` at two speeds. Where the walks meet, they are on a cycle.
    fn task_on_cycle(&self, start: i64) -> DbResult<i64> {
        let mut slow = start;
        let mut fast = start;
        loop {
            slow = self.awaited_by(slow)?;
            fast = self.awaited_by(self.awaited_by(fast)?)?;
            if slow == fast {
                return Ok(slow);
            }
        }
    }

    fn awaited_by(&self, task: i64) -> DbResult<i64> {
        let (awaited, _line_number) = self.wait_of(task)?;
        Ok(awaited)
    }

    /// The first task that `task` waits for, and the line that says so.
    fn wait_of(&self, task: i64) -> DbResult<(i64, i64)> {
        let sql = "SELECT awaited, line FROM waits WHERE task = ? ORDER BY awaited";
        let mut statement = self.0.prepare_cached(sql)?;
        Ok(statement.query_row([task], |row| row.try_into())?)
    }

    /// Removes up to `limit` numbers from a table, and returns them.
    fn take(&self, table: &str, limit: usize) -> DbResult<Vec<i64>> {
        let sql = format!("SELECT number FROM {table} ORDER BY number LIMIT {limit}");
        let mut statement = self.0.prepare_cached(&sql)?;
        let numbers = statement.query_map([], |row| row.get(0))?;
        let numbers: Vec<i64> = numbers.collect::<Result<_, _>>()?;

        if let Some(last) = numbers.last() {
            let sql = format!("DELETE FROM {table} WHERE number <= ?");
            self.0.prepare_cached(&sql)?.execute([last])?;
        }
        Ok(numbers)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Whether a walk along the waits can be longer than there are waits.
    fn has_cycle(waits: &[(i64, i64)]) -> bool {
        let mut last_steps = waits.to_vec();
        for _ in waits {
            let before = last_steps.clone();
            last_steps.retain(|(task, _)| before.iter().any(|(_, awaited)| awaited == task));
        }
        !last_steps.is_empty()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_cycle_is_found_exactly_if_there_is_one(
            waits in prop::collection::vec((1..9_i64, 1..9_i64), 0..10),
        ) {
            let links = Links::new().unwrap();
            for (task, awaited) in &waits {
                links.add_wait(*task, *awaited, task * 10 + awaited).unwrap();
            }

            let cycle = links.find_cycle().unwrap();
            prop_assert_eq!(cycle.is_some(), has_cycle(&waits));

            if let Some(Cycle { line_number, mut tasks, .. }) = cycle {
                tasks.push(tasks[0]);
                prop_assert_eq!(line_number, tasks[0] * 10 + tasks[1]);
                for pair in tasks.windows(2) {
                    prop_assert!(waits.contains(&(pair[0], pair[1])));
                }
            }
        }
    }
}
