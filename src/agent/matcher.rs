//! Whether a group's matcher covers a tool. A matcher is a list of names or a regular expression.
//!
//! Compiling an expression takes time, so a list, which is all that a session start usually meets,
//! is compared without one.

use regex::bytes::RegexBuilder;

const MAX_PATTERN_BYTES: usize = 1000;

/// Whether `pattern` matches one of `names`, or `None` if the expression is invalid, or needs
/// look-around or a backreference.
pub fn matches_any(pattern: &str, names: &[&str], separators: &[char]) -> Option<bool> {
    let is_list = pattern
        .chars()
        .all(|letter| is_in_name(letter) || separators.contains(&letter));
    if is_list {
        return Some(pattern.split(separators).any(|name| names.contains(&name)));
    }
    if pattern.len() > MAX_PATTERN_BYTES {
        return None;
    }

    // Tool names are ASCII, and so is a class such as `\w` in JavaScript.
    let expression = RegexBuilder::new(pattern).unicode(false).build().ok()?;
    Some(
        names
            .iter()
            .any(|name| expression.is_match(name.as_bytes())),
    )
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '-'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_match_exactly_and_expressions_anywhere() {
        for (pattern, name, expected) in [
            ("Edit|Write", "Write", Some(true)),
            ("Edit, Write", "Write", Some(true)),
            ("Edit", "NotebookEdit", Some(false)),
            ("write", "Write", Some(false)),
            ("Edit|mcp__.*", "NotebookEdit", Some(true)),
            ("mcp__.*", "Bash", Some(false)),
            (".*", "Bash", Some(true)),
            ("^(Edit|Write)$", "NotebookEdit", Some(false)),
            ("^(?:Multi|Notebook)?Edit$", "NotebookEdit", Some(true)),
            ("^(?:Multi|Notebook)?Edit$", "Edit", Some(true)),
            ("^Bash.+", "Bash", Some(false)),
            (r"[A-Z]\w+", "Bash", Some(true)),
            (r"^[A-Z]\w+$", "apply_patch", Some(false)),
            (r"^[^R]\S{3,4}$", "Write", Some(true)),
            (r"\bEdit\b", "NotebookEdit", Some(false)),
            ("^(?!Read)", "Bash", None),
            ("Bash(", "Bash", None),
            ("Bash)", "Bash", None),
        ] {
            let found = matches_any(pattern, &[name], &['|', ',', ' ']);
            assert_eq!(found, expected, "{pattern} on {name}");
        }
    }
}
