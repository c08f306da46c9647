//! Edits TOML without touching a byte outside the edit.
//!
//! As with JSON, a file is never serialised anew: each edit finds its offsets in the parsed
//! document and splices the text. No edit loses a comment.
//!
//! - `value` turns TOML into the JSON value that is its meaning, and back.
//! - `lines` edits headers and the keys below them, each of which has lines of its own.
//! - `inline` edits the entries of an inline table.

pub(super) mod inline;
pub(super) mod lines;
pub(super) mod value;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// Each comment in a stretch of TOML that starts and ends between tokens.
pub(super) fn comments(source: &str) -> impl Iterator<Item = &str> {
    let tokens = Source::new(source).lex();
    let comments = tokens.filter(|token| token.kind() == TokenKind::Comment);
    comments.map(|token| &source[token.span().start()..token.span().end()])
}
