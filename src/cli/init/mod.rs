//! `workban init`

mod questions;
mod server;
mod summary;

use super::target::Target;
use super::{Exit, reconciling, ui};
use crate::agent::Agent;
use crate::base::config::{self, Config, Origin, Source};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::base::text;
use crate::reconcile::policy::Versions;
use crate::reconcile::{self, InitRequest, Scope};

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
    #[arg(long, conflicts_with_all = ["no_agents", "project", "server"])]
    global: bool,
    /// Use workban in this clone for yourself, and leave the work tree as it is
    #[arg(long, conflicts_with_all = ["global", "agents", "no_agents", "skip"])]
    private: bool,
}

impl Args {
    fn is_interactive(&self) -> bool {
        !self.yes && ui::can_prompt()
    }

    fn leaves_agents_open(&self) -> bool {
        self.agents.is_empty() && !self.no_agents
    }
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let request = InitRequest {
        agents: args.agents.clone(),
        skip: args.skip.clone(),
        project: args.project.clone(),
        server: args.server.clone(),
    };
    if args.global {
        set_up_user(request, args, env)?;
    } else {
        set_up_project(request, args, env)?;
    }

    if !args.dry_run && env.which("workban").is_none() {
        ui::warning("`workban` is not on PATH, so no hook runs until it is");
    }
    Ok(Exit::Fine)
}

fn set_up_user(mut request: InitRequest, args: &Args, env: &Env) -> Result<()> {
    let scope = Target::find(true, env)?.scope;
    if request.agents.is_empty() && reconcile::awaits_first_init(&scope)? {
        choose_parts(&mut request, args, &scope)?;
    }

    let versions = Versions::without_server();
    let report = reconcile::init(&scope, &request, &versions, reconciling::mode(args.dry_run))?;
    summary::print(&report, &request, args);
    Ok(())
}

fn set_up_project(mut request: InitRequest, args: &Args, env: &Env) -> Result<()> {
    let repo = Repo::containing(&env.cwd)?;
    let source = if args.private {
        Source::Private
    } else {
        Source::Committed
    };

    let existing = existing_config(&repo, source)?;
    if let Some(config) = &existing {
        check_board_stays_in_subdirectory(args, config, &repo, env)?;
        request.project = request.project.or(Some(config.project.clone()));
        request.server = request.server.or(config.server.clone());
    }
    if request.project.is_none() {
        request.project = Some(choose_project_name(args, &repo)?);
    }

    if args.project.is_none()
        && let (Some(origin), Some(project)) = (&args.server, &request.project)
        && !uses_board(&repo, origin, project)
    {
        server::check_name_is_free(origin, project, args.is_interactive(), env)?;
    }

    let scope = match (source, &existing) {
        (Source::Private, _) => Scope::private(&repo),
        (Source::Committed, Some(config)) => Scope::repo(&repo, &config.keep),
        (Source::Committed, None) => Scope::repo(&repo, &[]),
    };
    let is_new = !source.exists(&repo);
    if !args.private && scope.is_part_of_home(env) {
        request.agents.clear();
        ui::warning(
            "this work tree is your home or is linked into it, so a repo's parts would be your own \
             settings and none are installed; `workban init --global` sets your clients up",
        );
    } else if is_new && !args.private {
        choose_parts(&mut request, args, &scope)?;
    }

    let versions = reconciling::versions(request.server.as_ref(), env);
    let report = reconcile::init(&scope, &request, &versions, reconciling::mode(args.dry_run))?;
    summary::print(&report, &request, args);
    summary::print_repo_warnings(&report, &repo, env);

    if args.server.is_some() && !args.dry_run {
        server::warn_of_local_tasks(&repo);
    }
    let names_a_board = args.server.is_some() || args.project.is_some();
    if names_a_board && let (Some(origin), Some(project)) = (&request.server, &request.project) {
        server::join(origin, project, args.dry_run, env);
    }

    if args.dry_run {
        return Ok(());
    }
    if (is_new || args.private) && !Scope::user_has_lock(env) {
        offer_user_scope(&request, args, env)?;
    }
    Ok(())
}

/// Reads the config that `init` is about to extend. A new committed config continues a private one,
/// so that the clone keeps its board.
fn existing_config(repo: &Repo, source: Source) -> Result<Option<Config>> {
    let candidates = [source, Source::Private];
    let Some(source) = candidates.into_iter().find(|source| source.exists(repo)) else {
        return Ok(None);
    };

    let config = Config::load_from(repo, source)?;
    for warning in &config.warnings {
        ui::warning(warning.describe(source.name(repo)));
    }
    Ok(Some(config))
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
fn choose_parts(request: &mut InitRequest, args: &Args, scope: &Scope) -> Result<()> {
    if request.agents.is_empty() && !args.no_agents {
        request.agents = if args.is_interactive() {
            questions::agents()?
        } else {
            Agent::defaults()
        };
    }
    if args.is_interactive() {
        let declined = questions::declined_permissions(request, scope)?;
        request.skip.extend(declined);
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
fn offer_user_scope(project_request: &InitRequest, args: &Args, env: &Env) -> Result<()> {
    if args.is_interactive() && questions::wants_user_scope()? {
        // What the user has just declined for the repo is not granted for all repos instead.
        let mut request = InitRequest {
            agents: project_request.agents.clone(),
            skip: project_request.skip.clone(),
            ..InitRequest::default()
        };
        if args.no_agents {
            request.agents = questions::agents()?;
        }
        return set_up_user(request, args, env);
    }

    if args.private {
        ui::warning("no hook runs here until you have run `workban init --global`");
    } else {
        ui::hint(
            "`workban init --global` also guards sessions that start in a subdirectory, \
             and restores this repo's hooks if another tool removes them",
        );
    }
    Ok(())
}

fn default_project_name(repo: &Repo) -> String {
    let checkout = repo.main_work_tree().unwrap_or_else(|| repo.root.clone());
    let folder = checkout.file_name().unwrap_or_default().to_string_lossy();
    config::project_name(&text::one_line(&folder, 100)).unwrap_or_else(|_| "project".to_owned())
}
