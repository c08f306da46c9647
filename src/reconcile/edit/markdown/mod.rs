//! Edits workban's section in a Markdown file that belongs to someone else.
//!
//! The section runs from a begin marker to an end marker. A marker counts only as a whole line
//! outside code fences, so people can quote one in their own text.

mod blocks;
mod layout;
mod marker;
mod placement;
mod referral;
mod scan;

use std::ops::Range;

pub use blocks::content_start;
pub use layout::is_equivalent;
pub use marker::{BEGIN, END};
pub use placement::displaces_text;
pub use referral::Referral;
pub use scan::{check_no_conflict, sections};

use crate::base::error::Problem;
use crate::base::text;

/// The lines between the markers, with LF line endings, or `None` if there is no section.
///
/// Several sections are joined by a marker, so that together they never equal a wanted body.
pub fn found(file: &str) -> Result<Option<String>, Problem> {
    let mut bodies = Vec::new();
    for section in sections(file)? {
        let without_end = &file[section.start..section.end - END.len()];
        let (_begin, body) = without_end.split_once('\n').unwrap_or_default();
        bodies.push(text::normalised(body));
    }

    if bodies.is_empty() {
        return Ok(None);
    }
    Ok(Some(bodies.join(BEGIN)))
}

/// Returns the file with exactly one section, which holds `body`.
///
/// An existing section is rewritten where it stands, unless it would push the user's text past the
/// first `byte_limit` bytes there. Then it is placed like a new one.
pub fn install(file: &str, body: &str, byte_limit: usize) -> Result<String, Problem> {
    let section = format!("{BEGIN}\n{body}{END}").replace('\n', text::line_ending(file));
    let sections = sections(file)?;
    let Some((first, duplicates)) = sections.split_first() else {
        return placement::insert(file, &section, byte_limit);
    };

    let mut edited = without_sections(file, duplicates);
    edited.replace_range(first.clone(), &section);
    check_section_count(&edited, 1)?;
    if displaces_text(&edited, byte_limit) {
        return placement::insert(&remove(&edited)?, &section, byte_limit);
    }
    Ok(edited)
}

/// Returns the file without any section.
pub fn remove(file: &str) -> Result<String, Problem> {
    let edited = without_sections(file, &sections(file)?);
    check_section_count(&edited, 0)?;
    Ok(placement::without_added_fence(&edited).unwrap_or(edited))
}

fn has_sections(file: &str, count: usize) -> bool {
    sections(file).is_ok_and(|sections| sections.len() == count)
}

/// Fails if an edit has left an unexpected number of sections. That happens when the fences around
/// the edit pair up differently afterwards, so that a quoted marker counts, or a real one does not.
fn check_section_count(edited: &str, expected: usize) -> Result<(), Problem> {
    if has_sections(edited, expected) {
        return Ok(());
    }
    Err(Problem::new(
        "a change of the section would alter which lines are fenced; close the open fence",
    ))
}

fn without_sections(file: &str, sections: &[Range<usize>]) -> String {
    let mut file = file.to_owned();
    // Going from last to first keeps the remaining offsets valid.
    for section in sections.iter().rev() {
        file = without_section(&file, section);
    }
    file
}

/// Removes a section, and the blank line that was added with it.
fn without_section(file: &str, section: &Range<usize>) -> String {
    let eol = text::line_ending(&file[section.clone()]);
    let before = without_final_blank_line(&file[..section.start], eol);

    let Some((_, after)) = file[section.end..].split_once('\n') else {
        // The section ends the file without a line break, so the text before it had none either.
        return without_final_line_break(before, eol).to_owned();
    };

    // At the very top of the file, the blank line follows the section.
    if text::without_bom(before).is_empty() {
        let after = after.strip_prefix(eol).unwrap_or(after);
        return format!("{before}{after}");
    }
    format!("{before}{after}")
}

fn without_final_blank_line<'t>(text: &'t str, eol: &str) -> &'t str {
    let shorter = without_final_line_break(text, eol);
    if shorter.ends_with('\n') {
        shorter
    } else {
        text
    }
}

/// Strips `eol`, or else a line feed. A carriage return that is not part of `eol` is foreign.
fn without_final_line_break<'t>(text: &'t str, eol: &str) -> &'t str {
    match text.strip_suffix(eol) {
        Some(shorter) => shorter,
        None => text.strip_suffix('\n').unwrap_or(text),
    }
}
