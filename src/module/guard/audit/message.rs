//! The text that an agent reads when the audit has found changes. It only formats.

use crate::base::repo::{Change, ChangeKind};
use crate::base::text::one_line;
use crate::module::call::HookCall;

/// These limit each of the two lists, so that the text stays within what every client passes on.
const MAX_PATHS: usize = 20;
const MAX_LIST_BYTES: usize = 700;
const MAX_PATH_BYTES: usize = 200;

pub fn text(call: &HookCall, changes: &[Change]) -> String {
    let (written, deleted): (Vec<&Change>, Vec<&Change>) = changes
        .iter()
        .partition(|change| matches!(change.kind, ChangeKind::Written(_)));

    let mut lines = vec![
        "workban: files changed while this call ran, and this session has no task In Progress."
            .to_owned(),
    ];
    if !written.is_empty() {
        lines.push(format!("Created or changed: {}", list(&written)));
    }
    if !deleted.is_empty() {
        lines.push(format!("Deleted: {}", list(&deleted)));
    }

    let create = call.task_command(r#"create "Short title" --start"#);
    let start = call.task_command("start NUMBER");
    lines.push("Undo nothing: a person may have saved these files meanwhile.".to_owned());
    lines.push(format!(
        "If the changes are yours, start a task and tell the user what changed before it. \
         For new work, run {create}; for a task on the board, {start}. \
         Run it as a command of its own."
    ));

    if !call.stands_in_repo() {
        lines.push(format!(
            "You are outside this session's repo. The paths start from {}, \
             and the command works only there.",
            call.repo.root.display()
        ));
    }
    lines.join("\n")
}

/// Quotes each path, so that no file name can pass for workban's own words.
fn list(changes: &[&Change]) -> String {
    let mut paths = Vec::new();
    let mut bytes = 0;
    for change in changes.iter().take(MAX_PATHS) {
        let path = one_line(&change.path, MAX_PATH_BYTES);
        let quoted = serde_json::Value::from(path).to_string();
        bytes += quoted.len();
        if bytes > MAX_LIST_BYTES {
            break;
        }
        paths.push(quoted);
    }

    let list = paths.join(", ");
    match changes.len() - paths.len() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}
