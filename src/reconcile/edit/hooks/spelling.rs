//! Writes a wanted handler in the way in which the file already starts workban.

use crate::reconcile::edit::handlers::{ARGS_KEY, COMMAND_KEY, Handler, WINDOWS_COMMAND_KEY};
use crate::reconcile::edit::json::Value;
use crate::reconcile::edit::launch::Launch;

/// Names the shell for which the command is written, so it belongs to the spelling.
const SHELL_KEY: &str = "shell";

/// Whether a client takes a handler's arguments from its `args`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgsKey {
    Read,
    /// The client would run the program without them, so they are moved into the command.
    Ignored,
}

/// Whether `own` does what `wanted` does, however it starts workban.
pub fn satisfies(own: &Handler, wanted: &Handler, args_key: ArgsKey) -> bool {
    if !own.is_variant_of(wanted) || own.matcher != wanted.matcher {
        return false;
    }
    own.value == wanted.value || own.value.canonical() == respell(wanted, own, args_key).canonical()
}

/// Chooses the handler among `found` whose way of starting workban `wanted` is to follow.
///
/// That is a variant of it if there is one. A new entry follows its neighbours, since plain
/// `workban` may not be on the client's PATH. `for_others` stand for the other wanted handlers, so
/// they and their doubles are only neighbours. One that calls the same hook is the nearest.
pub fn model<'f>(
    found: &'f [Handler],
    wanted: &Handler,
    for_others: &[Option<&Handler>],
) -> Option<&'f Handler> {
    let mut plain_variant = None;
    let mut same_hook = None;
    let mut neighbour: Option<&Handler> = None;
    for own in found {
        let Some(launch) = &own.launch else {
            continue;
        };
        // A pack follows workban's own handlers, and nobody follows another pack.
        if !own.is_own() && launch.pack().is_some() {
            continue;
        }
        let is_same_entry = |it: &&Handler| it.is_variant_of(own) && it.matcher == own.matcher;
        if own.is_variant_of(wanted) && !for_others.iter().flatten().any(is_same_entry) {
            if !launch.is_plain() {
                return Some(own);
            }
            plain_variant = Some(own);
        } else if !launch.is_plain() && !launch.turns_anything_off() {
            if own.is_variant_of(wanted) {
                same_hook = Some(own);
            }
            // A neighbour with a twin for Windows also shows how to spell that.
            if neighbour.is_none_or(|first| !has_twin(first) && has_twin(own)) {
                neighbour = Some(own);
            }
        }
    }
    plain_variant.or(same_hook).or(neighbour)
}

fn has_twin(handler: &Handler) -> bool {
    handler.value.member(WINDOWS_COMMAND_KEY).is_some()
}

/// The JSON object of `wanted`, with workban started as in `model`.
pub fn respell(wanted: &Handler, model: &Handler, args_key: ArgsKey) -> Value {
    let mut value = wanted.value.clone();
    let (Some(wanted_launch), Some(launch)) = (&wanted.launch, &model.launch) else {
        return value;
    };

    if launch.uses_args && args_key == ArgsKey::Read {
        if launch.is_equivalent_to(wanted_launch) {
            copy(COMMAND_KEY, model, &mut value);
            copy(ARGS_KEY, model, &mut value);
        } else if let Some(words) = launch.words_for(wanted_launch) {
            let arguments = words[1..].iter().map(|word| Value::string(word));
            value.set(COMMAND_KEY, Value::string(&words[0]));
            value.set(ARGS_KEY, Value::Array(arguments.collect()));
        }
    } else {
        set_line(COMMAND_KEY, launch, wanted_launch, model, &mut value);
    }

    // People may add a twin for Windows to an entry that has none.
    let wanted_twin = wanted.windows_launch();
    match (model.windows_launch(), &wanted_twin) {
        (Some(twin), _) if wanted_twin.is_some() || model.is_variant_of(wanted) => {
            let wanted_twin = wanted_twin.as_ref().unwrap_or(wanted_launch);
            set_line(WINDOWS_COMMAND_KEY, &twin, wanted_twin, model, &mut value);
        }
        (None, Some(wanted_twin)) => {
            if let Some(line) = launch.line_for(wanted_twin) {
                value.set(WINDOWS_COMMAND_KEY, Value::string(&line));
            }
        }
        _ => {}
    }

    if !launch.is_plain() {
        copy(SHELL_KEY, model, &mut value);
    }
    value
}

/// Sets the command line `key`. `launch` was read from that key of `model`.
fn set_line(key: &str, launch: &Launch, wanted: &Launch, model: &Handler, value: &mut Value) {
    if !launch.uses_args && launch.is_equivalent_to(wanted) {
        copy(key, model, value);
    } else if let Some(line) = launch.line_for(wanted) {
        value.set(key, Value::string(&line));
    }
}

fn copy(key: &str, model: &Handler, value: &mut Value) {
    if let Some(member) = model.value.member(key) {
        value.set(key, member.clone());
    }
}
