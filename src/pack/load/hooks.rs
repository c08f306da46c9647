//! Reads a pack's hooks, from its hook files and its manifest.

use std::time::Duration;

use super::json_file::{JsonFile, Node, member};
use super::manifest::{Manifest, json_paths};
use super::offer::{Offer, refusal, shown};
use crate::base::error::Result;
use crate::pack::{Files, Hook, Item, Kind, layout};
use crate::reconcile::edit::handlers::{self, Handler};
use crate::reconcile::edit::json::{Json, Value};

const KEY: &str = "hooks";
/// The keys that may stand beside the events in a file without the wrapper.
const OTHER_KEYS: [&str; 4] = ["$schema", "description", "version", KEY];
/// Each handler gets a copy of its event's name and its matcher.
const MAX_SHARED_BYTES: usize = 2048;

pub fn find<'f>(files: &'f Files, manifest: &Manifest<'f>) -> Option<Offer<'f>> {
    let paths = json_paths(files, layout::HOOKS_FILE, manifest.hooks.as_ref());
    let inline = manifest.inline(KEY);
    let path = paths
        .first()
        .or(inline.first().map(|(file, _)| &file.path))?;

    let in_files = paths.iter().map(|path| {
        let file = JsonFile::parse(files, path)?;
        read(&file, &file.json.root)
    });
    let in_manifest = inline.iter().map(|(file, node)| read(file, node));
    let lists: Result<Vec<Vec<Hook>>> = in_files.chain(in_manifest).collect();
    let hooks = lists.map(|lists| lists.into_iter().flatten().collect::<Vec<_>>());
    if hooks.as_ref().is_ok_and(Vec::is_empty) {
        return None;
    }

    let offer = Offer::new(Kind::Hooks.name().to_owned(), path, hooks.map(Item::Hooks));
    Some(Offer { paths, ..offer })
}

/// Reads an object of events, with or without the wrapper `hooks`.
fn read<'f>(file: &JsonFile<'f>, object: &Node<'f>) -> Result<Vec<Hook>> {
    let events = member(object, KEY).unwrap_or(object);
    for event in file.members(events, "`hooks`")? {
        let name = event.name.as_str();
        if OTHER_KEYS.contains(&name) {
            continue;
        }
        check_length(file, &event.value, name, "an event's name")?;
        for group in file.elements(&event.value, &format!("`{}`", shown(name)))? {
            check_group(file, group)?;
        }
    }

    let events = file
        .text_of(events)
        .replace(layout::OPEN_ROOT, layout::ROOT);
    let wrapped = format!("{{\"{KEY}\":{events}}}");
    let json = Json::parse(&wrapped).map_err(|it| refusal(file.path, &it))?;
    Ok(handlers::unjudged(&json).into_iter().map(hook).collect())
}

fn check_group<'f>(file: &JsonFile<'f>, group: &Node<'f>) -> Result<()> {
    file.members(group, "a group of handlers")?;
    let matcher = file.string_at(group, "matcher")?.unwrap_or_default();
    check_length(file, group, matcher, "a matcher")?;
    let Some(handlers) = member(group, KEY) else {
        return Err(file.error(group, "a group of handlers must have `hooks`"));
    };

    for handler in file.elements(handlers, "a group's `hooks`")? {
        file.members(handler, "a handler")?;
        file.strings_at(handler, "args")?;
        let command = file.string_at(handler, "command")?.unwrap_or_default();
        let kind = file.string_at(handler, "type")?;
        if matches!(kind, None | Some("command")) && command.trim().is_empty() {
            return Err(file.error(handler, "this handler must have a `command`"));
        }
        if let Some(timeout) = member(handler, "timeout")
            && seconds(file.text_of(timeout)).is_none()
        {
            return Err(file.error(timeout, "`timeout` must be a number of seconds"));
        }
    }
    Ok(())
}

fn check_length(file: &JsonFile, node: &Node, text: &str, what: &str) -> Result<()> {
    if text.len() > MAX_SHARED_BYTES {
        return Err(file.error(node, format!("{what} is over {MAX_SHARED_BYTES} bytes")));
    }
    Ok(())
}

/// Rounds up, since some clients take only whole seconds.
fn seconds(number: &str) -> Option<u64> {
    let time = Duration::try_from_secs_f64(number.parse().ok()?).ok()?;
    Some(time.as_secs() + u64::from(time.subsec_nanos() > 0))
}

fn hook(handler: Handler) -> Hook {
    let string = |key| handler.value.member(key).and_then(Value::as_string);
    let is_command = string("type").is_none_or(|it| it == "command");
    let timeout = handler.value.member("timeout");
    Hook {
        command: string("command").filter(|_| is_command).unwrap_or_default(),
        timeout_seconds: timeout
            .and_then(|it| seconds(&it.canonical()))
            .filter(|it| *it > 0),
        matcher: handler.matcher.as_ref().and_then(Value::as_string),
        event: handler.event,
        handler: handler.value,
    }
}
