//! Finds the existing paths that a glob matches. The search is bounded, so it may miss some.

use super::host::{Entry, Machine};
use super::partial_text::Text;

/// How many names one search may read.
const MAX_NAMES: usize = 4000;
const NAME_COST: usize = 64;
/// `**` does not descend into these, which are large and hold no file of the project's own.
const SKIPPED_FOLDERS: [&str; 4] = [".git", "node_modules", ".venv", "target"];

/// What a search has found.
pub struct Matches {
    /// Absolute paths, in the order of their names.
    pub paths: Vec<String>,
    /// False if the search was cut short.
    pub is_complete: bool,
    /// The work that it took, in the units of the trace's budget.
    pub cost: usize,
}

/// The paths below the absolute path `directory` that the relative `pattern` matches.
pub fn expand(machine: &dyn Machine, directory: &str, pattern: &str) -> Matches {
    let names: Vec<&str> = pattern
        .split('/')
        .filter(|name| !name.is_empty() && *name != ".")
        .collect();
    let mut matches = Matches {
        paths: Vec::new(),
        is_complete: true,
        cost: 0,
    };

    // Each pending path has matched the names before its index.
    let mut pending = vec![(directory.trim_end_matches('/').to_owned(), 0)];
    let mut names_read = 0;
    while let Some((path, index)) = pending.pop() {
        let Some(&name) = names.get(index) else {
            if machine.entry(&path) != Entry::Missing {
                matches.paths.push(path);
            }
            continue;
        };
        if !Text::from(name).is_glob() {
            pending.push((format!("{path}/{name}"), index + 1));
            continue;
        }

        let children = machine.list(&path);
        names_read += 1 + children.len();
        if names_read > MAX_NAMES {
            matches.is_complete = false;
            break;
        }

        if name == "**" {
            for child in children {
                if child.is_directory && !SKIPPED_FOLDERS.contains(&child.name.as_str()) {
                    pending.push((format!("{path}/{}", child.name), index));
                }
            }
            pending.push((path, index + 1));
        } else if let Ok(pattern) = glob::Pattern::new(name) {
            for child in children {
                if pattern.matches_with(&child.name, machine.flavor().glob_options()) {
                    pending.push((format!("{path}/{}", child.name), index + 1));
                }
            }
        }
    }

    matches.paths.sort();
    matches.cost = names_read * NAME_COST;
    matches
}
