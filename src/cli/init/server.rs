//! What `init` asks of a team's server.

use super::questions;
use crate::base::config::Origin;
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::board::model::{Actor, TaskFilter};
use crate::board::remote::RemoteBoard;
use crate::board::remote::logins::ServerFiles;
use crate::board::{self, Board};
use crate::cli::project::BOARD_TIMEOUT;
use crate::cli::ui;

pub fn warn_of_local_tasks(repo: &Repo) {
    if has_tasks(&board::local(repo, BOARD_TIMEOUT)).unwrap_or(false) {
        ui::warning(
            "the tasks of the local board stay here; \
             `workban export --local | workban import` copies them",
        );
    }
}

/// Fails if the project has tasks on the server, unless the user takes the name knowingly.
///
/// The default name is that of the repo's folder, which an unrelated repo may have too. A server that
/// cannot be asked stops nothing, since scripts set repos up before anyone has logged in.
pub fn check_name_is_free(server: &Origin, project: &str, may_ask: bool, env: &Env) -> Result<()> {
    match open(server, project, env).and_then(|board| has_tasks(&board)) {
        Ok(true) => {}
        Ok(false) => return Ok(()),
        Err(_) => {
            let message =
                format!("cannot ask {server} whether another repo has the project {project}");
            ui::warning_with_hints(&Error::new(message).hint(
                "before you commit, see that `workban task list` shows no other repo's tasks",
            ));
            return Ok(());
        }
    }

    let refusal = Error::new(format!(
        "the project {project} already exists at {server} with tasks, which may be another repo's"
    ));
    if may_ask {
        ui::warning(&refusal);
        if questions::wants_name_anyway(project)? {
            return Ok(());
        }
    }
    Err(refusal.hint(format!(
        "nothing was written; add `--project NAME` with a name that no other repo has, \
         or with {project} to share that board"
    )))
}

/// Creates the project on the server, or says that it is in use there. A dry run creates nothing.
pub fn join(server: &Origin, project: &str, is_dry_run: bool, env: &Env) {
    // The first write creates the project too, so nothing is missing if this fails.
    if let Err(error) = try_to_join(server, project, is_dry_run, env) {
        ui::warning_with_hints(&error);
    }
}

fn try_to_join(server: &Origin, project: &str, is_dry_run: bool, env: &Env) -> Result<()> {
    let board = open(server, project, env)?;
    if has_tasks(&board)? {
        let message = format!(
            "the project {project} already exists at {server} with tasks, \
             and this repo shares that board"
        );
        let hint = "if they are another repo's, choose another name: `workban init --project NAME`";
        ui::warning_with_hints(&Error::new(message).hint(hint));
    } else if !is_dry_run {
        board.create_project()?;
    }
    Ok(())
}

fn open(server: &Origin, project: &str, env: &Env) -> Result<RemoteBoard> {
    RemoteBoard::open(ServerFiles::of(env, server)?, project, BOARD_TIMEOUT)
}

fn has_tasks(board: &dyn Board) -> Result<bool> {
    for archived in [false, true] {
        let filter = TaskFilter {
            archived,
            ..TaskFilter::default()
        };
        if !board.list(&filter, &Actor::default())?.items.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
