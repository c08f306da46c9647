//! Tells whether two texts say the same, whichever formatter has laid them out.
//!
//! Each text is reduced to a *form*: its words, and the structure around them. An agent reads the
//! source and not what a parser makes of it, so the words of comments count too.

mod code;
mod markdown;
mod yaml;

use std::path::Path;

use super::json::{Dialect, Json};
use super::toml;
use crate::base::config;

/// A parser takes up to a hundred times a text's size in memory, and hooks may run under a cap.
pub const MAX_PARSED_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Json,
    Yaml,
    Toml,
}

impl Format {
    pub fn of_path(path: &str) -> Option<Self> {
        let extension = Path::new(path).extension()?.to_str()?;
        match extension.to_ascii_lowercase().as_str() {
            "md" | "markdown" => Some(Self::Markdown),
            "json" | "jsonc" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            _ => None,
        }
    }

    /// Whether the texts differ in layout at most. Both have LF line endings.
    pub fn is_equivalent(self, found: &str, wanted: &str) -> bool {
        if found == wanted {
            return true;
        }
        let found = self.form(found);
        found.is_some() && found == self.form(wanted)
    }

    /// The form of a text with LF line endings, or `None` if it is invalid or too long to parse.
    pub fn form(self, text: &str) -> Option<String> {
        if text.len() > MAX_PARSED_BYTES {
            return None;
        }
        match self {
            Self::Markdown => Some(markdown::form(text, 0)),
            Self::Json => json_form(text),
            Self::Yaml => yaml::form(text),
            Self::Toml => toml_form(text),
        }
    }
}

fn json_form(text: &str) -> Option<String> {
    let json = Json::parse_as(text, Dialect::WithComments).ok()?;
    let value = json.value_of(&json.root);
    Some(with_comments(value.canonical(), json.comments()))
}

fn toml_form(text: &str) -> Option<String> {
    let value = toml::value::of_item(config::toml::parse(text).ok()?.as_item());
    Some(with_comments(value.canonical(), toml::comments(text)))
}

fn with_comments<'t>(mut form: String, comments: impl Iterator<Item = &'t str>) -> String {
    for comment in comments {
        form.push('\n');
        // Formatters put a space after the sign.
        form += &single_spaced(comment.trim_start_matches(['#', '/']));
    }
    form
}

pub(super) fn single_spaced(text: &str) -> String {
    let mut spaced = String::new();
    for word in text.split_ascii_whitespace() {
        if !spaced.is_empty() {
            spaced.push(' ');
        }
        spaced.push_str(word);
    }
    spaced
}
