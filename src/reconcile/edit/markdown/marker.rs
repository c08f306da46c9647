//! Recognises the lines that delimit a section, and those that delimit a merge conflict.

use std::ops::Range;

use crate::base::text;
use crate::reconcile::edit::conflict;

pub const BEGIN: &str = "<!-- workban:begin -->";
pub const END: &str = "<!-- workban:end -->";

/// The name of the pack whose section it is, or `None` for workban's own.
pub type Owner<'n> = Option<&'n str>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Begin,
    End,
    ConflictStart,
    ConflictEnd,
}

pub struct Marker<'f> {
    pub kind: Kind,
    pub owner: Owner<'f>,
    /// The marker's line, without the white space at its end.
    pub span: Range<usize>,
}

pub fn begin(owner: Owner) -> String {
    match owner {
        Some(pack) => format!("<!-- workban:begin {pack} -->"),
        None => BEGIN.to_owned(),
    }
}

pub fn end(owner: Owner) -> String {
    match owner {
        Some(pack) => format!("<!-- workban:end {pack} -->"),
        None => END.to_owned(),
    }
}

/// Reads a line that has no white space at its end.
pub fn read(line: &str) -> Option<(Kind, Owner<'_>)> {
    if conflict::is_start(line) {
        return Some((Kind::ConflictStart, None));
    }
    if conflict::is_end(line) {
        return Some((Kind::ConflictEnd, None));
    }

    let inner = line.strip_prefix("<!-- workban:")?.strip_suffix(" -->")?;
    let (word, owner) = match inner.split_once(' ') {
        Some((_, pack)) if !is_name(pack) => return None,
        Some((word, pack)) => (word, Some(pack)),
        None => (inner, None),
    };
    match word {
        "begin" => Some((Kind::Begin, owner)),
        "end" => Some((Kind::End, owner)),
        _ => None,
    }
}

fn is_name(word: &str) -> bool {
    !word.is_empty() && !word.contains(|it: char| it.is_whitespace() || it.is_control())
}

/// Every line that looks like a marker, even within a code fence.
pub fn find_all(file: &str) -> Vec<Marker<'_>> {
    let mut markers = Vec::new();
    for offset in candidate_lines(file) {
        let line = file[offset..].lines().next().unwrap_or_default().trim_end();
        if let Some((kind, owner)) = read(line) {
            let span = offset..offset + line.len();
            markers.push(Marker { kind, owner, span });
        }
    }
    markers
}

/// The offsets of the lines that start with `<` or `>`, in order.
///
/// In a long file, searching for those is many times quicker than visiting every line.
fn candidate_lines(file: &str) -> Vec<usize> {
    let first_line = file.len() - text::without_bom(file).len();
    let mut offsets: Vec<usize> = file
        .match_indices('<')
        .chain(file.match_indices('>'))
        .map(|(offset, _)| offset)
        .filter(|&offset| offset == first_line || file[..offset].ends_with('\n'))
        .collect();
    offsets.sort_unstable();
    offsets
}
