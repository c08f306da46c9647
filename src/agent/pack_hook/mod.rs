//! What the adapters share in running a pack's hooks, which are written for Claude Code.
//!
//! An adapter gives a [`Profile`] of its client, and a [`Translator`] for its JSON.
//!
//! - `entry` says what to write into the client's hook file, and what is not carried.
//! - `call` holds an event as Claude Code would tell it, and `patch` splits a patch into files.
//! - `filter` applies a handler's matcher and its `if`.
//! - `launch` makes the process of a handler or a server, and `quoting` reads a shell's quotes.
//! - `reply` reads what a script has answered, and fits that to what the client takes.

mod call;
pub(super) mod entry;
mod filter;
mod launch;
mod patch;
mod profile;
mod quoting;
mod reply;

pub use self::call::{Call, Object, Payload, rename};
pub use self::entry::{is_async, seconds_for};
pub use self::filter::Filter;
pub use self::launch::Launcher;
pub use self::profile::{EventRow, Profile, Quirk, Takes, Tool};
pub use self::reply::{Decision, Ended, Reply, put};
use crate::base::env::Env;

pub const BEFORE_TOOL: &str = "PreToolUse";
pub const AFTER_TOOL: &str = "PostToolUse";
pub const AFTER_FAILURE: &str = "PostToolUseFailure";
pub const PERMISSION_REQUEST: &str = "PermissionRequest";
pub const PROMPT: &str = "UserPromptSubmit";

/// Translates between a client's JSON and Claude Code's.
pub trait Translator: Sync {
    fn profile(&self) -> &'static Profile;

    /// Returns `None` for input that is not the client's payload.
    fn read(&self, input: &[u8], env: &Env) -> Option<Call>;

    /// Returns the JSON for stdout. `reply` has only what the client takes at this event.
    fn write(&self, reply: &Reply, call: &Call) -> Object;
}
