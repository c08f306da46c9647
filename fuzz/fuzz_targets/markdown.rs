//! The editors of a Markdown section and of a whole Markdown file.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use workban::reconcile::edit::{Editor, Section, WholeFile};
use workban_fuzz::promises;

/// The embedded texts are long, and parsing them would take most of each run.
const BODY: &str = "## Tasks\n\n- Run `a`, *then* b.\n";

static EDITORS: LazyLock<[Editor; 3]> = LazyLock::new(|| {
    // With a low limit, short inputs also get a section at their top.
    let section = Section {
        pack: None,
        body: BODY.to_owned(),
        byte_limit: 160,
        referral: None,
    };
    let file = WholeFile::new("rule.md", BODY.into(), false);
    let of_pack = Section::of_pack("a", BODY, section.byte_limit, None);
    [
        Editor::File(file),
        Editor::Section(section),
        Editor::Section(of_pack),
    ]
});

fuzz_target!(|file: &str| {
    for editor in EDITORS.iter() {
        promises::assert_refused_or_repaired(editor, file);
    }

    // The input is also a pack's text, which must stay within its section.
    let of_pack = Section::of_pack("b", file, usize::MAX, None);
    promises::assert_round_trip(&[Editor::Section(of_pack), EDITORS[1].clone()], "# Own\n");
});
