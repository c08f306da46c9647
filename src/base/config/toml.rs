//! Typed reading of TOML that people edit.
//!
//! A value of the wrong type is an error with its position, and an unknown key is a warning.

use std::collections::BTreeMap;

use semver::VersionReq;
use toml_edit::{Document, Item, TableLike};

use crate::base::error::Problem;
use crate::base::{fs, text};

/// A real config has a few KiB. The parser takes hundreds of times a text's size in memory.
const MAX_BYTES: usize = 512 * 1024;
/// This leaves room for the lock of a pack of the largest size.
const MAX_VALUES: usize = 600_000;

pub fn parse(source: &str) -> Result<Document<&str>, Problem> {
    if source.len() > MAX_BYTES {
        return Err(Problem::new("the file is over 512 KiB"));
    }
    parse_any_size(source)
}

/// As `parse`, for a file that can be long without having many values, as a lock with packs is.
pub fn parse_large(source: &str) -> Result<Document<&str>, Problem> {
    check_large(source)?;
    parse_any_size(source)
}

/// Fails if `parse_large` would refuse `source` for its size.
pub fn check_large(source: &str) -> Result<(), Problem> {
    if source.len() as u64 > fs::MAX_TEXT_BYTES {
        return Err(Problem::new("the file is over 16 MiB"));
    }
    let starts_value = |byte: &u8| b"=,.[{\n".contains(byte);
    if source.len() > MAX_VALUES && source.bytes().filter(starts_value).count() > MAX_VALUES {
        return Err(Problem::new(format!(
            "the file has over {MAX_VALUES} lines and values"
        )));
    }
    Ok(())
}

fn parse_any_size(source: &str) -> Result<Document<&str>, Problem> {
    Document::parse(source).map_err(|error| {
        // The parser's message about a conflict marker would not name the real cause.
        for (offset, line) in text::lines_with_offsets(source) {
            if text::is_conflict_marker(line, '<') {
                return Problem::at(source, offset, "an unresolved merge conflict");
            }
        }
        let offset = error.span().map_or(0, |span| span.start);
        Problem::at(source, offset, error.message().trim())
    })
}

/// The keys of the file's other table, so that a warning can say where a misplaced key belongs.
pub struct OtherTable<'a> {
    keys: &'a [&'a str],
    place: String,
}

impl<'a> OtherTable<'a> {
    pub fn under(header: &str, keys: &'a [&'a str]) -> Self {
        let place = format!("under [{header}]");
        Self { keys, place }
    }

    pub fn above(header: &str, keys: &'a [&'a str]) -> Self {
        let place = format!("above [{header}]");
        Self { keys, place }
    }
}

/// One table of a document. A table that is absent reads as empty.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    source: &'a str,
    table: Option<&'a dyn TableLike>,
}

impl<'a> Fields<'a> {
    pub fn of(document: &'a Document<&'a str>) -> Self {
        Self {
            source: document.raw(),
            table: Some(document.as_table()),
        }
    }

    pub fn keys(self) -> impl Iterator<Item = &'a str> {
        self.table
            .into_iter()
            .flat_map(TableLike::iter)
            .map(|(key, _)| key)
    }

    pub fn has(self, key: &str) -> bool {
        self.table.is_some_and(|table| table.contains_key(key))
    }

    pub fn string(self, key: &str) -> Result<Option<&'a str>, Problem> {
        self.get(key, "a string in quotes", Item::as_str)
    }

    pub fn boolean(self, key: &str) -> Result<Option<bool>, Problem> {
        self.get(key, "true or false, without quotes", Item::as_bool)
    }

    pub fn integer(self, key: &str) -> Result<Option<i64>, Problem> {
        self.get(key, "a whole number", Item::as_integer)
    }

    pub fn number(self, key: &str) -> Result<Option<f64>, Problem> {
        self.get(key, "a number, without quotes", as_number)
    }

    pub fn strings(self, key: &str) -> Result<Vec<String>, Problem> {
        let strings = self.get(key, r#"a list of strings, such as ["a", "b"]"#, as_strings)?;
        Ok(strings.unwrap_or_default())
    }

    pub fn range(self, key: &str) -> Result<Option<VersionReq>, Problem> {
        let Some(typed) = self.string(key)? else {
            return Ok(None);
        };
        typed.parse().map(Some).map_err(|error| {
            let examples = r#""0.3" or ">=0.3, <0.5""#;
            let cause = format!("`{key}` must be a range of versions, such as {examples}: {error}");
            self.problem(key, cause)
        })
    }

    /// Reads a table whose values are all strings.
    pub fn string_map(self) -> Result<BTreeMap<String, String>, Problem> {
        let mut map = BTreeMap::new();
        for key in self.keys() {
            let value = self.string(key)?.unwrap_or_default();
            map.insert(key.to_owned(), value.to_owned());
        }
        Ok(map)
    }

    pub fn table(self, key: &str) -> Result<Self, Problem> {
        Ok(Self {
            source: self.source,
            table: self.get(key, "a table", Item::as_table_like)?,
        })
    }

    fn get<T>(
        self,
        key: &str,
        expected: &str,
        convert: impl Fn(&'a Item) -> Option<T>,
    ) -> Result<Option<T>, Problem> {
        let Some(item) = self.table.and_then(|table| table.get(key)) else {
            return Ok(None);
        };
        match convert(item) {
            Some(value) => Ok(Some(value)),
            None => Err(self.problem(key, format!("`{key}` must be {expected}"))),
        }
    }

    /// Returns a problem that is located at the value of `key`.
    pub fn problem(self, key: &str, cause: impl Into<String>) -> Problem {
        let Some((key, item)) = self.table.and_then(|table| table.get_key_value(key)) else {
            return Problem::new(cause);
        };
        match item.span().or_else(|| key.span()) {
            Some(span) => Problem::at(self.source, span.start, cause),
            None => Problem::new(cause),
        }
    }

    /// Returns a problem that is located at one element of the list `key`.
    pub fn element_problem(self, key: &str, index: usize, cause: impl Into<String>) -> Problem {
        let list = self.table.and_then(|table| table.get(key)?.as_array());
        match list.and_then(|list| list.get(index)?.span()) {
            Some(span) => Problem::at(self.source, span.start, cause),
            None => self.problem(key, cause),
        }
    }

    /// Returns a warning for each key that is not `known`.
    pub fn unknown_keys(self, known: &[&str], other: &OtherTable) -> Vec<Problem> {
        let mut warnings = Vec::new();
        for key in self.keys() {
            if known.contains(&key) {
                continue;
            }

            let advice = if other.keys.contains(&key) {
                format!("it belongs {}", other.place)
            } else {
                let nearest = text::nearest(key, known.iter().copied()).unwrap_or_default();
                format!("did you mean `{nearest}`?")
            };
            let shown = text::one_line(key, 60);
            let cause = format!("unknown key `{shown}` is ignored; {advice}");
            warnings.push(Problem::at(self.source, self.key_offset(key), cause));
        }
        warnings
    }

    fn key_offset(self, key: &str) -> usize {
        let span = self.table.and_then(|table| table.key(key)?.span());
        span.map_or(0, |span| span.start)
    }
}

#[expect(
    clippy::cast_precision_loss,
    reason = "the same number with a decimal point would be rounded too"
)]
fn as_number(item: &Item) -> Option<f64> {
    match item.as_integer() {
        Some(whole) => Some(whole as f64),
        None => item.as_float(),
    }
}

fn as_strings(item: &Item) -> Option<Vec<String>> {
    let mut strings = Vec::new();
    for value in item.as_array()? {
        strings.push(value.as_str()?.to_owned());
    }
    Some(strings)
}
