//! Planning from the command line: order, long text, `task import` and unattended runs.

use serde_json::json;

use crate::world::{World, assert_has};

const JIRA: &str = "Summary,Issue key,Priority\r\nGröße,SHOP-7,High\r\nTax,SHOP-9,Medium\r\n";

#[test]
fn the_list_and_the_details_show_the_plan() {
    let world = World::set_up();
    world.ok("task create Cart");
    world.ok("task create Tax --priority HIGH --after #1 --assign ada --ref SHOP-7");

    assert_eq!(
        world.ok("task list --open"),
        "N  STATUS   OWNER  AGENT  TITLE  PLAN\n\
         2  Backlog  dev           Tax    high, for ada, waits for 1\n\
         1  Backlog  dev           Cart\n"
    );
    let limited = world.workban("task list --limit 1").run();
    assert_has(&limited.stdout, &["Cart"]);
    assert!(!limited.stdout.contains("Tax"));
    assert_has(&limited.stderr, &["there are more"]);

    let started = world.task("s1", "start 2").run();
    assert_has(&started.stderr, &["it waits for 1"]);

    world.ok("task done 1");
    assert_has(
        &world.ok("task show 2"),
        &[
            "Priority  high\n",
            "After     1 (Done)\n",
            "Assignee  ada\n",
            "Ref       SHOP-7\n",
        ],
    );
}

#[test]
fn a_dash_reads_the_description_from_stdin() {
    let world = World::set_up();
    let create = || world.workban("task create Cart --description -");

    create().stdin("\u{feff}Two\r\nlines\r\n").ok();
    assert_eq!(world.show(1)["description"], "Two\nlines");

    let edit = world.workban("task edit 1 --description -");
    edit.stdin("New").ok();
    assert_eq!(world.show(1)["description"], "New");

    let too_long = create().stdin("x".repeat(300_000)).exits(2);
    assert_has(&too_long, &["over the limit of 65536 bytes"]);
    let not_utf8 = create().stdin(b"a\nGr\xf6\xdfe".to_vec()).exits(2);
    assert_has(&not_utf8, &["stdin:2:3: the text is not UTF-8"]);
}

#[test]
fn an_import_can_run_again_in_any_encoding_with_a_byte_order_mark() {
    let world = World::set_up();
    let import = |bytes: Vec<u8>| world.workban("task import").stdin(bytes).ok();
    let marked = format!("\u{feff}{JIRA}");

    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(import(utf16), "Imported 2 tasks: 1 to 2\n");
    assert_eq!(world.show(1)["title"], "Größe");
    assert_eq!(world.show(1)["priority"], "high");

    assert_eq!(
        import(marked.into_bytes()),
        "Imported 0 tasks\nSkipped 2 whose ref is on the board\n"
    );
}

#[test]
fn a_bad_row_imports_nothing() {
    let world = World::set_up();
    let import = world.workban("task import");
    let error = import.stdin(format!("{JIRA},SHOP-10,\r\n")).exits(2);
    assert_has(&error, &["line 4 (SHOP-10)", "nothing was imported"]);
    assert_eq!(world.ok("task list"), "No tasks\n");
}

fn start_unattended(world: &World, task: &str, session: &str, source: &str) -> String {
    let fields = json!({"session_id": session, "source": source});
    let hook = world.hook("session", "SessionStart", &fields);
    hook.env("WORKBAN_TASK", task).ok()
}

#[test]
fn an_unattended_run_gets_its_task_once() {
    let world = World::set_up();
    world.ok("task create Cart");

    let briefing = start_unattended(&world, "#1", "s1", "startup");
    assert_has(
        &briefing,
        &["Running in this session:\n- 1 Cart", "started task 1"],
    );
    assert_eq!(world.edit_as("s1").ok(), "");
    assert_eq!(world.show(1)["branch"], "main");

    world.task("s1", "move 1 testing").ok();
    for source in ["resume", "compact"] {
        let briefing = start_unattended(&world, "1", "s1", source);
        assert!(!briefing.contains("WORKBAN_TASK"), "{briefing}");
    }
    assert_eq!(world.show(1)["status"], "testing");
}

#[test]
fn an_unattended_run_is_told_why_it_has_no_task() {
    let world = World::set_up();
    world.task("s1", "create Held --start").ok();
    world.ok("task create Finished");
    world.ok("task done 2");

    for (index, (task, cause)) in [
        ("1", "task 1 is held by"),
        ("2", "task 2 is Done"),
        ("3", "there is no task 3"),
        ("SHOP-7", "no task has the number or the ref SHOP-7"),
    ]
    .into_iter()
    .enumerate()
    {
        let session = format!("new{index}");
        let briefing = start_unattended(&world, task, &session, "startup");
        assert_has(&briefing, &["started no task", cause]);
        world.edit_as(&session).denial();
    }
}
