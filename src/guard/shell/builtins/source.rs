//! `source`, which runs a file in the current shell.

use std::mem;
use std::panic::{self, AssertUnwindSafe};

use crate::guard::partial_text::Text;
use crate::guard::process::OWN_PATH;
use crate::guard::project_file;
use crate::guard::shell::Shell;
use crate::guard::shell::outcome::{self, Outcome, Status, replace_status};
use crate::guard::shell::state::State;
use crate::guard::write::Step;

/// How the scripts end that activate a Python virtual environment.
const ACTIVATION_SCRIPTS: [&str; 2] = ["bin/activate", "Scripts/activate"];

impl Shell<'_, '_> {
    /// A file that the command has written is the command's own code, and one of the project is
    /// followed.
    pub(super) fn source(&mut self, operands: &[Text], mut state: State) -> Vec<Outcome> {
        let path = operands.first().cloned().unwrap_or_default();
        let content = if path == "/dev/stdin" {
            state.process.stdin.take()
        } else {
            self.trace.disk.content(&state.process.cwd, &path)
        };
        if let Some(script) = content {
            return self.run_source(&script, state);
        }

        // The active environment decides where `pip install` writes.
        for script in ACTIVATION_SCRIPTS {
            if let Some(directory) = path.strip_suffix(script) {
                let directory = self.trace.disk.logical_path(&state.process.cwd, &directory);
                state.set("VIRTUAL_ENV", directory);
                return Outcome::only(state, Status::LikelySuccess);
            }
        }

        let Some(file) = project_file::read(self.trace, &state.process.cwd, &path) else {
            self.trace.note_opaque();
            return Outcome::only(state, Status::LikelySuccess);
        };

        self.follow(file.script_step(), state, |shell, mut state| {
            let saved_variables = state.process.variables.clone();
            state.set(OWN_PATH, &file.path);
            let saved_arguments = match &operands[1..] {
                [] => None,
                arguments => Some(mem::replace(&mut state.arguments, arguments.into())),
            };

            let mut outcomes = shell.run_source(&file.text.as_str().into(), state);
            for Outcome { state, .. } in &mut outcomes {
                state.restore(&[OWN_PATH.to_owned()], &saved_variables);
                if let Some(arguments) = &saved_arguments {
                    state.arguments = arguments.clone();
                }
            }
            outcome::end_function(&mut outcomes);
            outcomes
        })
    }

    /// Runs the project's code in `body` within this shell, as `Trace::follow` does for a new one.
    pub(in crate::guard::shell) fn follow(
        &mut self,
        step: Step,
        state: State,
        body: impl FnOnce(&mut Self, State) -> Vec<Outcome>,
    ) -> Vec<Outcome> {
        let returns_to_command = !self.trace.is_following();
        let Some(begun) = self.trace.begin_step(step) else {
            return Outcome::only(state, Status::LikelySuccess);
        };

        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            let mut outcomes = body(self, state.clone());
            // A trap that the project's code has set must not run as the command's own code.
            for outcome in &mut outcomes {
                if returns_to_command && outcome.state.exit_trap != state.exit_trap {
                    self.run_exit_trap(&outcome.state);
                    outcome.state.exit_trap.clone_from(&state.exit_trap);
                }
            }
            outcomes
        }));
        let mut outcomes = self.trace.end_step(begun, result).unwrap_or_default();

        // The rest of the command is checked even if the followed code was cut short, or exits.
        let any_continues = outcomes.iter().any(|outcome| outcome.status.continues());
        if outcomes.is_empty() || (returns_to_command && !any_continues) {
            outcomes.push(Outcome::new(state, Status::Either));
        }

        // A wrong guess in followed code must not hide either side of `&&` and `||`.
        if returns_to_command {
            replace_status(&mut outcomes, Status::Failure, Status::Either);
            replace_status(&mut outcomes, Status::Success, Status::LikelySuccess);
        }
        outcomes
    }
}
