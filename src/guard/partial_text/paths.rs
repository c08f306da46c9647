//! The operations on a `Text` that holds a path. They take both kinds of slash, and never touch
//! the disk.

use super::{Text, Unknown};

const SLASHES: [char; 2] = ['/', '\\'];

impl Text {
    pub fn is_glob(&self) -> bool {
        self.contains(['*', '?', '['])
    }

    /// Whether `pattern` matches. Only a wildcard matches an unknown piece.
    pub fn matches_glob(&self, pattern: &glob::Pattern, options: glob::MatchOptions) -> bool {
        // No path holds a NUL, so no pattern for paths spells one out.
        let mut path = String::with_capacity(self.size());
        for (known, unknown) in self.pieces() {
            path.push_str(known);
            if unknown.is_some() {
                path.push('\0');
            }
        }
        pattern.matches_with(&path, options)
    }

    /// The last name of the path. Whatever is unknown of it has no slash.
    pub fn file_name(&self) -> Self {
        self.trim_end_matches(SLASHES)
            .after_last(SLASHES)
            .replace(Unknown::Any, Unknown::Name)
            .replace("**", "*")
    }

    /// The path without its last name.
    pub fn parent(&self) -> Self {
        match self.trim_end_matches(SLASHES).rsplit_once(SLASHES) {
            // The unknown piece may hold more slashes, so the parent may lie anywhere within it.
            Some((_, name)) if name.contains(Unknown::Any) => self.clone(),
            Some((parent, _)) if parent.is_empty() => "/".into(),
            Some((parent, _)) => parent,
            None if self.contains(Unknown::Any) => Self::unknown(),
            None => ".".into(),
        }
    }

    /// `path` within this directory, unless it is absolute.
    pub fn join_path(&self, path: impl Into<Self>) -> Self {
        let path = path.into();
        let is_absolute = path.starts_with(SLASHES) || path.split_drive().is_some();
        if is_absolute || self.is_empty() {
            return path;
        }
        self.trim_end_matches('/') + "/" + path
    }

    /// The `C` of `C:rest`, and the rest.
    pub fn split_drive(&self) -> Option<(char, Self)> {
        match *self.bytes() {
            [drive, b':', ..] if drive.is_ascii() => {
                Some((char::from(drive), self.part(2..self.size())))
            }
            _ => None,
        }
    }
}
