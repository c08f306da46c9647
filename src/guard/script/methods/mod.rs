//! The properties and methods of the values that are followed: open files, lists and records here,
//! and strings and paths in `string` and `path`.
//!
//! The names of all languages stand side by side. .NET's are in lower case, since PowerShell's
//! parser folds case. A function that returns `None` does not know the method, and the call then
//! goes to the library table as a method of an unknown object.

mod path;
mod string;

use super::arguments::Arguments;
use super::evaluate::conditions::contains;
use super::values::Value;
use super::{Language, Script};
use crate::guard::partial_text::Text;
use crate::guard::trace::Reach;

/// A dotted name grows with each member, also in a loop. One of this length becomes unknown.
const MAX_DOTTED_NAME_BYTES: usize = 200;

impl Script<'_, '_> {
    /// The value of `object.name`.
    pub(super) fn member(&mut self, object: &Value, name: &str) -> Value {
        match object {
            Value::Library(owner) if owner.len() + name.len() < MAX_DOTTED_NAME_BYTES => {
                self.library_value(&format!("{owner}.{name}"))
            }
            Value::Record(_) => Value::or_unknown(object.field(&Text::from_source(name))),
            Value::List(items) if self.language == Language::PowerShell => {
                self.member_of_each(items, name)
            }
            Value::Handle(path) if matches!(name, "name" | "path") => Value::text(path),
            Value::Path(path) => path::property(path, name),
            // `argparse` makes a path object of an argument if it is told to.
            Value::Text(path) if name == "parent" => path::property(path, name),
            _ => Value::unknown(),
        }
    }

    /// In PowerShell, `$files.FullName` is the list of every file's `FullName`.
    fn member_of_each(&mut self, items: &[Value], name: &str) -> Value {
        if items.iter().any(|item| item.as_text().is_none()) {
            return Value::unknown();
        }
        Value::list(items.iter().map(|item| self.member(item, name)))
    }

    /// Follows `object.name(arguments)`.
    pub(super) fn call_method(
        &mut self,
        object: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Value {
        name.clone_into(&mut self.label);
        if let Some(result) = self.known_method(object, name, arguments) {
            return result;
        }

        let callee = match object {
            Value::Library(_) | Value::Record(_) => self.member(object, name),
            _ => self.member(&Value::unknown(), name),
        };
        self.call(&callee, arguments)
    }

    fn known_method(&mut self, object: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        match object {
            Value::Path(path) => match self.path_method(path, name, arguments) {
                Some(result) => Some(result),
                None => self.text_method(path, name, arguments),
            },
            // A promise is taken for its result, as in `mkdtemp(…).then(directory => …)`.
            Value::Text(_) if name == "then" => Some(self.run_callbacks(arguments, object)),
            Value::Text(text) => match self.text_method(text, name, arguments) {
                None if self.language == Language::Python => {
                    self.path_method(text, name, arguments)
                }
                result => result,
            },
            Value::Handle(_) => self.handle_method(object, name, arguments),
            Value::List(_) => self.list_method(object, name, arguments),
            Value::Record(fields) => record_method(object, fields, name, arguments),
            Value::Boolean(_) | Value::Function(_) | Value::Library(_) => None,
        }
    }

    /// Writing to an open file needs no entry here, since opening it was the write.
    fn handle_method(
        &mut self,
        handle: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        match name {
            // A database is opened the same way for reading and writing.
            "commit" => Some(self.write(handle, Reach::Content)),
            "cursor" | "open" => Some(handle.clone()),
            // An archive unpacks one member into a directory.
            "extract" => {
                let here = Value::text(".");
                let directory = arguments.get(1, "path").unwrap_or(&here);
                Some(self.write(directory, Reach::Content))
            }
            _ => None,
        }
    }

    fn list_method(&mut self, list: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let items = list.items();

        // `Get-Item` gives a list, which PowerShell unwraps if it has one item.
        if self.language == Language::PowerShell
            && let [only @ Value::Path(_)] = items
        {
            return Some(self.call_method(only, name, arguments));
        }

        match name {
            "join" => Some(self.concatenate(items, arguments.first().to_text())),
            "map" | "flatMap" | "forEach" | "foreach" => {
                Some(self.apply_to_each(&arguments.first(), list))
            }
            "includes" | "has" => Some(Value::of_answer(contains(list, &arguments.first()))),
            "slice" => {
                let start = arguments.first().to_text().parse().unwrap_or(0);
                Some(Value::list(items.iter().skip(start).cloned()))
            }
            // No condition is decided, so every item may still be there.
            "filter" | "sort" | "reverse" | "where" | "copy" => {
                self.run_callbacks(arguments, list);
                Some(list.clone())
            }
            _ => None,
        }
    }
}

fn record_method(
    record: &Value,
    fields: &[(Text, Value)],
    name: &str,
    arguments: &Arguments,
) -> Option<Value> {
    match name {
        "items" => {
            let mut pairs = Vec::new();
            for (key, value) in fields {
                pairs.push(Value::list([Value::text(key), value.clone()]));
            }
            Some(Value::list(pairs))
        }
        "values" => Some(Value::list(fields.iter().map(|(_, value)| value.clone()))),
        // A loop over a record sees its keys.
        "keys" => Some(record.clone()),
        "get" => {
            let key = arguments.first().to_text();
            Some(Value::or_unknown(record.field(&key)))
        }
        _ => None,
    }
}
