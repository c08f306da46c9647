//! One event of a client, as Claude Code would tell it to a script.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::profile::Tool;
use super::{AFTER_FAILURE, AFTER_TOOL, patch};
use crate::agent::stdin;
use crate::base::crypto;

pub type Object = serde_json::Map<String, Value>;

const INPUT_KEY: &str = "tool_input";
const TOOL_KEY: &str = "tool_name";

#[derive(Default)]
pub struct Call {
    /// Claude Code's name for the event.
    pub event: String,
    pub session: String,
    /// What tells the event from the session's others, if the client's bytes do not.
    pub occasion: Option<String>,
    /// One for each run of a script. A patch has one for each file, and an event that Claude Code
    /// would not have has none.
    pub payloads: Vec<Payload>,
    tool: Option<&'static Tool>,
    /// Whether each payload has only a part of the call, so that no script can change the whole.
    is_split: bool,
}

#[derive(Clone)]
pub struct Payload {
    pub fields: Object,
    /// Further names that the tool may have, where the client's spelling leaves that open.
    pub(super) other_names: Vec<String>,
}

impl Call {
    pub fn parse(input: &[u8]) -> Option<Object> {
        stdin::read(&mut &*input, &[]).map(|received| received.payload)
    }

    /// `fields` have Claude Code's keys, and still the client's tool.
    pub fn new(event: &str, mut fields: Object) -> Self {
        fields.insert("hook_event_name".into(), event.into());
        for (key, usual) in [("transcript_path", ""), ("permission_mode", "default")] {
            if fields.get(key).is_none_or(Value::is_null) {
                fields.insert(key.into(), usual.into());
            }
        }
        let payload = Payload {
            fields,
            other_names: Vec::new(),
        };
        Self {
            event: event.to_owned(),
            session: payload.string("session_id").to_owned(),
            payloads: vec![payload],
            ..Self::default()
        }
    }

    /// Gives the tool and its arguments Claude Code's names.
    pub fn set_tool(&mut self, tool: &'static Tool) {
        self.tool = Some(tool);
        for payload in &mut self.payloads {
            payload.set(TOOL_KEY, tool.in_pack);
            let cwd = PathBuf::from(payload.string("cwd"));
            let Some(Value::Object(input)) = payload.fields.get_mut(INPUT_KEY) else {
                continue;
            };
            rename(input, tool.keys.iter().copied());
            if let Some(Value::String(path)) = input.get_mut("file_path") {
                *path = absolute(&cwd, path).to_string_lossy().into_owned();
            }
        }
    }

    /// Names an MCP tool whose server and tool are joined by a `separator` that either may hold.
    pub fn set_mcp_tool(&mut self, joined: &str, separator: char) {
        let splits = joined.rmatch_indices(separator);
        let names: Vec<String> = splits
            .map(|(at, _)| format!("mcp__{}__{}", &joined[..at], &joined[at + 1..]))
            .collect();
        if let (Some(payload), [likeliest, others @ ..]) = (self.payloads.first_mut(), &*names) {
            payload.set(TOOL_KEY, likeliest.as_str());
            payload.other_names = others.to_vec();
        }
    }

    /// Lets the tool also match as another of Claude Code's, whose job it does too.
    pub fn add_tool_name(&mut self, name: &str) {
        for payload in &mut self.payloads {
            payload.other_names.push(name.to_owned());
        }
    }

    /// Makes one `Write` or `Edit` of each file in a patch.
    pub fn set_patch(&mut self, text: &str) {
        self.is_split = true;
        let Some(whole) = self.payloads.pop() else {
            return;
        };
        let cwd = Path::new(whole.string("cwd"));
        let has_run = self.event == AFTER_TOOL;
        for (tool, input) in patch::calls(text, &|path| absolute(cwd, path), has_run) {
            let mut payload = whole.clone();
            payload.set(TOOL_KEY, tool);
            payload.set(INPUT_KEY, input);
            self.payloads.push(payload);
        }
    }

    /// Makes one payload for each of `values`, which has that as its argument `key`.
    pub fn split_by(&mut self, key: &str, values: &[&str]) {
        self.is_split = values.len() > 1;
        let Some(whole) = self.payloads.pop() else {
            return;
        };
        for &value in values {
            let mut payload = whole.clone();
            if let Some(Value::Object(input)) = payload.fields.get_mut(INPUT_KEY) {
                input.insert(key.to_owned(), value.into());
            }
            self.payloads.push(payload);
        }
    }

    /// Sets what the tool has answered. Call it once the tool has its name.
    pub fn set_result(&mut self, output: &str) {
        for payload in &mut self.payloads {
            if self.event == AFTER_FAILURE {
                payload.set("error", output);
                payload.set("is_interrupt", false);
                continue;
            }
            let response = match payload.tool() {
                "Bash" | "PowerShell" => {
                    json!({"stdout": output, "stderr": "", "interrupted": false, "isImage": false})
                }
                "Write" | "Edit" => {
                    json!({"filePath": payload.input()["file_path"], "success": true})
                }
                "Read" => {
                    let file = json!({"filePath": payload.input()["file_path"], "content": output});
                    json!({"type": "text", "file": file})
                }
                _ => output.into(),
            };
            payload.set("tool_response", response);
        }
    }

    /// Returns changed arguments under the client's names, unless the call has been split.
    pub(super) fn own_input(&self, mut input: Object) -> Option<Object> {
        let keys = self.tool.map(|tool| tool.keys).unwrap_or_default();
        rename(
            &mut input,
            keys.iter().map(|&(own, in_pack)| (in_pack, own)),
        );
        (!self.is_split).then_some(input)
    }

    /// Returns a key that is the same for all entries that the client calls for this event.
    pub fn key(&self, input: &[u8]) -> String {
        match &self.occasion {
            Some(occasion) => format!("{} {occasion}", self.session),
            None => crypto::sha256(input),
        }
    }
}

impl Payload {
    pub fn string(&self, key: &str) -> &str {
        let value = self.fields.get(key);
        value.and_then(Value::as_str).unwrap_or_default()
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.to_owned(), value.into());
    }

    pub fn tool(&self) -> &str {
        self.string(TOOL_KEY)
    }

    pub fn input(&self) -> &Value {
        self.fields.get(INPUT_KEY).unwrap_or(&Value::Null)
    }

    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(&self.fields).expect("an object has string keys")
    }
}

/// Moves each member that has the first name of a pair to the second.
pub fn rename<'k>(object: &mut Object, pairs: impl IntoIterator<Item = (&'k str, &'k str)>) {
    for (from, to) in pairs {
        if let Some(value) = object.remove(from) {
            object.insert(to.to_owned(), value);
        }
    }
}

/// Resolves `..` and leaves links alone, as Claude Code does.
fn absolute(cwd: &Path, path: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in cwd.join(path).components() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
    }
    resolved
}
