//! The board as a session reads it at its start. It only formats.

use jiff::Timestamp;

use crate::base::config::GuardMode;
use crate::base::text::{age, one_line};
use crate::board::model::{Briefing, Excerpt, Priority, Task};
use crate::module::call::{HookCall, NearbyTasks};

const MAX_TITLE_BYTES: usize = 100;
/// The limit for an owner, a client and a state.
const MAX_NAME_BYTES: usize = 30;
const MAX_TASKS_PER_LIST: usize = 10;

/// One list of tasks under a heading.
struct List {
    heading: &'static str,
    items: Vec<String>,
    /// Whether the board has more such tasks than it sent.
    has_more: bool,
}

/// Lists as many tasks of each kind as fit into `max_bytes`.
pub fn text(call: &HookCall, board: &Briefing, nearby: &NearbyTasks, max_bytes: usize) -> String {
    let mut lists = vec![
        List {
            heading: "Running in this session",
            items: board.own.iter().map(label).collect(),
            has_more: false,
        },
        unbound_list(call, &board.unbound),
        abandoned_list(call, nearby),
        parked_list(call, board.parked_here.as_ref()),
        neighbours_list(call, board, nearby),
        List {
            heading: "Backlog",
            items: board
                .backlog
                .tasks
                .iter()
                .map(label_with_priority)
                .collect(),
            has_more: board.backlog.has_more,
        },
        on_hold_list(call, &board.long_on_hold),
    ];
    lists.retain(|list| !list.items.is_empty());
    if lists.is_empty() {
        return "No task is running, and the backlog has none to claim.".to_owned();
    }

    for tasks_per_list in (0..=MAX_TASKS_PER_LIST).rev() {
        let text = render(call, &lists, tasks_per_list);
        if text.len() <= max_bytes {
            return text;
        }
    }
    String::new()
}

fn render(call: &HookCall, lists: &[List], tasks_per_list: usize) -> String {
    let mut lines = Vec::new();
    for list in lists {
        lines.push(format!("{}:", list.heading));
        for item in list.items.iter().take(tasks_per_list) {
            lines.push(format!("- {item}"));
        }
        if list.has_more || list.items.len() > tasks_per_list {
            let search = call.task_command("list --open --limit 20 --search WORDS");
            lines.push(format!("- and more: {search}"));
        }
    }
    lines.join("\n")
}

/// Labels each task, with the command that starts it for this session.
fn offers(call: &HookCall, tasks: &[Task]) -> Vec<String> {
    let mut items = Vec::new();
    for task in tasks {
        let command = call.task_command(format_args!("start {}", task.number));
        items.push(format!("{}: {command}", label(task)));
    }
    items
}

fn unbound_list(call: &HookCall, unbound: &[Task]) -> List {
    List {
        heading: "Started in this work tree without a session; \
                  pick one up if it is your work",
        items: offers(call, unbound),
        has_more: false,
    }
}

fn abandoned_list(call: &HookCall, nearby: &NearbyTasks) -> List {
    let heading = if call.knows_ends() {
        "Left in this work tree by a session that has ended; pick one up if you go on with it"
    } else {
        "Started in this work tree by another session, which may still run; \
         pick one up only if the user wants you to go on with it"
    };
    List {
        heading,
        items: offers(call, &nearby.abandoned),
        has_more: false,
    }
}

fn parked_list(call: &HookCall, parked: Option<&Task>) -> List {
    let offer = |task: &Task| {
        let status = one_line(task.status.title(), MAX_NAME_BYTES);
        let command = call.task_command(format_args!("start {}", task.number));
        format!("{} ({status}): {command}", label(task))
    };
    List {
        heading: "Last worked on in this work tree and branch; \
                  start it again if you go on with it, as after a review",
        items: parked.into_iter().map(offer).collect(),
        has_more: false,
    }
}

fn neighbours_list(call: &HookCall, board: &Briefing, nearby: &NearbyTasks) -> List {
    // The board sends only some running tasks. Those of this work tree are shown in any case.
    let mut tasks: Vec<&Task> = nearby.neighbours.iter().collect();
    tasks.retain(|task| !contains(&board.running.tasks, task));
    tasks.extend(&board.running.tasks);
    tasks.retain(|task| !contains(&board.own, task) && !contains(&nearby.abandoned, task));
    tasks.retain(|task| !contains(&board.unbound, task));

    let heading = match call.guard_mode() {
        Some(GuardMode::Deny) => "Running for neighbours, which does not open the guard for you",
        Some(GuardMode::Warn) | None => "Running for neighbours, which does not count for you",
    };
    List {
        heading,
        items: tasks
            .into_iter()
            .map(|task| label_with_holder(task, call.now))
            .collect(),
        has_more: board.running.has_more,
    }
}

fn on_hold_list(call: &HookCall, on_hold: &Excerpt) -> List {
    let mut items = Vec::new();
    for task in &on_hold.tasks {
        let duration = age(task.status_since, call.now);
        items.push(format!("{} (for {duration})", label(task)));
    }
    List {
        heading: "On Hold for three days or more; ask the user whether these can go on",
        items,
        has_more: on_hold.has_more,
    }
}

fn contains(tasks: &[Task], wanted: &Task) -> bool {
    tasks.iter().any(|task| task.number == wanted.number)
}

fn label(task: &Task) -> String {
    format!("{} {}", task.number, one_line(&task.title, MAX_TITLE_BYTES))
}

fn label_with_priority(task: &Task) -> String {
    if task.priority == Priority::Normal {
        return label(task);
    }
    let priority = one_line(task.priority.name(), MAX_NAME_BYTES);
    format!("{} ({priority})", label(task))
}

fn label_with_holder(task: &Task, now: Timestamp) -> String {
    let mut holder = vec![one_line(&task.owner, MAX_NAME_BYTES)];
    if let Some(client) = &task.client {
        holder.push(one_line(client.name(), MAX_NAME_BYTES));
    }
    if let Some(since) = task.silent_since {
        holder.push(format!("silent for {}", age(since, now)));
    } else if let Some(state) = &task.agent_state {
        holder.push(one_line(state.name(), MAX_NAME_BYTES));
    }
    format!("{} ({})", label(task), holder.join(", "))
}
