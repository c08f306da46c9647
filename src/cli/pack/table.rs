//! Edits a pack's table in a config, and keeps every other byte.

use crate::base::config::packs::{HIDDEN_TEXT_KEY, KEY, PackConfig};
use crate::base::error::Problem;
use crate::reconcile::edit::json::Value;
use crate::reconcile::edit::{Editor, Provenance, Table};

pub fn set(config: Option<&str>, name: &str, pack: &PackConfig) -> Result<String, Problem> {
    let keys = pack.source_keys();
    let mut table = Value::of_members(keys.iter().map(|(key, value)| (*key, as_json(value))));
    if pack.allows_hidden_text {
        table.set(HIDDEN_TEXT_KEY, Value::Scalar("true".to_owned()));
    }
    editor(name, table).install(config, &mut Provenance::default())
}

/// Returns `None` if that leaves nothing of the config.
pub fn remove(config: Option<&str>, names: &[String]) -> Result<Option<String>, Problem> {
    let Some(mut text) = config.map(str::to_owned) else {
        return Ok(None);
    };
    for name in names {
        let editor = editor(name, Value::Object(Vec::new()));
        text = editor
            .remove(&text, &mut Provenance::default())?
            .unwrap_or_default();
    }
    Ok(Some(text).filter(|text| !text.is_empty() || config == Some("")))
}

fn editor(name: &str, value: Value) -> Editor {
    Editor::Table(Table {
        key: KEY,
        name: name.to_owned(),
        value,
    })
}

/// The keys hold strings and lists of them.
fn as_json(value: &toml_edit::Value) -> Value {
    match value.as_array() {
        Some(list) => Value::Array(list.iter().map(as_json).collect()),
        None => Value::string(value.as_str().unwrap_or_default()),
    }
}
