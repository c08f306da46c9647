//! The filter that hides most of Gemini CLI's environment from hooks and commands in GitHub Actions.
//!
//! The client expands variables in its settings, and does not filter a handler's `env`. So each of
//! workban's handlers has one variable with a line `NAME=${NAME:-}` for each that workban reads.
//! Under their own names, the unset ones would arrive empty, and an empty `HTTPS_PROXY` hides
//! `https_proxy`.

use serde_json::Value;

use super::settings::Layer;
use crate::agent::selection::{GUARD_VARIABLE, Variable};
use crate::base::env::{CARRIER_VARIABLE, Env, SERVER_VARIABLE, TOKEN_VARIABLE};
use crate::reconcile::edit::json;

pub const CARRIER: &str = CARRIER_VARIABLE;
pub const FOR_HOOKS: [&str; 4] = [GUARD_VARIABLE, "WORKBAN_TASK", "WORKBAN_LOG", "CI"];
/// The variables that lead to a server and its login. The agent's commands need them too.
pub const FOR_SERVER: [&str; 12] = [
    SERVER_VARIABLE,
    TOKEN_VARIABLE,
    "XDG_CONFIG_HOME",
    "SSL_CERT_FILE",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
];

/// Returns a handler's `env`, in which the client itself fills the variables in.
pub fn carrier() -> json::Value {
    let names = FOR_HOOKS.iter().chain(&FOR_SERVER);
    let lines: Vec<String> = names.map(|name| format!("{name}=${{{name}:-}}")).collect();
    json::Value::object(CARRIER, json::Value::string(&lines.join("\n")))
}

/// Returns the carrier's variables that a hook's environment lacks.
pub fn hidden_variables(hook_env: &Env) -> Vec<(&str, &str)> {
    let mut variables: Vec<(&str, &str)> = Vec::new();
    for line in hook_env.var(CARRIER).unwrap_or_default().lines() {
        let Some((name, value)) = line.split_once('=') else {
            continue;
        };
        // A value with a line break must not set another variable.
        if variables.iter().any(|(earlier, _)| *earlier == name) {
            return Vec::new();
        }
        if FOR_HOOKS.contains(&name) || FOR_SERVER.contains(&name) {
            variables.push((name, value));
        }
    }

    variables.retain(|(name, value)| {
        let is_expanded = !value.starts_with("${");
        is_expanded && !value.is_empty() && hook_env.var_os(name).is_none()
    });
    variables
}

/// Whether the client keeps one of workban's variables from what it starts.
pub fn hides(name: &str, layers: &[Layer], client: &Env) -> bool {
    let setting = |key: &str| {
        let pointer = format!("/security/environmentVariableRedaction/{key}");
        layers.iter().find_map(|it| it.value.pointer(&pointer))
    };
    let lists = |key: &str| {
        let names = setting(key).and_then(Value::as_array).into_iter().flatten();
        names
            .filter_map(Value::as_str)
            .any(|it| it.eq_ignore_ascii_case(name))
    };

    let is_strict = client.var("GITHUB_SHA").is_some() || client.var("SURFACE") == Some("Github");
    if !is_strict && setting("enabled").is_none_or(|value| *value != true) {
        return false;
    }
    if client.var(name).is_some_and(has_password) {
        return true;
    }
    // Outside GitHub Actions, it hides only the names that sound like a secret.
    let sounds_secret = name.contains("CERT") || name.contains("TOKEN");
    !lists("allowed") && (is_strict || lists("blocked") || sounds_secret)
}

fn has_password(value: &str) -> bool {
    url::Url::parse(value).is_ok_and(|url| url.password().is_some())
}

/// Whether a handler whose `env` has these variables gets `name` past the filter.
pub fn is_carried(name: &str, own: &[Variable]) -> bool {
    let line = format!("{name}=${{{name}:-}}");
    own.iter()
        .any(|it| it.name == CARRIER && it.value.lines().any(|own| own == line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_known_variable_that_is_set_and_missing_is_restored() {
        for (carried, expected) in [
            (
                "CI=true\nWORKBAN_TASK=\nNO_PROXY=a=b",
                &[("CI", "true"), ("NO_PROXY", "a=b")][..],
            ),
            ("WORKBAN_LOG=other\nLD_PRELOAD=x\nCI=${CI:-}", &[]),
            ("WORKBAN_TASK=1\nHTTP_PROXY=x\nHTTP_PROXY=", &[]),
        ] {
            let variables = [(CARRIER, carried), ("WORKBAN_LOG", "debug")];
            let variables = variables.map(|(name, value)| (name.into(), value.into()));
            let env = Env::new("/".into(), variables.to_vec());
            assert_eq!(hidden_variables(&env), expected, "{carried}");
        }
    }
}
