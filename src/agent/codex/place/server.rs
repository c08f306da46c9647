//! An MCP server as a table. Codex fills in no `${NAME}`, but has keys that name variables.

use super::{SERVERS, SERVERS_KEY};
use crate::agent::place::server::{self, Local, Remote, Transport};
use crate::agent::place::variables::{self, Reference};
use crate::agent::place::{Placement, Placing, names, prompt};
use crate::pack::{Item, Server};
use crate::reconcile::ScopeKind;
use crate::reconcile::edit::json::Value;
use crate::reconcile::edit::{Editor, Table};

const BEARER_KEY: &str = "bearer_token_env_var";

type Members<'s> = Vec<(&'s str, Value)>;

pub fn place(server: &Server, placing: &Placing) -> Result<Placement, String> {
    let transport = Transport::of(server, placing)?;
    let mut members = match &transport {
        Transport::Local(local) if transport.names_root() => served(server, local, placing),
        Transport::Local(local) => direct(local).unwrap_or_else(|| served(server, local, placing)),
        Transport::Remote(remote) => reached(server, remote)?,
    };
    members.retain(|(_, value)| match value {
        Value::Scalar(_) => true,
        Value::Array(elements) => !elements.is_empty(),
        Value::Object(members) => !members.is_empty(),
    });

    let table = Table {
        key: SERVERS_KEY,
        name: table_name(server, placing)?,
        value: Value::of_members(members),
    };
    let placement = Placement::from(placing.piece(&SERVERS, Editor::Table(table)));
    Ok(placement.without(transport.losses(server, &[BEARER_KEY])))
}

/// Fails if the name has to change, and another server would have the new one too.
fn table_name(server: &Server, placing: &Placing) -> Result<String, String> {
    let name = names::identifier(&server.name);
    let is_rival = |item: &Item| match item {
        Item::Server(other) => other.name != server.name && names::identifier(&other.name) == name,
        _ => false,
    };
    if name != server.name && placing.pack.items.iter().any(is_rival) {
        return Err(format!(
            "another server is also `{name}` in this client; rename one of them"
        ));
    }
    Ok(name)
}

/// Returns `None` unless Codex can start the server by itself.
fn direct(local: &Local) -> Option<Members<'_>> {
    if local.words().any(has_variable) {
        return None;
    }
    let mut literal = Vec::new();
    for (name, value) in &local.env {
        if !has_variable(value) {
            literal.push((name.as_str(), Value::string(value)));
        } else if only_variable(value) != Some(name) {
            return None;
        }
    }

    let mut members = vec![
        ("command", Value::string(&local.command)),
        ("args", prompt::strings(&local.args)),
    ];
    members.extend(local.cwd.as_deref().map(|it| ("cwd", Value::string(it))));
    let passed_on = local.variables().into_iter().map(|it| it.name);
    let passed_on = passed_on.filter(|name| literal.iter().all(|(other, _)| other != name));
    members.push(("env_vars", prompt::strings(passed_on)));
    members.push(("env", Value::of_members(literal)));
    Some(members)
}

fn served(server: &Server, local: &Local, placing: &Placing) -> Members<'static> {
    // Codex keeps all but a few variables from a server, and workban finds the user's packs by this one.
    const CONFIG_HOME: &str = "XDG_CONFIG_HOME";
    let mut passed_on: Vec<&str> = local.variables().iter().map(|it| it.name).collect();
    if placing.scope == ScopeKind::User && !passed_on.contains(&CONFIG_HOME) {
        passed_on.push(CONFIG_HOME);
    }
    vec![
        ("command", Value::string(server::PROGRAM)),
        ("args", server::serve_arguments(server, placing)),
        ("env_vars", prompt::strings(passed_on)),
    ]
}

fn reached(server: &Server, remote: &Remote) -> Result<Members<'static>, String> {
    if remote.protocol != "http" {
        return Err(format!(
            "Codex reaches no server by {}, only by http",
            remote.protocol
        ));
    }
    if has_variable(&remote.url) {
        return Err("Codex fills in no variable in a `url`".to_owned());
    }

    // A plugin that is written for Codex has its key already.
    let mut bearer = server
        .definition
        .member(BEARER_KEY)
        .and_then(Value::as_string);
    let (mut literal, mut from_variables) = (Vec::new(), Vec::new());
    for (name, value) in &remote.headers {
        let token = value.strip_prefix("Bearer ").and_then(only_variable);
        if !has_variable(value) {
            literal.push((name.as_str(), Value::string(value)));
        } else if let Some(variable) = only_variable(value) {
            from_variables.push((name.as_str(), Value::string(variable)));
        } else if token.is_some() && name.eq_ignore_ascii_case("authorization") {
            bearer = token.map(str::to_owned);
        } else {
            return Err(format!(
                "Codex cannot build the header `{name}`; let one variable without a default hold its whole value"
            ));
        }
    }

    let mut members = vec![("url", Value::string(&remote.url))];
    members.extend(bearer.map(|it| (BEARER_KEY, Value::string(&it))));
    members.push(("http_headers", Value::of_members(literal)));
    members.push(("env_http_headers", Value::of_members(from_variables)));
    Ok(members)
}

fn has_variable(text: &str) -> bool {
    variables::references(text).any(|it| it.has_braces)
}

/// Returns the variable whose value the whole text stands for.
fn only_variable(text: &str) -> Option<&str> {
    let is_whole = |it: &Reference| it.has_braces && it.span == (0..text.len());
    let reference = variables::references(text).find(is_whole)?;
    reference
        .default
        .is_none_or(str::is_empty)
        .then_some(reference.name)
}
