//! Edits a file that is all workban's.

use super::content::{self, Content};
use super::layout::Format;
use super::markdown;
use crate::base::error::Problem;
use crate::base::text;

#[derive(Clone, Debug)]
pub struct WholeFile {
    pub content: Content,
    pub is_executable: bool,
    /// Set if it means the same in whatever layout a formatter gives it.
    format: Option<Format>,
}

impl WholeFile {
    /// The editor of the file at `path`, whose extension tells its format.
    pub fn new(path: &str, content: Content, is_executable: bool) -> Self {
        Self {
            content,
            is_executable,
            format: Format::of_path(path),
        }
    }

    pub(super) fn wanted(&self) -> String {
        match self.content.as_text() {
            Some(text) => content::without_layout(text),
            // The meaning of a text ends with a line break, so it never equals this.
            None => self.content.hash().to_owned(),
        }
    }

    pub(super) fn found(&self, file: &str) -> Result<String, Problem> {
        let (found, wanted) = (content::without_layout(file), self.wanted());
        if found == wanted {
            return Ok(wanted);
        }

        // A pack's file may show what a conflict looks like.
        if markdown::check_no_conflict(&wanted).is_ok() {
            markdown::check_no_conflict(file)?;
        }
        if self
            .format
            .is_some_and(|it| it.is_equivalent(&found, &wanted))
        {
            return Ok(wanted);
        }
        Ok(found)
    }

    /// Returns the wanted text, with the line endings of the file that it replaces.
    pub(super) fn install(&self, file: Option<&str>) -> String {
        let wanted = self.content.as_text().unwrap_or_default();
        match file {
            Some(file) => text::styled_like(file, &text::normalised(wanted)),
            None => wanted.to_owned(),
        }
    }
}

/// Returns a hash that is the same for two files at `path` that differ only in layout.
///
/// This parses the file. Where [`Content::hash`] is equal, so is this.
pub fn layout_free_hash(path: &str, content: &Content) -> String {
    let form = Format::of_path(path)
        .zip(content.as_text())
        .and_then(|(format, text)| format.form(&content::without_layout(text)));
    match form {
        // No text has a NUL, so a file that holds a form does not pass for one with that form.
        Some(form) => content::hash(form + "\0"),
        None => content.hash().to_owned(),
    }
}
