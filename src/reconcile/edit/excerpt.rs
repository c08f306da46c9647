//! The piece of a JSON settings file that a diff may show.
//!
//! The rest can hold secrets, and may share a line with workban's entries. So the piece is built
//! anew from those entries, and no text is cut out of the file.

use regex_lite::{Captures, Regex};

use super::handlers::{self, HANDLERS_KEY, Handler, MATCHER_KEY};
use super::json::{self, Json, Value, node};
use super::launch::is_off;
use super::{Editor, Element};

const HIDDEN: &str = "…";

pub fn is_for_settings(editor: &Editor) -> bool {
    matches!(
        editor,
        Editor::Hooks(_) | Editor::Element(_) | Editor::HookFile(_)
    )
}

/// Returns what `editors` own in `file`, as JSON. It is empty if they own nothing there.
pub fn of(file: &str, editors: &[&Editor]) -> String {
    let Ok(json) = Json::reparse(file) else {
        return String::new();
    };

    let mut piece = Value::Object(Vec::new());
    if editors.iter().any(|it| matches!(it, Editor::Hooks(_))) {
        add_own_handlers(&mut piece, &json);
    }
    for editor in editors {
        match editor {
            Editor::HookFile(_) => piece = json.value_of(&json.root),
            Editor::Element(Element { keys, value, .. }) => {
                let items = json.array(keys).unwrap_or_default();
                if items.iter().any(|item| node::as_str(item) == Some(value)) {
                    piece.push(keys, Value::string(value));
                }
            }
            _ => {}
        }
    }
    if piece == Value::Object(Vec::new()) {
        return String::new();
    }

    let assignment = Regex::new(r#"(\w+)(?:=| = )((?:"[^"]*"|'[^']*'|[^\s;])+)"#);
    hide_variables(&mut piece, &assignment.expect("the expression is valid"));
    json::pretty(&piece)
}

/// Takes the values out of a parser's message, such as `invalid type: string "…"`.
pub fn without_values(message: &str) -> String {
    // The closing quote is missing where a long message has been cut.
    let value = Regex::new(r#"(string|unknown variant) (?:"(?:\\.|[^"])*"?|`[^`]*`?)"#);
    let value = value.expect("the expression is valid");
    value.replace_all(message, "$1").into_owned()
}

fn add_own_handlers(piece: &mut Value, json: &Json) {
    let mut own = handlers::all(json);
    own.retain(Handler::is_own);

    for members in own.chunk_by(Handler::is_in_group_of) {
        let first = &members[0];
        let mut group = Value::Object(Vec::new());
        if let Some(matcher) = &first.matcher {
            group.set(MATCHER_KEY, matcher.clone());
        }
        for handler in members {
            group.push(&[HANDLERS_KEY], handler.value.clone());
        }
        piece.push(&handlers::event_keys(&first.event), group);
    }
}

/// People may give workban's own handlers variables, under `env` or in front of the command.
fn hide_variables(value: &mut Value, assignment: &Regex) {
    match value {
        Value::Scalar(_) => {
            if let Some(text) = value.as_string() {
                *value = Value::string(&assignment.replace_all(&text, hide_assignment));
            }
        }
        Value::Array(items) => {
            for item in items {
                hide_variables(item, assignment);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                match member {
                    Value::Object(variables) if key == "env" => hide_values(variables),
                    _ => hide_variables(member, assignment),
                }
            }
        }
    }
}

/// The value `off` is no secret, and people need to see what it turns off.
fn hide_assignment(found: &Captures) -> String {
    if is_off(&found[2]) {
        return found[0].to_owned();
    }
    format!("{}={HIDDEN}", &found[1])
}

fn hide_values(variables: &mut [(String, Value)]) {
    for (_, value) in variables {
        if !is_off(&value.canonical()) {
            *value = Value::string(HIDDEN);
        }
    }
}
