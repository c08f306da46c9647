//! A repo whose board is on a server.
//!
//! The CLI talks to a relay in front of the real server. The relay records each request, and a test
//! can have it replace the responses to act out a failure or another version.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value, json};

use crate::reports::{DATA, tokens};
use crate::tasks::assert_unbound_task_is_offered;
use crate::web::{Running, StandIn, exchange, own_head, response};
use crate::world::{CONFIG, RULE, World, assert_has, eventually};

/// Turns the server's response into the bytes that the relay sends on.
type Rewrite = Arc<dyn Fn(String) -> Vec<u8> + Send + Sync>;

struct Team {
    world: World,
    relay: StandIn,
    rewrite: Arc<Mutex<Rewrite>>,
    _server: Running,
}

impl Team {
    /// Starts the server and the relay, logs in, and sets the repo up to use them.
    fn new() -> Self {
        let world = World::new();
        let server = Running::serve(&world, "127.0.0.1:0");

        let unchanged: Rewrite = Arc::new(String::into_bytes);
        let rewrite = Arc::new(Mutex::new(unchanged));
        let relay = start_relay(server.address().to_owned(), Arc::clone(&rewrite));

        let token = world.token("dev");
        let login = world.workban("login --token-stdin").args(&relay.url);
        assert_has(&login.stdin(token).ok(), &["as dev"]);
        world.workban("init --yes --server").args(&relay.url).ok();

        // `init` has looked for tasks, and the tests count only their own requests for them.
        let is_other_request = |request: &String| !request.contains("/tasks");
        relay.requests.lock().unwrap().retain(is_other_request);

        Self {
            world,
            relay,
            rewrite,
            _server: server,
        }
    }

    fn rewrite_responses(&self, rewrite: impl Fn(String) -> Vec<u8> + Send + Sync + 'static) {
        *self.rewrite.lock().unwrap() = Arc::new(rewrite);
    }

    /// From now on, `edit` is applied to every JSON object in a response, however deep.
    fn edit_objects(&self, edit: fn(&mut Map<String, Value>)) {
        self.rewrite_responses(move |real| {
            let (head, body) = real.split_once("\r\n\r\n").unwrap();
            let (_protocol, status) = head.lines().next().unwrap().split_once(' ').unwrap();

            let mut body = serde_json::from_str(body).unwrap();
            edit_nested(&mut body, edit);
            response(&own_head(status), body.to_string())
        });
    }

    /// From now on, reports still reach the server, but the connection closes with no response.
    fn drop_responses(&self) {
        self.rewrite_responses(|real| {
            let is_confirmation = real.ends_with("{}");
            if is_confirmation {
                Vec::new()
            } else {
                real.into_bytes()
            }
        });
    }

    fn restore_responses(&self) {
        self.rewrite_responses(String::into_bytes);
    }
}

fn edit_nested(value: &mut Value, edit: fn(&mut Map<String, Value>)) {
    match value {
        Value::Object(fields) => {
            edit(fields);
            for field in fields.values_mut() {
                edit_nested(field, edit);
            }
        }
        Value::Array(items) => {
            for item in items {
                edit_nested(item, edit);
            }
        }
        _ => {}
    }
}

fn start_relay(server_address: String, rewrite: Arc<Mutex<Rewrite>>) -> StandIn {
    StandIn::start(move |request| {
        let rewrite = Arc::clone(&rewrite.lock().unwrap());

        // With HTTP/1.0, the server closes the connection after its response.
        let request = request.replacen("HTTP/1.1", "HTTP/1.0", 1);
        rewrite(exchange(&server_address, &request))
    })
}

#[test]
fn a_running_task_is_remembered_until_a_task_command_runs_anywhere() {
    let Team { world, relay, .. } = &Team::new();
    assert_eq!(relay.count("POST /api/v1/projects "), 1);
    assert_ne!(world.edit_as("s1").denial(), "");

    world.task("s1", "create Cart --start").ok();
    for _ in 0..5 {
        assert_eq!(world.edit_as("s1").denial(), "");
    }

    // The guard asked once before the start and once after it, and reported its state once.
    eventually(|| relay.count("/states"), &1);
    assert_eq!(relay.count("/standing"), 2);

    // A sandbox gives commands another temporary directory than the one with the guard's cache.
    let in_sandbox = world.workban("task move 1 testing");
    in_sandbox.env("TMPDIR", &world.repo).ok();
    assert_has(&world.edit_as("s1").denial(), &["workban task start 1"]);
}

#[test]
fn only_counts_and_states_leave_the_machine() {
    let Team { world, relay, .. } = &Team::new();
    let fields = json!({
        "prompt": "PRIVATE",
        "last_assistant_message": "PRIVATE",
        "transcript_path": format!("{DATA}/claude/transcript.jsonl"),
    });

    world.hook("state", "UserPromptSubmit", &fields).ok();
    world.hook("usage", "Stop", &fields).ok();
    eventually(|| tokens(world, ""), &json!([615, 150, 4500, 6560]));
    eventually(|| relay.count("waiting") > 0, &true);

    // "Starting the task" is a sentence in the transcript.
    for text in ["PRIVATE", "Starting the task", "transcript"] {
        assert_eq!(relay.count(text), 0, "{text}");
    }
}

#[test]
fn only_the_user_can_read_a_login() {
    let Team { world, relay, .. } = &Team::new();
    let (_, port) = relay.url.rsplit_once(':').unwrap();
    let login = format!(".config/workban/logins/http+127.0.0.1+{port}.json");

    let permissions = fs::metadata(world.home.join(login)).unwrap().permissions();
    assert_eq!(permissions.mode() & 0o777, 0o600);
}

#[test]
fn without_a_login_nothing_is_sent_and_the_guard_says_so() {
    let Team { world, relay, .. } = &Team::new();
    assert_has(&world.ok("logout"), &["Logged out"]);
    relay.requests.lock().unwrap().clear();

    for output in [
        world.start_session(),
        world.edit_as("s1").denial(),
        world.workban("task list").exits(2),
        world.doctor("login"),
    ] {
        assert_has(&output, &["not logged in", "workban login"]);
    }
    assert_eq!(world.ok("state report working --session s1"), "");
    assert_eq!(relay.count(""), 0);

    let wrong_token = world.workban("login --token-stdin").stdin("wb_wrong");
    assert_has(&wrong_token.exits(2), &["rejected the token"]);

    let plain_http = world.workban("login http://board.example --token-stdin");
    assert_has(&plain_http.exits(2), &["plain HTTP", "--allow-http"]);
}

#[test]
fn a_revoked_token_denies_even_where_an_outage_would_allow() {
    let Team { world, .. } = &Team::new();
    world.ok("token revoke dev --data ../server");

    let denial = world.edit_as("s1").denial();
    assert_has(&denial, &["rejected the token", "workban login"]);
}

#[test]
fn each_way_to_fail_is_named_and_the_offline_rule_decides() {
    let team = Team::new();
    let Team { world, relay, .. } = &team;
    let redirect_target = StandIn::start(|_| response("200 OK", ""));

    let proxy_error = response(
        "502 Bad Gateway\r\nContent-Type: text/html\r\nRetry-After: 60",
        "<h1>",
    );
    let proxy_login = response("401 Unauthorized", "");
    let redirect = response(
        &format!("307 Moved\r\nLocation: {}", redirect_target.url),
        "",
    );
    let wrong_body = response(&own_head("200 OK"), "[]");
    let no_response = Vec::new();

    for (failure, cause) in [
        (proxy_error, "502 Bad Gateway with an HTML page"),
        (proxy_login, "not as workban does"),
        (redirect, "a token follows no redirect"),
        (wrong_body, "cannot read the answer"),
        (no_response, "cannot reach"),
    ] {
        team.rewrite_responses(move |_| failure.clone());
        assert_has(&world.workban("task create Cart").exits(2), &[cause]);
        assert_has(&world.start_session(), &[cause, "the guard is open"]);

        // The guard allows both edits, and remembers the outage for the second.
        let asked_before = relay.count("/standing");
        assert_eq!(world.edit_as("s1").denial(), "");
        let asked = relay.count("/standing");
        assert!(asked > asked_before, "{cause}");
        assert_eq!(world.edit_as("s1").denial(), "");
        assert_eq!(relay.count("/standing"), asked, "{cause}");
    }
    assert_eq!(redirect_target.count(""), 0);

    let url = &relay.url;
    let config = format!("project = 'shop'\nserver = '{url}'\n[guard]\noffline = 'deny'\n");
    world.write(CONFIG, config);
    let denial = world.edit_as("s1").denial();
    assert_has(&denial, &["guard.offline", "cannot reach"]);
}

#[test]
fn a_server_that_never_answers_gives_a_verdict_all_the_same() {
    let team = Team::new();
    team.rewrite_responses(|_| {
        loop {
            std::thread::park();
        }
    });

    assert_has(&team.world.start_session(), &["no answer in time"]);
    assert_eq!(team.world.edit_as("s1").denial(), "");
}

#[test]
fn a_failed_report_shows_in_doctor_and_is_repeated() {
    let team = Team::new();
    let Team { world, relay, .. } = &team;

    team.drop_responses();
    world.hook("usage", "Stop", &json!({})).ok();
    eventually(
        || world.doctor("background").contains("cannot reach"),
        &true,
    );

    // This event changes no state, so the next `waiting` is the first one sent again.
    team.restore_responses();
    let sent_before = relay.count("waiting");
    world.hook("usage", "SubagentStop", &json!({})).ok();
    eventually(|| relay.count("waiting"), &(sent_before + 1));
}

#[test]
fn a_newer_server_holds_the_repair_back() {
    let team = Team::new();
    let world = &team.world;
    world.remove(RULE);

    team.rewrite_responses(|real| real.replace(workban::VERSION, "999.0.0").into_bytes());
    assert_has(&world.start_session(), &["999.0.0", RULE]);
    assert_has(&world.workban("sync").exits(1), &["--force"]);
    assert_has(&world.doctor("versions"), &["warn: ", "server 999.0.0"]);
    assert!(!world.has(RULE));

    team.restore_responses();
    assert_has(&world.start_session(), &["repaired", RULE]);
}

#[test]
fn an_older_server_is_an_outage_that_names_the_upgrade() {
    let team = Team::new();
    let Team { world, relay, .. } = &team;
    world.task("s1", "create Cart --start").ok();
    let upgrade = ["runs workban 0.2.0", "upgrade it to 0.3.0"];
    let posts = relay.count("POST ");

    team.rewrite_responses(|real| real.replace(workban::VERSION, "0.2.0").into_bytes());
    for command in [
        "task list",
        "task list --person ada",
        "task create Tax",
        "task done 1",
        "task done SHOP-7",
        "task reassign dev ada",
        "usage show",
    ] {
        let output = world.workban(command).exits(2);
        assert_has(&output, &upgrade);
        assert!(!output.contains("may have been"), "{output}");
    }
    assert_has(&world.start_session(), &upgrade);
    assert_has(&world.doctor("board"), &upgrade);
    assert_eq!(world.edit_as("s2").denial(), "");
    world.edit(CONFIG, |config| config + "[guard]\noffline = 'deny'\n");
    assert_has(&world.edit_as("s3").denial(), &upgrade);

    let report = world.workban("state report waiting --session s1");
    assert_has(&report.exits(2), &upgrade);
    assert_eq!(relay.count("POST "), posts);

    // A login still works, since without one no report would be kept.
    let token = world.token("dev");
    world.workban("login --token-stdin").stdin(token).ok();

    team.restore_responses();
    world.ok("usage flush");
    assert_eq!(world.show(1)["agent_state"], "waiting");
}

#[test]
fn the_proxy_variable_is_honoured() {
    let Team { world, relay, .. } = &Team::new();
    let empty_page = r#"{"items": [], "next": null}"#;
    let proxy = StandIn::start(move |_| response(&own_head("200 OK"), empty_page));

    world
        .workban("task list")
        .env("HTTP_PROXY", &proxy.url)
        .ok();

    assert_eq!(proxy.count(&format!("GET {}/api/v1/", relay.url)), 1);
    assert_eq!(relay.count("/tasks"), 0);
}

#[test]
fn a_token_for_loopback_goes_to_no_proxy_on_another_machine() {
    let Team { world, relay, .. } = &Team::new();

    let list = world.workban("task list");
    list.env("HTTP_PROXY", "http://proxy.invalid:3128").ok();

    assert_eq!(relay.count("/tasks"), 1);
}

#[test]
fn an_end_that_the_server_missed_is_sent_by_the_next_session() {
    let team = Team::new();
    let world = &team.world;
    world.task("old", "create Cart --start").ok();

    // The lock keeps the hook from starting a worker, which is as if that had been killed.
    let worker = crate::outbox::pose_as_the_worker(world);
    world
        .hook("usage", "SessionEnd", &json!({"session_id": "old"}))
        .ok();
    crate::outbox::let_time_pass(world);
    drop(worker);

    assert_has(&world.start_session(), &["`workban task start 1`"]);
    eventually(|| world.task("s1", "start 1").run().code, &Some(0));
}

#[test]
fn the_local_board_can_follow_the_repo_to_a_server() {
    let Team { world, relay, .. } = &Team::new();
    world.write(CONFIG, "project = 'shop'\n");
    world.ok("task create Cart");

    let output = world.workban("init --server").args(&relay.url).ok();
    assert_has(&output, &["workban export --local | workban import"]);

    let export = world.ok("export --local");
    world.workban("import").stdin(export).ok();
    assert_eq!(world.show(1)["title"], "Cart");
}

#[test]
fn unknown_values_in_a_reply_are_shown_as_they_are() {
    let team = Team::new();
    let world = &team.world;
    world.task("s2", "create Cart --start").ok();
    world.task("s1", "create Tax --start").ok();
    world.task("s1", "move 2 testing").ok();

    team.edit_objects(|fields| {
        for (name, value) in [
            ("client", "next"),
            ("agent_state", "dreaming"),
            ("status", "review\u{1b}[2J"),
            ("kind", "archived"),
            ("priority", "someday"),
        ] {
            if let Some(field) = fields.get_mut(name) {
                *field = json!(value);
            }
        }
        fields.insert("added_later".into(), json!([1, "two"]));
    });

    for (output, expected) in [
        (world.ok("task list"), ["review", "next, dreaming"]),
        (world.ok("task show 1"), ["review", "dev archived"]),
        (world.ok("task move 2 on-hold"), ["task 2", "to review"]),
        (world.ok("task create Ship"), ["task 3", "Ship"]),
        (world.task("s3", "claim").ok(), ["task 3", "Ship"]),
        (world.doctor("board"), ["ok", "answers"]),
        (world.ok("usage show --json"), ["total", "input"]),
        (world.start_session(), ["1 Cart", "(dev, next, dreaming)"]),
        (world.edit_as("s1").denial(), ["is review", "neighbour's"]),
    ] {
        assert_has(&output, &expected);
        assert!(!output.contains('\u{1b}'), "{output}");
    }

    let task = world.show(1);
    assert_eq!(task["client"], "next");
    assert_eq!(task["agent_state"], "dreaming");
    assert_eq!(task["priority"], "someday");
    assert_eq!(task["status"], "review\u{1b}[2J");
}

#[test]
fn a_task_without_a_session_is_offered_with_no_further_request() {
    let Team { world, relay, .. } = &Team::new();
    assert_unbound_task_is_offered(world);
    assert_eq!(relay.count("/tasks?"), 0);
}
