//! `usage show` and its routes with an end, a grouping and CSV, in one project and across all.

use serde_json::{Value, json};

use crate::web::{Running, StandIn, own_head, response};
use crate::world::{CONFIG, World, assert_has};

/// Reports one response of the model `m`, which only a config can give a price.
fn spend(world: &World, session: &str, at: &str, input: i64) {
    let message = json!({"id": at, "model": "m", "usage": {"input_tokens": input}});
    let line = json!({"type": "assistant", "timestamp": at, "message": message});
    world.write(&format!("../{session}.jsonl"), format!("{line}\n"));
    world.ok(&format!(
        "usage report --session {session} --transcript ../{session}.jsonl"
    ));
}

/// A server with two projects. Each has a task 1, a user and a price of its own.
struct Company {
    world: World,
    server: Running,
    token: String,
}

impl Company {
    fn new() -> Self {
        let world = World::new();
        let server = Running::serve(&world, "127.0.0.1:0");

        let mut token = String::new();
        for (user, project, price) in [("ada", "site", 2), ("dev", "shop", 1)] {
            let created = world.workban("token create --data ../server").args(user);
            created.run().stdout.trim().clone_into(&mut token);
            let post = |route: &str, body: Value| {
                let request = format!("POST /api/v1/projects/{project}/{route}");
                assert_has(&server.ask(&request, &token, &body.to_string()), &[" 200 "]);
            };

            let actor = json!({"session": "s1"});
            post(
                "tasks",
                json!({"title": project, "start": true, "actor": actor}),
            );
            let rates = json!({"input": price, "output": 0, "cache_read": 0, "cache_write": 0});
            post("prices", json!({"prices": {"m": rates}}));
            let spends = ["2020-01-31T23:00:00Z", "2999-01-01T00:00:00Z"].map(|at| {
                json!({
                    "id": at, "model": "m", "at": at,
                    "input": 1_000_000, "output": 0, "cache_read": 0, "cache_write": 0,
                })
            });
            post("usage", json!({"session": "s1", "spends": spends}));
        }

        let login = world.workban("login --token-stdin").args(&server.url);
        login.stdin(token.clone()).ok();
        world.write(
            CONFIG,
            format!("project = 'shop'\nserver = '{}'\n", server.url),
        );
        Self {
            world,
            server,
            token,
        }
    }

    /// Returns the head and the body.
    fn get(&self, route: &str) -> (String, String) {
        let request = format!("GET /api/v1/{route}");
        let answer = self.server.ask(&request, &self.token, "");
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        (head.to_owned(), body.to_owned())
    }

    fn json(&self, route: &str) -> Value {
        self.get(route).1.parse().unwrap()
    }
}

#[test]
fn a_local_board_reports_by_any_names_in_each_format() {
    let world = World::set_up();
    world.edit(CONFIG, |text| text + "[prices.m]\ninput = 2\noutput = 0\n");
    spend(&world, "s1", "2020-01-31T23:30:00-01:00", 1_000_000);
    spend(&world, "s2", "2020-03-01T00:00:00Z", 5);
    let show = "usage show --all-projects --by month,project --by client --until 2020-03-01";

    let shown = world.workban(show).args("--format json").run().json();
    let row = json!({
        "month": "2020-02", "project": "shop", "client": "claude", "input": 1_000_000, "output": 0,
        "cache_read": 0, "cache_write": 0, "cost": 2.0, "has_unpriced": false,
    });
    assert_eq!(shown["rows"], json!([row]));
    assert_eq!(
        world.workban(show).args("--format csv").ok(),
        "month,project,client,input,output,cache_read,cache_write,cost,has_unpriced\n\
         2020-02,shop,claude,1000000,0,0,0,2,false\n"
    );
    assert_has(
        &world.ok(show),
        &[
            "MONTH    PROJECT  CLIENT      INPUT",
            "2020-02  shop     claude  1,000,000",
            "Total                     1,000,000",
        ],
    );
}

#[test]
fn csv_keeps_a_title_as_text_and_gives_no_cost_for_what_has_no_price() {
    let world = World::set_up();
    world.task("s1", "create '=SUM(1,2)' --start").ok();
    spend(&world, "s1", "2999-01-01T00:00:00Z", 5);

    let ran = world.workban("usage show --by task --format csv").run();
    let rows: Vec<&str> = ran.stdout.lines().skip(1).collect();
    assert_eq!(rows, [r#"1,"'=SUM(1,2)",5,0,0,0,,true"#]);
    assert_has(&ran.stderr, &["leaves out m"]);
}

#[test]
fn the_command_names_what_it_cannot_take() {
    let world = World::set_up();
    for (arguments, cause) in [
        ("--by month,persn", "`persn`"),
        ("--until 2026-02-30", "2026-02-30"),
        ("--format xlsx", "xlsx"),
        ("--since 2026-12-02 --until 2026-12-01", "before its start"),
        ("--all-projects --task 1", "--task"),
    ] {
        let refusal = world.workban("usage show").args(arguments).exits(2);
        assert_has(&refusal, &[cause]);
    }
}

#[test]
fn a_session_that_goes_on_in_another_project_counts_once() {
    let company = Company::new();
    let world = &company.world;
    let transcript = "../s2.jsonl";
    let report = format!("usage report --session s2 --transcript {transcript}");
    let response = |id: &str, at: &str, tokens: i64| {
        let message = json!({"id": id, "model": "m", "usage": {"input_tokens": tokens}});
        format!(
            "{}\n",
            json!({"type": "assistant", "timestamp": at, "message": message})
        )
    };

    world.write(transcript, response("a", "2021-03-01T10:00:00Z", 500));
    world.ok(&report);
    world.edit(CONFIG, |text| text.replace("'shop'", "'site'"));
    let total =
        json!({"type": "cost-state", "startTime": 1, "modelUsage": {"m": {"inputTokens": 507}}});
    world.edit(transcript, |text| {
        format!(
            "{text}{}{total}\n",
            response("b", "2021-03-01T11:00:00Z", 7)
        )
    });
    world.ok(&report);

    let shown = world.ok("usage show --all-projects --session s2 --by project --format csv");
    assert_has(&shown, &["\nshop,500,", "\nsite,7,"]);
}

#[test]
fn each_project_keeps_its_own_prices_and_tasks() {
    let company = Company::new();
    let csv = |arguments| {
        let show = company.world.workban("usage show --format csv");
        show.args(arguments).ok()
    };

    assert_eq!(csv("--by month --until 9999-12-31"), csv("--by month"));
    let by_month = csv("--all-projects --by month,person,project --until 2020-02-01");
    assert_eq!(
        by_month.lines().skip(1).collect::<Vec<_>>(),
        [
            "2020-01,ada,site,1000000,0,0,0,2,false",
            "2020-01,dev,shop,1000000,0,0,0,1,false"
        ]
    );
    let by_task = csv("--all-projects --by task --since 2020-02-01");
    assert_eq!(
        by_task.lines().skip(1).collect::<Vec<_>>(),
        [
            "shop,1,shop,1000000,0,0,0,1,false",
            "site,1,site,1000000,0,0,0,2,false"
        ]
    );
    assert!(!csv("--by person").contains("ada"));

    let (head, body) = company.get("usage?by=task&since=2020-02-01&format=csv");
    assert_has(&head, &["text/csv"]);
    assert_eq!(body, by_task);
}

#[test]
fn usage_and_costs_give_one_total() {
    let company = Company::new();
    for (prefix, query, cost) in [
        ("", "", 6.0),
        ("", "by=week&until=2020-02-01", 3.0),
        ("projects/site/", "until=2020-02-01", 2.0),
        ("projects/site/", "weeks=4", 2.0),
        ("projects/site/", "task=1&by=day", 2.0),
        ("projects/site/", "session=s1", 4.0),
    ] {
        for route in ["usage", "costs"] {
            let route = format!("{prefix}{route}?{query}");
            assert_eq!(company.json(&route)["total"]["cost"], cost, "{route}");
        }
    }

    let costs = company.json("costs?by=person&since=2020-02-01");
    assert_eq!(costs["items"][0]["person"], "ada");
    assert_eq!(costs["tasks"][0]["project"], "site");
    assert_eq!(costs["tasks"][1]["project"], "shop");
}

#[test]
fn the_routes_name_what_they_cannot_take() {
    let company = Company::new();
    for route in [
        "usage",
        "costs",
        "projects/shop/usage",
        "projects/shop/costs",
    ] {
        for (query, cause) in [
            ("untill=2027-01-01", "untill"),
            ("by=persn", "persn"),
            ("since=yesterday", "yesterday"),
            ("weeks=many", "many"),
            ("format=xlsx", "xlsx"),
            ("by=day&after=7", "after"),
        ] {
            let (head, body) = company.get(&format!("{route}?{query}"));
            assert_has(&head, &[" 400 "]);
            assert_has(&body, &[cause]);
        }
    }
    assert_has(&company.get("usage?task=1").0, &[" 400 "]);
}

#[test]
fn no_figure_is_shown_from_a_server_that_ignores_parameters() {
    let page = r#"{"name": "dev", "next": null, "prices_date": "2027-01-02", "items": [
        {"task": null, "title": null, "model": "m", "cost": null, "has_unpriced": true,
         "input": 4711, "output": 0, "cache_read": 0, "cache_write": 0}
    ]}"#;
    let server = StandIn::start(move |_| response(&own_head("200 OK"), page));
    let world = World::new();
    let login = world.workban("login --token-stdin").args(&server.url);
    login.stdin("wb_token").ok();
    world.write(
        CONFIG,
        format!("project = 'shop'\nserver = '{}'\n", server.url),
    );

    let output = world.workban("usage show --until 2020-01-01").exits(2);
    assert_has(&output, &["cannot read the answer"]);
}
