//! Parses a settings file once for all the pieces that are looked up in it.
//!
//! A file can have hundreds, each with an editor of its own.

use std::sync::OnceLock;

use super::json::{Dialect, Json, Value};
use super::{Editor, toml};
use crate::base::error::Problem;
use crate::base::{config, text};

type Reading = OnceLock<Result<Value, Problem>>;

/// What one text holds, for each syntax that it has been read in so far.
#[derive(Default)]
pub struct Readings {
    strict_json: Reading,
    json_with_comments: Reading,
    toml: Reading,
}

impl Readings {
    /// Does what [`Editor::found`] does. `file` must be the same in every call.
    pub fn found(&self, editor: &Editor, file: &str) -> Result<Option<String>, Problem> {
        match editor {
            Editor::Element(element) => match at(self.json(file, element.dialect)?, element.keys) {
                Some(Value::Array(items)) => {
                    let has_it = items.contains(&Value::string(&element.value));
                    return Ok(has_it.then(|| element.value.clone()));
                }
                None => return Ok(None),
                Some(_) => {}
            },
            Editor::Member(member) => {
                let object = at(self.json(file, member.dialect)?, member.keys);
                if let None | Some(Value::Object(_)) = object {
                    return Ok(meaning_of_member(object, &member.name));
                }
            }
            Editor::Table(table) => {
                let parent = self.toml(file)?.member(table.key);
                if let None | Some(Value::Object(_)) = parent {
                    return Ok(meaning_of_member(parent, &table.name));
                }
            }
            _ => {}
        }
        // For a value of the wrong type, only the editor knows the position.
        editor.found(file)
    }

    fn json(&self, file: &str, dialect: Dialect) -> Result<&Value, Problem> {
        let reading = match dialect {
            Dialect::Strict => &self.strict_json,
            Dialect::WithComments => &self.json_with_comments,
        };
        let read = || Json::parse_as(file, dialect).map(|json| json.value_of(&json.root));
        reading.get_or_init(read).as_ref().map_err(Problem::clone)
    }

    fn toml(&self, file: &str) -> Result<&Value, Problem> {
        let read = || {
            let document = config::toml::parse(text::without_bom(file))?;
            Ok(toml::value::of_item(document.as_item()))
        };
        self.toml.get_or_init(read).as_ref().map_err(Problem::clone)
    }
}

/// The value to which `keys` lead, or `None` if one is absent. A value on the way that is no object
/// gives a scalar, which is of the wrong type for every caller.
fn at<'v>(mut value: &'v Value, keys: &[&str]) -> Option<&'v Value> {
    static WRONG_TYPE: Value = Value::Scalar(String::new());
    for key in keys {
        if !matches!(value, Value::Object(_)) {
            return Some(&WRONG_TYPE);
        }
        value = value.member(key)?;
    }
    Some(value)
}

fn meaning_of_member(object: Option<&Value>, name: &str) -> Option<String> {
    Some(object?.member(name)?.canonical())
}
