//! An MCP server for Copilot CLI. In a repo it has Claude Code's file, so it wants the same entry.

use std::path::Path;

use super::SERVERS;
use crate::agent::place::server::{self, Transport};
use crate::agent::place::{Placement, Placing};
use crate::pack::Server;

/// The client reads this file only in a repo without the one that it shares with Claude Code.
const FALLBACK_FILE: &str = ".github/mcp.json";
const SERVER_KEYS: [&str; 2] = ["timeout", "tools"];

pub fn place(server: &Server, placing: &Placing) -> Result<Placement, String> {
    let transport = Transport::of(server, placing)?;
    if matches!(&transport, Transport::Remote(remote) if remote.protocol == "ws") {
        return Err("Copilot CLI reaches no server by ws, only by http or sse".to_owned());
    }

    let is_served = transport.names_root();
    let entry = transport.entry(server, is_served, placing);
    let changed_text = transport.loss_of_dollar().filter(|_| !is_served);
    let placement = server::place_member(&server.name, entry, &SERVERS, placing);
    Ok(placement
        .without(transport.losses(server, &SERVER_KEYS))
        .without(changed_text))
}

/// Says so if a new file at `path` would keep the client from the servers that it has.
pub fn hidden_servers(path: &str, root: &Path) -> Option<String> {
    let hides = Some(path) == SERVERS.repo
        && root.join(FALLBACK_FILE).is_file()
        && !root.join(path).exists();
    hides.then(|| {
        format!(
            "Copilot CLI would no longer read {FALLBACK_FILE} beside a {path}; \
             rename it to {path}, and run `workban sync`"
        )
    })
}
