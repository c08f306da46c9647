//! Whether a handler is meant for a payload: its group's matcher, and its own `if`.

use std::path::Path;

use regex_lite::Regex;

use super::call::Payload;
use super::quoting::{self, Quotes};
use crate::agent::matcher::Syntax;
use crate::pack::Hook;

const MATCHERS: Syntax = Syntax::NATIVE;
const TOOL_KEY: &str = "tool_name";

const OPERATORS: [char; 7] = [';', '&', '|', '\n', '(', ')', '`'];
/// The words that may stand before a command without being one.
const KEYWORDS: [&str; 10] = [
    "!", "{", "if", "then", "elif", "else", "while", "until", "do", "time",
];

pub struct Filter<'h> {
    /// The payload's key that the matcher is applied to, and the matcher.
    matcher: Option<(&'static str, &'h str)>,
    condition: Option<Condition>,
}

/// A permission rule such as `Bash(git push *)`.
struct Condition {
    tool: String,
    pattern: Pattern,
}

enum Pattern {
    Anything,
    Command(Regex),
    Path(String),
}

impl<'h> Filter<'h> {
    /// Fails with the reason if the handler's limits cannot be kept.
    pub fn of(hook: &'h Hook) -> Result<Self, &'static str> {
        let subject = subject_of(&hook.event);
        let pattern = hook.matcher.as_deref();
        let matcher = subject.zip(pattern.filter(|it| !matches!(*it, "" | "*")));
        if matcher.is_some_and(|(_, pattern)| MATCHERS.matches_any(pattern, &[]).is_none()) {
            return Err("its matcher is no valid expression");
        }

        let condition = match hook.handler.member("if") {
            None => None,
            Some(_) if subject != Some(TOOL_KEY) => return Err("`if` works only for a tool call"),
            Some(rule) => {
                let condition = rule.as_string().and_then(|it| Condition::parse(it.trim()));
                Some(condition.ok_or("its `if` names neither a tool, a command nor a path")?)
            }
        };
        Ok(Self { matcher, condition })
    }

    /// Returns the tools that the matcher names, if it is a plain list.
    pub(super) fn listed_tools(&self) -> Option<Vec<&'h str>> {
        let (_, pattern) = self.matcher.filter(|(key, _)| *key == TOOL_KEY)?;
        MATCHERS.listed(pattern)
    }

    /// Returns the payload if the handler is meant for it. It then has the tool's name that matched.
    pub fn apply(&self, payload: &Payload, project: &Path, home: &Path) -> Option<Payload> {
        let others = payload.other_names.iter().map(String::as_str);
        let mut names = std::iter::once(payload.tool()).chain(others);
        let name = names.find(|&name| {
            let is_matched = self.matcher.is_none_or(|(key, pattern)| match key {
                TOOL_KEY => covers_tool(pattern, name),
                _ => covers(pattern, &[payload.string(key)]),
            });
            let holds = |it: &Condition| it.holds(name, payload, project, home);
            is_matched && self.condition.as_ref().is_none_or(holds)
        })?;

        let mut meant = payload.clone();
        if name != payload.tool() {
            meant.set(TOOL_KEY, name);
        }
        Some(meant)
    }
}

/// Returns the key of a payload that Claude Code compares with a matcher. Some events have none.
fn subject_of(event: &str) -> Option<&'static str> {
    Some(match event {
        "PreToolUse" | "PostToolUse" | "PostToolUseFailure" | "PermissionRequest"
        | "PermissionDenied" => TOOL_KEY,
        "SessionStart" | "ConfigChange" => "source",
        "SessionEnd" => "reason",
        "Setup" | "PreCompact" | "PostCompact" => "trigger",
        "SubagentStart" | "SubagentStop" => "agent_type",
        "Notification" => "notification_type",
        "StopFailure" => "error",
        "InstructionsLoaded" => "load_reason",
        "UserPromptExpansion" => "command_name",
        "Elicitation" | "ElicitationResult" => "mcp_server_name",
        _ => return None,
    })
}

fn covers(pattern: &str, names: &[&str]) -> bool {
    MATCHERS.matches_any(pattern, names) == Some(true)
}

fn covers_tool(pattern: &str, tool: &str) -> bool {
    const OF_PLUGIN: &str = "mcp__plugin_";

    // A plugin's server is `plugin_PLUGIN_SERVER` to Claude Code, and a pack's is `SERVER`.
    let mut pieces = pattern.split(OF_PLUGIN);
    let mut unpacked = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        unpacked.extend(["mcp__", piece.split_once('_').map_or(piece, |it| it.1)]);
    }

    let former_name = if tool == "Agent" { "Task" } else { tool };
    covers(pattern, &[tool, former_name]) || (unpacked != pattern && covers(&unpacked, &[tool]))
}

impl Condition {
    fn parse(rule: &str) -> Option<Self> {
        let (tool, inner) = match rule.split_once('(') {
            Some((tool, rest)) => (tool, rest.strip_suffix(')')?),
            None => (rule, "*"),
        };
        if MATCHERS.listed(tool)? != [tool] {
            return None;
        }

        let pattern = match tool {
            _ if matches!(inner, "" | "*") => Pattern::Anything,
            "Bash" | "PowerShell" => Pattern::Command(command_expression(inner)?),
            "Read" | "Write" | "Edit" if glob::Pattern::new(inner).is_ok() => {
                Pattern::Path(inner.to_owned())
            }
            _ => return None,
        };
        let tool = tool.to_owned();
        Some(Self { tool, pattern })
    }

    fn holds(&self, tool: &str, payload: &Payload, project: &Path, home: &Path) -> bool {
        let argument = |key: &str| payload.input()[key].as_str().unwrap_or_default();
        covers_tool(&self.tool, tool)
            && match &self.pattern {
                Pattern::Anything => true,
                Pattern::Command(expression) => has_command(argument("command"), expression),
                Pattern::Path(glob) => covers_path(glob, argument("file_path"), project, home),
            }
    }
}

/// A `*` stands for any text. After a space or a colon at the end, it may also stand for nothing.
fn command_expression(pattern: &str) -> Option<Regex> {
    let prefix = pattern.strip_suffix(" *").or(pattern.strip_suffix(":*"));
    let pieces = prefix.unwrap_or(pattern).split('*');
    let escaped: Vec<String> = pieces.map(regex_lite::escape).collect();
    let arguments = if prefix.is_some() { r"(\s.*)?" } else { "" };
    let expression = escaped.join(".*").replace(' ', r"\s+");
    Regex::new(&format!("(?s)^{expression}{arguments}$")).ok()
}

/// Whether one of the commands in `line` matches. In doubt it does, as in Claude Code.
fn has_command(line: &str, expression: &Regex) -> bool {
    // A quote in a here-document or a comment would hide the commands after it.
    let is_intricate = line.contains("<<") || line.contains(['`', '#']);
    let mut ends: Vec<usize> = if is_intricate {
        line.match_indices(OPERATORS).map(|it| it.0).collect()
    } else {
        let letters = quoting::scan(line);
        let operators = letters.filter(|it| it.2 == Quotes::None && OPERATORS.contains(&it.1));
        operators.map(|it| it.0).collect()
    };
    ends.push(line.len());

    let mut start = 0;
    ends.into_iter().any(|end| {
        let is_cut_short = is_intricate || line[end..].starts_with('(');
        let candidates = [
            Some(&line[start..end]),
            is_cut_short.then(|| &line[start..]),
        ];
        start = end + 1;
        let mut commands = candidates.into_iter().flatten().map(without_preamble);
        commands.any(|command| expression.is_match(command))
    })
}

/// Strips keywords and assignments from the start of a command.
fn without_preamble(command: &str) -> &str {
    let mut command = command.trim();
    loop {
        let (word, _) = command.split_once(char::is_whitespace).unwrap_or_default();
        let is_name = |name: &str| name.chars().all(|it| it.is_alphanumeric() || it == '_');
        let is_assignment = word.split_once('=').is_some_and(|it| is_name(it.0));
        if !is_assignment && !KEYWORDS.contains(&word) {
            return command;
        }
        let mut letters = quoting::scan(command);
        match letters.find(|it| it.2 == Quotes::None && it.1.is_whitespace()) {
            Some((end, ..)) => command = command[end..].trim_start(),
            None => return command,
        }
    }
}

/// The pattern is read as in `.gitignore`, from the project. `//` starts at the root of the disk.
fn covers_path(pattern: &str, path: &str, project: &Path, home: &Path) -> bool {
    let pattern = pattern.trim_end_matches('/');
    let bases = [
        ("//", Path::new("/")),
        ("~/", home),
        ("/", project),
        ("./", project),
    ];
    let mut anchored = bases.into_iter();
    let (base, glob) = match anchored.find_map(|it| Some((it.1, pattern.strip_prefix(it.0)?))) {
        Some((base, rest)) => (base, rest.to_owned()),
        None if pattern.contains('/') => (project, pattern.to_owned()),
        None => (project, format!("**/{pattern}")),
    };

    let options = glob::MatchOptions {
        require_literal_separator: true,
        ..glob::MatchOptions::new()
    };
    let (Ok(glob), Ok(path)) = (
        glob::Pattern::new(&glob),
        Path::new(path).strip_prefix(base),
    ) else {
        return false;
    };
    let mut folders = path.ancestors();
    folders.any(|it| glob.matches_path_with(it, options))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_finds_its_command_anywhere_in_a_line() {
        for (pattern, line, expected) in [
            ("git push *", "git push", true),
            ("git push:*", "git  push origin", true),
            ("git push *", "git pushy", false),
            ("git push", "git push origin", false),
            ("git push *", "npm test && A='b c' git push -f", true),
            ("git push *", "if x; then git push; fi", true),
            ("git push *", "echo \"$(git push)\"", true),
            ("git push *", "echo 'a; git push' \"b | git push\"", false),
            ("git push *", "cat <<E\nit's\nE\ngit push", true),
            ("git * --amend", "git commit -m \"$(date)\" --amend", true),
            ("git * --amend", "git status; echo --amend", false),
            ("rm *", "", false),
        ] {
            let expression = command_expression(pattern).unwrap();
            assert_eq!(
                has_command(line, &expression),
                expected,
                "{pattern}: {line}"
            );
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_rule_reads_a_path_as_git_does() {
        for (pattern, path, expected) in [
            ("*.ts", "/shop/src/a.ts", true),
            ("*.ts", "/shop/a.tsx", false),
            ("src/**", "/shop/src/a/b", true),
            ("src/*.ts", "/shop/src/a/b.ts", false),
            ("/keys", "/shop/keys/a", true),
            ("/keys", "/shop/src/keys/a", false),
            ("~/.ssh/**", "/home/.ssh/id", true),
            ("//etc/*", "/etc/hosts", true),
        ] {
            let found = covers_path(pattern, path, Path::new("/shop"), Path::new("/home"));
            assert_eq!(found, expected, "{pattern}: {path}");
        }
    }

    #[test]
    fn a_matcher_may_name_a_tool_as_its_plugin_had_it() {
        assert!(covers_tool("mcp__plugin_acme_docs__.*", "mcp__docs__find"));
        assert!(!covers_tool("mcp__plugin_acme_docs__.*", "mcp__wiki__find"));
        assert!(covers_tool("Task", "Agent"));
    }
}
