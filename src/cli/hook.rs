//! `workban hook`: passes a client's stdin through its adapter to a hook, and the answer back.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use jiff::Timestamp;

use super::{Exit, hook_run, hook_worker};
use crate::agent::Agent;
use crate::agent::event::{Action, Answer, Event};
use crate::agent::selection::Start;
use crate::base::env::Env;
use crate::base::logging;
use crate::module::{self, Hook};

#[derive(clap::Args)]
pub struct Args {
    /// The hook
    #[arg(value_parser = Hook::ALL.map(Hook::name))]
    name: String,
    /// The client that calls it
    #[arg(long, value_enum, default_value_t)]
    #[arg(value_parser = Agent::client_parser())]
    agent: Agent,
}

/// Answers `workban [-C DIR] hook …` and returns true, or returns false for any other command.
///
/// This runs before the argument parser is built. That parser costs time, and exits with 2 on a
/// hook or flag of a later release, which the clients take as an order to block the user's prompt.
pub fn intercept(arguments: &[OsString]) -> bool {
    let (directory, rest) = match arguments {
        [_, flag, directory, rest @ ..] if flag == "-C" => (Some(Path::new(directory)), rest),
        [_, rest @ ..] => (None, rest),
        [] => return false,
    };
    let words: Vec<&str> = rest
        .iter()
        .map(|word| word.to_str().unwrap_or_default())
        .collect();
    let ["hook", words @ ..] = words.as_slice() else {
        return false;
    };
    if words.contains(&"-h") || words.contains(&"--help") {
        return false;
    }

    // If the hook's own directory is gone, the payload may still name one.
    let env = Env::capture(directory).or_else(|_| Env::capture(Some(Path::new("/"))));
    if let Ok(env) = env {
        let args = parse_leniently(words);
        let hidden = args.agent.adapter().hidden_variables(&env);
        if !hidden.is_empty() && run_again(&arguments[1..], hidden).is_ok() {
            return true;
        }

        // A panic goes to the log only, since a client may show stderr to the user.
        std::panic::set_hook(Box::new(|_| {}));
        logging::init(&env);
        if args.name == hook_run::NAME {
            hook_run::run(words, args.agent, &env);
        } else {
            run(&args, &env);
        }
    }
    true
}

/// Runs the hook in a process that has these variables too.
///
/// The HTTP client reads its proxies from the real environment, and background work inherits it.
fn run_again(arguments: &[OsString], variables: Vec<(&str, &str)>) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments).envs(variables).status().map(drop)
}

/// Takes the hook's name and `--agent`, and skips whatever else there is.
fn parse_leniently(words: &[&str]) -> Args {
    let mut args = Args {
        name: String::new(),
        agent: Agent::default(),
    };
    let mut words = words.iter().flat_map(|word| word.splitn(2, '='));
    while let Some(word) = words.next() {
        if word == "--agent" {
            args.agent = words.next().and_then(Agent::named).unwrap_or_default();
        } else if args.name.is_empty() && !word.starts_with('-') {
            args.name.push_str(word);
        }
    }
    args
}

pub fn run(args: &Args, env: &Env) -> Exit {
    // A hook exits with 0 even after a panic, which has been logged by then.
    if std::panic::catch_unwind(AssertUnwindSafe(|| answer(args, env))).is_err() {
        note_failure(args, "workban panicked; see workban.log", env);
    }
    Exit::Fine
}

fn note_failure(args: &Args, cause: &str, env: &Env) {
    log::debug!("hook {}: {cause}", args.name);
    if Hook::named(&args.name) == Some(Hook::Guard) {
        module::record_guard_failure(args.agent, cause, env, Timestamp::now());
    }
}

/// What there is to do about a hook's input.
enum Input {
    Event(Box<Event>),
    /// A worker process has dealt with it, and printed this.
    Answered(Vec<u8>),
    Unreadable,
}

/// Reads the rest of stdin, even for an unknown hook, so that the client meets no closed pipe.
fn read_input(args: &Args, caller: Agent, start: &[u8], env: &Env) -> Input {
    let adapter = caller.adapter();
    let mut stdin = io::stdin().lock();

    if Hook::named(&args.name) != Some(Hook::Guard) || !hook_worker::is_needed(start, env) {
        let event = adapter.decode(&mut start.chain(stdin));
        return match event {
            Some(event) => Input::Event(Box::new(event)),
            None => Input::Unreadable,
        };
    }

    match hook_worker::run_guard(start, &mut stdin, args.agent, env) {
        Ok(output) => return Input::Answered(output),
        Err(cause) => log::warn!("the guard's worker failed: {cause}"),
    }
    let _ = io::copy(&mut stdin, &mut io::sink());

    let event = adapter.decode(&mut &*start);
    match event.or_else(|| adapter.decode_start(start)) {
        Some(event) => Input::Event(Box::new(Event {
            action: Some(Action::Crashed),
            ..event
        })),
        None => Input::Unreadable,
    }
}

fn answer(args: &Args, env: &Env) {
    let started = Instant::now();
    let start = hook_worker::read_start(&mut io::stdin().lock());
    let agent = args.agent.caller(&start, env);

    let mut payload = start.as_slice().chain(io::stdin());
    if let Some(output) = agent.adapter().answer_own_hook(&args.name, &mut payload) {
        let _ = io::stdout().write_all(format!("{output}\n").as_bytes());
        return;
    }

    let event = match read_input(args, agent, &start, env) {
        Input::Event(event) => *event,
        Input::Answered(output) => {
            let _ = io::stdout().write_all(&output);
            return;
        }
        Input::Unreadable => {
            note_failure(args, "the hook's input was no payload of its client", env);
            return;
        }
    };

    let Some(hook) = Hook::named(&args.name) else {
        log::debug!("there is no hook {}", args.name);
        return;
    };
    let Some(repo) = module::session_repo(agent, &event, env) else {
        print(agent, &module::run_without_repo(hook, &event, env));
        return;
    };
    logging::direct_to(&repo);
    log::debug!("hook {} for {agent:?} read {event:?}", args.name);

    let now = Timestamp::now();
    let edit = matches!(event.action, Some(Action::Edit(_))).then(|| event.clone());
    let mut outcome = module::run(hook, agent, event, &repo, env, now);
    if let Some(edit) = &edit {
        let client = Start { env, repo: &repo };
        outcome.answer = agent
            .adapter()
            .review_edit(edit, &start, outcome.answer, client);
    }
    print(agent, &outcome.answer);
    for job in &outcome.jobs {
        job.start(&repo, now);
    }

    let elapsed = started.elapsed();
    log::debug!(
        "hook {} took {elapsed:.2?} and answered {:?}",
        args.name,
        outcome.answer
    );
}

fn print(agent: Agent, answer: &Answer) {
    if let Some(output) = agent.adapter().encode(answer) {
        let _ = io::stdout().write_all(format!("{output}\n").as_bytes());
    }
}
