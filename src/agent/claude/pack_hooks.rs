//! A pack's hooks in Claude Code. They are written for it, so only an exit status is translated.

use crate::agent::pack_hook::Takes::{Allow, Ask, Block, Context, Input, Message, Stop};
use crate::agent::pack_hook::entry::Entries;
use crate::agent::pack_hook::{
    self, Call, EventRow, Object, Profile, Reply, Takes, Tool, Translator,
};
use crate::agent::place::{Destination, Placement, Placing};
use crate::base::env::Env;
use crate::pack::Hook;
use crate::reconcile::edit::json::Value;

const TOLD: &[Takes] = &[Message, Stop];
const BLOCKED: &[Takes] = &[Block, Message, Stop];
const BRIEFED: &[Takes] = &[Context, Message, Stop];
const BOTH: &[Takes] = &[Block, Context, Message, Stop];
/// An entry always exits with 0, so that a missing workban blocks nothing.
const NEEDS_STATUS: &str = "exit status 2 does not block";
const MAKES_WORKTREES: &str = "a pack that cannot run would then break every worktree";

static PROFILE: Profile = Profile {
    is_native: true,
    events: &[
        EventRow::same(
            "PreToolUse",
            &[Block, Ask, Allow, Input, Context, Message, Stop],
        ),
        EventRow::same("PermissionRequest", &[Block, Allow, Message, Stop]),
        EventRow::same("PermissionDenied", TOLD),
        EventRow::same("PostToolUse", BOTH),
        EventRow::same("PostToolUseFailure", BRIEFED),
        EventRow::same("PostToolBatch", BOTH),
        EventRow::same("UserPromptSubmit", BOTH),
        EventRow::same("UserPromptExpansion", BOTH),
        EventRow::same("Setup", BRIEFED),
        EventRow::same("SessionStart", BRIEFED),
        EventRow::same("SessionEnd", TOLD),
        EventRow::same("Stop", BLOCKED),
        EventRow::same("StopFailure", TOLD),
        EventRow::same("SubagentStart", BRIEFED),
        EventRow::same("SubagentStop", BLOCKED),
        EventRow::same("PreCompact", BLOCKED),
        EventRow::same("PostCompact", TOLD),
        EventRow::same("Notification", TOLD),
        EventRow::same("ConfigChange", BLOCKED),
        EventRow::same("CwdChanged", TOLD),
        EventRow::same("InstructionsLoaded", TOLD),
        EventRow::same("TeammateIdle", TOLD),
        EventRow::same("TaskCreated", TOLD),
        EventRow::same("TaskCompleted", TOLD),
        EventRow::same("Elicitation", TOLD),
        EventRow::same("ElicitationResult", TOLD),
    ],
    limits: &[
        ("TeammateIdle", NEEDS_STATUS),
        ("TaskCreated", NEEDS_STATUS),
        ("TaskCompleted", NEEDS_STATUS),
        ("Elicitation", NEEDS_STATUS),
        ("ElicitationResult", NEEDS_STATUS),
        ("WorktreeCreate", MAKES_WORKTREES),
        ("WorktreeRemove", MAKES_WORKTREES),
        (
            "FileChanged",
            "the names of its files would have to stand in the entry",
        ),
    ],
    tools: &[
        Tool::same("Bash"),
        Tool::same("PowerShell"),
        Tool::same("Monitor"),
        Tool::same("Write"),
        Tool::same("Edit"),
        Tool::same("MultiEdit"),
        Tool::same("NotebookEdit"),
        Tool::same("Read"),
        Tool::same("Grep"),
        Tool::same("Glob"),
        Tool::same("Agent"),
        Tool::same("Skill"),
        Tool::same("WebFetch"),
        Tool::same("WebSearch"),
    ],
    quirks: &[],
};

pub fn place(hooks: &[Hook], placing: &Placing, destination: &Destination) -> Placement {
    Entries::new(hooks, placing, &PROFILE, None).in_groups(placing, destination, |hook| {
        let mut members = vec![("timeout", Value::number(pack_hook::seconds_for(hook)))];
        if pack_hook::is_async(hook) {
            members.push(("async", Value::Scalar("true".to_owned())));
        }
        members
    })
}

pub struct PackHooks;

impl Translator for PackHooks {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn read(&self, input: &[u8], _env: &Env) -> Option<Call> {
        let fields = Call::parse(input)?;
        let event = fields.get("hook_event_name")?.as_str()?.to_owned();
        Some(Call::new(&event, fields))
    }

    fn write(&self, reply: &Reply, call: &Call) -> Object {
        reply.in_native_form(&call.event)
    }
}
