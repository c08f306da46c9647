//! Gemini CLI's names for Claude Code's tools.

use crate::agent::gemini::protocol::{SHELL_TOOL, WRITE_TOOL};
use crate::agent::place::subagent::ToolNames;

pub const NAMES: ToolNames = ToolNames {
    built_in: &[
        ("read_file", &["Read"]),
        ("grep_search", &["Grep"]),
        ("glob", &["Glob"]),
        ("list_directory", &["Glob"]),
        (WRITE_TOOL, &["Write"]),
        ("replace", &["Edit"]),
        (SHELL_TOOL, &["Bash"]),
        ("web_fetch", &["WebFetch"]),
        ("google_web_search", &["WebSearch"]),
        ("write_todos", &["TodoWrite"]),
        ("activate_skill", &["Skill"]),
    ],
    of_server,
    takes: |name| NAMES.built_in.iter().any(|(own, _)| *own == name),
};

/// The client takes the first `_` for the end of the server's name, so it finds all tools of a
/// server only if that has none.
fn of_server(server: &str, tool: &str) -> Option<String> {
    let is_plain = |name: &str| {
        name.starts_with(|it: char| it.is_ascii_alphanumeric())
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "_-.".contains(it))
    };
    let is_known = is_plain(tool) || tool == "*" && !server.contains('_');
    (is_plain(server) && is_known).then(|| format!("mcp_{server}_{tool}"))
}
