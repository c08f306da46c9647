//! The adapter for OpenCode.
//!
//! The client has no hook files. `plugin.js` gives it one in Claude Code's format, and makes the
//! payloads that `payload` reads.

mod config;
mod message;
mod pack_hooks;
mod payload;
mod place;
mod plugin;
mod rules;
mod selection;

use std::io::Read;
use std::path::PathBuf;

use serde_json::json;

use super::event::{Answer, Event};
use super::pack_hook::Translator;
use super::place::{Destination, PartSpec, Placement, Placing, instructions, shared};
use super::selection::{Selection, Start, Trigger};
use super::switches::Search;
use super::transcript::{Line, Reading};
use super::{Adapter, Context, Facts, SessionVariable, Setup, plans};
use crate::base::env::Env;
use crate::base::finding::Checks;
use crate::base::repo::Repo;
use crate::pack::Item;

/// The client's folder in a repo.
const REPO_DIR: &str = ".opencode";
const REPO_HOOKS: &str = ".opencode/workban/hooks.json";
/// The briefing is part of every request, also long after the agent has acted on it.
const BRIEFING_END: &str = "That was so when this session started, and is not kept up to date.";

static FACTS: Facts = Facts {
    name: "opencode",
    title: "OpenCode",
    is_set_up_by_default: false,
    instructions: instructions::INSTRUCTIONS_FILE,
    read_limit: Some(shared::INSTRUCTIONS_LIMIT),
    // The plugin sets it. In a subagent's shell too, it names the session.
    session_variable: SessionVariable::InCommands("WORKBAN_OPENCODE_SESSION"),
    project_dir_variable: None,
    user_dir: "~/.config/opencode",
    user_dir_variable: "XDG_CONFIG_HOME",
    replaced_dir: "~/.config",
    guarded_tools: &["bash", "write", "edit", "apply_patch"],
};

pub struct OpenCode;

impl Adapter for OpenCode {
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

    fn find_switches(&self, search: &mut Search) {
        if let Some(text) = search.read_hook_file(REPO_HOOKS) {
            search.check_handlers(REPO_HOOKS, &text);
        }
    }

    fn decode(&self, stdin: &mut dyn Read) -> Option<Event> {
        payload::decode(stdin)
    }

    fn decode_start(&self, start: &[u8]) -> Option<Event> {
        payload::decode_start(start)
    }

    fn encode(&self, answer: &Answer) -> Option<String> {
        let output = match answer {
            Answer::Nothing => return None,
            Answer::Deny(reason) => json!({ "deny": reason }),
            Answer::Briefing(text) => json!({ "context": format!("{text}\n{BRIEFING_END}") }),
            Answer::Notice { text, .. } => json!({ "context": text }),
        };
        Some(output.to_string())
    }

    fn answer_own_hook(&self, name: &str, payload: &mut dyn Read) -> Option<String> {
        (name == config::HOOK).then(|| config::answer(payload).unwrap_or_default())
    }

    fn pack_hooks(&self) -> Option<&'static dyn Translator> {
        Some(&pack_hooks::PackHooks)
    }

    /// The plugin passes over a group that is malformed, and runs the others.
    fn reason_to_ignore(&self, _hook_file: &str) -> Option<String> {
        None
    }

    fn hook_shell(&self) -> Option<&'static str> {
        Some("/bin/sh")
    }

    fn select(&self, trigger: Trigger, start: Start) -> Selection {
        selection::select(trigger, start)
    }

    /// A link in the folder's place could lead to the plugin, which must not be free to edit.
    fn plan_folder(&self, repo: &Repo, _env: &Env) -> Option<PathBuf> {
        let folder = repo.root.join(REPO_DIR).join("plans");
        plans::without_links(&folder).filter(|real| *real == folder)
    }

    fn diagnose(&self, setup: &Setup, checks: &mut Checks) {
        checks.add("opencode-config", selection::diagnose(setup.start));
        checks.add(
            "opencode-permissions",
            selection::denied_task_commands(setup),
        );
    }

    fn read_line(&self, line: Line, _context: &mut Context) -> Reading {
        Reading::of_tally(line)
    }
}
