//! Stores each response once, under its task, and keeps the sums of tasks and of days current.

use std::collections::BTreeSet;

use rusqlite::{Row, named_params};

use super::bundles::day_number;
use super::daily_sums::SessionDay;
use super::error::DbResult;
use super::rows::{self, Params};
use super::transaction::Transaction;
use crate::agent::activity::Spend;
use crate::board::timeline::{Moment, Timeline};

/// Where a response is stored.
pub struct Place<'a> {
    pub session: &'a str,
    pub user: Option<&'a str>,
    pub task: Option<i64>,
    pub moment: Moment,
    pub is_remainder: bool,
}

/// The sums that changes to `spends` have outdated, until [`Transaction::sum_again`] takes them.
#[derive(Default)]
pub struct StaleSums {
    tasks: BTreeSet<i64>,
    days: BTreeSet<SessionDay>,
}

/// Where a response has been stored before.
struct Origin {
    session: String,
    /// On the client's clock.
    at: i64,
    task: Option<i64>,
}

impl Transaction<'_> {
    /// Stores a response.
    ///
    /// A response that is known already keeps its task. Its counts may still rise, since they grow
    /// while it streams.
    pub fn store_response(
        &self,
        spend: &Spend,
        place: &Place,
        stale: &mut StaleSums,
    ) -> DbResult<()> {
        let Some(origin) = self.origin_of(spend, place.session)? else {
            return self.upsert_spend(spend, place, stale);
        };

        // A fork may have reported first. It ran no task when its parent's response was made.
        if origin.task.is_none() && place.task.is_some() && !spend.copied {
            self.take_over_response(&spend.id, &origin, place.session, stale)?;
            return self.upsert_spend(spend, place, stale);
        }

        self.note_copy(place.session, &origin.session, origin.at)?;
        let original = Place {
            session: &origin.session,
            ..*place
        };
        self.upsert_spend(spend, &original, stale)
    }

    /// Lists the other projects in which `user` has reported responses of this session.
    ///
    /// A session can be resumed in another repo, which reads its transcript from the start.
    pub fn other_projects_of(&self, session: &str, user: &str) -> DbResult<Vec<String>> {
        let sql = "
            SELECT name FROM projects
            WHERE name != :project AND EXISTS (
                SELECT 1 FROM spends INDEXED BY spends_by_session
                WHERE project = projects.name AND session = :session AND user = :user
            )";
        let params = named_params! { ":project": self.project, ":session": session, ":user": user };
        rows::query_all(self.connection, sql, params, |row| row.get(0))
    }

    /// Whether one of `projects` has this response of the session already.
    pub fn is_in_any_of(
        &self,
        projects: &[String],
        session: &str,
        spend: &Spend,
    ) -> DbResult<bool> {
        let sql = "
            SELECT count(*) FROM spends
            WHERE project = :project AND response = :response AND session = :session";
        for project in projects {
            let params =
                named_params! { ":project": project, ":response": spend.id, ":session": session };
            if self.query_number(sql, params)? > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes the stored response, and all other copies of it, copies of the one of `session`.
    fn take_over_response(
        &self,
        id: &str,
        origin: &Origin,
        session: &str,
        stale: &mut StaleSums,
    ) -> DbResult<()> {
        let sql =
            "DELETE FROM spends WHERE project = :project AND response = :id AND session = :origin";
        let params =
            named_params! { ":project": self.project, ":id": id, ":origin": origin.session };
        self.change_spends(sql, params, stale)?;

        let sql = "SELECT session FROM copies WHERE project = :project AND origin = :origin AND until >= :at";
        let params =
            named_params! { ":project": self.project, ":origin": origin.session, ":at": origin.at };
        let mut forks: Vec<String> =
            rows::query_all(self.connection, sql, params, |row| row.get(0))?;
        forks.push(origin.session.clone());

        for fork in forks.iter().filter(|fork| *fork != session) {
            self.note_copy(fork, session, origin.at)?;
        }
        Ok(())
    }

    /// Finds the other session that has reported this response.
    ///
    /// A fork repeats id and time. A gateway may repeat an id, but not the time. Where the stored
    /// time may be another than the response's own, the size of the prompt tells them apart.
    fn origin_of(&self, spend: &Spend, session: &str) -> DbResult<Option<Origin>> {
        let sql = "
            SELECT session, at - skew, task
            FROM spends
            WHERE project = :project
              AND response = :response
              AND (
                  session = :session
                  OR :copied
                  OR at - skew = :at
                  OR (any_time AND input + cache_read + cache_write = :prompt)
              )
            ORDER BY session = :session DESC, at - skew = :at DESC
            LIMIT 1";
        let params = named_params! {
            ":project": self.project,
            ":response": spend.id,
            ":session": session,
            ":copied": spend.copied,
            ":at": spend.at.as_millisecond(),
            ":prompt": spend.tokens.total() - spend.tokens.output,
        };
        let found = rows::query_first(self.connection, sql, params, |row| {
            Ok(Origin {
                session: row.get(0)?,
                at: row.get(1)?,
                task: row.get(2)?,
            })
        })?;
        Ok(found.filter(|origin| origin.session != session))
    }

    fn note_copy(&self, session: &str, origin: &str, at: i64) -> DbResult<()> {
        let sql = "
            INSERT INTO copies (project, session, origin, until)
            VALUES (:project, :session, :origin, :at)
            ON CONFLICT DO UPDATE SET until = max(until, :at)";
        let params = named_params! {
            ":project": self.project,
            ":session": session,
            ":origin": origin,
            ":at": at,
        };
        self.execute(sql, params)
    }

    pub fn upsert_spend(
        &self,
        spend: &Spend,
        place: &Place,
        stale: &mut StaleSums,
    ) -> DbResult<()> {
        let sql = "
            INSERT INTO spends (
                project, response, session, user, task, model, at, skew, any_time, remainder,
                input, output, cache_read, cache_write,
                cache_write_1h, service_tier, region, web_searches, summed
            )
            VALUES (
                :project, :response, :session, :user, :task, :model, :at, :skew, :copied, :remainder,
                :input, :output, :cache_read, :cache_write,
                :cache_write_1h, :service_tier, :region, :web_searches, :summed
            )
            ON CONFLICT DO UPDATE SET
                input = max(input, :input),
                output = max(output, :output),
                cache_read = max(cache_read, :cache_read),
                cache_write = max(cache_write, :cache_write),
                cache_write_1h = max(cache_write_1h, :cache_write_1h),
                service_tier = coalesce(service_tier, :service_tier),
                region = coalesce(region, :region),
                web_searches = max(web_searches, :web_searches),
                summed = max(summed, :summed),
                user = coalesce(user, :user)";
        let Spend { tokens, terms, .. } = spend;
        let params = named_params! {
            ":project": self.project,
            ":response": spend.id,
            ":session": place.session,
            ":user": place.user,
            ":task": place.task,
            ":model": spend.model,
            ":at": place.moment.at,
            ":skew": place.moment.skew,
            ":copied": spend.copied,
            ":remainder": place.is_remainder,
            ":input": tokens.input,
            ":output": tokens.output,
            ":cache_read": tokens.cache_read,
            ":cache_write": tokens.cache_write,
            ":cache_write_1h": terms.cache_write_1h,
            ":service_tier": terms.service_tier,
            ":region": terms.region,
            ":web_searches": terms.web_searches,
            ":summed": terms.summed,
        };
        self.change_spends(sql, params, stale)
    }

    /// Runs a statement that inserts, updates or deletes spends, and notes the sums that they are in.
    pub fn change_spends(&self, sql: &str, params: Params, stale: &mut StaleSums) -> DbResult<()> {
        let sql = format!("{sql} RETURNING task, session, at");
        let read = |row: &Row| -> rusqlite::Result<(Option<i64>, String, i64)> { row.try_into() };
        for (task, session, at) in rows::query_all(self.connection, &sql, params, read)? {
            let day = day_number(at);
            stale.tasks.extend(task);
            stale.days.insert(SessionDay { session, day });
        }
        Ok(())
    }

    pub fn sum_again(&self, stale: StaleSums) -> DbResult<()> {
        stale.days.iter().try_for_each(|day| self.sum_day(day))?;
        self.sum_tokens_of(stale.tasks)
    }

    /// Moves the session's responses from `since` on, by its clock, to the tasks of `timeline`.
    pub fn place_spends_again(
        &self,
        session: &str,
        timeline: &Timeline,
        since: i64,
    ) -> DbResult<()> {
        let sql = "
            SELECT rowid, task, at, skew
            FROM spends INDEXED BY spends_by_session
            WHERE project = :project AND session = :session AND at - skew >= :since AND NOT remainder";
        let params =
            named_params! { ":project": self.project, ":session": session, ":since": since };
        let read = |row: &Row| -> rusqlite::Result<(i64, Option<i64>, Moment)> {
            Ok((row.get(0)?, row.get(1)?, rows::moment(row, 2)?))
        };

        let mut stale = StaleSums::default();
        for (id, stored_task, moment) in rows::query_all(self.connection, sql, params, read)? {
            let task = timeline.task_at(moment);
            if task != stored_task {
                let sql = "UPDATE spends SET task = :task WHERE rowid = :id";
                self.change_spends(sql, named_params! { ":id": id, ":task": task }, &mut stale)?;
                stale.tasks.extend(stored_task);
            }
        }
        self.sum_again(stale)
    }

    /// Writes the sums of the tasks' tokens into their rows, so that showing one needs no summing.
    pub fn sum_tokens_of(&self, tasks: impl IntoIterator<Item = i64>) -> DbResult<()> {
        let sql = "
            UPDATE tasks
            SET (input, output, cache_read, cache_write) = (
                SELECT coalesce(sum(input), 0), coalesce(sum(output), 0),
                       coalesce(sum(cache_read), 0), coalesce(sum(cache_write), 0)
                FROM spends INDEXED BY spends_by_task
                WHERE project = :project AND task = :task
            )
            WHERE project = :project AND number = :task";
        for task in tasks {
            self.execute(
                sql,
                named_params! { ":project": self.project, ":task": task },
            )?;
        }
        Ok(())
    }
}
