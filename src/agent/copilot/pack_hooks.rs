//! A pack's hooks in Copilot CLI, from its own hook file and from Claude Code's settings.

use serde_json::{Value as Json, json};

use super::{FACTS, payload, transcript};
use crate::agent::pack_hook::Takes::{Allow, Ask, Block, Context, Input};
use crate::agent::pack_hook::entry::{Entries, Entry};
use crate::agent::pack_hook::{
    self, AFTER_FAILURE, AFTER_TOOL, BEFORE_TOOL, Call, Decision, EventRow, Object, PROMPT,
    Profile, Quirk, Reply, Tool, Translator, put,
};
use crate::agent::place::{Destination, Placement, Placing, hooks};
use crate::base::env::Env;
use crate::pack::Hook;
use crate::reconcile::edit::Editor;
use crate::reconcile::edit::json::Value;

const PATH_KEY: (&str, &str) = ("path", "file_path");
const PATCH_TOOL: &str = "apply_patch";
/// The keys of the client's own payloads, and Claude Code's.
const KEYS: [(&str, &str); 14] = [
    ("sessionId", "session_id"),
    ("transcriptPath", "transcript_path"),
    ("toolName", "tool_name"),
    ("toolArgs", "tool_input"),
    ("toolResult", "tool_result"),
    ("agentId", "agent_id"),
    ("agentType", "agent_type"),
    ("agentName", "agent_name"),
    ("parentAgentId", "parent_agent_id"),
    ("stopReason", "stop_reason"),
    ("response", "last_assistant_message"),
    ("notificationType", "notification_type"),
    ("customInstructions", "custom_instructions"),
    ("initialPrompt", "initial_prompt"),
];

static PROFILE: Profile = Profile {
    is_native: false,
    events: &[
        EventRow::new(
            BEFORE_TOOL,
            "preToolUse",
            &[Block, Ask, Allow, Input, Context],
        ),
        EventRow::new(AFTER_TOOL, "postToolUse", &[Context]),
        // A command that fails is a success to the client.
        EventRow::new(AFTER_FAILURE, "postToolUse", &[Context]),
        EventRow::new(AFTER_FAILURE, "postToolUseFailure", &[Context]),
        EventRow::new(PROMPT, "userPromptSubmitted", &[Context]),
        EventRow::new("SessionStart", "sessionStart", &[Context]),
        EventRow::new("SessionEnd", "sessionEnd", &[]),
        EventRow::new("Stop", "agentStop", &[Block]),
        EventRow::new("SubagentStart", "subagentStart", &[Context]),
        EventRow::new("SubagentStop", "subagentStop", &[Block]),
        EventRow::new("PreCompact", "preCompact", &[]),
        EventRow::new("Notification", "notification", &[]),
    ],
    limits: &[
        (
            PROMPT,
            "a refused prompt still reaches the model, with the refusal",
        ),
        (
            "PermissionRequest",
            "the client's event also comes for calls that are allowed",
        ),
    ],
    tools: &[
        Tool::new("Bash", "bash"),
        Tool::new("PowerShell", "powershell"),
        Tool::new("Write", "create").with_keys(&[PATH_KEY, ("file_text", "content")]),
        Tool::new("Edit", "edit").with_keys(&[
            PATH_KEY,
            ("old_str", "old_string"),
            ("new_str", "new_string"),
        ]),
        Tool::new("Write", PATCH_TOOL),
        Tool::new("Edit", PATCH_TOOL),
        Tool::new("Read", "view").with_keys(&[PATH_KEY]),
        Tool::new("Grep", "grep").with_keys(&[("paths", "path")]),
        Tool::new("Grep", "rg").with_keys(&[("paths", "path")]),
        Tool::new("Glob", "glob").with_keys(&[("paths", "path")]),
        Tool::new("Agent", "task").with_keys(&[("agent_type", "subagent_type")]),
        Tool::new("Skill", "skill"),
        Tool::new("WebFetch", "web_fetch"),
        Tool::new("WebSearch", "web_search"),
    ],
    quirks: &[Quirk::ReadsForeignEntries],
};

pub fn place(hooks: &[Hook], placing: &Placing, destination: &Destination) -> Placement {
    Entries::new(hooks, placing, &PROFILE, Some(FACTS.name)).place(placing, destination, file)
}

fn file(entries: Vec<Entry>) -> Editor {
    let mut file = Value::object("version", Value::number(1));
    for entry in entries {
        let matcher = entry.matcher.map(|it| ("matcher", Value::string(&it)));
        let members = matcher.into_iter().chain([
            ("bash", entry.command.clone()),
            ("powershell", entry.command),
            (
                "timeoutSec",
                Value::number(pack_hook::seconds_for(entry.hook)),
            ),
        ]);
        file.push(&["hooks", entry.event], hooks::handler(members));
    }
    Editor::HookFile(file)
}

pub struct PackHooks {
    /// Whether the entry is one in Claude Code's settings.
    pub is_guest: bool,
}

impl Translator for PackHooks {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn read(&self, input: &[u8], env: &Env) -> Option<Call> {
        let mut fields = Call::parse(input)?;
        pack_hook::rename(&mut fields, KEYS);
        let own = Json::Object(fields.clone());
        let result = &own["tool_result"];
        let output = result["textResultForLlm"].as_str();
        let output = output.or(result["text_result_for_llm"].as_str());
        let event = event_of(&own, output);

        fields.remove("tool_result");
        translate_values(&mut fields, env);
        let mut call = Call::new(event, fields);
        call.occasion = payload::decode(&mut &*input).and_then(|it| it.occasion);
        if let Some(name) = own["tool_name"].as_str() {
            name_tool(&mut call, name, &own["tool_input"]);
        }
        match output.or(own["error"].as_str()) {
            Some(output) if event == AFTER_TOOL => call.set_result(split_status(output).0),
            Some(output) => call.set_result(output),
            None => {}
        }

        // A subagent fires these too. In Claude Code, it fires only its own two events.
        if matches!(event, PROMPT | "Stop") && own["parent_agent_id"].is_string() {
            call.payloads.clear();
        }
        Some(call)
    }

    fn write(&self, reply: &Reply, call: &Call) -> Object {
        let mut answer = Object::new();
        if call.event == BEFORE_TOOL {
            let mut native = reply.in_native_form(BEFORE_TOOL);
            if let Some(Json::Object(specific)) = native.get("hookSpecificOutput") {
                answer.clone_from(specific);
                answer.remove("hookEventName");
                answer.remove("updatedInput");
            }
            if self.is_guest {
                answer.append(&mut native);
            }
        } else if reply.decision == Decision::Block {
            put(&mut answer, "decision", "block");
            put(&mut answer, "reason", &reply.reason);
        }
        if let Some(input) = &reply.input {
            answer.insert("modifiedArgs".into(), json!(input));
        }
        put(&mut answer, "additionalContext", &reply.context);
        answer
    }
}

/// The client's own payloads do not name their event, so their keys have to tell.
fn event_of<'p>(payload: &'p Json, output: Option<&str>) -> &'p str {
    let has = |key: &str| payload.get(key).is_some();
    let has_failed = output
        .and_then(|it| split_status(it).1)
        .is_some_and(|it| it != "0");
    match payload["hook_event_name"].as_str() {
        _ if has("hookName") => "",
        _ if has("tool_name") && (has_failed || has("error")) => AFTER_FAILURE,
        Some(name) => name,
        None if has("notification_type") => "Notification",
        None if has("tool_result") => AFTER_TOOL,
        None if has("tool_name") => BEFORE_TOOL,
        None if has("stop_reason") && has("agent_name") => "SubagentStop",
        None if has("stop_reason") => "Stop",
        None if has("agent_name") => "SubagentStart",
        None if has("prompt") => PROMPT,
        None if has("trigger") => "PreCompact",
        None if has("source") => "SessionStart",
        None if has("reason") => "SessionEnd",
        None => "",
    }
}

/// Splits what a shell has printed from its exit status, which the client appends.
fn split_status(result: &str) -> (&str, Option<&str>) {
    let split = result
        .rsplit_once("\n<shellId: ")
        .and_then(|(output, end)| {
            let (_, status) = end.strip_suffix('>')?.split_once(" with exit code ")?;
            Some((output, Some(status)))
        });
    split.unwrap_or((result, None))
}

fn name_tool(call: &mut Call, name: &str, input: &Json) {
    // In Claude Code's settings, a tool has Claude Code's name and still the client's arguments.
    let mut tools = PROFILE.tools.iter();
    let tool = tools.find(|it| it.own == name || it.in_pack == name);
    match (tool, input.as_str()) {
        (Some(_), Some(patch)) if matches!(name, PATCH_TOOL | "Edit") => call.set_patch(patch),
        (Some(tool), _) => call.set_tool(tool),
        // The tool of an MCP server is named `SERVER-TOOL`. No built-in tool has a hyphen.
        (None, _) => call.set_mcp_tool(name, '-'),
    }
}

fn translate_values(fields: &mut Object, env: &Env) {
    pack_hook::rename(fields, [("parent_agent_id", "session_id")]);
    let session = fields.get("session_id").and_then(Json::as_str);
    let folder = FACTS.user_dir_in(env);
    if let Some(path) = folder
        .zip(session)
        .and_then(|it| transcript::path(&it.0, it.1))
    {
        let path = path.to_string_lossy();
        fields.entry("transcript_path").or_insert(path.into());
    }
    if let Some(source) = fields.get_mut("source").filter(|it| *it == "new") {
        *source = "startup".into();
    }
    if let Some(reason) = fields.get_mut("reason") {
        *reason = if reason == "user_exit" {
            "prompt_input_exit"
        } else {
            "other"
        }
        .into();
    }
}
