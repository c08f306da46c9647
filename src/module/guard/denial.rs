//! The text that an agent reads when the guard denies a call, or warns of it. It only formats.

use crate::agent::selection::Start;
use crate::base::error::{Error, Kind};
use crate::base::text::one_line;
use crate::board::model::Task;
use crate::guard::{Place, Write};
use crate::module::call::{HookCall, NearbyTasks};

/// The most tasks of one kind that a deny offers.
const MAX_OFFERED_TASKS: usize = 3;
/// The limit for a status, which a newer server may spell in any way.
const MAX_STATUS_BYTES: usize = 30;

pub struct Denial {
    /// The first write of the call that needs a task.
    pub write: Write,
    pub cause: Cause,
    /// Whether the agent stands where a task command would reach another board, or none.
    pub agent_is_outside: bool,
}

pub enum Cause {
    /// The session has no task In Progress.
    NoTask {
        /// The session's latest task in Testing or On Hold, or else the user's from this branch.
        parked: Option<Box<Task>>,
        /// The user's running tasks that were started in this work tree with no session.
        unbound: Vec<Task>,
        nearby: NearbyTasks,
    },
    /// The board failed in a way that does not open the guard.
    BoardError(Error),
}

pub fn reason(call: &HookCall, denial: &Denial) -> String {
    text(
        call,
        denial,
        "Run it as a command of its own, then try again.",
    )
}

pub fn warning(call: &HookCall, denial: &Denial) -> String {
    let next = "Run it as a command of its own, before your next change. \
                This is only a warning: the guard has let this call pass, so do not repeat it.";
    text(call, denial, next)
}

/// `next` says what to do with the command that starts a task.
fn text(call: &HookCall, denial: &Denial, next: &str) -> String {
    let change = describe_write(call, &denial.write);
    let mut lines = Vec::new();

    match &denial.cause {
        Cause::NoTask {
            parked,
            unbound,
            nearby,
        } => {
            lines.push(format!(
                "workban: {change}, and this session has no task In Progress."
            ));
            lines.extend(unbound_offers(call, unbound));
            lines.extend(task_suggestions(call, parked.as_deref(), nearby));
        }
        Cause::BoardError(error) => {
            let cause = match error.kind {
                Kind::Unauthorized => "the board needs a login",
                Kind::Forbidden => "the server refuses this token a task",
                _ => r#"guard.offline is "deny""#,
            };
            lines.push(format!(
                "workban: {change}, but {cause}. Tell the user: {}. \
                 The steps below work only after that.",
                error.in_one_line()
            ));
        }
    }

    let create = call.task_command(r#"create "Short title" --start"#);
    let start = call.task_command("start NUMBER");
    let new_work = match &denial.cause {
        Cause::NoTask { unbound, .. } if !unbound.is_empty() => "Only for other work",
        _ => "For new work",
    };
    lines.push(format!(
        "{new_work}, run {create}; for a task on the board, {start}."
    ));

    if denial.agent_is_outside {
        lines.push(format!(
            "You are outside this session's repo. The command works only in {}, \
             so change to that directory first, or make it the command's working directory.",
            call.repo.root.display()
        ));
    }

    let option = call.session_option();
    let last_resort = if call.must_name_session() {
        format!("It counts only with `{option}`. As a last resort, the user can run it.")
    } else {
        format!("As a last resort, the user can run it with `{option}`.")
    };
    lines.push(format!("{next} {last_resort}"));
    if let Some(obstacle) = headless_obstacle(call) {
        lines.push(format!(
            "If the command needs approval, tell the user: {}.",
            obstacle.in_one_line()
        ));
    }
    lines.join("\n")
}

fn headless_obstacle(call: &HookCall) -> Option<Error> {
    let adapter = call.agent.adapter();
    if !adapter.is_headless(call.env) {
        return None;
    }
    let env = call.agent.env_at_start(call.env);
    adapter.headless_obstacle(Start {
        env: &env,
        repo: call.repo,
    })
}

fn describe_write(call: &HookCall, write: &Write) -> String {
    let mut writer = format!("`{}`", one_line(&write.by, 60));
    if !write.chain.is_empty() {
        let chain = one_line(&write.chain_for_people(), 300);
        writer = format!("{writer}, which is run by {chain},");
    }

    let target = one_line(&call.repo.display(write.target.as_ref()), 300);
    match write.place {
        Place::Unreadable(_) => write.reason().to_owned(),
        // Relative to the root, the root itself has no name.
        Place::Inside if target.is_empty() => {
            let root = call.repo.root.display();
            format!("{writer} would change files in {root}")
        }
        Place::Inside => format!("{writer} would change {target}"),
        _ => format!("{writer} would change {target} ({})", write.reason()),
    }
}

/// Offers the tasks that the agent may have started itself, with a command that lacked its session.
fn unbound_offers(call: &HookCall, unbound: &[Task]) -> Vec<String> {
    let mut lines = Vec::new();
    for task in unbound.iter().take(MAX_OFFERED_TASKS) {
        lines.push(format!(
            "Task {} was started here without a session. If it is this work, run {}.",
            label(task),
            call.task_command(format_args!("start {}", task.number))
        ));
    }
    lines
}

/// Names the tasks that the agent may have meant to work on, one to a line.
fn task_suggestions(call: &HookCall, parked: Option<&Task>, nearby: &NearbyTasks) -> Vec<String> {
    let start_command = |task: &Task| call.task_command(format_args!("start {}", task.number));
    let mut lines = Vec::new();

    if let Some(task) = parked {
        lines.push(format!(
            "Your task {} is {}. To go on with it, run {}.",
            label(task),
            one_line(task.status.title(), MAX_STATUS_BYTES),
            start_command(task)
        ));
    }
    let offer = if call.knows_ends() {
        "was left here by a session that has ended. To pick it up"
    } else {
        "was started here by another session, which may still run. If this is the same work"
    };
    for task in nearby.abandoned.iter().take(MAX_OFFERED_TASKS) {
        lines.push(format!(
            "Task {} {offer}, run {}.",
            label(task),
            start_command(task)
        ));
    }
    if let Some(task) = nearby.neighbours.first() {
        lines.push(format!(
            "Task {} is a neighbour's, and does not count for this session.",
            label(task)
        ));
    }
    lines
}

fn label(task: &Task) -> String {
    format!("{} ({})", task.number, one_line(&task.title, 80))
}
