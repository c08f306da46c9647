//! What a client sends to a hook on stdin.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer};

/// A field of an unexpected type reads as absent, so a change in one does not void the others.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    #[serde(deserialize_with = "lenient")]
    pub cwd: Option<PathBuf>,
}

impl Payload {
    /// `None` unless `input` is a JSON object.
    pub fn parse(input: &[u8]) -> Option<Self> {
        let input = input.strip_prefix(crate::text::BOM.as_bytes()).unwrap_or(input);
        input.trim_ascii_start().starts_with(b"{").then(|| serde_json::from_slice(input).ok())?
    }
}

fn lenient<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    let raw = <&serde_json::value::RawValue>::deserialize(deserializer)?;
    Ok(serde_json::from_str(raw.get()).ok())
}
