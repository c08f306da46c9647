//! The places that several clients read.
//!
//! Each of them has a part there under a name of its own. The reconciler writes the content once,
//! and removes it with the last of those names.

use semver::Version;

use super::{Destination, PartSpec, Target};
use crate::pack::{Kind, Rule};
use crate::reconcile::edit::markdown::Referral;
use crate::reconcile::edit::{Editor, Section};
use crate::reconcile::part::Piece;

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
};

pub const SKILLS: Destination = Destination {
    kind: Kind::Skill,
    repo: Some(".agents/skills/{name}"),
    user: Some("~/.agents/skills/{name}"),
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

/// Places a rule as a section in a file of which the client reads `byte_limit` bytes.
pub fn section(target: &Target, file: &Destination, byte_limit: usize, rule: &Rule) -> Vec<Piece> {
    let section = Section {
        pack: None,
        body: format!("\n{}\n", rule.prompt.document.body()),
        byte_limit,
        referral: Some(REFERRAL),
    };
    target.piece(file, Editor::Section(section))
}
