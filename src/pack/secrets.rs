//! Tells what looks like a credential, so that none is copied into a pack, which is committed.
//!
//! A false alarm leaves one item where it was, and a miss leaks a secret. So it errs towards alarms.

use super::layout;
use crate::reconcile::edit::json::Value;

pub const FILE_REASON: &str = "such a file may hold credentials, and a pack is shared";

/// Parts of the names of variables, headers, options and parameters that hold credentials.
const NAME_PARTS: [&str; 9] = [
    "auth",
    "bearer",
    "cookie",
    "credential",
    "key",
    "pass",
    "secret",
    "signature",
    "token",
];
/// The same, but too short to be looked for within other words.
const NAME_WORDS: [&str; 7] = ["dsn", "jwt", "pat", "pw", "pwd", "session", "sig"];
/// How some well-known kinds of token start.
const PREFIXES: [&str; 10] = [
    "AIza",
    "AKIA",
    "eyJ",
    "ghp_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_",
    "xoxb-",
    "xoxp-",
];
/// What may stand where a credential would, and is none.
const HARMLESS: [&str; 7] = ["basic", "bearer", "token", "true", "false", "0", "1"];
const MIN_RANDOM_BYTES: usize = 20;

/// Whether any string in a value, such as a server's definition, has a literal credential.
pub fn is_in_value(value: &Value) -> bool {
    match value {
        Value::Scalar(_) => value.as_string().is_some_and(|it| is_in_line(&it)),
        Value::Array(elements) => {
            // An option's value is the next argument.
            let follows_option = |pair: &[Value]| {
                let option = pair[0].as_string().filter(|it| is_option(it));
                option.is_some_and(|option| is_named_credential(&option, &pair[1]))
            };
            elements.iter().any(is_in_value) || elements.windows(2).any(follows_option)
        }
        Value::Object(members) => members
            .iter()
            .any(|(name, value)| is_in_value(value) || is_named_credential(name, value)),
    }
}

/// Whether a command line, a URL or a header has a literal credential.
pub fn is_in_line(line: &str) -> bool {
    let line = without_variables(line);
    let is_gap = |it: char| it.is_whitespace() || "\"'?&;,()".contains(it);
    let words: Vec<&str> = line.split(is_gap).filter(|it| !it.is_empty()).collect();

    let has_value = |word: &&str| {
        let pair = word.split_once('=').or_else(|| word.split_once(':'));
        pair.is_some_and(|(name, value)| is_credentials_name(name) && is_literal(value))
    };
    let has_header = line.to_lowercase().contains("authorization");
    let is_pair = |pair: &[&str]| {
        let is_name = is_option(pair[0]) || pair[0].ends_with(':');
        let is_scheme = ["basic", "bearer", "token"].contains(&&*pair[0].to_lowercase());
        let is_user = matches!(pair[0], "-u" | "--user") && pair[1].contains(':');
        let is_named = (is_name && is_credentials_name(pair[0])) || is_user;
        (is_named || (is_scheme && has_header)) && is_literal(pair[1])
    };
    let is_in_token = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_' | '+');

    words.iter().any(has_value)
        || words.iter().any(|it| has_password(it))
        || words.windows(2).any(is_pair)
        || line.split(|it| !is_in_token(it)).any(looks_random)
}

/// Whether a file with this path usually holds credentials.
pub fn is_usual_file(path: &str) -> bool {
    if layout::is_markdown(path) {
        return false;
    }
    let name = layout::file_name(path).to_ascii_lowercase();
    let ending = name.rsplit('.').next().unwrap_or_default();
    let is_sample = matches!(ending, "example" | "sample" | "template");
    (name.starts_with(".env") && !is_sample)
        || matches!(
            ending,
            "env" | "key" | "p12" | "pem" | "pfx" | "netrc" | "npmrc"
        )
        || matches!(
            &*name,
            "credentials.json" | "secrets.json" | "token.json" | "id_rsa" | "id_ed25519"
        )
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && !word.contains('=')
}

fn is_named_credential(name: &str, value: &Value) -> bool {
    let has_literal = |text: String| without_variables(&text).split_whitespace().any(is_literal);
    is_credentials_name(name) && value.as_string().is_some_and(has_literal)
}

fn is_credentials_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut words = name.split(|it: char| !it.is_ascii_alphanumeric());
    let says_where = ["dir", "file", "path", "url", "var"]
        .iter()
        .any(|it| name.ends_with(it));
    !says_where
        && (NAME_PARTS.iter().any(|it| name.contains(it))
            || words.any(|it| NAME_WORDS.contains(&it)))
}

fn is_literal(word: &str) -> bool {
    let is_variable = word
        .strip_prefix('$')
        .is_some_and(|name| name.chars().all(|it| it.is_ascii_uppercase() || it == '_'));
    word.contains(char::is_alphanumeric)
        && !is_variable
        && !word.starts_with("--")
        && !HARMLESS.iter().any(|it| word.eq_ignore_ascii_case(it))
}

/// Whether this is a URL with a password before its host.
fn has_password(word: &str) -> bool {
    let user = word
        .split_once("://")
        .and_then(|(_, rest)| rest.rsplit_once('@'));
    let password = user.and_then(|(user, _)| user.split_once(':'));
    password.is_some_and(|(_, password)| is_literal(password))
}

fn looks_random(word: &str) -> bool {
    let is_mixed = |part: &str| {
        part.len() >= MIN_RANDOM_BYTES
            && part.contains(|it: char| it.is_ascii_digit())
            && part.contains(|it: char| it.is_ascii_alphabetic())
    };
    let is_uuid = word.len() == 36 && word.chars().all(|it| it.is_ascii_hexdigit() || it == '-');
    word.split(['-', '_']).any(is_mixed)
        || is_uuid
        || (word.len() >= MIN_RANDOM_BYTES && PREFIXES.iter().any(|it| word.starts_with(it)))
}

/// Leaves only the default of each `${NAME:-default}`, and a `$` for each `${NAME}`.
fn without_variables(text: &str) -> String {
    let mut parts = text.split("${");
    let mut literal = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (variable, rest) = part.split_once('}').unwrap_or(("", part));
        literal += variable
            .split_once(":-")
            .map_or("$", |(_, default)| default);
        literal += rest;
    }
    literal
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reconcile::edit::json::Json;

    fn has_credential(text: &str) -> bool {
        let json = Json::parse(text).unwrap();
        is_in_value(&json.value_of(&json.root))
    }

    #[test]
    fn a_literal_credential_is_found_wherever_it_stands() {
        for server in [
            r#"{"env": {"TEAM_TOKEN": "hunter2"}}"#,
            r#"{"env": {"API_KEY": "${KEY:-hunter2}"}}"#,
            r#"{"env": {"DB": "postgres://me:hunter2@db/shop"}}"#,
            r#"{"env": {"X": "a1b2c3d4e5f6a7b8c9d0e1f2"}}"#,
            r#"{"headers": {"Authorization": "Bearer hunter2"}}"#,
            r#"{"url": "https://h/mcp?v=1&apiKey=hunter2"}"#,
            r#"{"url": "https://h/s/123e4567-e89b-12d3-a456-426614174000/mcp"}"#,
            r#"{"args": ["--api-key", "hunter2"]}"#,
            r#"{"args": ["-e", "GH_PAT=hunter2"]}"#,
            r#"{"args": ["--header", "Authorization: Bearer hunter2"]}"#,
            r#"{"oauth": {"clientSecret": "hunter2"}}"#,
            r#""Bash(curl -u me:hunter2 *)""#,
        ] {
            assert!(has_credential(server), "{server}");
        }
    }

    #[test]
    fn references_and_plain_settings_are_none() {
        for server in [
            r#"{"command": "npx", "args": ["-y", "@scope/server-sequential-thinking@1.2.3"]}"#,
            r#"{"env": {"TOKEN": "${TOKEN}", "MODE": "fast", "KEY_FILE": "k", "AUTH": "true"}}"#,
            r#"{"headers": {"Authorization": "Bearer ${TOKEN}"}}"#,
            r#"{"url": "https://me:${PASSWORD}@h:8080/mcp?key=${KEY}&v=2"}"#,
            r#"{"args": ["-e", "GITHUB_TOKEN", "image", "--no-auth", "--token", "$TOKEN"]}"#,
            r#"["Bash(gh auth status:*)", "Bash(gh auth:*)", "Read(secrets/**)", "Bash(git push -u origin)"]"#,
        ] {
            assert!(!has_credential(server), "{server}");
        }
    }
}
