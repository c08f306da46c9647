//! `read` and `mapfile`, which move input into variables.

use crate::guard::partial_text::Text;
use crate::guard::shell::outcome::{Outcome, Status};
use crate::guard::shell::state::State;

/// The options of `read` that take the next word as their value.
const OPTIONS_WITH_VALUE: [char; 7] = ['d', 'n', 'N', 'p', 't', 'u', 'i'];
const DEFAULT_SEPARATORS: &str = " \t";

/// The variables that `read` fills.
struct Destination {
    /// Never empty.
    names: Vec<Text>,
    /// With `-a`, the first name is an array that takes all the fields.
    is_array: bool,
}

impl Destination {
    fn parse(arguments: &[Text]) -> Self {
        let mut names = Vec::new();
        let mut is_array = false;

        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                names.push(word.clone());
            } else if word.ends_with(OPTIONS_WITH_VALUE) {
                words.next();
            } else if word.ends_with('a') {
                is_array = true;
            }
        }

        if names.is_empty() {
            names.push("REPLY".into());
        }
        Self { names, is_array }
    }

    /// Splits `line` into fields and assigns them. The last name takes the rest of the line.
    fn fill(&self, line: &Text, state: &mut State) {
        let separators = match state.process.variables.get("IFS") {
            Some(values) => Text::join(values, ""),
            None => DEFAULT_SEPARATORS.into(),
        };
        let is_separator = |character: char| separators.contains(character);

        if self.is_array {
            if let Some(name) = self.names[0].known() {
                state.set_list(name, line.trim().split(is_separator).collect());
            }
            return;
        }

        let mut fields = line.trim().splitn(self.names.len(), is_separator);
        for name in &self.names {
            let value = match fields.next() {
                Some(field) => field.trim(),
                None if line.is_known() => Text::default(),
                // An unknown piece of the line may hold more fields.
                None => Text::unknown(),
            };
            state.set_if_known(name, value);
        }
    }
}

/// Takes one line from the input, and fails at its end.
pub fn read(arguments: &[Text], mut state: State) -> Vec<Outcome> {
    let destination = Destination::parse(arguments);

    let Some(input) = state.process.stdin.clone() else {
        for name in &destination.names {
            state.set_if_known(name, Text::unknown());
        }
        return Outcome::only(state, Status::Either);
    };
    if input.is_empty() {
        return Outcome::only(state, Status::Failure);
    }

    // A NUL ends a line too, for `find -print0 | while read -d ''`.
    let (line, rest) = match input.split_once(['\n', '\0']) {
        Some(parts) => parts,
        None => (input, Text::default()),
    };
    state.process.stdin = Some(rest);
    destination.fill(&line, &mut state);
    Outcome::only(state, Status::Success)
}

/// Takes all lines from the input into an array.
pub fn mapfile(operands: &[Text], state: &mut State) {
    let input = state.process.stdin.take().unwrap_or_else(Text::unknown);
    let name = match operands.last() {
        Some(name) => name.known(),
        None => Some("MAPFILE"),
    };

    if let Some(name) = name {
        state.set_list(name, input.lines().collect());
    }
}
