//! What every session start does, whichever modules are on: the repair and the upgrade.
//!
//! The hooks of packs need no module either, so `pack_hook` is here too.

pub mod pack_hook;
mod repair;
mod upgrade;

use super::call::HookCall;
use crate::base::config::{Config, UserConfig};
use crate::session::background::Job;

/// What has been done, or is yet to be done.
#[derive(Default)]
pub struct Upkeep {
    /// Lines for the briefing.
    pub notes: Vec<String>,
    /// An update, or a look at the release feed.
    pub job: Option<Job>,
}

pub fn run(call: &HookCall, config: &Config) -> Upkeep {
    let user = UserConfig::load(call.env);
    let mut notes = repair::run(call, config, user.as_ref().ok());

    match user {
        Ok(user) => {
            let upgrade = upgrade::run(call, config, &user);
            notes.extend(upgrade.notes);
            let job = upgrade.job;
            Upkeep { notes, job }
        }
        Err(error) => {
            notes.push(error.in_one_line());
            Upkeep { notes, job: None }
        }
    }
}
