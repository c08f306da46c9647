//! Decides `[ … ]`, `[[ … ]]` and the patterns of `case` in followed code.
//!
//! A project's script often has one mode that checks and one that writes, so to take both sides of
//! each branch would deny every run of it. An answer of `None` means that it is not known.

use brush_parser::ast::{BinaryPredicate, ExtendedTestExpr};

use super::Shell;
use super::state::State;
use super::syntax::is_name_character;
use crate::guard::host::Entry;
use crate::guard::partial_text::Text;

/// How deep the operators of a test are followed.
const MAX_TEST_DEPTH: usize = 16;
/// Matching backtracks at each `*`, so the answer for a pattern with more is unknown.
const MAX_WILDCARDS: usize = 4;
const MAX_MATCHED_BYTES: usize = 256;

impl Shell<'_, '_> {
    /// Runs `expand`, in which a variable that nothing sets counts as empty. It is a switch that
    /// the user has not turned on, such as the `FIX` of `[ -n "$FIX" ]`.
    pub(super) fn with_unset_as_empty<T>(&mut self, expand: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.takes_unset_as_empty;
        self.takes_unset_as_empty = self.trace.is_following();
        let result = expand(self);
        self.takes_unset_as_empty = before;
        result
    }

    /// The answer of `test` to these `words`.
    pub(super) fn answer_test(&mut self, words: &[Text], state: &State) -> Option<bool> {
        if words.len() > MAX_TEST_DEPTH {
            return None;
        }

        match words {
            [] => Some(false),
            [word] => self.answer_unary("-n", word, state),
            [left, operator, right] if !operator.is_one_of("-a -o") && left != "!" => {
                compare(left, operator.known()?, right)
            }
            [operator, word] if operator != "!" => {
                self.answer_unary(operator.known()?, word, state)
            }
            _ => self.answer_combination(words, state),
        }
    }

    fn answer_combination(&mut self, words: &[Text], state: &State) -> Option<bool> {
        if let Some(index) = words.iter().position(|word| word == "-o") {
            let left = self.answer_test(&words[..index], state);
            return any(left, self.answer_test(&words[index + 1..], state));
        }
        if let Some(index) = words.iter().position(|word| word == "-a") {
            let left = self.answer_test(&words[..index], state);
            return all(left, self.answer_test(&words[index + 1..], state));
        }

        match words {
            [bang, rest @ ..] if bang == "!" => Some(!self.answer_test(rest, state)?),
            _ => None,
        }
    }

    /// The answer of `[[ test ]]`. The substitutions in its words run.
    pub(super) fn answer_extended_test(
        &mut self,
        test: &ExtendedTestExpr,
        depth: usize,
        state: &mut State,
    ) -> Option<bool> {
        if depth > MAX_TEST_DEPTH {
            self.trace.note_opaque();
            return None;
        }

        match test {
            ExtendedTestExpr::And(left, right) => {
                let left = self.answer_extended_test(left, depth + 1, state);
                all(left, self.answer_extended_test(right, depth + 1, state))
            }
            ExtendedTestExpr::Or(left, right) => {
                let left = self.answer_extended_test(left, depth + 1, state);
                any(left, self.answer_extended_test(right, depth + 1, state))
            }
            ExtendedTestExpr::Not(inner) => {
                Some(!self.answer_extended_test(inner, depth + 1, state)?)
            }
            ExtendedTestExpr::Parenthesized(inner) => {
                self.answer_extended_test(inner, depth + 1, state)
            }
            ExtendedTestExpr::UnaryTest(predicate, word) => {
                let word = self.expand_tested(&word.value, state);
                self.answer_unary(&predicate.to_string(), &word, state)
            }
            ExtendedTestExpr::BinaryTest(predicate, left, right) => {
                let left = self.expand_tested(&left.value, state);
                let right = self.expand_tested(&right.value, state);
                match predicate {
                    BinaryPredicate::StringExactlyMatchesPattern => matches_pattern(&left, &right),
                    BinaryPredicate::StringDoesNotExactlyMatchPattern => {
                        Some(!matches_pattern(&left, &right)?)
                    }
                    BinaryPredicate::StringContainsSubstring => {
                        Some(exact(&left)?.contains(exact(&right)?))
                    }
                    _ => compare(&left, &predicate.to_string(), &right),
                }
            }
        }
    }

    pub(super) fn expand_tested(&mut self, word: &str, state: &mut State) -> Text {
        self.with_unset_as_empty(|shell| shell.expand_to_text(word, state))
    }

    fn answer_unary(&mut self, operator: &str, word: &Text, state: &State) -> Option<bool> {
        match operator {
            "-n" => return Some(!exact(word)?.is_empty()),
            "-z" => return Some(exact(word)?.is_empty()),
            _ => {}
        }

        // A missing file may have been made by a program that is not in the table, and one that is
        // there may have been removed by the script.
        let disk = &self.trace.disk;
        let cwd = &state.process.cwd;
        if word.is_empty() || disk.is_removed(&disk.real_path(cwd, word)) {
            return None;
        }
        match (operator, disk.initial_entry(cwd, word)) {
            ("-e" | "-f", Entry::File) | ("-e" | "-d", Entry::Directory) => Some(true),
            _ => None,
        }
    }
}

/// The answer of `(( … ))` that holds one number, or compares two.
pub fn answer_arithmetic(expression: &str, state: &State) -> Option<bool> {
    let expression = expression.replace([' ', '\\', '"'], "");
    for (sign, operator) in [
        ("==", "-eq"),
        ("!=", "-ne"),
        (">=", "-ge"),
        ("<=", "-le"),
        (">", "-gt"),
        ("<", "-lt"),
    ] {
        if let Some((left, right)) = expression.split_once(sign) {
            return compare(&number(left, state), operator, &number(right, state));
        }
    }
    compare(&number(&expression, state), "-ne", &"0".into())
}

/// Makes the variables unknown that arithmetic such as `(( failed++ ))` may have changed.
pub fn forget_counters(expression: &str, state: &mut State) {
    for name in expression.split(|c| !is_name_character(c)) {
        if state.process.variables.get(name).is_some() && name != "0" {
            state.set(name, Text::unknown_name());
        }
    }
}

/// A number, a variable or `$#` in arithmetic.
fn number(term: &str, state: &State) -> Text {
    let name = term.trim_matches(['$', '{', '}']);
    if name == "#" {
        return state.argument_count();
    }
    match state.process.variables.get(name) {
        Some([value]) if !term.starts_with(|c: char| c.is_ascii_digit()) => value.clone(),
        _ => term.into(),
    }
}

/// The text of `word`, unless it has unknown pieces or is a glob that stands for many files.
fn exact(word: &Text) -> Option<&str> {
    if word.is_glob() {
        return None;
    }
    word.known()
}

fn compare(left: &Text, operator: &str, right: &Text) -> Option<bool> {
    match operator {
        "=" | "==" => return Some(exact(left)? == exact(right)?),
        "!=" => return Some(exact(left)? != exact(right)?),
        _ => {}
    }

    let order = left.parse::<i64>()?.cmp(&right.parse()?);
    match operator {
        "-eq" => Some(order.is_eq()),
        "-ne" => Some(order.is_ne()),
        "-lt" => Some(order.is_lt()),
        "-le" => Some(order.is_le()),
        "-gt" => Some(order.is_gt()),
        "-ge" => Some(order.is_ge()),
        _ => None,
    }
}

/// Whether `value` matches the shell's `pattern`.
pub fn matches_pattern(value: &Text, pattern: &Text) -> Option<bool> {
    if pattern == "*" {
        return Some(true);
    }

    let (value, pattern) = (exact(value)?, pattern.known()?);
    let is_extended = pattern.contains('(') || pattern.contains("[:") || pattern.contains("[^");
    let is_costly = pattern.matches('*').count() > MAX_WILDCARDS || value.len() > MAX_MATCHED_BYTES;
    if is_extended || is_costly {
        return None;
    }
    Some(glob::Pattern::new(pattern).ok()?.matches(value))
}

pub fn any(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    match (left, right) {
        (Some(true), _) | (_, Some(true)) => Some(true),
        (Some(false), Some(false)) => Some(false),
        _ => None,
    }
}

fn all(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    match (left, right) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (Some(true), Some(true)) => Some(true),
        _ => None,
    }
}
