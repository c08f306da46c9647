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
use self::args::{Command, Fields, ListArgs};
use self::view::{Action, Format};
use super::project::Project;
use super::{Exit, ui};
use crate::agent::Agent;
use crate::base::config::Module;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::text;
use crate::board::model::{Actor, Change, Edit, HandOver, NewTask, Status, Task, TaskFilter};
use crate::board::names::{self, Finder, TaskName};
use crate::board::{Board, all_pages, first_items};
use crate::session::cache::GuardCache;
use crate::session::commits::Journal;
use crate::session::{evidence, subagents};
use crate::tracker;

pub fn run(args: Args, env: &Env) -> Result<Exit> {
    let (agent, session) = caller(&args, env);
    let project = Project::find_for(session, env)?;
    if matches!(args.command, Command::List(_) | Command::Show(_)) {
        project.has_or_warns(Module::Tasks, "tasks can only be read");
    } else {
        project.require(Module::Tasks)?;
    }

    // The shell of a subagent may have the subagent's own id.
    let parent = session.and_then(|id| subagents::session_of(&project.repo.state_dir(), id));
    let session = parent.as_deref().or(session);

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
        Command::Show(task) => tasks.show(&task.name)?,
        Command::Create {
            title,
            fields,
            start,
        } => tasks.create(&title, fields, start)?,
        Command::Claim { name } => tasks.claim(name.as_ref())?,
        Command::Edit {
            task,
            title,
            fields,
            not_after,
        } => tasks.edit(&task.name, title.as_deref(), fields, &not_after)?,
        Command::Comment { task, text } => {
            let text = input::comment(text)?;
            tasks.change(&task.name, &Change::Comment { text })?;
        }
        Command::Archive { task, undo } => tasks.change(&task.name, &Change::Archive { undo })?,
        Command::Reassign { from, to } => tasks.hand_over(&HandOver { from, to })?,
        Command::Import { update } => tasks.import(update)?,
        Command::Start { task, take_over } => {
            tasks.change(&task.name, &Change::Start { take_over })?;
        }
        Command::Move { task, status } => tasks.change(&task.name, &Change::Move { status })?,
        Command::Done(task) => {
            let status = Status::Done;
            tasks.change(&task.name, &Change::Move { status })?;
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
            ..TaskFilter::default()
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

    fn import(&self, update: bool) -> Result<()> {
        let backlog = input::tracker_file()
            .and_then(|text| tracker::read(&text))
            .map_err(|error| error.hint("nothing was imported"))?;
        let mut result = self
            .board
            .add_tracked(&backlog.tasks, update, &self.actor)?;
        result.warnings.splice(..0, backlog.warnings);

        view::print_import(&result, self.format);
        result.warnings.iter().for_each(ui::warning);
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

    fn show(&self, name: &TaskName) -> Result<()> {
        let mut task = names::task(&*self.board, name)?;
        self.drop_stale_state(&mut task);
        let history = all_pages(|after| self.board.history(task.number, after))?;

        view::print_details(&task, &history, self.format);
        Ok(())
    }

    fn create(&self, title: &str, mut fields: Fields, start: bool) -> Result<()> {
        fields.description = input::description(fields.description)?;
        let action = if start {
            Action::Started
        } else {
            Action::Created
        };

        self.write(action, |finder| {
            let new = NewTask {
                title: title.to_owned(),
                description: fields.description.clone().unwrap_or_default(),
                start,
                priority: fields.priority.unwrap_or_default(),
                after: finder.numbers(&fields.after)?,
                assignee: fields.assign.clone(),
                reference: fields.reference.clone(),
            };
            self.board.create(&new, &self.actor)
        })?;
        warnings::of_fields(&*self.board, &fields, &self.actor);
        Ok(())
    }

    fn edit(
        &self,
        name: &TaskName,
        title: Option<&str>,
        mut fields: Fields,
        not_after: &[TaskName],
    ) -> Result<()> {
        fields.description = input::description(fields.description)?;

        self.write(Action::Edited, |finder| {
            let number = finder.number(name)?;
            let edit = Edit {
                title: title.map(str::to_owned),
                description: fields.description.clone(),
                priority: fields.priority,
                after: finder.numbers(&fields.after)?,
                not_after: finder.numbers(not_after)?,
                assignee: fields.assign.clone(),
                reference: fields.reference.clone(),
            };
            self.board.change(number, &Change::Edit(edit), &self.actor)
        })?;
        warnings::of_fields(&*self.board, &fields, &self.actor);
        Ok(())
    }

    fn claim(&self, name: Option<&TaskName>) -> Result<()> {
        self.write(Action::Started, |finder| {
            let number = name.map(|name| finder.number(name)).transpose()?;
            self.board.claim(number, &self.actor)
        })
    }

    fn change(&self, name: &TaskName, change: &Change) -> Result<()> {
        let action = match change {
            Change::Edit(_) => Action::Edited,
            Change::Archive { undo: false } => Action::Archived,
            Change::Archive { undo: true } => Action::Restored,
            Change::Comment { .. } => Action::Commented,
            Change::Start { .. } => Action::Started,
            Change::Move { .. } | Change::Revert { .. } => Action::Moved,
        };
        self.write(action, |finder| {
            self.board.change(finder.number(name)?, change, &self.actor)
        })
    }

    /// Runs a write, makes the guard ask the board again, and prints the result.
    fn write(&self, action: Action, call: impl Fn(&Finder) -> Result<Task>) -> Result<()> {
        let result = names::with_finder(&*self.board, call);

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

/// A task that is started by its number need not be ready, but whoever starts it should know.
fn warn_if_waiting(task: &Task) {
    if !task.waits_for.is_empty() {
        let awaited = text::numbers(&task.waits_for);
        ui::warning(format_args!("it waits for {awaited}, which is not Done"));
    }
}
