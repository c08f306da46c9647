//! Running the guard in a second process, where it could run out of memory.
//!
//! A process that runs out of memory is ended without a chance to answer, and the client would let
//! the call through. So for a large call, or under a cap on memory, this process only passes the
//! input on to a worker, and answers in its place if the worker dies.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};

use crate::agent::Agent;
use crate::base::env::Env;

/// This variable marks the worker, which does the work itself.
const WORKER_VARIABLE: &str = "WORKBAN_WORKER";
/// The input of a larger call goes to a worker. It also bounds what this process keeps of it.
const MAX_INLINE_BYTES: u64 = 64 * 1024;
/// With this much memory, the analysis of a small call reaches its own limits first.
#[cfg(unix)]
const AMPLE_MEMORY_BYTES: u64 = 1 << 30;

/// Reads the start of a hook's input, which is nearly always all of it.
pub fn read_start(stdin: &mut impl Read) -> Vec<u8> {
    let mut start = Vec::with_capacity(8192);
    // After an error, the adapter finds that this is no payload.
    let _ = stdin.take(MAX_INLINE_BYTES).read_to_end(&mut start);
    start
}

pub fn is_needed(start: &[u8], env: &Env) -> bool {
    let is_large = start.len() as u64 == MAX_INLINE_BYTES;
    env.var(WORKER_VARIABLE).is_none() && (is_large || memory_is_capped())
}

#[cfg(unix)]
fn memory_is_capped() -> bool {
    use rustix::process::{Resource, getrlimit};

    [Resource::As, Resource::Data].into_iter().any(|resource| {
        let limit = getrlimit(resource).current;
        limit.is_some_and(|bytes| bytes < AMPLE_MEMORY_BYTES)
    })
}

#[cfg(not(unix))]
fn memory_is_capped() -> bool {
    false
}

/// Has a worker run the guard on `start` followed by `rest`, and returns what it printed.
///
/// It fails if the worker cannot start or does not end normally.
pub fn run_guard(
    start: &[u8],
    rest: &mut impl Read,
    agent: Agent,
    env: &Env,
) -> io::Result<Vec<u8>> {
    let mut worker = Command::new(std::env::current_exe()?)
        .args(["hook", "guard", "--agent", agent.name()])
        .current_dir(&env.cwd)
        .env(WORKER_VARIABLE, "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;

    if let Some(mut pipe) = worker.stdin.take() {
        // If the worker dies meanwhile, its exit status says so.
        let _ = pipe
            .write_all(start)
            .and_then(|()| io::copy(rest, &mut pipe));
    }

    let output = worker.wait_with_output()?;
    if !output.status.success() {
        return Err(io::Error::other(output.status.to_string()));
    }
    Ok(output.stdout)
}
