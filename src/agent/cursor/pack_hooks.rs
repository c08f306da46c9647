//! A pack's hooks in Cursor, which calls the entries that were written for Claude Code.

use serde_json::Value as Json;

use super::payload::{self, MCP_PREFIX};
use super::{put_context, put_denial};
use crate::agent::event::EventKind;
use crate::agent::pack_hook::Takes::{Block, Context};
use crate::agent::pack_hook::{
    AFTER_FAILURE, AFTER_TOOL, BEFORE_TOOL, Call, Decision, EventRow, Object, PROMPT, Profile,
    Reply, Tool, Translator, put,
};
use crate::base::env::Env;

const STOP: &str = "Stop";
/// The client does not say which server a tool belongs to.
const UNKNOWN_SERVER: &str = "unknown";

static PROFILE: Profile = Profile {
    is_native: false,
    events: &[
        EventRow::new(BEFORE_TOOL, "preToolUse", &[Block]),
        EventRow::new(AFTER_TOOL, "postToolUse", &[Context]),
        EventRow::new(AFTER_FAILURE, "postToolUseFailure", &[Context]),
        EventRow::new(PROMPT, "beforeSubmitPrompt", &[Block, Context]),
        EventRow::new("SessionStart", "sessionStart", &[Context]),
        EventRow::new("SessionEnd", "sessionEnd", &[]),
        EventRow::new(STOP, "stop", &[Block]),
        EventRow::new("SubagentStop", "subagentStop", &[Block]),
        EventRow::new("PreCompact", "preCompact", &[]),
    ],
    limits: &[],
    tools: &[
        Tool::new("Bash", "Shell"),
        Tool::same("Write"),
        Tool::same("Read"),
        Tool::same("Grep").with_keys(&[("file_path", "path")]),
        Tool::new("Agent", "Task"),
    ],
    quirks: &[],
};

pub struct PackHooks;

impl Translator for PackHooks {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn read(&self, input: &[u8], _env: &Env) -> Option<Call> {
        let event = payload::decode(&mut &*input)?;
        let mut fields = Call::parse(input)?;
        let own_name = fields.get("hook_event_name")?.as_str()?;
        let name = PROFILE.event_in_pack(own_name).unwrap_or_default();
        let tool = string(&fields, "tool_name");
        let result = result(&fields);

        let cwd = event.cwd.unwrap_or_default();
        for (key, value) in [
            ("session_id", event.session),
            ("agent_id", event.subagent),
            ("source", event.source),
            ("cwd", cwd.to_str().map(str::to_owned)),
        ] {
            put(&mut fields, key, &value.unwrap_or_default());
        }
        translate_values(&mut fields, name, event.continues_turn);

        let mut call = Call::new(name, fields);
        if let Some(tool) = tool {
            name_tool(&mut call, &tool);
        }
        if let Some(result) = result {
            call.set_result(&result);
        }
        // Claude Code has no such event after an interrupt or an error.
        if name == STOP && event.kind != EventKind::TurnEnded {
            call.payloads.clear();
        }
        Some(call)
    }

    fn write(&self, reply: &Reply, call: &Call) -> Object {
        let mut answer = Object::new();
        if reply.decision == Decision::Block {
            match call.event.as_str() {
                BEFORE_TOOL => put_denial(&mut answer, &reply.reason),
                PROMPT => {
                    answer.insert("continue".into(), false.into());
                    put(&mut answer, "user_message", &reply.reason);
                }
                _ => put(&mut answer, "followup_message", &reply.reason),
            }
        }
        put_context(&mut answer, &reply.context);
        answer
    }
}

fn string(fields: &Object, key: &str) -> Option<String> {
    fields.get(key)?.as_str().map(str::to_owned)
}

/// What a shell has printed is one member of the JSON in `tool_output`.
fn result(fields: &Object) -> Option<String> {
    let whole = string(fields, "tool_output").or_else(|| string(fields, "error_message"))?;
    let printed = Call::parse(whole.as_bytes()).and_then(|json| string(&json, "output"));
    Some(printed.unwrap_or(whole))
}

fn translate_values(fields: &mut Object, event: &str, continues_turn: bool) {
    fields.remove("tool_output");
    if let Some(json) = string(fields, "tool_input")
        && let Some(input) = Call::parse(json.as_bytes())
    {
        fields.insert("tool_input".into(), Json::Object(input));
    }

    if event == "SessionEnd" {
        put(fields, "reason", "other");
    } else if event.ends_with(STOP) {
        // A script that blocks a stop reads this, lest the agent go on for ever.
        fields.insert("stop_hook_active".into(), continues_turn.into());
    }
}

fn name_tool(call: &mut Call, name: &str) {
    if let Some(tool) = name.strip_prefix(MCP_PREFIX) {
        call.set_mcp_tool(&format!("{UNKNOWN_SERVER}\n{tool}"), '\n');
    } else if let Some(tool) = PROFILE.tool(name) {
        call.set_tool(tool);
    }
    // An edit is a `Write` of the whole file too.
    if name == "Write" {
        call.add_tool_name("Edit");
    }
}
