//! The editors: pure functions from a file's text to its new text.
//!
//! An editor knows which piece of a file is workban's: all of it, a Markdown section, some hook
//! handlers or a permission rule. It can read, install and remove that piece, and it leaves every
//! other byte as it is.
//!
//! Content is compared by its *meaning*: a normal form that is the same however the file was
//! saved. Line endings, a byte order mark and the layout and comments of JSON are not part of it.
//! The lock stores hashes of meanings, so changing the normal form would make installed parts
//! drift. That is why Markdown and handlers have no normal form of their own. Where they differ
//! from the wanted content only in layout or spelling, the wanted meaning is reported instead.

mod conflict;
pub mod excerpt;
pub mod handlers;
mod hook_file;
pub mod hooks;
pub mod json;
pub mod launch;
mod list_entry;
pub mod markdown;
mod provenance;
#[cfg(test)]
mod tests;

pub use provenance::Provenance;

use std::mem::discriminant;
use std::path::Path;

use crate::base::error::Problem;
use crate::base::text;
use hooks::Hooks;
use json::{Dialect, Json, blank};
use markdown::referral;

/// What workban owns in one file, together with the content that it wants there.
#[derive(Clone, Debug)]
pub enum Editor {
    /// The whole file.
    File(&'static str),
    /// The whole file, in whatever layout a formatter gives it.
    MarkdownFile(&'static str),
    /// The whole of a JSON file of hooks, in whatever layout, and however it starts workban.
    HookFile(&'static str),
    /// A file that an earlier release shipped and this one does not. Installing it deletes it.
    Retired,
    /// The lines between workban's two markers in a Markdown file.
    Section {
        body: &'static str,
        /// How many bytes of the file the client reads. The section pushes no text past them.
        byte_limit: usize,
    },
    /// workban's handlers in a JSON file of hooks.
    Hooks(Hooks),
    /// One string in a JSON array, such as a permission rule.
    ListEntry {
        /// The keys that lead from the top level to the array.
        keys: &'static [&'static str],
        rule: &'static str,
        dialect: Dialect,
    },
}

impl Editor {
    /// The editor of a file at `path` that is all workban's.
    pub fn whole_file(path: &str, content: &'static str) -> Self {
        if Path::new(path).extension().is_some_and(|it| it == "md") {
            Self::MarkdownFile(content)
        } else {
            Self::File(content)
        }
    }

    /// Whether the file may also hold other people's content.
    pub fn is_shared(&self) -> bool {
        match self {
            Self::File(_) | Self::MarkdownFile(_) | Self::HookFile(_) | Self::Retired => false,
            Self::Section { .. } | Self::Hooks(_) | Self::ListEntry { .. } => true,
        }
    }

    /// The meaning of the content that workban wants, or `None` if it wants none.
    pub fn wanted(&self) -> Option<String> {
        match self {
            Self::File(content) | Self::MarkdownFile(content) => Some(whole_file_meaning(content)),
            Self::HookFile(content) => Some(hook_file::wanted(content)),
            Self::Retired => None,
            Self::Section { body, .. } => Some((*body).to_owned()),
            Self::Hooks(hooks) => hooks.wanted(),
            Self::ListEntry { rule, .. } => Some((*rule).to_owned()),
        }
    }

    /// Whether both are editors of one kind, and want the same content.
    pub fn wants_same_as(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other) && self.wanted() == other.wanted()
    }

    /// The meaning of workban's content in `file`, or `None` if there is none.
    ///
    /// Fails if the file cannot be changed safely.
    pub fn found(&self, file: &str) -> Result<Option<String>, Problem> {
        match self {
            Self::MarkdownFile(content) => {
                markdown::check_no_conflict(file)?;
                let found = whole_file_meaning(file);
                if markdown::is_equivalent(&found, content) {
                    return Ok(self.wanted());
                }
                Ok(Some(found))
            }
            Self::HookFile(content) => {
                markdown::check_no_conflict(file)?;
                hook_file::found(file, content).map(Some)
            }
            Self::File(_) | Self::Retired => {
                markdown::check_no_conflict(file)?;
                Ok(Some(whole_file_meaning(file)))
            }
            Self::Section { body, byte_limit } => {
                let found = markdown::found(file)?;
                let meaning = found.as_deref().map(|it| referral::meaning(it, body));
                // Try the edit now. If it can only fail, the plan marks this one part as blocked,
                // and the others are still repaired.
                if meaning != Some(body) || markdown::displaces_text(file, *byte_limit) {
                    markdown::install(file, body, *byte_limit)?;
                }
                Ok(meaning.map(str::to_owned))
            }
            Self::Hooks(hooks) => hooks.found(file),
            Self::ListEntry {
                keys,
                rule,
                dialect,
            } => list_entry::found(file, keys, rule, *dialect),
        }
    }

    /// Whether workban's content keeps a client from the user's own instructions. It then needs
    /// writing even if it has the wanted meaning.
    pub fn hides_instructions(&self, file: &str, provenance: &Provenance) -> bool {
        let Self::Section { byte_limit, .. } = self else {
            return false;
        };
        let lacks_referral = provenance.has_referral() && !referral::is_in(file);
        lacks_referral || markdown::displaces_text(file, *byte_limit)
    }

    /// Returns the file with the wanted content in it. `None` stands for a file that does not
    /// exist, in the argument and in the result.
    pub fn install(
        &self,
        file: Option<&str>,
        provenance: &mut Provenance,
    ) -> Result<Option<String>, Problem> {
        let found = match file {
            Some(file) => self.found(file)?,
            None => None,
        };
        if found == self.wanted() && !file.is_some_and(|it| self.hides_instructions(it, provenance))
        {
            return Ok(file.map(str::to_owned));
        }

        let installed = match self {
            Self::File(content) | Self::MarkdownFile(content) => {
                text::styled_like(file.unwrap_or(""), content)
            }
            Self::HookFile(content) => hook_file::install(file, content)?,
            Self::Retired => return Ok(None),
            Self::Section { body, byte_limit } if provenance.has_referral() => {
                markdown::install(file.unwrap_or(""), &referral::added_to(body), *byte_limit)?
            }
            Self::Section { body, byte_limit } => {
                markdown::install(file.unwrap_or(""), body, *byte_limit)?
            }
            Self::Hooks(hooks) => {
                let file = blank::fill(file.unwrap_or(json::EMPTY), provenance);
                hooks.install(&file, provenance)?
            }
            Self::ListEntry { keys, rule, .. } => {
                let file = blank::fill(file.unwrap_or(json::EMPTY), provenance);
                list_entry::add(&file, keys, rule, provenance)?
            }
        };
        Ok(Some(installed))
    }

    /// Returns `file` without workban's content, or `None` if the file is to be deleted.
    ///
    /// A shared file is deleted only if nothing is left in it and workban created it. `path` is
    /// the name under which `provenance` records that.
    pub fn remove(
        &self,
        path: &str,
        file: &str,
        provenance: &mut Provenance,
    ) -> Result<Option<String>, Problem> {
        let rest = match self {
            Self::File(_) | Self::MarkdownFile(_) | Self::HookFile(_) | Self::Retired => {
                return Ok(None);
            }
            Self::Section { .. } => markdown::remove(file)?,
            Self::Hooks(hooks) => hooks.remove(file, provenance)?,
            Self::ListEntry {
                keys,
                rule,
                dialect,
            } => list_entry::remove(file, keys, rule, *dialect, provenance)?,
        };

        let is_empty = match self {
            Self::Section { .. } => text::without_bom(&rest).trim().is_empty(),
            _ => Json::reparse(&rest)?.is_empty(),
        };
        if is_empty && provenance.may_remove(path) {
            return Ok(None);
        }
        match self {
            Self::Section { .. } => Ok(Some(rest)),
            _ => blank::restore(rest, provenance).map(Some),
        }
    }
}

/// The text without a byte order mark, with LF line endings, and with exactly one at its end.
fn whole_file_meaning(file: &str) -> String {
    format!("{}\n", text::normalised(file).trim_end_matches('\n'))
}
