//! Paths as git spells them, and the pattern files that ignore rules and sparse checkouts share.

use std::path::{Component, Path};

use bstr::{BString, ByteSlice};
use gix_glob::Pattern;
use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;

use crate::base::git_config::{self, GitConfig};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Directory,
}

/// The patterns of one file in the format of `.gitignore`.
#[derive(Default)]
pub struct Patterns(Vec<Pattern>);

impl Patterns {
    /// Reads `file`. One that cannot be read has no patterns.
    pub fn read(file: &Path) -> Self {
        let bytes = git_config::read_for_parsing(file).unwrap_or_default();
        // Git does not know gitoxide's `$` prefix for precious files.
        let support_precious = false;
        let lines = gix_ignore::parse(&bytes, support_precious);
        Self(lines.map(|(pattern, _line, _kind)| pattern).collect())
    }

    /// Whether the last pattern that fits `path` selects it. Returns `None` if none fits.
    pub fn selects(&self, path: &[u8], kind: Kind, case: Case) -> Option<bool> {
        let name_start = path.rfind_byte(b'/').map(|slash| slash + 1);
        let is_directory = Some(kind == Kind::Directory);

        let last = self.0.iter().rfind(|pattern| {
            let mode = Mode::NO_MATCH_SLASH_LITERAL;
            pattern.matches_repo_relative_path(path.into(), name_start, is_directory, case, mode)
        })?;
        Some(!last.is_negative())
    }
}

pub fn case_of(config: &GitConfig) -> Case {
    if config.is_on("core.ignoreCase") {
        Case::Fold
    } else {
        Case::Sensitive
    }
}

/// Spells `path` relative to `root`, with slashes. Returns `None` unless it lies below `root`.
pub fn git_path(root: &Path, path: &Path) -> Option<BString> {
    let mut names = Vec::new();
    for component in path.strip_prefix(root).unwrap_or(path).components() {
        match component {
            Component::Normal(name) => names.push(name.as_encoded_bytes()),
            Component::CurDir => {}
            Component::ParentDir => {
                names.pop()?;
            }
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    if names.is_empty() {
        return None;
    }
    Some(names.join(&b'/').into())
}

/// Yields the folders above `path`, outermost first: `a` and `a/b` for `a/b/c`.
pub fn folders_above(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    (0..path.len())
        .filter(|&end| path[end] == b'/')
        .map(|end| &path[..end])
}
