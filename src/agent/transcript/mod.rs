//! Reading token counts from a transcript, which may be huge, still growing, cut off, or full of
//! unknown lines. Each agent says what a line means; this module feeds it the lines.

pub mod reuse;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::reuse::RecentIds;
use super::Agent;
use super::activity::{Spend, Tokens};
use crate::error::{Error, IoContext, Result};
use crate::{crypto, text};

/// The longest name of a model or session that is taken from a transcript.
pub const MAX_NAME_BYTES: usize = 100;
/// A longer line is parsed from the file rather than from memory.
const MAX_BUFFERED_BYTES: u64 = 1 << 20;
const FINGERPRINT_BYTES: u64 = 512;

/// How far a transcript has been read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cursor {
    offset: u64,
    /// A hash of the bytes before the offset. It tells a rewritten file from one that has grown.
    fingerprint: String,
    context: Context,
}

/// What earlier lines said that later ones rely on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Context {
    pub model: Option<String>,
    /// The id of the first session in the chain of forks that led to this one.
    pub lineage: Option<String>,
    /// The last cumulative counts, in the order of [`Tokens::counts`].
    pub totals: Option<[i64; 4]>,
    /// Whether the client writes a record for each response, so cumulative counts are not needed.
    pub has_records: bool,
    /// The session that this one was forked from, while its copied lines may still be coming.
    pub parent: Option<Parent>,
    pub recent_ids: RecentIds,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parent {
    pub id: String,
    pub forked_at: Timestamp,
}

/// One model response, as a line gives it.
pub struct Response {
    pub id: String,
    pub model: Option<String>,
    /// The time, in RFC 3339.
    pub at: Option<String>,
    pub tokens: Tokens,
}

/// One line of a transcript.
pub enum Line<'a> {
    Buffered(&'a [u8]),
    /// A line that is too long to hold in memory.
    Streamed(&'a mut dyn Read),
}

impl Line<'_> {
    /// Returns `None` if the line is not JSON of this shape.
    pub fn parse<T: DeserializeOwned>(self) -> Option<T> {
        match self {
            Self::Buffered(bytes) => {
                let json = bytes.strip_prefix(text::BOM.as_bytes()).unwrap_or(bytes);
                serde_json::from_slice(json).ok()
            }
            Self::Streamed(reader) => serde_json::from_reader(reader).ok(),
        }
    }
}

pub struct Transcript {
    path: PathBuf,
    file: BufReader<File>,
    agent: Agent,
    cursor: Cursor,
    /// The time of a response whose line has none.
    now: Timestamp,
    is_at_end: bool,
}

impl Transcript {
    /// Continues at `cursor` if the file still has what was read before, or else starts again.
    pub fn open(path: &Path, agent: Agent, cursor: Option<Cursor>, now: Timestamp) -> Result<Self> {
        if !std::fs::metadata(path).cannot("read", path)?.is_file() {
            let message = format!("cannot read {}: not a regular file", path.display());
            return Err(Error::invalid(message));
        }

        let file = File::open(path).cannot("read", path)?;
        let mut transcript = Self {
            path: path.to_owned(),
            file: BufReader::with_capacity(1 << 16, file),
            agent,
            cursor: cursor.unwrap_or_default(),
            now,
            is_at_end: false,
        };
        if transcript.fingerprint().cannot("read", path)? != transcript.cursor.fingerprint {
            transcript.cursor = Cursor::default();
        }
        Ok(transcript)
    }

    /// Returns the position after the responses that have been read.
    pub fn cursor(&mut self) -> Result<Cursor> {
        Ok(Cursor {
            fingerprint: self.fingerprint().cannot("read", &self.path)?,
            ..self.cursor.clone()
        })
    }

    fn fingerprint(&mut self) -> io::Result<String> {
        let start = self.cursor.offset.saturating_sub(FINGERPRINT_BYTES);
        self.file.seek(SeekFrom::Start(start))?;

        let mut bytes = Vec::new();
        let length = self.cursor.offset - start;
        self.file.by_ref().take(length).read_to_end(&mut bytes)?;
        Ok(crypto::sha256(bytes))
    }

    /// Returns the next responses. There are fewer than `limit` only at the end of the file, and
    /// more only if the last line holds several.
    pub fn read(&mut self, limit: usize) -> Result<Vec<Spend>> {
        self.file
            .seek(SeekFrom::Start(self.cursor.offset))
            .cannot("read", &self.path)?;

        let mut spends: Vec<Spend> = Vec::new();
        let mut buffer = Vec::new();
        while spends.len() < limit && !self.is_at_end {
            let responses = self.read_line(&mut buffer).cannot("read", &self.path)?;
            let previous_line = spends.len().saturating_sub(responses.len());
            for response in responses {
                let Some(spend) = self.spend(response) else {
                    continue;
                };

                // A response may have a line for each block, and the last has the final counts.
                let is_earlier_line = |earlier: &&mut Spend| {
                    earlier.id == spend.id && earlier.tokens.total() <= spend.tokens.total()
                };
                match spends[previous_line..].iter_mut().find(is_earlier_line) {
                    Some(earlier) => *earlier = spend,
                    None => spends.push(spend),
                }
            }
        }
        Ok(spends)
    }

    fn read_line(&mut self, buffer: &mut Vec<u8>) -> io::Result<Vec<Response>> {
        let start = self.cursor.offset;
        let length = self.skip_line(buffer)?;

        // A line without its ending may still grow, so the cursor stays in front of it.
        let mut throwaway;
        let context = if buffer.ends_with(b"\n") {
            self.cursor.offset = start + length;
            &mut self.cursor.context
        } else {
            self.is_at_end = true;
            throwaway = self.cursor.context.clone();
            &mut throwaway
        };

        let adapter = self.agent.adapter();
        if length < MAX_BUFFERED_BYTES {
            return Ok(adapter.responses_in(Line::Buffered(buffer), context));
        }

        self.file.seek(SeekFrom::Start(start))?;
        let mut line = self.file.by_ref().take(length);
        let responses = adapter.responses_in(Line::Streamed(&mut line), context);
        self.file.seek(SeekFrom::Start(start + length))?;
        Ok(responses)
    }

    /// Reads to the end of the line and returns its length. `buffer` then holds its last piece,
    /// which is all of it unless it is very long.
    fn skip_line(&mut self, buffer: &mut Vec<u8>) -> io::Result<u64> {
        let mut length = 0;
        loop {
            buffer.clear();
            let mut piece = self.file.by_ref().take(MAX_BUFFERED_BYTES);
            let piece_length = piece.read_until(b'\n', buffer)? as u64;
            length += piece_length;
            if piece_length < MAX_BUFFERED_BYTES || buffer.ends_with(b"\n") {
                return Ok(length);
            }
        }
    }

    /// Fits a response into the board's limits, so that one odd line cannot hold up later ones.
    fn spend(&self, response: Response) -> Option<Spend> {
        let counts = response.tokens.counts();
        let tokens = Tokens::from_counts(counts.map(|count| count.clamp(0, Tokens::MAX_COUNT)));
        if tokens.total() == 0 {
            return None;
        }

        let mut model = text::one_line(&response.model.unwrap_or_default(), MAX_NAME_BYTES);
        if model.is_empty() {
            model.push_str("unknown");
        }
        let at = response.at.and_then(|at| at.parse().ok());
        Some(Spend {
            id: crypto::sha256(response.id)[..32].to_owned(),
            model,
            at: at.unwrap_or(self.now),
            tokens,
            ..Spend::default()
        })
    }
}
