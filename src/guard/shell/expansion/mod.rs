//! Word expansion: from a word as it is written to the values that a command gets.
//!
//! `braces` comes first, and makes several words of one. The parser then cuts each word into
//! parts: plain text, quotes, a tilde, `parameters`, and `placeholders` for substitutions. Their
//! values are collected in `Fields`, which splits the unquoted ones at blanks. Globs stay as they
//! are.

mod braces;
mod fields;
mod operands;
mod parameters;
mod patterns;
mod placeholders;

use brush_parser::ParserOptions;
use brush_parser::word::{self, TildeExpr, WordPiece};

use self::fields::{Fields, Quoting};
use super::Shell;
use super::state::State;
use crate::guard::partial_text::Text;

/// A word without any of these is its own value.
const SPECIAL_CHARACTERS: [char; 5] = ['$', '\'', '"', '\\', '~'];
/// What a field costs from the budget besides its text, for its place in a list.
const FIELD_COST: usize = 128;

impl Shell<'_, '_> {
    /// Expands an argument of a command, which may give any number of values.
    pub(super) fn expand_to_fields(&mut self, word: &str, state: &mut State) -> Vec<Text> {
        let mut fields = Fields::splitting();
        for word in braces::expand(word) {
            self.expand_word(&word, Quoting::Unquoted, &mut fields, state);
            fields.end_field();
        }
        fields.into_list()
    }

    /// Expands a word that is not split, such as the value of an assignment.
    pub(super) fn expand_to_text(&mut self, word: &str, state: &mut State) -> Text {
        let mut fields = Fields::joining();
        self.expand_word(word, Quoting::Unquoted, &mut fields, state);
        fields.into_text()
    }

    /// Runs the substitutions in a word whose value is not needed.
    pub(super) fn run_substitutions(&mut self, word: &str, state: &mut State) {
        if word.contains("$(") {
            self.expand_to_text(word, state);
        }
    }

    fn expand_word(
        &mut self,
        word: &str,
        quoting: Quoting,
        fields: &mut Fields,
        state: &mut State,
    ) {
        if !word.contains(SPECIAL_CHARACTERS) {
            fields.push_literal(Text::from_source(word));
            return;
        }

        let Ok(parts) = word::parse(word, &ParserOptions::default()) else {
            fields.push_literal(Text::unknown());
            return;
        };
        for part in &parts {
            self.expand_part(&part.piece, quoting, fields, state);
        }
    }

    fn expand_part(
        &mut self,
        part: &WordPiece,
        quoting: Quoting,
        fields: &mut Fields,
        state: &mut State,
    ) {
        match part {
            WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => {
                fields.push_literal(Text::from_source(text));
            }
            WordPiece::AnsiCQuotedText(text) => {
                fields.push_literal(Text::from_source(text).unescape());
            }
            WordPiece::EscapeSequence(escape) => {
                let escaped = escape.strip_prefix('\\').unwrap_or(escape);
                fields.push_literal(Text::from_source(escaped));
            }
            WordPiece::DoubleQuotedSequence(parts)
            | WordPiece::GettextDoubleQuotedSequence(parts) => {
                // `""` is an empty field, while `"$@"` may be no field at all.
                if parts.is_empty() {
                    fields.push_literal(Text::default());
                }
                for part in parts {
                    self.expand_part(&part.piece, Quoting::Quoted, fields, state);
                }
            }
            WordPiece::TildeExpansion(tilde) => {
                fields.push_literal(self.expand_tilde(tilde, state));
            }
            WordPiece::ParameterExpansion(expression) => {
                self.run_unused_operands(expression, state);
                let values = self.expand_parameter(expression, state);
                self.push_values(&values, quoting, fields);
            }
            WordPiece::CommandSubstitution(placeholder) => {
                let value = self.expand_placeholder(placeholder, state);
                self.push_values(&[value], quoting, fields);
            }
            // `syntax` has made placeholders of these.
            WordPiece::BackquotedCommandSubstitution(_) => {
                self.push_values(&[Text::unknown()], quoting, fields);
            }
            WordPiece::ArithmeticExpression(expression) => {
                self.run_substitutions(&expression.value, state);
                self.push_values(&[Text::unknown_name()], quoting, fields);
            }
        }
    }

    /// Adds the values of an expansion if the budget allows, since `a=$a$a` doubles without end.
    fn push_values(&mut self, values: &[Text], quoting: Quoting, fields: &mut Fields) {
        let mut cost = 0;
        for value in values {
            cost += value.size() + FIELD_COST * fields.count_in(value, quoting);
        }

        if self.trace.spend(cost) {
            fields.push_values(values, quoting);
        }
    }

    fn expand_tilde(&self, tilde: &TildeExpr, state: &State) -> Text {
        let home = state.process.home(self.trace.machine);
        match tilde {
            TildeExpr::Home => home,
            TildeExpr::WorkingDir => state.process.cwd.clone(),
            TildeExpr::UserHome(user) if home.after_last('/') == Text::from_source(user) => home,
            _ => Text::unknown(),
        }
    }
}
