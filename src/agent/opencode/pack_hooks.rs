//! A pack's hooks in OpenCode, whose plugin sends Claude Code's keys with the client's own tools.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::FACTS;
use crate::agent::pack_hook::Takes::{Block, Context, Input, Message};
use crate::agent::pack_hook::entry::Entries;
use crate::agent::pack_hook::{
    self, AFTER_FAILURE, AFTER_TOOL, BEFORE_TOOL, Call, Decision, EventRow, Object, PROMPT,
    Profile, Reply, Tool, Translator, put,
};
use crate::agent::place::{Destination, Placement, Placing};
use crate::base::env::Env;
use crate::pack::Hook;
use crate::reconcile::edit::json::Value;

const PATCH_TOOL: &str = "apply_patch";
/// The client's own tools that are named as an MCP tool is.
const OWN_WITH_UNDERSCORE: [&str; 5] = [
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "read_mcp_resource",
    "plan_enter",
    "plan_exit",
];
const FILE_PATH: (&str, &str) = ("filePath", "file_path");
const NO_GOING_ON: &str = "a block is shown to the user, and does not make the agent go on";

static PROFILE: Profile = Profile {
    is_native: false,
    events: &[
        EventRow::same(BEFORE_TOOL, &[Block, Input, Context, Message]),
        EventRow::same(AFTER_TOOL, &[Context, Message]),
        EventRow::new(AFTER_FAILURE, AFTER_TOOL, &[Context, Message]),
        // The only way to refuse a prompt is to fail the turn.
        EventRow::same(PROMPT, &[Context, Message]),
        EventRow::same("SessionStart", &[Context, Message]),
        EventRow::same("SubagentStart", &[Context, Message]),
        EventRow::same("Stop", &[Message]),
        EventRow::same("SubagentStop", &[Message]),
        EventRow::same("SessionEnd", &[Message]),
    ],
    limits: &[
        (
            AFTER_FAILURE,
            "the client tells only of a shell command that fails",
        ),
        ("Stop", NO_GOING_ON),
        ("SubagentStop", NO_GOING_ON),
    ],
    tools: &[
        Tool::new("Bash", "bash"),
        Tool::new("Write", "write").with_keys(&[FILE_PATH]),
        Tool::new("Edit", "edit").with_keys(&[
            FILE_PATH,
            ("oldString", "old_string"),
            ("newString", "new_string"),
            ("replaceAll", "replace_all"),
        ]),
        Tool::new("Write", PATCH_TOOL),
        Tool::new("Edit", PATCH_TOOL),
        Tool::new("Read", "read").with_keys(&[FILE_PATH]),
        Tool::new("Grep", "grep").with_keys(&[("include", "glob")]),
        Tool::new("Glob", "glob"),
        Tool::new("Agent", "task"),
        Tool::new("Skill", "skill").with_keys(&[("name", "skill")]),
        Tool::new("WebFetch", "webfetch"),
        Tool::new("WebSearch", "websearch"),
        Tool::new("TodoWrite", "todowrite"),
    ],
    quirks: &[],
};

pub fn place(hooks: &[Hook], placing: &Placing, destination: &Destination) -> Placement {
    let entries = Entries::new(hooks, placing, &PROFILE, Some(FACTS.name));
    entries.in_groups(placing, destination, |hook| {
        vec![("timeout", Value::number(pack_hook::seconds_for(hook)))]
    })
}

pub struct PackHooks;

impl Translator for PackHooks {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn read(&self, input: &[u8], _env: &Env) -> Option<Call> {
        let mut fields = Call::parse(input)?;
        let response = fields.remove("tool_response");
        let has_failed = fields.remove("exit_code").is_some_and(|code| code != 0);
        fields.remove("occasion");

        let own = Json::Object(fields.clone());
        let event = match PROFILE.event_in_pack(own["hook_event_name"].as_str()?)? {
            AFTER_TOOL if has_failed => AFTER_FAILURE,
            event => event,
        };
        if event.ends_with("Stop") {
            fields.insert("stop_hook_active".into(), false.into());
        }
        if own["tool_name"] == "bash"
            && let Some(directory) = own["tool_input"]["workdir"].as_str()
        {
            let cwd = Path::new(own["cwd"].as_str()?).join(directory);
            fields.insert("cwd".into(), cwd.to_string_lossy().into());
        }

        let mut call = Call::new(event, fields);
        match own["tool_name"].as_str() {
            Some(PATCH_TOOL) => call.set_patch(own["tool_input"]["patchText"].as_str()?),
            Some(name) if let Some(tool) = PROFILE.tool(name) => call.set_tool(tool),
            Some(name) if !OWN_WITH_UNDERSCORE.contains(&name) => call.set_mcp_tool(name, '_'),
            _ => {}
        }
        if let Some(response) = response {
            call.set_result(&output_of(&response));
        }
        Some(call)
    }

    fn write(&self, reply: &Reply, _call: &Call) -> Object {
        let mut answer = Object::new();
        if reply.decision == Decision::Block {
            put(&mut answer, "deny", &reply.reason);
        }
        if let Some(input) = &reply.input {
            answer.insert("input".into(), json!(input));
        }
        put(&mut answer, "context", &reply.context);
        put(&mut answer, "message", &reply.message);
        answer
    }
}

/// An MCP tool answers with a list of blocks.
fn output_of(response: &Json) -> String {
    let blocks = response.as_array().into_iter().flatten();
    let texts = blocks.filter_map(|block| block["text"].as_str());
    let texts: Vec<&str> = texts.chain(response.as_str()).collect();
    texts.join("\n")
}
