//! Chooses the sections' places in a file of which the client reads only the start.
//!
//! The user's text comes first, then workban's own section, and then those of the packs. No section
//! is the reason why something that comes before it in this order goes unread. Every measure holds
//! for both kinds of line ending, so that all checkouts of a repo agree.

use super::blocks::{self, Fences};
use super::marker::Owner;
use super::scan::{Found, Scan};
use super::{has_sections, remove, without_final_line_break};
use crate::base::error::Problem;
use crate::base::text;

/// Follows a closing fence that workban has added, so that a removal can tell it from the user's.
const FENCE_NOTE: &str = "<!-- workban has closed the code fence above. -->";

/// Adds `section` to a file in which `owner` has none.
///
/// It is appended, unless the client would not see it there and it does no harm at the top.
pub fn insert(
    file: &str,
    owner: Owner,
    section: &str,
    byte_limit: usize,
) -> Result<String, Problem> {
    let before = Scan::of(file)?;
    let eol = text::line_ending(file);
    let appended = append(file, section, eol);
    let fences = Fences::find(&appended)?;
    let open_fence = fences.opening_around(&appended, appended.trim_end().len() - 1);

    // A pack would only get its room at the cost of another.
    let wants_room = owner.is_none() && !fits(&appended, byte_limit);
    if open_fence.is_some() || wants_room {
        let prepended = prepend(file, section, eol);
        if has_sections(&prepended, &before, owner, 1)
            && in_the_way(&prepended, byte_limit).is_empty()
        {
            return Ok(prepended);
        }
    }

    let appended = match open_fence {
        Some(fence) => append(&close_fence(file, fence, eol), section, eol),
        None => appended,
    };
    if has_sections(&appended, &before, owner, 1) {
        return Ok(appended);
    }
    Err(Problem::new(
        "the section has no place outside a code fence; close the open fence",
    ))
}

/// Moves sections until none is in the way, starting with that of `edited`.
///
/// One move can bring another section within the limit. If that were left to its own editor, it
/// would take a second run. The loop ends, since a section only moves behind what it was in the
/// way of.
pub fn settle(mut file: String, edited: Owner, byte_limit: usize) -> Result<String, Problem> {
    loop {
        let in_the_way = in_the_way(&file, byte_limit);
        let of_edited = in_the_way.iter().find(|it| it.owner == edited);
        let Some(Found { owner, span }) = of_edited.or(in_the_way.first()) else {
            return Ok(file);
        };
        file = insert(
            &remove(&file, *owner)?,
            *owner,
            &file[span.clone()],
            byte_limit,
        )?;
    }
}

/// Whether `owner`'s section pushes something past the first `byte_limit` bytes that comes before
/// it. workban's own section is also misplaced if a pack's pushes it there.
pub fn is_misplaced(file: &str, owner: Owner, byte_limit: usize) -> bool {
    let in_the_way = in_the_way(file, byte_limit);
    if in_the_way.iter().any(|it| it.owner == owner) {
        return true;
    }
    let (None, Some(first)) = (owner, in_the_way.first()) else {
        return false;
    };
    let own = super::sections(file).unwrap_or_default();
    own.last()
        .is_some_and(|own| own.start > first.span.start && !fits(&file[..own.end], byte_limit))
}

/// The sections that the client reads in place of something that comes before them.
fn in_the_way(file: &str, byte_limit: usize) -> Vec<Found<'_>> {
    if fits(file.trim_end(), byte_limit) {
        return Vec::new();
    }
    let mut sections = Scan::of(file).map(|scan| scan.sections).unwrap_or_default();

    let cut_off = |end: &usize| !fits(&file[..*end], byte_limit);
    let text_end = Some(end_of_text(file, &sections)).filter(cut_off);
    let own = sections.iter().rfind(|it| it.owner.is_none());
    let own_end = own.map(|it| it.span.end).filter(cut_off);

    // An edit of a doubled section may lose what one copy says, which is up to its own editor.
    let owners: Vec<Owner> = sections.iter().map(|it| it.owner).collect();
    let is_single = |owner: Owner| owners.iter().filter(|it| **it == owner).count() == 1;
    sections.retain(|Found { owner, span }| {
        let needed_end = match owner {
            Some(_) => text_end.max(own_end),
            None => text_end,
        };
        needed_end.is_some_and(|end| span.end < end)
            && text::normalised(&file[..span.start]).len() < byte_limit
            && is_single(*owner)
    });
    sections
}

/// The offset after the last of the user's own words.
fn end_of_text(file: &str, sections: &[Found]) -> usize {
    let mut end = file.trim_end().len();
    for section in sections.iter().rev() {
        if section.span.end == end {
            end = file[..section.span.start].trim_end().len();
        }
    }
    end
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

fn fits(file: &str, byte_limit: usize) -> bool {
    file.len() <= byte_limit && size(file) <= byte_limit
}

/// The bytes that the file has in a Windows checkout, where each line is longer.
pub fn size(file: &str) -> usize {
    let bare_line_feeds = file.matches('\n').count() - file.matches("\r\n").count();
    file.len() + bare_line_feeds
}
