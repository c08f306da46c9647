//! Claude Code.

pub mod settings;

use super::Profile;

pub const PROFILE: Profile = Profile {
    name: "claude",
    title: "Claude Code",
    instructions: ".claude/rules/workban.md",
    hook_file: ".claude/settings.json",
    session_variable: "CLAUDE_CODE_SESSION_ID",
};
