//! `workban pack update`

use super::{Flags, list, receive, table};
use crate::base::config::packs::{GitSource, PackConfig};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::cli::target::Target;
use crate::cli::ui::{self, GREEN, RED, YELLOW};
use crate::cli::{Exit, fleet, reconciling};
use crate::pack::source::{self, Fetched, Revision};
use crate::reconcile::Report;
use crate::wanted::{self, Pending};

#[derive(clap::Args)]
pub struct Args {
    /// The pack [default: all that are from git]
    name: Option<String>,
    /// Only say whether there is an update, and exit 1 if so
    #[arg(long)]
    check: bool,
    /// Update in every workban repo at or below this directory
    #[arg(long, conflicts_with = "global")]
    recursive: bool,
    /// Take Markdown with characters that people cannot see, or that reorder what they see
    #[arg(long, requires = "name")]
    allow_hidden_text: bool,
    #[command(flatten)]
    flags: Flags,
}

/// A pack that is not at the newest revision that its config allows.
struct Update {
    name: String,
    source: GitSource,
    from: Option<Revision>,
    to: Revision,
}

/// What the sources have answered, since many repos of a fleet ask the same.
#[derive(Default)]
struct Answers {
    newest: Vec<(GitSource, Result<Revision>)>,
    fetched: Vec<(GitSource, Result<Fetched>)>,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    if args.recursive {
        return Ok(run_recursively(args, env));
    }

    let mut target = super::find_target(args.flags.global, env)?;
    if let Some(name) = &args.name {
        super::require_pack(&target, name)?;
        if target.packs()[name].git.is_none() {
            let error = Error::invalid(format!("{name} is not from git, so it has no updates"));
            let sync = target.scope().command("sync");
            return Err(error.hint(format!("edit it in its folder, then run `{sync}`")));
        }
    }

    let mut answers = Answers::default();
    let mut updates = find_updates(&target, args, &mut answers, env)?;
    if updates.is_empty() {
        ui::say("No pack has an update");
        return Ok(Exit::Fine);
    }
    if args.check {
        ui::say(format_args!("There is an update of {}", describe(&updates)));
        let name = args.name.as_ref().map(|it| format!(" {it}"));
        let update = format!("pack update{}", name.unwrap_or_default());
        ui::hint(format_args!("run `{}`", target.scope().command(&update)));
        return Ok(Exit::Negative);
    }

    let (report, warnings) = update(&mut target, &mut updates, args, &mut answers, env)?;
    let verb = if args.flags.dry_run {
        "Would update"
    } else {
        "Updated"
    };
    super::print(
        &report,
        &format!("{verb} {}", describe(&updates)),
        args.flags,
        env,
    );
    reconciling::warn_all(warnings);
    for update in &updates {
        list::warn_of_what_is_not_carried(&target, &update.name);
    }
    Ok(Exit::Fine)
}

fn find_updates(
    target: &Target,
    args: &Args,
    answers: &mut Answers,
    env: &Env,
) -> Result<Vec<Update>> {
    let mut updates = Vec::new();
    for (name, config) in target.packs() {
        let is_meant = args.name.as_ref().is_none_or(|it| it == name);
        let Some(source) = config.git.as_ref().filter(|_| is_meant) else {
            continue;
        };

        // The agents would get what the copy does not have, and its hooks would stop.
        let copy = wanted::name_of_copy(name);
        if target.scope().keep.contains(&copy) {
            ui::warning(format_args!(
                "{name} is not updated, since `keep` names {copy}"
            ));
            continue;
        }

        let from = target.wanted.revision_of(name);
        let to = remembered(&mut answers.newest, source, || source::newest(source, env))?;
        if from.as_ref() != Some(&to) {
            let (name, source) = (name.clone(), source.clone());
            updates.push(Update {
                name,
                source,
                from,
                to,
            });
        }
    }
    Ok(updates)
}

/// Returns the report, and what people should know of the new versions.
fn update<'t>(
    target: &'t mut Target,
    updates: &mut [Update],
    args: &Args,
    answers: &mut Answers,
    env: &Env,
) -> Result<(Report<'t>, Vec<String>)> {
    let mut pending = Pending::default();
    let mut warnings = Vec::new();
    let mut new_configs: Vec<(&str, PackConfig)> = Vec::new();

    for Update {
        name, source, to, ..
    } in updates
    {
        let fetch = || receive::fetch(source, None, env);
        let fetched = remembered(&mut answers.fetched, source, fetch)?;

        to.clone_from(&fetched.revision);
        if fetched.source.url != source.url {
            let url = text::one_line(&fetched.source.url, 200);
            warnings.push(format!(
                "{name} comes from {url} now, as its marketplace says"
            ));
        }

        let old = &target.packs()[&*name];
        let config = PackConfig {
            git: Some(fetched.source.clone()),
            selection: old.selection.clone(),
            allows_hidden_text: old.allows_hidden_text || args.allow_hidden_text,
        };
        let received = receive::from_git(name, &config, fetched)?;
        warnings.extend(received.warnings);
        pending.arrivals.insert(name.clone(), received.arrival);
        if config != *old {
            target.packs_mut().insert(name.clone(), config.clone());
            new_configs.push((name, config));
        }
    }
    target.expect(&pending, env)?;

    let edit = |text: Option<&str>| {
        let mut configs = new_configs.iter();
        configs.try_fold(text.map(str::to_owned), |text, (name, config)| {
            table::set(text.as_deref(), name, config).map(Some)
        })
    };
    let names: Vec<String> = pending.arrivals.into_keys().collect();
    let report = super::change(target, &names, "pack update", &edit, args.flags, env)?;
    Ok((report, warnings))
}

fn remembered<T: Clone>(
    answers: &mut Vec<(GitSource, T)>,
    source: &GitSource,
    ask: impl FnOnce() -> T,
) -> T {
    if let Some((_, answer)) = answers.iter().find(|(known, _)| known == source) {
        return answer.clone();
    }
    let answer = ask();
    answers.push((source.clone(), answer.clone()));
    answer
}

fn describe(updates: &[Update]) -> String {
    let mut moves = Vec::new();
    for Update { name, from, to, .. } in updates {
        // A tag that has been moved is told from itself by its commit.
        let is_same_tag = from.as_ref().is_some_and(|from| from.tag == to.tag);
        let version = |revision| list::version(revision, !is_same_tag);
        let from = from.as_ref().map(|it| format!(" from {}", version(it)));
        moves.push(format!(
            "{name}{} to {}",
            from.unwrap_or_default(),
            version(to)
        ));
    }
    moves.join(", ")
}

fn run_recursively(args: &Args, env: &Env) -> Exit {
    let mut answers = Answers::default();
    let mut exits = Vec::new();
    for member in fleet::members(env) {
        let path = &member.path;
        let done = member.target.and_then(|mut target| {
            let mut updates = find_updates(&target, args, &mut answers, env)?;
            let mut details = vec![describe(&updates)];
            let (style, verdict, exit) = if updates.is_empty() {
                (GREEN, "ok", Exit::Fine)
            } else if args.check {
                (RED, "outdated", Exit::Negative)
            } else {
                let (report, warnings) =
                    update(&mut target, &mut updates, args, &mut answers, env)?;
                details.extend(reconciling::consequences(&report));
                details.extend(report.held_back.iter().map(|it| it.message.in_one_line()));
                details.extend(warnings);
                details.extend(
                    updates
                        .iter()
                        .filter_map(|it| list::what_is_not_carried(&target, &it.name)),
                );
                let verdict = if args.flags.dry_run {
                    "outdated"
                } else {
                    "updated"
                };
                (YELLOW, verdict, Exit::Fine)
            };
            fleet::print_line(env, path, style, verdict, &details.join("; "));
            Ok(exit)
        });
        exits.push(done.unwrap_or_else(|error| {
            fleet::print_error(env, path, &error);
            Exit::of_error(&error)
        }));
    }
    fleet::worst(env, &exits)
}
