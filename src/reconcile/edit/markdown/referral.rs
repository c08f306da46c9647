//! The sentence in the section that refers an agent to CLAUDE.md.
//!
//! Some clients read that file only while there is no AGENTS.md, so an AGENTS.md that workban
//! creates would hide it. The sentence is no part of the section's meaning: the hash in the lock is
//! the same with and without it, whichever files a checkout has.

use super::layout;

const PARAGRAPH: &str = concat!(include_str!("../../../../embedded/referral.txt"), "\n");

/// The files that the sentence names in backticks, relative to the work tree.
pub fn files() -> impl Iterator<Item = &'static str> {
    PARAGRAPH.split('`').skip(1).step_by(2)
}

pub fn added_to(body: &str) -> String {
    format!("{body}{PARAGRAPH}")
}

/// Returns the meaning of a section that was `found` where `wanted` belongs.
pub fn meaning<'t>(found: &'t str, wanted: &'t str) -> &'t str {
    if layout::is_equivalent(found, wanted) || layout::is_equivalent(found, &added_to(wanted)) {
        return wanted;
    }
    found.strip_suffix(PARAGRAPH).unwrap_or(found)
}

/// Whether the section in `file` has the sentence, however it is wrapped.
pub fn is_in(file: &str) -> bool {
    let Ok(Some(body)) = super::found(file) else {
        return false;
    };
    layout::single_spaced(&body).contains(PARAGRAPH.trim_end())
}
