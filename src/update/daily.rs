//! Remembers when the release feed was last asked and what it said, so that session starts ask it
//! at most once a day.
//!
//! The state is `update.json` in the user's data directory. It is only a cache: if the file is
//! missing or damaged, the feed is simply asked again.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::base::env::Env;
use crate::base::error::{IoContext, Result};
use crate::base::fs::{self, Access};

const STATE_FILE: &str = "update.json";
const LOCK_FILE: &str = "update.lock";
const CHECK_INTERVAL: SignedDuration = SignedDuration::from_hours(24);
/// The session hook takes the lock, so it must not wait long.
const LOCK_TIMEOUT: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct UpdateState {
    /// When a session start last had the feed asked.
    asked_at: Option<Timestamp>,
    /// The range that the repo of that session required.
    asked_within: Option<String>,
    /// The version that the feed last offered.
    pub latest: Option<Version>,
    /// The version that an update replaced. It is cleared once a session has been told.
    pub updated_from: Option<Version>,
}

impl UpdateState {
    /// Whether it is time to ask the feed again.
    fn is_due(&self, now: Timestamp) -> bool {
        let Some(asked_at) = self.asked_at else {
            return true;
        };

        // The distance counts in both directions. Otherwise a clock that was once far ahead would
        // stop all checks until that time came.
        now.duration_since(asked_at).abs() >= CHECK_INTERVAL
    }

    /// Makes a check due if the last was made under another range, which may have kept `latest` out.
    pub fn reopen_for(&mut self, range: Option<&str>) {
        if self.asked_within.is_some() && self.asked_within.as_deref() != range {
            self.asked_at = None;
        }
    }

    /// If a check is due, records that the caller makes it now and returns true.
    ///
    /// Within [`change`], only one of several sessions that start together gets true.
    pub fn take_turn(&mut self, now: Timestamp, range: Option<&str>) -> bool {
        if !self.is_due(now) {
            return false;
        }

        self.asked_at = Some(now);
        self.asked_within = range.map(str::to_owned);
        true
    }
}

/// Reads the state. If that fails for any reason, returns the state of a first run.
pub fn read(env: &Env) -> UpdateState {
    let Ok(directory) = env.data_dir() else {
        return UpdateState::default();
    };
    let Ok(Some(json)) = fs::read_text(&directory.join(STATE_FILE)) else {
        return UpdateState::default();
    };
    serde_json::from_str(&json).unwrap_or_default()
}

/// Reads, edits and writes the state under a lock. Returns what `edit` returns.
pub fn change<T>(env: &Env, edit: impl FnOnce(&mut UpdateState) -> T) -> Result<T> {
    let directory = env.data_dir()?;
    fs::create_private_dir(&directory).cannot("create", &directory)?;
    let _lock = fs::lock(&directory.join(LOCK_FILE), LOCK_TIMEOUT)?;

    let mut state = read(env);
    let result = edit(&mut state);

    let json = serde_json::json!(state).to_string();
    fs::write_atomic(
        &directory.join(STATE_FILE),
        json.as_bytes(),
        Access::Private,
    )?;
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_hour(hour: i64) -> Timestamp {
        Timestamp::UNIX_EPOCH + SignedDuration::from_hours(hour)
    }

    #[test]
    fn there_is_one_turn_a_day() {
        let mut state = UpdateState::default();

        assert!(state.take_turn(at_hour(100), None));
        assert!(!state.take_turn(at_hour(100), None));
        assert!(!state.take_turn(at_hour(123), None));

        assert!(state.take_turn(at_hour(124), None));
        assert!(!state.take_turn(at_hour(147), None));

        assert!(state.take_turn(at_hour(0), None), "the clock was set back");
    }

    #[test]
    fn a_repo_with_a_range_takes_no_turn_from_the_others() {
        let mut state = UpdateState::default();
        let mut take = |range| {
            state.reopen_for(range);
            state.take_turn(at_hour(100), range)
        };
        let turns = [Some("0.3"), Some("0.3"), None, None, Some("0.3")].map(&mut take);
        assert_eq!(turns, [true, false, true, false, false]);
    }
}
