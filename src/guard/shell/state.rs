//! `State`: what a shell remembers from one command to the next.

use std::rc::Rc;

use crate::guard::partial_text::Text;
use crate::guard::process::{Process, Variables};

/// One state that the shell may be in. Each side of a branch gets a clone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// The part that the programs it starts inherit.
    pub process: Process,
    /// `$1`, `$2` and so on.
    pub arguments: Rc<[Text]>,
    /// The directories that `pushd` has left.
    pub directory_stack: Vec<Text>,
    /// The code of `trap CODE EXIT`.
    pub exit_trap: Option<Text>,
    /// Whether `set -e` is on.
    pub exits_on_error: bool,
    /// What has been printed so far, or `None` if nothing reads it.
    pub output: Option<Text>,
}

impl State {
    pub fn print(&mut self, text: impl Into<Text>) {
        if let Some(output) = &mut self.output {
            output.push(text);
        }
    }

    /// The value of `$#`. A glob or an unknown word may stand for any number of arguments.
    pub fn argument_count(&self) -> Text {
        let is_single = |word: &Text| word.is_known() && !word.is_glob();
        if self.arguments.iter().all(is_single) {
            self.arguments.len().to_string().into()
        } else {
            Text::unknown_name()
        }
    }

    pub fn set(&mut self, name: &str, value: impl Into<Text>) {
        self.process.variables.set(name, value);
    }

    /// As `set`, for a name that came from an expansion. An unknown name sets nothing.
    pub fn set_if_known(&mut self, name: &Text, value: Text) {
        if let Some(name) = name.known() {
            self.set(name, value);
        }
    }

    pub fn set_list(&mut self, name: &str, values: Vec<Text>) {
        self.process.variables.set_list(name, values);
    }

    /// Gives each of `names` the value that it has in `saved`.
    pub fn restore(&mut self, names: &[String], saved: &Variables) {
        for name in names {
            match saved.get(name) {
                Some(values) => self.set_list(name, values.to_vec()),
                None => self.process.variables.forget(name),
            }
        }
    }

    /// Makes the directory, the variables and the output unknown where `other` differs.
    pub fn widen(&mut self, other: &Self) {
        self.process.cwd = self.process.cwd.or(&other.process.cwd);
        widen_variables(&mut self.process.variables, &other.process.variables);
        if self.output != other.output {
            self.output = Some(Text::unknown());
        }
    }
}

fn widen_variables(variables: &mut Variables, other: &Variables) {
    for name in variables.differences(other) {
        let value = match (variables.get(&name), other.get(&name)) {
            (Some([own]), Some([theirs])) => own.or(theirs),
            _ => Text::unknown(),
        };
        variables.set(&name, value);
    }
}
