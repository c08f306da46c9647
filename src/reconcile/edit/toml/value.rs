//! Turns TOML into the JSON value that is its meaning, and a JSON value into TOML.

use toml_edit::{Item, Key, TableLike, Value as Toml};

use crate::reconcile::edit::json::{self, Value};

/// The same for a table with a header, an inline table and dotted keys.
pub fn of_item(item: &Item) -> Value {
    match item {
        Item::Value(value) => of_value(value),
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => Value::Array(tables.iter().map(|it| of_table(it)).collect()),
        Item::None => Value::Object(Vec::new()),
    }
}

fn of_table(table: &dyn TableLike) -> Value {
    Value::of_members(table.iter().map(|(key, item)| (key, of_item(item))))
}

fn of_value(value: &Toml) -> Value {
    match value {
        Toml::String(text) => of_string(text.value()),
        Toml::Integer(number) => Value::Scalar(number.value().to_string()),
        Toml::Float(number) => of_float(*number.value()),
        Toml::Boolean(flag) => Value::Scalar(flag.value().to_string()),
        Toml::Datetime(time) => Value::Scalar(time.value().to_string()),
        Toml::Array(values) => Value::Array(values.iter().map(of_value).collect()),
        Toml::InlineTable(table) => of_table(table),
    }
}

/// A string of several lines has the line endings of the checkout.
fn of_string(text: &str) -> Value {
    Value::string(&text.replace("\r\n", "\n"))
}

fn of_float(number: f64) -> Value {
    Value::Scalar(format!("{number:?}"))
}

/// The meaning that `value` has once it is written.
pub fn as_written(value: &Value) -> Value {
    match value {
        Value::Array(_) => Value::Array(elements(value).map(as_written).collect()),
        Value::Object(_) => {
            Value::of_members(members(value).map(|(key, it)| (key, as_written(it))))
        }
        Value::Scalar(text) => match value.as_string() {
            Some(text) => of_string(&text),
            None => number(text).unwrap_or_else(|| value.clone()),
        },
    }
}

/// JSON has one kind of number, of any size. TOML has two, of 64 bits.
fn number(text: &str) -> Option<Value> {
    match text.parse::<i64>() {
        Ok(whole) => Some(Value::Scalar(whole.to_string())),
        Err(_) => text.parse().ok().map(of_float),
    }
}

/// The members of an object that TOML can hold. It has neither `null` nor two equal keys.
pub fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = match object {
        Value::Object(members) => members.as_slice(),
        _ => &[],
    };
    let counts =
        |key: &str, value: &Value| object.member(key).is_some_and(|it| std::ptr::eq(it, value));
    let members = members.iter().map(|(key, value)| (key.as_str(), value));
    members.filter(move |(key, value)| !is_null(value) && counts(key, value))
}

fn elements(array: &Value) -> impl Iterator<Item = &Value> {
    let elements = match array {
        Value::Array(elements) => elements.as_slice(),
        _ => &[],
    };
    elements.iter().filter(|it| !is_null(it))
}

fn is_null(value: &Value) -> bool {
    matches!(value, Value::Scalar(text) if text == "null")
}

/// Renders `value` on one line. `equals` is what stands between a key and its value.
pub fn render(value: &Value, equals: &str) -> String {
    match value {
        Value::Scalar(text) => match value.as_string() {
            Some(text) => quote(&text),
            None => number(text).map_or_else(|| text.clone(), |it| it.canonical()),
        },
        Value::Array(_) => {
            let texts: Vec<String> = elements(value).map(|it| render(it, equals)).collect();
            format!("[{}]", texts.join(", "))
        }
        Value::Object(_) => {
            let pairs = members(value).map(|(key, it)| render_pair(key, it, equals));
            match pairs.collect::<Vec<_>>().join(", ").as_str() {
                "" => "{}".to_owned(),
                pairs => format!("{{ {pairs} }}"),
            }
        }
    }
}

pub fn render_pair(key: &str, value: &Value, equals: &str) -> String {
    format!("{}{equals}{}", render_key(key), render(value, equals))
}

pub fn render_key(key: &str) -> String {
    Key::new(key).display_repr().into_owned()
}

/// A JSON string is a TOML string, except that TOML also wants DEL escaped.
fn quote(text: &str) -> String {
    json::quote(text).replace('\u{7f}', "\\u007f")
}
