//! Reports for all of a user's sessions in a clone.
//!
//! Hooks only write down what they see, and start a worker unless one is running. It goes through
//! the open sessions in rounds until no hook has news. Every round looks at every open session, so
//! what a killed client has left is found by the next hook of any other.

mod courier;
mod round;
mod session;
mod transcripts;

use std::thread;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use self::courier::Courier;
pub use self::round::Round;
use self::session::SessionReporter;
use self::transcripts::TranscriptFile;
use super::outbox::Outbox;
use super::record::{Record, SessionNote};
use super::{background, note};
use crate::agent::activity::AgentState;
use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::repo::Repo;
use crate::board::clock;

/// The pause between two rounds, in which a command can get its turn to send.
const PAUSE: Duration = Duration::from_millis(20);
/// How long a session stays open after its end, and after its last hook if it had no end.
const OPEN_AFTER_END: SignedDuration = SignedDuration::from_mins(10);
const OPEN_WITHOUT_END: SignedDuration = SignedDuration::from_hours(24);

pub struct Worker<'a> {
    repo: &'a Repo,
    config: &'a Config,
    env: &'a Env,
    pub outbox: Outbox,
}

impl<'a> Worker<'a> {
    pub fn new(repo: &'a Repo, config: &'a Config, env: &'a Env) -> Self {
        Self {
            repo,
            config,
            env,
            outbox: Outbox::of(repo.state_dir(), env),
        }
    }

    /// Works until no hook has news. Returns at once if another process is the worker.
    pub fn serve(&self) -> Result<()> {
        // A hook that finds the lock taken starts no worker, so the last look comes after its end.
        loop {
            let Some(lock) = self.outbox.try_to_become_worker()? else {
                return Ok(());
            };
            while self.wait_for_work(&self.logged_round()?) {}

            drop(lock);
            if !self.outbox.is_due() {
                return Ok(());
            }
        }
    }

    fn logged_round(&self) -> Result<Round> {
        let round = self.report_all()?;
        for error in [&round.failure, &round.failure_of_commits]
            .into_iter()
            .flatten()
        {
            background::log_failure(self.repo, error, Timestamp::now());
        }
        Ok(round)
    }

    /// Returns whether there is reason for another round.
    fn wait_for_work(&self, last: &Round) -> bool {
        loop {
            thread::sleep(PAUSE);
            match last.late_lines_until {
                _ if self.outbox.is_due() => return true,
                Some(until) if Timestamp::now() >= until => return true,
                Some(_) => {}
                None => return false,
            }
        }
    }

    /// One round over the outbox and all open sessions.
    pub fn report_all(&self) -> Result<Round> {
        let _only_sender = self.outbox.lock_for_sending()?;
        self.outbox.begin_work()?;
        let started_at = Timestamp::now();
        let mut round = Round::default();
        let mut courier = self.courier();

        let mut sessions = Vec::new();
        for note in self.outbox.open_sessions() {
            if let Some(record) = round.note(self.record_in(&note)).flatten() {
                let until = late_lines_until(&record).filter(|until| *until > started_at);
                let session = SessionReporter::new(record, &self.outbox.directory, &mut courier);
                if !session.is_held(&mut courier) {
                    round.late_lines_until = round.late_lines_until.max(until);
                    sessions.push((note, session));
                }
            }
        }

        // The transcripts come first, since they may be deleted while a board is waited for.
        for (_, session) in &mut sessions {
            // A session that had no prompt never gets a transcript, and an old one may be gone.
            let mut files = session.transcripts();
            files.retain(TranscriptFile::exists);
            round.report_transcripts(session, &files, &mut courier);
        }
        for (_, session) in sessions.iter_mut().filter(|(_, it)| it.has_new_state()) {
            round.note(session.report_state(&mut courier));
        }
        round.note(courier.send_kept());

        for (_, session) in &mut sessions {
            round.report_commits_and_turns(session, &mut courier, self.env);
        }
        for (note, session) in &sessions {
            round.note(self.close_if_over(note, &session.record, !round.is_worth_repeating));
        }

        if courier.failure.is_none() && !round.is_worth_repeating {
            round.note(self.outbox.finish_work());
        }
        Ok(round.finish(courier))
    }

    /// Closes a session whose record is gone.
    fn record_in(&self, note: &SessionNote) -> Result<Option<Record>> {
        // Taking the lock would create the note, and so be a sign of life.
        if note.last_heard_from().is_none() {
            self.outbox.close(note)?;
            return Ok(None);
        }

        let (_lock, record) = note.lock()?;
        if record.is_none() {
            self.outbox.close(note)?;
        }
        Ok(record)
    }

    /// Sends the record's state again, and what the outbox holds.
    pub fn report_state(&self, record: Record) -> Result<Round> {
        self.report_one(record, |session, courier, round| {
            round.note(session.report_state(courier));
            round.note(courier.send_kept());
        })
    }

    /// Sends what is new in the record's transcripts and work trees, and what the outbox holds.
    pub fn report_transcripts(&self, record: Record) -> Result<Round> {
        self.report_one(record, |session, courier, round| {
            let files = session.transcripts();
            round.report_transcripts(session, &files, courier);
            round.note(courier.send_kept());
            round.report_commits_and_turns(session, courier, self.env);
        })
    }

    fn report_one(
        &self,
        record: Record,
        report: impl FnOnce(&mut SessionReporter, &mut Courier, &mut Round),
    ) -> Result<Round> {
        let _only_sender = self.outbox.lock_for_sending()?;
        let mut round = Round::default();
        let mut courier = self.courier();
        let mut session = SessionReporter::new(record, &self.outbox.directory, &mut courier);
        report(&mut session, &mut courier, &mut round);
        Ok(round.finish(courier))
    }

    fn close_if_over(&self, note: &SessionNote, record: &Record, is_complete: bool) -> Result<()> {
        let open_for = match record.state {
            _ if !is_complete => note::RETENTION,
            Some(AgentState::Ended) => OPEN_AFTER_END,
            _ => OPEN_WITHOUT_END,
        };
        let now = Timestamp::now();
        let is_over = || {
            note.last_heard_from()
                .is_none_or(|at| now.duration_since(at) > open_for)
        };
        if !is_over() {
            return Ok(());
        }

        // With the lock, no hook can open the session again in between.
        let _lock = note.lock()?;
        if is_over() {
            self.outbox.close(note)?;
            note::prune(&self.outbox.directory, now);
        }
        Ok(())
    }

    /// How many sessions are not at work, and have a transcript whose end has not been reported.
    pub fn count_unread(&self, now: Timestamp) -> usize {
        let mut courier = self.courier();
        let mut count = 0;
        for record in self
            .outbox
            .open_sessions()
            .iter()
            .filter_map(SessionNote::read)
        {
            let is_silent = now.duration_since(record.at) >= clock::SILENCE;
            if record.is_in_turn() && !is_silent {
                continue;
            }
            let session = SessionReporter::new(record, &self.outbox.directory, &mut courier);
            if session.is_held(&mut courier) {
                continue;
            }
            let mut files = session.transcripts().into_iter();
            count += usize::from(files.any(|file| file.exists() && file.has_unread_tokens(now)));
        }
        count
    }

    fn courier(&self) -> Courier<'_> {
        Courier::new(self.repo, self.config, self.env, &self.outbox)
    }
}

fn late_lines_until(record: &Record) -> Option<Timestamp> {
    let delay = record.agent.adapter().transcript_delay()?;
    let stopped_at = record.stopped_at.filter(|at| *at <= Timestamp::now())?;
    stopped_at.checked_add(delay).ok()
}
