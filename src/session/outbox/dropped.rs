//! The record of each report that was given up, for the next briefing and for `doctor`.

use jiff::Timestamp;

use crate::base::state_dir::StateDir;
use crate::base::text;
use crate::session::incidents::{IncidentLog, Incidents};

const LOG: IncidentLog = IncidentLog {
    log: "dropped.log",
    reported_note: "dropped-reported",
};

pub fn record(state_dir: &StateDir, cause: &str) {
    log::warn!("a report is dropped: {cause}");
    LOG.record(state_dir, cause, Timestamp::now());
}

/// Describes what was dropped after `start`, if anything was.
pub fn describe_since(state_dir: &StateDir, start: Timestamp, now: Timestamp) -> Option<String> {
    Some(describe(&LOG.since(state_dir, start)?, now))
}

/// Describes what no briefing has told of yet, which then counts as told.
pub fn take_untold(state_dir: &StateDir, now: Timestamp) -> Option<String> {
    Some(describe(&LOG.take_unreported(state_dir)?, now))
}

fn describe(dropped: &Incidents, now: Timestamp) -> String {
    format!(
        "workban gave up {} to the board, the last {} ago: {}",
        text::count(dropped.count, "report"),
        text::age(dropped.last_at, now),
        dropped.last_cause
    )
}
