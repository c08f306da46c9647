//! Turns a blank file into an empty object before an edit, and back into its bytes afterwards.
//!
//! The object goes before the file's white space, so that the white space need not be stored.

use super::document::{Json, is_blank};
use super::node;
use crate::base::error::Problem;
use crate::base::text;
use crate::reconcile::edit::provenance::{Note, Provenance};

const BLANK: Note = Note::WasBlank {
    ends_with_line_break: true,
};
const BLANK_WITHOUT_LINE_BREAK: Note = Note::WasBlank {
    ends_with_line_break: false,
};

/// Returns `file`, with an empty object in it if it is blank.
pub fn fill(file: &str, provenance: &mut Provenance) -> String {
    if !is_blank(file) {
        return file.to_owned();
    }

    let white_space = text::without_bom(file);
    let bom = &file[..file.len() - white_space.len()];
    let (record, line_break) = if white_space.ends_with('\n') {
        (BLANK, "")
    } else if white_space.ends_with('\r') {
        // With a bare line feed, `restore` would take the file's own last byte for part of it.
        (BLANK_WITHOUT_LINE_BREAK, "\r\n")
    } else {
        (BLANK_WITHOUT_LINE_BREAK, text::line_ending(white_space))
    };

    provenance.notes.remove(&BLANK);
    provenance.notes.remove(&BLANK_WITHOUT_LINE_BREAK);
    provenance.notes.insert(record);
    format!("{bom}{{}}{white_space}{line_break}")
}

/// Undoes [`fill`], if the file was blank and nothing is left in its object.
pub fn restore(file: String, provenance: &Provenance) -> Result<String, Problem> {
    let had_no_line_break = provenance.has(&BLANK_WITHOUT_LINE_BREAK);
    let was_blank = had_no_line_break || provenance.has(&BLANK);
    if !was_blank || is_blank(&file) {
        return Ok(file);
    }
    let json = Json::reparse(&file)?;
    if !json.is_empty() {
        return Ok(file);
    }

    let blank = json.splice(node::span(&json.root), "");
    if had_no_line_break && let Some(shorter) = blank.strip_suffix('\n') {
        return Ok(shorter.strip_suffix('\r').unwrap_or(shorter).to_owned());
    }
    Ok(blank)
}
