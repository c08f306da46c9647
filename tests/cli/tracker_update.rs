//! `task import` keeps a board in step with a tracker, on a local board and on a server.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::web::Running;
use crate::world::{World, assert_has};

const FIRST: &str = "Issue key,Summary,Description,Status,Priority\n\
                     S-1,Cart,Old text,To Do,Low\n\
                     S-2,Tax,,To Do,Medium\n\
                     S-3,Fonts,,In Progress,Medium\n";

fn on_each_board(check: impl Fn(&World)) {
    check(&World::set_up());

    let world = World::new();
    let server = Running::serve(&world, "127.0.0.1:0");
    let url = format!("http://{}", server.address());
    let token = world.ok("token create dev --data ../server");
    let login = world.workban("login --token-stdin").args(&url);
    login.stdin(token).ok();
    world.workban("init --yes --server").args(&url).ok();
    check(&world);
}

#[track_caller]
fn import(world: &World, file: &str) -> String {
    world.workban("task import").stdin(file).ok()
}

/// Also checks that the same file changes nothing a second time.
#[track_caller]
fn update(world: &World, file: &str) -> String {
    let output = world.workban("task import --update").stdin(file).ok();
    let before = tasks(world);

    let again = world.workban("task import --update --json").stdin(file);
    let again = again.run().json();
    assert_eq!([&again["created"], &again["updated"]], [&json!([]); 2]);
    assert_eq!(tasks(world), before);
    output
}

fn tasks(world: &World) -> Value {
    world.workban("task list --json").run().json()
}

/// One field of each task that is not archived.
fn all(world: &World, field: &str) -> Value {
    let tasks = tasks(world);
    let tasks = tasks.as_array().unwrap().iter();
    tasks.map(|task| task[field].clone()).collect()
}

#[test]
fn only_an_update_brings_the_trackers_changes() {
    on_each_board(|world| {
        import(world, FIRST);
        let later = "Issue key,Summary,Description,Status,Priority\n\
                     s-1,Basket,,In Review,P2-High\n\
                     S-2,Tax,,To Do,Medium\n\
                     S-3,Fonts,,Done,Medium\n";

        let before = tasks(world);
        assert_has(&import(world, later), &["for 2 tasks: 1, 3", "--update"]);
        assert_eq!(tasks(world), before);

        assert_eq!(
            update(world, later),
            "Imported 0 tasks\nUpdated 2 tasks: 1, 3\nSkipped 1 whose ref is on the board\n"
        );
        assert_eq!(all(world, "title"), json!(["Basket", "Tax", "Fonts"]));
        assert_eq!(all(world, "description"), json!(["", "", ""]));
        assert_eq!(all(world, "priority"), json!(["high", "normal", "normal"]));
        assert_eq!(all(world, "status"), json!(["backlog", "backlog", "done"]));
        assert_has(&world.ok("task show 1"), &["was \"Cart\"", "Old text"]);
        assert_has(&world.ok("task show 3"), &["from In Progress to Done"]);
        assert!(!import(world, later).contains("--update"));
    });
}

#[test]
fn a_missing_column_or_an_unknown_word_changes_nothing() {
    on_each_board(|world| {
        import(world, FIRST);
        let before = tasks(world);
        update(world, "Key,Summary\nS-1,Cart\nS-3,Fonts\n");
        update(world, "Key,Status,Priority\nS-1,Simmering,Soon\n");
        assert_eq!(tasks(world), before);

        update(world, "Key,Status\nS-1,Closed\n");
        let task = world.show(1);
        assert_eq!([&task["title"], &task["status"]], ["Cart", "done"]);
    });
}

#[test]
fn a_running_task_keeps_its_status_and_a_done_one_stays_done() {
    on_each_board(|world| {
        import(world, FIRST);
        world.task("s1", "start 1").ok();
        world.ok("task done 2");
        world.ok("task start 3");

        let later =
            "ID,Title,Status,Archived\nS-1,Basket,Done,\nS-2,Tax,Todo,\nS-3,Fonts,Todo,yes\n";
        assert_has(&update(world, later), &["a running task", ": 1, 3"]);
        assert_eq!(
            all(world, "status"),
            json!(["in-progress", "done", "in-progress"])
        );
        let task = world.show(1);
        assert_eq!([&task["title"], &task["session"]], ["Basket", "s1"]);

        world.task("s1", "move 1 testing").ok();
        update(world, later);
        assert_eq!(world.show(1)["status"], "done");
    });
}

#[test]
fn a_task_whose_session_has_ended_is_closed_with_its_issue() {
    on_each_board(|world| {
        import(world, FIRST);
        world.task("s1", "start 1").ok();
        world.ok("state report ended --session s1");

        update(world, "ID,Status\nS-1,Canceled\n");
        assert_eq!(world.show(1)["status"], "done");
    });
}

#[test]
fn no_priority_in_the_tracker_leaves_the_boards_alone() {
    let world = World::set_up();
    let file = "ID,Title,Priority\nS-1,Cart,No priority\nS-2,Tax,None\n";
    assert_eq!(import(&world, file), "Imported 2 tasks: 1 to 2\n");
    world.ok("task edit 1 --priority urgent");

    update(&world, file);
    assert_eq!(all(&world, "priority"), json!(["urgent", "normal"]));
}

#[test]
fn an_update_that_fails_changes_nothing() {
    on_each_board(|world| {
        import(world, FIRST);
        let before = tasks(world);
        let call = world.workban("task import --update");
        let error = call.stdin("Key,Status\nS-1,Done\nS-9,Done\n").exits(2);
        assert_has(&error, &["S-9 is not on the board", "`Title`"]);
        assert_eq!(tasks(world), before);
    });
}

#[test]
fn an_archived_issue_is_no_work_and_holds_nothing_up() {
    on_each_board(|world| {
        let file = "ID,Title,Status,Blocked by,Archived\n\
                    S-1,Dropped,Todo,,2026-03-02\n\
                    S-2,Cart,Todo,,\n\
                    S-3,Tax,Todo,\"S-1, S-2\",\n\
                    S-4,Fonts,Todo,,\n";
        assert_eq!(
            import(world, file),
            "Imported 3 tasks: 1 to 3\nSkipped 1 that the tracker has archived\n"
        );
        assert_eq!(all(world, "after"), json!([[], [1], []]));

        let later = file.replace("Cart,Todo,,", "Cart,Todo,,2026-04-01");
        let later = later.replace("Fonts,Todo,,", "Fonts,Done,,2026-04-01");
        update(world, &later);
        assert_eq!(world.show(1)["archived"], true);
        assert_eq!(all(world, "status"), json!(["backlog", "done"]));
        assert_eq!(all(world, "after"), json!([[], []]));
    });
}

#[test]
fn a_link_reaches_the_board_and_one_to_nowhere_is_named() {
    on_each_board(|world| {
        import(world, FIRST);
        world.ok("task edit 2 --after 3");
        let file = "Key,Summary,Inward issue link (Blocks),Outward issue link (Blocks)\n\
                    S-4,Logo,s-1,S-2\n\
                    S-5,Menu,WEB-9,WEB-8\n";

        let output = import(world, file);
        assert_has(&output, &["nor on the board: WEB-9\n", "for 1 task: 2"]);
        assert_eq!(all(world, "after"), json!([[], [3], [], [1], []]));

        update(world, file);
        assert_eq!(all(world, "after"), json!([[], [3, 4], [], [1], []]));
        assert_has(&world.ok("task show 2"), &["it waited for 3"]);
    });
}

#[test]
fn a_cycle_loses_the_link_that_matters_least() {
    on_each_board(|world| {
        let file = "ID,Title,Status,Blocked by\n\
                    S-1,A,Todo,S-2\nS-2,B,Todo,S-1\n\
                    S-3,C,Todo,S-3\n\
                    S-4,D,Done,S-5\nS-5,E,Todo,S-6\nS-6,F,Todo,S-4\n";
        let output = update(world, file);
        assert_has(
            &output,
            &["cycle is left out: 2 after 1, 3 after 3, 6 after 4"],
        );
        assert_eq!(all(world, "after"), json!([[2], [], [], [5], [6], []]));
    });
}

#[test]
fn too_many_blockers_stop_no_import() {
    let world = World::set_up();
    let mut file = "ID,Title,Blocks\nS-0,Release,\n".to_owned();
    for number in 1..=101 {
        writeln!(file, "S-{number},Step,S-0").unwrap();
    }
    assert_has(&update(&world, &file), &["only 100 of the issues"]);
    let first_hundred: Vec<i64> = (2..=101).collect();
    assert_eq!(world.show(1)["after"], json!(first_hundred));
}

#[test]
fn a_ref_that_two_tasks_have_changes_neither_until_one_is_archived() {
    on_each_board(|world| {
        world.ok("task create Cart --ref S-1");
        world.ok("task create Copy --ref S-1");
        let file = "ID,Title\nS-1,Basket\nS-1,Repeated\n";
        assert_has(
            &update(world, file),
            &["several tasks have is skipped: S-1"],
        );
        assert_eq!(all(world, "title"), json!(["Cart", "Copy"]));

        world.ok("task archive 2");
        update(world, file);
        assert_eq!(all(world, "title"), json!(["Basket"]));
        assert_eq!(world.show(2)["title"], "Copy");
    });
}
