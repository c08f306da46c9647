//! Putting the token counts and the commits that a session has gained into the outbox.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use super::commits;
use super::note::{self, LockedNote};
use super::outbox::Outbox;
use crate::agent::Agent;
use crate::agent::transcript::{Cursor, Transcript};
use crate::board::Board;
use crate::board::model::{MAX_SPENDS, UsageReport};
use crate::env::Env;
use crate::error::Result;
use crate::repo::Repo;
use crate::state_dir::StateDir;

/// 0.1.0 reads past some counts without seeing them, so its notes of the kind `cursor` are not used.
const CURSOR: &str = "cursor-2";
/// How long to wait for an earlier report of the same transcript.
const LOCK_TIMEOUT: Duration = Duration::from_mins(1);

pub struct Reporter<'a> {
    pub board: &'a dyn Board,
    pub outbox: &'a Outbox,
    /// Identifies the board, since each board needs the whole transcript.
    pub board_key: &'a str,
    pub directory: StateDir,
    pub agent: Agent,
    pub session: &'a str,
    pub now: Timestamp,
}

impl Reporter<'_> {
    /// Reports a transcript with those of its subagents, and returns the number of new responses.
    pub fn report(&self, transcript: &Path) -> Result<usize> {
        let mut sent = 0;
        let mut first_error = None;
        // One unreadable file must not hold up the others.
        for file in self.agent.transcript_files(transcript) {
            match self.report_file(&file) {
                Ok(count) => sent += count,
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        first_error.map_or(Ok(sent), Err)
    }

    /// Waits for the lines that the client writes a moment after its hook, and reports them.
    pub fn report_late_lines(&self, transcript: &Path) -> Result<usize> {
        let Some(delay) = self.agent.adapter().transcript_delay() else {
            return Ok(0);
        };
        std::thread::sleep(delay);

        // A session that had no prompt never gets a transcript.
        if !transcript.exists() {
            return Ok(0);
        }
        self.report(transcript)
    }

    /// Reports the commits that are new in any work tree, since the agent may have gone to another.
    pub fn report_commits(&self, repo: &Repo, env: &Env) -> Result<()> {
        let session = commits::Session {
            id: self.session,
            board_key: self.board_key,
            work_trees: std::slice::from_ref(&repo.root),
            since: None,
            is_guarded: super::last_guard::read(&self.directory).is_some(),
            turn_is_over: true,
        };
        commits::report_new(&session, &self.directory, env, self.now, |log| {
            self.add(UsageReport {
                commit_log: Some(log),
                ..UsageReport::default()
            })
        })
    }

    fn report_file(&self, path: &Path) -> Result<usize> {
        let agent = self.agent.name();
        let key = format!("{}\n{agent}\n{}", self.board_key, path.display());
        let (mut note, cursor) =
            LockedNote::<Cursor>::open(&self.directory, &note::name(CURSOR, &key), LOCK_TIMEOUT)?;
        let mut transcript = Transcript::open(path, self.agent, cursor, self.now)?;

        let mut sent = 0;
        loop {
            let spends = transcript.read(MAX_SPENDS)?.spends;
            let count = spends.len();
            for batch in spends.chunks(MAX_SPENDS) {
                self.add(UsageReport {
                    spends: batch.to_vec(),
                    ..UsageReport::default()
                })?;
            }

            // The cursor moves only once the outbox has everything before it.
            note.write(&transcript.cursor()?)?;
            sent += count;
            if transcript.is_at_end() {
                return Ok(sent);
            }
        }
    }

    fn add(&self, mut report: UsageReport) -> Result<()> {
        self.session.clone_into(&mut report.session);
        self.outbox.add_usage(report, self.board)
    }
}
