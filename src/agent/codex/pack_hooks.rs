//! A pack's hooks in Codex, which has Claude Code's protocol with fewer tools and answers.

use serde_json::Value as Json;

use super::FACTS;
use crate::agent::pack_hook::Takes::{Allow, Block, Context, Input, Message, Stop};
use crate::agent::pack_hook::entry::Entries;
use crate::agent::pack_hook::{
    self, Call, EventRow, Object, Profile, Quirk, Reply, Tool, Translator,
};
use crate::agent::place::{Destination, Placement, Placing};
use crate::base::env::Env;
use crate::pack::Hook;
use crate::reconcile::edit::json::Value;

const PATCH_TOOL: &str = "apply_patch";
const AGENT_KEYS: &[(&str, &str)] = &[
    ("message", "prompt"),
    ("agent_type", "subagent_type"),
    ("task_name", "description"),
];
const MAX_SECONDS_AT_END: u64 = 3;

static PROFILE: Profile = Profile {
    is_native: false,
    events: &[
        EventRow::same("PreToolUse", &[Block, Input, Context, Message]),
        EventRow::same("PermissionRequest", &[Block, Allow, Message]),
        // A block or a stop would replace the tool's result, and the turn would go on.
        EventRow::same("PostToolUse", &[Context, Message]),
        EventRow::same("UserPromptSubmit", &[Block, Context, Message]),
        EventRow::same("SessionStart", &[Context, Message]),
        EventRow::same("SessionEnd", &[]),
        EventRow::same("Stop", &[Block, Message, Stop]),
        EventRow::same("SubagentStart", &[Context, Message]),
        EventRow::same("SubagentStop", &[Block, Message, Stop]),
        EventRow::same("PreCompact", &[Message, Stop]),
        EventRow::same("PostCompact", &[Message, Stop]),
    ],
    limits: &[(
        "PostToolUseFailure",
        "the client does not say that a call has failed, and fires PostToolUse",
    )],
    tools: &[
        Tool::same("Bash"),
        Tool::new("Write", PATCH_TOOL),
        Tool::new("Edit", PATCH_TOOL),
        Tool::new("Agent", "spawn_agent").with_keys(AGENT_KEYS),
        Tool::new("Agent", "collaborationspawn_agent").with_keys(AGENT_KEYS),
    ],
    quirks: &[Quirk::ReadsMainCheckout],
};

pub fn place(hooks: &[Hook], placing: &Placing, destination: &Destination) -> Placement {
    let seconds = |hook: &Hook| match hook.event.as_str() {
        "SessionEnd" => pack_hook::seconds_for(hook).min(MAX_SECONDS_AT_END),
        _ => pack_hook::seconds_for(hook),
    };

    let mut entries = Entries::new(hooks, placing, &PROFILE, Some(FACTS.name));
    for hook in hooks {
        if seconds(hook) < pack_hook::seconds_for(hook) {
            let limit = format!("a handler gets at most {MAX_SECONDS_AT_END} seconds");
            entries.note(hook, &limit);
        }
    }
    entries.in_groups(placing, destination, |hook| {
        vec![("timeout", Value::number(seconds(hook)))]
    })
}

pub struct PackHooks;

impl Translator for PackHooks {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn read(&self, input: &[u8], _env: &Env) -> Option<Call> {
        let fields = Call::parse(input)?;
        let own = Json::Object(fields.clone());
        let mut call = Call::new(own["hook_event_name"].as_str()?, fields);

        let name = own["tool_name"].as_str().unwrap_or_default();
        if name == PATCH_TOOL {
            call.set_patch(own["tool_input"]["command"].as_str()?);
        } else if let Some(tool) = PROFILE.tool(name) {
            call.set_tool(tool);
        }
        if let Some(output) = own["tool_response"].as_str() {
            call.set_result(output);
        }
        // In Claude Code, the job that a subagent is given is no prompt.
        if call.event == pack_hook::PROMPT && own["agent_id"].is_string() {
            call.payloads.clear();
        }
        Some(call)
    }

    fn write(&self, reply: &Reply, call: &Call) -> Object {
        let mut answer = reply.in_native_form(&call.event);
        // The client takes changed input only beside this word, which approves nothing by itself.
        if reply.input.is_some() {
            answer["hookSpecificOutput"]["permissionDecision"] = "allow".into();
        }
        answer
    }
}
