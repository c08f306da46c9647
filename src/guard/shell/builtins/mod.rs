//! The builtins that act on the shell itself. Those that only print, such as `echo`, are in
//! `programs`.

mod directories;
pub mod getopts;
mod input;
mod source;
mod variables;

use super::outcome::{Outcome, Status};
use super::state::State;
use super::{Shell, Stdout};
use crate::guard::partial_text::Text;
use crate::guard::printf;

/// A builtin's arguments: the options in front, and the operands after them.
#[derive(Clone, Copy)]
struct Arguments<'a> {
    options: &'a [Text],
    operands: &'a [Text],
}

impl<'a> Arguments<'a> {
    fn split(words: &'a [Text]) -> Self {
        let count = words
            .iter()
            .take_while(|word| word.starts_with('-') && *word != "-")
            .count();
        let (options, operands) = words.split_at(count);
        Self { options, operands }
    }

    fn has_option(self, letter: char) -> bool {
        self.options.iter().any(|option| option.contains(letter))
    }
}

impl Shell<'_, '_> {
    pub(super) fn call_builtin_or_program(
        &mut self,
        words: &[Text],
        mut state: State,
    ) -> Vec<Outcome> {
        let Some((name, rest)) = words.split_first() else {
            return Outcome::only(state, Status::Success);
        };
        let arguments = Arguments::split(rest);
        let operands = arguments.operands;
        let is_following = self.trace.is_following();

        match name.known().unwrap_or_default() {
            // These decide how the command ends.
            "false" => return Outcome::only(state, Status::Failure),
            "exit" => return Outcome::only(state, Status::Exit),
            "return" => {
                let code = rest.first().and_then(Text::parse::<u8>);
                let answer = code.filter(|_| is_following).map(|code| code == 0);
                return Outcome::only(state, Status::Return(answer));
            }
            // In the command's own code no test is decided, so the later passes are checked too.
            "break" if is_following => return Outcome::only(state, Status::Break),
            "break" | "continue" => return Outcome::only(state, Status::Continue),
            "[" | "test" if is_following => {
                let words = rest.strip_suffix(&["]".into()]).unwrap_or(rest);
                let answer = self.answer_test(words, &state);
                return Outcome::only(state, Status::of_answer(answer));
            }
            "getopts" if is_following && rest.len() == 2 => {
                return getopts::getopts(&rest[0], &rest[1], state);
            }
            "cd" => return self.cd(operands.first(), state),
            "pushd" => return self.pushd(operands.first(), state),
            "popd" => return self.popd(state),
            "read" => return input::read(rest, state),
            "eval" => return self.run_source(&Text::join(operands, " "), state),
            "source" | "." => return self.source(operands, state),
            "exec" => return self.exec(arguments, state),
            "command" if arguments.has_option('v') || arguments.has_option('V') => {
                return look_up_commands(operands, state);
            }
            "command" | "builtin" => {
                return self.nested(|shell| shell.call_builtin_or_program(operands, state));
            }

            // These always succeed. `export` and the like assigned when their words were expanded.
            ":" | "true" | "alias" | "wait" | "shopt" | "export" | "declare" | "typeset"
            | "readonly" => {}
            "local" => self.local(operands),
            "unset" => variables::unset(operands, &mut state),
            "shift" => variables::shift(operands, &mut state),
            "set" => variables::set(rest, &mut state),
            "let" => variables::assign_numbers(operands, &mut state),
            "mapfile" | "readarray" => input::mapfile(operands, &mut state),
            "printf" if arguments.has_option('v') && !operands.is_empty() => {
                state.set_if_known(&operands[0], printf::formatted(&operands[1..]));
            }
            "trap" => self.trap(operands, &mut state),

            _ => return vec![self.call_program(words, state)],
        }
        Outcome::only(state, Status::Success)
    }

    fn exec(&mut self, arguments: Arguments, state: State) -> Vec<Outcome> {
        let mut command = arguments.operands;
        // `-a NAME` only sets the program's `$0`.
        if arguments.has_option('a') {
            command = command.get(1..).unwrap_or_default();
        }
        if command.is_empty() {
            return Outcome::only(state, Status::Success);
        }

        let outcome = self.call_program(command, state);
        Outcome::only(outcome.state, Status::Exit)
    }

    fn trap(&mut self, operands: &[Text], state: &mut State) {
        let Some((action, signals)) = operands.split_first() else {
            return;
        };

        if signals.iter().any(|signal| signal.is_one_of("EXIT 0")) {
            state.exit_trap = Some(action.clone());
        } else if !signals.is_empty() {
            // A signal may come at any time, so its action is checked at once.
            self.run_source_in_subshell(action, state, Stdout::Ignored);
        }
    }
}

/// `command -v` prints a path, for which the program's name is as good.
fn look_up_commands(names: &[Text], mut state: State) -> Vec<Outcome> {
    state.print(Text::join(names, "\n"));

    // In `$(command -v python3 || command -v python)`, the first is taken to be found. Both
    // answers together would make the name unknown, although the programs are alike.
    let status = match state.output {
        Some(_) => Status::LikelySuccess,
        None => Status::Either,
    };
    Outcome::only(state, status)
}
