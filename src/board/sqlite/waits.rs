//! Stores which tasks a task waits for, and keeps those waits free of cycles.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use rusqlite::named_params;

use super::error::DbResult;
use super::rows;
use super::transaction::Transaction;
use crate::base::error::Error;

/// How many tasks of a cycle its error names.
const MAX_NAMED_TASKS: usize = 12;

impl Transaction<'_> {
    /// Makes `task`, which has waited for the tasks in `old`, wait for those in `new`.
    pub fn replace_waits(&self, task: i64, old: &[i64], new: &[i64]) -> DbResult<()> {
        for &awaited in old.iter().filter(|number| !new.contains(number)) {
            let sql = "
                DELETE FROM waits
                WHERE project = :project AND task = :task AND awaited = :awaited";
            self.execute_on_wait(sql, task, awaited)?;
        }

        for &awaited in new.iter().filter(|number| !old.contains(number)) {
            self.check_no_cycle(task, awaited)?;
            self.insert_waits(task, &[awaited])?;
        }
        Ok(())
    }

    /// Stores new waits that are known to make no cycle.
    pub fn insert_waits(&self, task: i64, awaited: &[i64]) -> DbResult<()> {
        let sql = "
            INSERT INTO waits (project, task, awaited)
            VALUES (:project, :task, :awaited)";
        for &awaited in awaited {
            self.execute_on_wait(sql, task, awaited)?;
        }
        Ok(())
    }

    /// Each of the project's waits, as the task and the one that it waits for.
    pub fn all_waits(&self) -> DbResult<Vec<(i64, i64)>> {
        let sql = "SELECT task, awaited FROM waits WHERE project = :project";
        let params = named_params! { ":project": self.project };
        rows::query_all(self.connection, sql, params, |row| row.try_into())
    }

    /// Refuses a number that no task has.
    pub fn check_tasks_exist(&self, numbers: &[i64]) -> DbResult<()> {
        for &number in numbers {
            self.task(number)?;
        }
        Ok(())
    }

    fn execute_on_wait(&self, sql: &str, task: i64, awaited: i64) -> DbResult<()> {
        let params = named_params! { ":project": self.project, ":task": task, ":awaited": awaited };
        self.execute(sql, params)
    }

    fn check_no_cycle(&self, task: i64, awaited: i64) -> DbResult<()> {
        if task == awaited {
            return Err(Error::invalid(format!("task {task} cannot wait for itself")).into());
        }
        let Some(chain) = self.chain_of_waits(awaited, task)? else {
            return Ok(());
        };

        let mut names: Vec<String> = chain.iter().map(i64::to_string).collect();
        if names.len() > MAX_NAMED_TASKS {
            names.splice(MAX_NAMED_TASKS - 1..names.len() - 1, ["…".to_owned()]);
        }
        let message = format!(
            "task {task} cannot wait for task {awaited}, since that would be a cycle: {task} → {}",
            names.join(" → ")
        );
        let hint = format!(
            "first end one of those waits, as with `workban task edit {awaited} --not-after {}`",
            chain[1]
        );
        Err(Error::invalid(message).hint(hint).into())
    }

    /// The shortest chain from `first` to `last` in which each task waits for the next.
    fn chain_of_waits(&self, first: i64, last: i64) -> DbResult<Option<Vec<i64>>> {
        // For each task that was reached, this has the one that waits for it.
        let mut reached_from = HashMap::new();
        let mut queue = VecDeque::from([first]);

        while let Some(task) = queue.pop_front() {
            for awaited in self.awaited_by(task)? {
                if let Entry::Vacant(entry) = reached_from.entry(awaited) {
                    entry.insert(task);
                    queue.push_back(awaited);
                }
            }
            if reached_from.contains_key(&last) {
                return Ok(Some(trace_back(&reached_from, first, last)));
            }
        }
        Ok(None)
    }

    fn awaited_by(&self, task: i64) -> DbResult<Vec<i64>> {
        let sql = "SELECT awaited FROM waits WHERE project = :project AND task = :task";
        let params = named_params! { ":project": self.project, ":task": task };
        rows::query_all(self.connection, sql, params, |row| row.get(0))
    }
}

fn trace_back(reached_from: &HashMap<i64, i64>, first: i64, last: i64) -> Vec<i64> {
    let mut chain = vec![last];
    let mut task = last;
    while task != first {
        task = reached_from[&task];
        chain.push(task);
    }
    chain.reverse();
    chain
}
