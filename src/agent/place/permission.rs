//! What Claude Code's permission rules mean, for the clients that have rules of their own.

use super::{Placement, prompt};
use crate::pack::Permissions;

/// The shell commands that a rule such as `Bash(make test *)` covers.
pub struct Commands<'r> {
    pub line: &'r str,
    /// Whether any arguments may follow.
    pub is_prefix: bool,
}

impl<'r> Commands<'r> {
    /// Returns `None` for another tool's rule, and for a pattern that is more than plain words.
    pub fn of(rule: &'r str) -> Option<Self> {
        let pattern = rule.strip_prefix("Bash(")?.strip_suffix(')')?;
        let prefix = pattern.strip_suffix(" *").or(pattern.strip_suffix(":*"));
        let line = prefix.unwrap_or(pattern).trim();

        let is_special = |it: char| it.is_control() || "*$`|&;<>()#".contains(it);
        let sets_variable = line.split(' ').next().is_some_and(|it| it.contains('='));
        (!line.is_empty() && !line.contains(is_special) && !sets_variable).then_some(Self {
            line,
            is_prefix: prefix.is_some(),
        })
    }
}

/// Says that these rules from the list `verdict` are not carried, if there are any.
pub fn lost(verdict: &str, rules: &[impl AsRef<str>], cause: &str) -> Option<String> {
    Some(format!("{verdict} {}: {cause}", prompt::quoted(rules)?))
}

/// Says for each list that none of its rules is carried.
pub fn none_carried(permissions: &Permissions, cause: &str) -> Placement {
    let lists = [
        ("allow", &permissions.allow),
        ("ask", &permissions.ask),
        ("deny", &permissions.deny),
    ];
    let reasons = lists.map(|(verdict, rules)| lost(verdict, rules, cause));
    Placement::default().without(reasons.into_iter().flatten())
}
