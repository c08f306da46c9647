//! Warns of a value that the board has stored, but that is likely to be a mistake.
//!
//! The write has succeeded by then, so a question that fails is no failure of the command.

use super::args::Fields;
use crate::base::text;
use crate::board::model::{Actor, MAX_NAME_BYTES};
use crate::board::{Board, names};
use crate::cli::ui;

pub fn of_fields(board: &dyn Board, fields: &Fields, actor: &Actor) {
    if let Some(assignee) = fields.assign.as_deref().and_then(unless_blank) {
        of_unknown_user(board, assignee, actor);
    }
    if let Some(reference) = fields.reference.as_deref().and_then(unless_blank) {
        of_shared_ref(board, reference);
    }
}

fn unless_blank(value: &str) -> Option<&str> {
    Some(value.trim()).filter(|value| !value.is_empty())
}

fn of_shared_ref(board: &dyn Board, reference: &str) {
    match names::tasks_with_ref(board, reference) {
        Ok(tasks) if tasks.len() > 1 => {
            let shared = names::describe_shared_ref(reference, &tasks);
            ui::warning(format_args!(
                "{shared}, so each can only be named by its number"
            ));
        }
        Ok(_) => {}
        Err(error) => ui::warning(format_args!("the ref is not checked: {error}")),
    }
}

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
