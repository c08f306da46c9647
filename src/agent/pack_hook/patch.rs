//! Turns a patch in the format of `apply_patch` into calls of Claude Code's `Write` and `Edit`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::base::fs;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verb {
    Add,
    Delete,
    Update,
}

const HEADERS: [(&str, Verb); 3] = [
    ("*** Add File: ", Verb::Add),
    ("*** Delete File: ", Verb::Delete),
    ("*** Update File: ", Verb::Update),
];
const MOVE_HEADER: &str = "*** Move to: ";

/// What a patch does to one file.
struct Change<'p> {
    verb: Verb,
    path: &'p str,
    moved_to: Option<&'p str>,
    hunks: Vec<Hunk>,
}

/// Some lines before and after the change, with their context.
#[derive(Default)]
struct Hunk {
    old: String,
    new: String,
}

/// Returns a tool's name and input for each file.
///
/// A deletion is a `Write` of nothing, and a move an `Edit` of the old path and a `Write` of the
/// new one. Once the patch `has_run`, a path that is gone is left out, since a script that formats
/// or checks each changed file would fail on it.
pub fn calls(
    text: &str,
    locate: &dyn Fn(&str) -> PathBuf,
    has_run: bool,
) -> Vec<(&'static str, Value)> {
    let write = |path: &Path, content: &str| {
        let input = json!({"file_path": path.to_string_lossy(), "content": content});
        ("Write", input)
    };

    let mut calls = Vec::new();
    for change in changes(text) {
        let path = locate(change.path);
        let old: String = change.hunks.iter().map(|it| it.old.as_str()).collect();
        let new: String = change.hunks.iter().map(|it| it.new.as_str()).collect();

        let is_gone = change.verb == Verb::Delete || change.moved_to.is_some();
        match change.verb {
            _ if has_run && is_gone => {}
            Verb::Add | Verb::Delete => calls.push(write(&path, &new)),
            Verb::Update => {
                let input = json!({
                    "file_path": path.to_string_lossy(),
                    "old_string": old,
                    "new_string": new,
                    "replace_all": false,
                });
                calls.push(("Edit", input));
            }
        }

        if let Some(target) = change.moved_to.map(locate) {
            let content = if has_run {
                read(&target)
            } else {
                read(&path).map(|before| change.hunks.iter().fold(before, apply))
            };
            calls.push(write(&target, &content.unwrap_or(new)));
        }
    }
    calls
}

fn read(path: &Path) -> Option<String> {
    fs::read_text(path).ok()?
}

/// The client finds a hunk's place more leniently. What it adds must show in the result even then.
fn apply(text: String, hunk: &Hunk) -> String {
    if hunk.old.is_empty() || !text.contains(&hunk.old) {
        return text + &hunk.new;
    }
    text.replacen(&hunk.old, &hunk.new, 1)
}

fn changes(patch: &str) -> Vec<Change<'_>> {
    let mut changes: Vec<Change> = Vec::new();
    for line in patch.trim_end().lines() {
        // Within an update, an indented header is a line of context.
        let header = match changes.last() {
            Some(change) if change.verb == Verb::Update => line.trim_end(),
            _ => line.trim(),
        };

        let mut headers = HEADERS.into_iter();
        if let Some((path, verb)) = headers.find_map(|it| Some((header.strip_prefix(it.0)?, it.1)))
        {
            changes.push(Change {
                verb,
                path,
                moved_to: None,
                hunks: vec![Hunk::default()],
            });
        } else if let Some(change) = changes.last_mut() {
            match header.strip_prefix(MOVE_HEADER) {
                Some(target) => change.moved_to = Some(target),
                None if line.starts_with("@@") => change.hunks.push(Hunk::default()),
                None => change.add_line(line),
            }
        }
    }
    changes
}

impl Change<'_> {
    fn add_line(&mut self, line: &str) {
        let Some(Hunk { old, new }) = self.hunks.last_mut() else {
            return;
        };
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
        match (sign, self.verb) {
            ("+", _) => new.extend([text, "\n"]),
            ("-", Verb::Update) => old.extend([text, "\n"]),
            (" ", Verb::Update) => {
                old.extend([text, "\n"]);
                new.extend([text, "\n"]);
            }
            _ => {}
        }
    }
}
