//! Finds workban's sections in a Markdown file, and refuses a file in which they are ambiguous.

use std::ops::Range;

use super::blocks::Fences;
use super::marker::{self, BEGIN, END, Kind, Marker};
use crate::base::error::Problem;
use crate::reconcile::edit::conflict;

/// Each doubled section is removed by an edit of its own, which copies the file.
const MAX_SECTIONS: usize = 100;

/// The span of each section, from the start of its begin marker to the end of its end marker.
///
/// Fails on a marker without its partner, and on a merge conflict.
pub fn sections(file: &str) -> Result<Vec<Range<usize>>, Problem> {
    let mut sections = Vec::new();
    let mut open = None;
    for Marker { kind, span } in section_markers(file)? {
        match (kind, open.take()) {
            (Kind::Begin, None) => open = Some(span.start),
            (Kind::End, Some(start)) => sections.push(start..span.end),
            (_, Some(start)) => return Err(unclosed(file, start)),
            (_, None) => return Err(unopened(file, span.start)),
        }
    }

    if sections.len() > MAX_SECTIONS {
        let cause = format!("the file has over {MAX_SECTIONS} copies of workban's section");
        return Err(Problem::new(cause));
    }
    match open {
        Some(start) => Err(unclosed(file, start)),
        None => Ok(sections),
    }
}

/// Fails if the file has a merge conflict. An example of one within a code fence does not count.
pub fn check_no_conflict(file: &str) -> Result<(), Problem> {
    // The search is much cheaper than the scan, and nearly always finds nothing.
    if file.contains("<<<<<<<") {
        section_markers(file)?;
    }
    Ok(())
}

/// The begin and end markers outside code fences. Fails on a merge conflict.
fn section_markers(file: &str) -> Result<Vec<Marker>, Problem> {
    let candidates = marker::find_all(file);
    let Some(last) = candidates.last() else {
        return Ok(Vec::new());
    };
    // The text after the last candidate has no bearing on which of them are fenced.
    let fences = Fences::find(&file[..last.span.end])?;

    let mut markers = Vec::new();
    let mut conflict_start = None;
    for marker in candidates {
        // A real conflict can start within a fence. It is then recognised by its end outside.
        if marker.kind == Kind::ConflictStart {
            conflict_start = Some(marker.span.start);
        }
        if fences.contain(marker.span.start) {
            continue;
        }

        match marker.kind {
            Kind::Begin | Kind::End => markers.push(marker),
            Kind::ConflictStart | Kind::ConflictEnd => {
                // With no start before it, `>>>>>>>` is only a deeply nested quote.
                if let Some(start) = conflict_start {
                    return Err(conflict::problem(file, start));
                }
            }
        }
    }
    Ok(markers)
}

fn unclosed(file: &str, offset: usize) -> Problem {
    Problem::at(file, offset, format!("`{BEGIN}` has no `{END}` after it"))
}

fn unopened(file: &str, offset: usize) -> Problem {
    Problem::at(file, offset, format!("`{END}` has no `{BEGIN}` before it"))
}
