//! Finds the task that someone names by its number or by its ref.

use std::str::FromStr;

use super::model::{Actor, MAX_NAME_BYTES, Task, TaskFilter, task_number};
use super::{Board, all_pages, limits};
use crate::base::error::{Error, Kind, Result};
use crate::base::text;

/// How many of the tasks that share a ref a message names.
const MAX_NAMED_TASKS: usize = 12;

/// A task's number or its ref, as it was typed.
#[derive(Clone, Debug)]
pub struct TaskName(String);

impl FromStr for TaskName {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let name = typed.trim();
        if name.is_empty() {
            let message = "a task is named by its number or its ref, such as 12 or SHOP-7";
            return Err(Error::invalid(message));
        }
        limits::check_reference(name)?;
        Ok(Self(name.to_owned()))
    }
}

/// Runs `call`, which turns names into numbers with the [`Finder`] that it is given.
///
/// A number is first taken as it is, which costs no request. Only if a task is then missing does
/// `call` run again, with each number that no task has read as a ref.
pub fn with_finder<T>(board: &dyn Board, call: impl Fn(&Finder) -> Result<T>) -> Result<T> {
    let finder = |checks_numbers| Finder {
        board,
        checks_numbers,
    };
    match call(&finder(false)) {
        Err(error) if error.kind == Kind::NotFound => call(&finder(true)),
        result => result,
    }
}

/// Reads the task that `name` stands for.
pub fn task(board: &dyn Board, name: &TaskName) -> Result<Task> {
    with_finder(board, |finder| board.task(finder.number(name)?))
}

pub struct Finder<'a> {
    board: &'a dyn Board,
    checks_numbers: bool,
}

impl Finder<'_> {
    pub fn number(&self, TaskName(name): &TaskName) -> Result<i64> {
        let missing = match task_number(name) {
            Some(number) if name.starts_with('#') => return self.number_or_issue(name, number),
            Some(number) if !self.checks_numbers => return Ok(number),
            Some(number) => match self.board.task(number) {
                Err(error) if error.kind == Kind::NotFound => error,
                found => return found.map(|task| task.number),
            },
            None => unknown_ref(name),
        };

        match &tasks_with_ref(self.board, name)?[..] {
            [] => Err(missing),
            [task] => Ok(task.number),
            tasks => Err(shared_ref(name, tasks)),
        }
    }

    /// `#3` is how people write task 3, and also the ref of an issue that was imported from GitHub.
    fn number_or_issue(&self, name: &str, number: i64) -> Result<i64> {
        let tasks = tasks_with_ref(self.board, name)?;
        if tasks.iter().all(|task| task.number == number) {
            return Ok(number);
        }
        match (self.board.task(number), &tasks[..]) {
            (Err(error), [task]) if error.kind == Kind::NotFound => Ok(task.number),
            (Err(error), _) if error.kind == Kind::NotFound => Err(shared_ref(name, &tasks)),
            (Err(error), _) => Err(error),
            (Ok(_), _) => {
                let other = tasks.iter().find(|task| task.number != number);
                let other = other.map_or(number, |task| task.number);
                let message = format!("{name} is task {number}, and also the ref of task {other}");
                Err(Error::invalid(message).hint("give the task's number without `#`"))
            }
        }
    }

    pub fn numbers(&self, names: &[TaskName]) -> Result<Vec<i64>> {
        limits::check_wait_count(names.len())?;
        names.iter().map(|name| self.number(name)).collect()
    }
}

/// The tasks that have this ref in any letter case, the archived ones last.
pub fn tasks_with_ref(board: &dyn Board, reference: &str) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for archived in [false, true] {
        tasks.extend(all_pages(|after| {
            let filter = TaskFilter {
                reference: Some(reference.to_owned()),
                archived,
                after,
                ..TaskFilter::default()
            };
            board.list(&filter, &Actor::default())
        })?);
    }
    Ok(tasks)
}

/// Says which tasks have a ref, as in "tasks 1, 4 (archived) have the ref SHOP-7".
pub fn describe_shared_ref(reference: &str, tasks: &[Task]) -> String {
    let mut numbers = Vec::new();
    for task in tasks.iter().take(MAX_NAMED_TASKS) {
        let mark = if task.archived { " (archived)" } else { "" };
        numbers.push(format!("{}{mark}", task.number));
    }
    if tasks.len() > MAX_NAMED_TASKS {
        numbers.push("…".to_owned());
    }

    let reference = text::one_line(reference, MAX_NAME_BYTES);
    format!("tasks {} have the ref {reference}", numbers.join(", "))
}

fn shared_ref(reference: &str, tasks: &[Task]) -> Error {
    Error::invalid(describe_shared_ref(reference, tasks))
        .hint("give the number of the one that you mean")
}

fn unknown_ref(reference: &str) -> Error {
    let reference = text::one_line(reference, MAX_NAME_BYTES);
    let message = format!("no task has the number or the ref {reference}");
    Error::invalid(message).hint("see `workban task list`")
}
