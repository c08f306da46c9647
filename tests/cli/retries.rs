//! What the CLI does about lost replies, busy proxies and gateways.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::web::{Running, StandIn, exchange, response};
use crate::world::{CONFIG, World, assert_has};

const CREATE: &str = "POST /api/v1/projects/shop/tasks ";
const MAY_HAVE: &str = "may have been carried out";
/// A command gives up at once when it is asked to wait this long.
const GONE_FOR_LONG: &str = "504 Gateway Timeout\r\nRetry-After: 3600";

/// What the relay does with one request. Each text is the head of a response.
#[derive(Clone, Copy)]
enum Fault {
    None,
    Refuse(&'static str),
    ForwardAndAnswer(&'static str),
    LoseReply,
    CutReply,
}

type Script = VecDeque<Fault>;

/// A repo whose server is behind a relay, which acts faults out in turn and then behaves.
struct Unreliable {
    world: World,
    relay: StandIn,
    script: Arc<Mutex<Script>>,
    _server: Running,
}

impl Unreliable {
    fn new() -> Self {
        let world = World::new();
        let server = Running::serve(&world, "127.0.0.1:0");
        let script = Arc::new(Mutex::new(Script::default()));

        let (address, shared) = (server.address().to_owned(), Arc::clone(&script));
        let relay = StandIn::start(move |request| relay(request, &address, &shared));

        let token = world.token("dev");
        let login = world.workban("login --token-stdin").args(&relay.url);
        login.stdin(token).ok();
        world.workban("init --yes --server").args(&relay.url).ok();

        Self {
            world,
            relay,
            script,
            _server: server,
        }
    }

    fn act_out(&self, faults: &[Fault]) {
        *self.script.lock().unwrap() = faults.iter().copied().collect();
    }

    fn count_tasks(&self, title: &str) -> usize {
        self.world.ok("task list").matches(title).count()
    }

    fn distinct_keys(&self, request_start: &str) -> usize {
        let requests = self.relay.requests.lock().unwrap();
        let mut keys = BTreeSet::new();
        for request in requests.iter().filter(|it| it.starts_with(request_start)) {
            let (_, rest) = request.split_once("idempotency-key: ").unwrap();
            keys.insert(rest.lines().next());
        }
        keys.len()
    }
}

fn relay(request: &str, server_address: &str, script: &Mutex<Script>) -> Vec<u8> {
    // The faults are meant for the write, and not for the question that comes before it.
    let mut fault = None;
    if !request.starts_with("GET /api/v1/health ") {
        fault = script.lock().unwrap().pop_front();
    }
    if let Some(Fault::Refuse(head)) = fault {
        return response(head, "");
    }

    // With HTTP/1.0, the server closes the connection after its response.
    let request = request.replacen("HTTP/1.1", "HTTP/1.0", 1);
    let mut reply = exchange(server_address, &request);

    match fault {
        Some(Fault::ForwardAndAnswer(head)) => return response(head, ""),
        Some(Fault::LoseReply) => reply.clear(),
        Some(Fault::CutReply) => reply.truncate(reply.len() - 5),
        Some(Fault::Refuse(_) | Fault::None) | None => {}
    }
    reply.into_bytes()
}

#[test]
fn a_write_is_repeated_with_its_key_and_counts_once() {
    let team = Unreliable::new();
    let faults = [
        Fault::LoseReply,
        Fault::CutReply,
        Fault::ForwardAndAnswer("502 Bad Gateway"),
        Fault::ForwardAndAnswer("503 Service Unavailable"),
        Fault::ForwardAndAnswer("504 Gateway Timeout"),
        Fault::Refuse("429 Too Many Requests"),
    ];

    for fault in faults {
        team.act_out(&[fault]);
        team.world.ok("task create Cart");
    }
    assert_eq!(team.relay.count(CREATE), 2 * faults.len());
    assert_eq!(team.distinct_keys(CREATE), faults.len());
    assert_eq!(team.count_tasks("Cart"), faults.len());

    team.act_out(&[Fault::LoseReply]);
    team.world.task("s1", "claim").ok();
    assert_eq!(team.world.show(2)["status"], "backlog");
}

#[test]
fn an_import_and_an_export_are_repeated_too() {
    let source = World::set_up();
    source.ok("task create Cart");
    let team = Unreliable::new();

    // An import begins with a check of the token.
    team.act_out(&[Fault::None, Fault::LoseReply]);
    let import = team.world.workban("import").stdin(source.ok("export"));
    assert_has(&import.ok(), &["Imported 1 task"]);
    assert_eq!(team.relay.count("/import"), 2);

    team.act_out(&[Fault::Refuse("503 Service Unavailable")]);
    assert_has(&team.world.ok("export"), &["Cart"]);
}

#[test]
fn a_read_is_repeated_no_sooner_than_asked() {
    let team = Unreliable::new();
    team.act_out(&[
        Fault::Refuse("503 Service Unavailable\r\nRetry-After: 1"),
        Fault::Refuse(
            "429 Too Many Requests\r\n\
             Date: Mon, 01 Jan 2001 00:00:00 GMT\r\n\
             Retry-After: Mon, 01 Jan 2001 00:00:01 GMT",
        ),
    ]);

    let start = Instant::now();
    team.world.ok("task list");
    assert!(start.elapsed() >= Duration::from_secs(2));
}

#[test]
fn a_wait_beyond_the_time_of_a_command_or_hook_is_not_begun() {
    let team = Unreliable::new();

    team.act_out(&[Fault::Refuse("429 Too Many Requests\r\nRetry-After: 60")]);
    let output = team.world.workban("task create Cart").exits(2);
    assert_has(&output, &["429", "try again in 60 s"]);
    assert!(!output.contains(MAY_HAVE), "{output}");

    team.act_out(&[Fault::Refuse("503 Service Unavailable\r\nRetry-After: 3")]);
    assert_has(&team.world.start_session(), &["503", "the guard is open"]);
    assert_eq!(team.relay.count("/briefing"), 1);
}

#[test]
fn a_short_fault_does_not_open_the_guard() {
    let team = Unreliable::new();
    team.act_out(&[Fault::Refuse("502 Bad Gateway")]);
    assert_has(&team.world.edit_as("s1").denial(), &["no task In Progress"]);
}

#[test]
fn a_command_that_gave_up_can_be_run_again() {
    let team = Unreliable::new();
    let world = &team.world;

    for command in ["task create Cart", "task comment 1 Halfway"] {
        team.act_out(&[Fault::ForwardAndAnswer(GONE_FOR_LONG)]);
        let output = world.workban(command).exits(2);
        assert_has(&output, &[MAY_HAVE, "safe to run again"]);

        world.ok("task create Tax");
        world.ok(command);
    }
    assert_eq!(team.count_tasks("Cart"), 1);
    assert_eq!(world.ok("task show 1").matches("Halfway").count(), 1);

    // Once it has succeeded, the same command is a new one.
    world.ok("task create Cart");
    assert_eq!(team.count_tasks("Cart"), 2);
}

#[test]
fn a_move_that_gave_up_does_not_swallow_a_later_one() {
    let team = Unreliable::new();
    let world = &team.world;
    world.ok("task create Cart");

    team.act_out(&[Fault::ForwardAndAnswer(GONE_FOR_LONG)]);
    assert_has(&world.workban("task done 1").exits(2), &[MAY_HAVE]);

    world.ok("task move 1 testing");
    world.ok("task done 1");
    assert_eq!(world.show(1)["status"], "done");
}

#[test]
fn a_gateways_refusal_is_named_and_the_offline_rule_decides() {
    for status in ["401 Unauthorized", "403 Forbidden"] {
        let team = Unreliable::new();
        let Unreliable { world, relay, .. } = &team;
        let named = [status, "gateway"];

        team.act_out(&[Fault::Refuse(status); 50]);
        assert_eq!(world.edit_as("s1").denial(), "");
        assert_eq!(relay.count("/standing"), 1);
        assert_has(&world.doctor("board"), &named);

        let url = &relay.url;
        let config = format!("project = 'shop'\nserver = '{url}'\n[guard]\noffline = 'deny'\n");
        world.write(CONFIG, config);
        assert_has(&world.edit_as("s1").denial(), &named);

        team.act_out(&[]);
        assert_has(&world.start_session(), &named);
    }
}

#[test]
fn a_status_that_only_a_later_server_sends_is_shown() {
    let team = Unreliable::new();
    team.act_out(&[Fault::Refuse("423 Locked\r\nWorkban-Version: 999.0.0")]);
    assert_has(&team.world.workban("task list").exits(2), &["423 Locked"]);
}
