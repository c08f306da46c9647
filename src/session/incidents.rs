//! A log of things that went wrong unattended, of which the next briefing tells once.

use std::cmp;
use std::collections::BTreeMap;
use std::io::{Seek, SeekFrom, Write};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::note::{self, LockedNote};
use crate::base::error::{IoContext, Result};
use crate::base::state_dir::StateDir;
use crate::base::text;

/// How far back `doctor` looks, and so for how long an incident's time matters.
pub const RECENT: SignedDuration = SignedDuration::from_hours(24);
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);
const MAX_LOG_BYTES: u64 = 1 << 20;
const MAX_CAUSE_BYTES: usize = 300;

/// The files in the state directory that hold one kind of incident.
pub struct IncidentLog {
    pub log: &'static str,
    /// This note holds the time of the last incident that a briefing has reported.
    pub reported_note: &'static str,
}

/// The incidents of some period.
#[derive(Debug, PartialEq, Eq)]
pub struct Incidents {
    pub count: usize,
    pub last_at: Timestamp,
    pub last_cause: String,
}

impl Incidents {
    /// Reads a line of the log: `TIME CAUSE`, or `TIME*COUNT CAUSE` for several incidents.
    fn parse(line: &str) -> Option<Self> {
        let (head, cause) = line.split_once(' ')?;
        let (time, count) = head.split_once('*').unwrap_or((head, "1"));
        Some(Self {
            count: count.parse().ok()?,
            last_at: time.parse().ok()?,
            last_cause: text::one_line(cause, MAX_CAUSE_BYTES),
        })
    }

    fn line(&self) -> String {
        match self.count {
            1 => format!("{} {}\n", self.last_at, self.last_cause),
            count => format!("{}*{count} {}\n", self.last_at, self.last_cause),
        }
    }

    /// Concurrent hooks may append out of order, so the times decide which is the last.
    fn and(self, other: Self) -> Self {
        let count = self.count.saturating_add(other.count);
        let last = cmp::max_by_key(self, other, |incidents| incidents.last_at);
        Self { count, ..last }
    }
}

impl IncidentLog {
    pub fn record(&self, state_dir: &StateDir, cause: &str, now: Timestamp) {
        let incident = Incidents {
            count: 1,
            last_at: now,
            last_cause: text::one_line(cause, MAX_CAUSE_BYTES),
        };
        // If even this fails, `doctor` finds that the state directory cannot be written.
        let _ = self.append(state_dir, &incident);
    }

    fn append(&self, state_dir: &StateDir, incident: &Incidents) -> Result<()> {
        let path = state_dir.prepare_file(self.log)?;
        let Ok(mut file) = crate::base::fs::lock(&path, LOCK_TIMEOUT) else {
            return state_dir.append_line(self.log, incident.line().trim_end(), u64::MAX);
        };

        let mut lines = incident.line();
        if file.seek(SeekFrom::End(0)).cannot("read", &path)? > MAX_LOG_BYTES {
            lines.insert_str(0, &self.condensed(state_dir, incident.last_at));
            file.rewind().cannot("write", &path)?;
        }
        file.write_all(lines.as_bytes()).cannot("write", &path)?;
        let end = file.stream_position().cannot("write", &path)?;
        file.set_len(end).cannot("write", &path)
    }

    /// Returns the log with a line for each recent minute. It gives the same counts as before.
    fn condensed(&self, state_dir: &StateDir, now: Timestamp) -> String {
        let reported: Option<Timestamp> = note::read(state_dir, self.reported_note);

        let mut groups: BTreeMap<(bool, Option<i64>), Vec<Incidents>> = BTreeMap::new();
        for incidents in self.read(state_dir) {
            let at = incidents.last_at;
            let is_recent = now.duration_since(at).abs() < RECENT;
            let minute = is_recent.then(|| at.as_second() / 60);
            let group = groups.entry((Some(at) > reported, minute));
            group.or_default().push(incidents);
        }

        let sums = groups.into_values().filter_map(sum);
        sums.map(|incidents| incidents.line()).collect()
    }

    fn read(&self, state_dir: &StateDir) -> Vec<Incidents> {
        let log = state_dir.read_note(self.log).unwrap_or_default();
        log.lines().filter_map(Incidents::parse).collect()
    }

    /// Returns the incidents after `start`, if there were any.
    pub fn since(&self, state_dir: &StateDir, start: Timestamp) -> Option<Incidents> {
        let mut incidents = self.read(state_dir);
        incidents.retain(|incidents| incidents.last_at > start);
        sum(incidents)
    }

    pub fn last_cause(&self, state_dir: &StateDir) -> Option<String> {
        let log = state_dir.read_note(self.log)?;
        let last = log.lines().rev().find_map(Incidents::parse)?;
        Some(last.last_cause)
    }

    /// Returns the incidents that no briefing has reported yet, which then count as reported.
    pub fn take_unreported(&self, state_dir: &StateDir) -> Option<Incidents> {
        // Most clones have never had one, and pay a single system call here.
        if !state_dir.unchecked(self.log).exists() {
            return None;
        }
        let Ok((mut note, reported)) =
            LockedNote::open(state_dir, self.reported_note, Duration::ZERO)
        else {
            // Telling twice is better than not at all.
            return self.since(state_dir, Timestamp::MIN);
        };

        let incidents = self.since(state_dir, reported.unwrap_or(Timestamp::MIN))?;
        let _ = note.write(&incidents.last_at);
        Some(incidents)
    }
}

fn sum(incidents: Vec<Incidents>) -> Option<Incidents> {
    incidents.into_iter().reduce(Incidents::and)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_log_shrinks_and_keeps_its_counts() {
        let git_dir = tempfile::tempdir().unwrap();
        let state_dir = StateDir::in_git_dir(git_dir.path());
        let log = IncidentLog {
            log: "log",
            reported_note: "reported",
        };
        let at = |second: i64| Timestamp::from_second(second).unwrap();
        let cause = "x".repeat(MAX_CAUSE_BYTES);

        // Three logs' worth, over more than two days.
        for number in 0..10_000 {
            log.record(&state_dir, &cause, at(20 * number));
            if number == 1000 {
                assert_eq!(log.take_unreported(&state_dir).unwrap().count, 1001);
            }
        }

        let bytes = state_dir.unchecked("log").metadata().unwrap().len();
        assert!(bytes <= MAX_LOG_BYTES + 400, "{bytes}");
        assert_eq!(log.since(&state_dir, at(179_999)).unwrap().count, 1000);
        assert_eq!(log.take_unreported(&state_dir).unwrap().count, 8999);
    }
}
