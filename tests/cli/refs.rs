//! The names that a task carries: those of its people, who can hand it over, and its ref.

use serde_json::{Value, json};

use crate::revisions::Shared;
use crate::world::{World, assert_has};

const UNKNOWN: &str = "this board has never seen";

fn listed(world: &World, options: &str) -> Vec<i64> {
    let list = world.workban("task list --json").args(options).run().json();
    let tasks = list.as_array().unwrap().iter();
    tasks.map(|task| task["number"].as_i64().unwrap()).collect()
}

fn people(world: &World, number: i64) -> Value {
    let task = world.show(number);
    json!([task["owner"], task["assignee"], task["status"]])
}

#[test]
fn assigned_tasks_are_listed_and_can_be_claimed_after_a_hand_over() {
    Shared::on_every_board(|board| {
        let world = &board.world;
        world.ok("task edit 1 --assign Åsa");
        for (title, assignee) in [("Done", "åsa"), ("Archived", "åsa"), ("Other", "bob")] {
            world.ok(&format!("task create {title} --assign {assignee}"));
        }
        world.ok("task done 2");
        world.ok("task archive 3");
        assert_eq!(listed(world, "--person ÅSA"), [1, 2]);
        assert_eq!(listed(world, "--person åsa --open"), [1]);
        assert_eq!(listed(world, "--person DEV"), [1, 2, 4]);
        world.task("s1", "claim").exits(1);

        let output = world.ok("task reassign åsa dev");
        assert_eq!(output, "Reassigned 1 task from åsa to dev: 1\n");
        assert_has(&world.ok("task reassign åsa dev"), &["no open task"]);
        let assignees = [2, 3, 4].map(|number| world.show(number)["assignee"].clone());
        assert_eq!(assignees, ["åsa", "åsa", "bob"]);

        let stale = json!({"action": "edit", "assignee": "bob", "if_revision": 2});
        assert_eq!(board.post("shop/tasks/1/changes", &stale).0, 409);
        let history = [r#"dev edited: the assignee was "Åsa" and is now "dev""#];
        assert_has(&world.ok("task show 1"), &history);
        assert_has(&world.task("s1", "claim").ok(), &["Started task 1"]);
    });
}

#[test]
fn owned_tasks_change_hands_and_no_agent_is_stopped() {
    Shared::on_every_board(|board| {
        let world = &board.world;
        world.task("ended", "create Left --start").ok();
        world.ok("state report ended --session ended");
        world.task("live", "create Running --start").ok();
        world.ok("task create Other --assign bob");

        let ran = world.workban("task reassign dev ada --json").run();
        assert_eq!(ran.json(), json!({"reassigned": [1, 2, 3, 4], "held": [3]}));
        assert_has(&ran.stderr, &["not ended: 3", "start 3 --take-over"]);

        assert_eq!(people(world, 1), json!(["ada", null, "backlog"]));
        assert_eq!(people(world, 2), json!(["ada", "ada", "in-progress"]));
        assert_eq!(people(world, 3), json!(["dev", "ada", "in-progress"]));
        assert_eq!(people(world, 4), json!(["ada", "bob", "backlog"]));
        assert_eq!(world.edit_as("live").denial(), "");

        world.ok("state report working --session ended");
        assert_ne!(world.edit_as("ended").denial(), "");
        world.task("new", "start 2").ok();
    });
}

#[test]
fn a_new_owner_gets_the_spelling_of_their_own_name() {
    Shared::on_every_board(|board| {
        let world = &board.world;
        world.ok("task reassign dev ada");
        assert_eq!(listed(world, "--mine"), [0; 0]);

        world.ok("task reassign ADA Dev");
        assert_eq!(listed(world, "--mine"), [1]);
    });
}

#[test]
fn a_hand_over_with_a_bad_name_changes_nothing() {
    Shared::on_every_board(|board| {
        let world = &board.world;
        let too_long = format!("dev {}", "a".repeat(257));
        for (names, cause) in [
            ("dev ' '", "a user's name is one line"),
            ("'' ada", "a user's name is one line"),
            (&too_long, "a user's name is one line"),
            ("dev DEV", "are one user"),
        ] {
            let output = world.workban("task reassign").args(names).exits(2);
            assert_has(&output, &[cause]);
        }
        assert_eq!(world.show(1)["revision"], 1);
    });
}

#[test]
fn a_name_is_unknown_until_its_user_has_done_something() {
    let world = World::set_up();
    for command in [
        "task create Cart --assign adaa",
        "task create Tax --assign adaa --json",
        "task reassign adaa ada",
        "task edit 1 --assign ada",
    ] {
        let ran = world.workban(command).run();
        assert_eq!(ran.code, Some(0));
        assert_has(&ran.stderr, &[UNKNOWN]);
    }

    world.workban("task comment 1 Hi").env("USER", "ada").ok();
    let report = world.workban("state report working --session s1");
    report.env("USER", "bob").ok();
    for name in ["ADA", "bob", "dev", "''"] {
        let ran = world.workban("task edit 1 --assign").args(name).run();
        assert_eq!(ran.stderr, "", "{name}");
    }
}

#[test]
fn a_limited_token_learns_nothing_of_who_works_elsewhere() {
    let board = Shared::on_server();
    let world = &board.world;
    board.post("site/tasks", &json!({"title": "Logo"}));
    for user in ["here", "elsewhere", "gone"] {
        world.ok(&format!("token create {user} --data ../server"));
    }
    world.ok("token revoke gone --data ../server");

    let database = rusqlite::Connection::open(world.home.join("server/workban.sqlite")).unwrap();
    let limit = |user: &str, projects: &str| {
        let sql = "UPDATE tokens SET projects = ? WHERE user = ?";
        assert_eq!(database.execute(sql, [projects, user]), Ok(1));
    };
    limit("here", "site\nshop");
    limit("elsewhere", "shop-2");

    let is_known = |name| {
        !world
            .ok(&format!("task edit 1 --assign {name}"))
            .contains(UNKNOWN)
    };
    let names = ["here", "ada", "elsewhere", "gone"];
    assert_eq!(names.map(is_known), [true, true, false, false]);
    limit("dev", "shop");
    assert_eq!(names.map(is_known), [true, false, false, false]);
}

#[test]
fn every_command_takes_a_ref() {
    Shared::on_every_board(|board| {
        let world = &board.world;
        let url = "https://tracker.example/browse?id=7&x=%2F#top";
        world.ok(&format!("task edit 1 --ref {url}"));
        world.ok("task create Tax --ref GRÖSSE-7");
        world.ok("task create Other --ref GRÖSSE-70");

        for command in [
            "show größe-7",
            "claim ' Größe-7 '",
            "comment GRÖSSE-7 Hi",
            "move GRÖSSE-7 testing",
            "start GRÖSSE-7",
            "archive GRÖSSE-7",
            "archive GRÖSSE-7 --undo",
            "done GRÖSSE-7",
        ] {
            let task = world.task("s1", command).args("--json").run().json();
            assert_eq!(task["number"], 2, "{command}");
        }
        world.ok("usage show --task GRÖSSE-7");

        world.ok(&format!("task create Last --ref L-1 --after {url},3"));
        world.ok("task edit L-1 --after GRÖSSE-7 --not-after GRÖSSE-70");
        assert_eq!(world.show(4)["after"], json!([1, 2]));

        let hook = world.hook("session", "SessionStart", &json!({}));
        assert_has(&hook.env("WORKBAN_TASK", url).ok(), &["started task 1"]);
    });
}

#[test]
fn a_number_wins_and_is_a_ref_only_where_no_task_has_it() {
    Shared::on_every_board(|board| {
        let world = &board.world;
        world.ok("task edit 1 --ref #2");
        world.ok("task create Tax --ref 10001");
        assert_has(&world.ok("task show 2"), &["Task 2: Tax"]);
        let unclear = world.workban("task done #2").exits(2);
        assert_has(&unclear, &["task 2, and also the ref of task 1"]);
        world.ok("task edit #1 --ref #9");
        assert_has(&world.ok("task show #9"), &["Task 1:"]);

        let create = world.workban("task create Last --after 1,10001 --description -");
        create.stdin("From stdin").ok();
        let task = world.show(3);
        assert_eq!(task["after"], json!([1, 2]));
        assert_eq!(task["description"], "From stdin");

        world.ok("task comment 10001 Once");
        assert_eq!(world.ok("task show 2").matches("Once").count(), 1);
        assert_has(
            &world.workban("task done 9").exits(2),
            &["there is no task 9"],
        );
    });
}

#[test]
fn a_shared_ref_gets_a_warning_and_names_no_task() {
    Shared::on_every_board(|board| {
        let world = &board.world;
        for _ in 0..2 {
            assert_eq!(world.workban("task edit 1 --ref SHOP-7").run().stderr, "");
        }
        let created = world.workban("task create Again --ref shop-7 --json").run();
        assert_eq!(created.json()["number"], 2);
        assert_has(&created.stderr, &["tasks 1, 2 have the ref shop-7"]);

        world.ok("task archive 2");
        for command in [
            "task done SHOP-7",
            "task create Tax --after SHOP-7",
            "usage show --task SHOP-7",
        ] {
            let output = world.workban(command).exits(2);
            assert_has(&output, &["tasks 1, 2 (archived) have the ref SHOP-7"]);
        }
        assert_eq!(listed(world, "--status backlog"), [1]);

        assert_eq!(world.workban("task edit 2 --ref ''").run().stderr, "");
        assert_has(&world.ok("task done SHOP-7"), &["task 1 to Done"]);
    });
}

#[test]
fn a_name_that_no_task_has_is_refused() {
    Shared::on_every_board(|board| {
        board.world.ok("task edit 1 --ref SHOP-7");
        for (name, cause) in [
            ("SHOP", "no task has the number or the ref SHOP"),
            ("%", "no task has the number or the ref %"),
            ("0", "no task has the number or the ref 0"),
            ("''", "its number or its ref"),
            (&"x".repeat(2049), "at most 2048 bytes"),
        ] {
            let output = board.world.workban("task start").args(name).exits(2);
            assert_has(&output, &[cause]);
        }
    });
}

#[test]
fn the_guard_lets_the_new_forms_run_and_knows_which_start_a_task() {
    let world = World::set_up();
    for (command, is_denied) in [
        ("workban task reassign ada dev", false),
        ("workban task list --person ada", false),
        ("workban task start SHOP-7 && touch a", false),
        (
            "workban task claim 'https://a.example/7?b&c' && touch a",
            false,
        ),
        (
            "workban task create A --after SHOP-7 --start && touch a",
            false,
        ),
        ("workban task reassign start claim && touch a", true),
        ("workban task list --person start && touch a", true),
    ] {
        let denial = world
            .guard("s1", "Bash", &json!({"command": command}))
            .denial();
        assert_eq!(!denial.is_empty(), is_denied, "{command}");
    }
}
