//! Finds the sections in a Markdown file, and refuses to edit those that are ambiguous.

use std::collections::BTreeMap;
use std::ops::Range;

use super::blocks::Fences;
use super::marker::{self, Kind, Marker, Owner};
use crate::base::error::Problem;
use crate::reconcile::edit::conflict;

/// Each doubled section is removed by an edit of its own, which copies the file.
const MAX_COPIES: usize = 100;
/// The same holds for each section that has to move.
const MAX_OWNERS: usize = 200;

/// The sections of a file.
pub struct Scan<'f> {
    file: &'f str,
    /// In file order. An owner with a fault has none, so its lines count as the user's.
    pub sections: Vec<Found<'f>>,
    faults: BTreeMap<Owner<'f>, Fault<'f>>,
}

pub struct Found<'f> {
    pub owner: Owner<'f>,
    /// From the start of its begin marker to the end of its end marker.
    pub span: Range<usize>,
}

/// Why an owner's lines cannot be told from others. Each has the offset of a marker.
#[derive(Clone, Copy)]
enum Fault<'f> {
    Unclosed(usize),
    Unopened(usize),
    /// A marker of this other owner stands within the section, and would be lost in an edit.
    Intruder(usize, Owner<'f>),
    TooManyCopies,
}

impl<'f> Scan<'f> {
    /// Fails on what stands in the way of every section, such as a merge conflict.
    pub fn of(file: &'f str) -> Result<Self, Problem> {
        let mut by_owner: BTreeMap<Owner, Vec<usize>> = BTreeMap::new();
        let markers = section_markers(file)?;
        for (index, marker) in markers.iter().enumerate() {
            by_owner.entry(marker.owner).or_default().push(index);
        }
        if by_owner.len() > MAX_OWNERS {
            let cause = format!("the file has the markers of over {MAX_OWNERS} packs");
            return Err(Problem::new(cause));
        }

        let mut sections = Vec::new();
        let mut faults = BTreeMap::new();
        for (owner, indices) in by_owner {
            match pair(&markers, &indices) {
                Ok(spans) => sections.extend(spans.into_iter().map(|span| Found { owner, span })),
                Err(fault) => faults.extend([(owner, fault)]),
            }
        }
        sections.sort_unstable_by_key(|section| section.span.start);
        Ok(Self {
            file,
            sections,
            faults,
        })
    }

    /// The span of each of `owner`'s sections. Fails if its markers do not pair up.
    pub fn spans_of(&self, owner: Owner) -> Result<Vec<Range<usize>>, Problem> {
        if let Some((_, fault)) = self.faults.iter().find(|(it, _)| **it == owner) {
            return Err(fault.problem(self.file, owner));
        }
        let own = self.sections.iter().filter(|it| it.owner == owner);
        Ok(own.map(|it| it.span.clone()).collect())
    }

    /// The owner of each section, sorted. Those whose markers were faulty `before` are left out.
    pub fn owners(&self, before: &Scan) -> Vec<Owner<'f>> {
        let mut owners: Vec<Owner> = self.sections.iter().map(|it| it.owner).collect();
        owners.retain(|owner| before.faults.keys().all(|faulty| faulty != owner));
        owners.sort_unstable();
        owners
    }
}

/// The span of each of workban's own sections.
///
/// Fails on a marker without its partner, and on a merge conflict.
pub fn sections(file: &str) -> Result<Vec<Range<usize>>, Problem> {
    Scan::of(file)?.spans_of(None)
}

/// Pairs up the markers with these `indices`, which are all that one owner has.
fn pair<'f>(markers: &[Marker<'f>], indices: &[usize]) -> Result<Vec<Range<usize>>, Fault<'f>> {
    let mut spans = Vec::new();
    for two in indices.chunks(2) {
        let begin = &markers[two[0]];
        if begin.kind != Kind::Begin {
            return Err(Fault::Unopened(begin.span.start));
        }
        if two.get(1).is_none_or(|&end| markers[end].kind != Kind::End) {
            return Err(Fault::Unclosed(begin.span.start));
        }
        let next = &markers[two[0] + 1];
        if next.owner != begin.owner {
            return Err(Fault::Intruder(next.span.start, next.owner));
        }
        spans.push(begin.span.start..next.span.end);
    }

    if spans.len() > MAX_COPIES {
        return Err(Fault::TooManyCopies);
    }
    Ok(spans)
}

impl Fault<'_> {
    fn problem(self, file: &str, owner: Owner) -> Problem {
        let (begin, end) = (marker::begin(owner), marker::end(owner));
        let (offset, cause) = match self {
            Self::Unclosed(offset) => (offset, format!("`{begin}` has no `{end}` after it")),
            Self::Unopened(offset) => (offset, format!("`{end}` has no `{begin}` before it")),
            Self::Intruder(offset, other) => {
                let other = section_name(other);
                let cause = format!("a marker of {other} stands between `{begin}` and `{end}`");
                (offset, cause)
            }
            Self::TooManyCopies => {
                let name = section_name(owner);
                return Problem::new(format!("the file has over {MAX_COPIES} copies of {name}"));
            }
        };
        Problem::at(file, offset, cause)
    }
}

fn section_name(owner: Owner) -> &'static str {
    match owner {
        Some(_) => "a pack's section",
        None => "workban's section",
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
fn section_markers(file: &str) -> Result<Vec<Marker<'_>>, Problem> {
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
