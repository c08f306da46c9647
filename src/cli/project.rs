//! What the commands about the board start from.

use std::time::Duration;

use crate::board::{self, Board};
use crate::config::Config;
use crate::env::Env;
use crate::error::Result;
use crate::repo::Repo;

/// How long a command waits for a busy board or a slow server.
pub const PATIENCE: Duration = Duration::from_secs(15);

pub struct Project {
    pub repo: Repo,
    pub config: Config,
}

impl Project {
    pub fn find(env: &Env) -> Result<Self> {
        let repo = Repo::governing(&env.cwd).map_or_else(|| Repo::set_up_at(&env.cwd), Ok)?;
        Ok(Self { config: super::reconciling::load_config(&repo)?, repo })
    }

    pub fn board(&self, env: &Env) -> Result<Box<dyn Board>> {
        board::open(&self.repo, &self.config, env, PATIENCE)
    }
}

/// Takes `12` and `#12`.
pub fn task_number(typed: &str) -> Result<i64, String> {
    let number = typed.trim().trim_start_matches('#').parse().ok().filter(|number| *number > 0);
    number.ok_or_else(|| "a task's number is a whole number such as 12".into())
}
