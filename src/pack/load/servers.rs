//! Reads a pack's MCP servers, from its server files and its manifest.

use std::collections::HashSet;

use super::json_file::{JsonFile, Node, member};
use super::manifest::{Manifest, json_paths, within_pack};
use super::offer::{Offer, shown};
use crate::base::error::Result;
use crate::pack::{Files, Item, Kind, Server, layout};
use crate::reconcile::edit::json::{self, Value};

/// Stands for the servers of a file that cannot be read, whose names nobody knows.
pub const UNREADABLE: &str = "mcp/";
const KEY: &str = "mcpServers";
/// The keys under which a file may have its servers.
const WRAPPERS: [&str; 3] = [KEY, "mcp_servers", "servers"];
/// A refusal counts the lines before its place, which must not be done for each of many servers.
const MAX_SERVERS: usize = 500;

pub fn find<'f>(files: &'f Files, manifest: &Manifest<'f>) -> Vec<Offer<'f>> {
    let is_open = (manifest.file.as_ref()).is_some_and(|it| it.path == layout::OPEN_MANIFEST);
    let usual = if is_open && files.contains_key(layout::OPEN_SERVERS_FILE) {
        layout::OPEN_SERVERS_FILE
    } else {
        layout::SERVERS_FILE
    };
    let mut paths = json_paths(files, usual, manifest.servers.as_ref());
    if !paths.contains(&layout::SERVERS_FILE) {
        paths.extend(json_paths(files, layout::SERVERS_FILE, None));
    }

    let mut offers = Vec::new();
    let mut add = |path, found: Result<Vec<Offer<'f>>>| match found {
        Ok(found) => offers.extend(found),
        Err(error) => offers.push(Offer::new(UNREADABLE.to_owned(), path, Err(error))),
    };
    for path in paths {
        let file = JsonFile::parse(files, path);
        add(path, file.and_then(|it| read(&it, &it.json.root, files)));
    }
    for (file, node) in manifest.inline(KEY) {
        add(file.path, read(file, node, files));
    }

    // A pack for several clients may say the same in its manifest and in a file.
    let mut seen = HashSet::new();
    offers.retain(|offer| match &offer.item {
        Ok(Item::Server(it)) => seen.insert((it.name.clone(), it.definition.canonical())),
        _ => true,
    });
    offers
}

/// Returns the text of a server file that has only the servers with these names.
pub fn file_with_only(files: &Files, path: &str, names: &HashSet<&str>) -> Result<String> {
    let file = JsonFile::parse(files, path)?;
    let servers = file.members(unwrapped(&file.json.root), "the servers")?;
    let chosen = servers.iter().filter(|it| names.contains(it.name.as_str()));
    let members = chosen.map(|it| (it.name.as_str(), file.json.value_of(&it.value)));
    Ok(json::pretty(&Value::object(
        KEY,
        Value::of_members(members),
    )))
}

fn unwrapped<'n, 'f>(object: &'n Node<'f>) -> &'n Node<'f> {
    let is_a_server = |node| {
        let is_string = |key| member(node, key).is_some_and(|it| it.as_string_lit().is_some());
        is_string("command") || is_string("url")
    };
    let mut wrapped = WRAPPERS.iter().filter_map(|key| member(object, key));
    wrapped.find(|it| !is_a_server(it)).unwrap_or(object)
}

fn read<'f>(file: &JsonFile<'f>, object: &Node<'f>, files: &Files) -> Result<Vec<Offer<'f>>> {
    let object = unwrapped(object);
    let servers = file.members(object, "the servers")?;
    if servers.len() > MAX_SERVERS {
        return Err(file.error(object, format!("there are over {MAX_SERVERS} servers")));
    }

    let mut offers = Vec::new();
    for server in servers.iter().filter(|it| it.name.as_str() != "$schema") {
        let name = server.name.as_str();
        let item = check(file, name, &server.value).map(|()| {
            Item::Server(Server {
                name: name.to_owned(),
                definition: from_packs_root(file.json.value_of(&server.value), files),
            })
        });
        let name = format!("{}/{name}", Kind::Server.name());
        offers.push(Offer::new(name, file.path, item));
    }
    Ok(offers)
}

fn check<'f>(file: &JsonFile<'f>, name: &str, server: &Node<'f>) -> Result<()> {
    let what = format!("the server `{}`", shown(name));
    file.members(server, &what)?;
    file.string_at(server, "type")?;
    file.string_at(server, "cwd")?;
    file.strings_at(server, "args")?;
    for key in ["env", "headers"] {
        let Some(object) = member(server, key) else {
            continue;
        };
        for variable in file.members(object, &format!("`{key}`"))? {
            file.string(&variable.value, &format!("each value in `{key}`"))?;
        }
    }

    let (command, url) = (
        file.string_at(server, "command")?,
        file.string_at(server, "url")?,
    );
    if command.or(url).is_none() {
        return Err(file.error(server, format!("{what} must have a `command` or a `url`")));
    }
    Ok(())
}

/// Spells the ways in which other plugin formats name the pack's files as Claude Code does.
///
/// In a Codex plugin, `"cwd": "."` is the plugin's folder. In a repo it would be another one.
fn from_packs_root(mut definition: Value, files: &Files) -> Value {
    let starts_in_pack = definition.member("cwd").and_then(Value::as_string);
    let starts_in_pack = starts_in_pack.is_some_and(|it| matches!(it.as_str(), "." | "./"));
    let mut names_a_file = false;
    let mut respell = |text: String| match within_pack(&text) {
        Some(path) if starts_in_pack && text.contains(['/', '.']) && files.contains_key(&path) => {
            names_a_file = true;
            format!("{}/{path}", layout::ROOT)
        }
        _ => text.replace(layout::OPEN_ROOT, layout::ROOT),
    };
    map_strings(&mut definition, &mut respell);

    if names_a_file && let Value::Object(members) = &mut definition {
        members.retain(|(key, _)| key != "cwd");
    }
    definition
}

fn map_strings(value: &mut Value, change: &mut impl FnMut(String) -> String) {
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(|it| map_strings(it, change)),
        Value::Object(members) => members
            .iter_mut()
            .for_each(|it| map_strings(&mut it.1, change)),
        Value::Scalar(_) => {
            if let Some(text) = value.as_string() {
                *value = Value::string(&change(text));
            }
        }
    }
}
