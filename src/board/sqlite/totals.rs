//! Stores the totals that clients have counted themselves, and their remainders as rows of `spends`.
//!
//! A session's remainders are worked out anew from all that is stored, so the order in which totals
//! and responses arrive does not matter.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::named_params;

use super::error::DbResult;
use super::forks::start_of;
use super::rows::{self, Json};
use super::spends::{Place, StaleSums};
use super::transaction::Transaction;
use crate::agent::activity::{AgentTotal, Spend};
use crate::board::money::Money;
use crate::board::remainder::{self, Response, Stretch};
use crate::board::timeline::Moment;

/// Where a response is stored.
struct Stored {
    row: i64,
    /// Otherwise the session has a copy of it.
    is_own: bool,
    task: Option<i64>,
    moment: Moment,
}

/// The responses that a count may cover. Both lists have the same order, which is that of time.
struct Covered {
    responses: Vec<Response>,
    stored: Vec<Stored>,
}

impl Transaction<'_> {
    /// Stores `totals`, and brings the remainders of the session and of its forks up to date.
    pub fn settle_totals(
        &self,
        session: &str,
        totals: &[AgentTotal],
        stale: &mut StaleSums,
    ) -> DbResult<()> {
        let mut sessions = BTreeSet::from([session.to_owned()]);
        for total in totals {
            self.store_total(session, total)?;
            let relatives = self.totals_with_start_of(total, session)?;
            sessions.extend(relatives.into_iter().map(|(session, _)| session));
        }

        for session in sessions {
            self.settle_session(&session, stale)?;
        }
        Ok(())
    }

    /// A total that is read again may come with an earlier time, which covers too little.
    fn store_total(&self, session: &str, total: &AgentTotal) -> DbResult<()> {
        let (started_at, size) = (start_of(total), remainder::size_of(total));
        let is_superseded = self.totals_of(session)?.iter().any(|stored| {
            (start_of(stored), remainder::size_of(stored)) == (started_at, size)
                && stored.at >= total.at
        });
        if is_superseded {
            return Ok(());
        }

        let sql = "
            REPLACE INTO client_totals (project, session, started_at, size, total)
            VALUES (:project, :session, :started_at, :size, :total)";
        let params = named_params! {
            ":project": self.project,
            ":session": session,
            ":started_at": started_at,
            ":size": size,
            ":total": rows::json(total),
        };
        self.execute(sql, params)
    }

    fn totals_of(&self, session: &str) -> DbResult<Vec<AgentTotal>> {
        let sql = "
            SELECT total
            FROM client_totals
            WHERE project = :project AND session = :session";
        let params = named_params! { ":project": self.project, ":session": session };
        rows::query_all(self.connection, sql, params, |row| {
            row.get(0).map(|Json(total)| total)
        })
    }

    fn settle_session(&self, session: &str, stale: &mut StaleSums) -> DbResult<()> {
        let mut totals = self.totals_of(session)?;
        if totals.is_empty() {
            return Ok(());
        }

        let sql = "
            DELETE FROM spends INDEXED BY spends_by_session
            WHERE project = :project AND session = :session AND remainder";
        let params = named_params! { ":project": self.project, ":session": session };
        self.change_spends(sql, params, stale)?;

        let mut settled_until = i64::MIN;
        for count in remainder::counts_in(&mut totals) {
            self.settle_count(session, count, settled_until, stale)?;
            settled_until = count[count.len() - 1].at.as_millisecond();
        }
        Ok(())
    }

    /// Stores the remainders of the totals of one count.
    fn settle_count(
        &self,
        session: &str,
        count: &[AgentTotal],
        settled_until: i64,
        stale: &mut StaleSums,
    ) -> DbResult<()> {
        let (base, totals) = match self.base_of(&count[0], session)? {
            // The first total holds an unknown part of the parent's, so only its growth can count.
            None if count[0].parent.is_some() => (Some(count[0].clone()), &count[1..]),
            base => (base, count),
        };
        let after = match &base {
            Some(base) => self.time_of_last_response(base)?,
            None => i64::MIN,
        };
        let covered = self.responses_after(session, after.max(settled_until))?;

        for stretch in remainder::stretches(totals, base.as_ref(), &covered.responses) {
            let total = &totals[stretch.total];
            self.store_stretch(session, total, &stretch, &covered, stale)?;
        }
        Ok(())
    }

    /// Reads the session's responses, with those that another session has reported first.
    fn responses_after(&self, session: &str, after: i64) -> DbResult<Covered> {
        let sql = "
            WITH sources (origin, until) AS (
                SELECT :session, NULL
                UNION ALL
                SELECT origin, until FROM copies WHERE project = :project AND session = :session
            )
            SELECT spends.rowid, task, at, skew, model,
                   input, output, cache_read, cache_write,
                   cache_write_1h, service_tier, region, web_searches, summed, session = :session
            FROM sources
            CROSS JOIN spends INDEXED BY spends_by_session ON project = :project AND session = origin
            WHERE NOT remainder AND at - skew > :after AND (until IS NULL OR at - skew <= until)
            ORDER BY at - skew";
        let params =
            named_params! { ":project": self.project, ":session": session, ":after": after };
        let pairs = rows::query_all(self.connection, sql, params, |row| {
            let stored = Stored {
                row: row.get(0)?,
                is_own: row.get(14)?,
                task: row.get(1)?,
                moment: rows::moment(row, 2)?,
            };
            let response = Response {
                model: row.get(4)?,
                at: stored.moment.on_client_clock(),
                tokens: rows::tokens(row, 5)?,
                terms: rows::terms(row, 9)?,
            };
            Ok((response, stored))
        })?;

        let (responses, stored) = pairs.into_iter().unzip();
        Ok(Covered { responses, stored })
    }

    /// Stores a stretch's remainder and the client's cost.
    fn store_stretch(
        &self,
        session: &str,
        total: &AgentTotal,
        stretch: &Stretch,
        covered: &Covered,
        stale: &mut StaleSums,
    ) -> DbResult<()> {
        let mut rows = Vec::new();
        let mut weights = Vec::new();
        for &index in &stretch.responses {
            rows.push(covered.stored[index].row);
            weights.push(covered.responses[index].tokens.total());
        }

        if stretch.tokens.total() > 0 || stretch.terms.web_searches > 0 {
            rows.push(self.store_remainder(session, total, stretch, covered, stale)?);
            weights.push(stretch.tokens.total());
        }

        if let Some(cost) = stretch.cost {
            for (row, share) in rows.into_iter().zip(remainder::split(cost, &weights)) {
                self.set_agents_cost(row, share, stale)?;
            }
        }
        Ok(())
    }

    /// Nothing says when the side requests were made. They go to the task that has the most tokens
    /// since the session's previous total, at the time of that task's last response.
    fn store_remainder(
        &self,
        session: &str,
        total: &AgentTotal,
        stretch: &Stretch,
        covered: &Covered,
        stale: &mut StaleSums,
    ) -> DbResult<i64> {
        let mut by_task: BTreeMap<Option<i64>, (i64, Moment)> = BTreeMap::new();
        for index in stretch.responses_of_all_models.clone() {
            let Stored {
                is_own,
                task,
                moment,
                ..
            } = covered.stored[index];
            if is_own {
                let (tokens, latest) = by_task.entry(task).or_insert((0, moment));
                *tokens = tokens.saturating_add(covered.responses[index].tokens.total());
                *latest = moment;
            }
        }

        let (task, moment) = if let Some((task, (_, latest))) =
            by_task.into_iter().max_by_key(|(_, (tokens, _))| *tokens)
        {
            (task, latest)
        } else {
            let skew = covered.stored.last().map_or(0, |it| it.moment.skew);
            let at = total.at.as_millisecond() + skew;
            let moment = Moment { at, skew };
            (self.timeline(session)?.task_at(moment), moment)
        };

        let spend = Spend {
            id: format!(
                "{} {} {}",
                start_of(total),
                remainder::size_of(total),
                stretch.model
            ),
            model: stretch.model.clone(),
            tokens: stretch.tokens,
            terms: stretch.terms.clone(),
            ..Spend::default()
        };
        let user = self.user_of(session)?;
        let place = Place {
            session,
            user: user.as_deref(),
            task,
            moment,
            is_remainder: true,
        };
        self.upsert_spend(&spend, &place, stale)?;
        Ok(self.connection.last_insert_rowid())
    }

    fn user_of(&self, session: &str) -> DbResult<Option<String>> {
        let sql = "SELECT user FROM sessions WHERE project = :project AND session = :session";
        let params = named_params! { ":project": self.project, ":session": session };
        let user = rows::query_first(self.connection, sql, params, |row| row.get(0))?;
        Ok(user.flatten())
    }

    fn set_agents_cost(&self, row: i64, cost: Money, stale: &mut StaleSums) -> DbResult<()> {
        let sql = "
            UPDATE spends
            SET client_nanodollars = :cost
            WHERE rowid = :row AND client_nanodollars IS NOT :cost";
        let params = named_params! { ":row": row, ":cost": cost.nanodollars };
        self.change_spends(sql, params, stale)
    }
}
