//! `Text`: a string of which some pieces may be unknown.
//!
//! The guard runs nothing, so it often knows only part of a value: of `/tmp/$(date).log` it knows
//! the start and the end. A `Text` does not turn into a `&str` unless all of it is known, and its
//! operations keep every unknown piece whole. Three rules hold throughout:
//!
//! - A test such as `starts_with`, `contains` or `== "x"` is true only if the known pieces show
//!   it. False means "not as far as is known".
//! - Splitting, trimming and replacing act on the known pieces. An unknown piece is taken to hold
//!   no separator.
//! - Two `Text`s are equal if the same is known of both.
//!
//! `search` has the tests and the splitting, `paths` the operations on file names, and `source`
//! the one way to hand a `Text` to a parser.

mod paths;
mod search;
mod source;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Range};
use std::rc::Rc;
use std::str::FromStr;

use super::strings::{decode_escape, listed};

/// The two kinds of unknown piece. Each is stored as a byte that UTF-8 never uses, so no known
/// text can be mistaken for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Unknown {
    /// Any text at all, even an absolute path.
    Any = 0xFF,
    /// A fresh piece of a file name, such as a date or what `mktemp` draws. It has no slash and
    /// matches nothing that exists.
    Name = 0xFE,
}

/// Known text with unknown pieces in it. Clones and parts share their bytes, so they are cheap.
#[derive(Clone, Default)]
pub struct Text {
    /// UTF-8, apart from one byte for each unknown piece.
    buffer: Rc<Vec<u8>>,
    range: Range<usize>,
}

impl Text {
    /// A text of which nothing is known.
    pub fn unknown() -> Self {
        Unknown::Any.into()
    }

    /// A text that is only known to be a fresh file name.
    pub fn unknown_name() -> Self {
        Unknown::Name.into()
    }

    /// The parts in a row, with `separator` between them.
    pub fn join<T: Into<Self>>(
        parts: impl IntoIterator<Item = T>,
        separator: impl Into<Self>,
    ) -> Self {
        let separator = separator.into();
        let mut bytes = Vec::new();
        for (index, part) in parts.into_iter().enumerate() {
            if index > 0 {
                bytes.extend_from_slice(separator.bytes());
            }
            bytes.extend_from_slice(part.into().bytes());
        }
        Self::from_bytes(bytes)
    }

    /// The whole text, if it has no unknown piece.
    pub fn known(&self) -> Option<&str> {
        str::from_utf8(self.bytes()).ok()
    }

    pub fn is_known(&self) -> bool {
        self.known().is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    /// The bytes that it takes in memory, for limits and budgets. This is not the value's length.
    pub fn size(&self) -> usize {
        self.range.len()
    }

    /// Whether it is known to be one of `words`, which are separated by spaces.
    pub fn is_one_of(&self, words: &str) -> bool {
        self.known().is_some_and(|word| listed(words, word))
    }

    /// The number that it spells, if it is known and spells one.
    pub fn parse<T: FromStr>(&self) -> Option<T> {
        self.known()?.parse().ok()
    }

    /// The text for a message, with `<unknown>` and `<name>` in place of the unknown pieces.
    pub fn for_people(&self) -> String {
        let mut shown = String::with_capacity(self.size());
        for (known, unknown) in self.pieces() {
            shown.push_str(known);
            match unknown {
                Some(Unknown::Any) => shown.push_str("<unknown>"),
                Some(Unknown::Name) => shown.push_str("<name>"),
                None => {}
            }
        }
        shown
    }

    pub fn push(&mut self, more: impl Into<Self>) {
        let more = more.into();
        if self.is_empty() {
            *self = more;
            return;
        }

        match Rc::get_mut(&mut self.buffer) {
            Some(buffer) => {
                buffer.truncate(self.range.end);
                buffer.extend_from_slice(more.bytes());
                self.range.end = buffer.len();
            }
            None => *self = Self::from_bytes([self.bytes(), more.bytes()].concat()),
        }
    }

    /// What is certain of a value that is either this or `other`: the start that they share.
    pub fn or(&self, other: &Self) -> Self {
        if self == other {
            return self.clone();
        }

        let pairs = self.bytes().iter().zip(other.bytes());
        let mut shared = pairs.take_while(|(own, theirs)| own == theirs).count();
        while !self.is_boundary(shared) {
            shared -= 1;
        }
        self.part(0..shared) + Unknown::Any
    }

    pub fn to_lowercase(&self) -> Self {
        self.map_known(str::to_lowercase)
    }

    pub fn to_uppercase(&self) -> Self {
        self.map_known(str::to_uppercase)
    }

    /// Resolves the backslash escapes that C, `printf`, Python and JavaScript share.
    pub fn unescape(&self) -> Self {
        self.map_known(|mut rest| {
            let mut plain = String::with_capacity(rest.len());
            while let Some((before, after)) = rest.split_once('\\') {
                let (character, remainder) = decode_escape(after).unwrap_or(('\\', after));
                plain.push_str(before);
                plain.push(character);
                rest = remainder;
            }
            plain + rest
        })
    }

    fn from_bytes(bytes: Vec<u8>) -> Self {
        Self {
            range: 0..bytes.len(),
            buffer: Rc::new(bytes),
        }
    }

    fn bytes(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }

    /// Both ends of `range` must be boundaries.
    fn part(&self, range: Range<usize>) -> Self {
        Self {
            buffer: Rc::clone(&self.buffer),
            range: self.range.start + range.start..self.range.start + range.end,
        }
    }

    /// Whether a cut at `offset` leaves every character whole.
    fn is_boundary(&self, offset: usize) -> bool {
        const CONTINUATION_BYTES: Range<u8> = 0x80..0xC0;

        match self.bytes().get(offset) {
            Some(byte) => !CONTINUATION_BYTES.contains(byte),
            None => true,
        }
    }

    /// Each stretch of known text, with the unknown piece that follows it.
    fn pieces(&self) -> impl Iterator<Item = (&str, Option<Unknown>)> {
        self.bytes().utf8_chunks().map(|chunk| {
            let unknown = match chunk.invalid() {
                [] => None,
                [byte] if *byte == Unknown::Name as u8 => Some(Unknown::Name),
                _ => Some(Unknown::Any),
            };
            (chunk.valid(), unknown)
        })
    }

    fn map_known(&self, edit: impl Fn(&str) -> String) -> Self {
        let mut bytes = Vec::with_capacity(self.size());
        for (known, unknown) in self.pieces() {
            bytes.extend_from_slice(edit(known).as_bytes());
            if let Some(unknown) = unknown {
                bytes.push(unknown as u8);
            }
        }
        Self::from_bytes(bytes)
    }
}

/// Text that is known. For text that comes out of a parser, use `Text::from_source`.
impl From<&str> for Text {
    fn from(known: &str) -> Self {
        Self::from_bytes(known.into())
    }
}

impl From<String> for Text {
    fn from(known: String) -> Self {
        Self::from_bytes(known.into())
    }
}

impl From<Unknown> for Text {
    fn from(unknown: Unknown) -> Self {
        Self::from_bytes(vec![unknown as u8])
    }
}

impl From<&Self> for Text {
    fn from(text: &Self) -> Self {
        text.clone()
    }
}

impl<T: Into<Self>> Add<T> for Text {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        self.push(more);
        self
    }
}

impl<T: Into<Text>> Add<T> for &Text {
    type Output = Text;

    fn add(self, more: T) -> Text {
        self.clone() + more
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        // The states of a shell are compared often, and mostly hold clones of the same texts.
        let is_clone = Rc::ptr_eq(&self.buffer, &other.buffer) && self.range == other.range;
        is_clone || self.bytes() == other.bytes()
    }
}

impl Eq for Text {}

impl PartialEq<str> for Text {
    fn eq(&self, known: &str) -> bool {
        self.bytes() == known.as_bytes()
    }
}

impl PartialEq<&str> for Text {
    fn eq(&self, known: &&str) -> bool {
        self == *known
    }
}

/// Whether the text is this one unknown piece and nothing else.
impl PartialEq<Unknown> for Text {
    fn eq(&self, unknown: &Unknown) -> bool {
        self.bytes() == [*unknown as u8]
    }
}

/// An order for maps and sets, in which the texts with the same start lie together.
impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bytes().cmp(other.bytes())
    }
}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

// There is no `Display`, so that `format!` cannot turn an unknown piece into known text.
impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.for_people().fmt(f)
    }
}
