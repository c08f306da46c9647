//! `hook session`: puts together what the modules have to tell an agent whose session starts.
//!
//! The text has a heading, the board's tasks, and notes on repairs, faults and newer releases.

use super::call::HookCall;
use super::{Outcome, core, guard, reporting, tasks};
use crate::agent::event::Answer;
use crate::base::config::{self, Config};
use crate::base::error::Error;
use crate::base::text::one_line;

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
    let mut notes = Vec::new();

    // The board comes first, since its answer tells the repair the server's version.
    let board = tasks::fetch(call, config, &mut notes);
    notes.extend(guard::notes(call));
    notes.extend(reporting::notes(call));
    let upkeep = core::run(call, config);
    notes.extend(upkeep.notes);

    // This comes after the repair, which may have restored the instructions.
    let heading = tasks::heading(call, config);
    let notes = fit_notes(&notes, MAX_BYTES.saturating_sub(heading.len()));
    let room = MAX_BYTES.saturating_sub(heading.len() + notes.len());
    let lists = board.map(|board| tasks::lists(call, board, room));

    let mut sections = vec![heading, lists.unwrap_or_default(), notes];
    sections.retain(|section| !section.is_empty());
    Outcome {
        answer: Answer::Briefing(sections.join("\n")),
        jobs: Vec::from_iter(upkeep.job),
    }
}

fn unreadable_config(call: &HookCall, error: &Error) -> Answer {
    let text = format!(
        "workban: {}. Until {} is mended, the guard is open.",
        error.in_one_line(),
        config::file_name(call.repo)
    );
    Answer::Briefing(one_line(&text, MAX_BYTES))
}

/// Tells the agent that people expect a guard here, and why there is none.
pub fn stray_config(cause: &Error) -> Answer {
    let text = format!(
        "workban: the guard is off. Tell the user: {}.",
        cause.in_one_line()
    );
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
