//! Where a pack's files come from.

/// One commit of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    pub commit: String,
    pub tag: Option<String>,
}
