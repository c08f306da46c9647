//! Finds the task of each issue by its ref, in any letter case.

use std::collections::{HashMap, HashSet};

use rusqlite::named_params;

use crate::board::model::{Status, TrackedTask};
use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::rows;
use crate::board::sqlite::transaction::Transaction;

/// What an issue is to the board.
#[derive(Clone, Copy)]
pub enum Match {
    /// It becomes the task with this number.
    New(i64),
    Known(i64),
    /// Several tasks that are not archived have its ref.
    Ambiguous,
    /// The tracker has archived it, and it has no task.
    Archived,
    /// Its task is archived and so does not return, or an earlier issue has its ref.
    Skipped,
}

pub struct Matches<'a> {
    pub issues: Vec<(&'a TrackedTask, Match)>,
    /// The refs of the board and of the issues, in lower case.
    by_reference: HashMap<String, Match>,
    /// The tasks that are Done, on the board or in the tracker.
    done: HashSet<i64>,
}

impl<'a> Matches<'a> {
    pub fn find(board: &Transaction, issues: &'a [TrackedTask]) -> DbResult<Self> {
        let mut matches = Self::of_board(board)?;
        let mut numbers = board.next_task_number()?..;
        let mut seen = HashSet::new();

        for issue in issues {
            let key = issue.reference.as_deref().map(key_of);
            let key = key.filter(|key| !key.is_empty());
            if key.as_ref().is_some_and(|key| !seen.insert(key.clone())) {
                matches.issues.push((issue, Match::Skipped));
                continue;
            }

            let found = match key.as_ref().and_then(|key| matches.by_reference.get(key)) {
                Some(&found) => found,
                None if issue.archived => Match::Archived,
                None => Match::New(numbers.next().expect("the range has no end")),
            };
            if let Match::New(number) | Match::Known(number) = found
                && issue.status == Some(Status::Done)
            {
                matches.done.insert(number);
            }
            if let Some(key) = key {
                let target = if issue.archived {
                    Match::Archived
                } else {
                    found
                };
                matches.by_reference.insert(key, target);
            }
            matches.issues.push((issue, found));
        }
        Ok(matches)
    }

    fn of_board(board: &Transaction) -> DbResult<Self> {
        let sql = "
            SELECT ref, number, archived, status = 'done'
            FROM tasks
            WHERE project = :project AND ref IS NOT NULL
            ORDER BY archived DESC";
        let params = named_params! { ":project": board.project };
        let tasks: Vec<(String, i64, bool, bool)> =
            rows::query_all(board.connection, sql, params, |row| row.try_into())?;

        let mut by_reference = HashMap::new();
        let mut done = HashSet::new();
        for (reference, number, is_archived, is_done) in tasks {
            let found = by_reference
                .entry(key_of(&reference))
                .or_insert(Match::Skipped);
            if !is_archived {
                *found = match found {
                    Match::Skipped => Match::Known(number),
                    _ => Match::Ambiguous,
                };
            }
            if is_done {
                done.insert(number);
            }
        }
        Ok(Self {
            issues: Vec::new(),
            by_reference,
            done,
        })
    }

    /// What a link to `reference` leads to. Returns `None` if neither board nor file has it.
    pub fn target(&self, reference: &str) -> Option<Match> {
        self.by_reference.get(&key_of(reference)).copied()
    }

    pub fn is_done(&self, number: i64) -> bool {
        self.done.contains(&number)
    }
}

fn key_of(reference: &str) -> String {
    reference.trim().to_lowercase()
}
