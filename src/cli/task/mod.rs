//! `workban task` reads and changes the board's tasks.
//!
//! Agents are allowed to run this command outside their sandbox and without asking. It must
//! therefore never run a program, and never take a path to read or write.

mod args;
mod input;
mod view;
mod warnings;

use jiff::Timestamp;

pub use self::args::Args;
use self::args::{Command, ListArgs};
use self::view::{Action, Format};
use super::project::Project;
use super::{Exit, ui};
use crate::agent::Agent;
use crate::base::config::Module;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::text;
use crate::board::model::{Actor, Change, Edit, HandOver, NewTask, Status, Task, TaskFilter};
use crate::board::{Board, all_pages, first_items};
use crate::session::cache::GuardCache;
use crate::session::commits::Journal;
use crate::session::evidence;
use crate::tracker;

pub fn run(args: Args, env: &Env) -> Result<Exit> {
    let (agent, session) = caller(&args, env);
    let project = Project::find_for(session, env)?;
    if matches!(args.command, Command::List(_) | Command::Show(_)) {
        project.has_or_warns(Module::Tasks, "tasks can only be read");
    } else {
        project.require(Module::Tasks)?;
    }

    let tasks = TaskCommands {
        board: project.board(env)?,
        actor: Actor::in_repo(&project.repo, env, agent, session).under(&project.config),
        format: if args.json {
            Format::Json
        } else {
            Format::Text
        },
        project,
        env,
    };

    match args.command {
        Command::List(list) => tasks.list(list)?,
        Command::Show(task) => tasks.show(task.number)?,
        Command::Create {
            title,
            fields,
            start,
        } => tasks.create(&NewTask {
            title,
            description: input::description(fields.description)?.unwrap_or_default(),
            start,
            priority: fields.priority.unwrap_or_default(),
            after: fields.after,
            assignee: fields.assign,
            reference: fields.reference,
        })?,
        Command::Claim { number } => tasks.claim(number)?,
        Command::Edit {
            task,
            title,
            fields,
            not_after,
        } => {
            let edit = Edit {
                title,
                description: input::description(fields.description)?,
                priority: fields.priority,
                after: fields.after,
                not_after,
                assignee: fields.assign,
                reference: fields.reference,
            };
            tasks.change(task.number, &Change::Edit(edit))?;
        }
        Command::Comment { task, text } => {
            let text = input::comment(text)?;
            tasks.change(task.number, &Change::Comment { text })?;
        }
        Command::Archive { task, undo } => tasks.change(task.number, &Change::Archive { undo })?,
        Command::Reassign { from, to } => tasks.hand_over(&HandOver { from, to })?,
        Command::Import => tasks.import()?,
        Command::Start { task, take_over } => {
            tasks.change(task.number, &Change::Start { take_over })?;
        }
        Command::Move { task, status } => tasks.change(task.number, &Change::Move { status })?,
        Command::Done(task) => {
            let status = Status::Done;
            tasks.change(task.number, &Change::Move { status })?;
        }
    }
    Ok(Exit::Fine)
}

/// Works out who runs the command.
///
/// The session is the one in `--session`, or else that of the client which started this process.
/// With neither, the actor is a person.
fn caller<'a>(args: &'a Args, env: &'a Env) -> (Agent, Option<&'a str>) {
    match (&args.session, args.agent.calling_session(env)) {
        (Some(session), _) => (args.agent, Some(session)),
        (None, Some((agent, session))) => (agent, Some(session)),
        (None, None) => (args.agent, None),
    }
}

/// The subcommands, with what all of them need.
struct TaskCommands<'a> {
    board: Box<dyn Board>,
    actor: Actor,
    format: Format,
    project: Project,
    env: &'a Env,
}

impl TaskCommands<'_> {
    fn list(&self, args: ListArgs) -> Result<()> {
        let mut filter = TaskFilter {
            status: args.status,
            mine: args.mine,
            person: args.person,
            open: args.open,
            archived: args.archived,
            search: args.search,
            after: 0,
        };

        // The one task too many shows that there are more.
        let limit = args.limit.unwrap_or(usize::MAX);
        let mut tasks = first_items(limit.saturating_add(1), |after| {
            filter.after = after;
            self.board.list(&filter, &self.actor)
        })?;
        let has_more = tasks.len() > limit;
        tasks.truncate(limit);
        tasks
            .iter_mut()
            .for_each(|task| self.drop_stale_state(task));

        view::print_list(tasks, self.format);
        if has_more && self.format == Format::Text {
            ui::hint("there are more; raise `--limit`, or narrow the list with `--search`");
        }
        Ok(())
    }

    fn import(&self) -> Result<()> {
        let backlog = input::tracker_file()
            .and_then(|text| tracker::read(&text))
            .map_err(|error| error.hint("nothing was imported"))?;
        let result = self.board.add_tracked(&backlog.tasks, &self.actor)?;

        view::print_import(&result, self.format);
        backlog.warnings.iter().for_each(ui::warning);
        Ok(())
    }

    fn hand_over(&self, request: &HandOver) -> Result<()> {
        let result = self.board.hand_over(request, &self.actor)?;
        view::print_hand_over(request, &result, self.format);

        if !result.reassigned.is_empty() {
            warnings::of_unknown_user(&*self.board, &request.to, &self.actor);
        }
        Ok(())
    }

    fn show(&self, number: i64) -> Result<()> {
        let mut task = self.board.task(number)?;
        self.drop_stale_state(&mut task);
        let history = all_pages(|after| self.board.history(number, after))?;

        view::print_details(&task, &history, self.format);
        Ok(())
    }

    fn create(&self, new: &NewTask) -> Result<()> {
        let action = if new.start {
            Action::Started
        } else {
            Action::Created
        };
        let result = self.board.create(new, &self.actor);
        self.finish_write(action, result)?;
        self.warn_of_values(&new.as_edit());
        Ok(())
    }

    fn claim(&self, number: Option<i64>) -> Result<()> {
        let result = self.board.claim(number, &self.actor);
        self.finish_write(Action::Started, result)
    }

    fn change(&self, number: i64, change: &Change) -> Result<()> {
        let action = match change {
            Change::Edit(_) => Action::Edited,
            Change::Archive { undo: false } => Action::Archived,
            Change::Archive { undo: true } => Action::Restored,
            Change::Comment { .. } => Action::Commented,
            Change::Start { .. } => Action::Started,
            Change::Move { .. } | Change::Revert { .. } => Action::Moved,
        };
        let result = self.board.change(number, change, &self.actor);
        self.finish_write(action, result)?;
        if let Change::Edit(edit) = change {
            self.warn_of_values(edit);
        }
        Ok(())
    }

    fn warn_of_values(&self, edit: &Edit) {
        if let Some(assignee) = edit.assignee.as_deref().and_then(unless_blank) {
            warnings::of_unknown_user(&*self.board, assignee, &self.actor);
        }
    }

    /// Does what follows every write: makes the guard ask the board again, and prints the result.
    fn finish_write(&self, action: Action, result: Result<Task>) -> Result<()> {
        // This comes before the error is returned, since a request that timed out may have taken
        // effect all the same.
        self.clear_guard_cache();

        let mut task = result?;
        self.drop_stale_state(&mut task);
        view::print_confirmation(action, &task, self.format);

        if action == Action::Started {
            warn_if_waiting(&task);
            if self.project.config.modules.has(Module::Guard) {
                self.warn_if_unguarded();
            }
            if self.project.config.modules.has(Module::Reporting) {
                self.note_work_tree();
            }
        }
        Ok(())
    }

    fn drop_stale_state(&self, task: &mut Task) {
        if self.actor.unreported {
            task.forget_state();
        }
    }

    /// Has this work tree's commits reported, even if no hook of the session ever stands in it.
    fn note_work_tree(&self) {
        let repo = &self.project.repo;
        if let Some(session) = &self.actor.session
            && let Err(error) = Journal::of(&repo.state_dir(), session).note_task(&repo.root)
        {
            log::debug!("the task's work tree is not noted: {}", error.in_one_line());
        }
    }

    fn warn_if_unguarded(&self) {
        let Some(session) = &self.actor.session else {
            ui::warning(
                "no agent session is bound to it, so it opens no guard; \
                 `--session ID` starts it for one",
            );
            return;
        };

        let Project { repo, config } = &self.project;
        if evidence::no_hook_has_run(repo, config, session, Timestamp::now()) {
            ui::warning(
                "no hook has run for this session in this repo, so it may be unguarded; \
                 `workban doctor` says why",
            );
        }
    }

    fn clear_guard_cache(&self) {
        let Project { repo, config } = &self.project;
        let session = self.actor.session.as_deref().unwrap_or_default();

        if let Some(cache) = GuardCache::of(self.env, repo, config, session) {
            cache.forget();
        }
    }
}

fn unless_blank(value: &str) -> Option<&str> {
    Some(value.trim()).filter(|value| !value.is_empty())
}

/// A task that is started by its number need not be ready, but whoever starts it should know.
fn warn_if_waiting(task: &Task) {
    if !task.waits_for.is_empty() {
        let awaited = text::numbers(&task.waits_for);
        ui::warning(format_args!("it waits for {awaited}, which is not Done"));
    }
}
