//! An MCP server for OpenCode, which has `{env:NAME}` for a variable, and no defaults.

use super::SERVERS;
use crate::agent::place::server::{self, Local, PROGRAM, Remote, Transport};
use crate::agent::place::{Placement, Placing, prompt, variables};
use crate::pack::Server;
use crate::reconcile::edit::json::Value;

/// The client replaces these wherever they stand in its settings, and stops at a missing file.
const OWN_REFERENCES: [&str; 2] = ["{env:", "{file:"];

type Members = Vec<(&'static str, Value)>;

pub fn place(server: &Server, placing: &Placing) -> Result<Placement, String> {
    let transport = Transport::of(server, placing)?;
    let members = match &transport {
        Transport::Remote(remote) => remote_entry(remote)?,
        Transport::Local(local) => {
            let direct = local_entry(local).ok();
            let direct = direct.filter(|_| local.cwd.is_none() && !transport.names_root());
            let mut members = vec![("type", Value::string("local"))];
            members.extend(direct.unwrap_or_else(|| served_entry(server, placing)));
            members
        }
    };
    let placement =
        server::place_member(&server.name, Value::of_members(members), &SERVERS, placing);
    Ok(placement.without(transport.losses(server, &[])))
}

fn local_entry(local: &Local) -> Result<Members, String> {
    let words: Result<Vec<String>, String> = local.words().map(translate).collect();
    let mut members = vec![("command", prompt::strings(words?))];
    if !local.env.is_empty() {
        members.push(("environment", object(&local.env)?));
    }
    Ok(members)
}

/// A server inherits all of the client's variables, so workban finds those that it needs.
fn served_entry(server: &Server, placing: &Placing) -> Members {
    let mut words = vec![Value::string(PROGRAM)];
    if let Value::Array(arguments) = server::serve_arguments(server, placing) {
        words.extend(arguments);
    }
    vec![("command", Value::Array(words))]
}

fn remote_entry(remote: &Remote) -> Result<Members, String> {
    if remote.protocol == "ws" {
        return Err("OpenCode reaches no server by ws, only by http or sse".to_owned());
    }
    let mut members = vec![
        ("type", Value::string("remote")),
        ("url", Value::string(&translate(&remote.url)?)),
    ];
    if !remote.headers.is_empty() {
        members.push(("headers", object(&remote.headers)?));
    }
    Ok(members)
}

fn object(pairs: &[(String, String)]) -> Result<Value, String> {
    let mut members = Vec::new();
    for (name, value) in pairs {
        check_is_literal(name)?;
        members.push((name.clone(), Value::string(&translate(value)?)));
    }
    Ok(Value::Object(members))
}

/// Gives each `${NAME}` the client's form. There, a variable that is not set is empty.
fn translate(text: &str) -> Result<String, String> {
    check_is_literal(text)?;
    let mut references = variables::references(text);
    if let Some(reference) = references.find(|it| it.default.is_some_and(|it| !it.is_empty())) {
        let name = reference.name;
        return Err(format!(
            "OpenCode has no default for a variable; write `${{{name}}}`"
        ));
    }
    let own_form =
        |it: &variables::Reference| it.has_braces.then(|| format!("{{env:{}}}", it.name));
    Ok(variables::replace(text, own_form).into_owned())
}

fn check_is_literal(text: &str) -> Result<(), String> {
    match OWN_REFERENCES.iter().find(|it| text.contains(**it)) {
        Some(start) => Err(format!(
            "OpenCode would fill in what starts with `{start}`, which Claude Code leaves as it is"
        )),
        None => Ok(()),
    }
}
