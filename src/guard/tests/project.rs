//! Helpers for the tests of commands that run a project's own code.

use std::thread;

use super::fixture::Fixture;
use crate::agent::event::Action;
use crate::guard::budget::Pass;
use crate::guard::{Analysis, STACK_BYTES, Write, evaluate};

/// The analysis of `command` in the root of `shop`.
pub fn analysis(machine: &Fixture, command: &str) -> Analysis {
    let action = Action::Shell(command.into());
    thread::scope(|scope| {
        let run = || evaluate(&action, "/home/dev/shop", machine, Pass::Full);
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        builder.spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

/// Asserts that each of `denied` needs a task, and that none of `free` does.
pub fn assert_verdicts(machine: &Fixture, denied: &[&str], free: &[&str]) {
    let mut wrong = Vec::new();
    for command in denied.iter().chain(free) {
        let writes = analysis(machine, command).writes;
        if writes.iter().any(Write::needs_task) != denied.contains(command) {
            wrong.push(format!("{command}\n    {writes:?}"));
        }
    }
    assert!(wrong.is_empty(), "wrong verdicts:\n{}", wrong.join("\n"));
}
