//! Prints the change to a file as a unified diff in colour.

use std::time::Duration;

use anstyle::Style;
use similar::TextDiff;

use super::{BOLD, CYAN, GREEN, PLAIN, RED, paint, say};
use crate::reconcile::changes::FileChange;
use crate::reconcile::edit::{Editor, excerpt};
use crate::reconcile::plan::Plan;

/// After this time, the search for the shortest diff stops and settles for a longer one.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);
/// A diff opens with the `---` and `+++` lines that name the file.
const HEADER_LINES: usize = 2;
/// Follows the line numbers of a hunk where they count within an excerpt, and not within the file.
const EXCERPT_HEADING: &str = " workban's entries only";

pub fn show(change: &FileChange, plan: &Plan) {
    for (index, line) in unified_diff(change, plan).lines().enumerate() {
        let style = if index < HEADER_LINES {
            BOLD
        } else {
            hunk_line_style(line)
        };
        say(paint(style, line));
    }
}

fn unified_diff(change: &FileChange, plan: &Plan) -> String {
    let before = change.text_before();
    let after = change.text_after();

    // As in git's diffs, the side on which the file does not exist is named `/dev/null`.
    let old_name = match change.before {
        Some(_) => format!("a/{}", change.path),
        None => "/dev/null".to_owned(),
    };
    let new_name = match change.after {
        Some(_) => format!("b/{}", change.path),
        None => "/dev/null".to_owned(),
    };
    let header = format!("--- {old_name}\n+++ {new_name}\n");

    let mut sides = change.before.iter().chain(&change.after);
    if sides.any(|content| content.as_text().is_none()) {
        return header + "The binary file changes\n";
    }
    if change.before == change.after {
        return header + "The file becomes executable\n";
    }

    let mut editors: Vec<&Editor> = plan.pieces_behind(change).map(|it| &it.editor).collect();
    editors.retain(|editor| excerpt::is_for_settings(editor));
    let after = after.unwrap_or_default();
    match before {
        Some(before) if !editors.is_empty() => header + &excerpt_hunks(before, after, &editors),
        _ => header + &hunks(before.unwrap_or_default(), after, ""),
    }
}

fn excerpt_hunks(before: &str, after: &str, editors: &[&Editor]) -> String {
    let before = excerpt::of(before, editors);
    let after = excerpt::of(after, editors);
    if before == after {
        return "Only the file's form changes, or a value that is not shown\n".to_owned();
    }
    hunks(&before, &after, EXCERPT_HEADING)
}

fn hunks(before: &str, after: &str, heading: &str) -> String {
    let diff = TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_lines(before, after);

    let mut text = String::new();
    for hunk in diff.unified_diff().iter_hunks() {
        text += &hunk.to_string().replacen('\n', &format!("{heading}\n"), 1);
    }
    text
}

fn hunk_line_style(line: &str) -> Style {
    match line.chars().next() {
        Some('@') => CYAN,
        Some('-') => RED,
        Some('+') => GREEN,
        _ => PLAIN,
    }
}
