//! The module `tasks`: the board as a session reads it at its start.

mod heading;
mod lists;
mod unattended;

pub use self::heading::heading;
use super::call::HookCall;
use crate::base::config::{Config, GuardMode};
use crate::base::error::{Error, Kind, Result};
use crate::board::grant;
use crate::board::model::{Briefing, Task};
use crate::session::reminder;

/// Asks the board for a session's tasks. What else the agent has to know goes into `notes`.
pub fn fetch(call: &HookCall, config: &Config, notes: &mut Vec<String>) -> Option<Briefing> {
    let briefing = read_board(call, config, notes)
        .inspect_err(|error| notes.push(board_failure(call, config, error)))
        .ok()?;
    if briefing.read_only {
        notes.push(board_failure(call, config, &grant::read_only_refusal()));
    }
    Some(briefing)
}

/// Lists as many of the board's tasks as fit into `max_bytes`.
pub fn lists(call: &HookCall, mut board: Briefing, max_bytes: usize) -> String {
    if !reminder::is_due(&call.repo.state_dir(), &board.long_on_hold, call.now) {
        board.long_on_hold.tasks.clear();
    }
    if !call.knows_ends() {
        board.running.tasks.iter_mut().for_each(Task::forget_state);
    }
    let nearby = call.sort_nearby(std::mem::take(&mut board.nearby));
    lists::text(call, &board, &nearby, max_bytes)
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
            .and_then(|board| unattended::start(call, config, &*board, requested)),
        Err(error) => Err(error.clone()),
    };
    notes.push(unattended::note(call, requested, &started));

    if started.is_ok() { read() } else { briefing }
}

/// The rule tells an agent to carry on in an outage, which is wrong wherever the guard stays shut.
fn board_failure(call: &HookCall, config: &Config, error: &Error) -> String {
    let (guard, cause) = (config.describe_guard_on(error), error.in_one_line());
    if call.guard_mode() != Some(GuardMode::Deny) {
        return format!(
            "The board cannot be used, so no task can be started. Tell the user: {cause}."
        );
    }
    if config.opens_guard_on(error) {
        return format!("The board cannot be reached, so {guard}. Tell the user: {cause}.");
    }

    let fault = match error.kind {
        Kind::Unauthorized => "The board needs a login",
        Kind::Forbidden => "The server refuses this token",
        _ => r#"The board fails, and guard.offline is "deny""#,
    };
    format!("{fault}, so {guard}. Before you change a file, stop and tell the user: {cause}.")
}
