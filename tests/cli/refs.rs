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
