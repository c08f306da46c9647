//! The methods of strings that scripts use to build a path or a command.

use crate::guard::partial_text::{Text, Unknown};
use crate::guard::script::Script;
use crate::guard::script::arguments::Arguments;
use crate::guard::script::values::Value;

/// A replacement is worked out only if the text and the new part together are below this size.
const MAX_REPLACE_BYTES: usize = 1024;
/// Only a text below this size is split.
const MAX_SPLIT_BYTES: usize = 4096;

impl Script<'_, '_> {
    pub(super) fn text_method(
        &mut self,
        text: &Text,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let result = match name {
            "format" => self.concatenate(&fill_braces(text, arguments), ""),
            "%" => self.concatenate(&fill_percent_signs(text, arguments), ""),
            "join" => self.concatenate(arguments.first().items(), text),
            // Only a path can be divided, so the text was one.
            "/" => Value::path(arguments.join_onto(text)),
            // These are taken to leave a path as it is.
            "strip" | "rstrip" | "trim" | "trimend" | "toString" | "tostring" | "encode"
            | "decode" => self.new_text(text),
            "replace" | "replaceAll" => self.new_text(&replace(text, arguments)),
            "split" | "splitlines" if text.size() < MAX_SPLIT_BYTES => split(text, arguments),
            _ => return None,
        };
        Some(result)
    }
}

/// The parts of `template`, with an argument in place of each `{}`, `{0}` or `{name}`.
fn fill_braces(template: &Text, arguments: &Arguments) -> Vec<Value> {
    let mut parts = Vec::new();
    let mut rest = template.clone();
    let mut next_positions = 0..;

    while let Some((before, opened)) = rest.split_once('{')
        && let Some((field, after)) = opened.split_once('}')
    {
        // A conversion or a format may follow the key, as in `{0!r}` and `{n:03}`.
        let key = field.before([':', '!']);
        let position = if key.is_empty() {
            next_positions.next()
        } else {
            key.parse()
        };
        let argument = match position {
            Some(position) => arguments.get(position, &key.to_source()),
            None => arguments.named(&key.to_source()),
        };

        parts.push(Value::text(before));
        parts.push(or_unknown_text(argument));
        rest = after;
    }

    parts.push(Value::text(rest));
    parts
}

/// The parts of `template`, with the next argument in place of each directive such as `%03d`.
fn fill_percent_signs(template: &Text, arguments: &Arguments) -> Vec<Value> {
    let mut parts = Vec::new();
    let mut rest = template.clone();
    let mut values = arguments.flattened();

    while let Some((before, directive)) = rest.split_once('%')
        && let Some((_, after)) = directive.split_once(|c: char| c.is_ascii_alphabetic())
    {
        parts.push(Value::text(before));
        parts.push(or_unknown_text(values.next()));
        rest = after;
    }

    parts.push(Value::text(rest));
    parts
}

fn or_unknown_text(argument: Option<&Value>) -> Value {
    match argument {
        Some(argument) => argument.clone(),
        None => Value::text(Unknown::Any),
    }
}

fn replace(text: &Text, arguments: &Arguments) -> Text {
    let old = arguments.first().to_text();
    let new = arguments.second().to_text();

    let is_small = text.size() + new.size() < MAX_REPLACE_BYTES;
    if old.is_known() && !old.is_empty() && is_small {
        return text.replace(&old, &new);
    }

    // Any other replacement, as by a regular expression, is taken to change only the file name.
    text.parent() + "/" + Unknown::Name
}

fn split(text: &Text, arguments: &Arguments) -> Value {
    match arguments.positional.first().and_then(Value::as_text) {
        Some(separator) if separator.is_empty() => Value::list(text.characters().map(Value::text)),
        Some(separator) => Value::list(text.split(separator).map(Value::text)),
        None => Value::list(text.split_whitespace().map(Value::text)),
    }
}
