//! A pack's hooks in Gemini CLI, whose payloads have Claude Code's shape and names of their own.

use serde_json::{Value as Json, json};

use super::protocol::{SHELL_TOOL, WRITE_TOOL};
use super::{FACTS, filter};
use crate::agent::pack_hook::Takes::{Block, Context, Input, Message, Stop};
use crate::agent::pack_hook::entry::Entries;
use crate::agent::pack_hook::{
    self, AFTER_FAILURE, AFTER_TOOL, Call, Decision, EventRow, Object, PROMPT, Payload, Profile,
    Quirk, Reply, Tool, Translator, put,
};
use crate::agent::place::{Destination, Placement, Placing};
use crate::base::env::Env;
use crate::pack::Hook;
use crate::reconcile::edit::json::Value;

const FETCH_TOOL: &str = "web_fetch";

static PROFILE: Profile = Profile {
    is_native: false,
    events: &[
        EventRow::new("PreToolUse", "BeforeTool", &[Block, Input, Message, Stop]),
        // A block would replace the tool's result.
        EventRow::new(AFTER_TOOL, "AfterTool", &[Context, Message, Stop]),
        EventRow::new(AFTER_FAILURE, "AfterTool", &[Context, Message, Stop]),
        EventRow::new(PROMPT, "BeforeAgent", &[Block, Context, Message, Stop]),
        EventRow::same("SessionStart", &[Context, Message]),
        EventRow::same("SessionEnd", &[Message]),
        EventRow::new("Stop", "AfterAgent", &[Block, Message, Stop]),
        EventRow::same("Notification", &[Message]),
    ],
    limits: &[(
        "PreCompact",
        "the client's event comes before every request, whether it compacts or not",
    )],
    tools: &[
        Tool::new("Bash", SHELL_TOOL).with_keys(&[("is_background", "run_in_background")]),
        Tool::new("Write", WRITE_TOOL),
        Tool::new("Edit", "replace").with_keys(&[("allow_multiple", "replace_all")]),
        Tool::new("Read", "read_file"),
        Tool::new("Grep", "grep_search")
            .with_keys(&[("dir_path", "path"), ("include_pattern", "glob")]),
        Tool::new("Glob", "glob").with_keys(&[("dir_path", "path")]),
        Tool::new("Agent", "invoke_agent").with_keys(&[("agent_name", "subagent_type")]),
        Tool::new("Skill", "activate_skill").with_keys(&[("name", "skill")]),
        Tool::new("WebFetch", FETCH_TOOL),
        Tool::new("WebSearch", "google_web_search"),
    ],
    quirks: &[Quirk::DefersContext],
};

pub fn place(hooks: &[Hook], placing: &Placing, destination: &Destination) -> Placement {
    let entries = Entries::new(hooks, placing, &PROFILE, Some(FACTS.name));
    entries.in_groups(placing, destination, |hook| {
        let milliseconds = Value::number(pack_hook::seconds_for(hook) * 1000);
        vec![("timeout", milliseconds), ("env", filter::carrier())]
    })
}

pub struct PackHooks;

impl Translator for PackHooks {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn read(&self, input: &[u8], _env: &Env) -> Option<Call> {
        let mut fields = Call::parse(input)?;
        let own = Json::Object(fields.clone());
        let response = &own["tool_response"];
        let event = match PROFILE.event_in_pack(own["hook_event_name"].as_str()?)? {
            AFTER_TOOL if has_failed(&own) => AFTER_FAILURE,
            event => event,
        };

        fields.remove("tool_response");
        pack_hook::rename(&mut fields, [("prompt_response", "last_assistant_message")]);
        let mut call = Call::new(event, fields);
        if let Some(name) = own["tool_name"].as_str() {
            name_tool(&mut call, name, &own["mcp_context"]);
        }
        if own["tool_name"] == FETCH_TOOL {
            let prompt = own["tool_input"]["prompt"].as_str().unwrap_or_default();
            call.split_by("url", &addresses_in(prompt));
        }
        if !response.is_null() {
            call.set_result(&output_of(response));
        }
        call.payloads.iter_mut().for_each(translate_values);
        Some(call)
    }

    fn write(&self, reply: &Reply, call: &Call) -> Object {
        let (mut top, mut specific) = (Object::new(), Object::new());
        if reply.decision == Decision::Block {
            put(&mut top, "decision", "deny");
            put(&mut top, "reason", &reply.reason);
        }
        if let Some(input) = &reply.input {
            specific.insert(
                "tool_input".into(),
                json!(with_url_in_prompt(input.clone(), call)),
            );
        }
        put(&mut specific, "additionalContext", &reply.context);

        let row = PROFILE.events.iter().find(|row| row.in_pack == call.event);
        reply.around(top, row.map_or("", |row| row.own), specific)
    }
}

fn name_tool(call: &mut Call, name: &str, context: &Json) {
    if let Some(tool) = PROFILE.tool(name) {
        call.set_tool(tool);
    } else if let (Some(server), Some(tool)) = (
        context["server_name"].as_str(),
        context["tool_name"].as_str(),
    ) {
        call.set_mcp_tool(&format!("{server}\0{tool}"), '\0');
    } else if let Some(joined) = name.strip_prefix("mcp_") {
        call.set_mcp_tool(joined, '_');
    }
}

/// The status of a command that has failed follows its output, and only the process group follows it.
fn has_failed(payload: &Json) -> bool {
    let response = &payload["tool_response"];
    let lines = response["llmContent"].as_str().unwrap_or_default().lines();
    let mut last_lines = lines.rev().take(3);
    !response["error"].is_null()
        || (payload["tool_name"] == SHELL_TOOL
            && last_lines.any(|it| it.starts_with("Exit Code: ")))
}

fn output_of(response: &Json) -> String {
    let content = &response["llmContent"];
    let Some(text) = response["error"]["message"].as_str().or(content.as_str()) else {
        return content.to_string();
    };
    let text = text.trim_start_matches("<untrusted_context>\n");
    let text = text.trim_end_matches("\n</untrusted_context>");
    match text.rsplit_once("\nProcess Group PGID: ") {
        Some((output, _)) => {
            let output = output.strip_prefix("Output: ").unwrap_or(output);
            output.strip_prefix("(empty)").unwrap_or(output).to_owned()
        }
        None => text.to_owned(),
    }
}

fn translate_values(payload: &mut Payload) {
    if payload.string("reason") == "exit" {
        payload.set("reason", "other");
    }
    if payload.string("notification_type") == "ToolPermission" {
        payload.set("notification_type", "permission_prompt");
    }
    // The client puts what hooks have said at the session's start before the first prompt.
    if payload.string("prompt").starts_with("<hook_context>")
        && let Some((_, typed)) = payload.string("prompt").split_once("</hook_context>\n\n")
    {
        payload.set("prompt", typed.to_owned());
    }

    if let ("Bash", Some(directory)) = (payload.tool(), payload.input()["dir_path"].as_str()) {
        let cwd = std::path::Path::new(payload.string("cwd")).join(directory);
        payload.set("cwd", cwd.to_string_lossy());
    }
}

/// Returns the addresses that a fetch takes from its prompt, or else an empty one.
fn addresses_in(prompt: &str) -> Vec<&str> {
    let words = prompt.split_whitespace().filter(|it| it.contains("://"));
    let is_punctuation = |it: char| "\"'`<>(),.;:!?".contains(it);
    let addresses: Vec<&str> = words.map(|it| it.trim_matches(is_punctuation)).collect();
    if addresses.is_empty() {
        vec![""]
    } else {
        addresses
    }
}

/// Puts the address that a script has given a fetch where the client looks for it.
fn with_url_in_prompt(mut input: Object, call: &Call) -> Object {
    if let Some(fetch) = call.payloads.iter().find(|it| it.tool() == "WebFetch")
        && let Some(Json::String(new)) = input.remove("url")
        && let Some(old) = fetch.input()["url"].as_str().filter(|it| !it.is_empty())
        && let Some(Json::String(prompt)) = input.get_mut("prompt")
    {
        *prompt = prompt.replace(old, &new);
    }
    input
}
