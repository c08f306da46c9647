//! Scanning what starts with `$` or a backquote, and process substitutions.
//!
//! Code within a word is always lifted, since the parser finds its end by counting parentheses.
//! `${…}` and arithmetic are left to the parser, but only one level of them: each further level of
//! `${a[${…}]}` would take it twenty times as long.

use super::pieces::{Enclosure, Piece};
use super::scanner::{Scanner, Until, is_name_character};
use crate::guard::Limit;
use crate::guard::partial_text::Text;
use crate::guard::strings::split_unescaped;

impl<'a> Scanner<'a> {
    /// Scans what starts with `$` or a backquote.
    pub fn expansion(&mut self, enclosure: Enclosure) -> Result<(), Limit> {
        self.nested(|scanner| match scanner.rest().as_bytes() {
            [b'`', ..] => scanner.backquoted(enclosure),
            [b'$', b'(', ..] => scanner.arithmetic_or_command_substitution(),
            [b'$', b'{', ..] => scanner.braced_parameter(enclosure),
            [b'$', b'[', ..] => {
                scanner.copy(1);
                scanner.escaped_group('[', ']')
            }
            [b'$', b'\'', ..] if enclosure == Enclosure::None => scanner.ansi_c_quoted(),
            _ => {
                scanner.bare_parameter();
                Ok(())
            }
        })
    }

    /// As `expansion`, within `${…}` or arithmetic. What could nest further is lifted.
    pub fn inner_expansion(&mut self, enclosure: Enclosure) -> Result<(), Limit> {
        let start = self.mark();
        self.expansion(enclosure)?;

        let flat = self.flat_since(start);
        if flat.starts_with("${") || flat.starts_with("$((") || flat.starts_with("$[") {
            let word = self.take_flat_since(start);
            self.lift(Piece::Word(word.into()));
        }
        Ok(())
    }

    /// Scans `$name`, `$1` or `$?`, or a `$` that stands for itself.
    fn bare_parameter(&mut self) {
        match self.rest().as_bytes() {
            // The parser would take the second `$` of `$$(` for the start of a substitution.
            [_, b'$', ..] => {
                self.skip(2);
                self.lift(Piece::Literal(Text::unknown_name()));
            }
            // Together with the placeholder that follows, this `$` would spell `$$`.
            [_, b'`', ..] => self.escape_next(),
            [_, b'#' | b'?' | b'!' | b'@' | b'*' | b'-' | b'0'..=b'9', ..] => self.copy(2),
            _ => {
                self.copy(1);
                let name = self.skip_while(is_name_character);
                self.flat.push_str(name);
            }
        }
    }

    fn braced_parameter(&mut self, enclosure: Enclosure) -> Result<(), Limit> {
        let start = self.mark();
        self.copy(2);

        let is_quoted = enclosure != Enclosure::None;
        loop {
            match self.peek().ok_or(Limit::Syntax)? {
                '}' => break,
                '$' | '`' => self.inner_expansion(enclosure)?,
                '"' => self.double_quoted_operand()?,
                '\'' if is_quoted => self.apostrophe_in_quoted_operand(enclosure)?,
                _ if !is_quoted && self.is_at_process_substitution() => {
                    self.process_substitution()?;
                }
                // The parser would see a heredoc in `${a:-<<b}`.
                '<' => self.escape_next(),
                _ => self.quoted_or_plain()?,
            }
        }
        self.copy(1);
        self.zsh_parameter(start);

        // After an open subscript, the parser reads on past the `}`, and backtracks without end.
        let flat = self.flat_since(start);
        if flat.matches('[').count() != flat.matches(']').count() {
            let word = self.take_flat_since(start).replace(['[', ']'], "");
            self.lift(Piece::Unreadable(word.into()));
        }
        Ok(())
    }

    /// Quotes hide no nesting from the parser, so those with a `${…}` in them are lifted too.
    pub fn double_quoted_operand(&mut self) -> Result<(), Limit> {
        let start = self.mark();
        self.quoted_or_plain()?;

        if self.flat_since(start).contains("${") {
            let word = self.take_flat_since(start);
            self.lift_quoted(Piece::Word(word.into()));
        }
        Ok(())
    }

    /// In `"${a:-'$(b)}'}"`, the single quotes hide the `}`, but `b` still runs.
    fn apostrophe_in_quoted_operand(&mut self, enclosure: Enclosure) -> Result<(), Limit> {
        match self.rest()[1..].split_once('\'') {
            Some((content, _)) if content.contains("$(") || content.contains('`') => {
                let quoted = self.skip(content.len() + "''".len());
                self.lift(Piece::Interpolated(quoted.into(), enclosure));
            }
            Some(_) => self.quoted_or_plain()?,
            None => self.escape_next(),
        }
        Ok(())
    }

    fn arithmetic_or_command_substitution(&mut self) -> Result<(), Limit> {
        let start = self.mark();
        self.copy(1);
        if self.arithmetic()? {
            return Ok(());
        }

        self.rewind(start);
        let code = self.substituted_code()?;
        self.lift(Piece::Command(code.into()));
        Ok(())
    }

    /// Scans `((…))` if that comes next, and says whether it did. As in bash, only the end tells
    /// it from two subshells, as in `((a) | b)`.
    pub fn arithmetic(&mut self) -> Result<bool, Limit> {
        if !self.rest().starts_with("((") {
            return Ok(false);
        }

        let start = self.mark();
        self.copy(1);
        match self.escaped_group('(', ')') {
            Ok(()) if self.peek() == Some(')') => {
                self.copy(1);
                Ok(true)
            }
            Ok(()) | Err(Limit::Syntax) => {
                self.rewind(start);
                Ok(false)
            }
            Err(limit) => Err(limit),
        }
    }

    pub fn is_at_process_substitution(&self) -> bool {
        self.rest().starts_with("<(") || self.rest().starts_with(">(")
    }

    /// The parser knows these only as arguments and targets, and not in `a=<(b)`.
    pub fn process_substitution(&mut self) -> Result<(), Limit> {
        self.nested(|scanner| {
            let code = scanner.substituted_code()?;
            scanner.lift_quoted(Piece::Process(code.into()));
            Ok(())
        })
    }

    /// Reads `$(…)`, `<(…)` or `>(…)`, and returns the code in it. That is scanned here only to
    /// find its end.
    fn substituted_code(&mut self) -> Result<&'a str, Limit> {
        self.skip("$(".len());
        let start = self.mark();
        self.commands(Until::ClosingParenthesis)?;

        let code = self.source_since(start);
        self.discard_since(start);
        self.skip(")".len());
        Ok(code)
    }

    /// Between backquotes, one level of backslashes is removed before the code is parsed.
    fn backquoted(&mut self, enclosure: Enclosure) -> Result<(), Limit> {
        let (content, _) = split_unescaped(&self.rest()[1..], '`').ok_or(Limit::Syntax)?;
        self.skip(content.len() + "``".len());

        let mut code = String::with_capacity(content.len());
        let mut characters = content.chars().peekable();
        while let Some(character) = characters.next() {
            if character == '\\'
                && let Some(escaped) = characters.next_if(|next| enclosure.can_escape(*next))
            {
                code.push(escaped);
            } else {
                code.push(character);
            }
        }
        self.lift(Piece::Command(code.into()));
        Ok(())
    }
}
