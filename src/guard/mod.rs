//! The guard's analysis: a tool call goes in, and the writes that it would make come out.
//!
//! Nothing is run. This is how `cd src && sed -i s/a/b/ "$FILE.py"` gets its verdict:
//!
//! 1. `shell` parses the command and evaluates it in order, as a shell would. It keeps the working
//!    directory, the variables and the input in a `Process`, and follows both sides of a branch.
//! 2. Each word expands to a `Text`, which may have unknown pieces. If nothing sets `FILE`, the
//!    last word is `<unknown>.py`.
//! 3. A redirection is a write by itself. A program is looked up in the table in `programs`, which
//!    says that `sed -i` writes its operands. A program that is not in the table writes nothing.
//!    Code that is given to a shell goes back to `shell`, and code in another language, such as
//!    `python -c`, goes to `script`.
//! 4. Every write is reported to the `Trace`. `disk` resolves its path, through the links that
//!    exist and those that the command has made, and `place` says where that path lies.
//! 5. A write needs a task if it lands in a work tree or might, unless the command has started a
//!    task before it. `<unknown>.py` might be any path, so it needs one. So does a command that
//!    cannot be parsed or is over a limit. See `Write::needs_task`.
//!
//! A task or a script of the project, as in `npm run format`, is read by `project` and goes back to
//! step 1 as *followed code*. There a write counts only if it is resolved, lies in the repo and is
//! not `ignored` by git. What cannot be read there is free, and left to the audit.
//!
//! The hook asks the board only if some write needs a task, and denies the call if the session has
//! none running. An edit names its target itself, and `patch` reads the targets of a patch, so
//! both start at step 4. The disk and the environment are seen only through `Machine`.

mod audit;
mod budget;
mod call;
mod disk;
mod globs;
mod host;
mod ignored;
mod landmarks;
mod name_map;
mod partial_text;
mod patch;
mod path;
mod place;
mod printf;
mod process;
mod programs;
mod project;
mod project_file;
mod script;
mod shell;
mod strings;
#[cfg(test)]
mod tests;
mod trace;
mod write;

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

pub use self::audit::is_allowed;
use self::budget::{Pass, TIMEOUT};
pub use self::host::Host;
use self::host::Machine;
use self::partial_text::Text;
use self::process::Process;
use self::script::Language;
use self::trace::{Reach, Trace};
pub use self::write::{Analysis, Limit, Place, Step, Write};
use crate::agent::event::Action;

const MAX_COMMAND_BYTES: usize = 16 << 20;
/// Room for the deepest nesting that the limits allow.
const STACK_BYTES: usize = 64 << 20;

/// Finds the writes that `action` would make when run in `cwd`.
///
/// An analysis that panics or runs out of time gives one write that needs a task, unless the
/// project's own code is the cause.
pub fn analyse(action: Action, cwd: String, host: Host) -> Analysis {
    let allows_everything = place::allows_everything(&host);
    let mut analysis = evaluate_in_time(action, cwd, host);
    for write in &mut analysis.writes {
        if allows_everything && write.needs_task() {
            write.place = Place::Allowed;
        }
    }
    analysis
}

fn evaluate_in_time(action: Action, cwd: String, host: Host) -> Analysis {
    // Starting a thread costs more than the whole analysis of an everyday command.
    let mut latest = Analysis::unreadable(Limit::Effort);
    let mut passes: &[Pass] = &[Pass::Quick, Pass::Full];
    if budget::is_small(action.text()) {
        latest = evaluate(&action, &cwd, &host, Pass::Quick);
        if !latest.needs_full_pass {
            return latest;
        }
        passes = &[Pass::Full];
    }

    // The thread provides a large stack, and can be abandoned at the timeout. The quick pass has
    // then judged the command's own code, and left the rest to the audit.
    let deadline = Instant::now() + TIMEOUT.saturating_sub(host.elapsed());
    let (sender, receiver) = mpsc::channel();
    let _thread = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            for &pass in passes {
                let analysis = evaluate(&action, &cwd, &host, pass);
                let is_final = !analysis.needs_full_pass;
                if sender.send(analysis).is_err() || is_final {
                    break;
                }
            }
        });

    let time_left = || deadline.saturating_duration_since(Instant::now());
    while let Ok(analysis) = receiver.recv_timeout(time_left()) {
        latest = analysis;
    }
    latest
}

fn evaluate(action: &Action, cwd: &str, machine: &dyn Machine, pass: Pass) -> Analysis {
    if action.text().len() > MAX_COMMAND_BYTES {
        return Analysis::unreadable(Limit::Size);
    }

    let evaluated = panic::catch_unwind(AssertUnwindSafe(|| {
        let mut trace = Trace::new(machine, programs::run, pass);
        follow_action(&mut trace, action, &Text::from(cwd));
        trace.into_analysis()
    }));
    // A parser that panics has met a command that it cannot parse.
    evaluated.unwrap_or_else(|_| Analysis::unreadable(Limit::Syntax))
}

fn follow_action(trace: &mut Trace, action: &Action, cwd: &Text) {
    let text = Text::from(action.text());
    let process = Process {
        cwd: trace.disk.logical_path(&"/".into(), cwd),
        ..Process::default()
    };

    match action {
        Action::TooLarge => trace.give_up(Limit::Size),
        Action::Crashed => trace.give_up(Limit::Memory),
        Action::UnknownTool => trace.note_opaque(),
        Action::Edit(_) => trace.write("edit", cwd, &text, Reach::Content),
        Action::Patch(_) => patch::analyse(trace, cwd, &text),
        Action::Shell(_) => {
            shell::run(trace, &text, &process, &[]);
        }
        Action::PowerShell(_) => {
            trace.note_opaque();
            script::run(trace, Language::PowerShell, &text, &process, &[]);
        }
        Action::Files {
            tool,
            changed,
            removed,
        } => {
            for (paths, reach) in [(changed, Reach::Content), (removed, Reach::Removal)] {
                for path in paths {
                    let path = expand_tilde(path, &process, trace.machine);
                    trace.write(tool, cwd, &path, reach);
                }
            }
        }
        Action::InProject { directory, action } => {
            let root = Text::from(trace.machine.work_trees()[0].as_str());
            follow_action(trace, action, &root.join_path(directory.as_str()));
        }
    }
}

/// MCP servers take `~/` for the home directory, as a shell does.
fn expand_tilde(path: &str, process: &Process, machine: &dyn Machine) -> Text {
    match path.strip_prefix("~/") {
        Some(rest) => process.home(machine) + "/" + rest,
        None => path.into(),
    }
}
