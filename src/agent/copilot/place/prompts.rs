//! Rules and subagents for Copilot CLI, which also reads the repo's files of other clients.

use super::{RULES, SUBAGENTS};
use crate::agent::place::subagent::{Subagent, ToolNames};
use crate::agent::place::{Placement, Placing, prompt, variables};
use crate::agent::{Adapter, claude, codex, gemini};
use crate::pack::{Prompt, Rule};
use crate::reconcile::ScopeKind;
use crate::reconcile::edit::json::Value;

const TOOL_NAMES: ToolNames = ToolNames {
    built_in: &[
        ("view", &["Read"]),
        ("grep", &["Grep"]),
        ("glob", &["Glob"]),
        ("edit", &["Write", "Edit"]),
        ("shell", &["Bash"]),
        ("web_fetch", &["WebFetch"]),
        ("web_search", &["WebSearch"]),
        ("task", &["Agent"]),
        ("skill", &["Skill"]),
        ("update_todo", &["TodoWrite"]),
    ],
    of_server: |server, tool| {
        let has_pattern = server.contains('*') || tool != "*" && tool.contains('*');
        (!has_pattern).then(|| format!("{server}/{tool}"))
    },
    // The subagent was written for Copilot then. The client ignores a name that it does not know.
    takes: |name| name.starts_with(char::is_lowercase),
};

pub fn rule(rule: &Rule, placing: &Placing) -> Placement {
    let document = &rule.prompt.document;
    let unfilled = variables::unfilled(document.body());
    if is_written_for_another(rule, placing) {
        return Placement::default().without(unfilled);
    }

    let globs = if rule.globs.is_empty() {
        "**".to_owned()
    } else {
        rule.globs.join(",")
    };
    let body = variables::portable(document.body(), None, placing);
    let content = prompt::with_keys([("applyTo", Value::string(&globs))], &body);
    Placement::from(placing.file(&RULES, &rule.prompt.name, content)).without(unfilled)
}

/// In a repo, the client reads `.claude/rules`, `AGENTS.md` and `GEMINI.md`. The last two only name
/// a rule that is limited to some files.
fn is_written_for_another(rule: &Rule, placing: &Placing) -> bool {
    let is_set_up = |adapter: &dyn Adapter| {
        let mut agents = placing.agents.iter();
        agents.any(|it| it.name() == adapter.facts().name)
    };
    let has_section = is_set_up(&codex::Codex) || is_set_up(&gemini::Gemini);
    placing.scope == ScopeKind::Repo
        && (is_set_up(&claude::Claude) || has_section && rule.globs.is_empty())
}

/// The client would load Claude Code's file too, but ignore `disallowedTools`, miss the tools of
/// servers, and ask for a model called `sonnet`. A file of its own takes that one's place.
pub fn subagent(source: &Prompt, placing: &Placing) -> Result<Placement, String> {
    let mut subagent = Subagent::new(source, placing)?;
    let mut keys = vec![
        ("name", Value::string(&subagent.name)),
        ("description", Value::string(&subagent.description)),
    ];
    let tools = subagent.tools(&TOOL_NAMES, placing);
    keys.extend(tools.map(|it| ("tools", prompt::strings(it))));

    let content = prompt::with_keys(keys, &subagent.body);
    let pieces = placing.file(&SUBAGENTS, &subagent.file_name, content);
    Ok(Placement::from(pieces).without(subagent.not_carried))
}
