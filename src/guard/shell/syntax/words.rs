//! Scanning one word: its quotes, escapes and bracketed parts.

use super::pieces::{Enclosure, Piece};
use super::scanner::{LINE_CONTINUATION, METACHARACTERS, Scanner, is_name_character};
use crate::guard::Limit;
use crate::guard::partial_text::Text;
use crate::guard::strings::split_unescaped;
use crate::guard::trace::MAX_DEPTH;

/// A longer quoted string is lifted. The parser would read it twice, a character at a time.
const MAX_QUOTED_BYTES: usize = 200;
/// A longer number is lifted. The parser panics if one overflows in `9>a`, `~9` or `{1..9}`.
const MAX_DIGITS: usize = 9;
/// Each of these starts an extended glob if a `(` follows, as in `@(a|b)`.
const GLOB_OPERATORS: [char; 5] = ['@', '!', '+', '*', '?'];

impl Scanner<'_> {
    /// Scans to the end of the word.
    pub fn word(&mut self) -> Result<(), Limit> {
        let start = self.mark();
        while let Some(next) = self.peek() {
            if self.is_at_process_substitution() {
                self.process_substitution()?;
            } else if next == '(' && self.flat_since(start).ends_with(GLOB_OPERATORS) {
                self.pattern_group()?;
            } else if self.zsh_word_part(start)? {
                self.count_token(0)?;
            } else if METACHARACTERS.contains(&next) {
                break;
            } else if matches!(next, '$' | '`') {
                self.expansion(Enclosure::None)?;
            } else {
                self.quoted_or_plain()?;
            }
        }
        Ok(())
    }

    /// Scans the word after `=~`, which may hold `|` and groups.
    pub fn regex(&mut self) -> Result<(), Limit> {
        loop {
            self.word()?;
            match self.peek() {
                Some('(') => self.pattern_group()?,
                Some('|') => self.escape_next(),
                _ => return Ok(()),
            }
        }
    }

    /// Scans the `(…)` of a glob or a regex. The parser would end it at a quoted `)`, so its own
    /// parentheses are escaped too.
    pub fn pattern_group(&mut self) -> Result<(), Limit> {
        self.flat.push('\\');
        self.escaped_group('(', ')')?;
        self.flat.insert(self.flat.len() - ")".len(), '\\');
        Ok(())
    }

    /// Scans a part of a word that is no expansion: a quoted string, an escape or plain text.
    pub fn quoted_or_plain(&mut self) -> Result<(), Limit> {
        match self.peek() {
            Some('\'') => return self.single_quoted(),
            Some('"') => return self.double_quoted(),
            Some('\\') => self.backslash(),
            Some('0'..='9') => self.number(),
            Some(next) if is_name_character(next) => {
                let name = self.skip_while(is_name_character);
                self.flat.push_str(name);
            }
            _ => self.copy(1),
        }
        Ok(())
    }

    fn backslash(&mut self) {
        if self.skip_prefix(LINE_CONTINUATION) {
            return;
        }

        if self.rest() == "\\" {
            // The parser rejects a backslash at the very end.
            self.escape_next();
        } else if self.rest().starts_with("\\$'") {
            // The parser would see `$'…'` here, so something empty goes between the two.
            self.copy(2);
            self.flat.push_str("\"\"");
        } else {
            self.copy(2);
        }
    }

    fn number(&mut self) {
        let digits = self.skip_while(|next| next.is_ascii_digit());
        if digits.len() > MAX_DIGITS {
            self.lift_quoted(Piece::Literal(digits.into()));
        } else {
            self.flat.push_str(digits);
        }
    }

    fn single_quoted(&mut self) -> Result<(), Limit> {
        self.count_token(0)?;
        let (content, _) = self.rest()[1..].split_once('\'').ok_or(Limit::Syntax)?;

        let quoted = self.skip(content.len() + "''".len());
        if content.len() > MAX_QUOTED_BYTES {
            self.lift_quoted(Piece::Literal(Text::from_source(content)));
        } else {
            self.flat.push_str(quoted);
        }
        Ok(())
    }

    /// Scans `$'…'`, in which a backslash can escape the quote.
    pub fn ansi_c_quoted(&mut self) -> Result<(), Limit> {
        let (content, _) = split_unescaped(&self.rest()[2..], '\'').ok_or(Limit::Syntax)?;

        let quoted = self.skip(content.len() + "$''".len());
        if content.len() > MAX_QUOTED_BYTES {
            self.lift_quoted(Piece::Literal(Text::from_source(content).unescape()));
        } else {
            self.flat.push_str(quoted);
        }
        Ok(())
    }

    fn double_quoted(&mut self) -> Result<(), Limit> {
        self.count_token(0)?;
        let start = self.mark();
        self.copy(1);

        loop {
            let special = self.rest().find(['"', '\\', '$', '`']);
            self.copy(special.ok_or(Limit::Syntax)?);
            if self.skip_prefix(LINE_CONTINUATION) {
                continue;
            }
            match self.peek() {
                Some('"') => break,
                Some('\\') => self.copy(2),
                _ => self.expansion(Enclosure::DoubleQuotes)?,
            }
        }
        self.copy(1);

        if self.flat_since(start).len() > MAX_QUOTED_BYTES {
            let quoted = self.source_since(start);
            let content = &quoted[1..quoted.len() - 1];
            self.discard_since(start);
            self.lift_quoted(Piece::Interpolated(content.into(), Enclosure::DoubleQuotes));
        }
        Ok(())
    }

    /// Scans from `open` to the `close` that matches it: arithmetic, a subscript, or a group in a
    /// pattern.
    ///
    /// Bash sees no operators or comments in there, but the parser would, as in `a[1 << 2]=x`. So
    /// they are escaped, which makes the content one word.
    pub fn escaped_group(&mut self, open: char, close: char) -> Result<(), Limit> {
        self.copy(1);

        let mut depth = 0_usize;
        loop {
            let next = self.peek().ok_or(Limit::Syntax)?;
            if next == open {
                depth += 1;
                // Each level may be scanned again as a subshell, so this also bounds the time.
                if depth > MAX_DEPTH {
                    return Err(Limit::Depth);
                }
            } else if next == close && depth > 0 {
                depth -= 1;
            } else if next == close {
                self.copy(1);
                return Ok(());
            }

            if METACHARACTERS.contains(&next) || matches!(next, '#' | '[' | ']') {
                self.escape_next();
            } else if matches!(next, '$' | '`') {
                self.inner_expansion(Enclosure::None)?;
            } else if next == '"' {
                self.double_quoted_operand()?;
            } else {
                self.quoted_or_plain()?;
            }
        }
    }

    /// Copies one character with a backslash before it.
    pub fn escape_next(&mut self) {
        self.flat.push('\\');
        if self.skip_prefix("\n") {
            // An escaped line break would be a line continuation.
            self.flat.push(' ');
        } else {
            self.copy(1);
        }
    }
}
