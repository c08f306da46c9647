//! The fields of a hook's JSON.

use std::path::PathBuf;

use serde::Deserialize;

use crate::agent::stdin::lenient;
use crate::agent::tool_input::ToolInput;

pub const INPUT_KEYS: &[&str] = &["tool_input"];

/// A field of an unexpected type reads as absent, so a change in one does not void the others.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    #[serde(deserialize_with = "lenient")]
    pub cwd: Option<PathBuf>,
    #[serde(deserialize_with = "lenient")]
    pub session_id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub hook_event_name: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub source: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub turn_id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub prompt_id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub timestamp: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub agent_id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub prompt: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub stop_hook_active: Option<bool>,
    #[serde(deserialize_with = "lenient")]
    pub transcript_path: Option<PathBuf>,
    #[serde(deserialize_with = "lenient")]
    pub agent_transcript_path: Option<PathBuf>,
    #[serde(deserialize_with = "lenient")]
    pub tool_name: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub tool_input: Option<ToolInput>,
    #[serde(deserialize_with = "lenient")]
    pub tool_use_id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub duration_ms: Option<u64>,
    #[serde(deserialize_with = "lenient")]
    pub mcp_context: Option<McpContext>,
    #[serde(deserialize_with = "lenient")]
    pub notification_type: Option<String>,
}

impl Payload {
    /// Whether the client makes this prompt itself, or another hook has made it go on after a stop.
    pub fn continues_turn(&self) -> bool {
        match &self.prompt {
            _ if self.stop_hook_active == Some(true) => true,
            Some(prompt) => self.agent_id.is_some() || prompt.starts_with("<task-notification>"),
            None => false,
        }
    }
}

/// What a client says about the MCP tool that is called.
#[derive(Debug, Deserialize)]
pub struct McpContext {
    /// The name that the tool's server gives it.
    pub tool_name: String,
}
