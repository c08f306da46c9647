//! What a script has answered, in terms that hold for every client.

use regex_lite::Regex;
use serde_json::{Value, json};

use super::call::{Call, Object, Payload};
use super::profile::{Profile, Takes};
use super::{BEFORE_TOOL, PERMISSION_REQUEST, PROMPT};
use crate::base::text;

const BLOCKING_STATUS: i32 = 2;
const SPECIFIC_KEY: &str = "hookSpecificOutput";
const CARRIED_KEYS: [&str; 6] = [
    "hookEventName",
    "additionalContext",
    "permissionDecision",
    "permissionDecisionReason",
    "updatedInput",
    "decision",
];
/// How interpreters say that they could not start a script. They then exit as one that blocks.
const NOT_STARTED: &str = concat!(
    r"^(.*[Pp]ython[\d.]*(\.exe)?: can't open file '",
    r"|(\S*/)?(da)?sh: \d+: (cannot|Can't) open ",
    r"|Can't open perl script ",
    r"|error: Failed to spawn: )",
);
const MAX_SHOWN_BYTES: usize = 300;

/// How a script has ended.
pub struct Ended {
    /// It is `None` if a signal has ended it.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Of two decisions about one call, the later of these holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    Allow,
    #[default]
    Open,
    Ask,
    Block,
}

#[derive(Default)]
pub struct Reply {
    pub decision: Decision,
    pub reason: String,
    /// The tool's changed arguments. `fit` gives them the client's names.
    pub input: Option<Object>,
    /// Text for the model.
    pub context: String,
    /// Text for the user.
    pub message: String,
    /// Why the turn is to end, if it is.
    pub stop: Option<String>,
    /// The keys of the answer that only Claude Code acts on.
    foreign_keys: Vec<String>,
}

impl Ended {
    pub fn blocks(&self) -> bool {
        self.status == Some(BLOCKING_STATUS)
    }

    /// Says what has gone wrong, if the script gave no answer. `folder` is the pack's.
    pub fn failure(&self, folder: &str) -> Option<String> {
        if self.status == Some(0)
            || self.json().is_some()
            || (self.blocks() && self.has_run(folder))
        {
            return None;
        }
        let end = self
            .status
            .map_or("was killed".to_owned(), |it| format!("exited with {it}"));
        Some(match self.stderr.trim().lines().last() {
            Some(line) => format!("{end}: {}", text::one_line(line, MAX_SHOWN_BYTES)),
            None => end,
        })
    }

    fn has_run(&self, folder: &str) -> bool {
        let first = self.stderr.lines().next().unwrap_or_default();
        let is_own = first.starts_with(folder) || first.starts_with("/bin/sh: ");
        let is_malformed = is_own && first.to_lowercase().contains(": syntax error");
        !is_malformed && !Regex::new(NOT_STARTED).is_ok_and(|it| it.is_match(first))
    }

    fn json(&self) -> Option<Value> {
        Call::parse(&self.stdout).map(Value::Object)
    }
}

impl Reply {
    /// Reads the answer to `payload` as Claude Code does.
    pub fn read(ended: &Ended, event: &str, payload: &Payload) -> Self {
        let mut reply = match ended.json() {
            Some(json) => Self::of_json(&json),
            None if !ended.blocks() && matches!(event, "SessionStart" | PROMPT) => Self {
                context: String::from_utf8_lossy(&ended.stdout).trim().to_owned(),
                ..Self::default()
            },
            None => Self::default(),
        };
        reply
            .input
            .take_if(|it| payload.input().as_object() == Some(it));

        if ended.blocks() && event == PERMISSION_REQUEST {
            // Only JSON decides about a permission.
            add(&mut reply.message, ended.stderr.trim());
        } else if ended.blocks() && (reply.decision != Decision::Block || reply.reason.is_empty()) {
            reply.decision = Decision::Block;
            ended.stderr.trim().clone_into(&mut reply.reason);
        }
        reply
    }

    fn of_json(json: &Value) -> Self {
        let string = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let specific = &json[SPECIFIC_KEY];
        let permission = &specific["decision"];

        let mut reply = Self::default();
        for (verdict, reason) in [
            (
                &specific["permissionDecision"],
                &specific["permissionDecisionReason"],
            ),
            (&permission["behavior"], &permission["message"]),
            (&json["decision"], &json["reason"]),
        ] {
            let decision = match verdict.as_str() {
                Some("allow" | "approve") => Decision::Allow,
                Some("ask" | "defer") => Decision::Ask,
                Some("deny" | "block") => Decision::Block,
                _ => continue,
            };
            if reply.decision == Decision::Open || decision > reply.decision {
                (reply.decision, reply.reason) = (decision, string(reason));
            }
        }

        let inputs = [&specific["updatedInput"], &permission["updatedInput"]];
        let keys = specific.as_object().into_iter().flat_map(Object::keys);
        let foreign = keys.filter(|key| !CARRIED_KEYS.contains(&key.as_str()));
        Self {
            input: inputs.into_iter().find_map(Value::as_object).cloned(),
            context: string(&specific["additionalContext"]),
            message: string(&json["systemMessage"]),
            stop: (json["continue"] == false).then(|| string(&json["stopReason"])),
            foreign_keys: foreign.cloned().collect(),
            ..reply
        }
    }

    /// Joins the answers about two files of one patch.
    pub fn join(mut self, other: Self) -> Self {
        if other.decision > self.decision {
            (self.decision, self.reason) = (other.decision, other.reason);
        } else if other.decision == self.decision {
            add(&mut self.reason, &other.reason);
        }
        add(&mut self.context, &other.context);
        add(&mut self.message, &other.message);
        self.input = self.input.or(other.input);
        self.stop = self.stop.or(other.stop);
        self.foreign_keys.extend(other.foreign_keys);
        self
    }

    pub fn tell_agent(&mut self, text: &str) {
        add(&mut self.context, text);
    }

    pub fn tell_user(&mut self, text: &str) {
        add(&mut self.message, text);
    }

    /// Replaces each decision that the client does not take with the nearest safe one.
    ///
    /// `hook` names the handler in messages.
    pub fn fit(&mut self, call: &Call, profile: &Profile, hook: &str) {
        let takes = |answer| profile.takes(&call.event, answer);
        let is_gate = matches!(&*call.event, BEFORE_TOOL | PERMISSION_REQUEST | PROMPT);

        if self.decision == Decision::Ask && !takes(Takes::Ask) {
            self.block(&format!(
                "{hook} wants the user to approve this call, and this client cannot ask. \
                 Leave the call to the user."
            ));
        }
        if let Some(input) = self
            .input
            .take()
            .filter(|_| is_gate && self.decision != Decision::Block)
        {
            self.input = call
                .own_input(input.clone())
                .filter(|_| takes(Takes::Input));
            if self.input.is_none() {
                self.reason.clear();
                self.block(&format!(
                    "{hook} allows this call only with other input, and this client cannot \
                     change it. Make the call again with: {}",
                    Value::Object(input)
                ));
            }
        }
        if let Some(reason) = self.stop.take_if(|_| !takes(Takes::Stop)) {
            let order = format!("{hook} has ended this turn. Stop, and tell the user. {reason}");
            self.tell_user(&reason);
            if call.event.ends_with("Stop") {
                // To block here would make the agent go on.
                self.decision = Decision::Open;
            } else {
                self.block(order.trim_end());
            }
        }

        if self.decision == Decision::Block && self.reason.is_empty() {
            self.reason = format!("{hook} objects, and gives no reason.");
        }
        if self.decision == Decision::Block && !takes(Takes::Block) {
            self.pass_on_objection(&call.event, hook);
        }
        if self.decision == Decision::Allow && !takes(Takes::Allow) {
            self.decision = Decision::Open;
        }
        for key in std::mem::take(&mut self.foreign_keys) {
            let key = text::one_line(&key, MAX_SHOWN_BYTES);
            self.tell_user(&format!(
                "{hook} has answered with `{key}`, which has no effect here."
            ));
        }
    }

    fn block(&mut self, reason: &str) {
        self.decision = Decision::Block;
        self.input = None;
        add(&mut self.reason, reason);
    }

    /// Claude Code tells the model of an objection after a tool call, and otherwise the user.
    fn pass_on_objection(&mut self, event: &str, hook: &str) {
        self.decision = Decision::Open;
        let reason = std::mem::take(&mut self.reason);
        if event.starts_with("PostToolUse") {
            self.tell_agent(&reason);
        } else if event == PROMPT {
            let order = "Do not act on it, and tell the user why:";
            self.tell_agent(&format!("{hook} has refused this prompt. {order} {reason}"));
        } else {
            self.tell_user(&reason);
        }
    }

    /// Returns the answer in Claude Code's form, which other clients have adopted in part.
    pub fn in_native_form(&self, event: &str) -> Object {
        let (mut top, mut specific) = (Object::new(), Object::new());
        let verdict = match self.decision {
            Decision::Allow => Some("allow"),
            Decision::Open => None,
            Decision::Ask => Some("ask"),
            Decision::Block => Some("deny"),
        };
        match (verdict, event) {
            (None, _) => {}
            (Some(verdict), BEFORE_TOOL) => {
                put(&mut specific, "permissionDecision", verdict);
                put(&mut specific, "permissionDecisionReason", &self.reason);
            }
            (Some(verdict), PERMISSION_REQUEST) => {
                let mut decision = Object::new();
                put(&mut decision, "behavior", verdict);
                put(&mut decision, "message", &self.reason);
                specific.insert("decision".into(), decision.into());
            }
            (Some(_), _) => {
                put(&mut top, "decision", "block");
                put(&mut top, "reason", &self.reason);
            }
        }

        if let Some(input) = &self.input {
            specific.insert("updatedInput".into(), json!(input));
        }
        put(&mut specific, "additionalContext", &self.context);
        self.around(top, event, specific)
    }

    /// Completes an answer with its message, its stop, and the part that is `specific` to `event`.
    pub fn around(&self, mut top: Object, event: &str, mut specific: Object) -> Object {
        if !specific.is_empty() {
            put(&mut specific, "hookEventName", event);
            top.insert(SPECIFIC_KEY.into(), specific.into());
        }
        put(&mut top, "systemMessage", &self.message);
        if let Some(reason) = &self.stop {
            top.insert("continue".into(), false.into());
            put(&mut top, "stopReason", reason);
        }
        top
    }
}

/// Sets a member, unless its text is empty.
pub fn put(object: &mut Object, key: &str, text: &str) {
    if !text.is_empty() {
        object.insert(key.to_owned(), text.into());
    }
}

/// Appends a line, unless it is there already.
fn add(text: &mut String, more: &str) {
    if more.is_empty() || format!("\n{text}\n").contains(&format!("\n{more}\n")) {
        return;
    }
    if !text.is_empty() {
        text.push('\n');
    }
    text.push_str(more);
}
