//! Stores the commits that a session reports, under the tasks that ran when they were made.
//!
//! A report adds to `commit_events`. The rows of `commits`, which tasks list, follow from those.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use rusqlite::{Row, named_params};

use super::error::DbResult;
use super::rows;
use super::transaction::Transaction;
use crate::board::clock::Skew;
use crate::board::commits::versions::{self, Change, Event};
use crate::board::commits::{Commit, CommitKind, CommitLog};

impl Transaction<'_> {
    /// Applies the log. The result is the same however often and in whatever order logs arrive.
    pub fn record_commits(&self, session: &str, log: &CommitLog, skew: Skew) -> DbResult<()> {
        log.check()?;

        let mut position = 0;
        for commit in &log.commits {
            let id = &commit.id;
            let at = skew.on_board_clock(commit.at);
            position = match commit.position {
                Some(given) => given,
                None => self.last_position(commit)?.max(position).saturating_add(1),
            };

            if let Some(original) = commit.replaces.clone().filter(|original| original != id) {
                self.add_commit_event(id, position, &Change::Copied { original })?;
            }
            match commit.kind {
                // A rebase is not new work, so the copy stays with the original's tasks.
                CommitKind::Rebased if commit.replaces.is_some() => {}
                CommitKind::Made | CommitKind::Rebased => {
                    for task in self.tasks_of_commit(session, &log.work_tree, commit, at)? {
                        self.add_commit_event(id, at.as_millisecond(), &Change::Made { task })?;
                    }
                }
                // A finished task keeps its commits, since a branch is often reset after a squash
                // merge.
                CommitKind::Discarded => {
                    for task in self.tasks_of_commit(session, &log.work_tree, commit, at)? {
                        self.add_commit_event(id, position, &Change::Discarded { task })?;
                    }
                }
                CommitKind::Restored => self.add_commit_event(id, position, &Change::Restored)?,
            }

            // 0.2.0 reports a commit that has come back as made again.
            if commit.position.is_none() && commit.kind != CommitKind::Discarded {
                self.add_commit_event(id, position, &Change::Restored)?;
            }
        }
        self.update_commit_lists(log.commits.iter().map(|commit| commit.id.as_str()))
    }

    /// Lists the tasks that the session had In Progress in a work tree at some time. If there are
    /// none, a commit of its own goes to those that it had In Progress elsewhere.
    ///
    /// Only a task that the session still holds can say where it ran. Any other counts as here.
    fn tasks_of_commit(
        &self,
        session: &str,
        work_tree: &str,
        commit: &Commit,
        at: Timestamp,
    ) -> DbResult<Vec<i64>> {
        let sql = "
            WITH running AS (
                SELECT task, NOT EXISTS (
                    SELECT 1
                    FROM tasks
                    WHERE project = :project
                      AND number = runs.task
                      AND +tasks.session = :session
                      AND work_tree IS NOT :work_tree
                ) AS is_here
                FROM runs
                WHERE project = :project
                  AND session = :session
                  AND started_at <= :at
                  AND (stopped_at IS NULL OR stopped_at > :at)
            )
            SELECT task
            FROM running
            WHERE is_here OR (:own AND NOT EXISTS (SELECT 1 FROM running WHERE is_here))";
        let params = named_params! {
            ":project": self.project,
            ":session": session,
            ":work_tree": work_tree,
            ":own": commit.own,
            ":at": at.as_millisecond(),
        };
        rows::query_all(self.connection, sql, params, |row| row.get(0))
    }

    /// Returns the position of the last thing that has happened to the commit or its original.
    fn last_position(&self, commit: &Commit) -> DbResult<i64> {
        let mut last = 0;
        for id in commit.replaces.iter().chain([&commit.id]) {
            for event in self.commit_events(id)? {
                last = last.max(event.position);
            }
        }
        Ok(last)
    }

    /// Stores an event. The lists show it after `update_commit_lists`.
    pub fn add_commit_event(&self, id: &str, position: i64, change: &Change) -> DbResult<()> {
        let (kind, task, original) = match change {
            Change::Made { task } => ("made", *task, ""),
            Change::Copied { original } => ("copied", 0, original.as_str()),
            Change::Discarded { task } => ("discarded", *task, ""),
            Change::Restored => ("restored", 0, ""),
        };
        let sql = "
            INSERT OR IGNORE INTO commit_events (project, hash, kind, position, task, original)
            VALUES (:project, :id, :kind, :position, :task, :original)";
        let params = named_params! {
            ":project": self.project,
            ":id": id,
            ":kind": kind,
            ":position": position,
            ":task": task,
            ":original": original,
        };
        self.execute(sql, params)
    }

    /// Makes each task list the right version of these commits, also a task that is Done.
    pub fn update_commit_lists<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> DbResult<()> {
        let mut seen = HashSet::new();
        for id in ids {
            let mut events = BTreeSet::new();
            let mut pending = vec![id.to_owned()];
            while let Some(id) = pending.pop() {
                if !seen.insert(id.clone()) {
                    continue;
                }
                self.unlist_commit(&id)?;
                for event in self.commit_events(&id)? {
                    if let Change::Copied { original } = &event.change {
                        pending.extend([original.clone(), event.id.clone()]);
                    }
                    events.insert(event);
                }
            }

            for ((task, id), at) in versions::listed(&events) {
                self.list_commit(task, id, at)?;
            }
        }
        Ok(())
    }

    /// Returns the events of a commit, and those in which a copy was made from it.
    fn commit_events(&self, id: &str) -> DbResult<Vec<Event>> {
        let sql = "
            SELECT hash, position, kind, task, original
            FROM commit_events
            WHERE project = :project AND hash = :id
            UNION ALL
            SELECT hash, position, kind, task, original
            FROM commit_events INDEXED BY commit_events_by_original
            WHERE project = :project AND original = :id AND original != ''";
        let params = named_params! { ":project": self.project, ":id": id };
        rows::query_all(self.connection, sql, params, read_event)
    }

    /// Takes a commit off every list, and keeps as an event that it belongs to those tasks.
    ///
    /// A row from an import or from an earlier release has no such event yet.
    fn unlist_commit(&self, id: &str) -> DbResult<()> {
        let sql = "
            DELETE FROM commits INDEXED BY commits_by_hash
            WHERE project = :project AND hash = :id
            RETURNING task, at";
        let params = named_params! { ":project": self.project, ":id": id };
        let read = |row: &Row| Ok((row.get(0)?, row.get(1)?));
        for (task, at) in rows::query_all(self.connection, sql, params, read)? {
            self.add_commit_event(id, at, &Change::Made { task })?;
        }
        Ok(())
    }

    fn list_commit(&self, task: i64, id: &str, at: i64) -> DbResult<()> {
        let sql = "
            INSERT INTO commits (project, task, hash, at)
            VALUES (:project, :task, :id, :at)";
        let params =
            named_params! { ":project": self.project, ":task": task, ":id": id, ":at": at };
        self.execute(sql, params)
    }
}

fn read_event(row: &Row) -> rusqlite::Result<Event> {
    let task = row.get(3)?;
    let change = match row.get::<_, String>(2)?.as_str() {
        "made" => Change::Made { task },
        "discarded" => Change::Discarded { task },
        "restored" => Change::Restored,
        _ => Change::Copied {
            original: row.get(4)?,
        },
    };
    Ok(Event {
        id: row.get(0)?,
        position: row.get(1)?,
        change,
    })
}

#[cfg(test)]
mod tests {
    use super::super::database::empty_database;
    use super::*;

    /// Session `s1` has run task 1 and then task 2. Session `s2` has run none.
    const RUNS: &str = "
        INSERT INTO runs (project, session, task, started_at, stopped_at)
        VALUES ('shop', 's1', 1, 0, 10000), ('shop', 's1', 2, 10000, NULL)";

    fn commit(second: i64, kind: CommitKind, id: &str, replaces: Option<&str>) -> Commit {
        Commit {
            id: id.repeat(40),
            kind,
            at: Timestamp::from_second(second).unwrap(),
            replaces: replaces.map(|id| id.repeat(40)),
            own: false,
            position: Some(second * 1000),
        }
    }

    /// Applies the logs to a new board, and returns each task with the first digit of its commits.
    fn listed_after(logs: &[(&str, &[Commit])]) -> Vec<String> {
        let connection = empty_database().unwrap();
        connection.execute_batch(RUNS).unwrap();
        let transaction = Transaction {
            connection: &connection,
            project: "shop",
            now: Timestamp::now(),
        };

        for (session, commits) in logs {
            let log = CommitLog {
                work_tree: "/shop".to_owned(),
                commits: commits.to_vec(),
            };
            let recorded = transaction.record_commits(session, &log, Skew::default());
            assert!(recorded.is_ok());
        }
        let sql = "SELECT task || substr(hash, 1, 1) FROM commits ORDER BY 1";
        rows::query_all(&connection, sql, &[], |row| row.get(0)).unwrap()
    }

    #[test]
    fn any_two_overlapping_logs_give_the_same_lists_in_either_order() {
        let all = [
            commit(1, CommitKind::Made, "a", None),
            commit(11, CommitKind::Made, "b", None),
            commit(12, CommitKind::Rebased, "c", Some("a")),
            commit(12, CommitKind::Rebased, "c", Some("b")),
            commit(13, CommitKind::Discarded, "c", None),
            commit(13, CommitKind::Restored, "a", None),
            commit(13, CommitKind::Restored, "b", None),
            commit(14, CommitKind::Rebased, "d", Some("b")),
        ];
        for own_end in 2..=all.len() {
            for other_start in 0..=own_end {
                let (own, other) = (("s1", &all[..own_end]), ("s2", &all[other_start..]));
                for logs in [[own, other, own], [other, own, other]] {
                    assert_eq!(listed_after(&logs[..2]), ["1a", "2d"]);
                    assert_eq!(listed_after(&logs), ["1a", "2d"]);
                }
            }
        }
    }

    #[test]
    fn a_log_without_positions_counts_in_its_order() {
        let log = [
            commit(1, CommitKind::Made, "a", None),
            commit(2, CommitKind::Made, "b", Some("a")),
            commit(3, CommitKind::Discarded, "b", None),
            commit(1, CommitKind::Made, "a", None),
        ]
        .map(|commit| Commit {
            position: None,
            ..commit
        });
        assert_eq!(listed_after(&[("s1", &log[..2])]), ["1b"]);
        assert_eq!(
            listed_after(&[("s1", &log[..2]), ("s1", &log[2..])]),
            ["1a"]
        );
        assert_eq!(listed_after(&[("s1", &log), ("s2", &log)]), ["1a"]);
    }
}
