//! Searching, splitting and trimming a `Text`. The methods are named after those of `str`.

use std::iter;
use std::ops::Range;

use super::{Text, Unknown};

/// The longest character in UTF-8.
const MAX_CHARACTER_BYTES: usize = 4;

/// What can be searched for: a `char`, an array of them, a test of one, a `&str`, a `&Text` or a
/// kind of `Unknown`. Only the last two can match an unknown piece.
pub trait Pattern {
    /// The length of the match at the start of `haystack`.
    fn match_length(&self, haystack: Haystack) -> Option<usize>;

    /// The length of the longest possible match.
    fn max_length(&self) -> usize {
        MAX_CHARACTER_BYTES
    }
}

/// What is left of a text at the place where a pattern is tried. Only this module can look inside.
#[derive(Clone, Copy)]
pub struct Haystack<'a>(&'a [u8]);

impl Haystack<'_> {
    fn match_bytes(self, wanted: &[u8]) -> Option<usize> {
        self.0.starts_with(wanted).then_some(wanted.len())
    }

    fn match_character(self, is_wanted: impl Fn(char) -> bool) -> Option<usize> {
        let first = match self.0 {
            [byte, ..] if byte.is_ascii() => char::from(*byte),
            bytes => {
                let start = &bytes[..bytes.len().min(MAX_CHARACTER_BYTES)];
                start.utf8_chunks().next()?.valid().chars().next()?
            }
        };
        is_wanted(first).then_some(first.len_utf8())
    }
}

impl Pattern for char {
    fn match_length(&self, haystack: Haystack) -> Option<usize> {
        haystack.match_character(|character| character == *self)
    }
}

impl<const N: usize> Pattern for [char; N] {
    fn match_length(&self, haystack: Haystack) -> Option<usize> {
        haystack.match_character(|character| self.contains(&character))
    }
}

impl<F: Fn(char) -> bool> Pattern for F {
    fn match_length(&self, haystack: Haystack) -> Option<usize> {
        haystack.match_character(self)
    }
}

impl Pattern for &str {
    fn match_length(&self, haystack: Haystack) -> Option<usize> {
        haystack.match_bytes(self.as_bytes())
    }

    fn max_length(&self) -> usize {
        self.len()
    }
}

impl Pattern for &Text {
    fn match_length(&self, haystack: Haystack) -> Option<usize> {
        haystack.match_bytes(self.bytes())
    }

    fn max_length(&self) -> usize {
        self.size()
    }
}

impl Pattern for Unknown {
    fn match_length(&self, haystack: Haystack) -> Option<usize> {
        haystack.match_bytes(&[*self as u8])
    }
}

#[expect(
    clippy::needless_pass_by_value,
    reason = "patterns are passed as `str` takes them"
)]
impl Text {
    pub fn contains(&self, pattern: impl Pattern) -> bool {
        self.find(&pattern).is_some()
    }

    pub fn starts_with(&self, pattern: impl Pattern) -> bool {
        self.match_at(0, &pattern).is_some()
    }

    pub fn ends_with(&self, pattern: impl Pattern) -> bool {
        self.suffix_start(&pattern).is_some()
    }

    /// Whether it is known, and each of its characters passes `test`.
    pub fn consists_of(&self, test: impl Fn(char) -> bool) -> bool {
        self.known().is_some_and(|known| known.chars().all(test))
    }

    pub fn strip_prefix(&self, pattern: impl Pattern) -> Option<Self> {
        let found = self.match_at(0, &pattern)?;
        Some(self.part(found.end..self.size()))
    }

    pub fn strip_suffix(&self, pattern: impl Pattern) -> Option<Self> {
        Some(self.part(0..self.suffix_start(&pattern)?))
    }

    pub fn trim(&self) -> Self {
        self.trim_start_matches(char::is_whitespace).trim_end()
    }

    pub fn trim_end(&self) -> Self {
        self.trim_end_matches(char::is_whitespace)
    }

    pub fn trim_start_matches(&self, pattern: impl Pattern) -> Self {
        let mut start = 0;
        while let Some(found) = self.match_at(start, &pattern)
            && !found.is_empty()
        {
            start = found.end;
        }
        self.part(start..self.size())
    }

    pub fn trim_end_matches(&self, pattern: impl Pattern) -> Self {
        let mut kept = self.clone();
        while let Some(end) = kept.suffix_start(&pattern)
            && end < kept.size()
        {
            kept = kept.part(0..end);
        }
        kept
    }

    /// The first character or unknown piece, and the rest.
    pub fn split_first(&self) -> Option<(Self, Self)> {
        let end = (1..=self.size()).find(|offset| self.is_boundary(*offset))?;
        Some(self.around(end..end))
    }

    pub fn split_once(&self, pattern: impl Pattern) -> Option<(Self, Self)> {
        Some(self.around(self.find(&pattern)?))
    }

    pub fn rsplit_once(&self, pattern: impl Pattern) -> Option<(Self, Self)> {
        let mut starts = (0..self.size()).rev();
        let found = starts.find_map(|start| self.match_at(start, &pattern))?;
        Some(self.around(found))
    }

    /// The text up to the first match, or all of it.
    pub fn before(&self, pattern: impl Pattern) -> Self {
        match self.find(&pattern) {
            Some(found) => self.part(0..found.start),
            None => self.clone(),
        }
    }

    /// The text after the last match, or all of it.
    pub fn after_last(&self, pattern: impl Pattern) -> Self {
        match self.rsplit_once(pattern) {
            Some((_, after)) => after,
            None => self.clone(),
        }
    }

    /// An empty pattern splits nothing.
    pub fn split<P: Pattern>(&self, pattern: P) -> impl Iterator<Item = Self> + use<P> {
        self.splitn(usize::MAX, pattern)
    }

    /// As `split`, into at most `limit` parts. The last part holds the rest.
    pub fn splitn<P: Pattern>(
        &self,
        mut limit: usize,
        pattern: P,
    ) -> impl Iterator<Item = Self> + use<P> {
        let mut rest = Some(self.clone());
        iter::from_fn(move || {
            let text = rest.take()?;
            limit = limit.checked_sub(1)?;
            match text.find(&pattern) {
                Some(found) if limit > 0 && !found.is_empty() => {
                    let (part, after) = text.around(found);
                    rest = Some(after);
                    Some(part)
                }
                _ => Some(text),
            }
        })
    }

    pub fn split_whitespace(&self) -> impl Iterator<Item = Self> + use<> {
        self.split(char::is_whitespace)
            .filter(|word| !word.is_empty())
    }

    pub fn lines(&self) -> impl Iterator<Item = Self> + use<> {
        let mut rest = self.clone();
        iter::from_fn(move || {
            if rest.is_empty() {
                return None;
            }
            let Some((line, after)) = rest.split_once('\n') else {
                return Some(std::mem::take(&mut rest));
            };
            rest = after;
            Some(line.strip_suffix('\r').unwrap_or(line))
        })
    }

    /// Each character and each unknown piece, as a text of its own.
    pub fn characters(&self) -> impl Iterator<Item = Self> + use<> {
        let mut rest = self.clone();
        iter::from_fn(move || {
            let (first, after) = rest.split_first()?;
            rest = after;
            Some(first)
        })
    }

    pub fn replace(&self, pattern: impl Pattern, replacement: impl Into<Self>) -> Self {
        Self::join(self.split(pattern), replacement)
    }

    fn match_at(&self, start: usize, pattern: &impl Pattern) -> Option<Range<usize>> {
        let length = pattern.match_length(Haystack(&self.bytes()[start..]))?;
        Some(start..start + length)
    }

    /// No pattern matches in the middle of a character, so every offset may be tried.
    fn find(&self, pattern: &impl Pattern) -> Option<Range<usize>> {
        let bytes = self.bytes();
        for start in 0..=bytes.len() {
            if let Some(length) = pattern.match_length(Haystack(&bytes[start..])) {
                return Some(start..start + length);
            }
        }
        None
    }

    /// Where a match starts that ends with the text.
    fn suffix_start(&self, pattern: &impl Pattern) -> Option<usize> {
        let earliest = self.size().saturating_sub(pattern.max_length());
        let mut starts = (earliest..=self.size()).rev();
        let last = starts.find_map(|start| self.match_at(start, pattern))?;
        (last.end == self.size()).then_some(last.start)
    }

    /// The text before `found`, and the text after it.
    fn around(&self, found: Range<usize>) -> (Self, Self) {
        (self.part(0..found.start), self.part(found.end..self.size()))
    }
}
