//! Finds the total of another session that a fork's own total goes on from.

use rusqlite::named_params;

use super::error::DbResult;
use super::rows::{self, Json};
use super::transaction::Transaction;
use crate::agent::activity::AgentTotal;
use crate::board::remainder;

/// The `started_at` of a total that names none.
const NO_START: i64 = 0;

/// The place of a total among those of one count. The fields are compared in this order.
#[derive(PartialEq, PartialOrd)]
struct Rank<'s> {
    size: i64,
    names_a_parent: bool,
    ends_with_a_copy: bool,
    session: &'s str,
}

impl Transaction<'_> {
    /// Lists the totals of other sessions that may belong to the same count as `total`.
    pub fn totals_with_start_of(
        &self,
        total: &AgentTotal,
        session: &str,
    ) -> DbResult<Vec<(String, AgentTotal)>> {
        // Without a start, only a shared response shows that two sessions are related.
        let sql = "
            SELECT session, total
            FROM client_totals AS other INDEXED BY client_totals_by_start
            WHERE project = :project
              AND started_at = :started_at
              AND session != :session
              AND (:has_start OR EXISTS (
                  SELECT :session
                  UNION SELECT origin FROM copies WHERE project = :project AND session = :session
                  INTERSECT
                  SELECT * FROM (
                      SELECT other.session
                      UNION SELECT origin FROM copies WHERE project = :project AND session = other.session
                  )
              ))";
        let params = named_params! {
            ":project": self.project,
            ":session": session,
            ":started_at": start_of(total),
            ":has_start": total.started_at.is_some(),
        };
        rows::query_all(self.connection, sql, params, |row| {
            Ok((row.get(0)?, row.get(1).map(|Json(total)| total)?))
        })
    }

    /// Finds the total of another session that a fork's first one goes on from.
    pub fn base_of(&self, first: &AgentTotal, session: &str) -> DbResult<Option<AgentTotal>> {
        let own_start = self.first_response(session)?;
        let began = own_start.unwrap_or(first.at.as_millisecond());

        let own_rank = self.rank(first, session)?;

        let mut candidates = Vec::new();
        for (other, total) in self.totals_with_start_of(first, session)? {
            if !remainder::can_follow(first, &total) || self.rank(&total, &other)? > own_rank {
                continue;
            }

            // A sibling fork has the same start, but this session lacks its responses. So does a
            // fork of a compacted conversation, which names its parent if the client does.
            let is_repeated = self.has_last_response_of(&total, session)?;
            let has_ended = total.at.as_millisecond() <= began;
            let is_ancestor = is_repeated || has_ended && first.parent.as_ref() == Some(&other);
            if is_ancestor || has_ended && first.parent.is_none() {
                candidates.push((is_ancestor, remainder::size_of(&total), total));
            }
        }

        let best = candidates.into_iter().max_by_key(|it| (it.0, it.1));
        Ok(best.map(|(.., total)| total))
    }

    /// Orders the totals of one count, since only one of two equal ones may be the other's base.
    ///
    /// A fork that has spent nothing has its parent's total, and comes after it.
    fn rank<'s>(&self, total: &AgentTotal, session: &'s str) -> DbResult<Rank<'s>> {
        let sql = "
            SELECT count(*)
            FROM spends
            WHERE project = :project AND response = :response AND session = :session";
        let params = named_params! {
            ":project": self.project,
            ":response": total.after,
            ":session": session,
        };
        Ok(Rank {
            size: remainder::size_of(total),
            names_a_parent: total.parent.is_some(),
            ends_with_a_copy: self.query_number(sql, params)? == 0,
            session,
        })
    }

    fn first_response(&self, session: &str) -> DbResult<Option<i64>> {
        let sql = "
            SELECT min(at - skew)
            FROM spends INDEXED BY spends_by_session
            WHERE project = :project AND session = :session AND NOT remainder";
        let params = named_params! { ":project": self.project, ":session": session };
        let first = rows::query_first(self.connection, sql, params, |row| row.get(0))?;
        Ok(first.flatten())
    }

    /// Whether `session` has reported the last response before `total`, first or as a copy.
    fn has_last_response_of(&self, total: &AgentTotal, session: &str) -> DbResult<bool> {
        let sql = "
            SELECT count(*)
            FROM spends
            WHERE project = :project
              AND response = :response
              AND at - skew <= :until
              AND (session = :session OR at - skew <= (
                  SELECT until FROM copies
                  WHERE project = :project AND copies.session = :session AND origin = spends.session
              ))";
        let params = named_params! {
            ":project": self.project,
            ":response": total.after,
            ":until": total.at.as_millisecond(),
            ":session": session,
        };
        Ok(self.query_number(sql, params)? > 0)
    }

    /// By the client's clock. A total's own time may be later than a fork's first response.
    pub fn time_of_last_response(&self, total: &AgentTotal) -> DbResult<i64> {
        let sql = "
            SELECT coalesce(max(at - skew), :until)
            FROM spends
            WHERE project = :project AND response = :response AND at - skew <= :until";
        let params = named_params! {
            ":project": self.project,
            ":response": total.after,
            ":until": total.at.as_millisecond(),
        };
        self.query_number(sql, params)
    }
}

pub fn start_of(total: &AgentTotal) -> i64 {
    let started_at = total.started_at.map(jiff::Timestamp::as_millisecond);
    started_at.unwrap_or(NO_START)
}
