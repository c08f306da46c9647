//! What the hooks and the commands do while some modules are off.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::outbox::pose_as_the_worker;
use crate::reports::{DATA, tokens};
use crate::world::{CONFIG, RULE, World, assert_has, eventually};

const OUTBOX: &str = ".git/workban/outbox";

fn choose(world: &World, modules: &str) {
    world.write(CONFIG, format!("project = 'shop'\nmodules = [{modules}]\n"));
}

/// A repo with no parts, whose hooks are called as by the user scope.
fn with_modules(modules: &str) -> World {
    let world = World::new();
    choose(&world, modules);
    world.commit();
    world
}

fn shell(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "c1"})
}

fn expect_state(world: &World, state: &str) {
    eventually(|| world.show(1)["agent_state"].clone(), &json!(state));
}

#[test]
fn without_modules_no_hook_speaks_or_opens_a_board() {
    let world = World::set_up();
    choose(&world, "");
    world.ok("sync");
    world.write(".git/workban/board.sqlite", "no database");

    let start = world.hook("session", "SessionStart", &json!({}));
    assert_eq!(start.env("WORKBAN_TASK", "1").ok(), "");
    assert_eq!(world.edit_as("s1").ok(), "");
    for (hook, event) in [
        ("guard", "PreToolUse"),
        ("audit", "PostToolUse"),
        ("state", "PostToolUse"),
        ("usage", "Stop"),
    ] {
        assert_eq!(world.hook(hook, event, &shell("git commit")).ok(), "");
    }
    assert!(!world.has(OUTBOX) && !world.has(".git/workban/last-guard"));
    assert_has(&world.doctor("modules"), &["ok: none is on"]);
    assert!(!world.workban("doctor").run().stdout.contains(" board "));
}

#[test]
fn an_unreadable_config_speaks_of_a_guard_only_if_it_names_one() {
    let world = with_modules("'reporting'");
    world.edit(CONFIG, |text| text + "broken\n");
    world.edit_as("s1").ok();

    for text in [world.start_session(), world.doctor("config")] {
        assert_has(&text, &["workban does nothing here"]);
        assert!(!text.contains("guard"), "{text}");
    }
    assert!(!world.has(".git/workban/guard-open.log"));
}

#[test]
fn without_tasks_the_board_can_be_read_and_not_changed() {
    let world = with_modules("'tasks'");
    assert!(
        !world
            .task("s1", "create Cart --start")
            .ok()
            .contains("guard")
    );
    assert!(!world.start_session().contains("denied"));

    choose(&world, "");
    let refusal = world.task("s1", "create Tax").exits(1);
    assert_has(&refusal, &[r#"add "tasks" to `modules`"#]);
    for command in ["task list", "task show 1", "export"] {
        assert_has(&world.ok(command), &["Cart"]);
    }
    let explained = world.workban("explain 'rm README.md'").exits(1);
    assert_has(&explained, &["A guard would object", "`guard` is off"]);
}

#[test]
fn without_reporting_nothing_is_stored_or_sent() {
    let world = with_modules("'tasks', 'guard'");
    let transcript = format!("{DATA}/claude/transcript.jsonl");
    world.start_session();
    world.task("s1", "create Cart --start").ok();
    world.hook("guard", "PreToolUse", &shell("git commit")).ok();
    world
        .hook("usage", "Stop", &json!({"transcript_path": transcript}))
        .ok();

    for command in [
        &format!("usage report --session s1 --transcript '{transcript}'"),
        "state report working --session s1",
        "usage flush",
    ] {
        assert_has(
            &world.ok(command),
            &["`reporting` is off", "nothing is sent"],
        );
    }
    assert!(!world.has(OUTBOX));
    assert_eq!(tokens(&world, ""), json!([0, 0, 0, 0]));
}

#[test]
fn what_was_collected_waits_while_its_work_tree_has_reporting_off() {
    let world = with_modules("'reporting'");
    world.git("worktree add -q ../other");
    let worker = pose_as_the_worker(&world);
    let fields = json!({"transcript_path": format!("{DATA}/claude/transcript.jsonl")});
    world.hook("usage", "Stop", &fields).ok();

    choose(&world, "");
    drop(worker);
    world.ok("-C ../other usage flush");
    assert_eq!(tokens(&world, ""), json!([0, 0, 0, 0]));

    choose(&world, "'reporting'");
    world.ok("usage flush");
    assert_eq!(tokens(&world, ""), json!([615, 150, 4500, 6560]));
}

#[test]
fn without_reporting_a_task_shows_no_state_and_its_user_can_pick_it_up() {
    let world = World::set_up();
    world.task("s1", "create Cart --start").ok();
    world.ok("state report working --session s1");

    choose(&world, "'tasks', 'guard'");
    assert_eq!(world.show(1)["agent_state"], Value::Null);
    let briefing = world.hook("session", "SessionStart", &json!({"session_id": "s2"}));
    for text in [briefing.ok(), world.edit_as("s2").denial()] {
        assert_has(&text, &["may still run", "`workban task start 1`"]);
    }
    world.task("s2", "start 1").env("USER", "other").exits(1);
    world.task("s2", "start 1").ok();
}

#[test]
fn without_reporting_the_guard_tells_the_audit_that_a_neighbour_is_alive() {
    let world = with_modules("'tasks', 'guard'");
    world.task("s2", "create Cart --start").ok();
    let board = rusqlite::Connection::open(world.repo.join(".git/workban/board.sqlite")).unwrap();
    board
        .execute("UPDATE tasks SET status_since = 0", [])
        .unwrap();

    let audit = |name| {
        world.hook("guard", "PreToolUse", &shell("shopctl")).ok();
        std::thread::sleep(Duration::from_millis(20));
        world.write(name, "x");
        world.hook("audit", "PostToolUse", &shell("shopctl")).ok()
    };
    assert_has(&audit("a.txt"), &["a.txt"]);
    world.edit_as("s2").ok();
    assert_eq!(audit("b.txt"), "");
}

#[test]
fn without_the_guard_a_hook_after_a_call_ends_needs_approval() {
    let world = with_modules("'tasks', 'reporting'");
    world.task("s1", "create Cart --start").ok();
    for (hook, event) in [
        ("state", "PostToolUse"),
        ("state", "PostToolUseFailure"),
        ("audit", "PostToolUse"),
        ("guard", "PreToolUse"),
    ] {
        world.hook("state", "PermissionRequest", &json!({})).ok();
        expect_state(&world, "needs-approval");
        assert_eq!(world.hook(hook, event, &shell("rm a.txt")).ok(), "");
        expect_state(&world, "working");
    }

    world.hook("state", "Interrupt", &json!({})).ok();
    world.hook("state", "PostToolUse", &shell("sleep 9")).ok();
    world.ok("usage flush");
    assert_eq!(world.show(1)["agent_state"], "waiting");
    assert!(!world.ok("export").contains("guarded"));
}

#[test]
fn a_step_into_a_work_tree_without_the_guard_opens_only_that_one() {
    for name in ["../other", ".claude/worktrees/x"] {
        let world = World::set_up();
        world.commit();
        world.git(&format!("worktree add -q {name}"));
        world.ok(&format!("-C {name} init --modules tasks"));
        let other = world.repo.join(name).canonicalize().unwrap();
        let denial = |command: &str| {
            let mut call = shell(command);
            call["cwd"] = json!(other);
            world.hook("guard", "PreToolUse", &call).denial()
        };

        assert_eq!(denial("touch a.txt \"$(cat list)\""), "", "{name}");
        let back = format!("touch '{}/a.txt'", world.repo.display());
        assert_has(&denial(&back), &["no task In Progress"]);
    }
}

#[test]
fn without_the_guard_a_commit_in_another_work_tree_is_still_the_sessions() {
    for has_hook_before in [false, true] {
        let world = with_modules("'tasks', 'reporting'");
        world.git("worktree add -q ../other");
        world.task("s1", "create Cart --start").ok();
        world.hook("state", "UserPromptSubmit", &json!({})).ok();

        let arguments = "-C ../other commit -qm Cart --allow-empty";
        let call = shell(&format!("git {arguments}"));
        if has_hook_before {
            world.hook("guard", "PreToolUse", &call).ok();
        }
        std::thread::sleep(Duration::from_millis(20));
        world.git(arguments);
        world.hook("state", "PostToolUse", &call).ok();
        let own = world.git("-C ../other rev-parse HEAD");

        std::thread::sleep(Duration::from_millis(20));
        world.git("-C ../other commit -qm Foreign --allow-empty");
        world.hook("usage", "Stop", &json!({})).ok();
        world.ok("usage flush");
        assert_eq!(world.show(1)["commits"], json!([own.trim()]));
    }
}

#[test]
fn without_reporting_a_session_start_removes_old_notes() {
    let world = with_modules("'tasks'");
    let note = ".git/workban/sessions/old.config";
    world.write(note, "");
    let file = std::fs::File::open(world.repo.join(note)).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();

    world.start_session();
    assert!(!world.has(note));
}

#[test]
fn doctor_fails_nothing_for_a_guard_that_is_off() {
    let world = World::set_up();
    world.write("../.claude/history.jsonl", "");
    choose(&world, "'tasks', 'reporting'");
    world.ok("sync");

    let ran = world
        .workban("doctor --json")
        .env("WORKBAN_GUARD", "off")
        .run();
    assert_eq!(ran.code, Some(0), "{}", ran.stdout);
    assert!(!ran.stdout.contains("guard"), "{}", ran.stdout);
    assert_has(&ran.check("modules"), &["ok: tasks, reporting"]);
    assert_has(&ran.check("claude-session"), &["ok: "]);

    world.write(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    assert_has(
        &world.doctor("claude-session"),
        &["fail: ", "disableAllHooks"],
    );
}

#[test]
fn doctor_warns_of_a_cli_outside_the_range() {
    let world = World::set_up();
    world.write(CONFIG, "project = 'shop'\nrequires = '99.1'\n");
    assert_has(&world.doctor("requires"), &["warn: ", "99.1"]);
}

#[test]
fn doctor_examines_each_repo_of_a_fleet() {
    let world = World::set_up();
    world.git("init -q ../billing");
    world.ok("-C ../billing init --yes");
    world.git("init -q ../plain");
    world.workban("doctor --recursive").at(&world.home).ok();

    world.remove(RULE);
    let text = world.workban("doctor --recursive").at(&world.home).exits(1);
    assert_has(
        &text,
        &[
            "ok        billing",
            "failed    shop: 1 check",
            "  fail drift",
        ],
    );

    let ran = world
        .workban("doctor --recursive --json")
        .at(&world.home)
        .run();
    let repos = ran.json()["repos"].as_array().unwrap().clone();
    let paths: Vec<&Value> = repos.iter().map(|repo| &repo["path"]).collect();
    assert_eq!(
        json!(paths),
        json!([world.home.join("billing"), world.repo])
    );
    assert_eq!(repos[1]["checks"][0]["id"], "config");
}

#[test]
fn a_strict_fleet_check_names_the_repos_that_are_left_out() {
    let world = World::set_up();
    for folder in [
        "vendor/inner",
        "../private",
        "../billing",
        "../billing/inner",
    ] {
        world.git(&format!("init -q {folder}"));
    }
    world.ok("-C ../private init --private --yes");
    world.workban("check --recursive").at(&world.home).ok();

    let text = world
        .workban("check --recursive --strict")
        .at(&world.home)
        .exits(1);
    let failed: Vec<&str> = text.lines().filter(|it| !it.starts_with("ok")).collect();
    assert_eq!(
        failed,
        ["failed    billing: workban is not set up; run `workban init` there"]
    );
}
