//! Reports what is new in one session's record, transcripts and work trees.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::courier::Courier;
use super::transcripts::TranscriptFile;
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::state_dir::StateDir;
use crate::board::clock::SILENCE;
use crate::board::model::{Sender, StateReport, Turn, UsageReport};
use crate::session::commits;
use crate::session::note::{self, LockedNote};
use crate::session::outbox::{Origin, Report};
use crate::session::record::Record;

const KIND: &str = "delivered";
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// How much of a record one board, or the outbox, has got.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Delivered {
    state_at: Option<Timestamp>,
    /// The record's `is_guarded` and `unchecked`.
    #[serde(default)]
    guard: (bool, u32),
    /// The end of the last turn.
    turns_until: Option<Timestamp>,
}

pub struct SessionReporter<'a> {
    pub record: Record,
    directory: &'a StateDir,
    origin: Origin,
    board_key: String,
    delivered: Delivered,
}

impl<'a> SessionReporter<'a> {
    pub fn new(record: Record, directory: &'a StateDir, courier: &mut Courier) -> Self {
        let origin = match (record.work_trees.last(), &record.board) {
            (Some(work_tree), Some(board)) => Origin {
                work_tree: work_tree.clone(),
                board: board.clone(),
            },
            _ => courier.here(),
        };

        let mut reporter = Self {
            board_key: courier.destination(&origin).key(),
            record,
            directory,
            origin,
            delivered: Delivered::default(),
        };
        reporter.delivered = note::read(directory, &reporter.note_name()).unwrap_or_default();
        reporter
    }

    pub fn has_new_state(&self) -> bool {
        self.delivered.state_at != Some(self.record.at) || self.delivered.guard != self.guard()
    }

    fn guard(&self) -> (bool, u32) {
        (self.record.is_guarded, self.record.unchecked)
    }

    /// Whether the session's work tree has turned reporting off since. Its reports then wait.
    pub fn is_held(&self, courier: &mut Courier) -> bool {
        courier.is_held(&self.origin)
    }

    pub fn report_state(&mut self, courier: &mut Courier) -> Result<()> {
        let Some(state) = self.record.state else {
            return Ok(());
        };
        let report = StateReport {
            session: self.record.session.clone(),
            state,
            at: self.record.at,
            sender: self.sender(),
        };
        courier.deliver(&self.origin, Report::State(report))?;

        self.remember(Delivered {
            state_at: Some(self.record.at),
            guard: self.guard(),
            ..self.delivered
        });
        Ok(())
    }

    pub fn transcripts(&self) -> Vec<TranscriptFile<'a>> {
        TranscriptFile::all_of(&self.record, self.directory, &self.board_key)
    }

    /// Returns the number of new responses.
    pub fn report_transcript(
        &mut self,
        file: &TranscriptFile,
        courier: &mut Courier,
    ) -> Result<usize> {
        file.read_new(Timestamp::now(), |batch| {
            let report = UsageReport {
                spends: batch.spends,
                totals: batch.totals,
                ..UsageReport::default()
            };
            self.report_usage(report, courier)
        })
    }

    pub fn report_commits(&mut self, courier: &mut Courier, env: &Env) -> Result<()> {
        let record = self.record.clone();
        let now = Timestamp::now();

        // A client that is killed leaves its last call open, which must not last for ever.
        let turn_ended_at = match record.state {
            None => Some(now),
            Some(_) if record.is_in_turn() => {
                record.at.checked_add(SILENCE).ok().filter(|at| *at < now)
            }
            Some(_) => record.stopped_at.or(Some(now)),
        };
        let session = commits::Session {
            id: &record.session,
            board_key: &self.board_key.clone(),
            work_trees: &record.work_trees,
            since: record.began_at,
            has_journal: record.journaling.is_some(),
            turn_ended_at,
        };

        let reported = commits::report_new(&session, self.directory, env, now, |log| {
            let report = UsageReport {
                commit_log: Some(log),
                ..UsageReport::default()
            };
            self.report_usage(report, courier)
        });
        reported.map_err(|error| Error::new(format!("the commits are not reported: {error}")))
    }

    /// Reports the end of a turn that no other report has taken along.
    pub fn report_turns(&mut self, courier: &mut Courier) -> Result<()> {
        if self.new_turns().iter().all(|turn| turn.ended_at.is_none()) {
            return Ok(());
        }
        self.report_usage(UsageReport::default(), courier)
    }

    fn report_usage(&mut self, report: UsageReport, courier: &mut Courier) -> Result<()> {
        let turns = self.new_turns();
        let last_end = turns.iter().filter_map(|turn| turn.ended_at).max();
        let report = UsageReport {
            session: self.record.session.clone(),
            turns,
            sender: self.sender(),
            ..report
        };
        courier.deliver(&self.origin, Report::Usage(report))?;

        self.remember(Delivered {
            turns_until: self.delivered.turns_until.max(last_end),
            ..self.delivered
        });
        Ok(())
    }

    fn new_turns(&self) -> Vec<Turn> {
        let mut turns = self.record.turns.clone();
        turns.retain(|turn| turn.ended_at.is_none() || turn.ended_at > self.delivered.turns_until);
        turns
    }

    fn sender(&self) -> Sender {
        Sender {
            client: Some(self.record.agent.into()),
            version: Some(crate::VERSION.to_owned()),
            guarded: self.record.is_guarded,
            unchecked: self.record.unchecked,
            ..Sender::default()
        }
    }

    /// Without the note, as on a full disk, the same is only sent again.
    fn remember(&mut self, delivered: Delivered) {
        if delivered == self.delivered {
            return;
        }
        self.delivered = delivered;

        let stored = LockedNote::open(self.directory, &self.note_name(), LOCK_TIMEOUT)
            .and_then(|(mut note, _)| note.write(&delivered));
        if let Err(error) = stored {
            log::warn!("what was reported is not noted: {error}");
        }
    }

    fn note_name(&self) -> String {
        note::name(
            KIND,
            &format!("{}\n{}", self.board_key, self.record.session),
        )
    }
}
