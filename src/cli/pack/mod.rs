//! `workban pack`

mod add;
mod list;
mod new;
pub(super) mod receive;
mod remove;
mod serve;
pub(super) mod table;
mod update;

use super::consent::Consent;
use super::target::{self, Target};
use super::ui;
use super::{Exit, reconciling};
use crate::base::config::packs::PackConfig;
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::pack::{File, Files, folder};
use crate::reconcile::plan::PartPlan;
use crate::reconcile::{self, ConfigEdit, PackRequest, Report, ScopeKind, Terms};
use crate::wanted::{Arrival, Pending};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a pack from git or from a folder
    Add(add::Args),
    /// Start a pack of your own, or make one of what an agent has
    New(new::Args),
    /// Show each pack's source, version and items, and what an agent does not get
    List(list::Args),
    /// Move to the newest version that the config allows
    Update(update::Args),
    /// Take a pack out again
    Remove(remove::Args),
    /// Start one of a pack's MCP servers for a client
    #[command(hide = true)]
    Serve(serve::Args),
}

/// The flags of every command that changes a pack.
#[derive(clap::Args, Clone, Copy)]
struct Flags {
    /// Agree to what is new or changed, and ask nothing
    #[arg(short, long)]
    yes: bool,
    /// Show the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Act on your own packs, which your agents get in every repo
    #[arg(long)]
    global: bool,
}

pub fn run(command: &Command, env: &Env) -> Result<Exit> {
    match command {
        Command::Add(args) => add::run(args, env),
        Command::New(args) => new::run(args, env),
        Command::List(args) => list::run(args, env),
        Command::Update(args) => update::run(args, env),
        Command::Remove(args) => remove::run(args, env),
        Command::Serve(args) => serve::run(args, env),
    }
}

/// Returns the scope that has the packs.
fn find_target(global: bool, env: &Env) -> Result<Target> {
    let target = Target::find(global, env)?;
    let scope = target.scope();
    match scope.kind {
        ScopeKind::Private => Err(Error::invalid("a private set-up has no packs")
            .hint("add `--global` for packs of your own, or run `workban init` for the team's")),
        ScopeKind::User if !scope.has_lock() => Err(target::not_set_up(scope)),
        ScopeKind::Repo | ScopeKind::User => Ok(target),
    }
}

/// Fails unless the config has a pack of this name.
fn require_pack(target: &Target, name: &str) -> Result<()> {
    if target.packs().contains_key(name) {
        return Ok(());
    }
    let names: Vec<&str> = target.packs().keys().map(String::as_str).collect();
    let hint = match names.as_slice() {
        [] => "there are no packs here".to_owned(),
        names => format!("the packs are {}", text::listed(names)),
    };
    let name = text::one_line(name, 80);
    Err(Error::invalid(format!("there is no pack `{name}`")).hint(hint))
}

/// Fails if the config has another pack of this name. The same one may be what a killed run has left.
fn require_free_name(target: &Target, name: &str, config: &PackConfig) -> Result<()> {
    if target.packs().get(name).is_none_or(|known| known == config) {
        return Ok(());
    }
    Err(name_is_taken(name))
}

fn name_is_taken(name: &str) -> Error {
    Error::invalid(format!("there is a pack `{name}` already"))
        .hint("choose another name, or update or remove that one")
}

/// Fails if the pack's folder has something other than `files`, which a killed run may have left.
fn require_free_folder(target: &Target, name: &str, files: &Files) -> Result<()> {
    let root = target.wanted.folder_of(name);
    let folder = target.scope().locate(&root);
    let is_ours = |(name, file): (&String, &File)| {
        files.get(name).is_some_and(|it| it.content == file.content)
    };
    if !folder.exists() || folder::read(&folder, &|_| true).is_ok_and(|it| it.iter().all(is_ours)) {
        return Ok(());
    }
    if target.packs().contains_key(name) {
        return Err(name_is_taken(name));
    }
    let declare = target.scope().command(&format!("pack new {name}"));
    Err(
        Error::invalid(format!("{root} has other files already")).hint(format!(
            "choose another name, or make that folder a pack with `{declare}`"
        )),
    )
}

/// Enters a pack into the config and writes its items. Without an `arrival`, its folder stays as it is.
fn install(
    mut target: Target,
    (name, config): (&str, &PackConfig),
    arrival: Option<Arrival>,
    (command, flags): (&str, Flags),
    env: &Env,
) -> Result<()> {
    let pending = expect_pack(&mut target, (name, config), arrival, env)?;

    let edit = |text: Option<&str>| table::set(text, name, config).map(Some);
    let report = change(&target, &[name.to_owned()], command, &edit, flags, env)?;
    if report.changes.is_empty() {
        ui::say(format_args!("The pack {name} is there already"));
        return Ok(());
    }
    let verb = if flags.dry_run { "Would add" } else { "Added" };
    let headline = format!("{verb} {}", list::title(&target, name, &pending));
    print(&report, &headline, flags, env);
    list::warn_of_what_is_not_carried(&target, name);
    Ok(())
}

/// Has the target want a pack that its config does not name yet.
fn expect_pack(
    target: &mut Target,
    (name, config): (&str, &PackConfig),
    arrival: Option<Arrival>,
    env: &Env,
) -> Result<Pending> {
    target.packs_mut().insert(name.to_owned(), config.clone());
    let pending = Pending {
        arrivals: arrival
            .map(|it| (name.to_owned(), it))
            .into_iter()
            .collect(),
        ..Pending::default()
    };
    target.expect(&pending, env)?;
    Ok(pending)
}

/// Makes the parts of `packs` as the target wants them, and edits its config.
fn change<'t>(
    target: &'t Target,
    packs: &[String],
    command: &str,
    edit_config: ConfigEdit,
    flags: Flags,
    env: &Env,
) -> Result<Report<'t>> {
    let Flags { yes, dry_run, .. } = flags;
    let ask = |parts: &[&PartPlan]| Consent { yes, dry_run }.ask(parts);
    let versions = target.versions(env);
    let request = PackRequest {
        packs,
        command,
        edit_config,
    };
    let terms = Terms::new(&versions, false, &ask);
    reconcile::change_packs(target.scope(), &request, &terms, reconciling::mode(dry_run))
}

fn print(report: &Report, headline: &str, flags: Flags, env: &Env) {
    reconciling::print_changes(report, headline, flags.dry_run);
    for held in &report.held_back {
        ui::warning_with_hints(&held.message);
    }
    if let Some(repo) = report.plan.scope.work_tree() {
        reconciling::warn_of_new_files(report, repo, env);
        if !flags.dry_run {
            ui::say("Next: commit these changes");
        }
    }
}

fn warn_of_left_out(left_out: Vec<(String, String)>) {
    for (what, reason) in left_out {
        ui::warning(format_args!("{what} is not in the pack: {reason}"));
    }
}
