//! Hides the values that people have put into workban's pieces, where they may be secrets.
//!
//! A handler or a server takes them as variables and headers, in front of its command, as arguments
//! and in a URL.

use std::collections::HashSet;

use regex_lite::{Captures, Regex};

use crate::reconcile::edit::Editor;
use crate::reconcile::edit::json::Value;
use crate::reconcile::edit::launch::is_off;

const HIDDEN: &str = "…";

/// A variable in each client's syntax. One with a default does not count, as that is a literal.
const REFERENCE: &str = r"\$\{(?:env:)?\w+\}|\{env:\w+\}|\$[A-Z_][A-Z0-9_]*";

/// Codex's key for the headers whose values are the names of variables.
const VARIABLE_NAMES_KEY: &str = "env_http_headers";

pub struct Secrets {
    /// The strings that the editors write. They come from a pack, which everyone can read.
    public: HashSet<String>,
    /// A key or an option whose value is a secret, or a map of them.
    name: Regex,
    only_references: Regex,
    assignment: Regex,
    login: Regex,
}

impl Secrets {
    pub fn new(editors: &[&Editor]) -> Self {
        let mut public = HashSet::new();
        for editor in editors {
            match editor {
                Editor::Member(member) => add_strings(&member.value, &mut public),
                Editor::Table(table) => add_strings(&table.value, &mut public),
                Editor::Element(element) => public.extend([element.value.clone()]),
                _ => {}
            }
        }

        let regex = |pattern: &str| Regex::new(pattern).expect("the expression is valid");
        Self {
            public,
            name: regex(
                r"^-H$|(?i:^(?:env|environment)$|(?:headers?|token|secret|password|key|bearer|authorization)$)",
            ),
            only_references: regex(&format!(
                r#"^["']?(?:(?:Bearer|Basic|[Tt]oken) )?(?:{REFERENCE})+["']?$"#
            )),
            assignment: regex(r#"(\w+)(?:=| = )((?:"[^"]*"|'[^']*'|[^\s;])+)"#),
            login: regex(r"://[^/@\s]+@"),
        }
    }

    pub fn hide(&self, value: &mut Value) {
        self.hide_within(value, false);
    }

    fn hide_within(&self, value: &mut Value, is_secret: bool) {
        match value {
            Value::Scalar(written) => {
                let written = written.clone();
                match value.as_string() {
                    Some(text) if self.may_show(&text) => {}
                    None if !is_secret || self.public.contains(&written) => {}
                    Some(text) if !is_secret => *value = Value::string(&self.without_parts(&text)),
                    _ => *value = Value::string(HIDDEN),
                }
            }
            Value::Array(items) => {
                let mut follows_option = false;
                for item in items {
                    let text = item.as_string().unwrap_or_default();
                    self.hide_within(item, is_secret || follows_option);
                    follows_option = text.starts_with('-') && self.name.is_match(&text);
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    let names_secret = self.name.is_match(key) && key != VARIABLE_NAMES_KEY;
                    self.hide_within(member, is_secret || names_secret);
                }
            }
        }
    }

    /// The value `off` is no secret, and people need to see what it turns off.
    fn may_show(&self, text: &str) -> bool {
        is_off(text) || self.public.contains(text) || self.only_references.is_match(text)
    }

    fn without_parts(&self, text: &str) -> String {
        let text = self.assignment.replace_all(text, |found: &Captures| {
            if self.may_show(&found[2]) {
                return found[0].to_owned();
            }
            format!("{}={HIDDEN}", &found[1])
        });
        self.login
            .replace_all(&text, format!("://{HIDDEN}@"))
            .into_owned()
    }
}

fn add_strings(value: &Value, strings: &mut HashSet<String>) {
    match value {
        Value::Scalar(written) => strings.extend([value.as_string().unwrap_or(written.clone())]),
        Value::Array(items) => items.iter().for_each(|it| add_strings(it, strings)),
        Value::Object(members) => members.iter().for_each(|it| add_strings(&it.1, strings)),
    }
}
