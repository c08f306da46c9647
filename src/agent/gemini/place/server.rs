//! An MCP server for Gemini CLI, which has Claude Code's form with other keys.

use super::SERVERS;
use crate::agent::place::server::{self, Transport};
use crate::agent::place::{Placement, Placing};
use crate::pack::Server;
use crate::reconcile::edit::json::Value;

const LOCAL_KEYS: [&str; 4] = ["command", "args", "env", "cwd"];
const REMOTE_KEYS: [&str; 2] = ["url", "headers"];

pub fn place(server: &Server, placing: &Placing) -> Result<Placement, String> {
    let transport = Transport::of(server, placing)?;
    // Through workban, a `$NAME` stays as it is.
    let is_served = transport.names_root() || transport.bare_reference().is_some();
    let entry = transport.entry(server, is_served, placing);

    let mut members = Vec::new();
    let (keys, changed_text): (&[&str], _) = match &transport {
        Transport::Local(_) => (&LOCAL_KEYS, None),
        Transport::Remote(remote) if remote.protocol == "ws" => {
            return Err("Gemini CLI reaches no server by ws, only by http or sse".to_owned());
        }
        Transport::Remote(remote) => {
            members.push(("type", Value::string(remote.protocol)));
            (&REMOTE_KEYS, transport.loss_of_dollar())
        }
    };

    // Any other key is an error in the settings, or like `trust` grants what Claude Code does not.
    let mut more = Vec::new();
    for (key, value) in server::members(&entry) {
        if keys.contains(&key.as_str()) || is_setting(key, value) {
            members.push((key, value.clone()));
            more.push(key.as_str());
        }
    }
    let placement =
        server::place_member(&server.name, Value::of_members(members), &SERVERS, placing);
    Ok(placement
        .without(transport.losses(server, &more))
        .without(changed_text))
}

fn is_setting(key: &str, value: &Value) -> bool {
    match (key, value) {
        ("timeout", Value::Scalar(milliseconds)) => milliseconds.parse::<u64>().is_ok(),
        ("includeTools" | "excludeTools", Value::Array(names)) => {
            names.iter().all(|it| it.as_string().is_some())
        }
        _ => false,
    }
}
