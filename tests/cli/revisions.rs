//! No edit replaces another unseen: `if_revision` on a server and on a local board's page.

use std::thread;

use serde_json::{Value, json};

use crate::web::Running;
use crate::world::{World, assert_has};

/// A repo of the user `dev` with one task, and a second way into its board, over HTTP.
pub struct Shared {
    pub world: World,
    pub server: Running,
    token: String,
}

impl Shared {
    /// The requests over HTTP are ada's.
    pub fn on_server() -> Self {
        let world = World::new();
        let server = Running::serve(&world, "127.0.0.1:0");
        let [own, token] = ["dev", "ada"].map(|user| {
            let call = world.workban(&format!("token create {user} --data ../server"));
            call.run().stdout.trim().to_owned()
        });

        let login = world.workban("login --token-stdin").args(&server.url);
        login.stdin(own).ok();
        world.workban("init --yes --server").args(&server.url).ok();
        world.ok("task create Cart");
        Self {
            world,
            server,
            token,
        }
    }

    fn on_local_board() -> Self {
        let world = World::set_up();
        world.ok("task create Cart");
        let server = Running::start(world.workban("board --no-open"));
        let token = server.url.rsplit(['=', '#']).next().unwrap().to_owned();
        Self {
            world,
            server,
            token,
        }
    }

    pub fn on_every_board(test: fn(&Self)) {
        test(&Self::on_local_board());
        test(&Self::on_server());
    }

    /// Returns the status and the body. `route` lies below `/api/v1/projects/`.
    pub fn post(&self, route: &str, body: &Value) -> (u16, Value) {
        let request = format!("POST /api/v1/projects/{route}");
        let response = self.server.ask(&request, &self.token, &body.to_string());
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        (status, serde_json::from_str(body).unwrap())
    }

    fn change(&self, seen: &Value, mut change: Value) -> (u16, Value) {
        change["if_revision"] = seen.clone();
        self.post("shop/tasks/1/changes", &change)
    }

    fn revision(&self) -> Value {
        self.world.show(1)["revision"].clone()
    }
}

fn fields(body: &Value) -> Vec<&str> {
    let conflicts = body["conflicts"].as_array().into_iter().flatten();
    conflicts.map(|it| it["field"].as_str().unwrap()).collect()
}

fn edit(field: &str, value: impl Into<Value>) -> Value {
    json!({"action": "edit", field: value.into()})
}

fn move_to(status: &str) -> Value {
    json!({"action": "move", "status": status})
}

#[test]
fn a_conflict_has_the_task_and_says_who_changed_each_field() {
    Shared::on_every_board(|board| {
        let world = &board.world;
        let seen = board.revision();
        assert_eq!(seen, 1);
        world.ok("task edit 1 --title Bag --description VAT");
        world.task("s1", "edit 1 --title Basket --ref SHOP-7").ok();

        let change = json!({"action": "edit", "title": "T", "description": "D", "priority": "low"});
        let (status, body) = board.change(&seen, change.clone());

        let mut stored = world.show(1);
        let history = stored.as_object_mut().unwrap().remove("history").unwrap();
        assert_eq!((status, &body["task"]), (409, &stored));
        assert_eq!(stored["priority"], "normal");
        assert_eq!(
            body["conflicts"],
            json!([
                {"field": "title", "user": "dev", "session": "s1", "at": history[2]["at"]},
                {"field": "description", "user": "dev", "session": null, "at": history[1]["at"]},
            ])
        );
        assert_eq!(
            body["error"]["message"],
            "task 1 was changed since: `title` by dev, `description` by dev"
        );

        let (status, task) = board.change(&stored["revision"], change);
        assert_eq!((status, &task["revision"]), (200, &json!(4)));
    });
}

#[test]
fn only_the_fields_that_a_change_sets_can_conflict() {
    let board = Shared::on_server();
    board.world.ok("task create Tax");
    let archive = json!({"action": "archive"});
    let start = json!({"action": "start", "take_over": true});
    let comment = json!({"action": "comment", "text": "Why?"});

    // Each row goes on from the task that the one before has left.
    let rows: &[(&str, Value, &[&str])] = &[
        ("edit 1 --title Bag", edit("priority", "low"), &[]),
        ("edit 1 --title Box", edit("title", "Box"), &["title"]),
        (
            "edit 1 --priority high",
            edit("priority", "low"),
            &["priority"],
        ),
        ("edit 1 --assign ada", edit("assignee", ""), &["assignee"]),
        ("edit 1 --ref A-1", edit("ref", "A-2"), &["ref"]),
        ("edit 1 --after 2", edit("not_after", [2]), &["after"]),
        ("done 2", edit("not_after", [2]), &[]),
        ("comment 1 Soon", edit("description", "D"), &[]),
        ("edit 1 --title Bag", move_to("testing"), &[]),
        ("done 1", move_to("on-hold"), &["status"]),
        ("move 1 backlog", comment, &[]),
        ("start 1", archive.clone(), &["status"]),
        (
            "start 1 --take-over --session s2",
            start.clone(),
            &["session"],
        ),
        ("start 1 --take-over", move_to("backlog"), &["session"]),
        ("move 1 testing", archive.clone(), &[]),
        ("archive 1 --undo", archive, &["archived"]),
        ("archive 1", move_to("done"), &["archived"]),
        ("archive 1 --undo", start, &[]),
    ];
    for (command, change, conflicts) in rows {
        let seen = board.revision();
        board.world.task("s1", command).ok();

        let (status, body) = board.change(&seen, change.clone());
        let expected = if conflicts.is_empty() { 200 } else { 409 };
        assert_eq!(
            (status, &*fields(&body)),
            (expected, *conflicts),
            "{command}"
        );
    }
}

#[test]
fn a_start_by_the_session_hook_conflicts_with_a_claim() {
    let board = Shared::on_server();
    let hook = board.world.hook("session", "SessionStart", &json!({}));
    hook.env("WORKBAN_TASK", "1").ok();

    let (status, body) = board.post("shop/claims", &json!({"number": 1, "if_revision": 1}));
    assert_eq!((status, fields(&body)), (409, vec!["status", "session"]));
    assert_eq!(board.post("shop/claims", &json!({"if_revision": 1})).0, 400);
}

#[test]
fn comments_reports_and_edits_that_change_nothing_leave_the_revision() {
    let board = Shared::on_server();
    board.world.task("s1", "start 1").ok();
    board.world.ok("task comment 1 Soon");
    board.world.ok("task edit 1 --title Cart");

    let spend = json!({
        "id": "r1", "model": "m", "at": jiff::Timestamp::now(),
        "input": 7, "output": 0, "cache_read": 0, "cache_write": 0,
    });
    board.post("shop/usage", &json!({"session": "s1", "spends": [spend]}));

    let task = board.world.show(1);
    assert_eq!(task["tokens"]["input"], 7);
    assert_eq!(task["revision"], 2);
}

#[test]
fn of_edits_at_the_same_time_one_passes() {
    let board = &Shared::on_server();
    let mut statuses = thread::scope(|scope| {
        let save = |title| scope.spawn(move || board.change(&json!(1), edit("title", title)).0);
        ["A", "B", "C", "D"].map(save).map(|it| it.join().unwrap())
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409, 409, 409]);
}

#[test]
fn a_revision_that_the_task_never_had_is_refused() {
    let board = Shared::on_server();
    let (status, body) = board.change(&json!(9), edit("title", "Bag"));
    assert_eq!((status, &body["conflicts"]), (409, &json!([])));
    assert_eq!(body["task"]["title"], "Cart");

    for seen in [json!(-1), json!("1"), json!(1.5)] {
        assert_eq!(board.change(&seen, edit("title", "Bag")).0, 400, "{seen}");
    }
    assert_eq!(board.change(&Value::Null, edit("title", "Bag")).0, 200);
}

#[test]
fn revisions_move_with_an_export() {
    let source = World::set_up();
    source.ok("task create Cart");
    source.ok("task edit 1 --title Bag");
    source.ok("task edit 1 --priority high");

    let board = Shared::on_server();
    let config = format!("project = 'moved'\nserver = '{}'\n", board.server.url);
    board.world.write(crate::world::CONFIG, config);
    let export = source.workban("export").run().stdout;
    board.world.workban("import").stdin(export).ok();
    assert_eq!(board.revision(), 3);

    let rename = |seen: i64| {
        let change = json!({"action": "edit", "title": "Box", "if_revision": seen});
        board.post("moved/tasks/1/changes", &change).0
    };
    assert_eq!([rename(1), rename(2)], [409, 200]);
}

#[test]
fn a_task_of_an_earlier_release_counts_from_zero() {
    let release = std::path::Path::new(crate::reports::DATA).join("released/0.2.0");
    let world = crate::released::restore(&release);
    assert_eq!(world.show(1)["revision"], 0);

    world.ok("task edit 1 --title Bag");
    assert_eq!(world.show(1)["revision"], 1);
    assert_eq!(world.show(2)["revision"], 0);
    assert_has(&world.ok("export"), &[r#""revision":1,"fields":"title""#]);
}
