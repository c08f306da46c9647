//! `cd`, `pushd` and `popd`.

use crate::guard::partial_text::Text;
use crate::guard::shell::Shell;
use crate::guard::shell::outcome::{Outcome, Status};
use crate::guard::shell::state::State;

impl Shell<'_, '_> {
    pub(super) fn cd(&self, operand: Option<&Text>, state: State) -> Vec<Outcome> {
        let target = match operand {
            Some(operand) => self.directory_named(operand, &state),
            None => state.process.home(self.trace.machine),
        };
        let stack = state.directory_stack.clone();
        self.change_directory(&target, stack, state)
    }

    /// Without an operand, it swaps the working directory with the top of the stack.
    pub(super) fn pushd(&self, operand: Option<&Text>, state: State) -> Vec<Outcome> {
        let mut stack = state.directory_stack.clone();
        let target = match operand {
            Some(operand) => Some(self.directory_named(operand, &state)),
            None => stack.pop(),
        };
        let Some(target) = target else {
            return Outcome::only(state, Status::Failure);
        };

        stack.push(state.process.cwd.clone());
        self.change_directory(&target, stack, state)
    }

    pub(super) fn popd(&self, state: State) -> Vec<Outcome> {
        let mut stack = state.directory_stack.clone();
        match stack.pop() {
            Some(target) => self.change_directory(&target, stack, state),
            None => Outcome::only(state, Status::Failure),
        }
    }

    /// `-` names the previous directory.
    fn directory_named(&self, operand: &Text, state: &State) -> Text {
        if operand != "-" {
            return operand.clone();
        }

        match self.variable("OLDPWD", state) {
            Some(values) => Text::join(values, ""),
            None => Text::unknown(),
        }
    }

    /// On success, the shell is in `target` and has `stack` as its directory stack.
    fn change_directory(&self, target: &Text, stack: Vec<Text>, state: State) -> Vec<Outcome> {
        let mut moved = state.clone();
        moved.directory_stack = stack;
        moved.set("OLDPWD", &state.process.cwd);
        moved.process.cwd = self.trace.disk.logical_path(&state.process.cwd, target);

        if self.trace.disk.can_enter(&moved.process.cwd) {
            return Outcome::only(moved, Status::Success);
        }

        // An earlier program may have made the directory unseen, so success is possible too.
        vec![
            Outcome::new(moved, Status::Success),
            Outcome::new(state, Status::Failure),
        ]
    }
}
