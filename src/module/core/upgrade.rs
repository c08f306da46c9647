//! What a session start does about a newer CLI, and what the agent is told of it.

use semver::Version;

use super::Upkeep;
use crate::base::config::{Config, UserConfig};
use crate::module::call::HookCall;
use crate::session::background::Job;
use crate::update::daily::{self, UpdateState};
use crate::update::{Feed, Install};
use crate::{VERSION, board};

pub fn run(call: &HookCall, config: &Config, user: &UserConfig) -> Upkeep {
    let mut upgrade = Upkeep::default();
    let feed = Feed::configured(user, call.env).unwrap_or_else(|error| {
        upgrade.notes.push(error.in_one_line());
        None
    });

    let server_version = board::server_version(config, call.env);
    let mut latest = server_version.filter(|_| config.modules.use_board());
    let mut asks_feed = false;
    if feed.is_some() {
        let last_check = daily::read(call.env);
        if let Some(old) = &last_check.updated_from
            && *old < crate::version()
        {
            let note = format!("workban was updated from {old} to {VERSION}.");
            upgrade.notes.push(note);
            let _ = daily::change(call.env, |stored| stored.updated_from = None);
        }

        let is_allowed = config.auto_update && user.auto_update && call.env.var("CI").is_none();
        asks_feed = is_allowed && claim_todays_check(call, config, &last_check);
        latest = latest.max(last_check.latest);
    }

    // Every way to update leads to the latest release, so one outside the range rules out all.
    let newer = latest.filter(|version| is_upgrade(version, config));
    if !asks_feed && newer.is_none() {
        return upgrade;
    }
    let Ok(install) = Install::of_this_binary() else {
        return upgrade;
    };

    // Only a standalone binary replaces itself. Any other belongs to a package manager.
    if asks_feed && matches!(install, Install::Standalone(_)) {
        upgrade.job = Some(Job::new(&["update"]).for_session(call.session()));
        upgrade.notes.push(updating_note(newer.as_ref(), config));
        return upgrade;
    }

    if asks_feed {
        upgrade.job = Some(Job::new(&["update", "--check"]));
    }
    if let Some(newer) = newer {
        let advice = install.advice(feed.as_ref().map(|feed| (feed, &newer)));
        upgrade.notes.push(format!(
            "workban {newer} is out, and this is {VERSION}; nothing was replaced. \
             Tell the user, who can {advice}."
        ));
    }
    upgrade
}

/// Of several sessions that start at once, this is true for only one.
fn claim_todays_check(call: &HookCall, config: &Config, last_check: &UpdateState) -> bool {
    let range = config.requires.as_ref().map(ToString::to_string);
    let take_turn = |state: &mut UpdateState| {
        if state
            .latest
            .as_ref()
            .is_some_and(|it| is_upgrade(it, config))
        {
            state.reopen_for(range.as_deref());
        }
        state.take_turn(call.now, range.as_deref())
    };
    // Most starts have no turn, and take no lock.
    take_turn(&mut last_check.clone()) && daily::change(call.env, take_turn).unwrap_or(false)
}

fn is_upgrade(version: &Version, config: &Config) -> bool {
    *version > crate::version() && config.range_without(version).is_none()
}

fn updating_note(newer: Option<&Version>, config: &Config) -> String {
    match (newer, &config.requires) {
        (Some(newer), _) => {
            format!("workban {VERSION} is updating itself to {newer} in the background.")
        }
        (None, Some(range)) => format!(
            "workban {VERSION} is looking for a newer release in the background, \
             and will install it only if it is within this repo's range {range}."
        ),
        (None, None) => format!(
            "workban {VERSION} is looking for a newer release in the background, \
             and will install one."
        ),
    }
}
