//! Tests the handlers of packs, beside each other and beside workban's own.

use proptest::prelude::*;
use serde_json::json;

use super::json::settings_file;
use super::support::{any_order, assert_shared_round_trip, install, remove, value};
use crate::reconcile::edit::hooks::{Approval, ArgsKey, Format, Unapproved, Wanted};
use crate::reconcile::edit::json::{Dialect, Json};
use crate::reconcile::edit::{Editor, Hooks, Provenance, handlers};
use crate::testing::seeded;

const POSITIONAL: Format = Format {
    approval: Some(Approval {
        agent_title: "Client",
        given_in: "its menu",
    }),
    args_key: ArgsKey::Read,
    dialect: Dialect::Strict,
};

fn wanted(event: &'static str, matcher: &str, command: &str) -> Wanted {
    Wanted {
        event,
        matcher: Some(matcher.to_owned()),
        value: value(&json!({"type": "command", "command": command}).to_string()),
    }
}

fn own() -> Editor {
    let guard = wanted("PreToolUse", "Bash", "workban hook guard; exit 0");
    Editor::Hooks(Hooks::new(vec![guard], POSITIONAL))
}

/// A pack with one handler for each of `hooks`, which has its event and its matcher.
fn pack(name: &str, digest: &str, hooks: &[(&'static str, &str)]) -> Editor {
    let entry = |(number, &(event, matcher))| {
        let command = format!("workban hook run {name} {digest} {number} --agent x; exit 0");
        wanted(event, matcher, &command)
    };
    let wanted = hooks.iter().enumerate().map(entry).collect();
    Editor::Hooks(Hooks::of_pack(name, wanted, POSITIONAL))
}

const TWO: &[(&str, &str)] = &[("PreToolUse", "Bash"), ("PreToolUse", "Bash")];

/// Each handler's group and command, without the words that all have.
fn positions(file: &str) -> Vec<String> {
    let position = |handler: handlers::Handler| {
        let command = handler
            .value
            .member("command")
            .unwrap()
            .as_string()
            .unwrap();
        let command = command.replace(" --agent x", "").replace("; exit 0", "");
        format!("{} {}", handler.group, command.replace("workban hook ", ""))
    };
    let all = handlers::all(&Json::parse(file).unwrap());
    all.into_iter().map(position).collect()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn packs_leave_in_any_order(file in settings_file(), order in any_order(3)) {
        let other = pack("b", "2", &[("PreToolUse", "Edit"), ("Stop", "")]);
        assert_shared_round_trip(&[pack("a", "1", TWO), own(), other], &order, &file);
    }
}

#[test]
fn a_new_digest_moves_no_handler() {
    let before = install(&own(), &install(&pack("a", "1f", TWO), "{}"));
    let after = install(&pack("a", "2e", TWO), &before);
    assert_eq!(after, before.replace("1f", "2e"));

    let unapproved = Unapproved::between(&before, &after);
    assert!(unapproved.own && unapproved.shifted.is_empty());
}

#[test]
fn handlers_that_are_numbered_anew_keep_their_groups() {
    let before = install(&own(), &install(&pack("a", "1", &TWO[..1]), "{}"));
    let update = pack("a", "2", &[("Stop", ""), ("PreToolUse", "Edit")]);
    let after = install(&update, &before);
    assert_eq!(positions(&after), ["0 run a 2 1", "1 guard", "0 run a 2 0"]);
    assert_eq!(update.found(&after), Ok(Some(update.wanted())));
}

#[test]
fn each_editor_owns_only_its_own() {
    let file = install(&pack("ab", "1", &TWO[..1]), "{}");
    assert_eq!(own().found(&file), Ok(None));
    assert_eq!(pack("a", "1", TWO).found(&file), Ok(None));

    let file = install(&own(), &install(&pack("a", "1", TWO), &file));
    let rest = remove(&pack("a", "", &[]), &file);
    assert_eq!(positions(&rest), ["0 run ab 1 0", "3 guard"]);
}

#[test]
fn a_pack_follows_the_spelling_of_workban_and_not_the_reverse() {
    let respelled = |file: String| file.replace("workban hook", "/opt/workban hook");
    let editor = pack("a", "1", &TWO[..1]);

    let file = install(&editor, &respelled(install(&own(), "{}")));
    assert_eq!(positions(&file), ["0 /opt/guard", "1 /opt/run a 1 0"]);
    assert_eq!(editor.found(&file), Ok(Some(editor.wanted())));

    let file = install(&own(), &respelled(install(&editor, "{}")));
    assert_eq!(positions(&file), ["0 /opt/run a 1 0", "1 guard"]);
}

#[test]
fn a_pack_takes_no_empty_group() {
    let mut provenance = Provenance::default();
    own().install(None, &mut provenance).unwrap();
    let file = r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": []}]}}"#;
    let file = pack("a", "1", &TWO[..1]).install(Some(file), &mut provenance);
    assert_eq!(positions(&file.unwrap()), ["1 run a 1 0"]);
}

#[test]
fn a_hook_file_keeps_the_spelling_of_each_line() {
    let file = |digest: &str, program: &str| {
        let first = format!("workban hook run a {digest} 0; exit 0");
        let second = format!("{program} hook run a {digest} 1; exit 0");
        json!({"hooks": {"stop": [{"bash": first}, {"bash": second}]}}).to_string() + "\n"
    };
    let editor = |digest| Editor::HookFile(value(&file(digest, "workban")));

    let respelled = file("1f", "/opt/workban");
    assert_eq!(install(&editor("1f"), &respelled), respelled);
    assert_eq!(
        install(&editor("2e"), &respelled),
        file("2e", "/opt/workban")
    );
}
