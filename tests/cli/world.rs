//! A throw-away home with a git repo, and workban run in it with an empty environment.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_workban");
pub const RULE: &str = ".claude/rules/workban.md";
pub const SETTINGS: &str = ".claude/settings.json";
pub const CODEX_HOOKS: &str = ".codex/hooks.json";
pub const CODEX_RULES: &str = ".codex/rules/workban.rules";
pub const CONFIG: &str = ".workban.toml";
pub const LOCK: &str = ".workban.lock";

/// The home is removed when this is dropped. The test then fails if workban logged a panic there.
pub struct World {
    pub home: PathBuf,
    pub repo: PathBuf,
}

/// Everything under a directory but `.git`; a folder has no content.
pub type Tree = BTreeMap<String, Option<Vec<u8>>>;

impl World {
    /// A git repo that is not set up for workban.
    pub fn new() -> Self {
        // The space in the name exposes any path that is not quoted.
        let home = tempfile::Builder::new()
            .prefix("workban test ")
            .tempdir()
            .unwrap()
            .keep()
            .canonicalize()
            .unwrap();
        let world = Self {
            repo: home.join("shop"),
            home,
        };
        world.write(
            "../.gitconfig",
            "[user]\nname = Dev\nemail = dev@example.invalid\n",
        );
        fs::create_dir(world.home.join("tmp")).unwrap();
        world.write("README.md", "# shop\n");
        world.git("init -q -b main");
        world
    }

    /// A repo with all parts installed.
    pub fn set_up() -> Self {
        let world = Self::new();
        world.ok("init --yes");
        world
    }

    /// A command that runs in the repo, with this build of workban first on PATH.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let binary_directory = Path::new(BINARY).parent().unwrap().display();
        command
            .env_clear()
            .current_dir(&self.repo)
            .env("PATH", format!("{binary_directory}:{}", env!("PATH")))
            .env("HOME", &self.home)
            .env("TMPDIR", self.home.join("tmp"))
            .env("USER", "dev")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn git(&self, arguments: &str) -> String {
        Call::new(self.program("git")).args(arguments).ok()
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -qm Work --allow-empty");
    }

    pub fn workban(&self, arguments: &str) -> Call {
        Call::new(self.program(BINARY)).args(arguments)
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.workban(arguments).ok()
    }

    /// Creates a token of the server in `../server`. `arguments` are its user and any limits.
    #[track_caller]
    pub fn token(&self, arguments: &str) -> String {
        let create = self.workban("token create --data ../server");
        let ran = create.args(arguments).run();
        assert_eq!(ran.code, Some(0), "{}", ran.stderr);
        ran.stdout.trim().to_owned()
    }

    /// Like every file name here, `name` is relative to the repo, so `../` leads to the home.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.repo.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.repo.join(name)).unwrap()
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(String) -> String) {
        self.write(name, change(self.read(name)));
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.repo.join(name)).unwrap();
    }

    pub fn has(&self, name: &str) -> bool {
        self.repo.join(name).exists()
    }

    pub fn link(&self, name: &str, target: &str) {
        let path = self.repo.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    pub fn tree(&self) -> Tree {
        let entries = walkdir::WalkDir::new(&self.repo)
            .min_depth(1)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git");

        let mut tree = Tree::new();
        for entry in entries {
            let path = entry.unwrap().into_path();
            let name = path.strip_prefix(&self.repo).unwrap();
            tree.insert(name.display().to_string(), fs::read(&path).ok());
        }
        tree
    }

    /// The parts that are not current, as `name status`.
    pub fn drift(&self) -> Vec<String> {
        let report = self.workban("check --format json").run().json();
        let mut drift = Vec::new();
        for part in report["parts"].as_array().unwrap() {
            let name = part["part"].as_str().unwrap();
            let status = part["status"].as_str().unwrap();
            if status != "current" {
                drift.push(format!("{name} {status}"));
            }
        }
        drift
    }

    /// A hook as session `s1` calls it, unless `fields` say otherwise.
    pub fn hook(&self, arguments: &str, event: &str, fields: &Value) -> Call {
        let mut payload = json!({"session_id": "s1", "cwd": self.repo, "hook_event_name": event});
        for (name, value) in fields.as_object().unwrap() {
            payload[name] = value.clone();
        }

        let mut call = self.workban("hook").args(arguments);
        // Claude Code gives its hooks the variable that the agent's commands get.
        if let Some(session) = payload["session_id"].as_str()
            && !session.contains('\0')
            && !arguments.contains("--agent")
        {
            call = call.env("CLAUDE_CODE_SESSION_ID", session);
        }
        call.stdin(payload.to_string())
    }

    pub fn start_session(&self) -> String {
        self.hook("session", "SessionStart", &json!({})).ok()
    }

    /// A task command of the Claude session `session`.
    pub fn task(&self, session: &str, arguments: &str) -> Call {
        self.workban("task")
            .args(arguments)
            .env("CLAUDE_CODE_SESSION_ID", session)
    }

    pub fn show(&self, number: i64) -> Value {
        self.workban(&format!("task show {number} --json"))
            .run()
            .json()
    }

    pub fn guard(&self, session: &str, tool: &str, input: &Value) -> Call {
        self.hook(
            "guard",
            "PreToolUse",
            &json!({"session_id": session, "tool_name": tool, "tool_input": input}),
        )
    }

    /// The guard's answer to an edit in the repo.
    pub fn edit_as(&self, session: &str) -> Call {
        self.guard(
            session,
            "Write",
            &json!({"file_path": self.repo.join("a.txt")}),
        )
    }

    /// One of doctor's checks, as `status: message | fix`.
    #[track_caller]
    pub fn doctor(&self, id: &str) -> String {
        self.workban("doctor --json").run().check(id)
    }

    /// Makes the lock say that `part` was written at `version`.
    pub fn set_locked_version(&self, part: &str, version: &str) {
        let mut lock: toml_edit::DocumentMut = self.read(LOCK).parse().unwrap();
        lock["parts"][part]["version"] = toml_edit::value(version);
        self.write(LOCK, lock.to_string());
    }

    /// The panics in the logs of all clones below the home.
    fn logged_panics(&self) -> Vec<String> {
        let mut panics = Vec::new();
        for entry in walkdir::WalkDir::new(&self.home).into_iter().flatten() {
            if entry.file_name() != "workban.log" || !entry.file_type().is_file() {
                continue;
            }
            let log = fs::read(entry.path()).unwrap_or_default();
            for line in String::from_utf8_lossy(&log).lines() {
                if line.contains(" PANIC ") {
                    panics.push(line.to_owned());
                }
            }
        }
        panics
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let panics = self.logged_panics();
        // Detached work may still be writing there.
        let _ = fs::remove_dir_all(&self.home);

        // A hook exits 0 and stays silent even when it panics, so only its log can tell.
        if !std::thread::panicking() {
            assert!(panics.is_empty(), "workban panicked: {panics:#?}");
        }
    }
}

/// A command, and the bytes for its stdin.
pub struct Call(pub Command, Vec<u8>);

impl Call {
    pub fn new(command: Command) -> Self {
        Self(command, Vec::new())
    }

    /// Splits at spaces, except within single quotes.
    pub fn args(mut self, arguments: &str) -> Self {
        for (index, piece) in arguments.split('\'').enumerate() {
            let is_quoted = index % 2 == 1;
            if is_quoted {
                self.0.arg(piece);
            } else {
                self.0.args(piece.split_whitespace());
            }
        }
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn at(mut self, directory: impl AsRef<Path>) -> Self {
        self.0.current_dir(directory);
        self
    }

    pub fn stdin(self, input: impl Into<Vec<u8>>) -> Self {
        Self(self.0, input.into())
    }

    pub fn input(&self) -> &[u8] {
        &self.1
    }

    pub fn run(mut self) -> Ran {
        let mut child = self
            .0
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // The program may exit without reading its input.
        let _ = child.stdin.take().unwrap().write_all(&self.1);
        let output = child.wait_with_output().unwrap();
        Ran {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Stdout and stderr together, after checking the exit status.
    #[track_caller]
    pub fn exits(self, code: i32) -> String {
        let ran = self.run();
        assert_eq!(ran.code, Some(code), "{}{}", ran.stdout, ran.stderr);
        ran.stdout + &ran.stderr
    }

    /// The reason of the guard's deny; empty if it stays silent.
    #[track_caller]
    pub fn denial(self) -> String {
        let output = self.ok();
        let Ok(answer) = serde_json::from_str::<Value>(&output) else {
            return output;
        };
        let reason = &answer["hookSpecificOutput"]["permissionDecisionReason"];
        let deny = json!({
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        });
        assert_eq!(answer, json!({"hookSpecificOutput": deny}));
        reason.as_str().unwrap().into()
    }

    #[track_caller]
    pub fn ok(self) -> String {
        self.exits(0)
    }
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON: {}{}", self.stdout, self.stderr))
    }

    /// One check in the output of `doctor --json`, as `status: message | fix`.
    #[track_caller]
    pub fn check(&self, id: &str) -> String {
        let report = self.json();
        let checks = report["checks"].as_array().unwrap();
        let check = checks.iter().find(|check| check["id"] == id).expect(id);

        let status = check["status"].as_str().unwrap();
        let message = check["message"].as_str().unwrap();
        let fix = check["fix"].as_str().unwrap();
        assert_eq!(status == "ok", fix.is_empty(), "{check}");
        format!("{status}: {message} | {fix}")
    }
}

/// The folder of backups that workban names in its `output`.
#[track_caller]
pub fn backup_folder(output: &str) -> &str {
    let mut words = output.split_whitespace();
    let folder = words.find(|word| word.contains("/workban/backups/"));
    folder.expect(output).trim_end_matches('.')
}

#[track_caller]
pub fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "no {piece:?} in:\n{text}");
    }
}

/// Waits for detached work, until `read` returns `wanted`.
#[track_caller]
pub fn eventually<T: PartialEq + std::fmt::Debug>(read: impl Fn() -> T, wanted: &T) {
    const ATTEMPTS: usize = 600;
    const PAUSE: Duration = Duration::from_millis(50);

    for _ in 0..ATTEMPTS {
        if read() == *wanted {
            break;
        }
        std::thread::sleep(PAUSE);
    }
    assert_eq!(read(), *wanted);
}

#[test]
#[should_panic(expected = "workban panicked")]
fn a_logged_panic_fails_the_test() {
    let world = World::new();
    let line = "2026-12-01T09:00:00Z PANIC index out of bounds\n";
    world.write("../clone/.git/workban/workban.log", line);
}
