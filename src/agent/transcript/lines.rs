//! The lines of a file that may be huge or still growing, read in bounded memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Error, IoContext, Result};
use crate::base::{crypto, text};

/// A longer line is parsed from the file rather than from memory.
const MAX_BUFFERED_BYTES: u64 = 1 << 20;
const FINGERPRINT_BYTES: u64 = 512;

/// One line of a transcript.
pub enum Line<'a> {
    Buffered(&'a [u8]),
    /// A line that is too long to hold in memory.
    Streamed(&'a mut dyn Read),
}

impl<'a> Line<'a> {
    /// Returns `None` if the line is not JSON of this shape.
    pub fn parse<T: DeserializeOwned>(self) -> Option<T> {
        self.try_parse().ok()
    }

    /// Returns the line's text, unless it is very long.
    pub fn bytes(&self) -> Option<&'a [u8]> {
        match self {
            Self::Buffered(bytes) => {
                Some(bytes.strip_prefix(text::BOM.as_bytes()).unwrap_or(bytes))
            }
            Self::Streamed(_) => None,
        }
    }

    fn try_parse<T: DeserializeOwned>(self) -> serde_json::Result<T> {
        match self {
            Self::Streamed(reader) => serde_json::from_reader(reader),
            Self::Buffered(_) => serde_json::from_slice(self.bytes().unwrap_or_default()),
        }
    }
}

pub struct Lines {
    file: BufReader<File>,
    buffer: Vec<u8>,
    /// Where the next line starts. It stays in front of a line without its ending, which may grow.
    offset: u64,
    is_at_end: bool,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        // Opening a pipe would wait for a writer.
        if !std::fs::metadata(path).cannot("read", path)?.is_file() {
            let message = format!("cannot read {}: not a regular file", path.display());
            return Err(Error::invalid(message));
        }

        let file = File::open(path).cannot("read", path)?;
        Ok(Self {
            file: BufReader::with_capacity(1 << 16, file),
            buffer: Vec::new(),
            offset: 0,
            is_at_end: false,
        })
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn is_at_end(&self) -> bool {
        self.is_at_end
    }

    /// Goes to `offset`, and returns a hash of the bytes just before it.
    pub fn go_to(&mut self, offset: u64) -> io::Result<String> {
        let start = offset.saturating_sub(FINGERPRINT_BYTES);
        self.file.seek(SeekFrom::Start(start))?;

        let mut bytes = Vec::new();
        let mut before = self.file.by_ref().take(offset - start);
        before.read_to_end(&mut bytes)?;
        self.offset = offset;
        Ok(crypto::sha256(bytes))
    }

    /// Gives `read` the next line, and whether that has its ending. The last line has none.
    pub fn next<T>(&mut self, read: impl FnOnce(Line, bool) -> T) -> io::Result<T> {
        let start = self.offset;
        let length = self.skip_line()?;
        let is_whole = self.buffer.ends_with(b"\n");
        if is_whole {
            self.offset += length;
        }
        self.is_at_end = !is_whole;

        if length < MAX_BUFFERED_BYTES {
            return Ok(read(Line::Buffered(&self.buffer), is_whole));
        }

        self.file.seek(SeekFrom::Start(start))?;
        let mut line = self.file.by_ref().take(length);
        let result = read(Line::Streamed(&mut line), is_whole);
        self.file.seek(SeekFrom::Start(start + length))?;
        Ok(result)
    }

    /// Returns the first answer that `read` gives to one of the remaining lines.
    pub fn find_map<T>(mut self, mut read: impl FnMut(Line) -> Option<T>) -> io::Result<Option<T>> {
        while !self.is_at_end {
            if let Some(answer) = self.next(|line, _| read(line))? {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    /// Whether a line is a JSON object, or may still become one, or there is nothing but space.
    pub fn may_be_json(mut self) -> io::Result<bool> {
        #[derive(Deserialize)]
        struct Object {}

        let mut is_blank = true;
        while !self.is_at_end {
            let is_object = self.next(|line, is_whole| {
                if line
                    .bytes()
                    .is_some_and(|text| text.trim_ascii().is_empty())
                {
                    return false;
                }
                is_blank = false;
                match line.try_parse() {
                    Ok(Object {}) => true,
                    Err(error) => error.is_eof() && !is_whole,
                }
            })?;
            if is_object {
                return Ok(true);
            }
        }
        Ok(is_blank)
    }

    /// Reads to the end of the line and returns its length. The buffer then holds its last piece,
    /// which is all of it unless it is very long.
    fn skip_line(&mut self) -> io::Result<u64> {
        let mut length = 0;
        loop {
            self.buffer.clear();
            let mut piece = self.file.by_ref().take(MAX_BUFFERED_BYTES);
            let piece_length = piece.read_until(b'\n', &mut self.buffer)? as u64;
            length += piece_length;
            if piece_length < MAX_BUFFERED_BYTES || self.buffer.ends_with(b"\n") {
                return Ok(length);
            }
        }
    }
}
