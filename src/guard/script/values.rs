//! `Value`: what is known of the result of an expression.

use std::rc::Rc;
use std::slice;

use super::syntax::{Function, UNSET_NAME};
use crate::guard::partial_text::Text;
use crate::guard::strings::listed;

/// The dotted name of a value of which nothing is known. Its members are `?.name`.
pub const UNKNOWN_NAME: &str = "?";

/// A value with one of these in its dotted name can be written to, and is no file to guard.
const STREAMS: &str = "\
    stdout stderr __stdout__ __stderr__ StringIO BytesIO TemporaryFile SpooledTemporaryFile \
    memorystream";

/// Merging two lists with this many items gives an unknown value, so that branches cannot double a
/// list without end.
const MAX_MERGED_ITEMS: usize = 64;

#[derive(Clone, Debug)]
pub enum Value {
    /// A string or a number.
    Text(Text),
    Boolean(bool),
    /// An object that stands for a path, such as Python's `Path`.
    Path(Text),
    /// An open file, archive or database, by its path.
    Handle(Text),
    List(Rc<[Value]>),
    /// Keys and values. Of two equal keys, the later one counts.
    Record(Rc<[(Text, Value)]>),
    /// A function that the script defined.
    Function(Rc<Function>),
    /// Anything else, by the dotted name that led to it: `os.path` or `pandas.read_csv().to_csv`.
    Library(Rc<str>),
}

impl Value {
    pub fn unknown() -> Self {
        Self::library(UNKNOWN_NAME)
    }

    /// A value that is known to be missing, so that a fallback such as `a || b` replaces it.
    pub fn unset() -> Self {
        Self::library(UNSET_NAME)
    }

    pub fn of_answer(answer: Option<bool>) -> Self {
        answer.map_or_else(Self::unknown, Self::Boolean)
    }

    pub fn library(name: &str) -> Self {
        Self::Library(Rc::from(name))
    }

    pub fn text(text: impl Into<Text>) -> Self {
        Self::Text(text.into())
    }

    pub fn path(path: impl Into<Text>) -> Self {
        Self::Path(path.into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    /// The list of `items`, or an unknown value if there are none.
    pub fn list_or_unknown(items: Vec<Self>) -> Self {
        if items.is_empty() {
            return Self::unknown();
        }
        Self::list(items)
    }

    /// A copy of `value`, or an unknown value if there is none.
    pub fn or_unknown(value: Option<&Self>) -> Self {
        value.cloned().unwrap_or_else(Self::unknown)
    }

    /// What is certain of a value that is one of `options`.
    pub fn one_of(options: &[Self]) -> Self {
        let Some((first, others)) = options.split_first() else {
            return Self::unknown();
        };

        let mut merged = first.clone();
        for other in others {
            merged = merged.or(other);
        }
        merged
    }

    pub fn is_unset(&self) -> bool {
        matches!(self, Self::Library(name) if &**name == UNSET_NAME)
    }

    /// Whether it is something to write to that is no file, such as `sys.stdout`.
    pub fn is_stream(&self) -> bool {
        let Self::Library(name) = self else {
            return false;
        };
        name.split(['.', '(', ')'])
            .any(|part| listed(STREAMS, part))
    }

    /// The text of a string, or the path of a path object or an open file.
    pub fn as_text(&self) -> Option<&Text> {
        match self {
            Self::Text(text) | Self::Path(text) | Self::Handle(text) => Some(text),
            _ => None,
        }
    }

    /// The value as a string. A list of one item stands for that item, as it does in PowerShell.
    pub fn to_text(&self) -> Text {
        if let [only] = self.items()
            && let Some(text) = only.as_text()
        {
            return text.clone();
        }
        Text::unknown()
    }

    /// The items of a list. Any other value is its own only item.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            other => slice::from_ref(other),
        }
    }

    /// The values that a loop over this value sees. There is always at least one, since a list
    /// that seems empty may have been filled in a way that is not followed.
    pub fn loop_items(&self) -> Vec<Self> {
        match self {
            Self::List(items) if !items.is_empty() => items.to_vec(),
            Self::Record(fields) if !fields.is_empty() => {
                fields.iter().map(|(key, _)| Self::text(key)).collect()
            }
            Self::Path(_) | Self::Text(_) => vec![self.clone()],
            _ => vec![Self::unknown()],
        }
    }

    /// The value that a record holds under `key`.
    pub fn field<K: ?Sized>(&self, key: &K) -> Option<&Self>
    where
        Text: PartialEq<K>,
    {
        let Self::Record(fields) = self else {
            return None;
        };
        let (_, value) = fields.iter().rfind(|(name, _)| name == key)?;
        Some(value)
    }

    /// What is certain of a value that is either this or `other`.
    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Path(own), Self::Path(theirs)) => Self::Path(own.or(theirs)),
            (Self::Text(own) | Self::Path(own), Self::Text(theirs) | Self::Path(theirs)) => {
                Self::Text(own.or(theirs))
            }
            (Self::Handle(own), Self::Handle(theirs)) => Self::Handle(own.or(theirs)),
            (Self::List(own), Self::List(theirs)) => merge_lists(own, theirs),
            (Self::Record(own), Self::Record(theirs)) if Rc::ptr_eq(own, theirs) => self.clone(),
            (Self::Boolean(own), Self::Boolean(theirs)) if own == theirs => self.clone(),
            (Self::Library(_), Self::Library(_)) if self.is_unset() => other.clone(),
            // Following one of two functions or modules finds more than following neither.
            (Self::Function(_), Self::Function(_)) | (Self::Library(_), Self::Library(_)) => {
                self.clone()
            }
            _ => Self::unknown(),
        }
    }
}

/// A list with the items of both, since a later loop may see any of them.
fn merge_lists(own: &Rc<[Value]>, theirs: &Rc<[Value]>) -> Value {
    if Rc::ptr_eq(own, theirs) || theirs.is_empty() {
        return Value::List(Rc::clone(own));
    }
    if own.len() + theirs.len() >= MAX_MERGED_ITEMS {
        return Value::unknown();
    }
    Value::list(own.iter().chain(theirs.iter()).cloned())
}
