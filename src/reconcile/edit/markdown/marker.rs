//! Recognises the lines that delimit workban's section, and those that delimit a merge conflict.

use std::ops::Range;

use crate::base::text;
use crate::reconcile::edit::conflict;

pub const BEGIN: &str = "<!-- workban:begin -->";
pub const END: &str = "<!-- workban:end -->";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Begin,
    End,
    ConflictStart,
    ConflictEnd,
}

pub struct Marker {
    pub kind: Kind,
    /// The marker's line, without the white space at its end.
    pub span: Range<usize>,
}

/// Every line that looks like a marker, even within a code fence.
pub fn find_all(file: &str) -> Vec<Marker> {
    let mut markers = Vec::new();
    for offset in candidate_lines(file) {
        let line = file[offset..].lines().next().unwrap_or_default().trim_end();
        let kind = match line {
            BEGIN => Kind::Begin,
            END => Kind::End,
            _ if conflict::is_start(line) => Kind::ConflictStart,
            _ if conflict::is_end(line) => Kind::ConflictEnd,
            _ => continue,
        };
        let span = offset..offset + line.len();
        markers.push(Marker { kind, span });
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
