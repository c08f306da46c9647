//! The editors: pure functions from a file's text to its new text.
//!
//! An editor knows one *slot* of a file: all of it, a Markdown section, some hook handlers, an
//! element of an array, a member of an object or a TOML table. It can read, fill and empty that
//! slot, and it leaves every other byte as it is.
//!
//! Content is compared by its *meaning*: a normal form that is the same however the file was
//! saved. Line endings, a byte order mark and the layout and comments of JSON are not part of it.
//! The lock stores hashes of meanings, so changing the normal form would make installed parts
//! drift. That is why Markdown and handlers have no normal form of their own. Where they differ
//! from the wanted content only in layout or spelling, the wanted meaning is reported instead.

mod conflict;
pub mod content;
mod element;
pub mod excerpt;
pub mod handlers;
mod hook_file;
pub mod hooks;
pub mod json;
pub mod launch;
pub mod layout;
pub mod markdown;
mod member;
mod provenance;
mod reading;
mod section;
mod table;
#[cfg(test)]
mod tests;
mod toml;
mod whole_file;

pub use self::element::Element;
pub use self::hooks::Hooks;
use self::json::{Json, Value, blank};
pub use self::member::Member;
pub use self::provenance::{Note, Notes, Occasion, Provenance};
pub use self::reading::Readings;
pub use self::section::Section;
pub use self::table::Table;
pub use self::whole_file::{WholeFile, layout_free_hash};
use crate::base::error::Problem;
use crate::base::text;

/// A slot in a file, together with the content that workban wants there.
#[derive(Clone, Debug)]
pub enum Editor {
    File(WholeFile),
    /// The whole of a JSON file of hooks, in whatever layout, and however it starts workban.
    HookFile(Value),
    Section(Section),
    Hooks(Hooks),
    Element(Element),
    Member(Member),
    Table(Table),
}

impl Editor {
    /// Tells its slot from the others in one file. A whole file has the empty name.
    pub fn slot(&self) -> String {
        match self {
            Self::File(_) | Self::HookFile(_) => String::new(),
            Self::Section(section) => slot_of("section", section.pack.as_deref()),
            Self::Hooks(hooks) => slot_of("hooks", hooks.pack()),
            Self::Member(member) => format!("{} {}", member.keys.join("."), member.name),
            Self::Table(table) => format!("{} {}", table.key, table.name),
            Self::Element(element) => format!("{} {}", element.keys.join("."), element.value),
        }
    }

    /// Whether the file may also hold other people's content.
    pub fn is_shared(&self) -> bool {
        !matches!(self, Self::File(_) | Self::HookFile(_))
    }

    /// The meaning of the content that workban wants.
    pub fn wanted(&self) -> String {
        match self {
            Self::File(whole) => whole.wanted(),
            Self::HookFile(content) => content.canonical(),
            Self::Section(section) => section.body.clone(),
            Self::Hooks(hooks) => hooks.wanted().to_owned(),
            Self::Element(element) => element.value.clone(),
            Self::Member(member) => member.value.canonical(),
            Self::Table(table) => table.wanted(),
        }
    }

    /// The meaning of what the slot holds in `file`, or `None` if it is empty.
    ///
    /// Fails if the file cannot be changed safely.
    pub fn found(&self, file: &str) -> Result<Option<String>, Problem> {
        match self {
            Self::File(whole) => whole.found(file).map(Some),
            Self::HookFile(content) => {
                markdown::check_no_conflict(file)?;
                hook_file::found(file, content).map(Some)
            }
            Self::Section(section) => section.found(file),
            Self::Hooks(hooks) => hooks.found(file),
            Self::Element(element) => element.found(file),
            Self::Member(member) => member.found(file),
            Self::Table(table) => table.found(file),
        }
    }

    /// Whether workban's content keeps a client from the user's own instructions. It then needs
    /// writing even if it has the wanted meaning.
    pub fn hides_instructions(&self, file: &str, provenance: &Provenance) -> bool {
        matches!(self, Self::Section(section) if section.hides_instructions(file, provenance))
    }

    /// Returns the file with the wanted content in it. `None` stands for one that does not exist.
    pub fn install(
        &self,
        file: Option<&str>,
        provenance: &mut Provenance,
    ) -> Result<String, Problem> {
        // A file can have hundreds of these, so they check it in the parse that their edit needs.
        let checks_itself = matches!(self, Self::Element(_) | Self::Member(_) | Self::Table(_));
        match file {
            Some(file)
                if !checks_itself
                    && self.found(file)? == Some(self.wanted())
                    && !self.hides_instructions(file, provenance) =>
            {
                return Ok(file.to_owned());
            }
            None if self.is_shared() => {
                provenance.notes.insert(Note::CreatedFile);
            }
            _ => {}
        }

        let mut as_json = || blank::fill(file.unwrap_or(json::EMPTY), provenance);
        match self {
            Self::File(whole) => Ok(whole.install(file)),
            Self::HookFile(content) => hook_file::install(file, content),
            Self::Section(section) => section.install(file.unwrap_or(""), provenance),
            Self::Hooks(hooks) => hooks.install(&as_json(), provenance),
            Self::Element(element) => element.install(&as_json(), provenance),
            Self::Member(member) => member.install(&as_json(), provenance),
            Self::Table(table) => table.install(file.unwrap_or("")),
        }
    }

    /// Returns `file` with the slot emptied, or `None` if the file is to be deleted.
    ///
    /// A shared file is deleted only if nothing is left in it and workban created it.
    pub fn remove(
        &self,
        file: &str,
        provenance: &mut Provenance,
    ) -> Result<Option<String>, Problem> {
        match self {
            Self::File(_) | Self::HookFile(_) => Ok(None),
            Self::Section(section) => {
                let rest = section.remove(file, provenance)?;
                Ok(rest_of_text(rest, provenance))
            }
            Self::Hooks(hooks) => rest_of_json(hooks.remove(file, provenance)?, provenance),
            Self::Element(element) => rest_of_json(element.remove(file, provenance)?, provenance),
            Self::Member(member) => rest_of_json(member.remove(file, provenance)?, provenance),
            Self::Table(table) => Ok(rest_of_text(table.remove(file)?, provenance)),
        }
    }
}

fn slot_of(kind: &str, pack: Option<&str>) -> String {
    match pack {
        Some(pack) => format!("{kind} {pack}"),
        None => kind.to_owned(),
    }
}

fn rest_of_text(rest: String, provenance: &mut Provenance) -> Option<String> {
    let is_empty = text::without_bom(&rest).trim().is_empty();
    if is_empty && provenance.may_remove(Note::CreatedFile) {
        return None;
    }
    Some(rest)
}

fn rest_of_json(rest: String, provenance: &mut Provenance) -> Result<Option<String>, Problem> {
    if Json::reparse(&rest)?.is_empty() && provenance.may_remove(Note::CreatedFile) {
        return Ok(None);
    }
    blank::restore(rest, provenance).map(Some)
}
