//! Puts a client's times on the board's clock, and says when a session counts as silent.

use jiff::{SignedDuration, Timestamp};

use super::timeline::Moment;
use crate::agent::activity::AgentState;

/// A working session that has not been heard from for this long is silent.
pub const SILENCE: SignedDuration = SignedDuration::from_mins(15);
/// A killed client never reports its end. Without a running task, it counts as gone after this.
pub const LIVE_WITHOUT_RUNNING_TASK: SignedDuration = SignedDuration::from_hours(24);
/// A report may be on its way for this long, with its retries and its wait for the database.
const MAX_TRANSIT: SignedDuration = SignedDuration::from_secs(20);

pub fn is_silent(state: AgentState, heard_at: Timestamp, now: Timestamp) -> bool {
    state == AgentState::Working && now.duration_since(heard_at) >= SILENCE
}

/// How far the board's clock is ahead of a client's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Skew(SignedDuration);

impl Skew {
    /// Compares the client's time of sending with the board's time of arrival.
    ///
    /// A slow request cannot be told from a clock that is slightly behind. It is far more common,
    /// so a difference that it could explain counts as none.
    pub fn between(sent_at: Timestamp, arrived_at: Timestamp) -> Self {
        let difference = arrived_at.duration_since(sent_at);
        if (SignedDuration::ZERO..=MAX_TRANSIT).contains(&difference) {
            return Self::default();
        }
        Self(difference)
    }

    pub fn on_board_clock(self, client_time: Timestamp) -> Timestamp {
        client_time.checked_add(self.0).unwrap_or(client_time)
    }

    pub fn moment(self, client_time: Timestamp) -> Moment {
        let at = self.on_board_clock(client_time).as_millisecond();
        Moment {
            at,
            skew: at - client_time.as_millisecond(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn a_wrong_clock_shifts_a_time_and_a_slow_request_does_not() {
        for (arrived_at, expected) in [(1000, 500), (1020, 500), (1021, 521), (999, 499)] {
            let skew = Skew::between(at(1000), at(arrived_at));
            assert_eq!(skew.on_board_clock(at(500)), at(expected));
        }

        let largest = Skew::between(Timestamp::MIN, Timestamp::MAX);
        assert_eq!(largest.on_board_clock(at(500)), at(500));
    }

    #[test]
    fn only_a_working_session_falls_silent() {
        assert!(!is_silent(AgentState::Working, at(0), at(899)));
        assert!(is_silent(AgentState::Working, at(0), at(900)));
        assert!(!is_silent(AgentState::Waiting, at(0), at(9000)));
    }
}
