//! The adapter for Cursor, which is only a guest: it runs the entries in Claude Code's settings.
//!
//! Those name no agent, so it is recognised by its payload. Its variables prove nothing, since a
//! client that is started from its shell inherits them.

mod doctor;
mod pack_hooks;
mod payload;
mod selection;
#[cfg(test)]
mod tests;

use std::io::Read;

use serde_json::json;

use super::event::{Answer, Event};
use super::pack_hook::{Object, Translator, put};
use super::place::{Destination, PartSpec, Placement, Placing, instructions, shared};
use super::selection::{Selection, Start, Trigger};
use super::transcript::{Line, Reading};
use super::{Adapter, Context, Facts, SessionVariable, Setup};
use crate::base::env::Env;
use crate::base::finding::Checks;
use crate::pack::Item;

/// The client drops all of a longer text for the model. It counts in UTF-16 units.
const MAX_CONTEXT_UNITS: usize = 10_000;

static FACTS: Facts = Facts {
    name: "cursor",
    title: "Cursor",
    is_set_up_by_default: false,
    // It is not known to read Claude Code's rule. Without this section, the briefing has the gist.
    instructions: instructions::INSTRUCTIONS_FILE,
    read_limit: Some(shared::INSTRUCTIONS_LIMIT),
    // The variable is undocumented, so the commands that a hook suggests do not rely on it.
    session_variable: SessionVariable::InCommandsAndHooks("CURSOR_CONVERSATION_ID"),
    project_dir_variable: Some("CLAUDE_PROJECT_DIR"),
    user_dir: "~/.cursor",
    user_dir_variable: "CURSOR_CONFIG_DIR",
    replaced_dir: "~/.cursor",
    guarded_tools: &["Write", "Shell", "Delete", "MCP:write_file"],
};

pub struct Cursor;

impl Adapter for Cursor {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn parts(&self) -> &'static [PartSpec] {
        &[]
    }

    fn destinations(&self) -> &'static [&'static Destination] {
        &[]
    }

    fn place(&self, _item: &Item, _placing: &Placing) -> Placement {
        Placement::default()
    }

    fn as_guest(&self, start: &[u8], _env: &Env) -> Option<&'static dyn Adapter> {
        payload::is_from_cursor(start).then_some(&Self)
    }

    fn decode(&self, stdin: &mut dyn Read) -> Option<Event> {
        payload::decode(stdin)
    }

    fn decode_start(&self, start: &[u8]) -> Option<Event> {
        payload::decode_start(start)
    }

    fn encode(&self, answer: &Answer) -> Option<String> {
        let mut output = Object::new();
        match answer {
            Answer::Nothing => return None,
            Answer::Deny(reason) => put_denial(&mut output, reason),
            Answer::Briefing(text) | Answer::Notice { text, .. } => put_context(&mut output, text),
        }
        Some(json!(output).to_string())
    }

    fn pack_hooks(&self) -> Option<&'static dyn Translator> {
        Some(&pack_hooks::PackHooks)
    }

    fn reason_to_ignore(&self, _hook_file: &str) -> Option<String> {
        None
    }

    fn select(&self, trigger: Trigger, start: Start) -> Selection {
        selection::select(trigger, start)
    }

    fn diagnose(&self, setup: &Setup, checks: &mut Checks) {
        checks.add("cursor-reports", doctor::reports(setup));
    }

    /// The client's transcript has no counts. The line is one of a tally, which the hooks keep.
    fn read_line(&self, line: Line, _context: &mut Context) -> Reading {
        Reading::of_tally(line)
    }
}

/// The docs say that the model reads `agent_message`, and captures show it reading `user_message`.
fn put_denial(output: &mut Object, reason: &str) {
    put(output, "permission", "deny");
    put(output, "user_message", reason);
    put(output, "agent_message", reason);
}

fn put_context(output: &mut Object, text: &str) {
    let mut units = 0;
    let fitting = text.chars().take_while(|letter| {
        units += letter.len_utf16();
        units <= MAX_CONTEXT_UNITS
    });
    put(output, "additional_context", &fitting.collect::<String>());
}
