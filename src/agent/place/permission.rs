//! What Claude Code's permission rules mean, for the clients that have rules of their own.

use super::subagent::{mcp_tool, without_pattern};
use super::{Placement, Placing, prompt};
use crate::pack::Permissions;

pub const WITHHELD: &str = "an `ask` or `deny` rule that may limit it is not carried";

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

/// Splits the `allow` rules into those to withhold and those to grant.
///
/// Without its exception, in whichever pack, a grant would cover more than the team has allowed.
/// `is_carried` says whether the client has a form for a rule of the list `ask` or `deny`.
pub fn split_grants<'p>(
    permissions: &'p Permissions,
    placing: &Placing,
    is_carried: impl Fn(&str, &str) -> bool,
) -> (Vec<&'p String>, Vec<&'p String>) {
    let limits = placing.limits.unwrap_or(permissions);
    let mut open_families = Vec::new();
    for (verdict, rules) in [("ask", &limits.ask), ("deny", &limits.deny)] {
        let lost = rules.iter().filter(|rule| !is_carried(rule, verdict));
        open_families.extend(lost.map(|rule| family(rule)));
    }
    let grants = permissions.allow.iter();
    grants.partition(|rule| open_families.contains(&family(rule)))
}

/// Returns the same for rules that can cover the same call.
fn family(rule: &str) -> &str {
    match without_pattern(rule) {
        tool if mcp_tool(tool).is_some() => "mcp",
        // Claude Code also applies a rule for reading to a change of the file.
        "Read" | "Write" | "MultiEdit" => "Edit",
        tool => tool,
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
