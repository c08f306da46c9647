//! `workban uninstall`

use dialoguer::Confirm;

use super::target::Target;
use super::ui::{self, BOLD, paint};
use super::{Exit, pack, reconciling};
use crate::base::config::{self, Source};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::reconcile::plan::Status;
use crate::reconcile::{self, Mode, Report, ScopeKind, messages};
use crate::session::membership;
use crate::wanted::{Pending, Wanted};

#[derive(clap::Args)]
pub struct Args {
    /// Do not ask for confirmation
    #[arg(short, long)]
    yes: bool,
    /// Take out only this part [default: all of them, the config and the lock]
    #[arg(long = "part", value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = reconciling::part_name())]
    parts: Vec<String>,
    /// Take the parts out of your home instead of the repo
    #[arg(long)]
    global: bool,
    /// Undo `init --private`, also where a committed config has since taken over
    #[arg(long, conflicts_with_all = ["global", "parts"])]
    private: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let repo = config::find_repo(&env.cwd, env);
    let is_confirmed_without_config = args.yes && repo.is_none();
    let repo = repo.or_else(|| Repo::containing(&env.cwd).ok());

    let Wanted { scope, packs, .. } = match find_scope(args, env) {
        Ok(wanted) => wanted,
        // On a branch without the config, its sessions are all that is left of workban.
        Err(_) if is_confirmed_without_config && release_sessions(args, repo.as_ref())? > 0 => {
            ui::say("The sessions that started with workban in this clone now go on without it");
            return Ok(Exit::Fine);
        }
        Err(error) => return Err(error),
    };
    let subject = if args.parts.is_empty() {
        paint(BOLD, "workban")
    } else {
        paint(BOLD, args.parts.join(", "))
    };

    let packs: Vec<String> = packs.into_iter().map(|placed| placed.name).collect();
    let edit_config = |text: Option<&str>| pack::table::remove(text, &packs);
    let preview = reconcile::uninstall(&scope, &args.parts, &edit_config, Mode::DryRun)?;
    let mut sparse = preview.plan.with_status(Status::Sparse);
    sparse.retain(|planned| args.parts.contains(&planned.part.name));
    if !sparse.is_empty() {
        ui::warning_with_hints(&messages::sparse(&sparse));
    }

    if preview.changes.is_empty() {
        let place = match scope.kind {
            ScopeKind::User => "your home",
            ScopeKind::Private | ScopeKind::Repo => "this repo",
        };
        ui::say(format_args!(
            "Nothing to remove: {place} does not have {subject}"
        ));
        return Ok(Exit::Fine);
    }
    if !args.yes && !confirm(&preview, &subject)? {
        return Ok(Exit::Negative);
    }

    let mut report =
        reconcile::uninstall(&scope, &args.parts, &edit_config, reconciling::mode(false))?;
    release_sessions(args, repo.as_ref())?;
    let drops_edits = report
        .changes
        .files
        .iter()
        .any(|change| change.needs_backup);
    let plain_copies = report.backups.take_if(|_| !drops_edits);
    reconciling::print_changes(&report, &format!("Removed {subject}"), false);
    for restored in &report.changes.restored {
        let path = paint(BOLD, &restored.path);
        ui::say(format_args!(
            "Put back your own {path}, which an earlier workban had moved to the backups"
        ));
    }
    if let Some(folder) = plain_copies {
        let folder = paint(BOLD, scope.display(&folder));
        ui::say(format_args!("Saved a copy of these files in {folder}"));
    }
    if args.parts.is_empty() {
        print_what_stays(&report, env);
    } else if !packs.is_empty() {
        let sync = scope.command("sync");
        ui::hint(format_args!(
            "`{sync}` takes the packs away from an agent that has no part left"
        ));
    }
    Ok(Exit::Fine)
}

/// Ends the guard for sessions that would go on with the config that they last saw, and counts them.
fn release_sessions(args: &Args, repo: Option<&Repo>) -> Result<usize> {
    match repo {
        Some(repo) if !args.global && args.parts.is_empty() => membership::forget_all(repo),
        _ => Ok(0),
    }
}

fn find_scope(args: &Args, env: &Env) -> Result<Wanted> {
    if args.private {
        return Ok(Wanted::in_private(&config::require_repo(env)?));
    }

    // A run that was interrupted can leave a lock without its config.
    if !args.global
        && let Ok(repo) = Repo::containing(&env.cwd)
        && !config::is_set_up(&repo)
    {
        let in_repo = Wanted::in_repo(&repo, None, &Pending::default(), env);
        for wanted in [in_repo, Wanted::in_private(&repo)] {
            if wanted.scope.has_lock() {
                return Ok(wanted);
            }
        }
    }

    let mut target = Target::find(args.global, env)?;
    if args.parts.is_empty() && !target.packs().is_empty() {
        let pending = Pending {
            leaving: target.packs().keys().cloned().collect(),
            ..Pending::default()
        };
        target.expect(&pending, env)?;
    }
    Ok(target.wanted)
}

fn confirm(preview: &Report, subject: &str) -> Result<bool> {
    if !ui::can_prompt() {
        let error = Error::invalid("there is no terminal to confirm on");
        return Err(error.hint("run it again with `--yes`"));
    }

    reconciling::print_changes(preview, &format!("This removes {subject}"), false);
    ui::ask(|theme| {
        Confirm::with_theme(theme)
            .with_prompt("Go on?")
            .default(false)
            .interact()
    })
}

fn print_what_stays(report: &Report, env: &Env) {
    for planned in report.plan.active() {
        let reason = match planned.status {
            Status::Kept => "`keep` named it",
            Status::Sparse => "a sparse checkout leaves it out",
            _ => continue,
        };
        let part = planned.part;
        ui::say(format_args!(
            "Left {} in {}, since {reason}",
            part.name, part.path
        ));
    }
    reconciling::warn_all(messages::unknown_locked_parts(&report.plan));

    let scope = report.plan.scope;
    let state_dir = scope.display(scope.state_dir.root());
    if scope.kind == ScopeKind::User {
        ui::say(format_args!("The backups stay in {state_dir}"));
        return;
    }
    ui::say(format_args!(
        "The board and the backups stay in {state_dir}"
    ));

    if let Ok(repo) = Repo::containing(&env.cwd)
        && Source::of(&repo) == Some(Source::Private)
    {
        ui::hint("this clone also has a private set-up; `workban uninstall --private` removes it");
    }
}
