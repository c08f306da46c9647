//! What has come of one round of the worker. One failure holds up nothing else.

use jiff::Timestamp;

use super::courier::Courier;
use super::session::SessionReporter;
use super::transcripts::TranscriptFile;
use crate::base::env::Env;
use crate::base::error::{Error, Kind, Result};

#[derive(Default)]
pub struct Round {
    /// How many reports the boards have taken.
    pub sent: usize,
    pub responses: usize,
    /// The first thing that kept a state or tokens from their board.
    pub failure: Option<Error>,
    pub failure_of_commits: Option<Error>,
    /// Whether something has reached neither board nor outbox, for a cause that may pass.
    pub(super) is_worth_repeating: bool,
    /// Until when a client may still write lines that came before its last hook.
    pub(super) late_lines_until: Option<Timestamp>,
}

impl Round {
    pub(super) fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        // A file that is no transcript stays one, while a full disk or a full outbox does not.
        self.is_worth_repeating |= error.kind != Kind::Invalid;
        self.failure.get_or_insert(error);
        None
    }

    pub(super) fn report_transcripts(
        &mut self,
        session: &mut SessionReporter,
        files: &[TranscriptFile],
        courier: &mut Courier,
    ) {
        for file in files {
            let count = self.note(session.report_transcript(file, courier));
            self.responses += count.unwrap_or(0);
        }
    }

    pub(super) fn report_commits_and_turns(
        &mut self,
        session: &mut SessionReporter,
        courier: &mut Courier,
        env: &Env,
    ) {
        if let Err(error) = session.report_commits(courier, env) {
            self.failure_of_commits.get_or_insert(error);
        }
        self.note(session.report_turns(courier));
    }

    pub(super) fn finish(mut self, courier: Courier) -> Self {
        self.sent = courier.sent;
        let advice = "the reports are kept, and the next hook sends them";
        self.failure = self
            .failure
            .or(courier.failure.map(|error| error.hint(advice)));
        self
    }
}
