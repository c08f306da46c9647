//! Appends an entry to an inline table, or removes one as the exact inverse of that.

use std::ops::Range;

use toml_edit::Key;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::lines::{self, Edit};

/// One key with its value.
struct Entry {
    span: Range<usize>,
    /// The offset after the comma that follows it, if one does.
    comma_end: Option<usize>,
}

/// The entries of the inline table at `table`. A dotted key makes one entry for each value.
fn entries(source: &str, table: Range<usize>) -> Vec<Entry> {
    let inside = table.start + 1..table.end - 1;
    let mut entries: Vec<Entry> = Vec::new();
    let mut depth = 0;
    for token in Source::new(&source[inside.clone()]).lex() {
        let span = inside.start + token.span().start()..inside.start + token.span().end();
        let open = entries.last_mut().filter(|it| it.comma_end.is_none());
        match (token.kind(), open) {
            (
                TokenKind::Whitespace | TokenKind::Newline | TokenKind::Comment | TokenKind::Eof,
                _,
            ) => {}
            (TokenKind::Comma, Some(entry)) if depth == 0 => entry.comma_end = Some(span.end),
            (_, Some(entry)) => entry.span.end = span.end,
            (_, None) => entries.push(Entry {
                span,
                comma_end: None,
            }),
        }
        match token.kind() {
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => depth += 1,
            TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => depth -= 1,
            _ => {}
        }
    }
    entries
}

pub fn append(source: &str, table: Range<usize>, pair: &str) -> String {
    let (offset, text) = match entries(source, table.clone()).last() {
        Some(last) => (last.span.end, format!(", {pair}")),
        None => (table.start + 1, format!(" {pair} ")),
    };
    let span = offset..offset;
    lines::apply(source, vec![Edit { span, text }])
}

/// Removes the first entry whose key is `name`, or starts with it. Returns `None` if there is none.
pub fn remove(source: &str, table: Range<usize>, name: &str) -> Option<String> {
    let entries = entries(source, table);
    let is_named = |entry: &Entry| has_first_key(&source[entry.span.clone()], name);
    let index = entries.iter().position(is_named)?;
    let entry = &entries[index];

    let span = match (entries[..index].last(), entries.get(index + 1)) {
        (Some(previous), _) => previous.span.end..entry.span.end,
        (None, Some(next)) => entry.span.start..next.span.start,
        (None, None) => {
            let (start, end) = (entry.span.start, entry.comma_end.unwrap_or(entry.span.end));
            let is_padded = source[..start].ends_with(' ') && source[end..].starts_with(' ');
            let padding = usize::from(is_padded);
            start - padding..end + padding
        }
    };
    let text = lines::rescued_comments(source, span.clone());
    Some(lines::apply(source, vec![Edit { span, text }]))
}

fn has_first_key(entry: &str, name: &str) -> bool {
    let first = Source::new(entry).lex().next();
    let written = first.map_or("", |token| &entry[..token.span().end()]);
    written.parse::<Key>().is_ok_and(|key| key.get() == name)
}
