//! Edits a file that is all workban's.

use std::path::Path;

use super::markdown;
use crate::base::error::Problem;
use crate::base::text;
use crate::reconcile::content::{self, Content};

#[derive(Clone, Debug)]
pub struct WholeFile {
    pub content: Content,
    pub is_executable: bool,
    /// Whether it means the same in whatever layout a formatter gives it.
    is_markdown: bool,
}

impl WholeFile {
    /// The editor of the file at `path`, whose extension tells its format.
    pub fn new(path: &str, content: Content, is_executable: bool) -> Self {
        Self {
            content,
            is_executable,
            is_markdown: Path::new(path).extension().is_some_and(|it| it == "md"),
        }
    }

    pub(super) fn wanted(&self) -> String {
        content::without_layout(self.content.as_text().unwrap_or_default())
    }

    pub(super) fn found(&self, file: &str) -> Result<String, Problem> {
        let (found, wanted) = (content::without_layout(file), self.wanted());
        if found == wanted {
            return Ok(wanted);
        }

        markdown::check_no_conflict(file)?;
        if self.is_markdown && markdown::is_equivalent(&found, &wanted) {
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

/// Returns a hash that is the same for two files that differ only in layout.
pub fn layout_free_hash(_path: &str, content: &Content) -> String {
    content.hash().to_owned()
}
