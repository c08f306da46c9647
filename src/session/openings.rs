//! The record of each time that the guard allowed a call only because something had failed.
//!
//! The guard must never be open in silence, so the next briefing and `doctor` report these.

use jiff::Timestamp;

use super::incidents::{IncidentLog, Incidents};
use crate::base::state_dir::StateDir;
use crate::base::text;

const LOG: IncidentLog = IncidentLog {
    log: "guard-open.log",
    reported_note: "guard-open-reported",
};

/// The openings of some period.
#[derive(Debug, PartialEq, Eq)]
pub struct Openings(Incidents);

impl Openings {
    pub fn describe(&self, now: Timestamp) -> String {
        format!(
            "the guard let {} through unchecked, the last {} ago: {}",
            text::count(self.0.count, "call"),
            text::age(self.0.last_at, now),
            self.0.last_cause
        )
    }
}

pub fn record(state_dir: &StateDir, cause: &str, now: Timestamp) {
    log::warn!("the guard is open: {cause}");
    LOG.record(state_dir, cause, now);
}

/// Records one more opening with the cause of the one before, as for an outage that is cached.
pub fn record_again(state_dir: &StateDir, now: Timestamp) {
    let cause = LOG.last_cause(state_dir);
    let cause = cause.unwrap_or_else(|| "the board cannot be reached".to_owned());
    record(state_dir, &cause, now);
}

/// Returns the openings after `start`, if there were any.
pub fn since(state_dir: &StateDir, start: Timestamp) -> Option<Openings> {
    LOG.since(state_dir, start).map(Openings)
}

/// Returns the openings that no briefing has reported yet, which then count as reported.
pub fn take_unreported(state_dir: &StateDir) -> Option<Openings> {
    LOG.take_unreported(state_dir).map(Openings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_opening_is_reported_once_and_stays_on_record() {
        let git_dir = tempfile::tempdir().unwrap();
        let state_dir = StateDir::in_git_dir(git_dir.path());
        let at = |second| Timestamp::from_second(second).unwrap();
        assert_eq!(take_unreported(&state_dir), None);

        record(&state_dir, "a 403\nfrom a gateway", at(10));
        record_again(&state_dir, at(20));
        assert_eq!(
            take_unreported(&state_dir).unwrap().describe(at(25)),
            "the guard let 2 calls through unchecked, the last 5 s ago: a 403 from a gateway"
        );
        assert_eq!(take_unreported(&state_dir), None);

        record(&state_dir, "a panic", at(30));
        assert_eq!(take_unreported(&state_dir).unwrap().0.count, 1);
        assert_eq!(since(&state_dir, at(10)).unwrap().0.count, 2);
    }
}
