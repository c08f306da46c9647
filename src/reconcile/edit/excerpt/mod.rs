//! The piece of a settings file that a diff may show.
//!
//! The rest can hold secrets, and may share a line with workban's entries. So the piece is built
//! anew from those entries, and no text is cut out of the file.

mod secrets;

use regex_lite::Regex;

use self::secrets::Secrets;
use super::handlers::{self, HANDLERS_KEY, Handler, MATCHER_KEY};
use super::json::{self, Json, Value, node};
use super::toml::lines::Style;
use super::{Editor, Element, toml};
use crate::base::{config, text};

pub fn is_for_settings(editor: &Editor) -> bool {
    !matches!(editor, Editor::File(_) | Editor::Section(_))
}

/// Returns what `editors` own in `file`, in its syntax. It is empty if they own nothing there.
pub fn of(file: &str, editors: &[&Editor]) -> String {
    let secrets = Secrets::new(editors);
    match Json::reparse(file) {
        Ok(json) => of_json(&json, editors, &secrets),
        Err(_) => of_toml(file, editors, &secrets),
    }
}

fn of_json(json: &Json, editors: &[&Editor], secrets: &Secrets) -> String {
    let mut piece = Value::Object(Vec::new());
    add_own_handlers(&mut piece, json, editors);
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
    secrets.hide(&mut piece);

    // These come last, so that a name such as `token` does not hide all of a server.
    for editor in editors {
        if let Editor::Member(member) = editor
            && let Ok(Some(mut value)) = member.value_in(json)
        {
            secrets.hide(&mut value);
            piece.inner(member.keys).set(&member.name, value);
        }
    }
    if piece == Value::Object(Vec::new()) {
        return String::new();
    }
    json::pretty(&piece)
}

fn of_toml(file: &str, editors: &[&Editor], secrets: &Secrets) -> String {
    let Ok(document) = config::toml::parse(text::without_bom(file)) else {
        return String::new();
    };

    let mut tables = Vec::new();
    for editor in editors {
        if let Editor::Table(table) = editor
            && let Ok(Some(item)) = table.item_in(&document)
        {
            let mut content = toml::value::of_item(item);
            secrets.hide(&mut content);
            tables.push(Style::plain().table(table.key, &table.name, &content));
        }
    }
    tables.join("\n")
}

/// Takes the values out of a parser's message, such as `invalid type: string "…"`.
pub fn without_values(message: &str) -> String {
    // The closing quote is missing where a long message has been cut.
    let value = Regex::new(r#"(string|unknown variant) (?:"(?:\\.|[^"])*"?|`[^`]*`?)"#);
    let value = value.expect("the expression is valid");
    value.replace_all(message, "$1").into_owned()
}

fn add_own_handlers(piece: &mut Value, json: &Json, editors: &[&Editor]) {
    let is_edited = |handler: &Handler| {
        let owns =
            |it: &&Editor| matches!(it, Editor::Hooks(hooks) if hooks.pack() == handler.pack());
        handler.is_own() && editors.iter().any(owns)
    };
    let mut own = handlers::all(json);
    own.retain(is_edited);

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
