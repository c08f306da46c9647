//! Removes own handlers that are doubled or no longer wanted, and the containers that they leave.

use super::location::Location;
use super::pairing;
use crate::base::error::Problem;
use crate::reconcile::edit::handlers::{self, HANDLERS_KEY, Handler, MATCHER_KEY};
use crate::reconcile::edit::json::node::{self, Node};
use crate::reconcile::edit::json::removal::{self, WhenEmpty};
use crate::reconcile::edit::json::{Json, Value, containers, splice};
use crate::reconcile::edit::provenance::{Note, Provenance};

/// What becomes of a group when its only handler is removed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EmptiedGroup {
    Remove,
    /// If handlers follow in later groups, a placeholder stays so that they do not move.
    HoldPosition,
}

/// Removes own handlers until at most one is left for each of `wanted`. `found` is from `file`.
pub fn remove(
    file: &str,
    found: &[Handler],
    wanted: &[Handler],
    emptied_group: EmptiedGroup,
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    let kept = pairing::pair(found, wanted);
    let mut file = file.to_owned();

    // Going from last to first, the positions of the others hold, and no placeholder is left for
    // the sake of a handler that is removed next.
    for of_event in found.chunk_by(|one, next| one.event == next.event).rev() {
        let mut staying = Vec::new();
        for handler in of_event.iter().rev() {
            if !handler.is_own() || pairing::is_kept(handler, &kept) {
                staying.push(handler);
            } else {
                let json = Json::reparse(&file)?;
                file = remove_handler(&json, handler, &staying, emptied_group, provenance);
            }
        }

        let event = &of_event[0].event;
        if staying.len() < of_event.len() {
            file = remove_needless_placeholders(file, event, provenance)?;
            if !wanted.iter().any(|wanted| wanted.event == *event) {
                file = prune_event(file, event, provenance)?;
            }
        }
    }
    Ok(file)
}

/// Removes `handler`, and its group too if nothing else is in that. `later` are the handlers that
/// stay behind it in its event.
fn remove_handler(
    json: &Json,
    handler: &Handler,
    later: &[&Handler],
    emptied_group: EmptiedGroup,
    provenance: &mut Provenance,
) -> String {
    let Location { group, list, .. } = Location::of(json, handler);
    if node::elements(list).len() > 1 || has_foreign_keys(group) {
        return removal::remove(json, list, handler.index, WhenEmpty::Collapse);
    }

    if !later.is_empty() && emptied_group == EmptiedGroup::HoldPosition {
        // If workban removes the later handlers too, the file is to be as it was before.
        if later.iter().all(|other| other.launch.is_some()) {
            let note = placeholder_note(&handler.event, handler.group);
            provenance.notes.insert(note);
        }
        return splice::replace(json, group, &placeholder());
    }

    let keys = handlers::event_keys(&handler.event);
    containers::remove_item(json, &keys, handler.group, provenance)
}

fn placeholder_note(event: &str, group: usize) -> Note {
    let [events, event] = handlers::event_keys(event);
    containers::creation(&[events, event, &group.to_string()])
}

/// Removes workban's placeholders from the end of an event, where they hold no position.
fn remove_needless_placeholders(
    mut file: String,
    event: &str,
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    let keys = handlers::event_keys(event);
    loop {
        let json = Json::reparse(&file)?;
        let Some((last, earlier)) = json.array(&keys)?.split_last() else {
            return Ok(file);
        };
        let note = placeholder_note(event, earlier.len());
        if json.value_of(last) != placeholder() || !provenance.notes.remove(&note) {
            return Ok(file);
        }
        file = containers::remove_item(&json, &keys, earlier.len(), provenance);
    }
}

/// Whether the group has a key that workban never writes, such as someone's note.
fn has_foreign_keys(group: &Node) -> bool {
    node::members(group)
        .iter()
        .any(|member| !matches!(member.name.as_str(), MATCHER_KEY | HANDLERS_KEY))
}

/// A group without handlers, which only takes up a position.
fn placeholder() -> Value {
    Value::object(HANDLERS_KEY, Value::Array(Vec::new()))
}

/// Removes an event that workban created, if it holds nothing but placeholders.
pub fn prune_event(
    mut file: String,
    event: &str,
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    let keys = handlers::event_keys(event);
    let json = Json::reparse(&file)?;
    if let Some(groups) = json.at(&keys)
        && provenance.has(&containers::creation(&keys))
        && are_all_placeholders(&json, groups)
    {
        file = splice::replace(&json, groups, &Value::Array(Vec::new()));
    }
    containers::prune(file, &keys, provenance)
}

/// Whether `groups` is an array of one or more placeholders.
fn are_all_placeholders(json: &Json, groups: &Node) -> bool {
    let groups = node::elements(groups);
    let placeholder = placeholder();
    !groups.is_empty() && groups.iter().all(|it| json.value_of(it) == placeholder)
}
