//! `Arguments`: the values that a call passes, found by position or by keyword.
//!
//! Where a method takes `keywords`, they are alternatives, separated by spaces.

use super::values::Value;
use crate::guard::partial_text::Text;
use crate::guard::strings::listed;

/// What libraries usually call a first argument, which is a file or the source of a copy.
const FIRST_KEYWORDS: &str = "file path name filename fname src args database path_or_buf";
/// What libraries usually call a second argument, which is a destination.
const SECOND_KEYWORDS: &str = "dst target filename";

/// A path that grows beyond this while it is joined becomes unknown.
const MAX_PATH_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(String, Value)>,
}

impl Arguments {
    /// Arguments without keywords.
    pub fn of(positional: impl IntoIterator<Item = Value>) -> Self {
        Self {
            positional: positional.into_iter().collect(),
            named: Vec::new(),
        }
    }

    /// Every argument, the positional ones first.
    pub fn all(&self) -> impl Iterator<Item = &Value> {
        let named = self.named.iter().map(|(_, value)| value);
        self.positional.iter().chain(named)
    }

    /// The positional arguments, with each list replaced by its items.
    pub fn flattened(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().flat_map(Value::items)
    }

    /// A keyword argument, or else a field of an options object such as `{ cwd: "/tmp" }`.
    pub fn named(&self, keywords: &str) -> Option<&Value> {
        for (keyword, value) in &self.named {
            if listed(keywords, keyword) {
                return Some(value);
            }
        }

        for options in self.all() {
            for keyword in keywords.split(' ') {
                if let Some(value) = options.field(keyword) {
                    return Some(value);
                }
            }
        }
        None
    }

    /// The argument at `position`, or else the one with one of `keywords`.
    pub fn get(&self, position: usize, keywords: &str) -> Option<&Value> {
        match self.positional.get(position) {
            Some(value) => Some(value),
            None => self.named(keywords),
        }
    }

    /// The first argument, by position or by a usual keyword. It is unknown if it is missing.
    pub fn first(&self) -> Value {
        Value::or_unknown(self.get(0, FIRST_KEYWORDS))
    }

    /// As `first`, for the second argument.
    pub fn second(&self) -> Value {
        Value::or_unknown(self.get(1, SECOND_KEYWORDS))
    }

    /// Joins the positional arguments onto `start`, as `os.path.join` does.
    pub fn join_onto(&self, start: impl Into<Text>) -> Text {
        let mut path = start.into();
        for part in self.flattened() {
            path = if path.size() > MAX_PATH_BYTES {
                Text::unknown()
            } else {
                path.join_path(part.to_text())
            };
        }
        path
    }
}
