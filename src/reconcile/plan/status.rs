//! How a part stands.

/// How a part stands. The first status that fits counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The config names it in `keep`.
    Kept,
    /// A sparse checkout leaves one of its files out. It is never written or removed.
    Sparse,
    /// One of its files cannot be changed safely, or is the user's own.
    Blocked,
    /// A newer workban wrote it, so this one cannot judge it.
    Newer,
    /// It is gone, or some of its files are and no other is edited.
    Missing,
    /// It means the same as the wanted part, and the lock agrees.
    Current,
    /// It is as last written but other content is wanted now, or only the lock is stale.
    /// So is a section that keeps a client from the user's own instructions.
    Outdated,
    /// It differs both from what was last written and from the wanted part. A permission part is
    /// also edited if no release has shipped its content, whatever the lock says.
    Edited,
}

impl Status {
    pub fn is_drift(self) -> bool {
        match self {
            Self::Blocked | Self::Missing | Self::Outdated | Self::Edited => true,
            Self::Kept | Self::Sparse | Self::Newer | Self::Current => false,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Sparse => "sparse",
            Self::Blocked => "blocked",
            Self::Newer => "newer",
            Self::Missing => "missing",
            Self::Current => "current",
            Self::Outdated => "outdated",
            Self::Edited => "edited",
        }
    }
}
