//! Stores the commits that a session reports, under the tasks that ran when they were made.
//!
//! A report adds to `commit_events`. The rows of `commits`, which tasks list, follow from those.

use std::collections::{BTreeSet, HashSet};

use rusqlite::{Row, named_params};

use super::error::DbResult;
use super::rows;
use super::transaction::Transaction;
use crate::board::clock::Skew;
use crate::board::commits::versions::{self, Change, Event};
use crate::board::commits::{Commit, CommitKind, CommitLog};
use crate::board::timeline::{Moment, Timeline};

/// The task of a commit that its turn has not given to one.
const NO_TASK: i64 = 0;

impl Transaction<'_> {
    /// Applies the log. The result is the same however often and in whatever order logs arrive.
    pub fn record_commits(
        &self,
        session: &str,
        log: &CommitLog,
        timeline: &Timeline,
        skew: Skew,
    ) -> DbResult<()> {
        log.check()?;

        let mut position = 0;
        for commit in &log.commits {
            let id = &commit.id;
            let moment = skew.moment(commit.at);
            let running = timeline.tasks_running_for(&log.work_tree, commit.own, moment);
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
                CommitKind::Made | CommitKind::Rebased if commit.own && running.is_empty() => {
                    self.place_by_turn(id, session, moment, timeline.task_at(moment))?;
                }
                CommitKind::Made | CommitKind::Rebased => {
                    for task in running {
                        self.add_commit_event(id, moment.at, &Change::Made { task })?;
                    }
                }
                // A finished task keeps its commits, since a branch is often reset after a squash
                // merge.
                CommitKind::Discarded => {
                    for task in running {
                        self.add_commit_event(id, position, &Change::Discarded { task })?;
                    }
                }
                CommitKind::Restored => self.add_commit_event(id, position, &Change::Restored)?,
            }

            // A log without positions names a commit that has come back as made again.
            if commit.position.is_none() && commit.kind != CommitKind::Discarded {
                self.add_commit_event(id, position, &Change::Restored)?;
            }
        }
        self.update_commit_lists(log.commits.iter().map(|commit| commit.id.as_str()))
    }

    /// Stores a commit that the session made itself while it ran no task.
    fn place_by_turn(
        &self,
        id: &str,
        session: &str,
        moment: Moment,
        task: Option<i64>,
    ) -> DbResult<()> {
        let sql = "
            INSERT OR IGNORE INTO commit_events (project, hash, kind, position, task, session, skew)
            VALUES (:project, :id, 'made', :at, :task, :session, :skew)";
        let params = named_params! {
            ":project": self.project,
            ":id": id,
            ":at": moment.at,
            ":task": task.unwrap_or(NO_TASK),
            ":session": session,
            ":skew": moment.skew,
        };
        self.execute(sql, params)
    }

    /// Moves such commits from `since` on, by the session's clock, to the tasks of `timeline`.
    pub fn place_commits_again(
        &self,
        session: &str,
        timeline: &Timeline,
        since: i64,
    ) -> DbResult<()> {
        let sql = "
            SELECT hash, task, position, skew
            FROM commit_events INDEXED BY commit_events_by_session
            WHERE project = :project AND session = :session AND position - skew >= :since";
        let params =
            named_params! { ":project": self.project, ":session": session, ":since": since };
        let read = |row: &Row| -> rusqlite::Result<(String, i64, Moment)> {
            Ok((row.get(0)?, row.get(1)?, rows::moment(row, 2)?))
        };
        let mut moving = rows::query_all(self.connection, sql, params, read)?;
        moving.retain(|(_, task, moment)| timeline.task_at(*moment).unwrap_or(NO_TASK) != *task);

        for (id, task, moment) in &moving {
            self.take_from_task(id, *task, moment.at)?;
        }
        for (id, _, moment) in &moving {
            self.place_by_turn(id, session, *moment, timeline.task_at(*moment))?;
        }
        self.update_commit_lists(moving.iter().map(|(id, ..)| id.as_str()))
    }

    /// Undoes that a commit made at `at` was given to `task`, also for the copies made of it since.
    fn take_from_task(&self, id: &str, task: i64, at: i64) -> DbResult<()> {
        let sql = "DELETE FROM commits WHERE project = :project AND task = :task AND at = :at";
        self.execute(
            sql,
            named_params! { ":project": self.project, ":task": task, ":at": at },
        )?;

        let sql = "
            DELETE FROM commit_events
            WHERE project = :project AND hash = :id AND kind = 'made' AND position = :at AND task = :task";
        for event in self.events_of_all_versions(id, &mut HashSet::new())? {
            let params = named_params! { ":project": self.project, ":id": event.id, ":task": task, ":at": at };
            self.execute(sql, params)?;
        }
        Ok(())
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
    fn add_commit_event(&self, id: &str, position: i64, change: &Change) -> DbResult<()> {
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
    fn update_commit_lists<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> DbResult<()> {
        let mut done = HashSet::new();
        for id in ids {
            if done.contains(id) {
                continue;
            }
            let mut versions = HashSet::new();
            let mut events = self.events_of_all_versions(id, &mut versions)?;
            for version in &versions {
                events.extend(self.unlist_commit(version)?);
            }

            for ((task, id), at) in versions::listed(&events) {
                if task != NO_TASK {
                    self.list_commit(task, id, at)?;
                }
            }
            done.extend(versions);
        }
        Ok(())
    }

    /// Returns the events of a commit, its originals and its copies, whose ids go into `versions`.
    fn events_of_all_versions(
        &self,
        id: &str,
        versions: &mut HashSet<String>,
    ) -> DbResult<BTreeSet<Event>> {
        let mut events = BTreeSet::new();
        let mut pending = vec![id.to_owned()];
        while let Some(id) = pending.pop() {
            if !versions.insert(id.clone()) {
                continue;
            }
            for event in self.commit_events(&id)? {
                if let Change::Copied { original } = &event.change {
                    pending.extend([original.clone(), event.id.clone()]);
                }
                events.insert(event);
            }
        }
        Ok(events)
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

    /// Takes a commit off every list, and stores and returns the events that it belongs to those tasks.
    ///
    /// A row from an import or from an earlier release has no such event yet.
    fn unlist_commit(&self, id: &str) -> DbResult<Vec<Event>> {
        let sql = "
            DELETE FROM commits INDEXED BY commits_by_hash
            WHERE project = :project AND hash = :id
            RETURNING task, at";
        let params = named_params! { ":project": self.project, ":id": id };
        let events = rows::query_all(self.connection, sql, params, |row| {
            Ok(Event {
                position: row.get(1)?,
                change: Change::Made { task: row.get(0)? },
                id: id.to_owned(),
            })
        })?;

        for event in &events {
            self.add_commit_event(id, event.position, &event.change)?;
        }
        Ok(events)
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
    use jiff::Timestamp;

    use super::super::database::empty_database;
    use super::*;

    /// Session `s1` has run task 1 and then task 2. Session `s2` has run none.
    const RUNS: &str = "
        INSERT INTO runs (project, session, task, started_at, stopped_at, chosen_at)
        VALUES ('shop', 's1', 1, 0, 10000, 0), ('shop', 's1', 2, 10000, NULL, 10000)";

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
            let timeline = transaction.timeline(session).unwrap();
            transaction
                .record_commits(session, &log, &timeline, Skew::default())
                .unwrap();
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
