//! What programs write and print: a command comes in as expanded words, and its writes go to the
//! `Trace`. This is how `git -C src clean -fd` is analysed:
//!
//! 1. `name` turns the first word into a name, so that `/usr/bin/git` is `git` too.
//! 2. The first row in `table` for that name and the subcommand `clean` is taken. A program
//!    without a row writes nothing. `row` says how to read a row, and how to write one.
//! 3. `parser` splits the other words into `Args`. The row tells it which options take a value.
//! 4. The row acts on the options that it lists: here `-C` changes the directory. Then its `Effect`
//!    reports the writes through the `Call`: here, files in the working directory.
//!
//! A program that runs another one, as `env` and `xargs` do, comes back to `run` with that command.

mod effect;
mod name;
mod parser;
pub mod row;
mod table;
mod understood;

use self::understood::Reading;
use super::call::Call;
use super::partial_text::Text;
use super::process::Process;
use super::project::script_files;
use super::trace::Trace;

/// What a word costs of the trace's budget, besides its text.
const WORD_COST: usize = 32;

/// Analyses one program with its arguments, and returns what it prints.
pub fn run(trace: &mut Trace, command: &[Text], process: &Process) -> Text {
    let Some((program, words)) = command.split_first() else {
        return Text::default();
    };

    let cost = words.iter().map(|word| WORD_COST + word.size()).sum();
    if !trace.spend(cost) || !trace.enter() {
        return Text::unknown();
    }

    let name = name::in_table(program, trace.machine.flavor());
    let mut call = Call::new(trace, &name, program, words, process.clone());
    let mut reading = Reading::Read;
    if program.contains('/')
        && let Some(script) = call.content(program)
    {
        // The command has written this program itself.
        call.run(&through_interpreter(&script, command));
    } else if let Some((row, args)) = table::look_up(&name, words) {
        row.apply(&mut call, &args);
    } else if program.contains('/')
        && let Some(file) = script_files::read(call.trace, &process.cwd, program, words)
        && let Some(interpreter) = script_files::interpreter(&file)
    {
        call.run_program(interpreter, command);
    } else {
        reading = Reading::Unknown;
    }
    understood::note(&mut call, &name, reading);
    understood::note_commits(&mut call, &name, &process.cwd);

    let output = call.into_output();
    trace.leave();
    output
}

/// `command`, after the interpreter that the `#!` line of its `script` names.
fn through_interpreter(script: &Text, command: &[Text]) -> Vec<Text> {
    let mut words = match script.before('\n').strip_prefix("#!") {
        Some(interpreter) => interpreter.split_whitespace().collect(),
        None => vec!["sh".into()],
    };
    words.extend_from_slice(command);
    words
}
