//! The lock's record of one part, and its form in TOML.

use std::collections::BTreeMap;

use semver::Version;
use toml_edit::{Array, InlineTable, Item, Table, TableLike, Value};

use crate::base::config::toml::Fields;
use crate::base::error::Problem;
use crate::reconcile::edit::{Note, Notes};
use crate::reconcile::part::{Hashes, Part, Source};

/// The two lists that hold the notes on a file.
const CREATED: &str = "created";
const PREEXISTING: &str = "preexisting";

const REFERRAL: &str = "referral";
const BLANK: &str = "blank file";
const BLANK_WITHOUT_LINE_BREAK: &str = "blank file without a line break";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub version: Version,
    /// The modules that were off when the part was written, and that would have added to it.
    pub without: Vec<String>,
    pub hashes: Hashes,
    /// How workban found each file, by the file's path. No set is empty.
    pub notes: BTreeMap<String, Notes>,
    pub source: Option<Source>,
}

impl Entry {
    /// Returns the entry of a part of which nothing has been written yet.
    pub fn empty(part: &Part) -> Self {
        Self {
            version: part.version.clone(),
            without: part.without.clone(),
            hashes: Hashes::new(),
            notes: BTreeMap::new(),
            source: None,
        }
    }

    pub fn has_note(&self, path: &str, note: &Note) -> bool {
        self.notes.get(path).is_some_and(|it| it.contains(note))
    }

    pub fn add_notes(&mut self, path: &str, notes: impl IntoIterator<Item = Note>) {
        for note in notes {
            self.notes.entry(path.to_owned()).or_default().insert(note);
        }
    }

    pub fn retain_notes(&mut self, path: &str, keep: impl Fn(&Note) -> bool) {
        if let Some(notes) = self.notes.get_mut(path) {
            notes.retain(keep);
            if notes.is_empty() {
                self.notes.remove(path);
            }
        }
    }

    pub(super) fn read(fields: Fields, is_of_pack: bool) -> Result<Self, Problem> {
        let Ok(version) = fields.string("version")?.unwrap_or_default().parse() else {
            let cause = r#"each part needs a `version` such as "1.2.3""#;
            return Err(fields.problem("version", cause));
        };

        let mut entry = Self {
            version,
            without: fields.strings("without")?,
            hashes: fields.table("hashes")?.string_map()?,
            notes: BTreeMap::new(),
            source: Source::read(fields)?,
        };
        for list in [CREATED, PREEXISTING] {
            if is_of_pack {
                let by_file = fields.table(list)?;
                for path in by_file.keys() {
                    entry.read_notes(list, path, by_file.strings(path)?);
                }
            } else {
                // Of workban's own parts, only those of one file have notes.
                let path = entry.hashes.keys().next().cloned().unwrap_or_default();
                entry.read_notes(list, &path, fields.strings(list)?);
            }
        }
        Ok(entry)
    }

    fn read_notes(&mut self, list: &str, path: &str, words: Vec<String>) {
        let notes = words.into_iter().filter_map(|it| read_note(list, it, path));
        self.add_notes(path, notes);
    }

    /// Writes the entry of one of workban's own parts, with each key on one line.
    pub(super) fn write_own(&self, table: &mut dyn TableLike) {
        let hashes: InlineTable = self.hashes.iter().collect();
        set_value(table, "version", self.version.to_string().into());
        set_list(table, "without", self.without.iter().collect());
        set_value(table, "hashes", hashes.into());
        for list in [CREATED, PREEXISTING] {
            let notes = self.notes.first_key_value();
            let words = notes.map(|(path, notes)| words_of(list, notes, path));
            set_list(table, list, words.unwrap_or_default());
        }
    }

    /// Writes the entry of a pack's part. Each file has its own line, which git can merge.
    pub(super) fn write_of_pack(&self, table: &mut dyn TableLike) {
        set_value(table, "version", self.version.to_string().into());
        if let Some(source) = &self.source {
            source.write(table);
        }
        set_table(table, "hashes", self.hashes.iter().collect());
        for list in [CREATED, PREEXISTING] {
            let notes = self.notes.iter();
            let by_file = notes.map(|(path, notes)| (path, words_of(list, notes, path)));
            let by_file = by_file.filter(|(_, words)| !words.is_empty());
            set_table(
                table,
                list,
                by_file.map(|(path, it)| (path, Value::from(it))).collect(),
            );
        }
    }
}

impl Source {
    fn read(fields: Fields) -> Result<Option<Self>, Problem> {
        let Some(commit) = fields.string("commit")? else {
            return Ok(None);
        };
        Ok(Some(Self {
            request: fields.string("source")?.unwrap_or_default().to_owned(),
            commit: commit.to_owned(),
            tag: fields.string("tag")?.map(str::to_owned),
            branch: fields.string("branch")?.map(str::to_owned),
            executables: fields.strings("executable")?,
            meanings: fields.table("meanings")?.string_map()?,
        }))
    }

    fn write(&self, table: &mut dyn TableLike) {
        set_value(table, "source", self.request.as_str().into());
        set_value(table, "commit", self.commit.as_str().into());
        for (key, name) in [("tag", &self.tag), ("branch", &self.branch)] {
            match name {
                Some(name) => set_value(table, key, name.into()),
                None => drop(table.remove(key)),
            }
        }
        set_list(table, "executable", self.executables.iter().collect());
        set_table(table, "meanings", self.meanings.iter().collect());
    }
}

fn read_note(list: &str, word: String, path: &str) -> Option<Note> {
    let blank = |ends_with_line_break| Note::WasBlank {
        ends_with_line_break,
    };
    let note = match (list, word.as_str()) {
        (CREATED, _) if word == path => Note::CreatedFile,
        (CREATED, _) if word.starts_with('/') => Note::CreatedContainer(word),
        (CREATED, _) => Note::Referral(word.strip_prefix(REFERRAL)?.trim_start().to_owned()),
        (_, BLANK) => blank(true),
        (_, BLANK_WITHOUT_LINE_BREAK) => blank(false),
        _ if word.starts_with('/') => Note::HadLineBreak(word),
        _ => Note::Adopted(word),
    };
    Some(note)
}

/// Returns the notes on the file at `path` that belong in `list`, in sorted order.
fn words_of(list: &str, notes: &Notes, path: &str) -> Array {
    let mut words = Vec::new();
    for note in notes {
        let (own_list, word) = match note {
            Note::CreatedFile => (CREATED, path.to_owned()),
            Note::CreatedContainer(pointer) => (CREATED, pointer.clone()),
            Note::Referral(section) => (CREATED, format!("{REFERRAL} {section}").trim().into()),
            Note::HadLineBreak(word) | Note::Adopted(word) => (PREEXISTING, word.clone()),
            Note::WasBlank {
                ends_with_line_break: true,
            } => (PREEXISTING, BLANK.to_owned()),
            Note::WasBlank { .. } => (PREEXISTING, BLANK_WITHOUT_LINE_BREAK.to_owned()),
        };
        if own_list == list {
            words.push(word);
        }
    }
    words.sort_unstable();
    words.into_iter().collect()
}

/// Sets a key, and keeps the spaces and the comment around its old value.
pub(super) fn set_value(table: &mut dyn TableLike, key: &str, mut value: Value) {
    if let Some(Item::Value(old)) = table.get_mut(key) {
        *value.decor_mut() = old.decor().clone();
        *old = value;
    } else {
        table.insert(key, Item::Value(value));
    }
}

/// Sets a key to a list. An empty list is left out.
fn set_list(table: &mut dyn TableLike, key: &str, list: Array) {
    if list.is_empty() {
        table.remove(key);
    } else {
        set_value(table, key, list.into());
    }
}

/// Sets a key to a table, where the old one stood. An empty table is left out.
fn set_table(table: &mut dyn TableLike, key: &str, mut inner: Table) {
    if inner.is_empty() {
        table.remove(key);
        return;
    }
    let old = table.get(key).and_then(Item::as_table);
    inner.set_position(old.and_then(Table::position));
    table.insert(key, Item::Table(inner));
}
