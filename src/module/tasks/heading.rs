//! The first lines of a briefing, which say how to work from tasks.

use crate::agent::Agent;
use crate::base::config::{Config, GuardMode};
use crate::base::text::one_line;
use crate::module::call::HookCall;
use crate::reconcile::edit::markdown;

/// Points the agent to its instructions, or gives their gist if the repo has none for it.
pub fn heading(call: &HookCall, config: &Config) -> String {
    let project = one_line(&config.project, 200);
    let file = call.agent.instructions();
    if reads_instructions(call) {
        let pointer = format!(
            "workban project {project}. Start a task before you change files, as {file} says."
        );
        if call.agent == Agent::default() && !call.must_name_session() {
            return pointer;
        }
        let example = call.task_command(r#"create "Short title" --start"#);
        if call.must_name_session() {
            return format!("{pointer} Name this session in each task command, as in {example}.");
        }
        return format!("{pointer} End each task command as in {example}.");
    }

    let rule = match call.guard_mode() {
        Some(GuardMode::Deny) => "File changes are denied until this session has started a task",
        Some(GuardMode::Warn) | None => "Start a task in this session before you change files",
    };
    format!(
        "workban project {project}. {rule}.\n\
         Start a new one with {}, or one from the board with {}. \
         Run each `workban task …` as a command of its own.\n\
         When you stop, move the task: {}, {} or {}. \
         If the board cannot be reached, tell the user and carry on.",
        call.task_command(r#"create "Short title" --start"#),
        call.task_command("start NUMBER"),
        call.task_command("move NUMBER testing"),
        call.task_command("move NUMBER on-hold"),
        call.task_command("done NUMBER"),
    )
}

/// Whether workban's instructions are in the agent's file, and before the point where it stops reading.
fn reads_instructions(call: &HookCall) -> bool {
    let file = call.agent.instructions();
    let Ok(Some(text)) = crate::base::fs::read_text(&call.repo.root.join(file)) else {
        return false;
    };
    let Some(read_limit) = call.agent.read_limit() else {
        return text.contains("workban");
    };

    let sections = markdown::sections(&text).unwrap_or_default();
    sections.first().is_some_and(|it| it.end <= read_limit)
}
