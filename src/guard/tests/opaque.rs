//! Which calls the audit looks after.

use super::fixture::Fixture;
use crate::agent::event::Action;
use crate::guard::budget::Pass;
use crate::guard::evaluate;
use crate::guard::host::Machine;
use crate::guard::path::Flavor;

fn needs_audit(action: &Action) -> bool {
    let machine = Fixture::new(Flavor::Posix);
    evaluate(action, &machine.work_trees()[0], &machine, Pass::Full).needs_audit()
}

#[test]
fn a_call_is_audited_unless_all_of_it_is_understood() {
    for line in include_str!("../../../tests/data/guard/audited.txt").lines() {
        if let Some((sign @ ("+" | "-"), command)) = line.split_once(' ') {
            let action = Action::Shell(command.into());
            assert_eq!(needs_audit(&action), sign == "+", "{command}");
        }
    }

    let many = format!("echo {} a | xargs rm", "/tmp/a ".repeat(5000));
    assert!(needs_audit(&Action::Shell(many)));
    assert!(needs_audit(&Action::PowerShell("Invoke-Build".into())));
    assert!(needs_audit(&Action::UnknownTool));
}
