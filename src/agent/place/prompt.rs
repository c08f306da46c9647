//! What skills, subagents and commands have in common: Markdown with front matter.

use std::borrow::Cow;

use crate::base::text;
use crate::pack::{Document, FrontMatter};
use crate::reconcile::edit::content::Content;
use crate::reconcile::edit::json::Value;

/// Returns `content` after a change to its text. If that changes nothing, the two share their hash.
pub fn edited(content: &Content, change: impl FnOnce(&str) -> Cow<str>) -> Content {
    match content.as_text().map(change) {
        Some(Cow::Owned(text)) if text.as_bytes() != content.bytes() => text.into(),
        _ => content.clone(),
    }
}

/// Returns the front matter as it is written, for a look that costs less than parsing it.
pub fn head(document: &Document) -> &str {
    &document.text()[..document.body_start]
}

/// Returns the description, or else the first line of the text, as Claude Code does.
pub fn description(front_matter: &FrontMatter, body: &str, name: &str) -> String {
    const MAX_BYTES: usize = 200;
    let given = front_matter.string("description");
    given.filter(|it| !it.is_empty()).unwrap_or_else(|| {
        let lines = body.lines().map(|it| it.trim_start_matches(['#', '-']));
        let mut lines = lines.map(|it| text::one_line(it, MAX_BYTES));
        let first = lines.find(|it| !it.is_empty());
        first.unwrap_or_else(|| name.to_owned())
    })
}

/// Returns a file with these keys as its front matter, and then `body`.
pub fn with_keys<'k>(keys: impl IntoIterator<Item = (&'k str, Value)>, body: &str) -> Content {
    let keys: Vec<_> = keys.into_iter().map(|(key, it)| (key, Some(it))).collect();
    let body = text::normalised(body);
    Document::new(format!("---\n---\n{body}").into()).with_front_matter(&keys)
}

pub fn strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let values = texts.into_iter().map(|it| Value::string(it.as_ref()));
    Value::Array(values.collect())
}

/// Whether the text has a command whose output Claude Code puts in before the model reads it.
pub fn has_inline_commands(body: &str) -> bool {
    let starts_word = |(start, _)| {
        body[..start]
            .chars()
            .next_back()
            .is_none_or(char::is_whitespace)
    };
    body.contains("```!") || body.contains("!`") && body.match_indices("!`").any(starts_word)
}

pub const INLINE_COMMANDS_LOST: &str =
    "the commands marked with `!` do not run before the model reads the text";

/// Says that the client does not act on these keys, if there are any.
pub fn lost_keys<'k>(keys: impl IntoIterator<Item = &'k str>) -> Option<String> {
    let keys = quoted(keys)?;
    Some(format!("these settings do not reach this client: {keys}"))
}

/// Lists the names, each in backticks, if there are any.
pub fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let quote = |name: &str| format!("`{}`", text::printable(name));
    let names: Vec<String> = names.into_iter().map(|it| quote(it.as_ref())).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
