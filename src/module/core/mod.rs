//! `hook session`: repairs drift, and tells an agent whose session starts what it needs to know.
//!
//! The text has a heading, the board's tasks, and notes on repairs, faults and newer releases.

mod repair;
mod upgrade;

use super::Outcome;
use super::call::HookCall;
use super::tasks::{briefing, unattended};
use crate::agent::Agent;
use crate::agent::event::Answer;
use crate::base::config::{self, Config, UserConfig};
use crate::base::error::{Error, Kind, Result};
use crate::base::text::one_line;
use crate::board::model::Briefing;
use crate::reconcile::edit::markdown;
use crate::session::outbox::dropped;
use crate::session::{openings, reminder};

const MAX_BYTES: usize = 3900;
/// The share of `MAX_BYTES` that the notes may take. The tasks get what is left.
const MAX_NOTES_BYTES: usize = 2400;
const MAX_NOTES: usize = 40;
/// The lengths to which each note is cut, tried in turn until all notes fit.
const NOTE_LENGTHS: [usize; 5] = [1200, 600, 300, 150, 50];

pub fn run(call: &HookCall) -> Outcome {
    match &call.config {
        Ok(config) => brief(call, config),
        Err(error) => {
            let text = format!(
                "workban: {}. Until {} is mended, the guard is open.",
                error.in_one_line(),
                config::file_name(call.repo)
            );
            Outcome {
                answer: Answer::Briefing(one_line(&text, MAX_BYTES)),
                jobs: Vec::new(),
            }
        }
    }
}

/// Tells the agent that people expect a guard here, and why there is none.
pub fn guard_is_off(cause: &Error) -> Answer {
    let text = format!(
        "workban: the guard is off. Tell the user: {}.",
        cause.in_one_line()
    );
    Answer::Briefing(one_line(&text, MAX_BYTES))
}

fn brief(call: &HookCall, config: &Config) -> Outcome {
    let mut notes = Vec::new();
    let mut jobs = Vec::new();

    // The board comes first, since its answer tells the repair the server's version.
    let board = read_board(call, config, &mut notes);
    if let Err(error) = &board {
        notes.push(board_failure(config, error));
    }
    if let Some(openings) = openings::take_unreported(&call.repo.state_dir()) {
        let openings = openings.describe(call.now);
        notes.push(format!(
            "Tell the user that since the last briefing {openings}."
        ));
    }
    if let Some(dropped) = dropped::take_untold(&call.repo.state_dir(), call.now) {
        notes.push(format!("Tell the user that {dropped}."));
    }
    if call.env.guard_is_off() {
        notes.push("The guard is open, since WORKBAN_GUARD=off.".to_owned());
    }

    match UserConfig::load(call.env) {
        Ok(user) => {
            notes.extend(repair::run(call, config, Some(&user)));
            let upgrade = upgrade::run(call, config, &user);
            notes.extend(upgrade.notes);
            jobs.extend(upgrade.job);
        }
        Err(error) => {
            notes.extend(repair::run(call, config, None));
            notes.push(error.in_one_line());
        }
    }

    // This comes after the repair, which may have restored the instructions.
    let heading = heading(call, config);
    let notes = fit_notes(&notes, MAX_BYTES.saturating_sub(heading.len()));

    let mut tasks = String::new();
    if let Ok(mut board) = board {
        if !reminder::is_due(&call.repo.state_dir(), &board.long_on_hold, call.now) {
            board.long_on_hold.tasks.clear();
        }
        let nearby = call.sort_nearby(std::mem::take(&mut board.nearby));
        let room = MAX_BYTES.saturating_sub(heading.len() + notes.len());
        tasks = briefing::text(call, &board, &nearby, room);
    }

    let mut sections = vec![heading, tasks, notes];
    sections.retain(|section| !section.is_empty());
    Outcome {
        answer: Answer::Briefing(sections.join("\n")),
        jobs,
    }
}

/// The rule tells an agent to carry on in an outage, which is wrong wherever the guard stays shut.
fn board_failure(config: &Config, error: &Error) -> String {
    let (guard, cause) = (config.describe_guard_on(error), error.in_one_line());
    if config.opens_guard_on(error) {
        return format!("The board cannot be reached, so {guard}. Tell the user: {cause}.");
    }

    let fault = match error.kind {
        Kind::Unauthorized => "The board needs a login",
        _ => r#"The board fails, and guard.offline is "deny""#,
    };
    format!("{fault}, so {guard}. Before you change a file, stop and tell the user: {cause}.")
}

/// Points the agent to its instructions, or gives their gist if the repo has none for it.
fn heading(call: &HookCall, config: &Config) -> String {
    let project = one_line(&config.project, 200);
    let file = call.agent.instructions();
    if reads_instructions(call) {
        let pointer = format!(
            "workban project {project}. Start a task before you change files, as {file} says."
        );
        if call.agent == Agent::default() && !call.must_name_session() {
            return pointer;
        }
        let example = call.task_command(r#"create "Short title" --start"#);
        if call.must_name_session() {
            return format!("{pointer} Name this session in each task command, as in {example}.");
        }
        return format!("{pointer} End each task command as in {example}.");
    }

    format!(
        "workban project {project}. File changes are denied until this session has started a task.\n\
         Start a new one with {}, or one from the board with {}. \
         Run each `workban task …` as a command of its own.\n\
         When you stop, move the task: {}, {} or {}. \
         If the board cannot be reached, tell the user and carry on.",
        call.task_command(r#"create "Short title" --start"#),
        call.task_command("start NUMBER"),
        call.task_command("move NUMBER testing"),
        call.task_command("move NUMBER on-hold"),
        call.task_command("done NUMBER"),
    )
}

/// Whether workban's instructions are in the agent's file, and before the point where it stops reading.
fn reads_instructions(call: &HookCall) -> bool {
    let file = call.agent.instructions();
    let Ok(Some(text)) = crate::base::fs::read_text(&call.repo.root.join(file)) else {
        return false;
    };
    let Some(read_limit) = call.agent.read_limit() else {
        return text.contains("workban");
    };

    let sections = markdown::sections(&text).unwrap_or_default();
    sections.first().is_some_and(|it| it.end <= read_limit)
}

/// Reads the briefing. If an unattended run was given a task, this starts it and adds a note.
fn read_board(call: &HookCall, config: &Config, notes: &mut Vec<String>) -> Result<Briefing> {
    let read = || call.board(config)?.briefing(&call.actor());

    let briefing = read();
    let Some(requested) = unattended::requested_task(call) else {
        return briefing;
    };

    // After an outage, a second request would only use up the hook's time.
    let started = match &briefing {
        Ok(_) => call
            .board(config)
            .and_then(|board| unattended::start(call, &*board, requested)),
        Err(error) => Err(error.clone()),
    };
    notes.push(unattended::note(call, requested, &started));

    if started.is_ok() { read() } else { briefing }
}

/// Puts each note on one line, and cuts the longest ones until all fit into `room`.
fn fit_notes(notes: &[String], room: usize) -> String {
    for max_bytes in NOTE_LENGTHS {
        let lines: Vec<String> = notes
            .iter()
            .take(MAX_NOTES)
            .map(|note| one_line(note, max_bytes))
            .collect();
        let text = lines.join("\n");
        if text.len() <= room.min(MAX_NOTES_BYTES) {
            return text;
        }
    }
    String::new()
}
