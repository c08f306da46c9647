//! The events, tools and answers that a client has, beside Claude Code's.

pub struct Profile {
    /// Whether the client is the one for which packs are written.
    pub is_native: bool,
    pub events: &'static [EventRow],
    /// What a team must know of an event: why it is not in `events`, or what it lacks there.
    pub limits: &'static [(&'static str, &'static str)],
    pub tools: &'static [Tool],
    pub quirks: &'static [Quirk],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quirk {
    /// Text from before a tool call reaches the model only if it is given after the call.
    DefersContext,
    /// The client also runs the entries that are written for another one.
    ReadsForeignEntries,
    /// The client takes a linked worktree's entries from the main checkout.
    ReadsMainCheckout,
}

/// One of the client's events, and one of Claude Code's that it may stand for.
pub struct EventRow {
    pub in_pack: &'static str,
    pub own: &'static str,
    pub takes: &'static [Takes],
}

/// A kind of answer that a client acts on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Block,
    Ask,
    Allow,
    /// Changed arguments for the tool.
    Input,
    /// Text for the model.
    Context,
    /// Text for the user.
    Message,
    /// The end of the turn.
    Stop,
}

/// One of the client's tools, and one of Claude Code's that it may stand for.
pub struct Tool {
    pub in_pack: &'static str,
    pub own: &'static str,
    /// The arguments that have another name: the client's, and Claude Code's.
    pub keys: &'static [(&'static str, &'static str)],
}

impl Profile {
    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    pub fn takes(&self, event: &str, answer: Takes) -> bool {
        let mut rows = self.events.iter();
        let row = rows.find(|row| row.in_pack == event);
        row.map_or(answer == Takes::Message, |row| row.takes.contains(&answer))
    }

    /// Returns Claude Code's name for one of the client's events.
    pub fn event_in_pack(&self, own: &str) -> Option<&'static str> {
        let row = self.events.iter().find(|row| row.own == own)?;
        Some(row.in_pack)
    }

    pub fn tool(&self, own: &str) -> Option<&'static Tool> {
        self.tools.iter().find(|tool| tool.own == own)
    }
}

impl EventRow {
    pub const fn new(in_pack: &'static str, own: &'static str, takes: &'static [Takes]) -> Self {
        Self {
            in_pack,
            own,
            takes,
        }
    }

    pub const fn same(name: &'static str, takes: &'static [Takes]) -> Self {
        Self::new(name, name, takes)
    }
}

impl Tool {
    pub const fn new(in_pack: &'static str, own: &'static str) -> Self {
        Self {
            in_pack,
            own,
            keys: &[],
        }
    }

    pub const fn same(name: &'static str) -> Self {
        Self::new(name, name)
    }

    pub const fn with_keys(self, keys: &'static [(&'static str, &'static str)]) -> Self {
        Self { keys, ..self }
    }
}
