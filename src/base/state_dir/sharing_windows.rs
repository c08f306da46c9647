//! Sharing on Windows, where a new entry inherits the access list of its folder by itself.

use std::fs::{self, Metadata};
use std::path::Path;

use crate::base::error::{Error, Result};

#[derive(Clone, Copy)]
pub struct Sharing;

impl Sharing {
    pub fn inside(_folder: &Metadata) -> Self {
        Self
    }

    pub fn with_config_of(self, _git_dir: &Path) -> Self {
        self
    }

    #[expect(
        clippy::unused_self,
        reason = "it has the signature that it has on Unix"
    )]
    pub fn apply(self, _path: &Path, found: Metadata) -> Metadata {
        found
    }
}

/// Fails if `path` is a file that this user cannot write. Only a write could tell for a folder.
pub fn check_writable(path: &Path, folder: &Path) -> Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    if let Err(cause) = fs::OpenOptions::new().write(true).open(path) {
        let message = format!("cannot write {}", path.display());
        let fix = format!("give your account write access to {}", folder.display());
        return Err(Error::new(message).because(cause).hint(fix));
    }
    Ok(())
}
