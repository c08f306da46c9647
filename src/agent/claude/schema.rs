//! What makes Claude Code ignore the whole of a settings file: one setting of the wrong type.
//!
//! The tables hold what the client's own `claude doctor` reported. It forgives some settings, such
//! as `theme`, and knows more than are listed here.

use serde_json::{Map, Value};

/// Settings that must have one type.
struct TypeRule {
    expected: &'static str,
    accepts: fn(&Value) -> bool,
    /// Their names, separated by spaces. A dot leads into an object.
    settings: &'static str,
}

const TYPE_RULES: &[TypeRule] = &[
    TypeRule {
        expected: "an object",
        accepts: Value::is_object,
        settings: "permissions hooks env sandbox sandbox.network sandbox.filesystem \
            sandbox.ignoreViolations statusLine enabledPlugins fileSuggestion modelOverrides \
            skillOverrides worktree spinnerVerbs pluginConfigs remote voice autoMode",
    },
    TypeRule {
        expected: "an array",
        accepts: Value::is_array,
        settings: "permissions.allow permissions.deny permissions.ask sshConfigs \
            hooks.PreToolUse hooks.PermissionRequest",
    },
    TypeRule {
        expected: "an array of strings",
        accepts: is_array_of_strings,
        settings: "permissions.additionalDirectories sandbox.excludedCommands \
            sandbox.network.allowedDomains availableModels enabledMcpjsonServers \
            disabledMcpjsonServers allowedHttpHookUrls httpHookAllowedEnvVars \
            companyAnnouncements claudeMdExcludes",
    },
    TypeRule {
        expected: "a string",
        accepts: Value::is_string,
        settings: "$schema model advisorModel agent outputStyle language apiKeyHelper \
            proxyAuthHelper awsCredentialExport awsAuthRefresh gcpAuthRefresh otelHeadersHelper \
            prUrlTemplate minimumVersion plansDirectory autoMemoryDirectory claudeMd \
            attribution.commit attribution.pr",
    },
    TypeRule {
        expected: "true or false",
        accepts: Value::is_boolean,
        settings: "disableAllHooks allowManagedHooksOnly allowManagedPermissionRulesOnly \
            allowManagedMcpServersOnly respectGitignore includeCoAuthoredBy \
            includeGitInstructions enableAllProjectMcpServers disableBundledSkills \
            disableAgentView disableRemoteControl disableWorkflows enableWorkflows \
            disableArtifact disableSkillShellExecution skipWebFetchPreflight sandbox.enabled \
            sandbox.failIfUnavailable sandbox.autoAllowBashIfSandboxed \
            sandbox.allowUnsandboxedCommands sandbox.enableWeakerNestedSandbox \
            spinnerTipsEnabled syntaxHighlightingDisabled terminalTitleFromRename \
            alwaysThinkingEnabled fastMode fastModePerSessionOptIn promptSuggestionEnabled \
            awaySummaryEnabled showClearContextOnPlanAccept channelsEnabled prefersReducedMotion \
            autoMemoryEnabled autoDreamEnabled showThinkingSummaries \
            skipDangerousModePermissionPrompt skipAutoPermissionPrompt useAutoModeDuringPlan \
            verbose autoCompactEnabled autoScrollEnabled fileCheckpointingEnabled \
            showTurnDuration showMessageTimestamps terminalProgressBarEnabled todoFeatureEnabled \
            remoteControlAtStartup inputNeededNotifEnabled agentPushNotifEnabled voiceEnabled",
    },
    TypeRule {
        expected: "a whole number above 0",
        accepts: is_count,
        settings: "cleanupPeriodDays skillListingMaxDescChars",
    },
    TypeRule {
        expected: "a number",
        accepts: Value::is_number,
        settings: "feedbackSurveyRate skillListingBudgetFraction",
    },
    TypeRule {
        expected: "true, false or an object",
        accepts: |value| value.is_boolean() || value.is_object(),
        settings: "attribution",
    },
    TypeRule {
        expected: r#"of the type "command", with a `command`"#,
        accepts: |value| value["type"] == "command" && value["command"].is_string(),
        settings: "statusLine fileSuggestion",
    },
    TypeRule {
        expected: "a list of plugins that are true or false",
        accepts: is_plugin_list,
        settings: "enabledPlugins",
    },
];

/// The settings that take one of a few words, and those words.
const CHOICES: &[(&str, &str)] = &[
    (
        "permissions.defaultMode",
        "acceptEdits auto bypassPermissions default dontAsk manual plan",
    ),
    ("permissions.disableBypassPermissionsMode", "disable"),
    ("disableAutoMode", "disable"),
    ("disableDeepLinkRegistration", "disable"),
    ("defaultShell", "bash powershell"),
    ("autoUpdatesChannel", "latest stable rc"),
    ("tui", "default fullscreen"),
];

/// The events whose hooks can deny. A malformed group of any other event is merely left out.
const STRICT_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];

/// Returns the settings in a file's text, whatever their types, or why it holds none.
pub fn parse(text: &str) -> Result<Value, String> {
    let text = crate::base::text::without_bom(text);
    if text.trim().is_empty() {
        return Ok(Value::Object(Map::new()));
    }
    match serde_json::from_str(text) {
        Ok(Value::Object(settings)) => Ok(Value::Object(settings)),
        Ok(_) => Err("it is not a JSON object".to_owned()),
        Err(error) => Err(format!("it is not valid JSON ({error})")),
    }
}

/// Returns the settings in a file's text, or why the client ignores all of them.
pub fn parse_strictly(text: &str) -> Result<Value, String> {
    let settings = parse(text)?;

    for rule in TYPE_RULES {
        for name in rule.settings.split_whitespace() {
            if let Some(value) = setting(&settings, name)
                && !(rule.accepts)(value)
            {
                return Err(format!("`{name}` is not {}", rule.expected));
            }
        }
    }

    for (name, words) in CHOICES {
        if let Some(value) = setting(&settings, name)
            && !words.split(' ').any(|word| value == word)
        {
            return Err(format!("`{name}` is none of {}", words.replace(' ', ", ")));
        }
    }

    for event in STRICT_EVENTS {
        if let Some(groups) = settings["hooks"][event].as_array()
            && let Some(index) = groups.iter().position(|group| !is_valid_group(group))
        {
            let number = index + 1;
            return Err(format!("group {number} of `hooks.{event}` is malformed"));
        }
    }
    Ok(settings)
}

/// Looks up a setting by a name such as `sandbox.enabled`.
pub fn setting<'a>(settings: &'a Value, name: &str) -> Option<&'a Value> {
    let mut value = settings;
    for key in name.split('.') {
        value = value.get(key)?;
    }
    Some(value)
}

fn is_array_of_strings(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(Value::is_string),
        _ => false,
    }
}

fn is_count(value: &Value) -> bool {
    match value.as_f64() {
        Some(number) => number >= 1.0 && number.fract() == 0.0,
        None => false,
    }
}

fn is_plugin_list(value: &Value) -> bool {
    match value {
        Value::Object(plugins) => plugins
            .values()
            .all(|plugin| plugin.is_boolean() || plugin.is_array()),
        _ => false,
    }
}

fn is_valid_group(group: &Value) -> bool {
    let Some(handlers) = group["hooks"].as_array() else {
        return false;
    };
    group.get("matcher").is_none_or(Value::is_string) && handlers.iter().all(is_valid_handler)
}

fn is_valid_handler(handler: &Value) -> bool {
    let required: &[&str] = match handler["type"].as_str() {
        Some("command") => &["command"],
        Some("prompt" | "agent") => &["prompt"],
        Some("http") => &["url"],
        Some("mcp_tool") => &["server", "tool"],
        _ => return false,
    };
    if !required.iter().all(|key| handler[key].is_string()) {
        return false;
    }

    let mut members = handler.as_object().into_iter().flatten();
    members.all(|(key, value)| match key.as_str() {
        "timeout" => value.as_f64().unwrap_or_default() > 0.0,
        "async" | "asyncRewake" | "once" => value.is_boolean(),
        "if" | "statusMessage" => value.is_string(),
        "shell" => value == "bash" || value == "powershell",
        "args" => is_array_of_strings(value),
        _ => true,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is what Claude Code 2.1.358 did with a file that had these settings.
    #[test]
    fn agrees_with_the_client_on_which_files_it_ignores() {
        let ignored = [
            r#""model": null"#,
            r#""cleanupPeriodDays": 0"#,
            r#""cleanupPeriodDays": 1.5"#,
            r#""disableAllHooks": "true""#,
            r#""statusLine": {"type": "x"}"#,
            r#""attribution": {"commit": false}"#,
            r#""enabledPlugins": {"a@b": "yes"}"#,
            r#""permissions": {"allow": "x"}"#,
            r#""permissions": {"defaultMode": "delegate"}"#,
            r#""permissions": {"additionalDirectories": [5]}"#,
            r#""sandbox": {"network": {"allowedDomains": "x"}}"#,
            r#""hooks": {"PermissionRequest": [{"hooks": [{"type": "bogus"}]}]}"#,
            r#""hooks": {"PreToolUse": [{"matcher": null, "hooks": []}]}"#,
        ];
        let loaded = [
            r#""theme": 5"#,
            r#""effortLevel": 5"#,
            r#""attribution": false"#,
            r#""env": {"A": {"b": 1}}"#,
            r#""permissions": {"allow": [5]}"#,
            r#""permissions": {"defaultMode": "manual"}"#,
            r#""hooks": {"Stop": 5}"#,
            r#""hooks": {"Stop": [{"hooks": [{"type": "bogus"}]}]}"#,
        ];
        for member in ignored {
            let text = format!("{{{member}}}");
            assert!(parse_strictly(&text).is_err(), "{member}");
        }
        for member in loaded {
            let text = format!("{{{member}}}");
            assert!(parse_strictly(&text).is_ok(), "{member}");
        }
    }
}
