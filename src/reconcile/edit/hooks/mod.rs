//! Edits workban's handlers in a hook file that it shares with others.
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

use std::sync::OnceLock;

use super::handlers::{self, Handler};
use super::json::{Dialect, Json};
use super::provenance::Provenance;
use crate::base::error::Problem;
use surplus::EmptiedGroup;

#[derive(Clone, Debug)]
pub struct Hooks {
    /// A hook file that holds only the wanted handlers.
    embedded: String,
    /// These two are worked out on first use, since most repos have only some of the agents.
    handlers: OnceLock<Vec<Handler>>,
    meaning: OnceLock<Option<String>>,
    /// Whether the client approves handlers by their position.
    pub positional: bool,
    args_key: ArgsKey,
    dialect: Dialect,
}

impl Hooks {
    pub fn new(embedded: &str, positional: bool, args_key: ArgsKey, dialect: Dialect) -> Self {
        Self {
            embedded: embedded.to_owned(),
            handlers: OnceLock::new(),
            meaning: OnceLock::new(),
            positional,
            args_key,
            dialect,
        }
    }

    /// The meaning of the wanted handlers.
    pub fn wanted(&self) -> Option<String> {
        let of_handlers = || meaning(self.handlers().iter().map(Handler::meaning).collect());
        self.meaning.get_or_init(of_handlers).clone()
    }

    /// The wanted handlers.
    fn handlers(&self) -> &[Handler] {
        self.handlers.get_or_init(|| {
            let json = Json::parse(&self.embedded).expect("embedded hook files are valid JSON");
            handlers::all(&json)
        })
    }

    /// The meaning of workban's handlers in `file`. One that only starts workban in another way
    /// has the meaning of the wanted handler.
    pub fn found(&self, file: &str) -> Result<Option<String>, Problem> {
        if file == self.embedded {
            return Ok(self.wanted());
        }

        let json = Json::parse_as(file, self.dialect)?;
        // Only the events in which workban has to write must be arrays.
        for wanted in self.handlers() {
            json.array(&handlers::event_keys(&wanted.event))?;
        }

        let mut lines = Vec::new();
        for own in handlers::all(&json).iter().filter(|it| it.is_own()) {
            let satisfied = self
                .handlers()
                .iter()
                .find(|wanted| spelling::satisfies(own, wanted, self.args_key));
            lines.push(satisfied.unwrap_or(own).meaning());
        }
        Ok(meaning(lines))
    }

    pub fn install(&self, file: &str, provenance: &mut Provenance) -> Result<String, Problem> {
        // A handler that is removed as surplus still shows how to start workban.
        let original = handlers::all(&Json::parse_as(file, self.dialect)?);

        let mut file = surplus::remove(file, self.handlers(), self.emptied_group(), provenance)?;
        let paired = pairing::pair(&original, self.handlers());
        for (index, wanted) in self.handlers().iter().enumerate() {
            let mut for_others = paired.clone();
            for_others.remove(index);
            let model = spelling::model(&original, wanted, &for_others);
            file = repair::repair_or_add(
                &file,
                self.handlers(),
                index,
                model,
                self.args_key,
                provenance,
            )?;
        }
        Ok(file)
    }

    pub fn remove(&self, file: &str, provenance: &mut Provenance) -> Result<String, Problem> {
        Json::parse_as(file, self.dialect)?;

        let mut file = surplus::remove(file, &[], self.emptied_group(), provenance)?;
        // An event that workban created is also removed if someone else has emptied it.
        for wanted in self.handlers() {
            file = surplus::prune_event(file, &wanted.event, provenance)?;
        }
        Ok(file)
    }

    fn emptied_group(&self) -> EmptiedGroup {
        if self.positional {
            EmptiedGroup::HoldPosition
        } else {
            EmptiedGroup::Remove
        }
    }
}

/// Joins the meanings of single handlers in sorted order. Returns `None` if there is none.
fn meaning(mut lines: Vec<String>) -> Option<String> {
    if lines.is_empty() {
        return None;
    }

    lines.sort_unstable();
    Some(lines.join("\n"))
}
