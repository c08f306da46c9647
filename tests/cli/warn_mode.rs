//! With `guard.mode = "warn"`, the guard denies nothing, and tells the agent once in a turn.

use serde_json::{Value, json};

use crate::world::{CONFIG, RULE, World, assert_has};

fn warning(settings: &str) -> World {
    let world = World::set_up();
    let config = format!("project = 'shop'\n{settings}\n[guard]\nmode = 'warn'\n");
    world.write(CONFIG, config);
    world
}

fn write(world: &World, fields: Value) -> String {
    let mut call = fields;
    call["tool_name"] = json!("Write");
    call["tool_input"] = json!({"file_path": world.repo.join("a.txt")});
    world.hook("guard", "PreToolUse", &call).ok()
}

/// Returns `guarded` and `unchecked` as the board has them.
fn counts(world: &World) -> Value {
    world.ok("usage flush");
    let export = world.ok("export");
    let line = export.lines().find(|line| line.contains("heard_at"));
    let session: Value = serde_json::from_str(line.unwrap()).unwrap();
    json!([session["guarded"], session["unchecked"]])
}

#[test]
fn a_warning_names_the_write_and_decides_nothing() {
    let world = warning("");
    let answer: Value = serde_json::from_str(&write(&world, json!({}))).unwrap();
    let text = &answer["hookSpecificOutput"]["additionalContext"];
    let context = json!({"hookEventName": "PreToolUse", "additionalContext": text});
    assert_eq!(answer, json!({"hookSpecificOutput": context}));

    let text = text.as_str().unwrap();
    assert_has(text, &["a.txt", "workban task create", "only a warning"]);
    assert!(!text.contains("try again"));
}

#[test]
fn a_prompt_or_a_new_id_begins_a_turn() {
    let world = warning("");
    let warns = |fields| !write(&world, fields).is_empty();
    assert!(warns(json!({})) && !warns(json!({})));

    let notification = json!({"prompt": "<task-notification>"});
    world.hook("state", "UserPromptSubmit", &notification).ok();
    assert!(!warns(json!({})));
    world.hook("state", "UserPromptSubmit", &json!({})).ok();
    assert!(warns(json!({})));

    for key in ["prompt_id", "turn_id"] {
        let turns = ["a", "a", "b", "a"].map(|id| warns(json!({key: format!("{key}{id}")})));
        assert_eq!(turns, [true, false, true, false]);
    }
}

#[test]
fn a_client_that_drops_an_early_notice_gets_it_after_the_call() {
    let world = warning("modules = ['tasks', 'guard']");
    let call = json!({
        "tool_name": "write_file",
        "tool_input": {"file_path": "a.txt"},
        "transcript_path": world.home.join("chat.jsonl"),
    });
    let after = || world.hook("audit --agent gemini", "AfterTool", &call).ok();
    let warns = || {
        assert_eq!(
            world.hook("guard --agent gemini", "BeforeTool", &call).ok(),
            ""
        );
        after().contains("only a warning")
    };
    let add_line = |content: &str| {
        let now = jiff::Timestamp::now();
        let line = format!(r#"{{"timestamp":"{now}","type":"user","content":[{content}]}}"#);
        world.edit("../chat.jsonl", |text| text + &line + "\n");
    };

    world.write("../chat.jsonl", "");
    add_line(r#"{"text":"Go."}"#);
    assert!(warns());
    assert_eq!(after(), "");
    add_line(r#"{"functionResponse":{}}"#);
    assert!(!warns());
    add_line(r#"{"text":"Go on."}"#);
    assert!(warns() && !warns());
}

#[test]
fn the_audit_speaks_only_in_a_turn_without_a_warning() {
    let world = warning("");
    let audit = |name| {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "shopctl"}});
        world.hook("guard", "PreToolUse", &call).ok();
        std::thread::sleep(std::time::Duration::from_millis(20));
        world.write(name, "x");
        world.hook("audit", "PostToolUse", &call).ok()
    };
    assert_has(&audit("b.txt"), &["b.txt"]);
    write(&world, json!({}));
    assert_eq!(audit("c.txt"), "");
}

#[test]
fn each_write_without_a_task_counts_once() {
    let world = warning("");
    // With both scopes, each call runs the guard twice.
    for id in ["c1", "c1", "c2", "c2"] {
        write(&world, json!({"tool_use_id": id}));
    }
    assert_eq!(counts(&world), json!([true, 2]));

    world.ok("state report --session s1");
    world.task("s1", "create Cart --start").ok();
    assert_eq!(write(&world, json!({"prompt_id": "p2"})), "");
    assert_eq!(counts(&world), json!([true, 2]));
}

#[test]
fn a_patch_that_codex_asks_about_twice_counts_once() {
    let world = warning("");
    let patch = "*** Begin Patch\n*** Add File: a.txt\n+x\n*** End Patch";
    let command = format!("apply_patch <<'EOF'\n{patch}\nEOF");
    for (tool, input, id) in [
        ("Bash", command.as_str(), "call_73d23a18c008"),
        ("apply_patch", patch, "01a2abb0-4d0a-7ce0-aeb1-5ad9133132ee"),
    ] {
        let input = json!({"command": input});
        let call =
            json!({"tool_name": tool, "tool_input": input, "tool_use_id": id, "turn_id": "t1"});
        world.hook("guard --agent codex", "PreToolUse", &call).ok();
    }
    assert_eq!(counts(&world), json!([true, 1]));
}

#[test]
fn a_denied_write_does_not_count_and_one_in_an_outage_does() {
    let world = World::set_up();
    world.edit_as("s1").ok();
    assert_eq!(counts(&world), json!([true, null]));

    let worker = crate::outbox::pose_as_the_worker(&world);
    let board = ".git/workban/board.sqlite";
    let intact = std::fs::read(world.repo.join(board)).unwrap();
    world.write(board, "no database");
    assert_eq!(world.edit_as("s1").ok(), "");
    world.write(board, intact);
    drop(worker);
    assert_eq!(counts(&world), json!([true, 1]));
}

#[test]
fn neither_a_missing_login_nor_an_outage_denies() {
    let without_login = warning("server = 'http://127.0.0.1:1'");
    let broken = warning("");
    broken.edit(CONFIG, |text| text + "offline = 'deny'\n");
    broken.write(".git/workban/board.sqlite", "no database");

    for world in [without_login, broken] {
        let answer = write(&world, json!({}));
        assert_has(&answer, &["only a warning", "Tell the user"]);
        assert!(!answer.contains("permissionDecision"));
        assert!(!world.start_session().contains("denies"));
    }
}

#[test]
fn the_briefing_explain_and_doctor_say_that_it_only_warns() {
    let world = warning("auto_update = false");
    world.write("../.claude/history.jsonl", "");
    assert_has(&world.doctor("claude-guard"), &["ok: ", "only warns"]);
    assert_has(&world.workban("explain 'rm a'").exits(1), &["Warned of"]);

    world.remove(RULE);
    assert_has(
        &world.start_session(),
        &["Start a task in this session before"],
    );
}
