//! The lock file: what workban last wrote, part by part.

mod conflict;
mod entry;

use std::collections::BTreeMap;

use semver::Version;
use toml_edit::{DocumentMut, Item, Table, TableLike};

pub use self::entry::Entry;
use super::part;
use crate::base::config::toml::{self, Fields};
use crate::base::error::Problem;
use crate::base::text;

/// The newest format that this release can write.
pub const FORMAT: i64 = 2;
/// A lock stays in this format while it needs no later one.
const FIRST_FORMAT: i64 = 1;

/// The records by the lock key of their part.
pub type Entries = BTreeMap<String, Entry>;

#[derive(Clone, Debug)]
pub struct Lock {
    pub format: i64,
    pub entries: Entries,
    /// The keys of the parts that could not be read, each with the cause.
    pub unreadable: Vec<(String, Problem)>,
    /// Whether the file has merge conflicts. They are resolved in `entries` and in `source`.
    pub had_conflicts: bool,
    /// The text that edits start from, so that comments and unknown parts and keys stay.
    source: String,
}

impl Lock {
    /// Returns the lock of a scope that has none yet, with `advice` in its first line.
    pub fn new(advice: &str) -> Self {
        Self {
            format: FIRST_FORMAT,
            entries: Entries::new(),
            unreadable: Vec::new(),
            had_conflicts: false,
            source: format!("# Written by workban. {advice}\nformat = {FIRST_FORMAT}\n"),
        }
    }

    pub fn parse(source: &str) -> Result<Self, Problem> {
        let mut lines = text::without_bom(source).lines();
        if lines.any(|line| text::is_conflict_marker(line, '<')) {
            Self::parse_conflicted(source)
        } else {
            Self::parse_clean(source)
        }
    }

    fn parse_clean(source: &str) -> Result<Self, Problem> {
        let document = toml::parse_large(source)?;
        let top = Fields::of(&document);
        let Some(format) = top.integer("format")? else {
            return Err(Problem::new("`format` is missing"));
        };

        let mut lock = Self {
            format,
            entries: Entries::new(),
            unreadable: Vec::new(),
            had_conflicts: false,
            source: source.to_owned(),
        };
        let read = lock.read_entries(top);
        // A newer format may have any shape. It is never written, so nothing can be lost.
        if format > FORMAT {
            lock.unreadable.clear();
            return Ok(lock);
        }
        read.map(|()| lock)
    }

    fn read_entries(&mut self, top: Fields) -> Result<(), Problem> {
        let parts = top.table("parts")?;
        for key in parts.keys() {
            let fields = parts.table(key);
            match fields.and_then(|fields| Entry::read(fields, is_of_pack(key))) {
                Ok(entry) => {
                    self.entries.insert(key.to_owned(), entry);
                }
                Err(problem) => self.unreadable.push((key.to_owned(), problem)),
            }
        }
        Ok(())
    }

    /// Yields the key and the entry of each part of a pack.
    pub fn pack_entries(&self) -> impl Iterator<Item = (&String, &Entry)> {
        self.entries.iter().filter(|(key, _)| is_of_pack(key))
    }

    pub fn highest_version(&self) -> Option<&Version> {
        self.entries.values().map(|entry| &entry.version).max()
    }

    /// Returns the text of this lock with `entries` in place of its own.
    ///
    /// An entry that is unchanged keeps its bytes, and so does all of a lock in a newer format.
    pub fn render(&self, entries: &Entries) -> String {
        if *entries == self.entries || self.format > FORMAT {
            return self.source.clone();
        }

        let mut document = editable(&self.source);
        let fits_first_format = entries
            .iter()
            .all(|(key, entry)| entry.without.is_empty() && !is_of_pack(key));
        let format = if fits_first_format {
            FIRST_FORMAT
        } else {
            FORMAT
        };
        entry::set_value(document.as_table_mut(), "format", format.into());

        let parts = parts_table(&mut document);
        for name in self.entries.keys() {
            if !entries.contains_key(name) {
                parts.remove(name);
            }
        }
        for (name, entry) in entries {
            if self.entries.get(name) == Some(entry) {
                continue;
            }
            let item = parts.entry(name).or_insert_with(toml_edit::table);
            match item.as_table_like_mut() {
                Some(table) if is_of_pack(name) => entry.write_of_pack(table),
                Some(table) => entry.write_own(table),
                None => {}
            }
        }
        text::styled_like(&self.source, &document.to_string())
    }
}

fn is_of_pack(key: &str) -> bool {
    part::split_name(key).is_some()
}

fn editable(valid_source: &str) -> DocumentMut {
    text::normalised(valid_source)
        .parse()
        .expect("the source was parsed before")
}

fn parts_table(document: &mut DocumentMut) -> &mut dyn TableLike {
    // An implicit table gets no `[parts]` header of its own.
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    document
        .entry("parts")
        .or_insert(Item::Table(implicit))
        .as_table_like_mut()
        .expect("`parts` was read as a table")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{mutations, seeded};

    const ADDED: &str = "codex-instructions";
    const RULE: &str = "[parts.claude-rule]\nversion = \"0.1.0\"\nhashes = { a = \"b\" }\n";

    /// Every way to write `parts`, right or wrong, against every other in a conflict.
    fn samples() -> Vec<String> {
        let mut sides = Vec::new();
        for format in [1, FORMAT + 1] {
            for parts in [
                "",
                RULE,
                "[[parts]]\nname = \"claude-rule\"\n",
                "[[parts.later]]\nversion = \"9.0.0\"\n",
                "[parts.later]\nversion = \"9.0.0\"\n",
                "parts = 7\n",
                "parts = { claude-rule = { version = \"0.3.0\" } }\n",
                "parts.claude-rule.version = \"0.2.0\"\n",
            ] {
                sides.push(format!("format = {format}\n{parts}"));
            }
        }

        let mut samples = sides.clone();
        for ours in &sides {
            for theirs in &sides {
                samples.push(format!(
                    "<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n"
                ));
            }
        }
        samples
    }

    /// Adds an entry to a lock that can be read, and expects every entry back from its text.
    fn assert_round_trip(source: &str) {
        let readable = Lock::parse(source).ok();
        let Some(lock) = readable.filter(|lock| lock.unreadable.iter().all(|it| it.0 != ADDED))
        else {
            return;
        };
        let mut entries = lock.entries.clone();
        let added = Entry {
            version: Version::new(0, 1, 0),
            without: vec!["guard".into()],
            hashes: BTreeMap::from([("AGENTS.md".into(), "sha256:0".into())]),
            notes: BTreeMap::new(),
            source: None,
        };
        entries.insert(ADDED.into(), added);

        let text = lock.render(&entries);
        if lock.format <= FORMAT {
            assert_eq!(Lock::parse(&text).unwrap().entries, entries, "{source}");
        }
    }

    #[test]
    fn a_conflict_of_any_shapes_is_resolved_or_refused() {
        for source in samples() {
            assert_round_trip(&source);
        }
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn no_lock_panics_or_loses_an_entry(source in mutations(samples())) {
            assert_round_trip(&source);
        }
    }
}
