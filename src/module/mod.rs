//! The hooks that the clients call: an [`Event`] comes in, and an [`Answer`] goes out.
//!
//! Each folder is one module, and this file hands an event to those that are on. The user scope's
//! entries call every hook in every repo, so a hook's name does not say that its module is on.
//!
//! A hook never fails, and outside a workban repo it does nothing. It starts no process either:
//! what has to be reported is returned as jobs, which the caller starts after it has answered.
//! `pack_hook` is apart from all that: it runs a pack's script, in any directory.

mod briefing;
mod call;
mod core;
mod guard;
mod reporting;
mod sighting;
mod tasks;

use std::cell::OnceCell;

use jiff::Timestamp;

use self::call::HookCall;
pub use self::core::pack_hook;
use crate::agent::Agent;
use crate::agent::event::{Action, Answer, Event, Identity};
use crate::base::config::{self, Module};
use crate::base::env::Env;
use crate::base::repo::Repo;
use crate::session::background::Job;
use crate::session::{self, membership, openings, presumption, start, subagents};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    /// Denies a file change, or warns of it, unless the session has a task In Progress.
    Guard,
    /// Repairs drift, and briefs a session that starts.
    Session,
    /// Reports the agent's state and its tokens.
    Usage,
    /// Reports the agent's state.
    State,
    /// Names the files that a call has changed without a task.
    Audit,
}

impl Hook {
    pub const ALL: [Self; 5] = [
        Self::Guard,
        Self::Session,
        Self::Usage,
        Self::State,
        Self::Audit,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Guard => "guard",
            Self::Session => "session",
            Self::Usage => "usage",
            Self::State => "state",
            Self::Audit => "audit",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|hook| hook.name() == name)
    }
}

/// What a hook has decided.
pub struct Outcome {
    pub answer: Answer,
    /// What to run in the background once the client has the answer.
    pub jobs: Vec<Job>,
}

impl Outcome {
    fn new(answer: Answer, job: Option<Job>) -> Self {
        let jobs = Vec::from_iter(job);
        Self { answer, jobs }
    }
}

impl From<Answer> for Outcome {
    fn from(answer: Answer) -> Self {
        Self::new(answer, None)
    }
}

/// Returns the workban repo that the event's session belongs to.
///
/// A session stays with the repository that it started in, even after the agent has gone into
/// another one. Only a session that started outside every workban repo follows the agent.
pub fn session_repo(agent: Agent, event: &Event, env: &Env) -> Option<Repo> {
    let mut directories = Vec::new();
    directories.extend(agent.project_dir(env));
    directories.extend(event.workspace.iter().cloned());
    directories.push(env.cwd.clone());
    directories.extend(event.cwd.clone());
    // They are usually all the same, and each lookup costs system calls.
    directories.dedup();

    let mut found: Option<Repo> = None;
    for directory in directories {
        let Some(repo) = membership::find_repo(&directory, env, event.session.as_deref()) else {
            continue;
        };
        // Among the work trees of one repository, the one where the agent now stands counts.
        if found
            .as_ref()
            .is_none_or(|first| first.common_dir == repo.common_dir)
        {
            found = Some(repo);
        }
    }
    found
}

/// Puts on record that a call of the guard ended without a verdict, which the client takes as a yes.
pub fn record_guard_failure(agent: Agent, cause: &str, env: &Env, now: Timestamp) {
    if let Some(repo) = session_repo(agent, &Event::default(), env)
        && presumption::in_repo(&repo, Module::Guard)
    {
        openings::record(&repo.state_dir(), cause, now);
    }
}

/// Answers an event for which there is no workban repo. That is nearly always with nothing.
pub fn run_without_repo(hook: Hook, event: &Event, env: &Env) -> Answer {
    if hook != Hook::Session {
        return Answer::Nothing;
    }
    let directory = event.cwd.as_ref().unwrap_or(&env.cwd);
    match config::stray_config(directory) {
        Some(error) => briefing::stray_config(&error, directory),
        None => Answer::Nothing,
    }
}

/// Runs one hook for an event in `repo`.
pub fn run(
    hook: Hook,
    agent: Agent,
    mut event: Event,
    repo: &Repo,
    env: &Env,
    now: Timestamp,
) -> Outcome {
    resolve_subagent(&mut event, repo);

    // A command can be many megabytes long, so it is moved rather than copied.
    let action = event.action.take();
    if hook == Hook::Session && start::is_extra_copy(agent, &event, repo, env, now) {
        return Answer::Nothing.into();
    }

    let call = HookCall {
        hook,
        agent,
        event,
        repo,
        env,
        now,
        unguarded: None,
        config: OnceCell::new(),
    };
    match hook {
        Hook::Session => start_session(&call),
        Hook::Guard => before_call(&call, action),
        Hook::Audit => audit(&call),
        Hook::State if call.event.kind.is_after_call() => {
            Outcome::new(Answer::Nothing, reporting::after_call(&call, action))
        }
        Hook::State | Hook::Usage => between_calls(&call),
    }
}

fn start_session(call: &HookCall) -> Outcome {
    let mut outcome = briefing::run(call);
    if call.is_on(Module::Guard) {
        guard::start_session(call);
    }
    if call.is_on(Module::Reporting) {
        outcome.jobs.extend(reporting::run(call));
    } else {
        // That is otherwise left to the worker that reports.
        session::prune(&call.repo.state_dir(), call.now);
    }
    outcome
}

fn before_call(call: &HookCall, action: Option<Action>) -> Outcome {
    let is_reported = call.is_on(Module::Reporting);
    let (answer, sighting) = if call.is_on(Module::Guard) {
        guard::run(call, action)
    } else if let Some(first) = call.other_first_work_tree()
        && let from_first = call.in_work_tree(&first)
        && from_first.is_on(Module::Guard)
    {
        // A step into a work tree without a guard must not open the one that has it.
        let unguarded = Some(call.repo.root.as_path());
        guard::run(
            &HookCall {
                unguarded,
                ..from_first
            },
            action,
        )
    } else if is_reported {
        (Answer::Nothing, reporting::look_at(call, action))
    } else {
        return Answer::Nothing.into();
    };

    let job = is_reported.then(|| reporting::before_call(call, sighting));
    Outcome::new(answer, job.flatten())
}

/// Both modules look for a note of their own before they read whether they are on.
fn audit(call: &HookCall) -> Outcome {
    let job = reporting::end_call(call);
    Outcome::new(guard::audit::run(call), job)
}

fn between_calls(call: &HookCall) -> Outcome {
    if call.is_on(Module::Guard) {
        guard::follow_turns(call);
    }
    let job = call.is_on(Module::Reporting).then(|| reporting::run(call));
    Outcome::new(Answer::Nothing, job.flatten())
}

/// Makes the event of a subagent name its session, however deeply it is nested.
fn resolve_subagent(event: &mut Event, repo: &Repo) {
    let Some(named) = &event.session else {
        return;
    };

    if let Some(subagent) = &event.subagent {
        event.session = Some(subagents::resolve(&repo.state_dir(), subagent, named));
        return;
    }
    // The part of the payload that marks a subagent may not have been read.
    let is_cut_off = matches!(event.action, Some(Action::TooLarge | Action::Crashed));
    if event.identity == Identity::Known && !is_cut_off {
        return;
    }

    if let Some(session) = subagents::session_of(&repo.state_dir(), named) {
        event.subagent = event.session.replace(session);
        event.identity = Identity::Known;
    } else if start::is_recorded(&repo.state_dir(), named) {
        event.identity = Identity::Known;
    }
}
