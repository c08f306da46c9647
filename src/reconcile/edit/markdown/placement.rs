//! Chooses the section's place in a file of which the client reads only the start.
//!
//! The user's text comes first: the section is never the reason why some of it goes unread. Every
//! measure holds for both kinds of line ending, so that all checkouts of a repo agree.

use std::ops::Range;

use super::blocks::{self, Fences};
use super::scan::sections;
use super::{has_sections, without_final_line_break};
use crate::base::error::Problem;
use crate::base::text;

/// Follows a closing fence that workban has added, so that a removal can tell it from the user's.
const FENCE_NOTE: &str = "<!-- workban has closed the code fence above. -->";

/// Adds `section` to a file that has none.
///
/// It is appended, unless the client would not see it there and it does no harm at the top.
pub fn insert(file: &str, section: &str, byte_limit: usize) -> Result<String, Problem> {
    let eol = text::line_ending(file);
    let appended = append(file, section, eol);
    let fences = Fences::find(&appended)?;
    let open_fence = fences.opening_around(&appended, appended.trim_end().len() - 1);

    if open_fence.is_some() || !fits(&appended, byte_limit) {
        let prepended = prepend(file, section, eol);
        if has_sections(&prepended, 1) && !displaces_text(&prepended, byte_limit) {
            return Ok(prepended);
        }
    }

    let appended = match open_fence {
        Some(fence) => append(&close_fence(file, fence, eol), section, eol),
        None => appended,
    };
    if has_sections(&appended, 1) {
        return Ok(appended);
    }
    Err(Problem::new(
        "the section has no place outside a code fence; close the open fence",
    ))
}

/// Whether a section pushes some of the user's text past the first `byte_limit` bytes.
pub fn displaces_text(file: &str, byte_limit: usize) -> bool {
    let file = file.trim_end();
    if fits(file, byte_limit) {
        return false;
    }
    let displaces = |section: &Range<usize>| {
        section.end < file.len() && text::normalised(&file[..section.start]).len() < byte_limit
    };
    sections(file).is_ok_and(|sections| sections.iter().any(displaces))
}

/// Undoes [`close_fence`]. The fence stays if text follows, which would otherwise become code.
pub fn without_added_fence(file: &str) -> Option<String> {
    let (before_note, after_note) = file.rsplit_once(FENCE_NOTE)?;
    let with_fence = before_note.trim_end();
    let original = with_fence.trim_end_matches(['`', '~']);
    if original == with_fence || !original.ends_with('\n') || !after_note.trim().is_empty() {
        return None;
    }

    if after_note.is_empty() {
        let eol = text::line_ending(&before_note[with_fence.len()..]);
        return Some(without_final_line_break(original, eol).to_owned());
    }
    Some(original.to_owned())
}

/// Closes the fence that runs to the end of the file. The code in it stays the same.
fn close_fence(file: &str, fence: &str, eol: &str) -> String {
    if file.ends_with('\n') {
        format!("{file}{fence}{eol}{eol}{FENCE_NOTE}{eol}")
    } else {
        format!("{file}{eol}{fence}{eol}{eol}{FENCE_NOTE}")
    }
}

/// Puts the section last, after a blank line.
fn append(file: &str, section: &str, eol: &str) -> String {
    if text::without_bom(file).is_empty() {
        format!("{file}{section}{eol}")
    } else if file.ends_with('\n') {
        format!("{file}{eol}{section}{eol}")
    } else {
        // The file still has no final line break afterwards, so that a removal can restore it.
        format!("{file}{eol}{eol}{section}")
    }
}

/// Puts the section first, or after the front matter and a blank line if there is front matter.
fn prepend(file: &str, section: &str, eol: &str) -> String {
    let (head, content) = file.split_at(blocks::content_start(file));
    if text::without_bom(head).is_empty() {
        format!("{head}{section}{eol}{eol}{content}")
    } else {
        format!("{head}{eol}{section}{eol}{content}")
    }
}

/// Whether the file is within the limit even in a Windows checkout, where each line is longer.
fn fits(file: &str, byte_limit: usize) -> bool {
    if file.len() > byte_limit {
        return false;
    }
    let bare_line_feeds = file.matches('\n').count() - file.matches("\r\n").count();
    file.len() + bare_line_feeds <= byte_limit
}
