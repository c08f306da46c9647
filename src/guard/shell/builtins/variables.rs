//! The builtins that change variables, positional parameters and options.

use super::getopts;
use crate::guard::partial_text::Text;
use crate::guard::shell::Shell;
use crate::guard::shell::state::State;

impl Shell<'_, '_> {
    pub(super) fn local(&mut self, names: &[Text]) {
        let Some(frame) = self.call_stack.last_mut() else {
            return;
        };

        for name in names.iter().filter_map(Text::known) {
            frame.locals.push(name.to_owned());
        }
    }
}

pub fn unset(names: &[Text], state: &mut State) {
    for name in names.iter().filter_map(Text::known) {
        state.set_list(name, Vec::new());
    }
}

pub fn shift(operands: &[Text], state: &mut State) {
    let count = match (operands.first(), getopts::next_argument(state)) {
        // Arithmetic is not worked out, but after `getopts` it is `$((OPTIND - 1))`.
        (Some(count), Some(next)) if !count.is_known() => next.saturating_sub(1),
        (Some(count), _) => count.parse().unwrap_or(1),
        (None, _) => 1,
    };
    state.arguments = state.arguments.get(count..).unwrap_or_default().into();
}

/// `let`. The arithmetic is not worked out, so the variable of `i+=2` is just some number.
pub fn assign_numbers(expressions: &[Text], state: &mut State) {
    for expression in expressions {
        let name = expression.before(['=', '+', '-']);
        state.set_if_known(&name, Text::unknown_name());
    }
}

/// Of the options, only `-e` is followed. The words after them become `$1`, `$2` and so on.
pub fn set(arguments: &[Text], state: &mut State) {
    let mut previous = &Text::default();
    for (index, word) in arguments.iter().enumerate() {
        if word == "--" {
            state.arguments = arguments[index + 1..].into();
            return;
        }

        if word.starts_with(['-', '+']) {
            if word.contains('e') {
                state.exits_on_error = word.starts_with('-');
            }
        } else if previous.ends_with('o') {
            // The word is the long name of an option, as in `-o pipefail`.
            if word == "errexit" {
                state.exits_on_error = previous.starts_with('-');
            }
        } else {
            state.arguments = arguments[index..].into();
            return;
        }
        previous = word;
    }
}
