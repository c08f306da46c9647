//! Edits the sections in a Markdown file that belongs to someone else.
//!
//! workban has one section, and so has each pack. A section runs from a begin marker to an end
//! marker. A marker counts only as a whole line outside code fences, so people can quote one in
//! their own text.

mod blocks;
mod harmless;
mod marker;
mod placement;
mod referral;
mod scan;

use std::ops::Range;

pub use blocks::content_start;
pub use harmless::harmless;
pub use marker::{BEGIN, END, Owner};
pub use placement::is_misplaced;
pub use referral::Referral;
pub use scan::{check_no_conflict, sections};

use self::scan::Scan;
use crate::base::error::Problem;
use crate::base::text;

/// The lines between `owner`'s markers, with LF line endings, or `None` if it has no section.
///
/// Several sections are joined by a marker, so that together they never equal a wanted body.
pub fn found(file: &str, owner: Owner) -> Result<Option<String>, Problem> {
    let mut bodies = Vec::new();
    for section in Scan::of(file)?.spans_of(owner)? {
        let without_end = &file[section.start..section.end - marker::end(owner).len()];
        let (_begin, body) = without_end.split_once('\n').unwrap_or_default();
        bodies.push(text::normalised(body));
    }

    if bodies.is_empty() {
        return Ok(None);
    }
    Ok(Some(bodies.join(BEGIN)))
}

/// Returns the file with exactly one section of `owner`'s, which holds `body`.
///
/// An existing section is rewritten where it stands. Sections then move only if the first
/// `byte_limit` bytes are needed for what goes before them.
pub fn install(file: &str, owner: Owner, body: &str, byte_limit: usize) -> Result<String, Problem> {
    let section = with_markers(owner, body).replace('\n', text::line_ending(file));
    let scan = Scan::of(file)?;
    let edited = match scan.spans_of(owner)?.split_first() {
        Some((first, duplicates)) => {
            let mut edited = without_sections(file, duplicates);
            edited.replace_range(first.clone(), &section);
            check_sections(&edited, &scan, owner, 1)?;
            edited
        }
        None => placement::insert(file, owner, &section, byte_limit)?,
    };
    placement::settle(edited, owner, byte_limit)
}

/// Returns the file without any section of `owner`'s.
pub fn remove(file: &str, owner: Owner) -> Result<String, Problem> {
    let scan = Scan::of(file)?;
    let edited = without_sections(file, &scan.spans_of(owner)?);
    check_sections(&edited, &scan, owner, 0)?;
    Ok(placement::without_added_fence(&edited).unwrap_or(edited))
}

/// Returns what stands between a pack's markers for `text`, which cannot end the section there.
pub fn body_of_pack(text: &str) -> String {
    format!("\n{}\n\n", harmless(text).trim_matches('\n'))
}

/// The bytes of all but the packs' sections, counted with CRLF line endings.
pub fn size_without_packs(file: &str) -> usize {
    let sections = Scan::of(file).map(|scan| scan.sections).unwrap_or_default();
    let of_packs = sections.into_iter().filter(|it| it.owner.is_some());
    let spans: Vec<Range<usize>> = of_packs.map(|it| it.span).collect();
    placement::size(&without_sections(file, &spans))
}

/// The bytes that a pack's section with `text` adds to a file, counted with CRLF line endings.
pub fn size_of_section(pack: &str, text: &str) -> usize {
    let section = with_markers(Some(pack), &body_of_pack(text));
    placement::size(&format!("\n{section}\n"))
}

fn with_markers(owner: Owner, body: &str) -> String {
    format!("{}\n{body}{}", marker::begin(owner), marker::end(owner))
}

/// Whether `edited` has `count` sections of `owner`'s, and all the others that were there `before`.
fn has_sections(edited: &str, before: &Scan, owner: Owner, count: usize) -> bool {
    let mut expected = before.owners(before);
    expected.retain(|other| *other != owner);
    expected.extend(std::iter::repeat_n(owner, count));
    expected.sort_unstable();
    Scan::of(edited)
        .is_ok_and(|after| after.spans_of(owner).is_ok() && after.owners(before) == expected)
}

/// Fails if an edit has left other sections than it should. That happens when the fences around the
/// edit pair up differently afterwards, so that a quoted marker counts, or a real one does not.
fn check_sections(edited: &str, before: &Scan, owner: Owner, count: usize) -> Result<(), Problem> {
    if has_sections(edited, before, owner, count) {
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
