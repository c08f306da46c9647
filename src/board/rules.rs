//! What creating and changing a task does, and when it is refused.
//!
//! These functions read and write nothing. The caller loads the task, and stores the result.

use jiff::Timestamp;

use super::model::{Actor, AgentName, Change, Event, NewTask, Priority, Status, Task};
use super::{clock, fields, limits};
use crate::agent::activity::{AgentState, Tokens};
use crate::base::error::{Error, Result};
use crate::base::text;

/// What a session last reported.
#[derive(Clone, Copy)]
pub struct SessionState {
    pub state: AgentState,
    pub since: Timestamp,
    pub heard_at: Timestamp,
}

/// A task as it should be stored, and the entry to add to its history.
pub struct Update {
    pub task: Task,
    pub event: Event,
}

/// Makes a new task in the backlog.
pub fn create(number: i64, new: &NewTask, actor: &Actor, now: Timestamp) -> Result<Update> {
    limits::check_actor(actor)?;

    let mut task = Task {
        number,
        title: String::new(),
        description: String::new(),
        status: Status::Backlog.into(),
        status_since: now,
        created_at: now,
        owner: actor.user.clone(),
        session: None,
        client: None,
        agent_state: None,
        agent_state_since: None,
        work_tree: None,
        branch: None,
        tokens: Tokens::default(),
        priority: Priority::Normal.into(),
        after: Vec::new(),
        waits_for: Vec::new(),
        assignee: None,
        reference: None,
        archived: false,
        revision: 0,
        commits: Vec::new(),
        silent: false,
        silent_since: None,
        heard_at: None,
    };
    fields::apply(&mut task, &new.as_edit())?;

    let event = history_entry("created", String::new(), actor, now);
    Ok(Update { task, event })
}

/// Works out what `change` makes of a task. Returns `None` if there is nothing to store.
///
/// `holder` is the state of the session that holds the task, if that session has reported one.
pub fn apply(
    before: &Task,
    holder: Option<SessionState>,
    change: &Change,
    actor: &Actor,
    now: Timestamp,
) -> Result<Option<Update>> {
    limits::check_actor(actor)?;

    if matches!(change, Change::Start { .. } | Change::Move { .. }) {
        check_not_archived(before, actor)?;
    }

    let mut task = before.clone();
    let event = match change {
        Change::Comment { text } => {
            limits::check_comment(text)?;
            let event = history_entry("commented", text.clone(), actor, now);
            return Ok(Some(Update { task, event }));
        }
        Change::Edit(edit) => {
            let details = fields::apply(&mut task, edit)?;
            history_entry("edited", details, actor, now)
        }
        Change::Archive { undo: false } => {
            let details = archive(&mut task);
            history_entry("archived", details, actor, now)
        }
        Change::Archive { undo: true } => {
            task.archived = false;
            history_entry("restored", "from the archive".to_owned(), actor, now)
        }
        Change::Revert {
            status,
            holder,
            if_status_since,
            if_archived,
        } => {
            check_not_moved(before, *if_status_since, *if_archived)?;
            limits::check_actor(holder)?;
            let kind = if before.archived { "restored" } else { "moved" };
            let details = revert(&mut task, *status, holder);
            history_entry(kind, details, actor, now)
        }
        Change::Move { status } if !starts_for_session(change, actor) => {
            let details = move_to(&mut task, *status);
            if is_set_aside_by_holder(before, *status, actor) {
                // The work has often moved to a branch of its own since the start.
                bind(&mut task, actor);
            }
            history_entry("moved", details, actor, now)
        }
        Change::Start { take_over: false } | Change::Move { .. } => {
            check_not_held(&task, holder, actor, now)?;
            let details = start(&mut task, actor);
            history_entry("started", details, actor, now)
        }
        Change::Start { take_over: true } => {
            let details = start(&mut task, actor);
            history_entry("started", details, actor, now)
        }
    };

    if task == *before {
        return Ok(None);
    }
    if task.status != before.status || task.session != before.session {
        task.status_since = now;
    }
    Ok(Some(Update { task, event }))
}

/// Whether `change` starts the task for an agent session.
///
/// An agent that moves a task to In Progress means to work on it, so that counts as a start. A
/// person who does the same only moves the card, and the task keeps the session that it has.
pub fn starts_for_session(change: &Change, actor: &Actor) -> bool {
    if actor.session.is_none() {
        return false;
    }

    match change {
        Change::Start { .. } => true,
        Change::Move { status } => *status == Status::InProgress,
        Change::Edit(_)
        | Change::Comment { .. }
        | Change::Archive { .. }
        | Change::Revert { .. } => false,
    }
}

fn is_set_aside_by_holder(task: &Task, status: Status, actor: &Actor) -> bool {
    task.status == Status::InProgress
        && matches!(status, Status::Testing | Status::OnHold)
        && actor.session.is_some()
        && actor.session == task.session
        && actor.work_tree.is_some()
}

/// Refuses to claim a task that has left the backlog.
pub fn check_claimable(task: &Task) -> Result<()> {
    if task.status == Status::Backlog {
        return Ok(());
    }

    let message = format!(
        "task {} is {}, not in the backlog",
        task.number,
        task.status.title()
    );
    Err(Error::refused(message).hint("see `workban task list --status backlog`"))
}

/// Refuses to put an archived task to work, which would go on out of sight.
fn check_not_archived(task: &Task, actor: &Actor) -> Result<()> {
    if !task.archived {
        return Ok(());
    }

    let number = task.number;
    let flag = actor.client.flag();
    Err(
        Error::refused(format!("task {number} is archived")).hint(format!(
            "bring it back with `workban task archive {number} --undo{flag}`"
        )),
    )
}

/// Refuses an undo that would also undo what someone has done since.
fn check_not_moved(task: &Task, status_since: Timestamp, archived: bool) -> Result<()> {
    if task.status_since == status_since && task.archived == archived {
        return Ok(());
    }
    let message = format!(
        "task {} has been moved since, so this cannot be undone",
        task.number
    );
    Err(Error::refused(message))
}

/// Puts the task back as it was, and returns the details for its history.
fn revert(task: &mut Task, status: Status, holder: &Actor) -> String {
    let from = if task.archived {
        "the archive"
    } else {
        task.status.title()
    };
    let details = format!("from {from} back to {}", status.title());

    task.archived = false;
    task.status = status.into();
    bind(task, holder);
    details
}

/// Archives the task, and returns the details for its history.
///
/// A running task goes On Hold. That ends its run, and closes the guard.
fn archive(task: &mut Task) -> String {
    task.archived = true;
    if task.status != Status::InProgress {
        return String::new();
    }
    format!("and moved {}", move_to(task, Status::OnHold))
}

/// Gives the task another status, and returns the details for its history.
fn move_to(task: &mut Task, status: Status) -> String {
    let details = format!("from {} to {}", task.status.title(), status.title());
    if releases_session(task, status) {
        task.session = None;
        task.client = None;
        task.work_tree = None;
        task.branch = None;
    }
    task.status = status.into();
    details
}

/// Whether a move to `status` takes the task from its session.
///
/// Anyone may claim a task in the backlog, so it belongs to no session there. The session that
/// finished a task has gone on to other work, whose tokens must not count for it.
pub fn releases_session(task: &Task, status: Status) -> bool {
    let is_reopened = task.status == Status::Done && status != Status::Done;
    status == Status::Backlog || is_reopened
}

/// Binds the task to the actor, and returns the details for its history.
fn start(task: &mut Task, actor: &Actor) -> String {
    let mut details = Vec::new();
    if let Some(branch) = &actor.branch {
        details.push(format!("on {branch}"));
    }
    if let Some(session) = other_holder(task, actor) {
        details.push(format!("after session {session}"));
    }

    task.status = Status::InProgress.into();
    task.owner.clone_from(&actor.user);
    bind(task, actor);
    details.join(", ")
}

/// Gives the task the actor's session, client, work tree and branch.
fn bind(task: &mut Task, actor: &Actor) {
    task.session.clone_from(&actor.session);
    task.work_tree.clone_from(&actor.work_tree);
    task.branch.clone_from(&actor.branch);
    task.client = actor.session.is_some().then(|| actor.client.clone());
}

/// The session that holds the task, unless it is the actor's own. No one holds a task that is Done.
fn other_holder<'a>(task: &'a Task, actor: &Actor) -> Option<&'a str> {
    if task.status == Status::Done || task.session == actor.session {
        return None;
    }
    task.session.as_deref()
}

/// Refuses to start a task while another session that has not ended holds it.
fn check_not_held(
    task: &Task,
    holder: Option<SessionState>,
    actor: &Actor,
    now: Timestamp,
) -> Result<()> {
    let Some(session) = other_holder(task, actor) else {
        return Ok(());
    };
    // Nobody can know whether that session has ended, except its user.
    if actor.unreported && task.owner == actor.user {
        return Ok(());
    }

    let activity = match holder {
        Some(holder) if holder.state == AgentState::Ended => return Ok(()),
        Some(holder) if clock::is_silent(holder.state, holder.heard_at, now) => {
            format!("silent for {}", text::age(holder.heard_at, now))
        }
        Some(holder) => format!(
            "{} for {}",
            holder.state.name(),
            text::age(holder.since, now)
        ),
        None => format!("no state reported in {}", text::age(task.status_since, now)),
    };

    let Task { number, owner, .. } = task;
    let client = task.client.as_ref().map_or("agent", AgentName::title);
    let message =
        format!("task {number} is held by {owner}'s {client} session {session} ({activity})");
    let hint = format!(
        "pick another task, or if the user agrees: `workban task start {number} --take-over{}`",
        actor.client.flag()
    );
    Err(Error::refused(message).hint(hint))
}

pub fn history_entry(kind: &str, text: String, actor: &Actor, at: Timestamp) -> Event {
    Event {
        at,
        user: actor.user.clone(),
        session: actor.session.clone(),
        kind: kind.to_owned(),
        text,
    }
}
