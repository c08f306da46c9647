//! What the clients call: stdin to stdout. A hook never fails, and outside a workban repo it does nothing.

mod repair;
mod session;

use std::io::Read;

use jiff::Timestamp;

use crate::agent::Agent;
use crate::agent::payload::Payload;
use crate::env::Env;
use crate::repo::Repo;

/// One invocation by a client, in a workban repo.
pub struct Call<'a> {
    pub env: &'a Env,
    pub now: Timestamp,
    pub agent: Agent,
    pub repo: Repo,
    pub payload: Payload,
}

/// The answer of the hook `name`, if it has one.
pub fn run(name: &str, agent: Agent, env: &Env, now: Timestamp, stdin: impl Read) -> Option<String> {
    let payload = Payload::read(stdin)?;
    let repo = payload.cwd.as_deref().and_then(Repo::governing).or_else(|| Repo::governing(&env.cwd))?;
    let call = Call { env, now, agent, repo, payload };
    (name == "session").then(|| session::run(&call))
}
