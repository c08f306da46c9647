//! Edits workban's handlers, or those of one pack, in a hook file that it shares with others.
//!
//! Installing has two steps. `surplus` removes own handlers until at most one is left for each
//! wanted handler, and `pairing` says which. `repair` then corrects that one in place, or appends
//! it if there is none. Removing is the first step alone, with nothing wanted. `spelling` keeps the
//! way in which people have made a handler start workban.
//!
//! No handler is ever inserted before another. Codex approves a handler by its position, so one
//! that moves stops running until the user approves it again.

mod location;
mod pairing;
mod repair;
mod spelling;
mod surplus;
mod unapproved;

pub use spelling::ArgsKey;
pub use unapproved::Unapproved;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::handlers::{self, Handler};
use super::json::{Dialect, Json, Value};
use super::provenance::Provenance;
use crate::base::error::Problem;
use surplus::EmptiedGroup;

/// How a client reads its hook file.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// Set if it runs a handler only once the user has approved it at its position.
    pub approval: Option<Approval>,
    pub args_key: ArgsKey,
    pub dialect: Dialect,
}

/// Who asks for the approval of handlers, and where the user gives it.
#[derive(Clone, Copy, Debug)]
pub struct Approval {
    pub agent_title: &'static str,
    pub given_in: &'static str,
}

/// A handler to write, in a group of its own.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub event: &'static str,
    pub matcher: Option<String>,
    /// The handler's JSON object.
    pub value: Value,
}

#[derive(Clone, Debug)]
pub struct Hooks {
    /// The pack whose handlers these are, or `None` for workban's own.
    pack: Option<String>,
    wanted: Vec<Wanted>,
    /// These two are worked out on first use, since most repos have only some of the agents.
    handlers: OnceLock<Vec<Handler>>,
    meaning: OnceLock<String>,
    pub format: Format,
}

impl Hooks {
    pub fn new(wanted: Vec<Wanted>, format: Format) -> Self {
        Self {
            pack: None,
            wanted,
            handlers: OnceLock::new(),
            meaning: OnceLock::new(),
            format,
        }
    }

    /// The editor of the handlers that call `workban hook run PACK DIGEST NUMBER`.
    pub fn of_pack(pack: &str, wanted: Vec<Wanted>, format: Format) -> Self {
        Self {
            pack: Some(pack.to_owned()),
            ..Self::new(wanted, format)
        }
    }

    pub fn pack(&self) -> Option<&str> {
        self.pack.as_deref()
    }

    /// The meaning of the wanted handlers.
    pub fn wanted(&self) -> &str {
        let of_handlers = || meaning(self.handlers().iter().map(Handler::meaning).collect());
        self.meaning.get_or_init(of_handlers)
    }

    /// The wanted handlers.
    fn handlers(&self) -> &[Handler] {
        let handler = |it: &Wanted| Handler::alone(it.event, it.matcher.as_deref(), &it.value);
        self.handlers
            .get_or_init(|| self.wanted.iter().map(handler).collect())
    }

    /// All handlers of a file, of which only this editor's count as own.
    fn read(&self, json: &Json) -> Vec<Handler> {
        handlers::as_seen_by(json, self.pack())
    }

    /// The meaning of its own handlers in `file`. One that only starts workban in another way
    /// has the meaning of the wanted handler.
    pub fn found(&self, file: &str) -> Result<Option<String>, Problem> {
        let json = Json::parse_as(file, self.format.dialect)?;
        // Only the events in which workban has to write must be arrays.
        for wanted in self.handlers() {
            json.array(&handlers::event_keys(&wanted.event))?;
        }

        let mut lines = Vec::new();
        for own in self.read(&json).iter().filter(|it| it.is_own()) {
            let satisfied = self
                .handlers()
                .iter()
                .find(|wanted| spelling::satisfies(own, wanted, self.format.args_key));
            lines.push(satisfied.unwrap_or(own).meaning());
        }
        Ok((!lines.is_empty()).then(|| meaning(lines)))
    }

    pub fn install(&self, file: &str, provenance: &mut Provenance) -> Result<String, Problem> {
        // A handler that is removed as surplus still shows how to start workban.
        let original = self.read(&Json::parse_as(file, self.format.dialect)?);
        let kept = pairing::pair(&original, self.handlers());
        let mut file = self.remove_surplus(file, &original, self.handlers(), provenance)?;

        // From here on no handler moves, so this reading holds through all the edits.
        let found = self.read(&Json::reparse(&file)?);
        let paired = pairing::pair(&found, self.handlers());
        for (index, wanted) in self.handlers().iter().enumerate() {
            let mut for_others = kept.clone();
            for_others.remove(index);
            let model = spelling::model(&original, wanted, &for_others);
            let args_key = self.format.args_key;
            file = match paired[index] {
                Some(own) => repair::repair(file, own, wanted, model, args_key)?,
                None => repair::add(&file, wanted, model, args_key, provenance)?,
            };
        }
        Ok(file)
    }

    pub fn remove(&self, file: &str, provenance: &mut Provenance) -> Result<String, Problem> {
        let found = self.read(&Json::parse_as(file, self.format.dialect)?);

        let mut file = self.remove_surplus(file, &found, &[], provenance)?;
        // An event that workban created is also removed if someone else has emptied it.
        let events: BTreeSet<&str> = self.wanted.iter().map(|it| it.event).collect();
        for event in events {
            file = surplus::prune_event(file, event, provenance)?;
        }
        Ok(file)
    }

    fn remove_surplus(
        &self,
        file: &str,
        found: &[Handler],
        wanted: &[Handler],
        provenance: &mut Provenance,
    ) -> Result<String, Problem> {
        let emptied_group = if self.format.approval.is_some() {
            EmptiedGroup::HoldPosition
        } else {
            EmptiedGroup::Remove
        };
        surplus::remove(file, found, wanted, emptied_group, provenance)
    }
}

/// Joins the meanings of single handlers in sorted order.
fn meaning(mut lines: Vec<String>) -> String {
    lines.sort_unstable();
    lines.join("\n")
}
