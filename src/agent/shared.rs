//! The parts that several clients read from the same place.
//!
//! Each of them declares such a part under a name of its own. The reconciler writes it once, and
//! removes it with the last of those names.

use semver::Version;

use super::part::{Content, PartSpec};

pub const INSTRUCTIONS_FILE: &str = "AGENTS.md";
/// Codex reads no further into the file. The limit holds whichever client the section is first
/// written for, since Codex may be set up later.
pub const INSTRUCTIONS_LIMIT: usize = 32 * 1024;

/// The section in AGENTS.md.
pub const fn instructions(name: &'static str) -> PartSpec {
    PartSpec {
        name,
        version: Version::new(0, 3, 0),
        path: Some(INSTRUCTIONS_FILE),
        user_path: None,
        content: Content::Section {
            text: include_str!("../../embedded/codex/section.md"),
            read_limit: INSTRUCTIONS_LIMIT,
        },
        permission: None,
    }
}

/// The skill in `.agents/skills`.
pub const fn skill(name: &'static str) -> PartSpec {
    PartSpec {
        name,
        version: Version::new(0, 3, 0),
        path: Some(".agents/skills/workban"),
        user_path: Some("~/.agents/skills/workban"),
        content: Content::Skill { retired: &[] },
        permission: None,
    }
}
