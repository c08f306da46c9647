//! The module `reporting`: what the hooks write down for the reports of state, tokens and commits.
//!
//! Nothing is sent from here, so that no client waits for the board. The clone's worker does that.

mod journal;

use std::path::PathBuf;

use crate::agent::Agent;
use crate::agent::activity::AgentState;
use crate::board::{self, Address};
use crate::module::Hook;
use crate::module::call::{HookCall, Sighting};
use crate::session::background::Job;
use crate::session::outbox::{Outbox, dropped};
use crate::session::record::{Record, SessionNote};

/// Notes a tool call that is about to run.
pub fn before_call(call: &HookCall, sighting: Sighting) -> Option<Job> {
    if let Some(directories) = sighting.commits_in {
        journal::note_start(call, directories);
    }
    run(call)
}

pub fn after_call(call: &HookCall) {
    journal::note_end(call);
}

/// Returns the lines for a briefing that say which reports have not reached the board.
pub fn notes(call: &HookCall) -> Option<String> {
    let dropped = dropped::take_untold(&call.repo.state_dir(), call.now)?;
    Some(format!("Tell the user that {dropped}."))
}

/// Records the call, and returns the job that starts the worker if one is needed.
pub fn run(call: &HookCall) -> Option<Job> {
    record(call, call.hook).map(|job| job.for_session(call.session()))
}

fn record(call: &HookCall, hook: Hook) -> Option<Job> {
    let config = call.config().ok()?;
    let outbox = Outbox::of(call.repo.state_dir(), call.env);
    let has_access = || board::has_access(config, call.env);

    if let Some(session) = call.session() {
        let transcript = transcript_of(call, session);
        let observe = |record: &mut Record| {
            record.observe(&call.event, call.now);
            if hook == Hook::Guard {
                record.is_guarded = true;
                record.set_state(AgentState::Working, call.now);
            }
            session.clone_into(&mut record.session);
            record.agent = call.agent;
            record.stand_in(&call.repo.root, Address::of(config));
            transcript
                .iter()
                .for_each(|path| record.add_transcript(path));
        };

        // Most calls of the guard change nothing, and take no lock.
        let note = SessionNote::of(&outbox.directory, session);
        let known = note.read().unwrap_or_default();
        let mut record = known.clone();
        observe(&mut record);

        if record != known {
            if !has_access() {
                return None;
            }
            let job = job_for(call, hook, session, transcript.clone());
            let is_first_start = hook == Hook::Session && known == Record::default();
            match outbox.update(&note, observe) {
                // A new session has nothing to report at its start, but another may have.
                Ok(true) if is_first_start && outbox.open_session_count() == 1 => {}
                Ok(true) => return outbox.announce(call.now).then_some(job),
                Ok(false) => {}
                Err(error) => {
                    log::warn!("the session is not recorded: {error}");
                    // That job names all that it needs, and a server may take its report.
                    return (hook == Hook::Usage).then_some(job);
                }
            }
        }
    }

    let needs_retry = outbox.needs_retry(hook == Hook::Guard, call.now);
    (needs_retry && has_access()).then(flush)
}

fn transcript_of(call: &HookCall, session: &str) -> Option<PathBuf> {
    match &call.event.transcript {
        Some(named) => Some(call.env.cwd.join(named)),
        None => call.agent.adapter().transcript_of(session, call.env),
    }
}

/// Both commands become the worker when a hook starts them.
fn job_for(call: &HookCall, hook: Hook, session: &str, transcript: Option<PathBuf>) -> Job {
    let (Hook::Usage, Some(transcript)) = (hook, transcript) else {
        return flush();
    };

    let job = Job::new(&["usage", "report", "--session", session])
        .with_option("--transcript", transcript);
    if call.agent == Agent::default() {
        return job;
    }
    job.with_option("--agent", call.agent.name())
}

fn flush() -> Job {
    Job::new(&["usage", "flush"])
}
