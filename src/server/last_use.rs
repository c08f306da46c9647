//! Notes when each token was last used, without a write for each request.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use jiff::{SignedDuration, Timestamp};

use super::lanes::WRITES;
use super::site::Caller;

/// A token's use is stored again only after this long.
const PRECISION: SignedDuration = SignedDuration::from_hours(1);

/// The use that this process has last stored, by the token's id.
#[derive(Default)]
pub struct LastUses(Mutex<HashMap<i64, Timestamp>>);

impl LastUses {
    /// Stores the use in the background, so that the guard's question waits for no writer.
    pub fn note(&self, caller: &Caller, now: Timestamp) {
        if caller.token_id().is_some_and(|id| self.take_turn(id, now)) {
            let caller = caller.clone();
            // A failure, as on a full disk, must not fail a read. The next turn tries again.
            tokio::spawn(WRITES.run(move || caller.store_use(now)));
        }
    }

    /// Whether this use is one to store. If so, the next is not due for a while.
    fn take_turn(&self, token_id: i64, now: Timestamp) -> bool {
        let mut stored = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_recent = |last: &Timestamp| now.duration_since(*last).abs() < PRECISION;
        if stored.get(&token_id).is_some_and(is_recent) {
            return false;
        }
        stored.insert(token_id, now);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_token_is_stored_once_an_hour() {
        let uses = LastUses::default();
        let is_stored = |id, minute: i64| {
            let now = Timestamp::from_second(minute * 60).unwrap();
            uses.take_turn(id, now)
        };

        assert!(is_stored(1, 0));
        assert!(!is_stored(1, 59));
        assert!(is_stored(2, 59));
        assert!(is_stored(1, 60));
        assert!(!is_stored(1, 61));
    }
}
