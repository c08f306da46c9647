//! Makes a hook file hold one wanted handler, without moving any other.

use super::location::Location;
use super::pairing;
use super::spelling::{self, ArgsKey};
use crate::base::error::Problem;
use crate::reconcile::edit::handlers::{self, HANDLERS_KEY, Handler, MATCHER_KEY};
use crate::reconcile::edit::json::node::{self, Node};
use crate::reconcile::edit::json::removal::{self, WhenEmpty};
use crate::reconcile::edit::json::{Json, Value, containers, splice};
use crate::reconcile::edit::provenance::{Occasion, Provenance};

/// Corrects in place the handler that stands for `all_wanted[index]`, or adds one if there is none.
///
/// The surplus must have been removed. `model` shows how to start workban, unless the handler has a
/// way of its own.
pub fn repair_or_add(
    file: &str,
    all_wanted: &[Handler],
    index: usize,
    model: Option<&Handler>,
    args_key: ArgsKey,
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    let json = Json::reparse(file)?;
    let found = handlers::all(&json);
    let wanted = &all_wanted[index];
    let Some(own) = pairing::pair(&found, all_wanted)[index] else {
        let value = spelling::respell(wanted, model.unwrap_or(wanted), args_key);
        return add(&json, wanted, value, provenance);
    };
    let location = Location::of(&json, own);

    if own.matcher != wanted.matcher {
        let file = set_matcher(&json, location.group, wanted.matcher.as_ref());
        // The handler itself may be wrong too, and the edit has changed its offsets.
        return repair_or_add(&file, all_wanted, index, model, args_key, provenance);
    }

    let model = match model {
        Some(model) if model.is_respelled() && !own.is_respelled() => model,
        _ => own,
    };
    let value = spelling::respell(wanted, model, args_key);
    if own.value.canonical() != value.canonical() {
        return Ok(splice::replace(&json, location.handler, &value));
    }
    Ok(file.to_owned())
}

/// Gives `group` a matcher other than the one that it has.
fn set_matcher(json: &Json, group: &Node, matcher: Option<&Value>) -> String {
    let Some(matcher) = matcher else {
        let index = node::member_index(group, MATCHER_KEY).expect("the group has a wrong matcher");
        return removal::remove(json, group, index, WhenEmpty::Collapse);
    };
    match node::member(group, MATCHER_KEY) {
        Some(old) => splice::replace(json, old, matcher),
        None => splice::append(json, group, Some(MATCHER_KEY), matcher),
    }
}

/// Puts `wanted` back into its former group if that is still there, or else into a new last group.
/// `value` is its JSON object as it is to be written.
fn add(
    json: &Json,
    wanted: &Handler,
    value: Value,
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    if let Some(list) = former_list(json, wanted, provenance) {
        return Ok(splice::append(json, list, None, &value));
    }

    let mut group = Vec::new();
    if let Some(matcher) = &wanted.matcher {
        group.push((MATCHER_KEY.to_owned(), matcher.clone()));
    }
    let list = Value::Array(vec![value]);
    group.push((HANDLERS_KEY.to_owned(), list));

    let keys = handlers::event_keys(&wanted.event);
    containers::push(json, &keys, Value::Object(group), provenance)
}

/// The empty list of a group from which someone has deleted `wanted`. Back in that position, the
/// handler is still approved.
fn former_list<'n, 'a>(
    json: &'n Json<'a>,
    wanted: &Handler,
    provenance: &Provenance,
) -> Option<&'n Node<'a>> {
    // With no record of an earlier install, any empty group is taken to be someone else's.
    if provenance.occasion() != Occasion::Upkeep || provenance.notes.is_empty() {
        return None;
    }

    // Without a matcher to recognise it by, a group counts only in an event that workban created.
    let keys = handlers::event_keys(&wanted.event);
    if wanted.matcher.is_none() && !provenance.has(&containers::creation(&keys)) {
        return None;
    }

    for group in node::elements(json.at(&keys)?) {
        if let Some(list @ Node::Array(array)) = node::member(group, HANDLERS_KEY)
            && array.elements.is_empty()
            && handlers::effective_matcher(json, &wanted.event, group) == wanted.matcher
        {
            return Some(list);
        }
    }
    None
}
