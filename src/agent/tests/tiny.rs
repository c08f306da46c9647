//! The smallest possible agent, whose protocol has nothing in common with the real ones.
//!
//! It sends `SESSION COMMAND` as plain text, and takes `no: REASON` as a deny.

use std::fs;
use std::io::Read;
use std::time::Duration;

use jiff::Timestamp;
use semver::Version;

use crate::agent::event::{Action, Answer, Event, EventKind};
use crate::agent::place::{Destination, Form, PartSpec, Placement, Placing};
use crate::agent::selection::{Running, Selection, Start, Trigger};
use crate::agent::transcript::{Line, Reading};
use crate::agent::{Adapter, Agent, Context, Facts, SessionVariable};
use crate::base::env::Env;
use crate::base::finding::Severity;
use crate::board::model::{Actor, NewTask};
use crate::board::{self, Board};
use crate::module::{self, Hook};
use crate::pack::{Item, Kind};
use crate::reconcile::edit::launch::Launch;
use crate::reconcile::{self, Strictness};
use crate::testing::{self, Sandbox};

pub const NAME: &str = "tiny";
const SESSION_VARIABLE: &str = "TINY_SESSION";
const HOOK_FILE: &str = ".tiny/before-command";

static FACTS: Facts = Facts {
    name: NAME,
    title: "Tiny",
    is_set_up_by_default: false,
    instructions: "TINY.md",
    read_limit: None,
    session_variable: SessionVariable::InCommands(SESSION_VARIABLE),
    project_dir_variable: None,
    user_dir: "~/.tiny",
    user_dir_variable: "TINY_HOME",
    replaced_dir: "~/.tiny",
    guarded_tools: &["command"],
};

const HOOKS: Destination = Destination {
    kind: Kind::Hooks,
    repo: Some(HOOK_FILE),
    user: None,
    form: Form::File,
};

static PARTS: [PartSpec; 1] = [PartSpec {
    name: "tiny-hook",
    version: Version::new(0, 1, 0),
    destination: &HOOKS,
    permission: None,
}];

pub struct Tiny;

impl Adapter for Tiny {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn parts(&self) -> &'static [PartSpec] {
        &PARTS
    }

    fn destinations(&self) -> &'static [&'static Destination] {
        &[&HOOKS]
    }

    fn place(&self, item: &Item, placing: &Placing) -> Placement {
        let Item::Hooks(hooks) = item else {
            return Placement::default();
        };
        let Some(hook) = hooks.iter().find(|hook| hook.event == "PreToolUse") else {
            return Placement::default();
        };
        let line = hook.command.replace("; exit 0", " --agent tiny\n");
        placing.file(&HOOKS, &placing.pack.name, line.into()).into()
    }

    fn decode(&self, stdin: &mut dyn Read) -> Option<Event> {
        let input = std::io::read_to_string(stdin).ok()?;
        let (session, command) = input.split_once(' ')?;
        Some(Event {
            kind: EventKind::ToolAboutToRun,
            session: Some(session.to_owned()),
            action: Some(Action::Shell(command.to_owned())),
            ..Event::default()
        })
    }

    fn encode(&self, answer: &Answer) -> Option<String> {
        match answer {
            Answer::Deny(reason) => Some(format!("no: {reason}")),
            _ => None,
        }
    }

    fn reason_to_ignore(&self, _hook_file: &str) -> Option<String> {
        None
    }

    fn select(&self, _trigger: Trigger, start: Start) -> Selection {
        let mut selection = Selection::default();
        if let Ok(command) = fs::read_to_string(start.repo.root.join(HOOK_FILE)) {
            selection.running.push(Running {
                file: HOOK_FILE.to_owned(),
                launch: Launch::of_line(command.trim()).unwrap(),
                command,
                variables: Vec::new(),
            });
        }
        selection
    }

    fn read_line(&self, _line: Line, _context: &mut Context) -> Reading {
        Reading::default()
    }
}

fn guard(sandbox: &Sandbox, input: &str) -> Option<String> {
    let agent = Agent::named(NAME).unwrap();
    let event = agent.adapter().decode(&mut input.as_bytes()).unwrap();
    let repo = module::session_repo(agent, &event, &sandbox.env).unwrap();
    let outcome = module::run(
        Hook::Guard,
        agent,
        event,
        &repo,
        &sandbox.env,
        Timestamp::now(),
    );
    agent.adapter().encode(&outcome.answer)
}

fn doctor(sandbox: &Sandbox) -> Severity {
    // The verdict needs a client that is in use, and a program named workban on PATH.
    let bin = tempfile::tempdir().unwrap();
    let name = format!("workban{}", std::env::consts::EXE_SUFFIX);
    let program = bin.path().join(name);
    fs::write(&program, "").unwrap();
    let executable = fs::metadata(std::env::current_exe().unwrap()).unwrap();
    fs::set_permissions(&program, executable.permissions()).unwrap();

    let mut variables = vec![
        ("PATH".into(), bin.path().into()),
        (SESSION_VARIABLE.into(), "s1".into()),
    ];
    for name in ["HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
        variables.push((name.into(), sandbox.env.var_os(name).unwrap().into()));
    }
    let env = Env::new(sandbox.repo.root.clone(), variables);

    let checks = crate::doctor::examine(&env, &sandbox.repo, Timestamp::now());
    let check = checks.all().iter().find(|check| check.id == "tiny-guard");
    check.unwrap().finding.status
}

#[test]
fn a_new_agent_is_set_up_checked_guarded_and_diagnosed() {
    let sandbox = Sandbox::new();
    let agent = Agent::named(NAME).unwrap();
    let scope = sandbox.scope(None);

    let report = testing::init(&scope, &[agent]);
    assert_eq!(
        report.changes.paths(),
        [HOOK_FILE, ".workban.toml", ".workban.lock"]
    );
    assert!(
        reconcile::check(&scope, Strictness::Lenient, &sandbox.env)
            .unwrap()
            .is_clean()
    );
    assert_eq!(doctor(&sandbox), Severity::Ok);

    assert_eq!(guard(&sandbox, "s1 ls"), None);
    let denial = guard(&sandbox, "s1 touch a.txt").unwrap();
    assert!(
        denial.starts_with("no: workban: `touch` would change a.txt"),
        "{denial}"
    );
    assert!(denial.contains("--start --agent tiny`"), "{denial}");

    let new = NewTask {
        title: "Cart".into(),
        start: true,
        ..NewTask::default()
    };
    let actor = Actor::in_repo(&sandbox.repo, &sandbox.env, agent, Some("s1"));
    let board = board::local(&sandbox.repo, Duration::from_secs(5));
    let task = board.create(&new, &actor).unwrap();
    assert_eq!(task.client, Some(agent.into()));
    assert_eq!(guard(&sandbox, "s1 touch a.txt"), None);

    fs::remove_file(sandbox.repo.root.join(HOOK_FILE)).unwrap();
    assert!(
        !reconcile::check(&scope, Strictness::Lenient, &sandbox.env)
            .unwrap()
            .is_clean()
    );
    assert_eq!(doctor(&sandbox), Severity::Fail);
}
