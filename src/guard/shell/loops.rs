//! `for`, `while` and `until`.
//!
//! A loop over known words or known input is followed pass by pass. Any other is followed twice,
//! since the second pass shows the effect of what the first left behind, such as a `cd ..`.

use brush_parser::ast;

use super::Shell;
use super::builtins::getopts::{LETTERS_LEFT, NEXT_ARGUMENT};
use super::compound::EnterOn;
use super::outcome::{Outcome, Status, merge, replace_status};
use super::state::State;
use super::syntax::is_name_character;
use crate::guard::partial_text::Text;

/// How often a loop is followed if it is unknown how often it runs.
const UNKNOWN_LOOP_PASSES: usize = 2;
/// How many lines of known input a `while read` loop is followed for.
const MAX_PASSES: usize = 64;

impl Shell<'_, '_> {
    pub(super) fn run_for(
        &mut self,
        clause: &ast::ForClauseCommand,
        mut state: State,
    ) -> Vec<Outcome> {
        let mut values = Vec::new();
        match &clause.values {
            Some(words) => {
                for word in words {
                    values.extend(self.expand_to_fields(&word.value, &mut state));
                }
            }
            None => values.extend_from_slice(&state.arguments),
        }

        self.run_for_values(&clause.variable_name, values, &clause.body.list, state)
    }

    /// `for ((i = 0; …))` is followed as a loop of `i` over unknown numbers.
    pub(super) fn run_arithmetic_for(
        &mut self,
        clause: &ast::ArithmeticForClauseCommand,
        mut state: State,
    ) -> Vec<Outcome> {
        // `syntax` has put the whole header here, with its blanks escaped.
        let header = clause
            .initializer
            .as_ref()
            .map_or("", |header| &header.value);
        self.run_substitutions(header, &mut state);

        let mut names = header
            .trim_start_matches(['\\', ' ', '\t'])
            .split(|c| !is_name_character(c));
        let counter = names.next().unwrap_or_default();
        self.run_for_values(
            counter,
            vec![Text::unknown_name()],
            &clause.body.list,
            state,
        )
    }

    fn run_for_values(
        &mut self,
        variable: &str,
        mut values: Vec<Text>,
        body: &ast::CompoundList,
        state: State,
    ) -> Vec<Outcome> {
        let stands_for_many = matches!(&values[..], [only] if !only.is_known() || only.is_glob());
        if stands_for_many {
            values = vec![values[0].clone(); UNKNOWN_LOOP_PASSES];
        }

        let mut outcomes = Outcome::only(state, Status::Success);
        for value in values {
            for outcome in &mut outcomes {
                outcome.state.set(variable, &value);
            }

            let before = outcomes.clone();
            outcomes = self.run_loop_body(body, outcomes);
            if outcomes.is_empty() || (stands_for_many && have_same_states(&before, &outcomes)) {
                break;
            }
        }
        end_loop(outcomes)
    }

    pub(super) fn run_while(
        &mut self,
        clause: &ast::WhileOrUntilClauseCommand,
        enter_on: EnterOn,
        state: State,
    ) -> Vec<Outcome> {
        let ast::WhileOrUntilClauseCommand(condition, body, _) = clause;
        let mut looping = Outcome::only(state, Status::Success);
        let mut finished = Vec::new();

        for pass in 1..=MAX_PASSES {
            // The last pass stands for all the lines that are left.
            if pass == MAX_PASSES {
                for outcome in &mut looping {
                    outcome.state.process.stdin = Some(Text::unknown());
                }
            }

            let before = looping.clone();
            let decision = self.decide(condition, enter_on, looping);
            finished.extend(decision.skipping);
            looping = self.run_loop_body(&body.list, decision.entering);

            if has_read_input(&before, &looping)
                || (self.trace.is_following() && has_read_arguments(&before, &looping))
            {
                continue;
            }
            if have_same_states(&before, &looping) {
                break;
            }
            if pass >= UNKNOWN_LOOP_PASSES {
                self.trace.note_may_write_more();
                break;
            }
        }

        finished.extend(looping);
        end_loop(merge(finished))
    }

    /// One pass.
    fn run_loop_body(&mut self, body: &ast::CompoundList, outcomes: Vec<Outcome>) -> Vec<Outcome> {
        let mut outcomes = self.continue_with_list(body, outcomes);
        replace_status(&mut outcomes, Status::Continue, Status::Success);
        merge(outcomes)
    }
}

fn end_loop(mut outcomes: Vec<Outcome>) -> Vec<Outcome> {
    replace_status(&mut outcomes, Status::Break, Status::Success);
    outcomes
}

/// Whether some outcome of a pass has got further in the arguments than all had before it.
fn has_read_arguments(before: &[Outcome], after: &[Outcome]) -> bool {
    let is_at_same_argument = |old: &State, new: &State| {
        let (old_variables, new_variables) = (&old.process.variables, &new.process.variables);
        old.arguments.len() == new.arguments.len()
            && old_variables.get(NEXT_ARGUMENT) == new_variables.get(NEXT_ARGUMENT)
            && old_variables.get(LETTERS_LEFT) == new_variables.get(LETTERS_LEFT)
    };
    after.iter().any(|new| {
        !before
            .iter()
            .any(|old| is_at_same_argument(&old.state, &new.state))
    })
}

fn have_same_states(before: &[Outcome], after: &[Outcome]) -> bool {
    let states_before = before.iter().map(|outcome| &outcome.state);
    let states_after = after.iter().map(|outcome| &outcome.state);
    states_before.eq(states_after)
}

/// Whether some outcome of a pass has other input left than all had before it.
fn has_read_input(before: &[Outcome], after: &[Outcome]) -> bool {
    after.iter().any(|new| {
        let stdin = &new.state.process.stdin;
        before.iter().all(|old| old.state.process.stdin != *stdin)
    })
}
