//! One command: its words and assignments, and the function, builtin or program that it calls.

use std::mem;
use std::rc::Rc;

use brush_parser::ast::{self, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item};

use super::outcome::{self, Outcome, Status};
use super::redirects::Streams;
use super::state::State;
use super::{Frame, Shell};
use crate::guard::partial_text::Text;

/// The programs whose exit status is their answer.
const QUESTIONS: &str = "test [ grep egrep fgrep rg cmp diff type hash pgrep";

/// The builtins whose arguments may be assignments, which are not split into fields.
const DECLARATION_BUILTINS: &str = "export local declare typeset readonly";

impl Shell<'_, '_> {
    pub(super) fn run_command(&mut self, command: &ast::Command, state: State) -> Vec<Outcome> {
        if !self.trace.spend(0) {
            return Vec::new();
        }

        match command {
            ast::Command::Simple(simple) => self.run_simple(simple, state),
            ast::Command::Compound(compound, redirects) => {
                self.run_compound(compound, redirects.as_ref(), state)
            }
            ast::Command::ExtendedTest(test, redirects) => {
                self.run_test(&test.expr, redirects.as_ref(), state)
            }
            ast::Command::Function(definition) => {
                let name = Text::from_source(&definition.fname.value);
                let body = Rc::new(definition.body.clone());
                match self.trace.current_step() {
                    Some(step) => self.origins.insert(name.clone(), step.clone()),
                    None => self.origins.remove(&name),
                };
                self.functions.insert(name, body);
                Outcome::only(state, Status::Success)
            }
        }
    }

    /// Runs a command such as `A=1 sort -u list > out`. As in bash, the words are expanded first,
    /// then the redirections, and then the assignments in front.
    fn run_simple(&mut self, command: &ast::SimpleCommand, mut state: State) -> Vec<Outcome> {
        let prefix = command.prefix.as_ref().map_or(&[][..], |prefix| &prefix.0);
        let suffix = command.suffix.as_ref().map_or(&[][..], |suffix| &suffix.0);

        let name = command.word_or_name.as_ref();
        let words = if name.is_some_and(|name| name.value == "[" || name.value == "test") {
            self.with_unset_as_empty(|shell| shell.expand_words(name, suffix, &mut state))
        } else {
            self.expand_words(name, suffix, &mut state)
        };

        let mut streams = Streams::default();
        for item in prefix.iter().chain(suffix) {
            if let Item::IoRedirect(redirect) = item {
                self.open_redirect(redirect, &mut streams, &mut state);
            }
        }

        let saved = state.process.variables.clone();
        let mut assigned = Vec::new();
        for item in prefix {
            if let Item::AssignmentWord(assignment, _) = item {
                self.assign(assignment, &mut state);
                assigned.push(variable_name(assignment).to_owned());
            }
        }

        // Without a command, the assignments last, and `$(< file)` prints the file.
        if words.is_empty() {
            state.print(streams.stdin.unwrap_or_default());
            return Outcome::only(state, Status::LikelySuccess);
        }

        remember_last_argument(&words, &mut state);
        let mut outcomes =
            self.with_streams(streams, state, |shell, state| shell.call(&words, state));
        for outcome in &mut outcomes {
            outcome.state.restore(&assigned, &saved);
        }
        outcomes
    }

    /// The command's name and arguments. In `export A=1`, this assigns, and leaves the word `A`.
    fn expand_words(
        &mut self,
        name: Option<&ast::Word>,
        suffix: &[Item],
        state: &mut State,
    ) -> Vec<Text> {
        let mut words = match name {
            Some(name) => self.expand_to_fields(&name.value, state),
            None => Vec::new(),
        };
        let declares = matches!(words.first(), Some(name) if name.is_one_of(DECLARATION_BUILTINS));

        for item in suffix {
            match item {
                Item::AssignmentWord(assignment, _) if declares => {
                    self.assign(assignment, state);
                    words.push(Text::from_source(variable_name(assignment)));
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    words.extend(self.expand_to_fields(&word.value, state));
                }
                // `syntax` has made words of process substitutions.
                Item::ProcessSubstitution(..) | Item::IoRedirect(_) => {}
            }
        }
        words
    }

    fn assign(&mut self, assignment: &ast::Assignment, state: &mut State) {
        let name = variable_name(assignment);
        let is_element = matches!(assignment.name, AssignmentName::ArrayElementName(..));
        if let AssignmentName::ArrayElementName(_, subscript) = &assignment.name {
            self.run_substitutions(subscript, state);
        }

        let mut values = Vec::new();
        if assignment.append || is_element {
            values = self.variable(name, state).unwrap_or_default();
        }

        match &assignment.value {
            AssignmentValue::Scalar(word) => {
                let text = self.expand_to_text(&word.value, state);
                // Subscripts are not worked out, so `a[i]=x` adds an element.
                if is_element || values.is_empty() {
                    values.push(text);
                } else {
                    values[0].push(text);
                }
            }
            AssignmentValue::Array(elements) => {
                for (subscript, word) in elements {
                    if let Some(subscript) = subscript {
                        self.run_substitutions(&subscript.value, state);
                    }
                    values.extend(self.expand_to_fields(&word.value, state));
                }
            }
        }
        state.set_list(name, values);
    }

    /// Calls what the first of `words` names.
    fn call(&mut self, words: &[Text], state: State) -> Vec<Outcome> {
        let Some(body) = self.functions.get(&words[0]).cloned() else {
            return self.call_builtin_or_program(words, state);
        };

        // A function that the command has got through `source` is the project's code.
        match self.origins.get(&words[0]).cloned() {
            Some(step) if !self.trace.is_following() => self.follow(step, state, |shell, state| {
                shell.call_function(&body, words, state)
            }),
            _ => self.call_function(&body, words, state),
        }
    }

    fn call_function(
        &mut self,
        body: &ast::FunctionBody,
        words: &[Text],
        mut state: State,
    ) -> Vec<Outcome> {
        // Recursion is not followed, since the condition that ends it is seldom known.
        let name = &words[0];
        if self.call_stack.iter().any(|frame| frame.function == *name) {
            self.trace.note_may_write_more();
            return Outcome::only(state, Status::Either);
        }

        let saved_variables = state.process.variables.clone();
        let saved_arguments = mem::replace(&mut state.arguments, words[1..].into());
        self.call_stack.push(Frame {
            function: name.clone(),
            locals: Vec::new(),
        });

        let ast::FunctionBody(command, redirects) = body;
        let mut outcomes = self.run_compound(command, redirects.as_ref(), state);

        let frame = self.call_stack.pop().expect("the frame was pushed above");
        for Outcome { state, .. } in &mut outcomes {
            state.arguments = Rc::clone(&saved_arguments);
            state.restore(&frame.locals, &saved_variables);
        }
        outcome::end_function(&mut outcomes);
        outcomes
    }

    /// Hands the command to `programs`, which reports its writes.
    pub(super) fn call_program(&mut self, words: &[Text], mut state: State) -> Outcome {
        let output = self.trace.run_program(words, &state.process);
        state.print(output);

        if is_question(words) {
            Outcome::new(state, Status::Either)
        } else {
            Outcome::new(state, Status::LikelySuccess)
        }
    }
}

fn variable_name(assignment: &ast::Assignment) -> &str {
    match &assignment.name {
        AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _) => name,
    }
}

/// Sets `$_`, but only for `mkdir x && cd $_`. If every command set it, the states after the two
/// sides of a branch would never be equal, and could not be merged.
fn remember_last_argument(words: &[Text], state: &mut State) {
    match words {
        [name, .., last] if name == "mkdir" => state.set("_", last),
        _ => state.process.variables.forget("_"),
    }
}

/// Whether failure is one of the program's normal answers. `command` must not be empty.
fn is_question(command: &[Text]) -> bool {
    command[0].is_one_of(QUESTIONS) || command.iter().any(|word| word == "--exit-code")
}
