//! What the clients' folders for plans have in common.

use std::path::{Path, PathBuf};

use crate::base::fs::real_path;

/// Resolves the part of `path` that exists. The folder is created only with the first plan.
pub fn without_links(path: &Path) -> Option<PathBuf> {
    for existing in path.ancestors() {
        if let Ok(real) = real_path(existing) {
            return Some(real.join(path.strip_prefix(existing).ok()?));
        }
    }
    None
}
