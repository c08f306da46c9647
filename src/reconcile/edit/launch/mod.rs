//! How a handler starts workban: by name, by path, through a variable or through a launcher.
//!
//! People respell the entries that workban writes, mostly because a client has another PATH than
//! their shell. Such a handler is still workban's, and its spelling is theirs to keep. A line that
//! also runs something else is not workban's, so it is never rewritten or removed.
//!
//! - `words` splits a line into commands and words.
//! - `launchers` knows the programs that run another program.
//! - `call` finds the call of a hook in a line.
//! - `machine` checks whether a call can work on this machine.

mod call;
mod launchers;
mod machine;
#[cfg(test)]
mod tests;
mod words;

use std::path::Path;

pub use machine::LaunchProblem;

use crate::base::env::Env;
use call::{Call, Step};

/// The hook that runs a handler of a pack.
const PACK_HOOK: &str = "run";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    call: Call,
    /// Whether the arguments are in the handler's `args`, so that no shell reads them.
    pub uses_args: bool,
}

impl Launch {
    /// Reads a line for the shell. Returns `None` unless it only calls a workban hook.
    pub fn of_line(line: &str) -> Option<Self> {
        Some(Self {
            call: Call::parse(line)?,
            uses_args: false,
        })
    }

    /// Reads a program and its arguments. Returns `None` unless they only call a workban hook.
    pub fn of_words(words: &[String]) -> Option<Self> {
        Some(Self {
            call: Call::parse(&words::join(words))?,
            uses_args: true,
        })
    }

    /// The name of the hook that it calls.
    pub fn hook(&self) -> &str {
        self.operand(0).unwrap_or_default()
    }

    /// The name of the pack, if the call is `hook run PACK DIGEST NUMBER`.
    pub fn pack(&self) -> Option<&str> {
        (self.hook() == PACK_HOOK).then(|| self.operand(1).unwrap_or_default())
    }

    /// What tells it from the other handlers of its pack.
    pub(super) fn number(&self) -> Option<&str> {
        self.pack().and(self.operand(3))
    }

    /// One of the arguments that are no options.
    fn operand(&self, index: usize) -> Option<&str> {
        let mut is_agent = false;
        let mut operands = self.call.arguments.iter().filter(|argument| {
            let is_operand = !is_agent && !argument.starts_with('-');
            is_agent = !is_agent && *argument == "--agent";
            is_operand
        });
        operands.nth(index).map(String::as_str)
    }

    /// Whether it calls `workban` by that name alone, as the embedded entries do.
    pub fn is_plain(&self) -> bool {
        self.call.head.is_empty() && !self.uses_args
    }

    /// Whether the command itself sets `variable` to `off`.
    pub fn turns_off(&self, variable: &str) -> bool {
        let last = self.assignments().rfind(|(name, _)| *name == variable);
        last.is_some_and(|(_, value)| is_off(value))
    }

    /// Whether it turns something of workban's off, which no other entry is to copy from it.
    pub(super) fn turns_anything_off(&self) -> bool {
        let mut names = self.assignments().map(|(name, _)| name);
        names.any(|name| name.starts_with("WORKBAN_") && self.turns_off(name))
    }

    fn assignments(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.call.steps.iter().filter_map(|step| match step {
            Step::Assign { name, value } => Some((name.as_str(), value.as_str())),
            _ => None,
        })
    }

    /// Says why this cannot start workban when a client with `env` runs it in `project`.
    ///
    /// Nothing is run, so what only a launcher or a login shell could tell is taken to work.
    pub fn problem(&self, env: &Env, project: &Path) -> Option<LaunchProblem> {
        machine::problem(&self.call.steps, env, project)
    }

    /// Like [`Self::problem`], for a hook whose answer the client has to get.
    pub fn problem_to_answer(&self, env: &Env, project: &Path) -> Option<LaunchProblem> {
        let lost = self.call.loses_answer.then_some(LaunchProblem::LosesAnswer);
        self.problem(env, project).or(lost)
    }

    /// Names a builtin of bash that the client's own shell has to have for workban to start.
    pub fn needed_bash_builtin(&self) -> Option<&str> {
        for step in &self.call.steps {
            match step {
                Step::RequireBash(builtin) => return Some(builtin),
                Step::Launcher { .. } => break,
                _ => {}
            }
        }
        None
    }

    /// Whether it has the arguments and the suffix of `wanted`. Without a shell there is no suffix.
    pub(super) fn is_equivalent_to(&self, wanted: &Self) -> bool {
        let found = &self.call.suffixes;
        let has_right_suffix = if found.is_empty() {
            self.uses_args || wanted.call.suffixes.is_empty()
        } else {
            found.iter().all(|it| wanted.call.suffixes.contains(it))
        };
        has_right_suffix && self.call.arguments == wanted.call.arguments
    }

    /// The line that does what `wanted` does, and starts workban in this way.
    ///
    /// Returns `None` if the quoting is too intricate to put other arguments into.
    pub(super) fn line_for(&self, wanted: &Self) -> Option<String> {
        let line = self.call.with_arguments_of(&wanted.call) + &wanted.call.suffixes.concat();
        let is_right = Self::of_line(&line)?.is_equivalent_to(wanted);
        is_right.then_some(line)
    }

    /// Like [`Self::line_for`], as a program and its arguments.
    pub(super) fn words_for(&self, wanted: &Self) -> Option<Vec<String>> {
        let words = shlex::split(&self.call.with_arguments_of(&wanted.call))?;
        let is_right = Self::of_words(&words)?.is_equivalent_to(wanted);
        is_right.then_some(words)
    }
}

/// Whether a variable's value, with or without quotes, is `off`.
pub(super) fn is_off(value: &str) -> bool {
    value.trim_matches(['"', '\'']).eq_ignore_ascii_case("off")
}
