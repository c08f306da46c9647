//! Which calls the audit looks after.

use super::machine::Fixture;
use crate::agent::event::Action;
use crate::guard::budget::Pass;
use crate::guard::evaluate;
use crate::guard::machine::Machine;
use crate::guard::path::Flavor;

fn needs_audit(action: &Action) -> bool {
    let machine = Fixture::new(Flavor::Posix);
    evaluate(action, &machine.work_trees()[0], &machine, Pass::Full).needs_audit()
}

#[test]
fn a_command_whose_programs_are_all_understood_is_not_audited() {
    for command in [
        "ls -la && cat README.md | wc -l",
        "cd src && rg -n 'a > b' . 2>&1 | head -20",
        "git -C src --no-pager log --oneline; git status; git diff",
        "git switch main && git pull --rebase",
        "gh pr view 7 --json title | jq .title",
        "workban task list --agent codex",
        "workban task start 1",
        "workban sync",
        "rtk git status",
        "sed -n 1,20p README.md | awk -F: '{print $1}'",
        "find . -name '*.rs' -exec grep -l x {} + | xargs wc -l",
        "timeout 5 bash -lc 'ls src'",
        "bash --norc -euo pipefail -c 'ls src'",
        "mkdir -p /tmp/x && cp README.md /tmp/x",
        "[ -f a ] || echo \"$(date)\"",
    ] {
        assert!(!needs_audit(&Action::Shell(command.into())), "{command}");
    }
}

#[test]
fn a_command_that_hides_why_its_changes_were_free_is_not_audited() {
    for command in [
        "shopctl generate && workban task done 1",
        "git merge --squash topic && git commit -m Topic",
    ] {
        assert!(!needs_audit(&Action::Shell(command.into())), "{command}");
    }
}

#[test]
fn any_other_call_is_audited() {
    for command in [
        "shopctl generate",
        "ls && ./ls",
        "$TOOL",
        "echo \"$(shopctl generate)\"",
        "git my-alias",
        "git commit -m Work",
        "git rebase --exec make main",
        "gh pr checkout 7",
        "npm test",
        "cargo build",
        "go test ./...",
        "ruff check",
        "hk check",
        "pytest -q",
        "eslint .",
        "python3 -c 'print(1)'",
        "node tool.js",
        "bash /tmp/tool.sh",
        "bash -c \"$CODE\"",
        "eval \"$(direnv export bash)\"",
        "source /tmp/tool.sh",
        "sed -nf /tmp/script.sed README.md",
        "awk -f /tmp/tool.awk",
        "env A=1 timeout 5 shopctl",
        "ls | xargs shopctl",
        "find . -exec shopctl {} +",
        "workban task start 99; echo x > a.txt",
        "test -f x && workban task claim; rm README.md",
    ] {
        assert!(needs_audit(&Action::Shell(command.into())), "{command}");
    }
    assert!(needs_audit(&Action::PowerShell("Invoke-Build".into())));
    assert!(needs_audit(&Action::UnknownTool));
}
