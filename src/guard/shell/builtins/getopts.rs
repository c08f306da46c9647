//! `getopts`, by which a followed script learns its mode.

use crate::guard::partial_text::Text;
use crate::guard::shell::outcome::{Outcome, Status};
use crate::guard::shell::state::State;

/// The number of the next argument to read, from 1.
pub const NEXT_ARGUMENT: &str = "OPTIND";
/// The letters that are left of a word such as `-abc`. No script can name this variable.
pub const LETTERS_LEFT: &str = "getopts letters";

/// `getopts LETTERS NAME` puts the next option into `NAME`, and fails after the last.
pub fn getopts(letters: &Text, name: &Text, mut state: State) -> Vec<Outcome> {
    let mut index = next_argument(&state).unwrap_or(1).max(1);
    let mut cluster = match state.process.variables.get(LETTERS_LEFT) {
        Some([cluster]) => cluster.clone(),
        _ => Text::default(),
    };

    if cluster.is_empty() {
        let word = state.arguments.get(index - 1).cloned().unwrap_or_default();
        if !word.is_known() {
            state.set_if_known(name, Text::unknown());
            state.set("OPTARG", Text::unknown());
            return Outcome::only(state, Status::Either);
        }
        if word == "--" {
            index += 1;
        } else if let Some(rest) = word.strip_prefix('-')
            && !rest.is_empty()
        {
            cluster = rest;
            index += 1;
        }
    }

    let Some((letter, mut rest)) = cluster.split_first() else {
        state.set(NEXT_ARGUMENT, index.to_string());
        return Outcome::only(state, Status::Failure);
    };
    if letters.contains(&(&letter + ":")) {
        if rest.is_empty() {
            rest = state.arguments.get(index - 1).cloned().unwrap_or_default();
            index += 1;
        }
        state.set("OPTARG", std::mem::take(&mut rest));
    }

    let is_listed = letters.contains(&letter);
    state.set_if_known(name, if is_listed { letter } else { "?".into() });
    state.set(LETTERS_LEFT, rest);
    state.set(NEXT_ARGUMENT, index.to_string());
    Outcome::only(state, Status::Success)
}

pub fn next_argument(state: &State) -> Option<usize> {
    state.process.variables.get(NEXT_ARGUMENT)?.first()?.parse()
}
