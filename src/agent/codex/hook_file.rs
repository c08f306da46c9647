//! What makes Codex drop a whole `hooks.json`.

use serde::Deserialize;
use serde_json::Value;

use crate::base::text;
use crate::reconcile::edit::excerpt;

pub const NAME: &str = "hooks.json";

/// Returns the content of a hook file, or the reason why Codex drops all of it.
pub fn parse(file: &str) -> Result<Value, String> {
    if file.starts_with(text::BOM) {
        return Err("it starts with a byte order mark; save it as UTF-8 without BOM".into());
    }
    let root: Value =
        serde_json::from_str(file).map_err(|error| format!("it is not valid JSON ({error})"))?;

    for key in root.as_object().ok_or("it is not a JSON object")?.keys() {
        if !matches!(key.as_str(), "hooks" | "description") {
            let key = text::one_line(key, 40);
            return Err(format!("it has the top-level key `{key}`"));
        }
    }

    // Unlike a `Value`, these types refuse a known key that has the wrong type or appears twice.
    if let Err(error) = serde_json::from_str::<File>(file) {
        // The error quotes the wrong value, which may be a secret.
        let cause = excerpt::without_values(&error.to_string()).replace("u64", "a whole number");
        return Err(text::one_line(&cause, 200));
    }
    Ok(root)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    _description: Option<String>,
    _hooks: Events,
}

/// Codex ignores any other event, whatever it holds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase", expecting = "an object of events")]
struct Events {
    _session_start: Vec<Group>,
    _session_end: Vec<Group>,
    _user_prompt_submit: Vec<Group>,
    _pre_tool_use: Vec<Group>,
    _post_tool_use: Vec<Group>,
    _permission_request: Vec<Group>,
    _stop: Vec<Group>,
    _interrupt: Vec<Group>,
    _subagent_start: Vec<Group>,
    _subagent_stop: Vec<Group>,
    _pre_compact: Vec<Group>,
    _post_compact: Vec<Group>,
    _pre_model_request: Vec<Group>,
    _post_model_request: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a group of handlers")]
struct Group {
    _matcher: Option<String>,
    _hooks: Vec<Handler>,
}

#[derive(Deserialize)]
#[serde(
    tag = "type",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
enum Handler {
    Command {
        _command: String,
        _command_windows: Option<String>,
        _timeout: Option<u64>,
        #[serde(default)]
        _async: bool,
        _status_message: Option<String>,
        _additional_context_limit: Option<u64>,
        _on_failure: Option<OnFailure>,
    },
    McpTool {
        _server: String,
        _tool: String,
    },
    Prompt {},
    Agent {},
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum OnFailure {
    Continue,
    Block,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is what Codex 0.177.3 did with a file that had these events, or these handler keys.
    #[test]
    fn agrees_with_codex_on_which_files_it_drops() {
        for (events, is_loaded) in [
            (r#""Zed": 1, "Zed": 2"#, true),
            (r#""Stop": [], "Stop": []"#, false),
            (r#""Stop": null"#, false),
            (r#""Stop": [{"hooks": null}]"#, false),
            (r#""Stop": [{"hooks": [{"type": "mcp_tool"}]}]"#, false),
        ] {
            let file = format!(r#"{{"hooks": {{{events}}}}}"#);
            assert_eq!(parse(&file).is_ok(), is_loaded, "{events}");
        }

        for (keys, is_loaded) in [
            (r#""z": 1, "z": 2"#, true),
            (r#""command": "c""#, false),
            (r#""timeout": 1.5"#, false),
            (r#""async": null"#, false),
            (r#""statusMessage": 5"#, false),
            (r#""onFailure": "x""#, false),
            (r#""additionalContextLimit": "x""#, false),
        ] {
            let handler = format!(r#"{{"type": "command", "command": "b", {keys}}}"#);
            let file = format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{handler}]}}]}}}}"#);
            assert_eq!(parse(&file).is_ok(), is_loaded, "{keys}");
        }
    }
}
