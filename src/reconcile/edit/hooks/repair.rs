//! Makes a hook file hold one wanted handler, without moving any other.

use super::location::Location;
use super::spelling::{self, ArgsKey};
use crate::base::error::Problem;
use crate::reconcile::edit::handlers::{self, HANDLERS_KEY, Handler, MATCHER_KEY};
use crate::reconcile::edit::json::node::{self, Node};
use crate::reconcile::edit::json::removal::{self, WhenEmpty};
use crate::reconcile::edit::json::{Json, Value, containers, splice};
use crate::reconcile::edit::provenance::{Occasion, Provenance};

/// Corrects `own` in place, so that it does what `wanted` does.
///
/// `model` shows how to start workban, unless the handler has a way of its own.
pub fn repair(
    mut file: String,
    own: &Handler,
    wanted: &Handler,
    model: Option<&Handler>,
    args_key: ArgsKey,
) -> Result<String, Problem> {
    if own.matcher != wanted.matcher {
        let json = Json::reparse(&file)?;
        let group = Location::of(&json, own).group;
        file = set_matcher(&json, group, wanted.matcher.as_ref());
    }

    let model = match model {
        Some(model) if model.is_respelled() && !own.is_respelled() => model,
        _ => own,
    };
    let value = spelling::respell(wanted, model, args_key);
    if own.value.canonical() != value.canonical() {
        let json = Json::reparse(&file)?;
        file = splice::replace(&json, Location::of(&json, own).handler, &value);
    }
    Ok(file)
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
/// `model` shows how to start workban.
pub fn add(
    file: &str,
    wanted: &Handler,
    model: Option<&Handler>,
    args_key: ArgsKey,
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    let json = &Json::reparse(file)?;
    let value = spelling::respell(wanted, model.unwrap_or(wanted), args_key);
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
    // A pack's matchers change with the pack, so an equal one says nothing about whose group it is.
    if wanted.pack().is_some() {
        return None;
    }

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
