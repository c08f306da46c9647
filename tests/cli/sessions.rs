//! `workban sessions`, and the routes that list sessions.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::web::Running;
use crate::world::{CONFIG, World, assert_has, eventually};

/// A repo whose board is the project `shop` on a server.
struct Company {
    world: World,
    server: Running,
}

impl Company {
    fn new() -> Self {
        let world = World::new();
        let server = Running::serve(&world, "127.0.0.1:0");
        let company = Self { world, server };

        let (world, url) = (&company.world, &company.server.url);
        let login = world.workban("login --token-stdin").args(url);
        login.stdin(company.token("dev")).ok();
        world.workban("init --yes --server").args(url).ok();
        company
    }

    fn token(&self, user: &str) -> String {
        let create = self.world.workban("token create --data ../server");
        create.args(user).run().stdout.trim().to_owned()
    }

    /// Reports a state of `age_hours` ago, as a script would.
    fn report(&self, token: &str, project: &str, age_hours: i64, mut report: Value) {
        let now = Timestamp::now();
        report["at"] = json!(now - SignedDuration::from_hours(age_hours));
        report["sent_at"] = json!(now);
        let route = format!("POST /api/v1/projects/{project}/states");
        let response = self.server.ask(&route, token, &report.to_string());
        assert!(response.ends_with("{}"), "{response}");
    }

    fn get(&self, route: &str, token: &str) -> Value {
        let response = self.server.ask(&format!("GET /api/v1/{route}"), token, "");
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

fn state(session: &str, state: &str) -> Value {
    json!({"session": session, "state": state, "version": workban::VERSION})
}

/// The values of `fields` for each of `sessions`.
fn pick(sessions: &Value, fields: &str) -> Value {
    let values =
        |session: &Value| -> Value { fields.split(' ').map(|it| session[it].clone()).collect() };
    sessions.as_array().unwrap().iter().map(values).collect()
}

fn listed(world: &World, flags: &str, fields: &str) -> Value {
    let list = world.workban("sessions --json").args(flags);
    pick(&list.run().json(), fields)
}

fn check_what_the_hooks_report(world: &World) {
    assert_eq!(world.ok("sessions"), "No sessions in the last week\n");
    world.edit(CONFIG, |config| config + "\n[guard]\nmode = 'warn'\n");

    let asks = json!({"session_id": "asks"});
    world
        .hook("state --agent codex", "PermissionRequest", &asks)
        .ok();
    world.edit_as("writes").ok();
    world.edit_as("writes").ok();
    world.task("writes", "create Cart --start").ok();
    world.edit_as("writes").ok();
    world
        .hook("usage", "Stop", &json!({"session_id": "writes"}))
        .ok();

    let fields = "session user project client version state task guarded unchecked";
    let version = workban::VERSION;
    let wanted = json!([
        [
            "asks",
            "dev",
            "shop",
            "codex",
            version,
            "needs-approval",
            null,
            false,
            0
        ],
        [
            "writes", "dev", "shop", "claude", version, "waiting", 1, true, 2
        ],
    ]);
    eventually(|| listed(world, "", fields), &wanted);
    assert_eq!(listed(world, "--all-projects --mine", fields), wanted);

    let table = world.ok("sessions");
    let lines: Vec<&str> = table.lines().collect();
    assert_has(
        lines[1],
        &["codex", "needs-approval for", "unguarded", "asks"],
    );
    assert_has(
        lines[2],
        &["claude", "waiting for", "2 unchecked", "writes"],
    );
}

#[test]
fn a_local_board_lists_what_the_hooks_report() {
    check_what_the_hooks_report(&World::set_up());
}

#[test]
fn a_server_lists_what_the_hooks_report() {
    check_what_the_hooks_report(&Company::new().world);
}

#[test]
fn the_first_unchecked_write_shows_before_the_turn_ends() {
    let world = World::set_up();
    world.edit(CONFIG, |config| config + "\n[guard]\nmode = 'warn'\n");
    let counts = || listed(&world, "", "guarded unchecked");

    world.guard("s1", "Bash", &json!({"command": "ls"})).ok();
    eventually(counts, &json!([[true, 0]]));
    world.edit_as("s1").ok();
    eventually(counts, &json!([[true, 1]]));
}

#[test]
fn a_session_without_a_guard_is_listed_as_unguarded() {
    let world = World::set_up();
    world.edit_as("off").env("WORKBAN_GUARD", "off").ok();
    let fields = "session state task guarded outdated";
    let off = json!(["off", "working", null, false, false]);
    eventually(|| listed(&world, "", fields), &json!([off]));

    let start = world.task("no-hooks", "create Cart --start");
    start.env("USER", "ada").ok();
    let no_hooks = json!(["no-hooks", null, 1, false, false]);
    assert_eq!(listed(&world, "", fields), json!([no_hooks, off]));
    assert_eq!(listed(&world, "--mine", "session"), json!([["off"]]));
    assert_eq!(world.ok("sessions").matches("unguarded").count(), 2);
}

#[test]
fn the_task_is_the_running_one_that_the_session_started_last() {
    let world = World::set_up();
    for (command, task, last) in [
        ("create Cart --start", json!(1), 1),
        ("create Tax --start", json!(2), 2),
        ("start 1", json!(1), 1),
        ("done 1", json!(2), 2),
        ("move 2 testing", json!(null), 2),
        ("archive 2", json!(null), 1),
    ] {
        world.task("s1", command).ok();
        let found = &listed(&world, "", "task last_task")[0];
        assert_eq!(
            [&found[0], &found[1]["number"]],
            [&task, &json!(last)],
            "{command}"
        );
    }
}

#[test]
fn the_list_covers_a_week_of_the_projects_that_the_token_may_see() {
    let company = Company::new();
    let [dev, ada, guest] = ["dev", "ada", "guest --project site"].map(|it| company.token(it));
    company.report(&dev, "shop", 1, state("own", "waiting"));
    company.report(&ada, "shop", 167, state("last week", "ended"));
    company.report(&ada, "shop", 169, state("earlier", "waiting"));
    company.report(&dev, "site", 2, state("elsewhere", "working"));

    let world = &company.world;
    assert_eq!(
        listed(world, "", "session"),
        json!([["own"], ["last week"]])
    );
    assert_eq!(
        listed(world, "--all-projects", "project user silent"),
        json!([
            ["shop", "dev", false],
            ["site", "dev", true],
            ["shop", "ada", false]
        ])
    );
    assert_eq!(
        listed(world, "--all-projects --mine", "session"),
        json!([["own"], ["elsewhere"]])
    );

    let of_guest = company.get("sessions", &guest);
    assert_eq!(pick(&of_guest["items"], "session"), json!([["elsewhere"]]));
    // This read is shared with the next.
    assert_eq!(company.get("activity", &dev)["total"], 2);
    let of_guest = company.get("activity", &guest);
    assert_eq!(of_guest["counts"], json!({"site": {"silent": 1}}));
    assert_eq!(
        pick(&of_guest["sessions"], "session"),
        json!([["elsewhere"]])
    );

    for (route, cause) in [("sessions?min=true", "min"), ("sessions?after=7", "after")] {
        assert_has(&company.get(route, &dev)["error"].to_string(), &[cause]);
    }
}

#[test]
fn an_old_version_is_marked_and_one_that_cannot_tell_is_not_called_unguarded() {
    let company = Company::new();
    let token = company.token("ada");
    let versions = [None, Some("0.2.9"), Some(workban::VERSION), Some("10.0.0")];
    for (age, version) in (1..).zip(versions) {
        let report = json!({"session": format!("s{age}"), "state": "waiting", "version": version});
        company.report(&token, "shop", age, report);
    }

    let outdated = listed(&company.world, "", "outdated");
    assert_eq!(outdated, json!([[true], [true], [false], [false]]));
    assert_has(
        &company.world.ok("sessions"),
        &["unknown    old", "0.2.9, old"],
    );
}

#[test]
fn a_long_list_has_each_session_once() {
    let company = Company::new();
    let token = company.token("ada");
    for (project, count) in [("app", 200), ("shop", 201), ("site", 3)] {
        for index in 0..count {
            company.report(&token, project, 0, state(&format!("s&{index}"), "waiting"));
        }
    }

    for (flags, count) in [("", 201), ("--all-projects", 404)] {
        let sessions = listed(&company.world, flags, "project session");
        let sessions = sessions.as_array().unwrap();
        let distinct: std::collections::HashSet<_> = sessions.iter().collect();
        assert_eq!([sessions.len(), distinct.len()], [count; 2]);
    }
}

#[test]
fn the_page_gets_the_live_sessions_with_approvals_first_and_the_users_own_on_top() {
    let company = Company::new();
    let [dev, ada] = ["dev", "ada"].map(|it| company.token(it));
    company.world.task("long", "create Cart --start").ok();
    for (token, project, age, session, name) in [
        (&dev, "shop", 200, "long", "waiting"),
        (&dev, "shop", 25, "gone", "needs-approval"),
        (&dev, "shop", 0, "ended", "ended"),
        (&dev, "shop", 0, "works", "working"),
        (&dev, "site", 0, "asks", "needs-approval"),
        (&ada, "shop", 2, "ada asks", "needs-approval"),
        (&ada, "site", 3, "ada waits", "waiting"),
    ] {
        company.report(token, project, age, state(session, name));
    }

    let all = company.get("activity", &dev);
    assert_eq!(
        pick(&all["sessions"], "session"),
        json!([["asks"], ["ada asks"], ["long"], ["works"], ["ada waits"]])
    );
    assert_eq!(
        all["counts"]["site"],
        json!({"needs-approval": 1, "waiting": 1})
    );

    let own = company.get("activity?mine=true&state=waiting&limit=0", &dev);
    assert_eq!(
        own["counts"],
        json!({"shop": {"waiting": 1, "working": 1}, "site": {"needs-approval": 1}})
    );
    assert_eq!((&own["total"], &own["sessions"]), (&json!(1), &json!([])));
    assert_eq!(pick(&own["own_approvals"], "session"), json!([["asks"]]));
}
