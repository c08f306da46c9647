//! The module `reporting`: what the hooks write down for the reports of state, tokens and commits.
//!
//! Nothing is sent from here, so that no client waits for the board. The clone's worker does that.

mod journal;

use std::path::PathBuf;

use crate::agent::Agent;
use crate::agent::activity::AgentState;
use crate::agent::event::Action;
use crate::base::config::{Config, Module};
use crate::base::error::Result;
use crate::board::{self, Address, grant};
use crate::module::Hook;
use crate::module::call::HookCall;
use crate::module::sighting::Sighting;
use crate::session::background::Job;
use crate::session::outbox::{Outbox, dropped};
use crate::session::record::{Journaling, Record, SessionNote};
use crate::session::tally;

/// Records an event that is no tool call. Returns the job that starts the worker, if one is needed.
pub fn run(call: &HookCall) -> Option<Job> {
    if let (Some(session), Some(spent)) = (call.session(), &call.event.spent) {
        tally::add(&call.repo.state_dir(), session, spent, call.now);
    }
    record(call, |_| {})
}

/// Finds out where a call may commit, in place of a guard.
pub fn look_at(call: &HookCall, action: Option<Action>) -> Sighting {
    match (call.config(), action) {
        (Ok(config), Some(action)) => Sighting::of(&call.analyse(config, action)),
        _ => Sighting::unread(),
    }
}

/// Records a tool call that is about to run.
pub fn before_call(call: &HookCall, sighting: Sighting) -> Option<Job> {
    if let Some(directories) = sighting.commits_in {
        journal::note_start(call, directories);
    }

    record(call, |record| {
        record.set_state(AgentState::Working, call.now);
        record.journaling = Some(Journaling::BeforeCalls);
        record.is_guarded |= sighting.is_guarded;
        if let Some(target) = &sighting.unchecked {
            let occasion = call.event.occasion.as_ref();
            record.count_unchecked(occasion.map(|it| format!("{it}\n{target}")).as_deref());
        }
    })
}

/// Notes the end of a call in `hook audit`. If nothing is to do, that costs two system calls.
pub fn end_call(call: &HookCall) -> Option<Job> {
    journal::note_end(call);

    // Without the guard, the user scope's audit may be the only hook after a call.
    let is_asking = SessionNote::of(&call.repo.state_dir(), call.session()?).is_asking();
    if is_asking && call.is_on(Module::Reporting) && !call.is_on(Module::Guard) {
        return run(call);
    }
    None
}

/// `hook state` after a tool call, which takes the guard's place as the session's sign of life.
///
/// It reads the config only once the session's record has shown that there is something to note.
pub fn after_call(call: &HookCall, action: Option<Action>) -> Option<Job> {
    journal::note_end(call);
    let known = SessionNote::of(&call.repo.state_dir(), call.session()?).read();
    let known = known.unwrap_or_default();

    let is_noted = known.journaling == Some(Journaling::BeforeCalls);
    let git_command = action.filter(|action| !is_noted && action.text().contains("git"));
    let note_journaling = |record: &mut Record| {
        record.journaling.get_or_insert(Journaling::AfterCalls);
    };

    let mut seen = known.clone();
    seen.observe(&call.event, call.now);
    note_journaling(&mut seen);
    let has_news = seen != known || known.work_trees.last() != Some(&call.repo.root);
    if !(has_news || git_command.is_some()) || !call.is_on(Module::Reporting) {
        return None;
    }

    if git_command.is_some()
        && let Some(directories) = look_at(call, git_command).commits_in
    {
        journal::note_past(call, directories, known.at);
    }
    record(call, note_journaling)
}

/// Returns the lines for a briefing that say which reports do not reach the board.
pub fn notes(call: &HookCall, config: &Config) -> Vec<String> {
    let mut notes = Vec::new();
    // With tasks, the briefing has asked the server already.
    if !config.modules.has(Module::Tasks)
        && config.server.is_some()
        && let Err(error) = check_server(call, config)
    {
        let cause = error.in_one_line();
        notes.push(format!("Nothing is reported. Tell the user: {cause}."));
    }
    if let Some(dropped) = dropped::take_untold(&call.repo.state_dir(), call.now) {
        notes.push(format!("Tell the user that {dropped}."));
    }
    notes
}

fn check_server(call: &HookCall, config: &Config) -> Result<()> {
    if call.board(config)?.standing(&call.actor())?.read_only {
        return Err(grant::read_only_refusal());
    }
    Ok(())
}

/// Adds the event to the session's record, and then whatever `amend` does.
fn record(call: &HookCall, amend: impl Fn(&mut Record)) -> Option<Job> {
    store(call, amend).map(|job| job.for_session(call.session()))
}

fn store(call: &HookCall, amend: impl Fn(&mut Record)) -> Option<Job> {
    let (hook, config) = (call.hook, call.config().ok()?);
    let outbox = Outbox::of(call.repo.state_dir(), call.env);
    let has_access = || board::has_access(config, call.env);

    // A record of such a subagent would be a session that never ends.
    if let Some(session) = call.session().filter(|_| !call.is_stray_subagent()) {
        let transcript = match call.transcript() {
            None if hook == Hook::Usage || call.event.spent.is_some() => {
                tally::path(&outbox.directory, session)
            }
            named => named,
        };
        let observe = |record: &mut Record| {
            record.observe(&call.event, call.now);
            amend(record);
            session.clone_into(&mut record.session);
            record.agent = call.agent;
            record.stand_in(&call.repo.root, Address::of(config));
            transcript
                .iter()
                .for_each(|path| record.add_transcript(path));
        };

        // Most tool calls change nothing, and take no lock.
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

    let is_tool_call = hook == Hook::Guard || call.event.kind.is_after_call();
    (outbox.needs_retry(is_tool_call, call.now) && has_access()).then(flush)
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
