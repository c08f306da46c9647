//! Takes what sessions report: their state, and their turns, tokens and commits.
//!
//! Reports come from detached processes, so any of them may arrive late or twice.

use rusqlite::named_params;

use super::error::DbResult;
use super::spends::{Place, StaleSums};
use super::transaction::Transaction;
use crate::board::clock::Skew;
use crate::board::limits;
use crate::board::model::{AgentName, Sender, StateReport, UsageReport};

impl Transaction<'_> {
    pub fn report_state(&self, report: &StateReport) -> DbResult<()> {
        self.store_session(&report.session, &report.sender)?;

        // A script that gives no time of sending is taken to send a state at once.
        let skew = Skew::between(report.sender.sent_at.unwrap_or(report.at), self.now);
        let heard_at = skew.on_board_clock(report.at).min(self.now);

        // `since` stays as it is while the state does.
        let sql = "
            UPDATE sessions
            SET state = :state,
                since = iif(state IS :state, since, :heard_at),
                reported_at = :reported_at,
                heard_at = :heard_at
            WHERE project = :project
              AND session = :session
              AND (reported_at IS NULL OR reported_at < :reported_at)";
        let params = named_params! {
            ":project": self.project,
            ":session": report.session,
            ":state": report.state.name(),
            ":heard_at": heard_at.as_millisecond(),
            ":reported_at": report.at.as_millisecond(),
        };
        self.execute(sql, params)
    }

    pub fn report_usage(&self, report: &UsageReport) -> DbResult<()> {
        let UsageReport {
            session, sender, ..
        } = report;
        limits::check_usage(report)?;
        self.store_session(session, sender)?;
        let skew = Skew::between(sender.sent_at.unwrap_or(self.now), self.now);

        let changed_since = self.store_turns(session, &report.turns)?;
        let timeline = self.timeline(session)?;
        if let Some(since) = changed_since {
            self.place_again(session, &timeline, since)?;
        }

        let mut stale = StaleSums::default();
        let elsewhere = self.other_projects_of(session, &sender.user)?;
        for spend in &report.spends {
            if self.is_in_any_of(&elsewhere, session, spend)? {
                continue;
            }
            let moment = skew.moment(spend.at);
            let place = Place {
                session,
                user: Some(&sender.user),
                task: timeline.task_at(moment),
                moment,
                is_remainder: false,
            };
            self.store_response(spend, &place, &mut stale)?;
        }
        // A total also holds what the other projects have, which would come back as its remainder.
        let totals = if elsewhere.is_empty() {
            &report.totals[..]
        } else {
            &[]
        };
        self.settle_totals(session, totals, &mut stale)?;
        self.sum_again(stale)?;

        if let Some(log) = &report.commit_log {
            self.record_commits(session, log, &timeline, skew)?;
        }
        Ok(())
    }

    /// Adds the session if it is new, and notes who reports for it.
    ///
    /// Only a state is a sign of life, since tokens may be sent long after their session was killed.
    fn store_session(&self, session: &str, sender: &Sender) -> DbResult<()> {
        limits::check_session_id(session)?;
        limits::check_sender(sender)?;

        let sql = "
            INSERT INTO sessions (
                project, session, heard_at, user, client, version, guarded, unchecked
            )
            VALUES (:project, :session, :now, :user, :client, :version, :guarded, :unchecked)
            ON CONFLICT DO UPDATE SET
                user = coalesce(user, :user),
                client = coalesce(:client, client),
                version = coalesce(:version, version),
                guarded = max(guarded, :guarded),
                unchecked = max(unchecked, :unchecked)";
        let params = named_params! {
            ":project": self.project,
            ":session": session,
            ":now": self.now.as_millisecond(),
            ":user": sender.user,
            ":client": sender.client.as_ref().map(AgentName::name),
            ":version": sender.version,
            ":guarded": sender.guarded,
            ":unchecked": sender.unchecked,
        };
        self.execute(sql, params)
    }
}
