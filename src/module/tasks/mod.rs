//! The module `tasks`: the board as a session reads it at its start.

pub mod briefing;
pub mod unattended;
