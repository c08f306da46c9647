//! Keeps the bundles of each session's day, so that a long report need not read every response.
//!
//! They hold tokens and no prices, so a new price changes none of them. A write that changes a
//! response makes that day's bundles anew, in the same transaction. Triggers would do so unasked,
//! but SQLite would parse them each time a hook opens the file.

#[cfg(test)]
mod tests;

use std::ops::Range;

use rusqlite::{Row, named_params};

use super::bundles::{Bundle, Counts, Likeness, Selection, Tasks, day_number, time_of_day};
use super::error::DbResult;
use super::transaction::Transaction;
use super::{rows, schema};

/// How many days of sessions [`Transaction::sum_some_days`] takes on.
const DAYS_PER_BATCH: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SessionDay {
    pub session: String,
    pub day: i64,
}

impl Transaction<'_> {
    /// Passes the bundles of `selection` to `visit`. Only a part of a day is read from `spends`.
    pub fn for_each_bundle(
        &self,
        selection: &Selection,
        mut visit: impl FnMut(Bundle) -> DbResult<()>,
    ) -> DbResult<()> {
        let Range { start, end } = selection.time;
        let whole_days = day_number(start - 1) + 1..day_number(end);

        // One task or session has few responses, and a board that is not migrated has no sums yet.
        if selection.session.is_some()
            || selection.tasks != Tasks::All
            || whole_days.is_empty()
            || schema::version(self.connection)? < schema::CURRENT
        {
            return self.bundles(selection)?.into_iter().try_for_each(visit);
        }

        let before = start..time_of_day(whole_days.start).start;
        let after = time_of_day(whole_days.end).start..end;
        for time in [before, after] {
            let bundles = self.bundles(&Selection { time, ..*selection })?;
            bundles.into_iter().try_for_each(&mut visit)?;
        }

        let sql = "
            SELECT day, session, task, user, model, service_tier, region,
                   input, output, cache_read, cache_write, cache_write_1h, web_searches,
                   shortest_prompt, longest_prompt, client_nanodollars
            FROM daily_sums
            WHERE project = :project AND day >= :first AND day < :end";
        let params = named_params! {
            ":project": self.project,
            ":first": whole_days.start,
            ":end": whole_days.end,
        };
        let mut statement = self.connection.prepare_cached(sql)?;
        for bundle in statement.query_map(params, read_bundle)? {
            visit(bundle?)?;
        }
        Ok(())
    }

    /// Replaces the bundles of a day with those that its responses make now.
    pub fn sum_day(&self, SessionDay { session, day }: &SessionDay) -> DbResult<()> {
        self.execute(
            "DELETE FROM daily_sums WHERE project = :project AND day = :day AND session = :session",
            named_params! { ":project": self.project, ":day": day, ":session": session },
        )?;

        let bundles = self.bundles(&Selection {
            session: Some(session),
            tasks: Tasks::All,
            time: time_of_day(*day),
        })?;
        for (part, bundle) in (0..).zip(&bundles) {
            self.store_bundle(part, bundle)?;
        }
        Ok(())
    }

    fn store_bundle(&self, part: i64, Bundle { likeness, counts }: &Bundle) -> DbResult<()> {
        let sql = "
            INSERT INTO daily_sums (
                project, day, session, part, task, user, model, service_tier, region,
                input, output, cache_read, cache_write, cache_write_1h, web_searches,
                shortest_prompt, longest_prompt, client_nanodollars
            )
            VALUES (
                :project, :day, :session, :part, :task, :user, :model, :service_tier, :region,
                :input, :output, :cache_read, :cache_write, :cache_write_1h, :web_searches,
                :shortest_prompt, :longest_prompt, :client_nanodollars
            )";
        let params = named_params! {
            ":project": self.project,
            ":day": likeness.day,
            ":session": likeness.session,
            ":part": part,
            ":task": likeness.task,
            ":user": likeness.user,
            ":model": likeness.model,
            ":service_tier": likeness.service_tier,
            ":region": likeness.region,
            ":input": counts.tokens.input,
            ":output": counts.tokens.output,
            ":cache_read": counts.tokens.cache_read,
            ":cache_write": counts.tokens.cache_write,
            ":cache_write_1h": counts.cache_write_1h,
            ":web_searches": counts.web_searches,
            ":shortest_prompt": counts.shortest_prompt,
            ":longest_prompt": counts.longest_prompt,
            ":client_nanodollars": counts.clients_cost.map(|cost| cost.nanodollars),
        };
        self.execute(sql, params)
    }

    /// Makes all of the project's bundles anew.
    pub fn sum_all_days(&self) -> DbResult<()> {
        let sql = "DELETE FROM daily_sums WHERE project = :project";
        self.execute(sql, named_params! { ":project": self.project })?;

        let mut last = self.sum_some_days(None)?;
        while last.is_some() {
            last = self.sum_some_days(last.as_ref())?;
        }
        Ok(())
    }

    /// Sums a few of the days that follow `after`. Returns the last, or `None` once all are done.
    pub fn sum_some_days(&self, after: Option<&SessionDay>) -> DbResult<Option<SessionDay>> {
        let mut last = after.cloned();
        for _ in 0..DAYS_PER_BATCH {
            last = self.next_day_with_spends(last.as_ref())?;
            match &last {
                Some(day) => self.sum_day(day)?,
                None => break,
            }
        }
        Ok(last)
    }

    fn next_day_with_spends(&self, after: Option<&SessionDay>) -> DbResult<Option<SessionDay>> {
        let (session, at) = match after {
            Some(SessionDay { session, day }) => (session.as_str(), time_of_day(*day).end),
            None => ("", i64::MIN),
        };
        let sql = "
            SELECT session, at
            FROM spends INDEXED BY spends_by_session
            WHERE project = :project AND (session, at) >= (:session, :at)
            ORDER BY session, at
            LIMIT 1";
        let params = named_params! { ":project": self.project, ":session": session, ":at": at };
        rows::query_first(self.connection, sql, params, |row| {
            Ok(SessionDay {
                session: row.get(0)?,
                day: day_number(row.get(1)?),
            })
        })
    }

    pub fn summed_days(&self) -> DbResult<Vec<SessionDay>> {
        let sql = "SELECT DISTINCT session, day FROM daily_sums WHERE project = :project";
        let params = named_params! { ":project": self.project };
        rows::query_all(self.connection, sql, params, |row| {
            Ok(SessionDay {
                session: row.get(0)?,
                day: row.get(1)?,
            })
        })
    }
}

fn read_bundle(row: &Row) -> rusqlite::Result<Bundle> {
    Ok(Bundle {
        likeness: Likeness {
            day: row.get(0)?,
            session: row.get(1)?,
            task: row.get(2)?,
            user: row.get(3)?,
            model: row.get(4)?,
            service_tier: row.get(5)?,
            region: row.get(6)?,
        },
        counts: Counts {
            tokens: rows::tokens(row, 7)?,
            cache_write_1h: row.get(11)?,
            web_searches: row.get(12)?,
            shortest_prompt: row.get(13)?,
            longest_prompt: row.get(14)?,
            clients_cost: rows::money(row, 15)?,
        },
    })
}
