//! Starts the task in `WORKBAN_TASK`, by which a script gives an unattended run its work.

use crate::base::config::Config;
use crate::base::error::{Error, Result};
use crate::base::text::one_line;
use crate::board::Board;
use crate::board::model::{Change, Status, Task};
use crate::board::names::{self, TaskName};
use crate::module::call::HookCall;

const VARIABLE: &str = "WORKBAN_TASK";
/// The clients' words for a start that goes on with an earlier conversation.
const CONTINUING_SOURCES: [&str; 2] = ["resume", "compact"];
const MAX_QUOTED_BYTES: usize = 200;

/// Returns what the variable holds, if it is set and this session is a new one.
///
/// A session that goes on may have moved the task since, and must not get it back unasked.
pub fn requested_task<'a>(call: &HookCall<'a>) -> Option<&'a str> {
    let value = call.env.var(VARIABLE)?.trim();
    let source = call.event.source.as_deref().unwrap_or_default();
    if value.is_empty() || CONTINUING_SOURCES.contains(&source) {
        return None;
    }
    Some(value)
}

pub fn start(call: &HookCall, config: &Config, board: &dyn Board, requested: &str) -> Result<Task> {
    let name: TaskName = requested.parse()?;
    if call.session().is_none() {
        return Err(Error::new("the client gave this session no id"));
    }
    let Task { number, status, .. } = names::task(board, &name)?;
    // A job that runs a second time would otherwise reopen finished work.
    if status == Status::Done {
        return Err(Error::refused(format!("task {number} is Done")));
    }

    let actor = call.actor().under(config);
    board.change(number, &Change::Start { take_over: false }, &actor)
}

/// Tells the agent what came of the request.
pub fn note(call: &HookCall, requested: &str, result: &Result<Task>) -> String {
    match result {
        Ok(task) => format!(
            "workban started task {} for this session, since {VARIABLE} names it: {}. \
             Read it with {}.",
            task.number,
            one_line(&task.title, MAX_QUOTED_BYTES),
            call.task_command(format_args!("show {}", task.number))
        ),
        Err(error) => format!(
            "{VARIABLE}={} started no task. Tell the user: {}.",
            one_line(requested, MAX_QUOTED_BYTES),
            error.in_one_line()
        ),
    }
}
