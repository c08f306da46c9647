//! What the commands about a repo start from: the repo, its config and its board.

use std::time::Duration;

use crate::agent::Agent;
use crate::base::config::{self, Config, Module};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::board::{self, Address, Board};
use crate::session::record::Record;
use crate::session::worker::Worker;
use crate::session::{background, membership};

use super::ui;

/// How long a command waits for a busy board or a slow server.
pub const BOARD_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Project {
    pub repo: Repo,
    pub config: Config,
}

impl Project {
    /// Returns the workban repo around the current directory.
    pub fn find(env: &Env) -> Result<Self> {
        let calling = Agent::default().calling_session(env);
        let session = background::session(env).or(calling.map(|(_, session)| session));
        Self::find_for(session, env)
    }

    /// As `find`, for a command that knows for which session it acts.
    pub fn find_for(session: Option<&str>, env: &Env) -> Result<Self> {
        match membership::find_repo(&env.cwd, env, session) {
            Some(repo) => Self::load(repo, session),
            None => Self::load(config::require_repo(env)?, session),
        }
    }

    /// Reads the repo's config, and warns of its unknown keys.
    fn load(repo: Repo, session: Option<&str>) -> Result<Self> {
        let config = membership::config(&repo, session)?;
        for warning in &config.warnings {
            ui::warning(warning.describe(config::file_name(&repo)));
        }
        Ok(Self { repo, config })
    }

    /// Fails if the config leaves `module` out, and says how to turn it on.
    pub fn require(&self, module: Module) -> Result<()> {
        if self.config.modules.has(module) {
            return Ok(());
        }
        let (name, file) = (module.name(), config::file_name(&self.repo));
        let hint = format!(r#"add "{name}" to `modules` in {file}, and run `workban sync`"#);
        Err(Error::refused(format!("the module `{name}` is off in this repo")).hint(hint))
    }

    /// Returns whether `module` is on. If not, it warns that this has the given `effect`.
    pub fn has_or_warns(&self, module: Module, effect: &str) -> bool {
        let Err(mut error) = self.require(module) else {
            return true;
        };
        error.message = format!("{}, so {effect}", error.message);
        ui::warning_with_hints(&error);
        false
    }

    /// Returns whether anything may be reported, and warns if not.
    pub fn may_report(&self) -> bool {
        self.has_or_warns(Module::Reporting, "nothing is sent")
    }

    /// As `find`, but returns `None` where reporting is off, or there is no board to report to.
    pub fn for_reports(reporting: &Reporting, env: &Env) -> Result<Option<Self>> {
        let session = reporting.session(env).ok();
        let Some(repo) = membership::find_repo(&env.cwd, env, session) else {
            return Ok(None);
        };
        let project = Self::load(repo, session)?;
        let can_report = project.may_report() && board::has_access(&project.config, env);
        Ok(can_report.then_some(project))
    }

    pub fn worker<'a>(&'a self, env: &'a Env) -> Worker<'a> {
        Worker::new(&self.repo, &self.config, env)
    }

    /// Makes `record` that of a session which reports from here.
    pub fn claim_record(&self, record: &mut Record, session: &str, agent: Agent) {
        // A hook knows the client better than a command whose `--agent` may be left out.
        if record.session.is_empty() || agent != Agent::default() {
            record.agent = agent;
        }
        session.clone_into(&mut record.session);
        record.stand_in(&self.repo.root, Address::of(&self.config));
    }

    pub fn board(&self, env: &Env) -> Result<Box<dyn Board>> {
        board::open(&self.repo, &self.config, env, BOARD_TIMEOUT)
    }

    /// Gives the board the config's `[prices]`, and then runs `read`, also for a user who may not write.
    pub fn read_with_own_prices<T>(
        &self,
        board: &dyn Board,
        read: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let stored = match &self.config.prices {
            Some(table) => board.read_at_own_prices(table),
            None => Ok(()),
        };

        // In an outage the read fails too, and its error says it all.
        let result = read()?;
        warn_of_other_prices(stored);
        Ok(result)
    }

    /// Stores the config's `[prices]` on the board, for readers that do not have the config.
    pub fn store_own_prices(&self, board: &dyn Board) {
        if let Some(table) = &self.config.prices {
            warn_of_other_prices(board.set_own_prices(table));
        }
    }
}

fn warn_of_other_prices(stored: Result<()>) {
    if let Err(error) = stored {
        ui::warning(format_args!(
            "these are the board's prices, since it did not take the config's [prices]: {error}"
        ));
    }
}

#[derive(clap::Args)]
pub struct Reporting {
    /// The agent session [default: the calling client's]
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    session: Option<String>,
    /// The session's client
    #[arg(long, ignore_case = true, value_enum, default_value_t)]
    #[arg(value_parser = Agent::client_parser())]
    pub agent: Agent,
}

impl Reporting {
    pub fn session<'a>(&'a self, env: &'a Env) -> Result<&'a str> {
        if let Some(session) = &self.session {
            board::limits::check_session_id(session)?;
            return Ok(session);
        }
        match self.agent.calling_session(env) {
            Some((_, session)) => Ok(session),
            None => Err(Error::invalid("there is no agent session to report for")
                .hint("name one with `--session ID`")),
        }
    }
}
