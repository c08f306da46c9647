//! The places that several clients read.
//!
//! Each of them has a part there under a name of its own. The reconciler writes the content once,
//! and removes it with the last of those names.

use semver::Version;

use super::instructions::INSTRUCTIONS_FILE;
use super::{Destination, Form, PartSpec};
use crate::pack::Kind;

/// Codex reads no further into the file. The limit holds whichever client the section is first
/// written for, since Codex may be set up later.
pub const INSTRUCTIONS_LIMIT: usize = 32 * 1024;

pub const INSTRUCTIONS: Destination = Destination {
    kind: Kind::Rule,
    repo: Some(INSTRUCTIONS_FILE),
    user: None,
    form: Form::Section {
        byte_limit: INSTRUCTIONS_LIMIT,
    },
};

pub const SKILLS: Destination = Destination {
    kind: Kind::Skill,
    repo: Some(".agents/skills/{name}"),
    user: Some("~/.agents/skills/{name}"),
    form: Form::Folder,
};

/// The part for workban's rule.
pub const fn rule_part(name: &'static str, destination: &'static Destination) -> PartSpec {
    PartSpec {
        name,
        version: Version::new(0, 3, 0),
        destination,
        permission: None,
    }
}

/// The part for workban's skill.
pub const fn skill_part(name: &'static str, destination: &'static Destination) -> PartSpec {
    PartSpec {
        name,
        version: Version::new(0, 3, 0),
        destination,
        permission: None,
    }
}
