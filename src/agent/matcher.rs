//! Whether a group's matcher covers a tool. A matcher is a list of names or a regular expression.
//!
//! Compiling an expression takes time, so a list, which is all that a session start usually meets,
//! is compared without one.

const MAX_PATTERN_BYTES: usize = 1000;

/// How a client reads a matcher.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// The characters that may stand between plain names.
    pub separators: &'static [char],
    pub dialect: Dialect,
}

/// Only JavaScript's expressions have look-around, and only Rust's start with flags such as `(?i)`.
#[derive(Clone, Copy)]
pub enum Dialect {
    JavaScript,
    Rust,
}

impl Syntax {
    /// How Claude Code reads a matcher, and so how a pack's is read.
    pub const NATIVE: Self = Self {
        separators: &['|', ',', ' '],
        dialect: Dialect::JavaScript,
    };

    /// Whether `pattern` matches one of `names`, or `None` if the expression is invalid.
    pub fn matches_any(self, pattern: &str, names: &[&str]) -> Option<bool> {
        match self.listed(pattern) {
            Some(listed) => Some(listed.iter().any(|name| names.contains(name))),
            None => self.dialect.matches_any(pattern, names),
        }
    }

    /// Returns the names in `pattern`, unless it is an expression.
    pub fn listed(self, pattern: &str) -> Option<Vec<&str>> {
        let is_list = pattern
            .chars()
            .all(|letter| is_in_name(letter) || self.separators.contains(&letter));
        let names = pattern.split(self.separators).filter(|it| !it.is_empty());
        is_list.then(|| names.collect())
    }
}

impl Dialect {
    /// Whether the expression matches a part of one of `names`, or `None` if it is invalid.
    pub fn matches_any(self, pattern: &str, names: &[&str]) -> Option<bool> {
        if pattern.len() > MAX_PATTERN_BYTES {
            return None;
        }
        match self {
            Self::JavaScript => {
                let expression = regress::Regex::new(pattern).ok()?;
                Some(names.iter().any(|name| expression.find(name).is_some()))
            }
            Self::Rust => {
                let expression = regex_lite::Regex::new(pattern).ok()?;
                Some(names.iter().any(|name| expression.is_match(name)))
            }
        }
    }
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
            ("Bash(", "Bash", None),
            ("Bash)", "Bash", None),
        ] {
            for dialect in [Dialect::JavaScript, Dialect::Rust] {
                let separators = &['|', ',', ' '];
                let found = Syntax {
                    separators,
                    dialect,
                }
                .matches_any(pattern, &[name]);
                assert_eq!(found, expected, "{pattern} on {name}");
            }
        }
    }

    #[test]
    fn each_dialect_refuses_what_only_the_other_has() {
        let verdicts = |pattern| {
            [Dialect::JavaScript, Dialect::Rust].map(|it| it.matches_any(pattern, &["Bash"]))
        };
        assert_eq!(verdicts("^(?!Read)"), [Some(true), None]);
        assert_eq!(verdicts("^(?!Bash)"), [Some(false), None]);
        assert_eq!(verdicts("(?i)bash"), [None, Some(true)]);
    }
}
