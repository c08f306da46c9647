//! What is usual on macOS and can be had anywhere: a temporary folder and a home behind links, a
//! second path without links, and zsh as the shell that runs the hooks.

use std::process::Command;

use serde_json::{Value, json};

use crate::skip::skip;
use crate::world::{BINARY, CODEX_HOOKS, Call, SETTINGS, World, assert_has};

#[test]
fn a_repo_and_a_temporary_folder_may_lie_behind_links() {
    let world = World::new();
    // On macOS, `/tmp` and `/var` lead into `/private`.
    world.write("../private/tmp/.keep", "");
    world.link("../linked-tmp", "private/tmp");
    world.link("../var", ".");
    let (home, temp) = (world.home.join("var"), world.home.join("linked-tmp"));
    let repo = home.join("shop");
    let behind_links = |call: Call| {
        let call = call.at(&repo).env("PWD", &repo).env("HOME", &home);
        // The `TMPDIR` of macOS ends in a slash.
        call.env("TMPDIR", temp.join(""))
    };

    for arguments in [
        "init --yes",
        "check",
        "init --global --yes",
        "check --global",
    ] {
        behind_links(world.workban(arguments)).ok();
    }
    world.ok("check --global");

    for (command, is_denied) in [
        ("touch a.txt", true),
        ("touch ~/shop/a.txt", true),
        ("cd \"$TMPDIR\" && touch ../../shop/a.txt", true),
        ("cd \"$TMPDIR\" && touch ../shop/a.txt", false),
        ("touch \"${TMPDIR}a\" \"$(mktemp -d)/a\" ~/a", false),
    ] {
        let fields = json!({"cwd": repo, "tool_name": "Bash", "tool_input": {"command": command}});
        let reason = behind_links(world.hook("guard", "PreToolUse", &fields)).denial();
        assert_eq!(
            reason.contains("would change a.txt"),
            is_denied,
            "{command}"
        );
        assert_eq!(reason.is_empty(), !is_denied, "{command}");
    }

    behind_links(world.task("s1", "create Cart --start")).ok();
    assert_eq!(world.edit_as("s1").denial(), "");
}

#[test]
fn the_guard_knows_the_work_tree_where_it_is_mounted_a_second_time() {
    let can_mount = Command::new("unshare").args(["-rm", "true"]).status();
    if !can_mount.is_ok_and(|status| status.success()) {
        skip("this user cannot make a mount namespace");
        return;
    }
    let world = World::set_up();
    world.write("../mounted/.keep", "");

    let reason_for = |path: &str| {
        let input = json!({"file_path": world.home.join(path)});
        let payload = world.guard("s1", "Write", &input).input().to_vec();
        let script = "mount --bind .. ../mounted && \"$0\" hook guard";
        let mut command = world.program("unshare");
        command.args(["-rm", "sh", "-c", script, BINARY]);
        Call::new(command).stdin(payload).denial()
    };
    assert_has(&reason_for("mounted/shop/new/a.txt"), &["change new/a.txt"]);
    assert_eq!(reason_for("mounted/a.txt"), "");
    assert_eq!(reason_for("mounted/shop/.git/a.txt"), "");
}

#[test]
fn zsh_runs_every_hook_entry() {
    let Ok(zsh) = which::which("zsh") else {
        skip("zsh is not installed");
        return;
    };
    let world = World::set_up();
    let payload = world.edit_as("s1").input().to_vec();

    for file in [SETTINGS, CODEX_HOOKS] {
        let settings: Value = serde_json::from_str(&world.read(file)).unwrap();
        for groups in settings["hooks"].as_object().unwrap().values() {
            for group in groups.as_array().unwrap() {
                let line = group["hooks"][0]["command"].as_str().unwrap();
                let mut command = world.program(&zsh);
                command.args(["-fc", line]);

                let ran = Call::new(command).stdin(payload.clone()).run();
                assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{line}");
                let is_guard = line.contains("hook guard");
                assert_eq!(ran.stdout.contains("\"deny\""), is_guard, "{line}");
            }
        }
    }
}
