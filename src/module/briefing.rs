//! `hook session`: puts together what the modules have to tell an agent whose session starts.
//!
//! The text has a heading, the board's tasks, and notes on repairs, faults and newer releases.

use std::path::Path;

use super::call::HookCall;
use super::{Outcome, core, guard, reporting, tasks};
use crate::agent::event::Answer;
use crate::base::config::{self, Config, Module};
use crate::base::error::Error;
use crate::base::text::one_line;
use crate::session::presumption;

const MAX_BYTES: usize = 3900;
/// The share of `MAX_BYTES` that the notes may take. The tasks get what is left.
const MAX_NOTES_BYTES: usize = 2400;
const MAX_NOTES: usize = 40;
/// The lengths to which each note is cut, tried in turn until all notes fit.
const NOTE_LENGTHS: [usize; 5] = [1200, 600, 300, 150, 50];

pub fn run(call: &HookCall) -> Outcome {
    match call.config() {
        Ok(config) => compose(call, config),
        Err(error) => unreadable_config(call, error).into(),
    }
}

fn compose(call: &HookCall, config: &Config) -> Outcome {
    let has_tasks = config.modules.has(Module::Tasks);
    let mut notes = Vec::new();

    // The board comes first, since its answer tells the repair the server's version.
    let mut board = None;
    if has_tasks {
        board = tasks::fetch(call, config, &mut notes);
    }
    if config.modules.has(Module::Guard) {
        notes.extend(guard::notes(call));
    }
    if config.modules.has(Module::Reporting) {
        notes.extend(reporting::notes(call, config));
    }
    let upkeep = core::run(call, config);
    notes.extend(upkeep.notes);

    let heading = match notes.first() {
        // This comes after the repair, which may have restored the instructions.
        _ if has_tasks => tasks::heading(call, config),
        None => return Outcome::new(Answer::Nothing, upkeep.job),
        Some(_) => format!("workban project {}.", one_line(&config.project, 200)),
    };
    let notes = fit_notes(&notes, MAX_BYTES.saturating_sub(heading.len()));
    let room = MAX_BYTES.saturating_sub(heading.len() + notes.len());
    let lists = board.map(|board| tasks::lists(call, board, room));

    let mut sections = vec![heading, lists.unwrap_or_default(), notes];
    sections.retain(|section| !section.is_empty());
    Outcome::new(Answer::Briefing(sections.join("\n")), upkeep.job)
}

fn unreadable_config(call: &HookCall, error: &Error) -> Answer {
    let effect = if call.is_on(Module::Guard) {
        "the guard is open"
    } else {
        "workban does nothing here"
    };
    let text = format!(
        "workban: {}. Until {} is mended, {effect}.",
        error.in_one_line(),
        config::file_name(call.repo)
    );
    Answer::Briefing(one_line(&text, MAX_BYTES))
}

/// Tells the agent why the config at or above `directory` has no effect.
pub fn stray_config(cause: &Error, directory: &Path) -> Answer {
    let effect = if presumption::around(directory, Module::Guard) {
        "workban: the guard is off"
    } else {
        "workban does nothing here"
    };
    let text = format!("{effect}. Tell the user: {}.", cause.in_one_line());
    Answer::Briefing(one_line(&text, MAX_BYTES))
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
