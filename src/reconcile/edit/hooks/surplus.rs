//! Removes own handlers that are doubled or no longer wanted, and the containers that they leave.

use super::location::Location;
use super::pairing;
use crate::base::error::Problem;
use crate::reconcile::edit::handlers::{self, HANDLERS_KEY, Handler, MATCHER_KEY};
use crate::reconcile::edit::json::node::{self, Node};
use crate::reconcile::edit::json::removal::{self, WhenEmpty};
use crate::reconcile::edit::json::{Json, Value, containers, splice};
use crate::reconcile::edit::provenance::Provenance;

/// What becomes of a group when its only handler is removed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EmptiedGroup {
    Remove,
    /// If handlers follow in later groups, a placeholder stays so that they do not move.
    HoldPosition,
}

/// Removes own handlers until at most one is left for each of `wanted`.
pub fn remove(
    file: &str,
    wanted: &[Handler],
    emptied_group: EmptiedGroup,
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    let mut file = file.to_owned();
    loop {
        let json = Json::reparse(&file)?;
        let found = handlers::all(&json);
        let Some(surplus) = last_surplus(&found, wanted) else {
            return Ok(file);
        };
        file = remove_handler(&json, &found, surplus, emptied_group, provenance);

        let event_is_wanted = wanted.iter().any(|wanted| wanted.event == surplus.event);
        if !event_is_wanted {
            file = prune_event(file, &surplus.event, provenance)?;
        }
    }
}

/// The last own handler that is not kept. Going from last to first, no placeholder is left for the
/// sake of a handler that is removed next.
fn last_surplus<'f>(found: &'f [Handler], wanted: &[Handler]) -> Option<&'f Handler> {
    let kept = pairing::pair(found, wanted);
    found
        .iter()
        .rfind(|handler| handler.is_own() && !kept.contains(&Some(handler)))
}

/// Removes `handler`, and its group too if nothing else is in that.
fn remove_handler(
    json: &Json,
    found: &[Handler],
    handler: &Handler,
    emptied_group: EmptiedGroup,
    provenance: &Provenance,
) -> String {
    let Location { group, list, .. } = Location::of(json, handler);
    if node::elements(list).len() > 1 || has_foreign_keys(group) {
        return removal::remove(json, list, handler.index, WhenEmpty::Collapse);
    }

    let is_followed = found
        .iter()
        .any(|other| other.event == handler.event && other.group > handler.group);
    if is_followed && emptied_group == EmptiedGroup::HoldPosition {
        return splice::replace(json, group, &placeholder());
    }

    let keys = handlers::event_keys(&handler.event);
    containers::remove_item(json, &keys, handler.group, provenance)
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
