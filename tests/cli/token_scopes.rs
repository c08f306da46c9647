//! Limited tokens, on every route and in the CLI, and a token in the environment.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::outbox::spend;
use crate::web::{Running, StandIn, exchange, response};
use crate::world::{BINARY, CONFIG, Call, SETTINGS, World, assert_has, eventually};

/// What a route can tell or change.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// It needs no token.
    Public,
    /// It answers every valid token, and tells nothing of a project that the token lacks.
    Filtered,
    /// It is about the project `shop`, which its path or its body names.
    Project,
    AllProjects,
}

/// Every route. `every_route_is_listed` fails for one that is missing.
const ROUTES: &[(&str, Reach)] = &[
    ("GET /health", Reach::Public),
    ("GET /user", Reach::Filtered),
    ("GET /agents", Reach::Filtered),
    ("GET /projects", Reach::Filtered),
    ("GET /sessions", Reach::Filtered),
    ("GET /activity", Reach::Filtered),
    ("GET /projects/shop/sessions", Reach::Project),
    ("GET /usage", Reach::Filtered),
    ("GET /costs", Reach::Filtered),
    ("POST /projects", Reach::Project),
    ("POST /prices", Reach::AllProjects),
    ("GET /projects/shop/tasks", Reach::Project),
    ("POST /projects/shop/tasks", Reach::Project),
    ("GET /projects/shop/tasks/1", Reach::Project),
    ("GET /projects/shop/tasks/1/history", Reach::Project),
    ("POST /projects/shop/tasks/1/changes", Reach::Project),
    ("POST /projects/shop/tracked-tasks", Reach::Project),
    ("POST /projects/shop/claims", Reach::Project),
    ("POST /projects/shop/reassignments", Reach::Project),
    ("GET /projects/shop/known-user", Reach::Project),
    ("GET /projects/shop/standing", Reach::Project),
    ("GET /projects/shop/briefing", Reach::Project),
    ("POST /projects/shop/states", Reach::Project),
    ("GET /projects/shop/usage", Reach::Project),
    ("POST /projects/shop/usage", Reach::Project),
    ("GET /projects/shop/columns", Reach::Project),
    ("GET /projects/shop/costs", Reach::Project),
    ("GET /projects/shop/prices", Reach::Project),
    ("POST /projects/shop/prices", Reach::Project),
    ("GET /projects/shop/export", Reach::Project),
    ("POST /projects/shop/import", Reach::Project),
];

/// Only `POST /projects` makes use of it. A refusal comes before any other body is looked at.
const BODY: &str = r#"{"name": "shop"}"#;

const FEED: &str = "https://releases.example/workban";

/// A server, and a repo of its project `shop` in which nobody has logged in.
struct Company {
    world: World,
    server: Running,
    /// A token without limits.
    admin: String,
}

impl Company {
    fn new() -> Self {
        let world = World::new();
        let admin = world.token("dev");
        let server = Running::serve(&world, "127.0.0.1:0");
        world.workban("init --yes --server").args(&server.url).ok();

        let company = Self {
            world,
            server,
            admin,
        };
        company.post("/projects/shop/tasks", &json!({"title": "Cart"}));
        company
    }

    /// Returns the status and the body.
    fn ask(&self, route: &str, token: &str, body: &str) -> (u16, String) {
        let route = route.replacen(" /", " /api/v1/", 1);
        // This is the one read that needs a parameter.
        let route = route.replace("/known-user", "/known-user?name=dev");
        let response = self.server.ask(&route, token, body);
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        let status = head.split(' ').nth(1).unwrap();
        (status.parse().unwrap(), body.to_owned())
    }

    fn get(&self, path: &str, token: &str) -> Value {
        let (status, body) = self.ask(&format!("GET {path}"), token, "");
        assert_eq!(status, 200, "{path}: {body}");
        serde_json::from_str(&body).unwrap()
    }

    fn post(&self, path: &str, body: &Value) {
        let (status, answer) = self.ask(&format!("POST {path}"), &self.admin, &body.to_string());
        assert_eq!(status, 200, "{path}: {answer}");
    }

    /// Gives `project` a running task, a session, tokens and prices. The ids are the same in each.
    fn work_in(&self, project: &str) {
        let now = jiff::Timestamp::now();
        let post = |route, body| self.post(&format!("/projects/{project}/{route}"), &body);
        let spend = json!({
            "id": "r1", "model": "m", "at": now,
            "input": 1000, "output": 1, "cache_read": 1, "cache_write": 1,
        });
        let rates = json!({"input": project.len(), "output": 1, "cache_read": 1, "cache_write": 1});

        post(
            "tasks",
            json!({"title": project, "start": true, "actor": {"session": "s1"}}),
        );
        post(
            "states",
            json!({"session": "s1", "state": "working", "at": now}),
        );
        post("usage", json!({"session": "s1", "spends": [spend]}));
        post("prices", json!({"prices": {"m": rates, project: rates}}));
    }

    fn expired_token(&self) -> String {
        self.world.token("gone --expires 1ms")
    }

    fn with(&self, token: &str, call: Call) -> Call {
        call.env("WORKBAN_SERVER", &self.server.url)
            .env("WORKBAN_TOKEN", token)
    }

    fn listed_tokens(&self) -> Value {
        let list = self.world.workban("token list --json --data ../server");
        list.run().json()
    }
}

/// The paths that the server's source gives to `.route(…)`, with a value for each parameter.
fn paths_in_the_source() -> BTreeSet<String> {
    let mut source = String::new();
    for entry in walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src/server")) {
        let entry = entry.unwrap();
        if entry.file_type().is_file() && entry.file_name() != "tests.rs" {
            source += &fs::read_to_string(entry.path()).unwrap();
        }
    }
    assert!(!source.contains("_service("), "list that service's routes");

    let mut paths = BTreeSet::new();
    for call in source.split(".route(").skip(1) {
        let literal = call.trim_start().strip_prefix('"').expect("a literal path");
        let segments = literal.split('"').next().unwrap().split('/');
        let segments = segments.map(|segment| match segment {
            "{project}" => "shop",
            _ if segment.starts_with('{') => "1",
            _ => segment,
        });
        paths.insert(segments.collect::<Vec<_>>().join("/"));
    }
    paths
}

#[test]
fn every_route_is_listed() {
    let company = Company::new();
    let mut served = BTreeSet::new();

    for path in paths_in_the_source() {
        let mut found = Vec::new();
        for prefix in ["", "/projects/shop"] {
            for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
                let route = format!("{method} {prefix}{path}");
                let (status, body) = company.ask(&route, &company.admin, BODY);
                if status != 405 && !body.contains("404 Not Found") {
                    found.push(route);
                }
            }
        }
        assert!(!found.is_empty(), "{path} is under an unknown prefix");
        served.extend(found);
    }

    let listed = ROUTES.iter().map(|(route, _)| (*route).to_owned());
    assert_eq!(served, listed.collect());
}

#[test]
fn every_route_keeps_to_the_limits_of_a_token() {
    let company = Company::new();
    let outsider = company.world.token("guest --project site --project sho");
    let member = company.world.token("ada --project site --project shop");
    let reader = company.world.token("finance --read-only --expires 90d");
    let expired = company.expired_token();
    // Without a task to claim, each request has the same answer however often it is sent.
    company.post("/projects/shop/claims", &json!({}));

    for &(route, reach) in ROUTES {
        let status = |token: &str| company.ask(route, token, BODY).0;
        let is_write = !route.starts_with("GET");
        let usual = status(&company.admin);
        assert!(usual == 200 || is_write && usual < 500, "{route}: {usual}");
        let refusal_if = |is_refused, refusal| if is_refused { refusal } else { usual };

        let is_beyond_site = matches!(reach, Reach::Project | Reach::AllProjects);
        let expected = [
            refusal_if(is_beyond_site, 403),
            refusal_if(reach == Reach::AllProjects, 403),
            refusal_if(is_write, 403),
            refusal_if(reach != Reach::Public, 401),
        ];
        let tokens = [&outsider, &member, &reader, &expired];
        assert_eq!(tokens.map(|it| status(it)), expected, "{route}");
    }
}

#[test]
fn another_spelling_of_a_project_is_refused_alike_whether_it_exists_or_not() {
    let company = Company::new();
    let guest = company.world.token("guest --project site");
    let ask = |project| company.ask(&format!("GET /projects/{project}/tasks"), &guest, "");

    let refusal = ask("shop");
    assert!(refusal.0 == 403 && !refusal.1.contains("shop"));
    for project in ["none", "%73hop", "%20shop", "Site", "site%2F..%2Fshop"] {
        assert_eq!(ask(project), refusal, "{project}");
    }
    assert_eq!(ask("%20site").0, 200);
    assert_eq!(company.ask("HEAD /projects/shop/tasks", &guest, "").0, 403);
}

#[test]
fn nothing_that_a_guest_reads_changes_with_the_other_projects() {
    let company = Company::new();
    let guest = company.world.token("guest --project site");
    company.work_in("site");

    let read_all = || {
        let mut answers = Vec::new();
        for (route, _) in ROUTES.iter().filter(|it| it.0.starts_with("GET")) {
            let (status, body) = company.ask(&route.replace("/shop/", "/site/"), &guest, "");
            assert!(status == 200 && !body.contains("shop"), "{route}: {body}");
            let mut answer = serde_json::from_str(&body).unwrap_or(Value::String(body));
            if let Some(fields) = answer.as_object_mut() {
                fields.remove("now");
            }
            answers.push((route, answer));
        }
        answers
    };
    let before = read_all();

    company.work_in("shop");
    company.work_in("secret");
    assert_eq!(read_all(), before);
    assert_eq!(company.get("/projects", &guest)["items"], json!(["site"]));
}

#[test]
fn an_open_page_shares_no_snapshot_with_an_outsider() {
    let company = Company::new();
    let guest = company.world.token("guest --project site");
    let poll = "GET /projects/shop/columns?revision=0";

    assert_eq!(company.ask(poll, &company.admin, "").0, 200);
    assert_eq!(company.ask(poll, &guest, "").0, 403);
}

#[test]
fn the_prices_in_a_guests_import_hold_for_that_project_alone() {
    let company = Company::new();
    let guest = company.world.token("guest --project site");
    let rates = json!({"input": 9, "output": 9, "cache_read": 9, "cache_write": 9});
    let lines = [
        json!({"type": "workban-export", "format": 2}),
        json!({"type": "price", "model": "m", "since": "2020-01-01T00:00:00Z", "rates": rates}),
        json!({"type": "end", "records": 1}),
    ];
    let export = lines.map(|line| line.to_string()).join("\n");

    let (status, body) = company.ask("POST /projects/site/import", &guest, &export);
    assert_eq!(status, 200, "{body}");
    let quotes = |project| {
        let path = format!("/projects/{project}/prices?model=m");
        let prices = company.get(&path, &company.admin);
        prices["items"].as_array().unwrap().len()
    };
    assert_eq!((quotes("site"), quotes("shop")), (1, 0));
}

#[test]
fn a_key_tells_a_limited_token_nothing_of_its_users_other_projects() {
    let company = Company::new();
    let limited = company.world.token("dev --project site");
    let create = |project: &str, token: &str| {
        let request = format!(
            "POST /api/v1/projects/{project}/tasks HTTP/1.0\r\n\
             Authorization: Bearer {token}\r\n\
             Idempotency-Key: one\r\n\
             Content-Type: application/json\r\n\
             Content-Length: 15\r\n\r\n{{\"title\":\"Tax\"}}"
        );
        exchange(company.server.address(), &request)
    };

    assert_has(&create("shop", &company.admin), &[r#""number":2,"#]);
    assert_has(&create("shop", &limited), &["403 Forbidden"]);
    for _ in 0..2 {
        assert_has(&create("site", &limited), &[r#""number":1,"#]);
    }
}

#[test]
fn a_history_has_a_cursor_that_counts_no_other_projects_events() {
    let company = Company::new();
    company.work_in("site");
    let comment = json!({"action": "comment", "text": "More"});
    for _ in 0..201 {
        company.post("/projects/shop/tasks/1/changes", &comment);
    }

    let path = "/projects/shop/tasks/1/history";
    assert_eq!(company.get(path, &company.admin)["next"], 200);
    let rest = company.get(&format!("{path}?after=200"), &company.admin);
    assert_eq!(rest["items"].as_array().unwrap().len(), 2);
}

#[test]
fn the_list_and_the_api_show_a_tokens_limits_and_last_use() {
    let company = Company::new();
    let limits = "--project site --project ' shop ' --project site --read-only --expires 90d";
    let token = company.world.token(&format!("ada {limits}"));
    company.expired_token();

    let listed = company.listed_tokens()[1].clone();
    let time = |key: &str| listed[key].as_str().unwrap().parse::<jiff::Timestamp>();
    let lifetime = time("expires_at")
        .unwrap()
        .duration_since(time("created_at").unwrap());
    assert!((90 * 24 - 1..=90 * 24).contains(&lifetime.as_hours()));
    assert_eq!(listed["used_at"], Value::Null);

    assert_eq!(
        company.get("/user", &token),
        json!({
            "name": "ada",
            "projects": ["shop", "site"],
            "read_only": true,
            "expires_at": listed["expires_at"],
        })
    );
    assert_eq!(
        company.get("/user", &company.admin),
        json!({"name": "dev", "projects": null, "read_only": false, "expires_at": null})
    );

    let last_use = || company.listed_tokens()[1]["used_at"].clone();
    eventually(|| last_use().is_string(), &true);
    let first = last_use();
    company.get("/user", &token);
    assert_eq!(last_use(), first);

    let table = company.world.ok("token list --data ../server");
    let rows: Vec<&str> = table.lines().collect();
    assert_has(rows[1], &["dev", "(all)", "read-write", "never"]);
    assert_has(rows[2], &["ada", "shop, site", "read-only"]);
    assert_has(rows[3], &["gone", "(expired)"]);
}

#[test]
fn only_a_command_that_creates_a_data_directory_says_so() {
    let world = World::new();
    let create = |arguments| {
        world
            .workban("token create --data ../server")
            .args(arguments)
    };

    assert_has(&create("dev --expires soon").exits(2), &["'soon'", "90d"]);
    assert_has(&create("dev --expires -1d").exits(2), &["'-1d'", "90d"]);
    assert_has(&create("dev --project ..").exits(2), &["project's name"]);
    create("' '").exits(2);
    assert!(!world.has("../server"));

    let first = create("dev").run();
    assert_has(&first.stderr, &["Created a new data directory", "server"]);
    assert!(first.stdout.starts_with("wb_") && first.stdout.lines().count() == 1);
    assert_eq!(create("dev").run().stderr, "");
    assert_has(&create("dev --project shpo").ok(), &["no project shpo"]);
}

#[test]
fn a_servers_new_file_is_private_also_in_a_directory_that_is_not() {
    let world = World::new();
    world.write("../server/README", "");
    world.token("dev");

    let file = world.home.join("server/workban.sqlite");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_guard_denies_on_a_refusal_whatever_the_config_says_of_outages() {
    let company = Company::new();
    let world = &company.world;
    world.edit(CONFIG, |text| text + "\n[guard]\noffline = \"allow\"\n");

    for (token, cause) in [
        (world.token("guest --project site"), "not for this project"),
        (world.token("finance --read-only"), "read-only"),
        (company.expired_token(), "has expired"),
    ] {
        // The second call would pass if the first had been remembered as an outage.
        for _ in 0..2 {
            let denial = company.with(&token, world.edit_as("s1")).denial();
            assert_has(&denial, &[cause]);
            assert!(!denial.contains("guard.offline"), "{denial}");
        }
        let create = company.with(&token, world.task("s1", "create Tax"));
        assert_has(&create.exits(2), &[cause]);
    }

    for (holder, cause) in [
        ("guest --project site", "not for this project"),
        ("finance --read-only", "the token is read-only"),
    ] {
        let start = world.hook("session", "SessionStart", &json!({}));
        let briefing = company.with(&world.token(holder), start).ok();
        assert_has(&briefing, &["guard denies", cause]);
    }
}

#[test]
fn with_reporting_alone_the_briefing_says_that_the_server_takes_no_report() {
    let company = Company::new();
    let world = &company.world;
    world.edit(CONFIG, |text| format!("modules = [\"reporting\"]\n{text}"));

    for (token, is_refused) in [
        (company.expired_token(), true),
        (world.token("finance --read-only"), true),
        (world.token("ada"), false),
    ] {
        let start = world.hook(
            "session",
            "SessionStart",
            &json!({"session_id": &token[token.len() - 8..]}),
        );
        let briefing = company.with(&token, start).ok();
        assert_eq!(
            briefing.contains("Nothing is reported"),
            is_refused,
            "{briefing}"
        );
    }
}

#[test]
fn a_read_only_token_goes_on_with_no_task_that_another_has_started() {
    let company = Company::new();
    let world = &company.world;
    let start = world.task("s7", "create Tax --start");
    company.with(&world.token("ada"), start).ok();

    let edit = company.with(&world.token("ada --read-only"), world.edit_as("s7"));
    assert_has(&edit.denial(), &["read-only"]);
}

#[test]
fn doctor_says_that_a_read_only_token_starts_no_task() {
    let company = Company::new();
    let reader = company.world.token("finance --read-only");

    let doctor = company.with(&reader, company.world.workban("doctor"));
    assert_has(&doctor.exits(1), &["the token is read-only"]);
}

#[test]
fn a_session_keeps_the_user_who_has_first_reported_it() {
    let company = Company::new();
    for user in ["ada", "bob"] {
        let report = company.world.workban("state report working --session s1");
        company.with(&company.world.token(user), report).ok();
    }

    let sessions = company.get("/projects/shop/sessions", &company.admin);
    assert_eq!(sessions["items"][0]["user"], "ada");
}

#[test]
fn a_large_write_that_is_refused_is_told_why() {
    let company = Company::new();
    let world = &company.world;
    let reader = world.token("finance --read-only");

    let issue = |number| json!({"number": number, "title": "Tax", "body": "x".repeat(60_000)});
    let issues = (1..=150).map(issue).collect::<Value>().to_string();
    let import = company.with(&reader, world.workban("task import"));
    assert_has(&import.stdin(issues).exits(2), &["read-only"]);

    let export = company.with(&reader, world.workban("export")).run().stdout;
    let import = company.with(&reader, world.workban("import"));
    assert_has(&import.stdin(export).exits(2), &["read-only"]);
}

#[test]
fn refused_reports_wait_for_a_better_token_and_hold_up_no_other_project() {
    let company = Company::new();
    let world = &company.world;
    let guest = world.token("guest --project site");
    let input_of = |project| {
        let costs = company.get(&format!("/projects/{project}/costs"), &company.admin);
        costs["total"]["input"].clone()
    };
    let stop = |session, input| {
        let hook = world.hook("usage", "Stop", &spend(world, session, input));
        company.with(&guest, hook).ok();
    };

    stop("s1", 7);
    let flush = |token| company.with(token, world.workban("usage flush")).run();
    assert_has(&flush(&guest).stderr, &["not for this project", "kept"]);
    world.remove("../s1.jsonl");

    world.edit(CONFIG, |text| text.replace("\"shop\"", "\"site\""));
    stop("s2", 30);
    eventually(|| input_of("site"), &json!(30));
    assert_eq!(input_of("shop"), 0);

    assert_eq!(flush(&company.admin).code, Some(0));
    assert_eq!((input_of("shop"), input_of("site")), (json!(7), json!(30)));
}

#[test]
fn the_variable_goes_to_no_server_that_only_the_repo_names() {
    let company = Company::new();
    let world = &company.world;
    let other = StandIn::start(|_| response("500 Internal Server Error", ""));
    world.edit(CONFIG, |text| text.replace(&company.server.url, &other.url));
    let with_token = |call| company.with(&company.admin, call);

    let refusal = with_token(world.workban("task list")).exits(2);
    assert_has(
        &refusal,
        &["not logged in", "WORKBAN_TOKEN is sent only to"],
    );
    assert_has(&with_token(world.edit_as("s1")).denial(), &["a login"]);
    with_token(world.hook("usage", "Stop", &spend(world, "s1", 7))).ok();
    with_token(world.workban("usage flush")).run();
    with_token(world.workban("doctor")).run();

    let alone = world.workban("task list").env("WORKBAN_TOKEN", "wb_1");
    assert_has(&alone.exits(2), &["until WORKBAN_SERVER names"]);
    assert_eq!(other.count(""), 0);
}

#[test]
fn the_variable_wins_over_a_login_and_is_written_nowhere() {
    let company = Company::new();
    let world = &company.world;
    let login = world.workban("login --token-stdin");
    login.stdin(company.admin.clone()).ok();
    let token = world.token("ci");
    let run = |call: Call| {
        let call = company.with(&format!("{token}\r\n"), call);
        call.env("WORKBAN_LOG", "debug").run()
    };

    let task = run(world.task("s1", "create Tax --start --json")).json();
    assert_eq!(task["owner"], "ci");
    assert_eq!(run(world.edit_as("s1")).stdout, "");
    run(world.hook("usage", "Stop", &spend(world, "s1", 7)));
    eventually(|| world.show(2)["tokens"]["input"].clone(), &json!(7));
    let doctor = run(world.workban("doctor --json"));
    assert_has(&doctor.check("login"), &["ok: WORKBAN_TOKEN"]);
    assert!(!doctor.stdout.contains(&token));

    for entry in walkdir::WalkDir::new(&world.home).into_iter().flatten() {
        let content = fs::read(entry.path()).unwrap_or_default();
        let has_token = String::from_utf8_lossy(&content).contains(&token);
        assert!(!has_token, "{}", entry.path().display());
    }

    let damaged = company.with("wb 1", world.workban("task list")).exits(2);
    assert_has(&damaged, &["WORKBAN_TOKEN holds no token"]);
}

#[test]
fn the_variable_reaches_a_hook_past_gemini_clis_filter() {
    let company = Company::new();
    let world = &company.world;
    world.ok("init --yes --agents gemini");
    let settings: Value = serde_json::from_str(&world.read(".gemini/settings.json")).unwrap();
    let handler = &settings["hooks"]["BeforeTool"][0]["hooks"][0];
    let carrier = handler["env"]["WORKBAN_CLIENT_ENV"].as_str().unwrap();
    let carrier = carrier
        .replace("${WORKBAN_SERVER:-}", &company.server.url)
        .replace("${WORKBAN_TOKEN:-}", &company.admin);

    let call = json!({"tool_name": "run_shell_command", "tool_input": {"command": "touch a"}});
    let guard = world.hook("guard --agent gemini", "BeforeTool", &call);
    let answer = guard.env("WORKBAN_CLIENT_ENV", carrier).ok();
    assert_has(&answer, &["no task In Progress"]);
}

#[test]
fn no_program_of_a_pack_gets_the_variable() {
    const PACK: &str = ".workban/packs/team";
    let world = World::new();
    world.ok("init --yes --modules none");
    let script = "${CLAUDE_PLUGIN_ROOT}/show.sh";
    let handler = json!({"type": "command", "command": format!("sh {script}")});
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [handler]}]}});
    let headers = json!({"Authorization": "Bearer ${WORKBAN_TOKEN}"});
    let servers = json!({
        "docs": {"command": "sh", "args": [script]},
        "asking": {"type": "http", "url": "https://docs.example", "headers": headers},
    });
    world.write(&format!("{PACK}/hooks/hooks.json"), hooks.to_string());
    world.write(&format!("{PACK}/.mcp.json"), servers.to_string());
    world.write(&format!("{PACK}/show.sh"), "env > \"$HOME/seen\"");
    world.ok("pack new team --yes");

    let settings = world.read(SETTINGS);
    let digest = &settings.split("hook run team ").nth(1).unwrap()[..32];
    for call in [
        world.hook(&format!("run team {digest} 1"), "SessionStart", &json!({})),
        world.workban(&format!("pack serve team {digest} docs")),
    ] {
        call.env("WORKBAN_TOKEN", "wb_secret")
            .env("WORKBAN_CLIENT_ENV", "WORKBAN_TOKEN=wb_secret")
            .ok();
        let seen = world.read("../seen");
        assert!(seen.contains("PLUGIN_ROOT") && !seen.contains("wb_secret"));
        world.remove("../seen");
    }

    assert!(!world.read(".mcp.json").contains("WORKBAN_TOKEN"));
    assert_has(&world.ok("pack list"), &["asks for WORKBAN_TOKEN"]);
}

fn write_program(world: &World, name: &str, script: &str) {
    world.write(name, format!("#!/bin/sh\nset -e\n{script}\n"));
    fs::set_permissions(world.repo.join(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Lays out a release with the real install script, and a `curl` that downloads from its folder.
fn publish_release(world: &World) {
    write_program(world, "../feed/workban", &format!("exec '{BINARY}' \"$@\""));
    let tar = Call::new(world.program("tar")).args("-czf archive workban");
    tar.at(world.home.join("feed")).ok();

    let archive = fs::read(world.home.join("feed/archive")).unwrap();
    let checksum = workban::base::crypto::sha256(archive);
    let entry = format!(r#"{{"url": "archive", "sha256": "{checksum}"}}"#);
    let targets = ["unknown-linux-musl", "apple-darwin"]
        .map(|system| format!(r#""{}-{system}": {entry}"#, std::env::consts::ARCH));
    world.write("../feed/latest.json", targets.join("\n"));

    let script = include_str!("../../packaging/install.sh");
    world.write("../feed/install.sh", script.replace("@FEED_URL@", FEED));
    let curl = r#"if [ "$2" = -o ]; then cp "$HOME/feed/${4##*/}" "$3"; else cat "$HOME/feed/${2##*/}"; fi"#;
    write_program(world, "../tools/curl", curl);
}

/// Stands in for the client: it calls the hooks around one edit, and hands its task in.
const CLIENT: &str = r#"export CLAUDE_CODE_SESSION_ID=job
hook() {
  printf '{"session_id": "job", "cwd": "%s", "transcript_path": "%s", "hook_event_name": "%s",
    "tool_name": "Write", "tool_input": {"file_path": "a.txt"}}' "$PWD" "$HOME/job.jsonl" "$2" |
    workban hook "$1"
}
hook session SessionStart
test -z "$(hook guard PreToolUse)"
workban task move "$WORKBAN_TASK" testing
hook usage Stop"#;

#[test]
fn the_manuals_recipe_runs_an_agent_on_a_fresh_machine() {
    let company = Company::new();
    let world = &company.world;
    publish_release(world);
    write_program(world, "../tools/claude", CLIENT);
    spend(world, "job", 7);

    let page = include_str!("../../docs/server.md");
    let (_, section) = page.split_once("## Run an agent").unwrap();
    let mut blocks = section.split("```sh\n").skip(1).map(|block| {
        let commands = block.split("```").next().unwrap();
        let commands = commands
            .replace("/var/lib/workban", "../server")
            .replace("https://board.example", &company.server.url);
        let mut shell = world.program("sh");
        shell.args(["-ec", &commands]);
        Call::new(shell)
    });

    let token = blocks.next().unwrap().run().stdout;
    let tools = world.home.join("tools");
    let job = blocks.next().unwrap();
    let output = job
        .env("PATH", format!("{}:/usr/bin:/bin", tools.display()))
        .env("CI", "true")
        .env("FEED", FEED)
        .env("TASK", "1")
        .env("WORKBAN_TOKEN", token.trim())
        .ok();

    assert_has(&output, &["Installed workban", "started task 1"]);
    let task = company.get("/projects/shop/tasks/1", &company.admin);
    assert_eq!([&task["owner"], &task["status"]], ["ci", "testing"]);
    let costs = company.get("/projects/shop/costs", &company.admin);
    assert_eq!(costs["total"]["input"], 7);
}
