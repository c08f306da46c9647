//! Which of a pack's files its hooks and servers name.
//!
//! The digest leaves Markdown out, so that rules can be edited freely. A Markdown file that is run
//! could thus change unseen, and is refused. The executable bit alone is no sign of that: it runs
//! nothing, and some file systems give it to every file.

use super::manifest::within_pack;
use super::offer::{refusal, shown};
use crate::base::error::{Error, Problem, Result};
use crate::pack::{Files, Item, layout};
use crate::reconcile::edit::json::Value;

/// The members of a handler or a server that say what is started.
const KEYS: [&str; 5] = ["command", "commandWindows", "args", "env", "cwd"];
const QUOTES: [char; 3] = ['"', '\'', '`'];
const OPERATORS: [char; 8] = [';', '|', '&', '(', ')', '<', '>', '\n'];

/// Returns the paths in the pack that an item's command lines name.
pub fn named_paths(item: &Item, files: &Files) -> Vec<String> {
    let lines = lines(item);
    lines.iter().flat_map(|it| paths_in(it, files)).collect()
}

/// Whether an item starts anything from the pack's folder, or can.
pub fn can_run_scripts(item: &Item) -> bool {
    match item {
        Item::Hooks(hooks) => hooks.iter().any(|hook| !hook.command.is_empty()),
        _ => lines(item)
            .iter()
            .any(|it| it.contains(layout::ROOT_VARIABLE)),
    }
}

/// Refuses an item that may run what the digest does not cover. `path` is the file that defines it.
pub fn check(item: &Item, path: &str, files: &Files) -> Result<()> {
    for line in lines(item).iter().filter(|it| !only_prints(it)) {
        if let Some(outside) = after_root(line).map(first_word).find(|it| climbs_out(it)) {
            let cause = format!("the path `{}` leaves the pack", shown(outside));
            return Err(refusal(path, &Problem::new(cause)));
        }
        if let Some(script) = paths_in(line, files).find(|it| layout::is_markdown(it)) {
            let sign = format!("a command line in {} names it", shown(path));
            return Err(in_disguise(&script, &sign));
        }
    }
    Ok(())
}

pub fn in_disguise(path: &str, sign: &str) -> Error {
    let cause = format!("{sign}, but a Markdown file may change without approval");
    refusal(path, &Problem::new(cause))
        .hint("give the file another extension, or skip what runs it")
}

/// Whether the line is a plain `cat`, with which a hook gives the agent a text.
fn only_prints(line: &str) -> bool {
    line.starts_with("cat ") && !line.contains(OPERATORS) && !line.contains('`')
}

fn lines(item: &Item) -> Vec<String> {
    let definitions = match item {
        Item::Hooks(hooks) => hooks.iter().map(|hook| &hook.handler).collect(),
        Item::Server(server) => vec![&server.definition],
        _ => Vec::new(),
    };
    let mut lines = Vec::new();
    for definition in definitions {
        for value in KEYS.iter().filter_map(|key| definition.member(key)) {
            match value {
                Value::Array(elements) => {
                    lines.extend(elements.iter().filter_map(Value::as_string));
                }
                Value::Object(members) => {
                    lines.extend(members.iter().filter_map(|it| it.1.as_string()));
                }
                Value::Scalar(_) => lines.extend(value.as_string()),
            }
        }
    }
    lines
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || QUOTES.contains(&character) || OPERATORS.contains(&character)
}

fn first_word(text: &str) -> &str {
    text.split(ends_word).next().unwrap_or_default()
}

fn climbs_out(path: &str) -> bool {
    path.contains("..") && within_pack(path).is_none()
}

/// Yields what follows each mention of the pack's root and its slash.
fn after_root(line: &str) -> impl Iterator<Item = &str> {
    let rests = line.split(layout::ROOT_VARIABLE).skip(1);
    rests.filter_map(|rest| {
        let (variable, path) = rest.split_once(['/', '\\'])?;
        (!variable.contains(char::is_whitespace)).then(|| path.trim_start_matches(QUOTES))
    })
}

fn paths_in<'l>(line: &'l str, files: &'l Files) -> impl Iterator<Item = String> + 'l {
    let from_root = after_root(line).filter_map(|path| {
        // Only the files can tell whether a space ends the path.
        let with_spaces = within_pack(path.split(QUOTES).next()?);
        let with_spaces = with_spaces.filter(|it| files.contains_key(it));
        with_spaces.or_else(|| within_pack(first_word(path)))
    });

    // After a `cd` into the pack, any word may be one of its files.
    let enters_pack =
        line.contains(layout::ROOT_VARIABLE) && line.split(ends_word).any(|word| word == "cd");
    let words = line.split(ends_word).filter(move |_| enters_pack);
    let relative = words.filter_map(within_pack);
    from_root.chain(relative.filter(|it| files.contains_key(it)))
}
