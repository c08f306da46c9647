//! Keeps the key of a write until the server has confirmed it.
//!
//! A command may give up or be killed after its request has arrived. Whoever then runs it again
//! sends the same key, and gets the first result in place of a second task or comment.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::base::error::{IoContext, Result};
use crate::base::state_dir::StateDir;
use crate::base::{crypto, fs};

const FOLDER: &str = "unconfirmed";
/// After this time, the same command counts as a new wish.
const RETENTION: SignedDuration = SignedDuration::from_hours(1);
const KEY_BYTES: usize = 64;

/// A file with a key. It is locked, so the same command running alongside gets a key of its own.
pub struct UnconfirmedWrite {
    file: File,
    path: PathBuf,
    pub key: String,
}

impl UnconfirmedWrite {
    /// Finds the key that an earlier command has left for `request`, or stores a new one.
    pub fn begin(state_dir: &StateDir, request: &str, now: Timestamp) -> Result<Self> {
        remove_expired(state_dir, now);

        let path = state_dir.prepare_file(&format!("{FOLDER}/{}", crypto::sha256(request)))?;
        let mut file = fs::lock(&path, Duration::ZERO)?;

        let mut key = String::new();
        (&file)
            .take(KEY_BYTES as u64)
            .read_to_string(&mut key)
            .cannot("read", &path)?;

        if key.len() != KEY_BYTES || !key.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            key = crypto::random_hex()?;
            file.rewind().cannot("write", &path)?;
            file.write_all(key.as_bytes()).cannot("write", &path)?;
        }
        Ok(Self { file, path, key })
    }

    /// Forgets the key, so that the same command makes a new write from now on.
    pub fn confirm(self) {
        // Another process may have opened the file already, and must find it empty.
        let _ = self.file.set_len(0);
        let _ = std::fs::remove_file(&self.path);
    }
}

fn remove_expired(state_dir: &StateDir, now: Timestamp) {
    let Ok(Some(folder)) = state_dir.existing(FOLDER) else {
        return;
    };
    let Ok(entries) = std::fs::read_dir(folder) else {
        return;
    };

    for entry in entries.flatten() {
        let path = entry.path();
        if fs::modified(&path).is_some_and(|at| now.duration_since(at) > RETENTION) {
            let _ = std::fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_used_again_until_it_is_confirmed_or_old() {
        let git_dir = tempfile::tempdir().unwrap();
        let state_dir = StateDir::in_git_dir(git_dir.path());
        let now = Timestamp::now();
        let begin = |request, now| UnconfirmedWrite::begin(&state_dir, request, now);
        let key = |request, now| begin(request, now).unwrap().key;

        let first = key("cart", now);
        assert_ne!(key("tax", now), first);

        let repeated = begin("cart", now).unwrap();
        assert_eq!(repeated.key, first);
        assert!(begin("cart", now).is_err());
        repeated.confirm();

        let second = key("cart", now);
        assert_ne!(second, first);
        assert_ne!(key("cart", now + RETENTION * 2), second);
    }
}
