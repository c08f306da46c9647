//! The substitutions within `${…}` that may run although `parameters` has no use for their value.

use brush_parser::word::{Parameter, ParameterExpr as Expr};

use crate::guard::partial_text::Text;
use crate::guard::shell::Shell;
use crate::guard::shell::state::State;

impl Shell<'_, '_> {
    pub(super) fn run_unused_operands(&mut self, expression: &Expr, state: &mut State) {
        if let Some(Parameter::NamedWithIndex { index, .. }) = parameter_of(expression) {
            self.run_substitutions(index, state);
        }

        let operand = match expression {
            // A variable whose value is unknown counts as set, but it may be empty.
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
            } => match self.values_if_set(parameter, test_type, state) {
                Some(values) if !values.iter().all(Text::is_known) => default_value,
                _ => return,
            },
            // A variable that the hook lacks counts as unset, but the command may have it.
            Expr::UseAlternativeValue {
                parameter,
                alternative_value,
                ..
            } => match self.values(parameter, state) {
                Some(_) => return,
                None => alternative_value,
            },
            Expr::IndicateErrorIfNullOrUnset { error_message, .. } => error_message,
            Expr::UppercaseFirstChar { pattern, .. }
            | Expr::UppercasePattern { pattern, .. }
            | Expr::LowercaseFirstChar { pattern, .. }
            | Expr::LowercasePattern { pattern, .. } => pattern,
            Expr::Substring { offset, length, .. } => {
                self.run_substitutions(&offset.value, state);
                if let Some(length) = length {
                    self.run_substitutions(&length.value, state);
                }
                return;
            }
            _ => return,
        };

        if let Some(word) = operand {
            self.run_substitutions(word, state);
        }
    }
}

fn parameter_of(expression: &Expr) -> Option<&Parameter> {
    match expression {
        Expr::Parameter { parameter, .. }
        | Expr::UseDefaultValues { parameter, .. }
        | Expr::AssignDefaultValues { parameter, .. }
        | Expr::IndicateErrorIfNullOrUnset { parameter, .. }
        | Expr::UseAlternativeValue { parameter, .. }
        | Expr::ParameterLength { parameter, .. }
        | Expr::RemoveSmallestSuffixPattern { parameter, .. }
        | Expr::RemoveLargestSuffixPattern { parameter, .. }
        | Expr::RemoveSmallestPrefixPattern { parameter, .. }
        | Expr::RemoveLargestPrefixPattern { parameter, .. }
        | Expr::Substring { parameter, .. }
        | Expr::Transform { parameter, .. }
        | Expr::UppercaseFirstChar { parameter, .. }
        | Expr::UppercasePattern { parameter, .. }
        | Expr::LowercaseFirstChar { parameter, .. }
        | Expr::LowercasePattern { parameter, .. }
        | Expr::ReplaceSubstring { parameter, .. } => Some(parameter),
        Expr::VariableNames { .. } | Expr::MemberKeys { .. } => None,
    }
}
