//! The settings between two `---` lines at the top of a Markdown file.

mod lenient;
#[cfg(test)]
mod tests;
mod yaml;

use std::ops::Range;

use self::yaml::{Entries, Node};
use crate::base::text;
use crate::reconcile::edit::json::Value;

const DELIMITER: &str = "---";

#[derive(Clone, Debug)]
pub struct FrontMatter {
    entries: Entries,
    is_strict_yaml: bool,
}

impl FrontMatter {
    /// Reads that of a whole file. A file without any has no keys.
    pub(super) fn of(file: &str) -> Self {
        let block = locate(file).map_or("", |(block, _)| &file[block]);
        let strict = match block {
            "" => Some(Entries::new()),
            _ => yaml::parse(block),
        };
        Self {
            is_strict_yaml: strict.is_some(),
            entries: strict.unwrap_or_else(|| lenient::parse(block)),
        }
    }

    /// Whether a client with a strict parser can read it as it stands.
    pub fn is_strict_yaml(&self) -> bool {
        self.is_strict_yaml
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(key, _)| key.as_str())
    }

    /// Returns any scalar but null as text, without white space around it.
    pub fn string(&self, key: &str) -> Option<String> {
        scalar(self.get(key)?).map(str::to_owned)
    }

    /// Returns the scalars of a list, or the parts of a string between its commas.
    pub fn list(&self, key: &str) -> Vec<String> {
        let parts = match self.get(key) {
            Some(Node::List(elements)) => elements.iter().filter_map(scalar).collect(),
            Some(node) => split_at_commas(scalar(node).unwrap_or_default()),
            None => Vec::new(),
        };
        let filled = parts.into_iter().filter(|it| !it.is_empty());
        filled.map(str::to_owned).collect()
    }

    /// Reads `true` and `false`, with or without quotes.
    pub fn boolean(&self, key: &str) -> Option<bool> {
        scalar(self.get(key)?)?.to_ascii_lowercase().parse().ok()
    }

    fn get(&self, key: &str) -> Option<&Node> {
        let (_, node) = self.entries.iter().find(|(name, _)| name == key)?;
        Some(node)
    }

    /// Sets a key, or removes it if `value` is `None`.
    pub(super) fn change(&mut self, key: &str, value: Option<&Value>) {
        let position = self.keys().position(|name| name == key);
        match (position, value) {
            (Some(index), Some(value)) => self.entries[index].1 = value.into(),
            (Some(index), None) => drop(self.entries.remove(index)),
            (None, Some(value)) => self.entries.push((key.to_owned(), value.into())),
            (None, None) => {}
        }
    }

    /// Returns the file that has this front matter, as valid YAML, and then `body`.
    pub(super) fn before(&self, body: &str, line_ending: &str) -> String {
        // Without the two lines, a body that starts with a rule would pass for front matter.
        if self.entries.is_empty() && !text::without_bom(body).starts_with(DELIMITER) {
            return body.to_owned();
        }
        let block = format!("{DELIMITER}\n{}{DELIMITER}\n", yaml::write(&self.entries));
        block.replace('\n', line_ending) + body
    }
}

/// Returns the offset of the text after the front matter and the byte order mark.
pub(super) fn body_start(file: &str) -> usize {
    match locate(file) {
        Some((_, end)) => end,
        None => file.len() - text::without_bom(file).len(),
    }
}

/// Returns what stands between the delimiters, and the offset after the second.
fn locate(file: &str) -> Option<(Range<usize>, usize)> {
    let mut lines = text::lines_with_offsets(file);
    let (offset, first) = lines.next()?;
    if first.trim_end() != DELIMITER {
        return None;
    }
    let start = offset + first.len();
    let (end, last) = lines.find(|(_, line)| line.trim_end() == DELIMITER)?;

    // Around prose, the two lines are horizontal rules.
    let mut lines = file[start..end].lines().map(str::trim);
    let opening = lines.find(|it| !it.is_empty() && !it.starts_with('#'));
    let has_keys =
        opening.is_none_or(|it| it.starts_with(['{', '"', '\'']) || lenient::has_key(it));
    has_keys.then_some((start..end, end + last.len()))
}

fn scalar(node: &Node) -> Option<&str> {
    match node {
        Node::Plain(text) if matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL") => None,
        Node::Plain(text) | Node::Text(text) => Some(text.trim()),
        Node::List(_) | Node::Map(_) => None,
    }
}

/// Leaves `*.{js,ts}` and `Bash(a, b)` whole.
fn split_at_commas(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |character| {
        match character {
            '{' | '(' => depth += 1,
            '}' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).collect()
}
