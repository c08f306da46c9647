//! Creates the containers that a new item needs, and removes them again once they are empty.
//!
//! The [`Provenance`] tells workban's containers from those that the file had before.

use super::document::Json;
use super::node;
use super::removal::{self, WhenEmpty};
use super::splice;
use super::style::Style;
use super::value::Value;
use crate::base::error::Problem;
use crate::reconcile::edit::provenance::{Note, Occasion, Provenance};

/// The name under which the provenance records the container at `keys`, such as `/hooks/Stop`.
/// The top level is `/`.
fn pointer(keys: &[&str]) -> String {
    format!("/{}", keys.join("/"))
}

/// The note that says that workban has created the container at `keys`.
pub fn creation(keys: &[&str]) -> Note {
    Note::CreatedContainer(pointer(keys))
}

/// Appends `element` to the array at `keys`. Creates the array and the objects above it if needed.
pub fn push(
    json: &Json,
    keys: &[&str],
    element: Value,
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    // This fails if something else stands where one of the containers belongs.
    json.array(keys)?;
    Ok(append(json, keys, None, element, provenance))
}

/// Appends the member `name` to the object at `keys`. Creates that and those above it if needed.
pub fn insert(
    json: &Json,
    keys: &[&str],
    name: &str,
    value: Value,
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    json.object(keys)?;
    Ok(append(json, keys, Some(name), value, provenance))
}

/// Appends a member if there is a `name`, and otherwise an element.
fn append(
    json: &Json,
    keys: &[&str],
    name: Option<&str>,
    value: Value,
    provenance: &mut Provenance,
) -> String {
    // Find the deepest container that exists.
    let mut container = &json.root;
    let mut depth = 0;
    for key in keys {
        let Some(inner) = node::member(container, key) else {
            break;
        };
        container = inner;
        depth += 1;
    }
    let (existing_keys, missing_keys) = keys.split_at(depth);

    // With an item in it, nothing would show that the container had a line break before.
    if node::is_empty_container(container) && json.ends_with_line_break(container) {
        provenance
            .notes
            .insert(Note::HadLineBreak(pointer(existing_keys)));
    }
    for last in depth..keys.len() {
        provenance.notes.insert(creation(&keys[..=last]));
    }

    // A file that workban creates gets Prettier's layout, so that it passes a format check.
    let mut style = Style::detect(json);
    if provenance.occasion() == Occasion::NewFile {
        style.inline_arrays = true;
    }

    let (key, item) = match missing_keys.split_first() {
        None => (name, value),
        Some((key, keys_below)) => (Some(*key), nest(name, value, keys_below)),
    };
    splice::append_in_style(json, &style, container, key, &item)
}

/// Wraps an item in its container, and that in one object for each of `keys`.
fn nest(name: Option<&str>, item: Value, keys: &[&str]) -> Value {
    let mut value = match name {
        Some(name) => Value::object(name, item),
        None => Value::Array(vec![item]),
    };
    for key in keys.iter().rev() {
        value = Value::object(key, value);
    }
    value
}

/// Removes the item at `index` from the container at `keys`. Both must exist.
pub fn remove_item(json: &Json, keys: &[&str], index: usize, provenance: &Provenance) -> String {
    let container = json.at(keys).expect("the item was found in this file");
    let when_empty = if provenance.has(&Note::HadLineBreak(pointer(keys))) {
        WhenEmpty::KeepLineBreak
    } else {
        WhenEmpty::Collapse
    };
    removal::remove(json, container, index, when_empty)
}

/// Removes the containers along `keys`, innermost first, while they are empty and workban's.
pub fn prune(
    mut file: String,
    keys: &[&str],
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    for (depth, key) in keys.iter().enumerate().rev() {
        let json = Json::reparse(&file)?;
        let parent_keys = &keys[..depth];

        // If someone has removed this container, the one above it may still be left to remove.
        let parent = json.at(parent_keys);
        let found = parent.and_then(|parent| Some((parent, node::member_index(parent, key)?)));
        let Some((parent, index)) = found else {
            provenance.forget(&creation(&keys[..=depth]));
            continue;
        };

        if !node::is_empty_container(&node::members(parent)[index].value) {
            break;
        }
        if !provenance.may_remove(creation(&keys[..=depth])) {
            break;
        }
        file = remove_item(&json, parent_keys, index, provenance);
    }
    Ok(file)
}
