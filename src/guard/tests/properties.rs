use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::fixture::Fixture;
use super::grammar::single_quoted as quoted;
use super::{Case, RARE_LETTERS, blocker, blocker_on, labelled};
use crate::agent::event::Action;
use crate::guard::path::Flavor;
use crate::testing::{mutations, seeded};

const WRAPPERS: &[fn(&str) -> String] = &[
    |command| format!("( {command}\n)"),
    |command| format!("{{ {command}\n}} 2>/dev/null"),
    |command| format!("bash -c {}", quoted(command)),
    |command| format!("env A=1 timeout 5 sh -c {}", quoted(command)),
    |command| format!("eval {}", quoted(command)),
    |command| format!("for round in 1 2; do {command}\ndone"),
    |command| format!("while test -e x; do {command}\ndone"),
    |command| format!("if grep -q a b; then :; else {command}\nfi"),
    |command| format!("echo \"$( {command}\n)\""),
    |command| format!("echo {} | bash", quoted(command)),
];

const AS_DATA: &[fn(&str) -> String] = &[
    |command| format!("echo {}", quoted(command)),
    |command| format!("git commit -m {}", quoted(command)),
    |command| format!("git commit -m \"$(cat <<'THE_END'\n{command}\nTHE_END\n)\""),
    |command| format!("cat > /tmp/notes <<'THE_END'\n{command}\nTHE_END"),
    |command| {
        format!(
            "echo \"{}\"",
            command
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('$', "\\$")
                .replace('`', "\\`")
        )
    },
    |command| format!("# {}", command.replace('\n', "\n# ")),
];

fn writing_commands() -> Vec<String> {
    let writes = |case: &Case| case.expect == "deny" && case.tool == "Bash" && case.cwd == ".";
    labelled()
        .into_iter()
        .filter(writes)
        .map(|case| case.command)
        .collect()
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_wrapped_write_stays_a_write(
        command in select(writing_commands()),
        wrappers in prop::collection::vec(any::<Index>(), 1..4),
    ) {
        let wrapped = wrappers.iter().fold(command, |command, index| index.get(WRAPPERS)(&command));
        prop_assert!(blocker(&wrapped).is_some(), "{wrapped}");
    }

    #[test]
    fn a_quoted_write_is_none(
        command in select(writing_commands()),
        quoting in any::<Index>(),
        wrapper in any::<Index>(),
    ) {
        let data = wrapper.get(WRAPPERS)(&format!("ls; {}", quoting.get(AS_DATA)(&command)));
        prop_assert_eq!(blocker(&data), None, "{}", data);
    }

    #[test]
    fn no_command_panics(
        text in mutations(labelled().into_iter().map(|case| case.command).collect()),
        flavor in select(&[Flavor::Posix, Flavor::Windows][..]),
    ) {
        for action in [Action::Shell, Action::PowerShell, Action::Patch, Action::Edit] {
            let blocker = blocker_on(&Fixture::new(flavor), &action(text.clone()), ".");
            let target = blocker.map(|write| write.target).unwrap_or_default();
            for letter in RARE_LETTERS {
                prop_assert!(text.contains(letter) || !target.contains(letter), "{target}");
            }
        }
    }
}
