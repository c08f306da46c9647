//! Export, import and backups under faults: slow clients, kills, and other users at work.

mod backups;

use std::fmt::Write as _;
use std::io::{Read, Seek, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use rusqlite::Connection;
use serde_json::json;

use crate::web::{Running, StandIn, exchange, own_head};
use crate::world::{Call, World, assert_has, eventually};

const ANY_PORT: &str = "127.0.0.1:0";
const SHOP: &str = "/api/v1/projects/shop";
/// An import of this many tasks outlasts the few requests that a test makes meanwhile.
const MANY: usize = 60_000;

struct Team {
    server: Running,
    token: String,
    world: World,
}

impl Team {
    fn new() -> Self {
        let world = World::new();
        let server = Running::serve(&world, ANY_PORT);
        let token = world.token("dev");

        let login = world.workban("login --token-stdin").args(&server.url);
        login.stdin(token.as_str()).ok();
        world.workban("init --yes --server").args(&server.url).ok();
        Self {
            server,
            token: token.trim().to_owned(),
            world,
        }
    }

    fn database(&self) -> Connection {
        Connection::open(self.world.home.join("server/workban.sqlite")).unwrap()
    }

    /// How many tasks the server's file holds, whether or not it shows them.
    fn stored_tasks(&self, project: &str) -> i64 {
        let sql = "SELECT count(*) FROM tasks WHERE project = ?";
        let database = self.database();
        database
            .query_row(sql, [project], |row| row.get(0))
            .unwrap()
    }

    fn ask(&self, method_and_path: &str, body: &str) -> String {
        self.server.ask(method_and_path, &self.token, body)
    }

    fn create_task(&self, project: &str, title: &str) -> String {
        let route = format!("POST /api/v1/projects/{project}/tasks");
        self.ask(&route, &json!({"title": title}).to_string())
    }

    /// Returns once the server has stored the first rows.
    fn begin_long_import(&self) -> Child {
        let mut import = spawn(self.world.workban("import"));
        let mut stdin = import.stdin.take().unwrap();
        stdin.write_all(export_of(MANY, 0).as_bytes()).unwrap();
        drop(stdin);

        eventually(|| self.stored_tasks("shop") > 0, &true);
        import
    }

    /// Sends a request up to where its body begins, and leaves the connection open.
    fn begin_request(&self, method_and_path: &str, length: u64) -> TcpStream {
        let head = format!(
            "{method_and_path} HTTP/1.0\r\n\
             Authorization: Bearer {}\r\n\
             Content-Type: application/json\r\n\
             Content-Length: {length}\r\n\r\n",
            self.token
        );
        let mut stream = TcpStream::connect(self.server.address()).unwrap();
        stream.write_all(head.as_bytes()).unwrap();
        stream
    }

    fn kill_and_restart(&mut self) {
        self.server.child.kill().unwrap();
        self.server.child.wait().unwrap();
        self.server = Running::serve(&self.world, self.server.address());
    }
}

fn spawn(mut call: Call) -> Child {
    let command = call.0.stdin(Stdio::piped());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

fn export_of(task_count: usize, description_bytes: usize) -> String {
    let at = "2020-01-01T00:00:00Z";
    let description = "a".repeat(description_bytes);

    let mut export = String::from("{\"type\":\"workban-export\",\"format\":3}\n");
    for number in 1..=task_count {
        writeln!(
            export,
            r#"{{"type":"task","number":{number},"title":"Größe 🛒","description":"{description}","status":"done","status_since":"{at}","created_at":"{at}","owner":"dev","session":null,"client":null,"work_tree":null,"branch":null}}"#
        )
        .unwrap();
    }
    writeln!(export, r#"{{"type":"end","records":{task_count}}}"#).unwrap();
    export
}

/// This is more than a pipe or a socket holds, and more than workban keeps in memory.
fn large_export() -> String {
    export_of(200, 60_000)
}

fn assert_slow_clients_hold_nothing_up(world: &World) {
    let large = large_export();
    let (first_half, second_half) = large.as_bytes().split_at(large.len() / 2);

    let mut import = spawn(world.workban("import"));
    let mut stdin = import.stdin.take().unwrap();
    stdin.write_all(first_half).unwrap();
    world.ok("state report --session s1 working");
    stdin.write_all(second_half).unwrap();
    drop(stdin);
    assert!(import.wait().unwrap().success());

    let whole = world.ok("export");
    assert!(whole.contains(r#""session":"s1""#));
    assert!(whole.starts_with(&large[..large.rfind('{').unwrap()]));

    let mut export = spawn(world.workban("export"));
    let mut stdout = export.stdout.take().unwrap();
    let mut output = vec![0];
    stdout.read_exact(&mut output).unwrap();
    world.ok("task create Meanwhile");
    stdout.read_to_end(&mut output).unwrap();
    assert!(export.wait().unwrap().success());
    assert!(output == whole.as_bytes());
}

#[test]
fn a_slow_pipe_holds_no_lock_on_a_local_board() {
    assert_slow_clients_hold_nothing_up(&World::set_up());
}

#[test]
fn a_slow_pipe_holds_no_lock_on_a_server() {
    assert_slow_clients_hold_nothing_up(&Team::new().world);
}

#[test]
fn stalled_transfers_hold_neither_threads_nor_the_log() {
    let team = Team::new();
    team.world.workban("import").stdin(large_export()).ok();

    // These are more than the server has threads for exports and imports.
    let mut stalled = Vec::new();
    for _ in 0..3 {
        let mut download = team.begin_request(&format!("GET {SHOP}/export"), 0);
        download.read_exact(&mut [0]).unwrap();
        stalled.push(download);
        stalled.push(team.begin_request("POST /api/v1/projects/other/import", 1000));
    }

    assert_has(&team.create_task("shop", "Cart"), &["200 OK"]);
    let imported = team.ask("POST /api/v1/projects/other/import", &export_of(2, 0));
    assert_has(&imported, &[r#"{"tasks":2}"#]);

    let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
    let was_blocked = team.database().query_row(sql, [], |row| row.get(0));
    assert_eq!(was_blocked, Ok(false));
}

#[test]
fn reads_do_not_queue_behind_writes_that_wait() {
    const WRITES: usize = 64;

    let team = Team::new();
    team.world.task("s1", "create Cart --start").ok();

    let long_write = team.database();
    long_write.execute_batch("BEGIN IMMEDIATE").unwrap();
    let body = br#"{"title": "Waits"}"#;
    let mut writes = Vec::new();
    for _ in 0..WRITES {
        let mut write = team.begin_request(&format!("POST {SHOP}/tasks"), body.len() as u64);
        write.write_all(body).unwrap();
        writes.push(write);
    }

    assert_has(&team.world.edit_as("s2").denial(), &["workban task"]);
    assert_has(&team.world.ok("task list"), &["Cart"]);

    long_write.execute_batch("COMMIT").unwrap();
    for write in writes {
        assert_has(&std::io::read_to_string(write).unwrap(), &["200 OK"]);
    }
}

#[test]
fn an_import_is_hidden_while_it_runs_and_taken_back_after_a_kill() {
    let mut team = Team::new();
    let mut import = team.begin_long_import();

    assert_has(&team.create_task("other", "Cart"), &["200 OK"]);
    team.world.ok("state report --session s1 working");
    assert_eq!(team.world.ok("task list"), "No tasks\n");
    assert_has(
        &team.ask("GET /api/v1/projects", ""),
        &[r#"["other","shop"]"#],
    );

    let running = ["409", "an import into this project has not finished"];
    assert_has(&team.create_task("shop", "Tax"), &running);
    let second_import = team.ask(&format!("POST {SHOP}/import"), &export_of(1, 0));
    assert_has(&second_import, &running);

    // The command would send its import to the restarted server again.
    import.kill().unwrap();
    import.wait().unwrap();
    team.kill_and_restart();

    let stored = (team.stored_tasks("shop"), team.stored_tasks("other"));
    assert_eq!(stored, (0, 1));
    assert_has(&team.world.ok("export"), &["working", r#""records":1}"#]);
    let imported = team.world.workban("import").stdin(export_of(2, 0)).ok();
    assert_eq!(imported, "Imported 2 tasks\n");
}

#[test]
fn the_guard_stays_shut_during_an_import_into_a_local_board() {
    const BYTES_ON_DISK: u64 = 4 << 20;

    let world = World::set_up();
    world.ok("state report --session s1 working");
    let mut import = spawn(world.workban("import"));
    let export = export_of(MANY / 3, 1000);
    let mut stdin = import.stdin.take().unwrap();
    stdin.write_all(export.as_bytes()).unwrap();
    drop(stdin);

    let board = world.repo.join(".git/workban/board.sqlite");
    eventually(|| board.metadata().unwrap().len() > BYTES_ON_DISK, &true);
    let denial = world.edit_as("s1").denial();

    let _ = import.kill();
    import.wait().unwrap();
    assert_has(&denial, &["workban task"]);
}

#[test]
fn a_second_server_leaves_a_running_import_alone() {
    let team = Team::new();
    let import = team.begin_long_import();

    let _next_server = Running::serve(&team.world, ANY_PORT);

    assert!(import.wait_with_output().unwrap().status.success());
    assert_eq!(team.stored_tasks("shop"), i64::try_from(MANY).unwrap());
}

#[test]
fn an_upload_that_is_too_large_or_cut_off_imports_nothing() {
    let team = Team::new();
    let route = format!("POST {SHOP}/import");

    let too_large = team.begin_request(&route, (4 << 30) + 1);
    let answer = std::io::read_to_string(too_large).unwrap();
    assert_has(&answer, &["413", "4 GiB"]);

    let export = export_of(2, 0);
    let mut cut_off = team.begin_request(&route, export.len() as u64 + 1);
    cut_off.write_all(export.as_bytes()).unwrap();
    cut_off.shutdown(std::net::Shutdown::Write).unwrap();
    let _ = cut_off.read_to_end(&mut Vec::new());
    assert_eq!(team.stored_tasks("shop"), 0);
}

#[test]
fn a_file_that_is_too_large_is_refused_unread() {
    let world = World::set_up();
    let mut sparse = tempfile::tempfile().unwrap();
    sparse.set_len((4 << 30) + 1).unwrap();

    let stdin = sparse.try_clone().unwrap();
    let output = world.workban("import").0.stdin(stdin).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), &["4 GiB"]);
    assert_eq!(sparse.stream_position().unwrap(), 0);
}

/// Points the repo at a stand-in that answers requests for `route` with `answer`.
fn replace_answer(team: &Team, route: &'static str, answer: Vec<u8>) {
    let address = team.server.address().to_owned();
    let relay = StandIn::start(move |request| {
        if request.lines().next().unwrap_or_default().contains(route) {
            return answer.clone();
        }
        let last_request = request.replacen("\r\n", "\r\nConnection: close\r\n", 1);
        exchange(&address, &last_request).into_bytes()
    });

    let world = &team.world;
    let login = world.workban("login --token-stdin").args(&relay.url);
    login.stdin(team.token.as_str()).ok();
    world.workban("init --yes --server").args(&relay.url).ok();
}

#[test]
fn an_export_that_breaks_off_is_an_error_and_prints_nothing() {
    let team = Team::new();
    let export = export_of(2, 0);
    let whole_lines = &export[..export.rfind('{').unwrap()];

    let length = format!("Content-Length: {}", export.len());
    for header in [length.as_str(), "Connection: close"] {
        let head = format!("HTTP/1.1 {}\r\n{header}", own_head("200 OK"));
        replace_answer(
            &team,
            "/export",
            format!("{head}\r\n\r\n{whole_lines}").into(),
        );

        let ran = team.world.workban("export").run();
        assert_eq!((ran.code, ran.stdout.as_str()), (Some(2), ""));
        assert_has(&ran.stderr, &["broke off"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_export_to_a_full_disk_is_an_error() {
    let world = World::set_up();
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = world.workban("export").0.stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn utf_16_is_read_in_both_byte_orders() {
    let export = export_of(1, 0);
    let with_mark = format!("\u{feff}{export}");

    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = with_mark.encode_utf16().flat_map(to_bytes).collect();
        let world = World::set_up();
        world.workban("import").stdin(bytes).ok();
        assert_eq!(world.ok("export"), export);
    }
}
