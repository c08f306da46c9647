//! Parameter expansion: `$name` and `${name…}`. The result is a list, since `$@` and arrays are.

use brush_parser::word::{Parameter, ParameterExpr as Expr, ParameterTestType, SpecialParameter};

use super::patterns::{self, Removal};
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::shell::Shell;
use crate::guard::shell::state::State;
use crate::guard::strings::listed;

/// Variables that a shell has in any case, and whose values have no slash.
const NAME_VARIABLES: &str = "\
    RANDOM SRANDOM UID EUID PPID BASHPID SECONDS EPOCHSECONDS LINENO USER HOSTNAME OSTYPE \
    BASH_VERSION BASH_VERSINFO PIPESTATUS";
/// How many groups of a regular expression's match are taken to exist.
const MATCH_GROUPS: usize = 10;

impl Shell<'_, '_> {
    pub(super) fn expand_parameter(&mut self, expression: &Expr, state: &mut State) -> Vec<Text> {
        match expression {
            // `$a`, `${a:?message}`, `${a^}` and `${a,}`
            Expr::Parameter {
                parameter,
                indirect: false,
            }
            | Expr::IndicateErrorIfNullOrUnset {
                parameter,
                indirect: false,
                ..
            }
            | Expr::UppercaseFirstChar { parameter, .. }
            | Expr::LowercaseFirstChar { parameter, .. } => {
                self.map_values(parameter, state, Text::clone)
            }
            // `${a^^}` and `${a,,}`
            Expr::UppercasePattern { parameter, .. } => {
                self.map_values(parameter, state, Text::to_uppercase)
            }
            Expr::LowercasePattern { parameter, .. } => {
                self.map_values(parameter, state, Text::to_lowercase)
            }
            // `${a:-default}` and `${a:=default}`
            Expr::UseDefaultValues {
                parameter,
                test_type,
                default_value,
                ..
            }
            | Expr::AssignDefaultValues {
                parameter,
                test_type,
                default_value,
                ..
            } => {
                if let Some(values) = self.values_if_set(parameter, test_type, state) {
                    return values;
                }

                let default = self.expand_operand(default_value.as_deref(), state);
                if matches!(expression, Expr::AssignDefaultValues { .. })
                    && let Parameter::Named(name) = parameter
                {
                    state.set(name, &default);
                }
                vec![default]
            }
            // `${a:+alternative}`
            Expr::UseAlternativeValue {
                parameter,
                test_type,
                alternative_value,
                ..
            } => match self.values_if_set(parameter, test_type, state) {
                Some(_) => vec![self.expand_operand(alternative_value.as_deref(), state)],
                None => vec![Text::default()],
            },
            Expr::RemoveSmallestPrefixPattern {
                parameter, pattern, ..
            } => self.remove_match(
                parameter,
                pattern.as_deref(),
                Removal::ShortestPrefix,
                state,
            ),
            Expr::RemoveLargestPrefixPattern {
                parameter, pattern, ..
            } => self.remove_match(parameter, pattern.as_deref(), Removal::LongestPrefix, state),
            Expr::RemoveSmallestSuffixPattern {
                parameter, pattern, ..
            } => self.remove_match(
                parameter,
                pattern.as_deref(),
                Removal::ShortestSuffix,
                state,
            ),
            Expr::RemoveLargestSuffixPattern {
                parameter, pattern, ..
            } => self.remove_match(parameter, pattern.as_deref(), Removal::LongestSuffix, state),
            // `${a/old/new}`
            Expr::ReplaceSubstring {
                parameter,
                pattern,
                replacement,
                match_kind,
                ..
            } => {
                let old = self.expand_to_text(pattern, state);
                let new = self.expand_operand(replacement.as_deref(), state);
                self.map_values(parameter, state, |value| {
                    patterns::replace(value, &old, &new, match_kind)
                })
            }
            // `${a:offset:length}`
            Expr::Substring {
                parameter, offset, ..
            } => self.slice(parameter, &offset.value, state),
            // `${#a}`
            Expr::ParameterLength { .. } => vec![Text::unknown_name()],
            _ => vec![Text::unknown()],
        }
    }

    /// Expands the word after an operator, which may be missing.
    fn expand_operand(&mut self, word: Option<&str>, state: &mut State) -> Text {
        self.expand_to_text(word.unwrap_or_default(), state)
    }

    fn remove_match(
        &mut self,
        parameter: &Parameter,
        pattern: Option<&str>,
        removal: Removal,
        state: &mut State,
    ) -> Vec<Text> {
        let pattern = self.expand_operand(pattern, state);
        self.map_values(parameter, state, |value| {
            patterns::remove(value, &pattern, removal)
        })
    }

    /// `${@:2}` is followed. Of any other slice, it is only known whether it may have a slash.
    fn slice(&self, parameter: &Parameter, offset: &str, state: &State) -> Vec<Text> {
        if let Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) = parameter {
            let first: usize = offset.trim().parse().unwrap_or(1);
            let rest = state.arguments.get(first.saturating_sub(1)..);
            return rest.unwrap_or_default().to_vec();
        }

        self.map_values(parameter, state, |value| {
            if value.contains('/') || value.contains(Unknown::Any) {
                Text::unknown()
            } else {
                Text::unknown_name()
            }
        })
    }

    /// Applies `edit` to each value. A variable that nothing sets has one unknown value.
    fn map_values(
        &self,
        parameter: &Parameter,
        state: &State,
        edit: impl Fn(&Text) -> Text,
    ) -> Vec<Text> {
        match self.values(parameter, state) {
            Some(values) => values.iter().map(edit).collect(),
            None if self.takes_unset_as_empty => vec![edit(&Text::default())],
            None => vec![edit(&Text::unknown())],
        }
    }

    /// The values, if `test` counts the parameter as set. With a colon, an empty one is not.
    pub(super) fn values_if_set(
        &self,
        parameter: &Parameter,
        test: &ParameterTestType,
        state: &State,
    ) -> Option<Vec<Text>> {
        let values = self.values(parameter, state)?;
        let empty_is_set =
            matches!(test, ParameterTestType::Unset) && matches!(parameter, Parameter::Named(_));
        if !empty_is_set && values.iter().all(Text::is_empty) {
            return None;
        }
        Some(values)
    }

    /// `None` for a variable that nothing sets.
    pub(super) fn values(&self, parameter: &Parameter, state: &State) -> Option<Vec<Text>> {
        let values = match parameter {
            Parameter::Named(name) => element(&self.variable(name, state)?, 0),
            Parameter::NamedWithAllIndices { name, .. } => self.variable(name, state)?,
            Parameter::NamedWithIndex { name, index } => {
                let elements = self.variable(name, state)?;
                match index.parse() {
                    Ok(index) => element(&elements, index),
                    Err(_) => any_element(elements),
                }
            }
            Parameter::Positional(0) | Parameter::Special(SpecialParameter::ShellName) => {
                self.variable("0", state)?
            }
            Parameter::Positional(number) => element(&state.arguments, *number as usize - 1),
            Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) => {
                state.arguments.to_vec()
            }
            Parameter::Special(SpecialParameter::PositionalParameterCount)
                if self.trace.is_following() =>
            {
                vec![state.argument_count()]
            }
            // `$$`, `$?`, `$#` and the like.
            Parameter::Special(_) => vec![Text::unknown_name()],
        };
        Some(values)
    }

    /// The elements of a variable, or `None` if neither the command nor the environment sets it.
    pub(in crate::guard::shell) fn variable(&self, name: &str, state: &State) -> Option<Vec<Text>> {
        if name == "PWD" {
            return Some(vec![state.process.cwd.clone()]);
        }
        if let Some(values) = state.process.variables.get(name) {
            return Some(values.to_vec());
        }

        // The hook's environment has these too, but they belong to another shell.
        if name == "OLDPWD" || name == "_" {
            return None;
        }
        if name == "BASH_REMATCH" {
            return Some(vec![Text::unknown(); MATCH_GROUPS]);
        }
        match state.process.variable(name, self.trace.machine) {
            Some(value) => Some(vec![value]),
            None if listed(NAME_VARIABLES, name) => Some(vec![Text::unknown_name()]),
            None => None,
        }
    }
}

/// A list of just the element at `index`, which is empty text if there is none.
fn element(elements: &[Text], index: usize) -> Vec<Text> {
    vec![elements.get(index).cloned().unwrap_or_default()]
}

/// A list of just what all elements have in common, for an index that is not known.
fn any_element(elements: Vec<Text>) -> Vec<Text> {
    match elements.into_iter().reduce(|one, other| one.or(&other)) {
        Some(common) => vec![common],
        None => Vec::new(),
    }
}
