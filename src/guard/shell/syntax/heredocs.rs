//! Heredocs. Each becomes a here-string, and its body a piece.
//!
//! The scanner must find the end of a body in any case, since quotes mean nothing in it. The
//! parser rejects a body that ends with the script or with the `)` of a substitution, and panics
//! if a `$(…)` of several lines stands between `<<E` and the body.

use super::pieces::{Enclosure, Piece};
use super::scanner::{LINE_CONTINUATION, Scanner, Until};
use crate::guard::Limit;
use crate::guard::partial_text::Text;

/// A heredoc whose body starts after the next line break.
pub struct Heredoc {
    /// The number of the piece that takes the body.
    piece: usize,
    delimiter: String,
    /// A delimiter with quotes in it turns the expansions in the body off.
    is_quoted: bool,
    /// `<<-` removes the tabs at the start of each line.
    strips_tabs: bool,
}

impl Scanner<'_> {
    /// Scans `<<WORD`.
    pub fn heredoc_operator(&mut self) -> Result<Heredoc, Limit> {
        self.skip("<<".len());
        let strips_tabs = self.skip_prefix("-");
        self.skip_blanks();

        let start = self.mark();
        self.word()?;
        let word = self.source_since(start).replace(LINE_CONTINUATION, "");
        self.discard_since(start);
        if word.is_empty() {
            return Err(Limit::Syntax);
        }

        let piece = self.pieces.0.len();
        self.flat.push_str("<<< ");
        self.lift_quoted(Piece::Literal(Text::default()));
        Ok(Heredoc {
            piece,
            delimiter: remove_quotes(&word),
            is_quoted: word.contains(['\'', '"', '\\']),
            strips_tabs,
        })
    }

    /// Reads the body and the line that ends it.
    pub fn heredoc_body(&mut self, heredoc: &Heredoc, until: Until) {
        let mut body = String::new();
        let mut is_continued = false;

        for mut line in self.rest().split_inclusive('\n') {
            if heredoc.strips_tabs && !is_continued {
                let tabs = self.skip_while(|next| next == '\t');
                line = &line[tabs.len()..];
            }

            match line.strip_prefix(&heredoc.delimiter) {
                _ if is_continued => {}
                Some("" | "\n") => {
                    self.skip(line.len());
                    break;
                }
                Some(after) if until == Until::ClosingParenthesis && after.starts_with(')') => {
                    self.skip(heredoc.delimiter.len());
                    break;
                }
                _ => {}
            }

            body.push_str(self.skip(line.len()));
            is_continued = !heredoc.is_quoted && ends_with_continuation(line);
        }

        // The here-string adds the last line break again.
        let text = body.strip_suffix('\n').unwrap_or(&body);
        self.pieces.0[heredoc.piece] = if heredoc.is_quoted {
            Piece::Literal(Text::from_source(text))
        } else {
            Piece::Interpolated(text.into(), Enclosure::Heredoc)
        };
    }
}

/// Whether a backslash that is not itself escaped stands before the line break.
fn ends_with_continuation(line: &str) -> bool {
    let content = line.trim_end_matches('\n');
    let backslashes = content.len() - content.trim_end_matches('\\').len();
    backslashes % 2 == 1
}

/// The parser's `unquote_str` would also remove a backslash within quotes.
fn remove_quotes(word: &str) -> String {
    let mut plain = String::new();
    let mut open_quote = None;

    let mut characters = word.chars().peekable();
    while let Some(character) = characters.next() {
        match (open_quote, character) {
            (None, '$') if matches!(characters.peek(), Some('\'' | '"')) => {}
            (None, '\'' | '"') => open_quote = Some(character),
            (None, '\\') => plain.extend(characters.next()),
            (Some('"'), '\\') => {
                let escaped = characters.next_if(|next| Enclosure::DoubleQuotes.can_escape(*next));
                plain.push(escaped.unwrap_or('\\'));
            }
            (Some(quote), _) if quote == character => open_quote = None,
            _ => plain.push(character),
        }
    }
    plain
}
