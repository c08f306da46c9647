//! What the readers of each kind of item report.

use crate::base::error::{Error, Problem, Result};
use crate::base::text;
use crate::pack::{File, Files, Item};

const MAX_SHOWN_BYTES: usize = 300;

/// Things that no agent gets, each with the reason.
pub type LeftOut = Vec<(String, String)>;

/// An item that a pack's files hold, whether it is chosen or not.
pub struct Offer<'f> {
    /// As `Item::name`.
    pub name: String,
    /// The file that defines it.
    pub path: &'f str,
    /// The files that a copy needs for it.
    pub paths: Vec<&'f str>,
    /// The item, or why the pack is refused if it is chosen.
    pub item: Result<Item>,
    /// The parts of it that no agent gets.
    pub left_out: LeftOut,
    pub is_chosen: bool,
}

impl<'f> Offer<'f> {
    pub fn new(name: String, path: &'f str, item: Result<Item>) -> Self {
        Self {
            name,
            path,
            paths: vec![path],
            item,
            left_out: LeftOut::new(),
            is_chosen: true,
        }
    }
}

/// Returns the files at any depth in `folder`, which is empty or ends with a slash.
pub fn files_in<'f>(
    files: &'f Files,
    folder: &str,
) -> impl Iterator<Item = (&'f str, &'f File)> + use<'f> {
    let folder = folder.to_owned();
    files
        .range(folder.clone()..)
        .take_while(move |(path, _)| path.starts_with(&folder))
        .map(|(path, file)| (path.as_str(), file))
}

pub fn note(what: &str, reason: &str) -> (String, String) {
    (shown(what), reason.to_owned())
}

pub fn refusal(path: &str, problem: &Problem) -> Error {
    problem.in_file(shown(path))
}

/// Makes a pack's own text fit for a message.
pub fn shown(name: &str) -> String {
    text::one_line(name, MAX_SHOWN_BYTES)
}
