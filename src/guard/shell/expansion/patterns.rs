//! The edits of a value by a pattern: `${name#pattern}`, `${name%pattern}` and `${name/old/new}`.

use brush_parser::word::SubstringMatchKind;

use crate::guard::partial_text::{Text, Unknown};

/// A pattern is tried at every length, so the result for a longer value is unknown.
const MAX_BYTES: usize = 1024;
/// Matching backtracks at each `*`, so the result for a pattern with more is unknown.
const MAX_WILDCARDS: usize = 3;

/// Which match of a pattern is removed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Removal {
    /// `#`
    ShortestPrefix,
    /// `##`
    LongestPrefix,
    /// `%`
    ShortestSuffix,
    /// `%%`
    LongestSuffix,
}

/// `value` without the start or the end that `pattern` matches.
pub fn remove(value: &Text, pattern: &Text, removal: Removal) -> Text {
    // `${path##*/}` is a file name even if the path is unknown.
    if removal == Removal::LongestPrefix && pattern == "*/" {
        return value.file_name();
    }

    let removes_suffix = matches!(removal, Removal::ShortestSuffix | Removal::LongestSuffix);
    let wildcards = pattern.split('*').count() - 1;
    if value.size() + pattern.size() >= MAX_BYTES || wildcards > MAX_WILDCARDS {
        return Text::unknown();
    }
    // The prefix might end within the unknown piece, and what is left might be any path.
    if !removes_suffix && value.contains(Unknown::Any) {
        return Text::unknown();
    }

    // Both are matched as source, so that `${file#"$dir"}` matches the unknown pieces of `$dir`.
    let Ok(pattern) = glob::Pattern::new(&pattern.to_source()) else {
        return Text::unknown();
    };
    let source = value.to_source();

    let mut cuts = cuts_in_source(value);
    if matches!(removal, Removal::LongestPrefix | Removal::ShortestSuffix) {
        cuts.reverse();
    }
    for cut in cuts {
        let (start, end) = source.split_at(cut);
        if removes_suffix && pattern.matches(end) {
            return Text::from_source(start);
        }
        if !removes_suffix && pattern.matches(start) {
            return Text::from_source(end);
        }
    }
    value.clone()
}

/// The offsets at which the source of `value` can be cut, from first to last.
fn cuts_in_source(value: &Text) -> Vec<usize> {
    let mut offset = 0;
    let mut cuts = vec![offset];
    for character in value.characters() {
        offset += character.to_source().len();
        cuts.push(offset);
    }
    cuts
}

/// `value` with `new` in place of `old`. The result is unknown unless `old` is plain text.
pub fn replace(value: &Text, old: &Text, new: &Text, kind: &SubstringMatchKind) -> Text {
    if old.is_glob() || !old.is_known() || value.size() + new.size() > MAX_BYTES {
        return Text::unknown();
    }

    match kind {
        // After `${path//\//_}`, not even the unknown pieces have a slash.
        SubstringMatchKind::Anywhere if old == "/" && !new.contains('/') => {
            value.replace('/', new).replace(Unknown::Any, Unknown::Name)
        }
        SubstringMatchKind::Anywhere => value.replace(old, new),
        SubstringMatchKind::FirstOccurrence => Text::join(value.splitn(2, old), new),
        SubstringMatchKind::Prefix => match value.strip_prefix(old) {
            Some(rest) => new + rest,
            None => value.clone(),
        },
        SubstringMatchKind::Suffix => match value.strip_suffix(old) {
            Some(rest) => rest + new,
            None => value.clone(),
        },
    }
}
