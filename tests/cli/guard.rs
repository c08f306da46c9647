//! `hook guard` and `explain` on the local board. Which commands write is tested in the library.

use std::path::Path;

use serde_json::json;

use crate::skip::skip;
use crate::world::{CONFIG, World, assert_has};

#[test]
fn only_the_sessions_own_running_task_opens_the_guard() {
    let world = World::set_up();
    assert_has(
        &world.edit_as("s1").denial(),
        &[
            "a.txt",
            "workban task create",
            "command of its own",
            "`--session s1`",
        ],
    );
    world.task("s2", "create Cart --start").ok();
    assert_has(
        &world.edit_as("s1").denial(),
        &["Task 1 (Cart) is a neighbour's"],
    );
    assert_eq!(world.edit_as("s2").denial(), "");
    world.task("s2", "move 1 testing").ok();
    assert_has(
        &world.edit_as("s2").denial(),
        &["is Testing", "`workban task start 1`"],
    );
    let patch = json!({
        "session_id": "s2",
        "tool_name": "apply_patch",
        "tool_input": {"command": "*** Add File: b.txt"},
    });
    assert_has(
        &world
            .hook("guard --agent codex", "PreToolUse", &patch)
            .denial(),
        &["b.txt", "`workban task start 1 --agent codex`"],
    );
}

#[test]
fn the_resolved_path_decides() {
    let world = World::set_up();
    world.commit();
    world.git("worktree add -q ../linked");
    world.link("../shortcut", "shop");
    world.link("outward", "../tmp");
    world.write(CONFIG, "project = 'shop'\n[guard]\nallow = ['plans/**']\n");
    for (path, is_denied) in [
        ("../linked/a", true),
        ("../shortcut/a", true),
        ("outward/a", false),
        (".git/a", false),
        ("plans/a", false),
    ] {
        for (tool, field) in [("Edit", "file_path"), ("NotebookEdit", "notebook_path")] {
            let denial = world
                .guard("s1", tool, &json!({field: world.repo.join(path)}))
                .denial();
            assert_eq!(!denial.is_empty(), is_denied, "{tool} {path}: {denial}");
        }
    }
}

#[test]
fn the_repo_is_the_sessions_wherever_a_command_runs() {
    let world = World::set_up();
    let other = World::set_up();
    let run = |command: &str, cwd| {
        let fields = json!({"cwd": cwd, "tool_name": "Bash", "tool_input": {"command": command}});
        world.hook("guard --agent codex", "PreToolUse", &fields)
    };
    assert_has(
        &run("touch shop/a", &world.home).denial(),
        &["`touch` would change a"],
    );
    assert_has(
        &run("touch a", &world.repo).at(&world.home).denial(),
        &["`touch` would change a"],
    );
    assert_eq!(run("touch a", &other.repo).denial(), "");
    assert_ne!(
        run(&format!("touch '{}/a'", world.repo.display()), &other.repo).denial(),
        ""
    );
}

#[test]
fn a_guard_that_is_switched_off_allows_and_everyone_is_told() {
    let world = World::set_up();
    assert_eq!(world.edit_as("s1").env("WORKBAN_GUARD", "off").denial(), "");

    let session = world.hook("session", "SessionStart", &json!({}));
    let context = session.env("WORKBAN_GUARD", "off").ok();
    assert_has(&context, &["WORKBAN_GUARD=off"]);

    let doctor = world.workban("doctor --json").env("WORKBAN_GUARD", "off");
    assert_has(&doctor.run().check("guard"), &["fail: "]);
    assert_has(&world.doctor("guard"), &["ok: the guard last ran here"]);
}

#[test]
fn an_invalid_config_locks_no_one_out_and_the_session_is_told() {
    let world = World::set_up();
    world.write(CONFIG, "project = \n");
    assert_eq!(world.edit_as("s1").denial(), "");
    assert_has(
        &world.start_session(),
        &[".workban.toml:1:", "the guard is open"],
    );
}

#[test]
fn a_command_over_the_limits_needs_a_task_and_no_more() {
    let world = World::set_up();
    world.task("s2", "create Cart --start").ok();
    for (command, cause) in [
        ("(".repeat(100_000), "64 deep"),
        ("x".repeat(17 << 20), "16 MiB"),
        ("echo 'a".into(), "cannot be parsed"),
    ] {
        let input = json!({"command": command});
        assert_has(&world.guard("s1", "Bash", &input).denial(), &[cause]);
        assert_eq!(world.guard("s2", "Bash", &input).denial(), "");
    }
}

#[test]
fn explain_shows_each_write_and_the_verdict() {
    let world = World::set_up();
    let output = world
        .workban("explain 'ls > /tmp/list; cd docs && rm $X a.md'")
        .exits(1);
    let rows: Vec<String> = output
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    let outside = Path::new("/tmp").canonicalize().unwrap().join("list");
    let expected = [
        "WRITER TARGET WHERE".into(),
        format!("> {} outside the repo", outside.display()),
        "rm <unknown> a target that cannot be resolved counts as in the repo".into(),
        format!("rm {}/docs/a.md in the repo", world.repo.display()),
        "Denied unless the session has a task In Progress".into(),
    ];
    assert_eq!(rows, expected);
    assert_eq!(
        world.ok("explain 'git status'"),
        "Allowed: the guard sees no write\n"
    );

    let powershell = world.workban("explain --powershell --json -");
    assert_eq!(powershell.stdin("del a").run().json()["needs_task"], true);
}

#[test]
fn the_folder_for_plans_is_free_unless_it_is_the_whole_work_tree() {
    let world = World::set_up();
    let write = |path: &str| {
        let input = json!({"file_path": world.repo.join(path)});
        world.guard("s1", "Write", &input).denial()
    };
    assert_has(&write("docs/plans/cart.md"), &["no task"]);

    for file in ["../.claude/settings.json", ".claude/settings.local.json"] {
        world.write(file, r#"{"plansDirectory": "./docs/plans"}"#);
        assert_eq!(write("docs/plans/cart.md"), "");
        assert_has(&write("docs/plans-old/cart.md"), &["no task"]);
        world.write(file, r#"{"plansDirectory": "."}"#);
        assert_has(&write("cart.md"), &["no task"]);
    }
}

#[test]
fn git_clean_is_judged_by_the_paths_that_it_names() {
    let world = World::set_up();
    world.edit(".workban.toml", |text| {
        text + "[guard]\nallow = ['docs/**']\n"
    });
    world.write("docs/a.md", "");
    world.ok("explain 'git clean -fd docs'");
    world
        .workban("explain 'git -C docs clean -fd ../src'")
        .exits(1);
}

#[test]
fn everything_can_be_allowed() {
    let world = World::set_up();
    world.write(CONFIG, "project = 'shop'\n[guard]\nallow = ['**']\n");
    for command in [
        "npm install",
        "git apply a.patch",
        "rm -r $UNSET ..",
        "cd /tmp; python3 -c 'open(\"a\", \"w\")'",
        "echo 'unclosed",
        &"(".repeat(100_000),
    ] {
        let input = json!({"command": command});
        assert_eq!(world.guard("s1", "Bash", &input).denial(), "");
    }
}

#[test]
fn git_checkout_prefers_a_branch_to_a_folder() {
    for store in [
        "gc --auto",
        "pack-refs --all",
        "refs migrate --ref-format=reftable",
    ] {
        let world = World::set_up();
        for folder in ["docs", "v1", "site", "src", "gone"] {
            world.write(&format!("{folder}/a.md"), "");
        }
        world.commit();
        world.git("branch docs");
        world.git("branch gone");
        world.git("branch src/cart");
        world.git("tag v1");
        world.git("remote add origin ../elsewhere");
        world.git("update-ref refs/remotes/origin/site HEAD");
        world.git("update-ref refs/remotes/origin/old/src HEAD");

        // Git migrates no repo that has reflogs before 2.48, and none at all before 2.46.
        std::fs::remove_dir_all(world.repo.join(".git/logs")).unwrap();
        let stored = world
            .program("git")
            .args(store.split(' '))
            .status()
            .unwrap();
        if !stored.success() {
            skip(&format!("this git cannot `{store}`"));
            continue;
        }
        world.git("branch -D gone");

        for free in ["docs", "v1", "site"] {
            world.ok(&format!("explain 'git checkout {free}'"));
        }
        for paths in [
            "-- docs",
            "docs/",
            "docs src",
            "src",
            "gone",
            "--no-guess site",
        ] {
            world
                .workban(&format!("explain 'git checkout {paths}'"))
                .exits(1);
        }
        world.git("config checkout.guess false");
        world.workban("explain 'git checkout site'").exits(1);
    }
}
