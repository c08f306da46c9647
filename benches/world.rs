//! A repo in a throw-away home, and the means to run and measure a command in it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

/// The repo's directory in the home, which is also the name of its project.
pub const REPO: &str = "shop";
/// An empty file in the home. It is the stdin of a job that names no other.
const NO_INPUT: &str = "empty";

/// The binary that is measured: the one in `WORKBAN_BIN`, or else the one that Cargo has just built.
pub fn binary() -> PathBuf {
    let Some(named) = std::env::var_os("WORKBAN_BIN") else {
        return PathBuf::from(env!("CARGO_BIN_EXE_workban"));
    };
    // The jobs run in another directory.
    dunce::canonicalize(named).expect("WORKBAN_BIN names no file")
}

/// A command to run in the repo.
#[derive(Clone)]
pub struct Job {
    program: String,
    arguments: Vec<String>,
    /// The file in the home that the command reads as its stdin.
    stdin: &'static str,
}

impl Job {
    /// `arguments` is split at white space.
    pub fn new(program: &str, arguments: &str) -> Self {
        Self {
            program: program.to_owned(),
            arguments: arguments.split_whitespace().map(str::to_owned).collect(),
            stdin: NO_INPUT,
        }
    }

    pub fn workban(arguments: &str) -> Self {
        Self::new(binary().to_str().unwrap(), arguments)
    }

    pub fn with_stdin(self, stdin: &'static str) -> Self {
        Self { stdin, ..self }
    }

    /// A job that is started in the same way but does nothing, which shows what any process costs.
    pub fn baseline(&self) -> Self {
        Self::new("/bin/true", "").with_stdin(self.stdin)
    }

    fn describe(&self) -> String {
        format!("{} {}", self.program, self.arguments.join(" "))
    }
}

pub struct World {
    home: TempDir,
}

impl World {
    /// Creates the repo, and sets workban up in it.
    pub fn new() -> Self {
        let world = Self {
            home: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(),
        };
        world.write(&format!("{REPO}/README.md"), "# shop\n");
        world.write(NO_INPUT, "");

        world.run(&Job::new("git", "init -q"));
        world.run(&Job::workban("init"));
        world
    }

    /// The path of a file in the home.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Prepares `job` with an almost empty environment.
    pub fn command(&self, job: &Job) -> Command {
        let mut command = Command::new(&job.program);
        command
            .args(&job.arguments)
            .current_dir(self.path(REPO))
            .stdin(File::open(self.path(job.stdin)).unwrap())
            .env_clear()
            .env("HOME", self.home.path())
            .env("USER", "dev")
            .env("PATH", search_path());
        command
    }

    /// Runs a job that has to succeed, and returns its stdout.
    pub fn run(&self, job: &Job) -> String {
        let output = self.command(job).output().unwrap();

        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{}: {stderr}", job.describe());
        String::from_utf8(output.stdout).unwrap()
    }

    /// Measures the time from starting a job to its exit.
    pub fn time(&self, job: &Job) -> Duration {
        let mut command = self.command(job);
        command.stdout(Stdio::null()).stderr(Stdio::null());

        let start = Instant::now();
        let status = command.status().unwrap();
        let elapsed = start.elapsed();

        assert!(status.success(), "{} failed", job.describe());
        elapsed
    }

    /// As `time`, and returns the job's stdout too.
    pub fn time_with_output(&self, job: &Job) -> (Duration, String) {
        let start = Instant::now();
        let output = self.run(job);
        (start.elapsed(), output)
    }

    /// Measures a job's peak resident memory with GNU `time`.
    pub fn peak_mebibytes(&self, job: &Job) -> f64 {
        let mut measured = Job::new("time", "-f %M -o ../peak").with_stdin(job.stdin);
        measured.arguments.push(job.program.clone());
        measured.arguments.extend_from_slice(&job.arguments);
        self.time(&measured);

        let report = fs::read_to_string(self.path("peak")).unwrap();
        let kibibytes: f64 = report.trim().parse().unwrap();
        kibibytes / 1024.0
    }

    /// Fills the board. The first tenth of the tasks is running, task N in the session `sN`.
    pub fn import_tasks(&self, count: usize) {
        const OTHER_STATUSES: [&str; 5] = ["backlog", "testing", "on-hold", "done", "done"];

        let mut lines = vec![json!({"type": "workban-export", "format": 2}).to_string()];
        for number in 1..=count {
            let status = if number <= count / 10 {
                "in-progress"
            } else {
                OTHER_STATUSES[number % OTHER_STATUSES.len()]
            };
            lines.push(task_record(number, status).to_string());
        }
        lines.push(json!({"type": "end", "records": count}).to_string());

        self.write("export", lines.join("\n"));
        self.run(&Job::workban("import").with_stdin("export"));
    }
}

/// The session hook counts only those of its copies that can find `workban`.
fn search_path() -> OsString {
    let mut folders = vec![binary().parent().unwrap().to_owned()];
    folders.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
    std::env::join_paths(folders).unwrap()
}

fn task_record(number: usize, status: &str) -> Value {
    let session = match status {
        "backlog" => None,
        _ => Some(format!("s{number}")),
    };

    json!({
        "type": "task",
        "number": number,
        "title": format!("Task {number}"),
        "description": "What to do. ".repeat(20),
        "status": status,
        "status_since": "2026-01-01T00:00:00Z",
        "created_at": "2026-01-01T00:00:00Z",
        "owner": "dev",
        "session": &session,
        "client": session.is_some().then(|| workban::agent::Agent::default().name()),
        "work_tree": "/elsewhere",
    })
}
