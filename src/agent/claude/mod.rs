//! Claude Code.

pub mod settings;
mod transcript;

use super::Profile;

pub const PROFILE: Profile = Profile {
    name: "claude",
    title: "Claude Code",
    instructions: ".claude/rules/workban.md",
    hook_file: ".claude/settings.json",
    session_variable: "CLAUDE_CODE_SESSION_ID",
    response_in: transcript::response_in,
    subagent_files: transcript::subagent_files,
};
