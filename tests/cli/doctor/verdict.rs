//! The verdicts `claude-guard` and `codex-guard`. tests/e2e compares them with the real clients.

use serde_json::json;

use super::{
    CODEX_CONFIG, DISABLE_HOOKS, LOCAL_SETTINGS, USER_CODEX_HOOKS, USER_SETTINGS, approve,
    approve_files, assert_finds, ids_with_status, use_claude, used_by_both,
};
use crate::world::{CODEX_HOOKS, CONFIG, SETTINGS, World, assert_has};

const VERDICTS: [&str; 2] = ["claude-guard", "codex-guard"];
const GUARD_OFF: &str = r#"{"env": {"WORKBAN_GUARD": "off"}}"#;

#[track_caller]
fn check_in(world: &World, directory: &str, id: &str) -> String {
    let arguments = format!("-C {directory} doctor --json");
    world.workban(&arguments).run().check(id)
}

/// Adds a key to the guard's handler, which is the first in both hook files.
fn add_to_guard(world: &World, file: &str, member: &str) {
    world.edit(file, |text| {
        text.replacen("\"timeout\"", &format!("{member}, \"timeout\""), 1)
    });
}

#[test]
fn the_output_opens_with_the_verdicts() {
    let output = used_by_both().ok("doctor");
    let lines: Vec<&str> = output.lines().collect();
    assert_has(lines[0], &["ok", "claude-guard", SETTINGS]);
    assert_has(lines[1], &["ok", "codex-guard", CODEX_HOOKS]);
}

#[test]
fn a_client_that_was_never_used_gets_no_verdict_and_causes_no_failure() {
    let world = World::set_up();
    world.ok("init --global --yes");
    world.write(LOCAL_SETTINGS, DISABLE_HOOKS);
    world.remove(USER_CODEX_HOOKS);

    let output = world.ok("doctor");
    assert!(!output.contains("-guard"), "{output}");

    use_claude(&world);
    let failed = ids_with_status(&world, ".", "fail");
    assert_eq!(failed, ["claude-guard", "claude-hooks"]);
}

#[test]
fn an_agent_that_is_not_set_up_gets_no_verdict() {
    let world = World::new();
    world.ok("init --agents claude");
    use_claude(&world);
    world.write(CODEX_CONFIG, "");
    assert!(!world.ok("doctor").contains("codex"));
}

#[test]
fn healthy_set_ups_have_no_warning() {
    for (commands, directories) in [
        (&["init --yes"][..], &["."][..]),
        (&["init --yes", "init --global --yes"], &[".", "src"]),
        (&["init --no-agents", "init --global --yes"], &[".", "src"]),
        (&["init --private", "init --global --yes"], &[".", "src"]),
    ] {
        let world = World::new();
        world.write("src/a.txt", "");
        for command in commands {
            world.ok(command);
        }
        use_claude(&world);
        approve_files(&world, &[CODEX_HOOKS, USER_CODEX_HOOKS]);

        for directory in directories {
            assert_eq!(ids_with_status(&world, directory, "ok")[..2], VERDICTS);
            for status in ["warn", "fail"] {
                let ids = ids_with_status(&world, directory, status);
                assert!(ids.is_empty(), "{commands:?} in {directory}: {ids:?}");
            }
        }
    }
}

#[test]
fn what_keeps_any_guard_from_working_fails_both_verdicts() {
    for id in VERDICTS {
        assert_finds(id, "fail: .workban.toml:1:11", |world| {
            world.write(CONFIG, "project = 1");
        });
        assert_finds(id, "workban login", |world| {
            world.write(CONFIG, "project = 'a'\nserver = 'http://127.0.0.1:1'");
        });
        assert_finds(id, "so the guard is open", |world| {
            world.write(".git/workban/board.sqlite", "no database".repeat(100));
        });
        assert_finds(id, "is not a folder", |world| {
            std::fs::remove_dir_all(world.repo.join(".git/workban")).unwrap();
            world.write(".git/workban", "");
        });
        assert_finds(id, "fail: the guard is off", |world| {
            std::fs::remove_dir_all(world.repo.join(".git")).unwrap();
            world.write(".git", "gitdir: /gone/.git/worktrees/shop\n");
        });

        let world = used_by_both();
        for (name, value) in [("WORKBAN_GUARD", "off"), ("PATH", "/nowhere")] {
            let ran = world.workban("doctor --json").env(name, value).run();
            assert_has(&ran.check(id), &["fail: ", name]);
        }
    }
}

#[test]
fn the_winning_layer_decides_for_claude_code() {
    let world = used_by_both();
    let verdict = || world.doctor("claude-guard");

    world.write(USER_SETTINGS, DISABLE_HOOKS);
    assert_has(&verdict(), &["fail: ~/.claude/settings.json turns"]);
    world.write(LOCAL_SETTINGS, r#"{"disableAllHooks": false}"#);
    assert_has(&verdict(), &["ok: "]);

    world.write(USER_SETTINGS, GUARD_OFF);
    assert_has(&verdict(), &["fail: ", "`env` in ~/.claude/settings.json"]);
    world.write(LOCAL_SETTINGS, GUARD_OFF.replace("off", "on"));
    assert_has(&verdict(), &["ok: "]);

    // A file that the client ignores has no say.
    world.edit(LOCAL_SETTINGS, |text| {
        text.replacen('{', "{\"model\": 4,", 1)
    });
    assert_has(&verdict(), &["fail: "]);
}

#[test]
fn a_handler_that_cannot_deny_fails_the_verdict() {
    let id = "claude-guard";
    assert_finds(id, "does not cover Bash", |world| {
        world.edit(SETTINGS, |text| text.replace("|Bash|", "|"));
    });
    assert_finds(id, "is `async`", |world| {
        add_to_guard(world, SETTINGS, r#""async": true"#);
    });
    assert_finds(id, "has an `if`", |world| {
        add_to_guard(world, SETTINGS, r#""if": "Bash(git *)""#);
    });
    assert_finds(id, "PATH under `env`", |world| {
        world.write(LOCAL_SETTINGS, r#"{"env": {"PATH": "/nowhere"}}"#);
    });
    assert_finds("codex-guard", "does not cover apply_patch", |world| {
        world.edit(CODEX_HOOKS, |text| text.replace("apply_patch|", ""));
    });

    for (launch, expected) in [
        ("/gone/workban", "no program `/gone/workban`"),
        ("npx workban@latest", "would download"),
        ("WORKBAN_GUARD=off workban", "remove it from the command"),
    ] {
        assert_finds(id, expected, |world| {
            world.edit(SETTINGS, |text| {
                text.replace("\"workban hook", &format!("\"{launch} hook"))
            });
        });
    }
}

#[test]
fn a_launcher_may_come_from_a_variable_in_the_settings() {
    let world = used_by_both();
    world.edit(SETTINGS, |text| text.replace("\"workban ", "\"$WORKBAN "));
    assert_has(&world.doctor("claude-guard"), &["fail: "]);

    let settings = json!({"env": {"WORKBAN": "workban"}});
    world.write(LOCAL_SETTINGS, settings.to_string());
    assert_has(&world.doctor("claude-guard"), &["ok: "]);
}

#[test]
fn the_directory_decides_which_files_count() {
    let world = used_by_both();
    world.write("src/a.txt", "");
    world.commit();
    world.git("worktree add -q ../other");

    let in_src = check_in(&world, "src", "claude-guard");
    assert_has(&in_src, &["fail: ", "subdirectory", "init --global"]);
    world.write(LOCAL_SETTINGS, DISABLE_HOOKS);
    let in_worktree = check_in(&world, "../other", "claude-guard");
    assert_has(&in_worktree, &["fail: ~/shop/.claude/settings.local.json"]);

    world.write("src/.codex/config.toml", "features.hooks = false");
    assert_has(&check_in(&world, ".", "codex-guard"), &["ok: "]);
    let in_src = check_in(&world, "src", "codex-guard");
    assert_has(&in_src, &["fail: src/.codex/config.toml turns"]);

    world.git("init -q vendor");
    let in_clone = check_in(&world, "vendor", "codex-guard");
    assert_has(&in_clone, &["fail: ", "a project of its own"]);
}

#[test]
fn either_approved_copy_guards_codex() {
    let world = World::set_up();
    world.ok("init --global --yes");

    approve(&world);
    assert_has(&world.doctor("codex-guard"), &["from .codex/hooks.json |"]);
    let approval = world.doctor("codex-approval");
    assert_has(&approval, &["fail: ", "in ~/.codex/hooks.json, never"]);

    approve_files(&world, &[USER_CODEX_HOOKS]);
    assert_has(&world.doctor("codex-guard"), &["from ~/.codex/hooks.json"]);

    approve_files(&world, &[]);
    assert_has(&world.doctor("codex-guard"), &["fail: ", "never approved"]);
}

#[test]
fn a_sparse_checkout_is_no_drift_but_needs_the_user_scope() {
    let world = used_by_both();
    world.write("src/a.txt", "");
    world.commit();
    world.git("sparse-checkout set src");

    assert_has(&world.doctor("drift"), &["ok: ", "sparse"]);
    for id in VERDICTS {
        assert_has(&world.doctor(id), &["fail: a sparse checkout", "--global"]);
    }

    world.ok("init --global --yes");
    approve_files(&world, &[USER_CODEX_HOOKS]);
    assert!(world.ok("doctor").contains("0 failed, 0 warnings"));
}

#[test]
fn drift_in_the_user_scope_and_a_private_config_are_named() {
    let world = World::new();
    use_claude(&world);
    world.ok("init --private");
    assert_has(&world.doctor("drift"), &["warn: ", "init --global"]);

    world.ok("init --global --yes");
    world.remove(USER_SETTINGS);
    for id in ["user-drift", "claude-guard"] {
        assert_has(&world.doctor(id), &["fail: ", "workban sync --global"]);
    }

    world.write(".git/workban/config.toml", "project = 1");
    assert_has(&world.doctor("config"), &["edit .git/workban/config.toml"]);
}

#[test]
fn a_handler_whose_answer_cannot_arrive_fails_the_verdict() {
    let is_dash = std::fs::canonicalize("/bin/sh").unwrap().ends_with("dash");
    for (line, expected) in [
        ("which workban && workban hook guard", "prints in front"),
        (". ~/.cargo/env; workban hook guard", "needs `~/.cargo/env`"),
        ("workban hook guard >/dev/null", "does not reach"),
        (". ~/path.sh && workban hook guard", "ok"),
        ("bash -c 'source ~/path.sh && workban hook guard'", "ok"),
        (
            "source ~/path.sh && workban hook guard",
            if is_dash { "has no `source`" } else { "ok" },
        ),
    ] {
        let world = used_by_both();
        world.write("../path.sh", "");
        world.edit(SETTINGS, |text| text.replace("workban hook guard", line));

        let verdict = world.doctor("claude-guard");
        assert_has(&verdict, &[expected]);
        assert_eq!(verdict.starts_with("ok"), expected == "ok", "{verdict}");
    }
}

#[test]
fn a_permission_rule_that_denies_starting_a_task_is_named() {
    let world = used_by_both();
    for (rule, is_named) in [
        ("Bash(workban:*)", true),
        ("Bash(workban task *)", true),
        ("Bash(workban uninstall:*)", false),
        ("Bash(w:*)", false),
    ] {
        world.write(
            USER_SETTINGS,
            json!({"permissions": {"deny": [rule]}}).to_string(),
        );
        assert_eq!(world.ok("doctor").contains(rule), is_named, "{rule}");
    }
}
