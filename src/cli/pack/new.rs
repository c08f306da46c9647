//! `workban pack new`

use std::collections::HashSet;

use glob::Pattern;

use super::Flags;
use crate::agent::Agent;
use crate::base::config::packs::{PackConfig, pack_name};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::cli::Exit;
use crate::cli::target::Target;
use crate::pack::{self, Collected, File};
use crate::reconcile::part::split_name;
use crate::reconcile::plan::Plan;
use crate::wanted::Arrival;

/// git keeps no empty folder, and this says what goes where.
const README: &str = include_str!("../../../embedded/new-pack.md");

#[derive(clap::Args)]
pub struct Args {
    /// The pack's name, which is also its folder's
    #[arg(value_parser = pack_name)]
    name: String,
    #[arg(long, value_name = "AGENT", ignore_case = true, hide_possible_values = true, help = from_help())]
    from: Option<Agent>,
    #[command(flatten)]
    flags: Flags,
}

/// Only the default agent's files are in a pack's form.
fn from_help() -> String {
    let (name, title) = (Agent::default().name(), Agent::default().title());
    format!(
        "With `{name}`, fill it with what {title} has here, so that the other agents get that too"
    )
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let mut target = super::find_target(args.flags.global, env)?;
    super::require_free_name(&target, &args.name, &PackConfig::default())?;

    let folder = target.scope().locate(&target.wanted.folder_of(&args.name));
    let mut collected = match args.from {
        Some(agent) => collect(agent, &target, env)?,
        None => Collected::default(),
    };
    leave_out_blocked(&mut collected, &args.name, &mut target, env)?;
    if collected.files.is_empty() {
        collected.files.extend([readme()]);
    }

    // A folder that people have filled already becomes the pack as it is.
    let mut arrival = None;
    if args.from.is_some() || !folder.exists() {
        super::require_free_folder(&target, &args.name, &collected.files)?;
        let (files, revision) = (collected.files, None);
        arrival = Some(Arrival { files, revision });
    }

    let pack = (args.name.as_str(), &PackConfig::default());
    super::install(target, pack, arrival, ("pack new", args.flags), env)?;
    super::warn_of_left_out(collected.left_out);
    Ok(Exit::Fine)
}

fn collect(agent: Agent, target: &Target, env: &Env) -> Result<Collected> {
    let scope = target.scope();
    let pieces = scope.parts.iter().flat_map(|part| &part.pieces);
    let managed: HashSet<(&str, &str)> = pieces.map(|it| (it.path.as_str(), it.slot())).collect();
    let is_managed = |path: &str, slot: &str| managed.contains(&(path, slot));

    let collected = agent
        .adapter()
        .collect(&scope.root, scope.kind, env, &is_managed);
    collected.unwrap_or_else(|| {
        let message = format!("{}'s files are not in a pack's form", agent.title());
        Err(Error::invalid(message).hint(format!("use `--from {}`", Agent::default().name())))
    })
}

/// Drops each item that the pack would write otherwise than the user has it, such as a rule with `globs`.
fn leave_out_blocked(
    collected: &mut Collected,
    name: &str,
    target: &mut Target,
    env: &Env,
) -> Result<()> {
    if collected.files.is_empty() {
        return Ok(());
    }
    let (mut config, files) = (PackConfig::default(), collected.files.clone());
    let arrival = Arrival {
        files,
        revision: None,
    };
    super::expect_pack(target, (name, &config), Some(arrival), env)?;

    for planned in &Plan::read(target.scope())?.parts {
        if let Some(blocker) = &planned.blocker
            && let Some((pack, item)) = split_name(&planned.part.name)
            && pack == name
            && item.contains('/')
        {
            let reason = format!("it could not be written without changing {}", blocker.path);
            collected.left_out.push((item.to_owned(), reason));
            config
                .selection
                .skip
                .extend(Pattern::new(&Pattern::escape(item)));
        }
    }
    if !config.selection.skip.is_empty() {
        collected.files = pack::copy(collected.files.clone(), &config)?;
    }
    Ok(())
}

fn readme() -> (String, File) {
    let file = File {
        content: README.into(),
        is_executable: false,
    };
    ("README.md".to_owned(), file)
}
