//! Helpers for text as people save it, and for showing text that others wrote.

use std::borrow::{Borrow, Cow};
use std::path::Path;

use jiff::Timestamp;
use unicode_normalization::UnicodeNormalization;

use crate::base::error::Problem;

pub const BOM: &str = "\u{feff}";
/// The number of signs in one of git's conflict markers.
const CONFLICT_MARKER_LENGTH: usize = 7;

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

/// Returns the line ending that most lines of `text` have.
pub fn line_ending(text: &str) -> &'static str {
    let lines = text.matches('\n').count();
    let crlf_lines = text.matches("\r\n").count();
    if crlf_lines * 2 > lines { "\r\n" } else { "\n" }
}

/// Returns `text` without a BOM and with LF line endings.
pub fn normalised(text: &str) -> Cow<'_, str> {
    let text = without_bom(text);
    if text.contains('\r') {
        Cow::Owned(text.replace("\r\n", "\n"))
    } else {
        Cow::Borrowed(text)
    }
}

/// Gives normalised `text` the BOM and the line endings of `model`.
pub fn styled_like(model: &str, text: &str) -> String {
    let bom = if model.starts_with(BOM) { BOM } else { "" };
    format!("{bom}{}", text.replace('\n', line_ending(model)))
}

/// Yields the offset of each line, and the line with its ending. A BOM belongs to no line.
pub fn lines_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let body = without_bom(text);
    let mut next_offset = text.len() - body.len();
    body.split_inclusive('\n').map(move |line| {
        let offset = next_offset;
        next_offset += line.len();
        (offset, line)
    })
}

/// Whether `line` is the conflict marker that git makes of `sign`, such as `<<<<<<< HEAD`.
pub fn is_conflict_marker(line: &str, sign: char) -> bool {
    let label = line.trim_start_matches(sign);
    let has_marker_length = line.len() - label.len() == CONFLICT_MARKER_LENGTH;
    has_marker_length && (label.is_empty() || label.starts_with(char::is_whitespace))
}

/// Turns a file's bytes into text, or says where and why they are not UTF-8 text.
pub fn decode(bytes: Vec<u8>) -> Result<String, Problem> {
    if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
        return Err(Problem::new("the text is UTF-16, not UTF-8"));
    }

    let text = String::from_utf8(bytes).map_err(|error| {
        let valid_bytes = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let valid = String::from_utf8_lossy(valid_bytes);
        Problem::at(&valid, valid.len(), "the text is not UTF-8")
    })?;

    if let Some(offset) = text.find('\0') {
        let cause = "a NUL byte: the file is binary or UTF-16, not UTF-8 text";
        return Err(Problem::at(&text, offset, cause));
    }
    Ok(text)
}

/// Whether this is a control character, or one that invisibly reorders or breaks a line.
fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Returns `text` with its lines and tabs, but without anything that a terminal would act on.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\r' => {}
            '\n' | '\t' => shown.push(character),
            _ if is_unprintable(character) => shown.push(char::REPLACEMENT_CHARACTER),
            _ => shown.push(character),
        }
    }
    shown
}

/// Returns `text` as one printable line of at most `max_bytes`.
pub fn one_line(text: &str, max_bytes: usize) -> String {
    let words: Vec<&str> = text
        .split(|character| character == ' ' || is_unprintable(character))
        .filter(|word| !word.is_empty())
        .collect();

    let mut line = words.join(" ");
    if line.len() > max_bytes {
        let room = max_bytes.saturating_sub('…'.len_utf8());
        line.truncate(line.floor_char_boundary(room));
        line.push('…');
    }
    line
}

/// Returns what macOS and Windows compare of a file's name: neither its case, nor whether an accent
/// is a character of its own.
pub fn folded(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    name.to_lowercase().nfd().collect()
}

/// Says how two names differ that are the same once they are [`folded`].
pub fn difference(one: &str, other: &str) -> &'static str {
    if one.nfd().eq(other.nfd()) {
        "in how an accent is encoded"
    } else {
        "in case"
    }
}

/// Shows a path with `~` in place of the home directory.
pub fn with_tilde(path: &Path, home: &Path) -> String {
    let Ok(relative) = path.strip_prefix(home) else {
        return path.display().to_string();
    };
    let mut shown = "~".to_owned();
    for name in relative {
        shown.push('/');
        shown.push_str(&name.to_string_lossy());
    }
    shown
}

/// Formats a number with its noun, as in "1 file" and "2 files".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// Joins names with commas. Of a long list, it gives the first few and the number of the rest.
pub fn listed(names: &[impl Borrow<str>]) -> String {
    const MAX_NAMED: usize = 16;
    match names.split_at_checked(MAX_NAMED) {
        Some((first, rest)) if rest.len() > 1 => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

/// Lists numbers as in "3, 7, 12".
pub fn numbers(numbers: &[i64]) -> String {
    let numbers: Vec<String> = numbers.iter().map(i64::to_string).collect();
    numbers.join(", ")
}

/// Formats a number with thousands separators, as in "1,234,567".
pub fn grouped(number: i64) -> String {
    let digits = number.to_string();
    let groups: Vec<Cow<str>> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// Formats the time from `since` to `now` in one unit, as in "5 min".
pub fn age(since: Timestamp, now: Timestamp) -> String {
    const MINUTE: i64 = 60;
    const HOUR: i64 = 60 * MINUTE;
    const DAY: i64 = 24 * HOUR;

    let seconds = now.duration_since(since).as_secs().max(0);
    if seconds < MINUTE {
        format!("{seconds} s")
    } else if seconds < HOUR {
        format!("{} min", seconds / MINUTE)
    } else if seconds < 2 * DAY {
        format!("{} h", seconds / HOUR)
    } else {
        format!("{} days", seconds / DAY)
    }
}

/// Returns the known name that `typed` most resembles.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .min_by_key(|name| strsim::damerau_levenshtein(&typed, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_line_drops_controls_and_cuts_between_characters() {
        assert_eq!(one_line("a\r\n\tb\x1b[31m\u{202e}c", 80), "a b [31m c");
        assert_eq!(one_line("ääää", 6), "ä…");
    }

    #[test]
    fn undecodable_text_is_located() {
        assert_eq!(
            decode(b"ok\nGr\xf6\xdfe".to_vec()).unwrap_err().position,
            Some((2, 3))
        );
        assert!(
            decode(b"\xff\xfea\0".to_vec())
                .unwrap_err()
                .cause
                .contains("UTF-16")
        );
        assert!(
            decode(b"a\0b\0".to_vec())
                .unwrap_err()
                .cause
                .contains("UTF-16")
        );
    }
}
