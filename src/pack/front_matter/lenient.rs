//! Reads front matter that is not quite YAML.
//!
//! Claude Code takes a value that YAML rejects for text, so published packs are full of
//! `description: Use when: …` and `globs: **/*.ts`. Here each key is read by itself, so that one
//! such value costs no other key its meaning.

use std::collections::HashMap;

use super::split_at_commas;
use super::yaml::{self, Entries, Node};

/// A longer word before a colon is no key.
const MAX_KEY_BYTES: usize = 128;

pub fn parse(block: &str) -> Entries {
    let mut entries = Entries::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for (key, value) in stretches(block).into_iter().flat_map(read) {
        // Of two equal keys the last counts.
        if let Some(&index) = positions.get(&key) {
            entries[index].1 = value;
        } else {
            positions.insert(key.clone(), entries.len());
            entries.push((key, value));
        }
    }
    entries
}

/// Whether a line starts with a word and a colon.
pub fn has_key(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, rest)| {
        let key = key.trim_end();
        let is_in_word = |it: char| it.is_alphanumeric() || matches!(it, '-' | '_' | '.' | '$');
        (1..=MAX_KEY_BYTES).contains(&key.len())
            && key.chars().all(is_in_word)
            && !rest.starts_with("//")
    })
}

/// Returns the lines of each top-level key.
fn stretches(block: &str) -> Vec<&str> {
    let mut starts = Vec::new();
    let mut offset = 0;
    // A subagent's description often has examples, with lines such as `user: …`.
    let examples_end = block.rfind("</example>").unwrap_or(0);
    let mut is_in_example = false;
    for line in block.split_inclusive('\n') {
        if has_key(line) && !is_in_example {
            starts.push(offset);
        }
        match line.trim() {
            "<example>" => is_in_example = offset < examples_end,
            rest if rest.ends_with("</example>") => is_in_example = false,
            _ => {}
        }
        offset += line.len();
    }
    starts.push(block.len());
    starts.windows(2).map(|it| &block[it[0]..it[1]]).collect()
}

fn read(stretch: &str) -> Entries {
    // Most parsers let a closing bracket stand as far left as its key.
    let indented = || {
        let (key, value) = stretch.split_once(':')?;
        let lines = value.split_inclusive('\n').map(|line| {
            let is_closing = line.trim_start().starts_with([']', '}']);
            format!("{}{line}", if is_closing { "  " } else { " " })
        });
        yaml::parse(&format!("{key}:{}", lines.collect::<String>()))
    };
    yaml::parse(stretch).or_else(indented).unwrap_or_else(|| {
        let entry = stretch.split_once(':');
        let entry = entry.map(|(key, value)| (key.trim_end().to_owned(), as_written(value)));
        entry.into_iter().collect()
    })
}

/// Takes a value that is no YAML for a list of texts if it looks like one, and else for one text.
fn as_written(value: &str) -> Node {
    let lines = value.lines().map(str::trim);
    let lines: Vec<&str> = lines
        .filter(|it| !it.is_empty() && !it.starts_with("# "))
        .collect();

    let dashed: Option<Vec<&str>> = lines.iter().map(|it| it.strip_prefix("- ")).collect();
    if let Some(elements) = dashed {
        return Node::List(elements.into_iter().map(unquoted).collect());
    }

    let line = lines.join(" ");
    match line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
        // `[file] [line]` is a hint for two arguments.
        Some(inner) if !inner.contains(']') => {
            Node::List(split_at_commas(inner).into_iter().map(unquoted).collect())
        }
        _ => unquoted(&line),
    }
}

fn unquoted(text: &str) -> Node {
    let text = text.trim();
    let between = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    // The quotes of `"a", "b"` do not belong together.
    let inner = ['"', '\''].into_iter().find_map(between);
    match inner {
        Some(_) if is_list_of_quoted(text) => {
            Node::List(split_at_commas(text).into_iter().map(unquoted).collect())
        }
        _ => Node::Text(inner.unwrap_or(text).to_owned()),
    }
}

fn is_list_of_quoted(text: &str) -> bool {
    let is_quoted = |part: &&str| part.starts_with(['"', '\'']) && part.ends_with(['"', '\'']);
    let parts = split_at_commas(text);
    parts.len() > 1 && parts.iter().all(is_quoted)
}
