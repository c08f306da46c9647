//! Token counts in Gemini CLI's transcripts.
//!
//! The requests that it makes on the side, to search the web, choose a model or compress the
//! conversation, are in neither its transcripts nor its hooks' payloads.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use crate::agent::activity::Tokens;
use crate::agent::transcript::{Line, Reading, Response, bounded_count};

const MAX_HEADER_BYTES: u64 = 64 * 1024;

/// The first line of a transcript.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    session_id: String,
}

/// A message. It is written again, with the same id, each time that it grows.
#[derive(Deserialize)]
struct Entry {
    r#type: String,
    id: String,
    timestamp: Option<String>,
    model: Option<String>,
    tokens: Option<Usage>,
}

#[derive(Deserialize)]
struct Usage {
    /// This includes `cached`.
    input: Option<i64>,
    cached: Option<i64>,
    /// The input that the API's own tools added, which is not part of `input`.
    tool: Option<i64>,
    output: Option<i64>,
    /// The model's reasoning, which is not part of `output`.
    thoughts: Option<i64>,
}

pub fn read_line(line: Line) -> Reading {
    let Some(entry) = line.parse::<Entry>() else {
        return Reading::default();
    };
    let mut reading = Reading::at(entry.timestamp.as_deref());
    if entry.r#type == "gemini" {
        reading.responses.push(Response {
            id: entry.id,
            model: entry.model,
            tokens: entry.tokens.map(|usage| usage.tokens()).unwrap_or_default(),
            ..Response::default()
        });
    }
    reading
}

impl Usage {
    fn tokens(&self) -> Tokens {
        let cache_read = bounded_count(self.cached);
        Tokens {
            input: bounded_count(self.input) - cache_read + bounded_count(self.tool),
            output: bounded_count(self.output) + bounded_count(self.thoughts),
            cache_read,
            cache_write: 0,
        }
    }
}

/// Lists the transcripts in the folder beside `transcript` that is named after its session.
pub fn subagent_files(transcript: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let Some(session) = session_of(transcript) else {
        return files;
    };

    let folder = WalkDir::new(transcript.with_file_name(session)).sort_by_file_name();
    for entry in folder.into_iter().flatten() {
        if entry.path().extension() == Some("jsonl".as_ref()) {
            files.push(entry.into_path());
        }
    }
    files
}

/// Returns the session's id if it can be a folder's name.
fn session_of(transcript: &Path) -> Option<String> {
    // Opening a pipe would wait for a writer.
    if !transcript.is_file() {
        return None;
    }
    let start = File::open(transcript).ok()?.take(MAX_HEADER_BYTES);
    let mut lines = serde_json::Deserializer::from_reader(BufReader::new(start)).into_iter();
    let Header { session_id } = lines.next()?.ok()?;

    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
    (!session_id.is_empty() && session_id.chars().all(is_plain)).then_some(session_id)
}
