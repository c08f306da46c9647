//! Holds an export between the side that writes it and the side that reads it.
//!
//! One side is always a database, and the other may be as slow as a person with a pager. With the
//! whole export in between, no transaction stays open for longer than the disk needs.

use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;

use super::api::MAX_EXPORT_BYTES;
use crate::base::error::{Error, IoContext, Result};

/// An export up to this size needs no file, so a small board is exported even in a sandbox.
const MAX_BYTES_IN_MEMORY: usize = 1 << 20;
/// How much is read or written at a time.
pub const CHUNK_BYTES: usize = 256 << 10;

/// An export that is being written. Its file has no name, so not even a kill leaves it behind.
pub struct Spool {
    file: io::BufWriter<SpooledTempFile>,
    directory: PathBuf,
    size: u64,
}

impl Spool {
    pub fn in_directory(directory: &Path) -> Self {
        let file = tempfile::spooled_tempfile_in(MAX_BYTES_IN_MEMORY, directory);
        Self {
            file: io::BufWriter::with_capacity(CHUNK_BYTES, file),
            directory: directory.to_owned(),
            size: 0,
        }
    }

    pub fn in_temp_directory() -> Self {
        Self::in_directory(&tempfile::env::temp_dir())
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.size += bytes.len() as u64;
        if self.size > MAX_EXPORT_BYTES {
            return Err(too_large());
        }
        self.file
            .write_all(bytes)
            .cannot("write a temporary file in", &self.directory)
    }

    /// Appends all that `source` has. `read_error` words a failure of `source`.
    pub fn append_all(
        &mut self,
        source: &mut impl BufRead,
        read_error: impl Fn(io::Error) -> Error,
    ) -> Result<()> {
        loop {
            let chunk = source.fill_buf().map_err(&read_error)?;
            if chunk.is_empty() {
                return Ok(());
            }
            self.append(chunk)?;

            let length = chunk.len();
            source.consume(length);
        }
    }

    pub fn finish(mut self) -> Result<Export> {
        // Seeking also writes out what is still in the buffer.
        self.file
            .rewind()
            .cannot("write a temporary file in", &self.directory)?;

        let (file, _empty_buffer) = self.file.into_parts();
        Ok(Export {
            size: self.size,
            content: BufReader::with_capacity(CHUNK_BYTES, file),
        })
    }
}

/// A whole board as JSON Lines, ready to be read from its start.
#[derive(Debug)]
pub struct Export {
    /// In bytes.
    pub size: u64,
    pub content: BufReader<SpooledTempFile>,
}

impl Export {
    /// Reads the next part, which is empty at the end.
    pub fn next_chunk(&mut self) -> Result<Vec<u8>> {
        let chunk = self.content.fill_buf().map_err(unreadable)?.to_vec();
        self.content.consume(chunk.len());
        Ok(chunk)
    }
}

pub fn too_large() -> Error {
    let gibibytes = MAX_EXPORT_BYTES >> 30;
    Error::invalid(format!("the export is over the limit of {gibibytes} GiB"))
}

pub fn unreadable(cause: io::Error) -> Error {
    Error::new("cannot read the export's temporary file").because(cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_export_needs_its_directory() {
        let directory = tempfile::tempdir().unwrap();
        let mut spool = Spool::in_directory(&directory.path().join("missing"));
        spool.append(&vec![b'a'; MAX_BYTES_IN_MEMORY]).unwrap();

        let error = spool.append(&vec![b'a'; CHUNK_BYTES]).unwrap_err();
        assert!(error.message.contains("missing"), "{error}");
    }

    #[test]
    fn an_export_past_the_limit_is_refused() {
        let mut spool = Spool::in_temp_directory();
        spool.size = MAX_EXPORT_BYTES - 1;

        spool.append(b"a").unwrap();
        assert_eq!(spool.append(b"a"), Err(too_large()));
    }
}
