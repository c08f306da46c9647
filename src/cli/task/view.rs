//! Prints tasks, as text for people or as JSON.
//!
//! Anyone on the team can write a task's text, so it is made printable before it is shown.

use anstyle::Style;
use jiff::Timestamp;
use serde::Serialize;

use crate::agent::activity::AgentState;
use crate::base::text;
use crate::board::model::{
    Event, HandOver, HandedOver, OrUnknown, Priority, Status, Task, TrackerImport,
};
use crate::cli::ui::table::{self, Cell};
use crate::cli::ui::{self, BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW, paint};

const LIST_HEADINGS: [&str; 5] = [">N", "STATUS", "OWNER", "AGENT", "TITLE"];
/// The last column is left out unless a task has something to put there.
const HEADINGS_WITH_PLAN: [&str; 6] = [">N", "STATUS", "OWNER", "AGENT", "TITLE", "PLAN"];
/// How many characters of a commit's id are shown.
const SHORT_COMMIT_CHARS: usize = 12;
/// How much of a title a confirmation repeats.
const MAX_CONFIRMED_TITLE_BYTES: usize = 300;
/// The width of the longest label in a task's details.
const LABEL_WIDTH: usize = "Work tree".len();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

/// What a command has done to a task.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Created,
    Started,
    Edited,
    Commented,
    Moved,
    Archived,
    Restored,
}

/// Prints a line such as "Moved task 1 to Done: Add a cart".
pub fn print_confirmation(action: Action, task: &Task, format: Format) {
    if format == Format::Json {
        ui::say_json(task);
        return;
    }

    let number = paint(BOLD, task.number);
    let summary = match action {
        Action::Created => format!("Created task {number}"),
        Action::Started => format!("Started task {number}"),
        Action::Edited => format!("Edited task {number}"),
        Action::Commented => format!("Commented on task {number}"),
        Action::Archived => format!("Archived task {number}"),
        Action::Restored => format!("Restored task {number}"),
        Action::Moved => {
            let status = paint(status_style(&task.status), whole_line(task.status.title()));
            format!("Moved task {number} to {status}")
        }
    };

    let title = text::one_line(&task.title, MAX_CONFIRMED_TITLE_BYTES);
    ui::say(format_args!("{summary}: {title}"));
}

pub fn print_import(result: &TrackerImport, format: Format) {
    if format == Format::Json {
        ui::say_json(result);
        return;
    }

    let mut summary = format!("Imported {}", text::count(result.created.len(), "task"));
    match result.created[..] {
        [] => {}
        [only] => summary = format!("{summary}: {only}"),
        [first, .., last] => summary = format!("{summary}: {first} to {last}"),
    }
    ui::say(summary);

    if !result.updated.is_empty() {
        ui::say(format_args!("Updated {}", counted_tasks(&result.updated)));
    }
    if result.skipped > 0 {
        let skipped = result.skipped;
        ui::say(format_args!("Skipped {skipped} whose ref is on the board"));
    }
    if result.archived > 0 {
        let archived = result.archived;
        ui::say(format_args!(
            "Skipped {archived} that the tracker has archived"
        ));
    }
    if !result.differing.is_empty() {
        let tasks = counted_tasks(&result.differing);
        ui::say(format_args!("The tracker has changes for {tasks}"));
        ui::hint("`workban task import --update` brings them in");
    }
}

/// As in "2 tasks: 4, 7".
fn counted_tasks(numbers: &[i64]) -> String {
    let names: Vec<String> = numbers.iter().map(i64::to_string).collect();
    let count = text::count(numbers.len(), "task");
    format!("{count}: {}", text::listed(&names))
}

pub fn print_hand_over(request: &HandOver, result: &HandedOver, format: Format) {
    let [from, to] = [&request.from, &request.to].map(|name| whole_line(name));
    if format == Format::Json {
        ui::say_json(result);
    } else if result.reassigned.is_empty() {
        ui::say(format_args!("{from} has no open task left to hand over"));
    } else {
        let count = text::count(result.reassigned.len(), "task");
        let numbers = text::numbers(&result.reassigned);
        ui::say(format_args!(
            "Reassigned {count} from {from} to {to}: {numbers}"
        ));
    }

    if let Some(first) = result.held.first() {
        let numbers = text::numbers(&result.held);
        ui::warning(format_args!(
            "{from} still owns what is held by a session that has not ended: {numbers}"
        ));
        ui::hint(format_args!(
            "if that agent has stopped, {to} can run `workban task start {first} --take-over`"
        ));
    }
}

/// Prints tasks that are sorted by number. The table sorts by status and priority, and JSON does not.
pub fn print_list(mut tasks: Vec<Task>, format: Format) {
    if format == Format::Json {
        ui::say_json(&tasks);
        return;
    }
    if tasks.is_empty() {
        ui::say("No tasks");
        return;
    }

    tasks.sort_by_key(|task| (list_position(&task.status), task.priority.known()));

    let now = Timestamp::now();
    if tasks.iter().all(|task| plan(task).is_empty()) {
        table::show(LIST_HEADINGS, tasks.iter().map(|task| list_row(task, now)));
        return;
    }

    let rows = tasks.iter().map(|task| {
        let [number, status, owner, agent, title] = list_row(task, now);
        [number, status, owner, agent, title, (DIM, plan(task))]
    });
    table::show(HEADINGS_WITH_PLAN, rows);
}

/// What decides when a task is claimed and by whom, as in "high, for ada, waits for 3".
fn plan(task: &Task) -> String {
    let mut parts = Vec::new();
    if task.priority != Priority::Normal {
        parts.push(task.priority.name().to_owned());
    }
    if let Some(assignee) = &task.assignee {
        parts.push(format!("for {assignee}"));
    }
    if !task.waits_for.is_empty() {
        parts.push(format!("waits for {}", text::numbers(&task.waits_for)));
    }
    parts.join(", ")
}

/// The list starts with the work that is under way.
fn list_position(status: &OrUnknown<Status>) -> u8 {
    let OrUnknown::Known(status) = status else {
        return u8::MAX;
    };

    match status {
        Status::InProgress => 0,
        Status::Testing => 1,
        Status::OnHold => 2,
        Status::Backlog => 3,
        Status::Done => 4,
    }
}

fn list_row(task: &Task, now: Timestamp) -> [Cell; LIST_HEADINGS.len()] {
    let activity_style = match task.known_state() {
        Some(AgentState::NeedsApproval) => RED.bold(),
        _ => DIM,
    };

    [
        (BOLD, task.number.to_string()),
        (status_style(&task.status), task.status.title().to_owned()),
        (PLAIN, task.owner.clone()),
        (activity_style, agent_activity(task, now)),
        (PLAIN, task.title.clone()),
    ]
}

#[derive(Serialize)]
struct TaskWithHistory<'a> {
    #[serde(flatten)]
    task: &'a Task,
    history: &'a [Event],
}

/// Prints everything about one task: its fields, its description and its history.
pub fn print_details(task: &Task, history: &[Event], format: Format) {
    if format == Format::Json {
        ui::say_json(&TaskWithHistory { task, history });
        return;
    }

    let title = whole_line(&task.title);
    ui::say(paint(BOLD, format_args!("Task {}: {title}", task.number)));
    print_fields(task, Timestamp::now());

    if !task.description.is_empty() {
        ui::say("");
        ui::say(text::printable(task.description.trim_end()));
    }

    ui::say("");
    ui::say(paint(BOLD, "History"));
    for event in history {
        print_event(event);
    }
}

fn print_fields(task: &Task, now: Timestamp) {
    let status_age = text::age(task.status_since, now);
    let archived = if task.archived { ", archived" } else { "" };
    let status = format!("{} for {status_age}{archived}", task.status.title());

    print_field("Status", &status);
    if task.priority != Priority::Normal {
        print_field("Priority", task.priority.name());
    }
    print_field("After", &awaited_tasks(task));
    print_field("Assignee", task.assignee.as_deref().unwrap_or_default());
    print_field("Ref", task.reference.as_deref().unwrap_or_default());
    print_field("Owner", &task.owner);
    print_field("Agent", &agent_activity(task, now));
    print_field("Session", task.session.as_deref().unwrap_or_default());
    print_field("Work tree", task.work_tree.as_deref().unwrap_or_default());
    print_field("Branch", task.branch.as_deref().unwrap_or_default());
    print_field("Commits", &short_commits(task));

    let tokens = task.tokens.total();
    if tokens > 0 {
        print_field("Tokens", &text::grouped(tokens));
    }
}

/// Lists the tasks that this one comes after, as in "3 (Done), 7".
fn awaited_tasks(task: &Task) -> String {
    let mut items = Vec::new();
    for number in &task.after {
        if task.waits_for.contains(number) {
            items.push(number.to_string());
        } else {
            items.push(format!("{number} (Done)"));
        }
    }
    items.join(", ")
}

fn short_commits(task: &Task) -> String {
    let mut commits: Vec<String> = Vec::new();
    for commit in &task.commits {
        commits.push(commit.chars().take(SHORT_COMMIT_CHARS).collect());
    }
    commits.join(" ")
}

/// Prints a label and its value, or nothing if the value is empty.
fn print_field(label: &str, value: &str) {
    if value.is_empty() {
        return;
    }

    let label = paint(DIM, format_args!("{label:LABEL_WIDTH$}"));
    ui::say(format_args!("{label} {}", whole_line(value)));
}

fn print_event(event: &Event) {
    // The text of the other kinds continues the sentence, as in "dev moved from Testing to Done".
    let separator = match event.kind.as_str() {
        "commented" | "edited" => ": ",
        _ => " ",
    };
    let entry = format!("{} {}{separator}{}", event.user, event.kind, event.text);
    let indented = text::printable(&entry).replace('\n', "\n    ");

    let time = paint(DIM, event.at.strftime("%Y-%m-%d %H:%M UTC"));
    ui::say(format_args!("{time} {}", indented.trim_end()));
}

/// The task's agent and its state, as in "NAME, working for 5 min". Either part may be missing.
fn agent_activity(task: &Task, now: Timestamp) -> String {
    let mut parts = Vec::new();

    if let Some(client) = &task.client
        && task.status != Status::Done
    {
        parts.push(client.name().to_owned());
    }

    if let Some(since) = task.silent_since {
        parts.push(format!("silent for {}", text::age(since, now)));
    } else if let Some(state) = &task.agent_state {
        parts.push(match task.agent_state_since {
            Some(since) => format!("{} for {}", state.name(), text::age(since, now)),
            None => state.name().to_owned(),
        });
    }

    parts.join(", ")
}

/// Makes `value` one printable line, without cutting it short.
fn whole_line(value: &str) -> String {
    text::one_line(value, usize::MAX)
}

fn status_style(status: &OrUnknown<Status>) -> Style {
    let OrUnknown::Known(status) = status else {
        return PLAIN;
    };

    match status {
        Status::Backlog => PLAIN,
        Status::InProgress => GREEN,
        Status::Testing => CYAN,
        Status::OnHold => YELLOW,
        Status::Done => DIM,
    }
}
