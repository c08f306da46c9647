//! Bash: follows a script as a shell would run it, and reports its writes to the `Trace`.
//!
//! Take `cd build || exit; rm -r "$(ls)" > log`.
//!
//! 1. **Parse.** `syntax` makes a tree of the text, with brush-parser. Words stay text until they
//!    are expanded, and the code of a `$(…)` is parsed when it runs.
//! 2. **Evaluate in order.** A command takes one `State`, which holds the directory, the variables
//!    and the streams. Nothing is really run, so the command may end in several ways, and it gives
//!    a list of `Outcome`s: each a state and an exit status. If `build` does not exist yet,
//!    `cd build` gives a success in `build` and a failure in the old directory. `lists`, `compound`
//!    and `loops` run the next command once for each outcome that reaches it. Here `exit` ends the
//!    failure, so `rm` runs only in `build`. Equal outcomes are merged, which keeps the list short.
//! 3. **Expand.** `expansion` turns each word into `Text`s, and evaluates the substitutions in it.
//!    The output of `ls` is unknown, so the operand of `rm` is too.
//! 4. **Redirect.** `redirects` reports `> log` as a write.
//! 5. **Call.** `command` looks the first word up among the script's functions, and then among the
//!    `builtins`, which change the state. Anything else goes to the guard's `programs`, which
//!    report what the program writes and return what it prints.
//!
//! Every step is paid for from the trace's budget. Once that is spent, the trace has recorded that
//! it gave up, and commands give no outcomes, so the evaluation ends.

mod builtins;
mod command;
mod compound;
mod conditions;
mod expansion;
mod lists;
mod loops;
mod outcome;
mod redirects;
mod state;
mod syntax;

use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use brush_parser::ast;

use self::outcome::{Outcome, Status};
use self::state::State;
use self::syntax::Pieces;
use super::partial_text::Text;
use super::process::Process;
use super::trace::Trace;
use super::write::Step;

/// Analyses `source` as a new shell would run it, and returns what it prints.
///
/// `arguments` start with `$0`. The tool call itself has none, and nothing reads its output.
pub fn run(trace: &mut Trace, source: &Text, process: &Process, arguments: &[Text]) -> Text {
    let mut state = State {
        process: process.clone(),
        ..State::default()
    };
    let stdout = if let Some((name, positional)) = arguments.split_first() {
        state.set("0", name);
        state.arguments = positional.into();
        Stdout::Captured
    } else {
        state.set("0", "bash");
        Stdout::Ignored
    };

    let mut shell = Shell {
        trace,
        pieces: Pieces::default(),
        functions: BTreeMap::new(),
        origins: BTreeMap::new(),
        call_stack: Vec::new(),
        condition_depth: 0,
        takes_unset_as_empty: false,
    };
    shell.run_source_in_subshell(source, &state, stdout).output
}

/// The evaluator. It holds what all the states of one shell share.
struct Shell<'t, 'm> {
    trace: &'t mut Trace<'m>,
    /// What the placeholders in the parsed code stand for.
    pieces: Pieces,
    functions: BTreeMap<Text, Rc<ast::FunctionBody>>,
    /// The project's file that has defined a function, for those that come from one.
    origins: BTreeMap<Text, Step>,
    call_stack: Vec<Frame>,
    /// How many conditions of `if`, `while` and `until` enclose the current command.
    condition_depth: usize,
    /// See `with_unset_as_empty`.
    takes_unset_as_empty: bool,
}

/// A function that is running.
struct Frame {
    function: Text,
    /// The variables that get their old values back when it returns.
    locals: Vec<String>,
}

/// Whether anything reads what a subshell prints.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stdout {
    Captured,
    Ignored,
}

/// All that a shell sees of a subshell that has ended.
struct Finished {
    status: Status,
    output: Text,
}

impl Shell<'_, '_> {
    /// Parses `source` and runs it in the current shell, as `eval` does.
    fn run_source(&mut self, source: &Text, state: State) -> Vec<Outcome> {
        let source = source.to_source();
        if !self.trace.spend_on_code(&source) {
            return Vec::new();
        }

        let program = match syntax::parse(&source, &mut self.pieces) {
            Ok(program) => program,
            Err(limit) => {
                self.trace.give_up(limit);
                return Outcome::only(state, Status::Either);
            }
        };

        self.nested(|shell| {
            let mut outcomes = Outcome::only(state, Status::Success);
            for list in &program.complete_commands {
                outcomes = shell.continue_with_list(list, outcomes);
            }
            outcomes
        })
    }

    fn run_source_in_subshell(&mut self, source: &Text, state: &State, stdout: Stdout) -> Finished {
        self.subshell(state, stdout, |shell, state| {
            shell.run_source(source, state)
        })
    }

    /// Runs `body` one level deeper, and gives an empty result if that is over the limit.
    fn nested<T: Default>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        if !self.trace.enter() {
            return T::default();
        }

        let result = body(self);
        self.trace.leave();
        result
    }

    /// Runs `body` on a copy of `state`, so that its changes to the state are lost.
    fn subshell(
        &mut self,
        state: &State,
        stdout: Stdout,
        body: impl FnOnce(&mut Self, State) -> Vec<Outcome>,
    ) -> Finished {
        let mut inner = state.clone();
        inner.exit_trap = None;
        inner.output = match stdout {
            Stdout::Captured => Some(Text::default()),
            Stdout::Ignored => None,
        };

        let takes_unset_as_empty = mem::take(&mut self.takes_unset_as_empty);
        let outcomes = body(self, inner);
        self.takes_unset_as_empty = takes_unset_as_empty;
        for outcome in &outcomes {
            self.run_exit_trap(&outcome.state);
        }

        let status = match outcomes.as_slice() {
            [only] if only.status.continues() => only.status,
            _ => Status::Either,
        };
        let mut output = outcome::common_output(&outcomes);
        if !self.trace.spend(output.size()) {
            output = Text::unknown();
        }
        Finished { status, output }
    }

    fn run_exit_trap(&mut self, state: &State) {
        let Some(action) = &state.exit_trap else {
            return;
        };

        let mut state = state.clone();
        state.exit_trap = None;
        self.run_source(action, state);
    }
}
