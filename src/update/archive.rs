//! Takes the binary out of a release's `.tar.gz` archive.
//!
//! The binary is read into memory. No path from the archive is ever written to.

use std::env::consts::EXE_SUFFIX;
use std::io::{self, Read};

use flate2::read::GzDecoder;

use crate::base::error::{Error, Result};
use crate::base::text;

/// The limit for the unpacked archive, since a small download can unpack to any size.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// How much of an unexpected entry's path an error repeats.
const MAX_PATH_BYTES: usize = 200;

/// Returns the content of the binary. An archive that holds anything else is refused.
pub fn extract_binary(compressed: &[u8]) -> Result<Vec<u8>> {
    let binary_name = format!("workban{EXE_SUFFIX}");
    let mut archive = tar::Archive::new(GzDecoder::new(compressed).take(MAX_UNPACKED_BYTES));

    let mut binary = Vec::new();
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;

        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let is_binary = path == binary_name && entry.header().entry_type().is_file();
        let is_first = binary.is_empty();
        if !is_binary || !is_first {
            let path = text::one_line(&path, MAX_PATH_BYTES);
            let message =
                format!("the archive must hold only the file {binary_name}, but it has {path}");
            return Err(Error::new(message));
        }

        entry.read_to_end(&mut binary).map_err(damaged)?;
        if binary.len() as u64 != entry.size() {
            let mebibytes = MAX_UNPACKED_BYTES >> 20;
            let message = format!("the binary in the archive is cut off, or over {mebibytes} MiB");
            return Err(Error::new(message));
        }
    }
    Ok(binary)
}

fn damaged(cause: io::Error) -> Error {
    Error::new("the archive is damaged").because(cause)
}
