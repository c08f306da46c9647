//! What is remembered per agent session, and the work that hooks leave to a detached process.

pub mod background;
pub mod cache;
pub mod calls;
pub mod commits;
pub mod evidence;
pub mod incidents;
pub mod last_guard;
pub mod membership;
mod note;
pub mod openings;
pub mod outbox;
pub mod presumption;
pub mod record;
pub mod reminder;
pub mod start;
pub mod subagents;
pub mod tally;
pub mod warnings;
pub mod worker;

pub use self::note::prune;
