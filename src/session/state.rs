//! A session's last agent state, and whether it is on its way to the board.
//!
//! A hook records the state in a note and returns. A detached `state report` then puts it into the
//! outbox, and sends that.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::note::{self, LockedNote};
use super::outbox::Outbox;
use crate::agent::activity::AgentState;
use crate::board::model::{Sender, StateReport};
use crate::error::Result;
use crate::state_dir::StateDir;

/// How often an unchanged `working` is sent again.
const HEARTBEAT: SignedDuration = SignedDuration::from_mins(5);
/// A report that has not reached the outbox after this time was killed.
const MAX_DELIVERY_TIME: SignedDuration = SignedDuration::from_secs(20);
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Delivery {
    Pending,
    /// The board or the outbox has it.
    Sent,
    /// Only 0.1.0 writes this, since it has no outbox.
    Failed,
}

/// The content of a session's note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Record {
    state: AgentState,
    at: Timestamp,
    delivery: Delivery,
}

impl Record {
    fn needs_resending(self, now: Timestamp) -> bool {
        let age = now.duration_since(self.at);
        match self.delivery {
            Delivery::Pending => age >= MAX_DELIVERY_TIME,
            Delivery::Sent => self.state == AgentState::Working && age >= HEARTBEAT,
            Delivery::Failed => true,
        }
    }
}

/// Returns the report to send now, if any. `state` is `None` if the event does not change it.
fn due(last: Option<Record>, state: Option<AgentState>, now: Timestamp) -> Option<Record> {
    let pending = |state, at| Record {
        state,
        at,
        delivery: Delivery::Pending,
    };
    let Some(last) = last else {
        return Some(pending(state?, now));
    };

    let state = state.unwrap_or(last.state);
    if state == last.state && !last.needs_resending(now) {
        return None;
    }

    // The board orders reports by their time, so it must grow even if the clock was set back.
    let earliest = last.at.checked_add(SignedDuration::from_millis(1));
    Some(pending(state, earliest.unwrap_or(now).max(now)))
}

/// The note that holds one session's state.
pub struct SessionState<'a> {
    directory: StateDir,
    session: &'a str,
    note_name: String,
}

impl<'a> SessionState<'a> {
    pub fn of(directory: StateDir, session: &'a str) -> Self {
        Self {
            directory,
            session,
            note_name: note::name("state", session),
        }
    }

    pub fn last(&self) -> Option<AgentState> {
        Some(self.read()?.state)
    }

    /// Whether `state` would have to be sent. Every hook asks this, so it takes no lock.
    pub fn is_due(&self, state: Option<AgentState>, now: Timestamp) -> bool {
        due(self.read(), state, now).is_some()
    }

    /// Records `state` if it has to be sent, and returns whether it has.
    pub fn record(&self, state: Option<AgentState>, now: Timestamp) -> Result<bool> {
        let (mut note, last) = self.lock()?;
        let Some(record) = due(last, state, now) else {
            return Ok(false);
        };
        note.write(&record)?;
        Ok(true)
    }

    /// Puts the recorded state into the outbox.
    pub fn add_to(&self, outbox: &Outbox) -> Result<()> {
        let (mut note, Some(record)) = self.lock()? else {
            return Ok(());
        };
        outbox.add_state(StateReport {
            session: self.session.into(),
            state: record.state,
            at: record.at,
            sender: Sender::default(),
        })?;
        note.write(&Record {
            delivery: Delivery::Sent,
            ..record
        })?;
        drop(note);

        if record.state == AgentState::Ended {
            note::prune(&self.directory, record.at);
        }
        Ok(())
    }

    fn read(&self) -> Option<Record> {
        note::read(&self.directory, &self.note_name)
    }

    fn lock(&self) -> Result<(LockedNote<Record>, Option<Record>)> {
        LockedNote::open(&self.directory, &self.note_name, LOCK_TIMEOUT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::activity::AgentState::{Waiting, Working};

    #[test]
    fn a_state_is_sent_on_change_after_a_failure_and_as_a_heartbeat() {
        let second = |second: i64| Timestamp::from_second(1000 + second).unwrap();
        for (last, delivery, state, age, expected) in [
            (Working, Delivery::Sent, Some(Working), 299, None),
            (Working, Delivery::Sent, Some(Working), 300, Some(Working)),
            (Working, Delivery::Sent, Some(Waiting), 0, Some(Waiting)),
            (Waiting, Delivery::Sent, Some(Waiting), 9999, None),
            (Waiting, Delivery::Pending, Some(Waiting), 19, None),
            (Waiting, Delivery::Pending, Some(Waiting), 20, Some(Waiting)),
            (Waiting, Delivery::Failed, None, 0, Some(Waiting)),
            (Waiting, Delivery::Sent, Some(Working), -500, Some(Working)),
        ] {
            let next = due(
                Some(Record {
                    state: last,
                    at: second(0),
                    delivery,
                }),
                state,
                second(age),
            );
            assert_eq!(
                next.map(|next| next.state),
                expected,
                "{last:?} {delivery:?} {state:?} {age}"
            );
            assert!(next.is_none_or(|next| next.at > second(0)));
        }
        assert!(
            due(None, Some(Working), second(0)).is_some() && due(None, None, second(0)).is_none()
        );
    }
}
