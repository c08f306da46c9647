//! A section in a file of instructions.

use crate::reconcile::edit::markdown::Referral;
use crate::reconcile::edit::{Editor, Section};

pub const INSTRUCTIONS_FILE: &str = "AGENTS.md";

pub const REFERRAL: Referral = Referral {
    hiding_file: INSTRUCTIONS_FILE,
    sentence: "Also read and follow `CLAUDE.md` and `.claude/CLAUDE.md`, where they exist.",
};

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
