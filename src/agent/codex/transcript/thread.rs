//! Tells a thread's own lines from those that a fork or a subagent has copied from its parent.
//!
//! Versions differ in whether they copy at all, keep the times, and repeat the parent's first line.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::agent::transcript::bounded_name;

/// A thread copies its parent's lines at once.
const MAX_COPY_TIME: SignedDuration = SignedDuration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Own,
    Inherited,
    /// The line has the time of the copy, which a very quick response has too.
    Unsure,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    id: Option<String>,
    parent: Option<String>,
    began_at: Option<Timestamp>,
    /// The last thread that the file has named, which is the first in the chain of forks.
    lineage: Option<String>,
    /// Whose the current turn is, if its id tells.
    turn: Option<Origin>,
}

impl Thread {
    /// A thread names itself first. Most versions then name each one that it descends from.
    pub fn note_name(&mut self, id: Option<&str>, parent: Option<&str>, at: Option<Timestamp>) {
        self.lineage = id.map(bounded_name);
        if self.id.is_none() {
            self.id.clone_from(&self.lineage);
            self.parent = parent.map(bounded_name);
            self.began_at = at;
        } else if self.parent.is_none() && self.lineage != self.id {
            self.parent.clone_from(&self.lineage);
        }
    }

    pub fn note_turn(&mut self, turn: Option<&str>) {
        let turn = turn.and_then(time_in);
        let thread = self.id.as_deref().and_then(time_in);
        self.turn = turn.zip(thread).map(|(turn, thread)| {
            if turn < thread {
                Origin::Inherited
            } else {
                Origin::Own
            }
        });
    }

    pub fn has_parent(&self) -> bool {
        self.parent.is_some()
    }

    pub fn is_named(&self, id: Option<&str>) -> bool {
        self.id.as_deref() == id
    }

    pub fn origin(&self, at: Option<Timestamp>) -> Origin {
        if !self.has_parent() {
            return Origin::Own;
        }
        let age = at.zip(self.began_at);
        match (age.map(|(at, began)| at.duration_since(began)), self.turn) {
            (Some(age), _) if age.is_negative() => Origin::Inherited,
            (_, Some(origin)) => origin,
            (Some(age), None) if age <= MAX_COPY_TIME => Origin::Unsure,
            _ => Origin::Own,
        }
    }

    /// Returns the name under which the line's response is known in the thread that made it.
    pub fn namespace(&self, origin: Origin) -> Option<&str> {
        if origin != Origin::Own && self.lineage == self.id {
            return self.parent.as_deref();
        }
        self.lineage.as_deref()
    }
}

/// Returns the digits of the time that a UUID of version 7 starts with. They sort as the times do.
fn time_in(id: &str) -> Option<&str> {
    let (time, rest) = id.split_at_checked(13)?;
    rest.starts_with("-7").then_some(time)
}
