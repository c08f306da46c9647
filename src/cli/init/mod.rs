//! `workban init`

mod choices;
mod questions;
mod server;
mod summary;

use self::choices::Choices;
use super::consent::Consent;
use super::target::Target;
use super::{Exit, reconciling, ui};
use crate::agent::Agent;
use crate::base::config::{self, Config, Module, Modules, Origin, Source};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::base::text;
use crate::reconcile::part::Part;
use crate::reconcile::plan::Plan;
use crate::reconcile::policy::Versions;
use crate::reconcile::{self, Scope, ScopeKind};
use crate::wanted::Wanted;

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Args {
    /// Ask no questions
    #[arg(short, long)]
    yes: bool,
    /// The agents to set up [default: Claude Code and Codex at first, then none]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    #[arg(conflicts_with = "no_agents")]
    agents: Vec<Agent>,
    /// Write only the config and the lock
    #[arg(long)]
    no_agents: bool,
    /// The modules to turn on: tasks, guard and reporting, or none [default: all at first]
    #[arg(long, value_name = "MODULES")]
    modules: Option<Modules>,
    /// Leave a part out
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    #[arg(value_parser = reconciling::part_name())]
    skip: Vec<String>,
    /// The project's name on the board [default: the repo's folder]
    #[arg(long, value_name = "NAME", value_parser = config::project_name)]
    project: Option<String>,
    /// Use a team's server instead of the local board
    #[arg(long, value_name = "URL")]
    server: Option<Origin>,
    /// Show the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Set your own clients up for all workban repos, and touch no repo
    #[arg(long, conflicts_with_all = ["no_agents", "modules", "project", "server"])]
    global: bool,
    /// Use workban in this clone for yourself, and leave the work tree as it is
    #[arg(long, conflicts_with_all = ["global", "agents", "no_agents", "skip"])]
    private: bool,
}

impl Args {
    fn is_interactive(&self) -> bool {
        !self.yes && ui::can_prompt()
    }

    fn consent(&self) -> Consent {
        Consent {
            yes: self.yes,
            dry_run: self.dry_run,
        }
    }

    fn leaves_agents_open(&self) -> bool {
        self.agents.is_empty() && !self.no_agents
    }
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let choices = Choices {
        agents: args.agents.clone(),
        skip: args.skip.clone(),
        project: args.project.clone(),
        server: args.server.clone(),
        modules: args.modules.clone(),
    };
    if args.global {
        set_up_user(choices, args, env)?;
    } else {
        set_up_project(choices, args, env)?;
    }

    if !args.dry_run && env.which("workban").is_none() {
        ui::warning("`workban` is not on PATH, so no hook runs until it is");
    }
    Ok(Exit::Fine)
}

fn set_up_user(mut choices: Choices, args: &Args, env: &Env) -> Result<()> {
    let mut target = Target::find(true, env)?;
    if choices.agents.is_empty() && awaits_first_init(target.scope())? {
        choose_parts(&mut choices, args, target.scope())?;
    }
    target.expect(&choices.pending(), env)?;

    let versions = Versions::without_server();
    let report = choices.apply(target.scope(), &versions, args.consent())?;
    summary::print(&report, &choices, &Modules::default(), args);
    Ok(())
}

/// Whether `init --global` has yet to run to its end for the clients' folders as they are now.
fn awaits_first_init(user_scope: &Scope) -> Result<bool> {
    if reconcile::has_unfinished_init(user_scope)? {
        return Ok(true);
    }

    let plan = Plan::read(user_scope)?;
    let mut has_any_part = false;
    for part in &user_scope.parts {
        if plan.entry(part).is_some() {
            has_any_part = true;
        } else if is_default(part) && part.is_hooks() && part.is_in_moved_folder() {
            // The user has switched a client to a folder that has not been set up.
            return Ok(true);
        }
    }
    Ok(!has_any_part)
}

/// Whether `part` is for an agent that is set up when none is named.
fn is_default(part: &Part) -> bool {
    let agent = part.agent().and_then(Agent::named);
    agent.is_some_and(|agent| agent.facts().is_set_up_by_default)
}

fn set_up_project(mut choices: Choices, args: &Args, env: &Env) -> Result<()> {
    let repo = Repo::containing(&env.cwd)?;
    let source = if args.private {
        Source::Private
    } else {
        Source::Committed
    };

    let existing = existing_config(&repo, source)?;
    if let Some(config) = &existing {
        check_board_stays_in_subdirectory(args, config, &repo, env)?;
        choices.project = choices.project.or(Some(config.project.clone()));
        choices.server = choices.server.or(config.server.clone());
    }
    if choices.project.is_none() {
        choices.project = Some(choose_project_name(args, &repo)?);
    }

    if args.project.is_none()
        && let (Some(origin), Some(project)) = (&args.server, &choices.project)
        && !uses_board(&repo, origin, project)
    {
        server::check_name_is_free(origin, project, args.is_interactive(), env)?;
    }

    let is_new = !source.exists(&repo);
    if is_new && choices.modules.is_none() {
        choices.modules = choose_modules(args, existing.as_ref())?;
    }
    let config = next_config(existing.filter(|_| !is_new), &choices)?;
    let scope_for = |choices: &Choices| match source {
        Source::Private => Wanted::in_private(&repo).scope,
        Source::Committed => Wanted::in_repo(&repo, Some(&config), &choices.pending(), env).scope,
    };
    let scope = scope_for(&choices);
    if !args.private && scope.is_part_of_home(env) {
        choices.agents.clear();
        ui::warning(
            "this work tree is your home or is linked into it, so a repo's parts would be your own \
             settings and none are installed; `workban init --global` sets your clients up",
        );
    } else if is_new && !args.private {
        choose_parts(&mut choices, args, &scope)?;
    }

    // The packs go to the agents that have been chosen by now.
    let scope = scope_for(&choices);
    let versions = reconciling::versions(choices.server.as_ref(), env);
    let report = choices.apply(&scope, &versions, args.consent())?;
    summary::print(&report, &choices, &config.modules, args);
    summary::print_repo_warnings(&report, &repo, env);

    if args.server.is_some() && !args.dry_run {
        server::warn_of_local_tasks(&repo);
    }
    let names_a_board = args.server.is_some() || args.project.is_some();
    if names_a_board && let (Some(origin), Some(project)) = (&choices.server, &choices.project) {
        server::join(origin, project, args.dry_run, env);
    }

    if args.dry_run {
        return Ok(());
    }
    if (is_new || args.private) && !Scope::user_has_lock(env) {
        offer_user_scope(&choices, &config.modules, args, env)?;
    }
    Ok(())
}

/// Reads the config that `init` is about to extend. A new config continues that of the other kind,
/// so that the clone keeps its board.
fn existing_config(repo: &Repo, source: Source) -> Result<Option<Config>> {
    let candidates = [source, Source::Private, Source::Committed];
    let Some(source) = candidates.into_iter().find(|source| source.exists(repo)) else {
        return Ok(None);
    };

    let config = Config::load_from(repo, source)?;
    for warning in &config.warnings {
        ui::warning(warning.describe(source.name(repo)));
    }
    Ok(Some(config))
}

/// Returns the config as it will be after `init`, as far as the parts depend on it.
fn next_config(existing: Option<Config>, choices: &Choices) -> Result<Config> {
    let Some(mut config) = existing else {
        let text = choices.config_text(None, ScopeKind::Repo);
        let config = text.and_then(|text| Config::parse(&text));
        return config.map_err(|problem| problem.in_file(config::CONFIG_FILE));
    };
    if let Some(modules) = &choices.modules {
        config.modules = modules.clone();
    }
    Ok(config)
}

/// Returns the modules of a new config, or `None` for the default, which needs no key.
fn choose_modules(args: &Args, other: Option<&Config>) -> Result<Option<Modules>> {
    let mut modules = other.map(|it| it.modules.clone()).unwrap_or_default();
    if args.is_interactive() {
        modules = questions::modules(&modules)?;
    }
    Ok((modules != Modules::default()).then_some(modules))
}

/// Fails if the flags name another board while `init` runs below the root.
///
/// Whoever does that in a package of a monorepo means that package, but would move the whole repo.
fn check_board_stays_in_subdirectory(
    args: &Args,
    config: &Config,
    repo: &Repo,
    env: &Env,
) -> Result<()> {
    if crate::base::fs::real_path(&env.cwd).is_ok_and(|cwd| cwd == repo.root) {
        return Ok(());
    }

    let current = &config.project;
    let change = match (&args.project, &args.server) {
        (Some(project), _) if project != current => {
            format!("rename the whole repo's project from {current} to {project}")
        }
        (_, Some(server)) if args.server != config.server => {
            format!("move the whole repo's project {current} to {server}")
        }
        _ => return Ok(()),
    };

    let root = repo.root.display();
    let message = format!("a subdirectory has no board of its own, so this would {change}");
    Err(Error::new(message).hint(format!(
        "nothing was written; if you mean the whole repo, run the command in {root}"
    )))
}

/// Whether one of the repo's configs names this board already, as in a teammate's clone.
fn uses_board(repo: &Repo, server: &Origin, project: &str) -> bool {
    [Source::Committed, Source::Private]
        .into_iter()
        .filter_map(|source| Config::load_from(repo, source).ok())
        .any(|config| config.server.as_ref() == Some(server) && config.project == project)
}

/// Fills in the agents and permissions that the flags left open, by asking or from the defaults.
fn choose_parts(choices: &mut Choices, args: &Args, scope: &Scope) -> Result<()> {
    if choices.agents.is_empty() && !args.no_agents {
        choices.agents = if args.is_interactive() {
            questions::agents()?
        } else {
            Agent::defaults()
        };
    }
    if args.is_interactive() {
        let declined = questions::declined_permissions(choices, scope)?;
        choices.skip.extend(declined);
    }
    Ok(())
}

fn choose_project_name(args: &Args, repo: &Repo) -> Result<String> {
    let default = default_project_name(repo);
    if args.is_interactive() {
        return questions::project_name(default);
    }
    Ok(default)
}

/// On a terminal, offers to set the user scope up too. Otherwise it names the command.
fn offer_user_scope(
    for_project: &Choices,
    modules: &Modules,
    args: &Args,
    env: &Env,
) -> Result<()> {
    if args.is_interactive() && questions::wants_user_scope()? {
        // What the user has just declined for the repo is not granted for all repos instead.
        let mut choices = Choices {
            agents: for_project.agents.clone(),
            skip: for_project.skip.clone(),
            ..Choices::default()
        };
        if args.no_agents {
            choices.agents = questions::agents()?;
        }
        return set_up_user(choices, args, env);
    }

    if args.private {
        ui::warning("no hook runs here until you have run `workban init --global`");
    } else if modules.has(Module::Guard) {
        ui::hint(
            "`workban init --global` also guards sessions that start in a subdirectory, \
             and restores this repo's hooks if another tool removes them",
        );
    } else {
        ui::hint("`workban init --global` restores this repo's hooks if another tool removes them");
    }
    Ok(())
}

fn default_project_name(repo: &Repo) -> String {
    let checkout = repo.main_work_tree().unwrap_or_else(|| repo.root.clone());
    let folder = checkout.file_name().unwrap_or_default().to_string_lossy();
    config::project_name(&text::one_line(&folder, 100)).unwrap_or_else(|_| "project".to_owned())
}
