//! The comments of a JSON file, for the clients that accept them. They are never workban's.

use std::ops::Range;

use jsonc_parser::tokens::{Token, TokenAndRange};

/// The syntax that a client accepts in a JSON file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Strict,
    /// Strict JSON, with `//` and `/* */` comments wherever white space may stand.
    WithComments,
}

pub struct Comment {
    pub span: Range<usize>,
    /// Whether it starts with `//`, so that it would swallow whatever is put on its line.
    pub ends_line: bool,
}

/// Picks the comments out of a file's tokens.
pub fn among(tokens: &[TokenAndRange]) -> Vec<Comment> {
    let mut comments = Vec::new();
    for token in tokens {
        let ends_line = match token.token {
            Token::CommentLine(_) => true,
            Token::CommentBlock(_) => false,
            _ => continue,
        };
        comments.push(Comment {
            span: token.range.start..token.range.end,
            ends_line,
        });
    }
    comments
}

/// Returns `source` with spaces in place of its comments. Every offset and line stays the same.
pub fn blanked(source: &str, comments: &[Comment]) -> Vec<u8> {
    let mut bytes = source.as_bytes().to_vec();
    for comment in comments {
        for byte in &mut bytes[comment.span.clone()] {
            if *byte != b'\n' {
                *byte = b' ';
            }
        }
    }
    bytes
}
