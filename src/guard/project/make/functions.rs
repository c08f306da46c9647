//! make's functions on text and file names, and its `%` patterns.

use crate::guard::partial_text::Text;
use crate::guard::project::interpreter::certain;

/// A function whose result might be larger than this gives an unknown piece.
const MAX_RESULT_BYTES: usize = 16 << 20;

/// The result of a function, or `None` if it is not known.
pub fn apply(name: &str, arguments: &[Text]) -> Option<Text> {
    let (list, options) = arguments.split_last()?;
    let options_size: usize = options.iter().map(Text::size).sum();
    if options_size.saturating_mul(list.size()) > MAX_RESULT_BYTES {
        return None;
    }

    let mut words = list.split_whitespace();
    match (name, options) {
        ("subst", [from, to]) if !from.is_empty() => Some(list.replace(from.known()?, to)),
        ("findstring", [wanted]) if list.contains(wanted.known()?) => Some(wanted.clone()),
        ("findstring", [_]) => certain(list).map(|_| Text::default()),
        ("strip", []) => Some(Text::join(words, " ")),
        ("firstword", []) => Some(words.next().unwrap_or_default()),
        ("lastword", []) => Some(words.last().unwrap_or_default()),
        ("words", []) => Some(certain(list)?.split_whitespace().count().to_string().into()),
        ("word", [number]) => {
            let index = number.trim().parse::<usize>()?.checked_sub(1)?;
            Some(
                list.known()?
                    .split_whitespace()
                    .nth(index)
                    .unwrap_or_default()
                    .into(),
            )
        }
        ("sort", []) => {
            let mut sorted: Vec<Text> = words.collect();
            sorted.sort();
            sorted.dedup();
            Some(Text::join(sorted, " "))
        }
        _ => {
            let mut results = Vec::new();
            for word in words {
                results.push(apply_to_word(name, options, &word)?);
            }
            results.retain(|result| !result.is_empty());
            is_for_each_word(name).then(|| Text::join(results, " "))
        }
    }
}

fn is_for_each_word(name: &str) -> bool {
    matches!(
        name,
        "patsubst"
            | "filter"
            | "filter-out"
            | "addprefix"
            | "addsuffix"
            | "dir"
            | "notdir"
            | "basename"
    )
}

fn apply_to_word(name: &str, options: &[Text], word: &Text) -> Option<Text> {
    let result = match (name, options) {
        ("addprefix", [prefix]) => prefix + word,
        ("addsuffix", [suffix]) => word + suffix,
        _ if !word.is_known() => Text::unknown(),
        ("patsubst", [from, to]) if from.is_known() => match stem(from, word) {
            Some(stem) => with_stem(to, &stem),
            None => word.clone(),
        },
        ("filter" | "filter-out", [patterns]) if patterns.is_known() => {
            let mut patterns = patterns.split_whitespace();
            let matches = patterns.any(|pattern| stem(&pattern, word).is_some());
            if matches == (name == "filter") {
                word.clone()
            } else {
                Text::default()
            }
        }
        ("dir", []) => match word.rsplit_once('/') {
            Some((directory, _)) => directory + "/",
            None => "./".into(),
        },
        ("notdir", []) => word.after_last('/'),
        ("basename", []) => match word.rsplit_once('.') {
            Some((base, extension)) if !extension.contains('/') => base,
            _ => word.clone(),
        },
        _ => return None,
    };
    Some(result)
}

/// What the `%` of `pattern` stands for, if it matches `word`.
pub fn stem(pattern: &Text, word: &Text) -> Option<Text> {
    match pattern.split_once('%') {
        Some((prefix, suffix)) => word.strip_prefix(&prefix)?.strip_suffix(&suffix),
        None => (pattern == word).then(Text::default),
    }
}

/// `pattern` with `stem` in place of its `%`.
pub fn with_stem(pattern: &Text, stem: &Text) -> Text {
    match pattern.split_once('%') {
        Some((prefix, suffix)) => prefix + stem + suffix,
        None => pattern.clone(),
    }
}
