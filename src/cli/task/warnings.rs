//! Warns of a value that the board has stored, but that is likely to be a mistake.
//!
//! The write has succeeded by then, so a question that fails is no failure of the command.

use crate::base::text;
use crate::board::Board;
use crate::board::model::{Actor, MAX_NAME_BYTES};
use crate::cli::ui;

/// A task with a mistyped assignee is skipped by everyone's `claim`.
pub fn of_unknown_user(board: &dyn Board, name: &str, actor: &Actor) {
    let shown = text::one_line(name, MAX_NAME_BYTES);
    match board.knows_user(name, actor) {
        Ok(true) => {}
        Ok(false) => ui::warning(format_args!(
            "this board has never seen {shown}; check the spelling, \
             since `claim` skips that user's tasks for everyone else"
        )),
        Err(error) => ui::warning(format_args!("the name {shown} is not checked: {error}")),
    }
}
