//! The limits on the work of one analysis.
//!
//! The command and the project's code that it runs have a budget each, so that a large script
//! cannot get a short command denied.

use std::time::Duration;

/// Well below the 10 seconds after which a client gives the hook up and lets the call through.
pub const TIMEOUT: Duration = Duration::from_secs(4);
/// Followed code is left earlier, so that there is time for the rest of the command.
pub const PROJECT_TIMEOUT: Duration = Duration::from_millis(3500);

/// The work that the command may take, in bytes of text handled. It bounds time and memory where a
/// short command expands without end.
pub const COMMAND_BUDGET: usize = 96 << 20;
/// What one step costs besides its text.
pub const STEP_COST: usize = 512;
/// What one node of a script's syntax tree costs.
pub const NODE_COST: usize = 64;
/// What one byte of followed code costs to parse. No limit on the command bounds its size.
pub const PARSED_BYTE_COST: usize = 16;
/// What one search of the disk for the matches of a glob costs.
pub const SEARCH_COST: usize = 256 << 10;

/// Code below both of these limits is analysed without a thread of its own.
const SMALL_CODE_BYTES: usize = 2048;
const SMALL_CODE_NESTING: usize = 8;
/// Each of these may start a level of nesting.
const NESTING_TOKENS: [&str; 8] = ["(", "{", "[", "if", "for", "while", "until", "case"];

/// How much of the project's code an analysis follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Only as much as a small stack and a moment allow, which is enough for most commands.
    Quick,
    /// All that the limits allow. It needs a thread with a large stack.
    Full,
}

impl Pass {
    /// The work that all followed code may take together.
    pub fn project_budget(self) -> usize {
        match self {
            Self::Quick => 1 << 20,
            Self::Full => 24 << 20,
        }
    }
}

/// Whether `code` is too short and too flat to overflow the stack or to take long.
pub fn is_small(code: &str) -> bool {
    if code.len() >= SMALL_CODE_BYTES {
        return false;
    }

    let nesting: usize = NESTING_TOKENS
        .iter()
        .map(|token| code.matches(token).count())
        .sum();
    nesting < SMALL_CODE_NESTING
}
