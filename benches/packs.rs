//! What a pack costs: adding it, the runs that have nothing to do, and one of its hooks.

use std::fmt::Write;
use std::time::Duration;

use serde_json::{Value, json};

use crate::samples::Samples;
use crate::world::{Job, REPO, World};

/// Each step of scale is 10 rules, 10 skills of three files, 3 hooks and 3 servers.
const SCALES: [usize; 2] = [1, 10];
const ROUNDS: usize = 100;
/// For what needs a new repo each time, or is as slow as a peer.
const FEW_ROUNDS: usize = 7;
const SOURCE: &str = "acme";
const START: &str = "start.json";
const READ: &str = "read.json";
const PEER_RUN: &str = "apply --agents claude,codex,gemini-cli,copilot";

/// The medians of a job and of `/bin/true`, which took turns.
struct Timing {
    job: Samples,
    baseline: Samples,
}

pub fn run() {
    let peer = std::env::var("WORKBAN_PEERS").ok();
    let peer = peer.map(|directory| Job::new(&format!("{directory}/ruler"), PEER_RUN));
    let columns = SCALES.map(|scale| measure(scale, peer.as_ref()));

    let [small, large] = SCALES.map(|scale| files(scale).len());
    println!("| Call | {small} files | {large} files |\n|---|---|---|");
    for ((name, small), (_, large)) in columns[0].iter().zip(&columns[1]) {
        println!("| {name} | {} | {} |", small.describe(), large.describe());
    }
}

fn measure(scale: usize, peer: Option<&Job>) -> Vec<(&'static str, Timing)> {
    let world = with_pack(scale);
    let repeated = |job: Job| Timing::of(&world, &job, ROUNDS, || world.time(&job));
    let mut rows = vec![
        ("`check`", repeated(Job::workban("check"))),
        ("`sync`, with nothing to do", repeated(Job::workban("sync"))),
        ("`doctor`", repeated(Job::workban("doctor --json"))),
        ("`pack list`", repeated(Job::workban("pack list"))),
        (
            "`pack update --check`",
            repeated(Job::workban("pack update --check")),
        ),
        (
            "`hook session`",
            repeated(Job::workban("hook session").with_stdin(START)),
        ),
        (
            "`hook guard`",
            repeated(Job::workban("hook guard").with_stdin(READ)),
        ),
        ("A hook's script alone", repeated(script(&world))),
        ("The same through `hook run`", repeated(hook_run(&world))),
    ];

    let add_anew = || {
        let world = before_adding(scale);
        world.time(&add(&world))
    };
    rows.push((
        "`pack add`, from git",
        Timing::of(&world, &add(&world), FEW_ROUNDS, add_anew),
    ));

    for (name, command) in [
        ("`pack remove`", "pack remove acme --yes"),
        ("`uninstall`", "uninstall --yes"),
    ] {
        let job = Job::workban(command);
        let take_out = || with_pack(scale).time(&job);
        rows.push((name, Timing::of(&world, &job, FEW_ROUNDS, take_out)));
    }

    if let Some(job) = peer {
        let world = for_peer(scale);
        let install = || for_peer(scale).time(job);
        rows.push((
            "`ruler apply`, at first",
            Timing::of(&world, job, FEW_ROUNDS, install),
        ));
        world.run(job);
        let idle = Timing::of(&world, job, FEW_ROUNDS, || world.time(job));
        rows.push(("`ruler apply`, with nothing to do", idle));
    }
    rows
}

impl Timing {
    fn of(world: &World, job: &Job, rounds: usize, time: impl Fn() -> Duration) -> Self {
        let (mut job_times, mut baseline) = (Samples::default(), Samples::default());
        for _ in 0..rounds {
            job_times.add(time());
            baseline.add(world.time(&job.baseline()));
        }
        Self {
            job: job_times,
            baseline,
        }
    }

    fn describe(&self) -> String {
        let took = self.job.median_ms();
        format!("{:.1}× ({took:.1} ms)", took / self.baseline.median_ms())
    }
}

/// A repo for four agents with all modules, and beside it the pack's own repo.
fn before_adding(scale: usize) -> World {
    let world = World::new();
    world.run(&Job::workban("init --agents gemini,copilot"));
    for (name, text) in files(scale) {
        world.write(&format!("{SOURCE}/{name}"), text);
    }
    let author = "-c user.name=Dev -c user.email=dev@example.invalid";
    for command in ["init -q", "add -A", &format!("{author} commit -qm Pack")] {
        world.run(&Job::new("git", &format!("-C ../{SOURCE} {command}")));
    }

    let start = json!({"session_id": "s1", "hook_event_name": "SessionStart"});
    world.write(START, start.to_string());
    let read = json!({
        "session_id": "s1",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
    });
    world.write(READ, read.to_string());
    world
}

fn with_pack(scale: usize) -> World {
    let world = before_adding(scale);
    world.run(&add(&world));
    world
}

fn add(world: &World) -> Job {
    Job::workban(&format!(
        "pack add file://{} --yes",
        world.path(SOURCE).display()
    ))
}

/// The script, started through a shell as a client would.
fn script(world: &World) -> Job {
    let script = world.path(&format!("{SOURCE}/scripts/check.sh"));
    world.write("run-script", format!("sh '{}' 0\n", script.display()));
    Job::new("sh", "../run-script").with_stdin(READ)
}

/// The pack's first entry in Claude Code's settings.
fn hook_run(world: &World) -> Job {
    let settings = std::fs::read_to_string(world.path(&format!("{REPO}/.claude/settings.json")));
    let settings = settings.unwrap();
    let start = settings.find("hook run").expect("the pack has an entry");
    let (arguments, _) = settings[start..].split_once(';').unwrap();

    let job = Job::workban(arguments).with_stdin(READ);
    assert_eq!(world.run(&job), "", "the hook does not run");
    job
}

/// A repo with the same rules, skills and servers in ruler's layout. It takes no hooks.
fn for_peer(scale: usize) -> World {
    let world = World::new();
    for (name, text) in files(scale) {
        if name.starts_with("rules/") || name.starts_with("skills/") {
            world.write(&format!("{REPO}/.ruler/{name}"), text);
        }
    }
    let mut config = String::new();
    for number in 0..3 * scale {
        writeln!(
            config,
            "[mcp_servers.server-{number}]\ncommand = \"team-mcp\""
        )
        .unwrap();
    }
    world.write(&format!("{REPO}/.ruler/ruler.toml"), config);
    world
}

fn files(scale: usize) -> Vec<(String, String)> {
    let mut files = vec![("scripts/check.sh".to_owned(), "exit 0\n".to_owned())];
    for number in 0..10 * scale {
        let name = format!("item-{number}");
        let prose = |lines| {
            format!("- About {name}: keep each change small, and test it well.\n").repeat(lines)
        };
        let paths = ["", "---\npaths:\n  - \"src/**\"\n---\n\n"][number % 2];
        let skill = format!(
            "---\nname: {name}\ndescription: For {name}.\n---\n\n{}",
            prose(55)
        );
        files.extend([
            (format!("rules/{name}.md"), format!("{paths}{}", prose(16))),
            (format!("skills/{name}/SKILL.md"), skill),
            (format!("skills/{name}/references/notes.md"), prose(85)),
            (
                format!("skills/{name}/scripts/run.sh"),
                format!("echo {name}\n"),
            ),
        ]);
    }

    let mut groups = Vec::new();
    let mut servers = serde_json::Map::new();
    for number in 0..3 * scale {
        let command = format!("sh \"${{CLAUDE_PLUGIN_ROOT}}/scripts/check.sh\" {number}");
        groups.push(json!({"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}));
        servers.insert(format!("server-{number}"), json!({"command": "team-mcp"}));
    }
    let hooks = json!({"hooks": {"PreToolUse": groups}});
    files.push(("hooks/hooks.json".to_owned(), hooks.to_string()));
    files.push((".mcp.json".to_owned(), Value::from(servers).to_string()));
    files
}
