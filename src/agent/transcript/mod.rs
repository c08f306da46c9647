//! Reading token counts from a transcript, which may be huge, still growing, cut off, or full of
//! unknown lines. Each agent says what a line means; this module feeds it the lines.

mod limits;
mod lines;
pub mod reuse;
mod tally;
#[cfg(test)]
mod tests;

pub use self::tally::Spent;
use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub use self::limits::{bounded_count, bounded_name};
pub use self::lines::{Line, Lines};
use super::activity::{AgentTotal, ModelTotal, Spend, Terms, Tokens};
use super::{Agent, Context};
use crate::base::error::{Error, IoContext, Result};
use crate::base::{crypto, fs};

/// The lines of a response lie close together, and the cursor must stay small.
const MAX_RECENT_RESPONSES: usize = 32;

/// How far a transcript has been read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    offset: u64,
    /// A hash of the bytes before the offset. It tells a rewritten file from one that has grown.
    fingerprint: String,
    context: Context,
    /// The latest time that the file has shown.
    latest: Option<Timestamp>,
    /// The ids of the latest responses with the times of their first lines, the latest last.
    recent: VecDeque<(String, Option<Timestamp>)>,
}

impl Cursor {
    /// Returns the time of the first line of a response that has a line at `at`.
    fn first_time(&mut self, id: &str, at: Option<Timestamp>) -> Option<Timestamp> {
        if let Some((_, first)) = self.recent.iter().rfind(|(known, _)| known == id) {
            return *first;
        }
        if self.recent.len() >= MAX_RECENT_RESPONSES {
            self.recent.pop_front();
        }
        self.recent.push_back((id.to_owned(), at));
        at
    }
}

/// What one line says.
#[derive(Default)]
pub struct Reading {
    pub at: Option<Timestamp>,
    pub responses: Vec<Response>,
    pub total: Option<Total>,
}

impl Reading {
    /// A line with only a time, which is in RFC 3339.
    pub fn at(time: Option<&str>) -> Self {
        Self {
            at: time.and_then(|time| time.parse().ok()),
            ..Self::default()
        }
    }
}

/// One model response, as a line gives it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Response {
    pub id: String,
    pub model: Option<String>,
    pub tokens: Tokens,
    pub terms: Terms,
    /// Whether the line may be a copy of one in another session.
    pub copied: bool,
}

/// The part of an [`AgentTotal`] that its line gives.
pub struct Total {
    pub started_at: Option<Timestamp>,
    pub since: Option<Timestamp>,
    pub parent: Option<String>,
    pub models: Vec<ModelTotal>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Batch {
    pub spends: Vec<Spend>,
    pub totals: Vec<AgentTotal>,
}

pub struct Transcript {
    path: PathBuf,
    lines: Lines,
    agent: Agent,
    cursor: Cursor,
    /// The time of a response whose line has none.
    now: Timestamp,
}

impl Transcript {
    /// Continues at `cursor` if the file still has what was read before, or else starts again.
    pub fn open(path: &Path, agent: Agent, cursor: Option<Cursor>, now: Timestamp) -> Result<Self> {
        let mut lines = Lines::open(path)?;
        let mut cursor = cursor.unwrap_or_default();
        if lines.go_to(cursor.offset).cannot("read", path)? != cursor.fingerprint {
            cursor = Cursor::default();
            lines.go_to(0).cannot("read", path)?;
        }

        if cursor.recent.is_empty() {
            if !Lines::open(path)?.may_be_json().cannot("read", path)? {
                return Err(Error::invalid(format!(
                    "cannot read {}: not a transcript, since no line is a JSON object in UTF-8",
                    path.display()
                )));
            }
            agent.adapter().look_around(path, &mut cursor.context);
        }

        Ok(Self {
            path: path.to_owned(),
            lines,
            agent,
            cursor,
            now,
        })
    }

    /// Returns the position after what has been read.
    pub fn cursor(&mut self) -> Result<Cursor> {
        let offset = self.lines.offset();
        Ok(Cursor {
            offset,
            fingerprint: self.lines.go_to(offset).cannot("read", &self.path)?,
            ..self.cursor.clone()
        })
    }

    pub fn is_at_end(&self) -> bool {
        self.lines.is_at_end()
    }

    /// Returns the next responses and totals. There are more than `limit` responses only if the
    /// last line holds several.
    pub fn read(&mut self, limit: usize) -> Result<Batch> {
        let mut batch = Batch::default();
        while batch.spends.len() < limit
            && batch.totals.len() < limits::MAX_TOTALS
            && !self.is_at_end()
        {
            self.read_line(&mut batch).cannot("read", &self.path)?;
        }
        Ok(batch)
    }

    fn read_line(&mut self, batch: &mut Batch) -> io::Result<()> {
        // A line without its ending is read again next time, so it must leave no trace.
        let mut before = None;
        let reading = self.lines.next(|line, is_whole| {
            before = (!is_whole).then(|| self.cursor.clone());
            let adapter = self.agent.adapter();
            adapter.read_line(line, &mut self.cursor.context)
        })?;
        self.cursor.latest = self.cursor.latest.max(reading.at);

        let previous_line = batch.spends.len().saturating_sub(reading.responses.len());
        for response in reading.responses {
            let spend = self.spend(response, reading.at);
            if spend.tokens.total() == 0 {
                continue;
            }

            // A response may have a line for each block, and the last has the final counts.
            let is_earlier_line = |earlier: &&mut Spend| {
                earlier.id == spend.id && earlier.tokens.total() <= spend.tokens.total()
            };
            match batch.spends[previous_line..]
                .iter_mut()
                .find(is_earlier_line)
            {
                Some(earlier) => *earlier = spend,
                None => batch.spends.push(spend),
            }
        }
        if let Some(total) = reading.total {
            batch.totals.push(self.client_total(total)?);
        }

        if let Some(cursor) = before {
            self.cursor = cursor;
        }
        Ok(())
    }

    fn spend(&mut self, response: Response, at: Option<Timestamp>) -> Spend {
        let id = crypto::sha256(response.id)[..32].to_owned();
        let at = self.cursor.first_time(&id, at);
        let tokens = limits::tokens(response.tokens);
        Spend {
            id,
            model: limits::model(&response.model.unwrap_or_default()),
            at: at.unwrap_or(self.now),
            copied: response.copied || at.is_none(),
            tokens,
            terms: limits::terms(response.terms, tokens),
        }
    }

    fn client_total(&self, total: Total) -> io::Result<AgentTotal> {
        let last_response = self.cursor.recent.back();
        let latest = match last_response {
            Some((_, None)) => None,
            _ => self.cursor.latest,
        };
        let mut at = latest.unwrap_or(self.now);
        if let Some(written) = self.time_of_writing()? {
            at = at.max(written);
        }

        Ok(AgentTotal {
            started_at: total.started_at,
            since: total.since,
            at,
            after: last_response.map(|(id, _)| id.clone()),
            parent: total.parent,
            models: limits::models(total.models),
        })
    }

    /// Returns a time after all that the line that was just read covers, if that is known and
    /// matters: a subagent in the background may have answered later than any line of this file.
    fn time_of_writing(&self) -> io::Result<Option<Timestamp>> {
        let subagents = self.agent.adapter().subagent_transcripts(&self.path);
        if subagents.is_empty() {
            return Ok(None);
        }
        let file = std::fs::metadata(&self.path)?;
        let last_written = Timestamp::try_from(file.modified()?).ok();
        if self.is_at_end() || file.len() == self.lines.offset() {
            return Ok(last_written);
        }

        // The session has been resumed since, and what its subagents wrote before that counts.
        let times = subagents.iter().filter_map(|it| fs::modified(it));
        let latest = times.max();
        let resumed_at = self.next_time()?;
        let before = resumed_at.and_then(|it| it.checked_sub(SignedDuration::from_millis(1)).ok());
        Ok([latest, before, last_written].into_iter().flatten().min())
    }

    /// Returns the time of the next line that has one.
    fn next_time(&self) -> io::Result<Option<Timestamp>> {
        let mut lines = Lines::open(&self.path).map_err(|error| io::Error::other(error.message))?;
        lines.go_to(self.lines.offset())?;
        let mut context = self.cursor.context.clone();
        lines.find_map(|line| self.agent.adapter().read_line(line, &mut context).at)
    }
}
