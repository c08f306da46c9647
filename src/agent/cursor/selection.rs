//! Which of workban's handlers Cursor takes from Claude Code's settings.

use crate::agent::entries::{self, Entry};
use crate::agent::matcher::Dialect;
use crate::agent::selection::{Selection, Start, Trigger};
use crate::base::error::{Error, Result};
use crate::base::fs;
use crate::reconcile::edit::json::Value;

const SETTINGS: &str = ".claude/settings.json";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

pub fn select(trigger: Trigger, start: Start) -> Selection {
    let workspace = &start.env.cwd;
    let mut paths = vec![workspace.join(LOCAL_SETTINGS), workspace.join(SETTINGS)];
    paths.extend(start.env.home().map(|home| home.join(SETTINGS)));

    let mut selection = Selection::default();
    let mut commands = Vec::new();
    for path in paths {
        let bytes = fs::read_regular_file(&path).unwrap_or_default();
        let mut found = entries::read(&String::from_utf8_lossy(&bytes), &start.display(&path));
        found.retain(|entry| entry.is_meant_for(trigger));

        for entry in found {
            // An identical command runs once.
            let command = entry.json_of("command");
            match check_applies(&entry, trigger) {
                Err(cause) => selection.skipped.push(cause),
                Ok(()) if commands.contains(&command) => {}
                Ok(()) => {
                    commands.push(command);
                    selection.running.push(entry.into_running(Vec::new()));
                }
            }
        }
    }

    if *workspace != start.repo.root {
        let cause = "Cursor loads no project hooks when it is opened in this subdirectory";
        let root = start.repo.root.display();
        let fix = format!("run `workban init --global`, or open {root}");
        selection.skipped.push(Error::new(cause).hint(fix));
    }
    selection
}

fn check_applies(entry: &Entry, trigger: Trigger) -> Result<()> {
    let matcher = entry.handler.matcher.as_ref().and_then(Value::as_string);
    let (Trigger::Tool(tool), Some(matcher)) = (trigger, matcher) else {
        return Ok(());
    };
    if covers(&matcher, tool) {
        return Ok(());
    }

    let file = &entry.file;
    let cause = format!("the guard's matcher in {file} does not cover Cursor's {tool}");
    let flag = if file.starts_with('~') {
        " --global"
    } else {
        ""
    };
    Err(Error::new(cause).hint(format!("run `workban sync{flag}`")))
}

/// The client renames each alternative that it knows, and searches the tool's name for the result.
pub(super) fn covers(matcher: &str, tool: &str) -> bool {
    let renamed: Vec<&str> = matcher
        .split('|')
        .map(|name| match name.trim() {
            "Bash" => "Shell",
            "Edit" => "Write",
            other => other,
        })
        .collect();
    matcher == "*" || Dialect::JavaScript.matches_any(&renamed.join("|"), &[tool]) == Some(true)
}
