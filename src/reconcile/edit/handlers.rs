//! Reads a hook file: which handlers it has, where they stand, and which of them are workban's.
//!
//! A hook file lists *groups* under each event. A group has a list of *handlers*, and may have a
//! *matcher* that limits them to certain tools:
//!
//! ```json
//! {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "workban hook guard"}]}]}}
//! ```
//!
//! A handler is workban's *own* if it calls `workban hook`, in any spelling, and does nothing else.
//! Any other is *foreign*. An editor has a narrower view: a handler that calls `hook run PACK` is
//! that pack's own, and foreign to workban's editor and to those of the other packs.

use std::collections::BTreeMap;

use super::json::node::{self, Node};
use super::json::{Json, Value};
use super::launch::Launch;

/// The top-level key of the object that has a member for each event.
const EVENTS_KEY: &str = "hooks";
/// A group's key for its list of handlers.
pub(super) const HANDLERS_KEY: &str = "hooks";
/// A group's key for its matcher.
pub(super) const MATCHER_KEY: &str = "matcher";
/// A handler's key for its command line, or for its program if it has `args`.
pub(super) const COMMAND_KEY: &str = "command";
/// A handler's key for arguments that are passed without a shell.
pub(super) const ARGS_KEY: &str = "args";
/// A handler's key for the command line that replaces `command` on Windows.
pub(super) const WINDOWS_COMMAND_KEY: &str = "commandWindows";

/// The events on which the clients ignore a group's matcher.
const EVENTS_WITHOUT_MATCHER: &[&str] = &[
    "UserPromptSubmit",
    "Stop",
    "Interrupt",
    "PreModelRequest",
    "PostModelRequest",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handler {
    pub event: String,
    /// The index of its group within the event.
    pub group: usize,
    /// Its index within the group.
    pub index: usize,
    /// The group's matcher, or `None` if the handler always runs.
    pub matcher: Option<Value>,
    /// The handler's JSON object.
    pub value: Value,
    /// The workban hook that it calls, such as `guard` or `run 2`, or `None` if it is foreign.
    pub hook: Option<String>,
    /// How it starts workban, if it does.
    pub launch: Option<Launch>,
}

impl Handler {
    /// Returns a handler that stands in no file yet.
    pub(super) fn alone(event: &str, matcher: Option<&str>, value: &Value) -> Self {
        let matcher = matcher.filter(|pattern| !matches_everything(event, pattern));
        let handler = Self {
            event: event.to_owned(),
            group: 0,
            index: 0,
            matcher: matcher.map(Value::string),
            value: value.clone(),
            hook: None,
            launch: None,
        };
        handler.judged()
    }

    /// Finds out whether it is workban's.
    fn judged(self) -> Self {
        let launch = launch_of(&self.value);
        let hook = |launch: &Launch| match launch.number() {
            Some(number) => format!("{} {number}", launch.hook()),
            None => launch.hook().to_owned(),
        };
        Self {
            hook: launch.as_ref().map(hook),
            launch,
            ..self
        }
    }

    pub fn is_own(&self) -> bool {
        self.hook.is_some()
    }

    /// The name of the pack whose handler it runs.
    pub fn pack(&self) -> Option<&str> {
        self.launch.as_ref()?.pack()
    }

    /// Whether it is workban's, and starts it in another way than the embedded entries do.
    pub fn is_respelled(&self) -> bool {
        self.launch.as_ref().is_some_and(|it| !it.is_plain())
    }

    /// How its twin for Windows starts workban, if it has one that does.
    pub fn windows_launch(&self) -> Option<Launch> {
        Launch::of_line(&self.value.member(WINDOWS_COMMAND_KEY)?.as_string()?)
    }

    /// Whether both call the same hook on the same event, whatever else differs.
    pub fn is_variant_of(&self, other: &Self) -> bool {
        self.event == other.event && self.hook == other.hook
    }

    pub fn is_in_group_of(&self, other: &Self) -> bool {
        self.event == other.event && self.group == other.group
    }

    /// A text that is the same for all handlers that a client treats alike, wherever they stand.
    pub fn meaning(&self) -> String {
        let matcher = match &self.matcher {
            Some(matcher) => matcher.canonical(),
            None => String::new(),
        };
        format!("{} {matcher} {}", self.event, self.value.canonical())
    }
}

/// All handlers in file order. A group of an unexpected shape is skipped, and is no error.
pub fn all(json: &Json) -> Vec<Handler> {
    unjudged(json).into_iter().map(Handler::judged).collect()
}

/// As `all`, but only the handlers of `pack` count as own. `None` stands for workban itself.
pub fn as_seen_by(json: &Json, pack: Option<&str>) -> Vec<Handler> {
    let mut handlers = all(json);
    for handler in handlers.iter_mut().filter(|it| it.pack() != pack) {
        handler.hook = None;
    }
    handlers
}

/// As `all`, but takes every handler for a foreign one.
pub fn unjudged(json: &Json) -> Vec<Handler> {
    let mut handlers = Vec::new();
    let Some(events) = json.at(&[EVENTS_KEY]) else {
        return handlers;
    };

    // If an event is listed twice, the clients read only the last list.
    let mut last_lists = BTreeMap::new();
    for (member_index, member) in node::members(events).iter().enumerate() {
        last_lists.insert(member.name.as_str(), member_index);
    }

    for (member_index, member) in node::members(events).iter().enumerate() {
        let event = member.name.as_str();
        if last_lists[event] != member_index {
            continue;
        }

        for (group_index, group) in node::elements(&member.value).iter().enumerate() {
            let Some(list) = node::member(group, HANDLERS_KEY) else {
                continue;
            };
            let matcher = effective_matcher(json, event, group);
            for (index, handler) in node::elements(list).iter().enumerate() {
                handlers.push(Handler {
                    event: event.to_owned(),
                    group: group_index,
                    index,
                    matcher: matcher.clone(),
                    value: json.value_of(handler),
                    hook: None,
                    launch: None,
                });
            }
        }
    }
    handlers
}

/// The keys that lead from the top level to the array of an event's groups.
pub(super) fn event_keys(event: &str) -> [&str; 2] {
    [EVENTS_KEY, event]
}

/// The matcher of a group, unless the clients ignore it or it matches everything.
pub(super) fn effective_matcher(json: &Json, event: &str, group: &Node) -> Option<Value> {
    if EVENTS_WITHOUT_MATCHER.contains(&event) {
        return None;
    }
    match node::member(group, MATCHER_KEY)? {
        Node::NullKeyword(_) => None,
        Node::StringLit(pattern) if matches_everything(event, &pattern.value) => None,
        matcher => Some(json.value_of(matcher)),
    }
}

fn matches_everything(event: &str, pattern: &str) -> bool {
    matches!(pattern, "" | "*") || EVENTS_WITHOUT_MATCHER.contains(&event)
}

/// How a handler starts workban, or `None` if it is foreign.
fn launch_of(handler: &Value) -> Option<Launch> {
    let command = handler.member(COMMAND_KEY)?.as_string()?;
    if let Some(arguments) = handler.member(ARGS_KEY) {
        let mut words = vec![command.clone()];
        if let Value::Array(arguments) = arguments {
            for argument in arguments {
                words.push(argument.as_string()?);
            }
        }
        if let Some(launch) = Launch::of_words(&words) {
            return Some(launch);
        }
    }
    Launch::of_line(&command)
}
