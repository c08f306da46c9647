//! The piece of a JSON settings file that a diff may show.
//!
//! The rest can hold secrets, and may share a line with workban's entries. So the piece is built
//! anew from those entries, and no text is cut out of the file.

use regex_lite::{Captures, Regex};

use super::Editor;
use super::handlers::{self, HANDLERS_KEY, Handler, MATCHER_KEY};
use super::json::{self, Json, Value, node};

/// A file in the layout that every excerpt gets.
const LAYOUT: &str = "{\n  \"key\": 0\n}\n";
const HIDDEN: &str = "…";
/// The one variable whose value is shown, since it says whether the guard is on.
const GUARD_VARIABLE: &str = "WORKBAN_GUARD";

pub fn is_for_settings(editor: &Editor) -> bool {
    matches!(
        editor,
        Editor::Hooks(_) | Editor::ListEntry { .. } | Editor::HookFile(_)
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
            Editor::ListEntry { keys, rule, .. } => {
                let items = json.array(keys).unwrap_or_default();
                if items.iter().any(|item| node::as_str(item) == Some(rule)) {
                    push(&mut piece, keys, Value::string(rule));
                }
            }
            _ => {}
        }
    }
    if piece == Value::Object(Vec::new()) {
        return String::new();
    }

    let assignment = Regex::new(r#"(\w+)(?:=| = )(?:"[^"]*"|'[^']*'|[^\s;])+"#);
    hide_variables(&mut piece, &assignment.expect("the expression is valid"));
    json::rewrite(&Json::parse(LAYOUT).expect("the layout is JSON"), &piece)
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
            push(&mut group, &[HANDLERS_KEY], handler.value.clone());
        }
        push(piece, &handlers::event_keys(&first.event), group);
    }
}

/// Appends `item` to the array that `keys` lead to, and creates what is missing on the way.
fn push(container: &mut Value, keys: &[&str], item: Value) {
    let Some((key, rest)) = keys.split_first() else {
        match container {
            Value::Array(items) => items.push(item),
            _ => *container = Value::Array(vec![item]),
        }
        return;
    };

    let existing = container.member(key).cloned();
    let mut inner = existing.unwrap_or(Value::Object(Vec::new()));
    push(&mut inner, rest, item);
    container.set(key, inner);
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

fn hide_assignment(found: &Captures) -> String {
    match &found[1] {
        GUARD_VARIABLE => found[0].to_owned(),
        name => format!("{name}={HIDDEN}"),
    }
}

fn hide_values(variables: &mut [(String, Value)]) {
    for (name, value) in variables {
        if name != GUARD_VARIABLE {
            *value = Value::string(HIDDEN);
        }
    }
}
