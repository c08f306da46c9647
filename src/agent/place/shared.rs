//! The places that several clients read.
//!
//! Each of them has a part there under a name of its own. The reconciler writes the content once,
//! and removes it with the last of those names.

use semver::Version;

use super::{Destination, Form, PartSpec};
use crate::pack::Kind;
use crate::reconcile::edit::markdown::Referral;
use crate::reconcile::edit::{Editor, Section};

pub const INSTRUCTIONS_FILE: &str = "AGENTS.md";
/// Codex reads no further into the file. The limit holds whichever client the section is first
/// written for, since Codex may be set up later.
pub const INSTRUCTIONS_LIMIT: usize = 32 * 1024;

pub const REFERRAL: Referral = Referral {
    hiding_file: INSTRUCTIONS_FILE,
    sentence: "Also read and follow `CLAUDE.md` and `.claude/CLAUDE.md`, where they exist.",
};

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

/// Returns the editor of a pack's section, or without a pack that of workban's own.
pub fn section(pack: Option<&str>, text: &str, byte_limit: usize) -> Editor {
    Editor::Section(match pack {
        Some(pack) => Section::of_pack(pack, text, byte_limit, Some(REFERRAL)),
        None => Section {
            pack: None,
            body: format!("\n{text}\n"),
            byte_limit,
            referral: Some(REFERRAL),
        },
    })
}
