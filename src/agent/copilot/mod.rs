//! The adapter for GitHub Copilot CLI.
//!
//! Besides its own hook files, the client runs the hooks in a repo's `.claude/settings.json`. Those
//! name no agent, so it is recognised there by its payload and its variables.

mod pack_hooks;
mod payload;
mod place;
mod selection;
mod settings;
mod switches;
#[cfg(test)]
mod tests;
mod transcript;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::event::{Answer, Event};
use super::pack_hook::Translator;
use super::place::instructions::INSTRUCTIONS_FILE;
use super::place::{Destination, PartSpec, Placement, Placing, shared};
use super::selection::{Selection, Start, Trigger};
use super::switches::Search;
use super::transcript::{Line, Reading};
use super::{Adapter, Context, Facts, SessionVariable, protocol};
use crate::base::env::Env;
use crate::pack::Item;

/// The client sets this for its hooks and its shell. A client that is started from that shell
/// inherits it, so it is no proof of who calls a hook.
const CLIENT_VARIABLE: &str = "COPILOT_CLI";
/// The client writes its transcript in batches, usually within a fraction of a second.
const TRANSCRIPT_DELAY: Duration = Duration::from_secs(2);

static FACTS: Facts = Facts {
    name: "copilot",
    title: "Copilot CLI",
    is_set_up_by_default: false,
    instructions: INSTRUCTIONS_FILE,
    read_limit: Some(shared::INSTRUCTIONS_LIMIT),
    session_variable: SessionVariable::InCommands("COPILOT_AGENT_SESSION_ID"),
    project_dir_variable: Some("COPILOT_PROJECT_DIR"),
    user_dir: "~/.copilot",
    user_dir_variable: "COPILOT_HOME",
    replaced_dir: "~/.copilot",
    guarded_tools: &["bash", "create", "edit", "apply_patch"],
};

/// The client, by the kind of file from which it calls a hook.
pub enum Copilot {
    OwnHooks,
    ClaudeSettings,
}

impl Adapter for Copilot {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn parts(&self) -> &'static [PartSpec] {
        &place::PARTS
    }

    fn destinations(&self) -> &'static [&'static Destination] {
        place::DESTINATIONS
    }

    fn place(&self, item: &Item, placing: &Placing) -> Placement {
        place::place(item, placing)
    }

    fn as_guest(&self, start: &[u8], env: &Env) -> Option<&'static dyn Adapter> {
        if env.var(CLIENT_VARIABLE).is_some() && payload::is_from_copilot(start) {
            return Some(&Self::ClaudeSettings);
        }
        None
    }

    fn decode(&self, stdin: &mut dyn Read) -> Option<Event> {
        payload::decode(stdin)
    }

    fn decode_start(&self, start: &[u8]) -> Option<Event> {
        payload::decode_start(start)
    }

    fn encode(&self, answer: &Answer) -> Option<String> {
        let output = match (answer, self) {
            (Answer::Nothing, _) => return None,
            (Answer::Deny(_), Self::ClaudeSettings) => return protocol::encode(answer),
            (Answer::Deny(reason), Self::OwnHooks) => {
                json!({"permissionDecision": "deny", "permissionDecisionReason": reason})
            }
            // From either kind of file, text reaches the model in this form alone.
            (Answer::Briefing(text) | Answer::Notice { text, .. }, _) => {
                json!({ "additionalContext": text })
            }
        };
        Some(output.to_string())
    }

    fn reason_not_to_create(&self, path: &str, root: &Path) -> Option<String> {
        place::hidden_servers(path, root)
    }

    /// The hook file is all workban's, so nothing that others wrote can make the client drop it.
    fn reason_to_ignore(&self, _hook_file: &str) -> Option<String> {
        None
    }

    fn find_switches(&self, search: &mut Search) {
        switches::find(search);
    }

    fn pack_hooks(&self) -> Option<&'static dyn Translator> {
        Some(match self {
            Self::OwnHooks => &pack_hooks::PackHooks { is_guest: false },
            Self::ClaudeSettings => &pack_hooks::PackHooks { is_guest: true },
        })
    }

    fn select(&self, trigger: Trigger, start: Start) -> Selection {
        selection::select(trigger, start)
    }

    fn read_line(&self, line: Line, _context: &mut Context) -> Reading {
        transcript::read_line(line)
    }

    fn transcript_delay(&self) -> Option<Duration> {
        Some(TRANSCRIPT_DELAY)
    }

    fn transcript_of(&self, session: &str, env: &Env) -> Option<PathBuf> {
        transcript::path(&FACTS.user_dir_in(env)?, session)
    }
}
