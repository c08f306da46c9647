//! The adapter for Codex.

mod approval;
mod doctor;
mod fallback;
mod hook_file;
mod layers;
mod pack_hooks;
mod place;
mod selection;
mod settings;
mod switches;
mod transcript;

use std::io::Read;
use std::path::Path;

pub use self::transcript::Memory;
use super::event::{Action, Answer, Event};
use super::pack_hook::Translator;
use super::place::instructions::INSTRUCTIONS_FILE;
use super::place::shared::INSTRUCTIONS_LIMIT;
use super::place::{Destination, PartSpec, Placement, Placing};
use super::selection::{Selection, Start, Trigger};
use super::switches::Search;
use super::transcript::{Line, Reading};
use super::{Adapter, Context, Facts, SessionVariable, Setup, protocol};
use crate::base::env::Env;
use crate::base::error::Error;
use crate::base::finding::Checks;
use crate::base::repo::Repo;
use crate::pack::Item;

/// The client reads this file in place of the instructions beside it, unless it is empty.
const OVERRIDE_FILE: &str = "AGENTS.override.md";

static FACTS: Facts = Facts {
    name: "codex",
    title: "Codex",
    is_set_up_by_default: true,
    instructions: INSTRUCTIONS_FILE,
    read_limit: Some(INSTRUCTIONS_LIMIT),
    session_variable: SessionVariable::InCommands("CODEX_SESSION_ID"),
    project_dir_variable: None,
    user_dir: "~/.codex",
    user_dir_variable: "CODEX_HOME",
    replaced_dir: "~/.codex",
    guarded_tools: &["apply_patch", "Bash"],
};

pub struct Codex;

impl Adapter for Codex {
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

    fn decode(&self, stdin: &mut dyn Read) -> Option<Event> {
        let mut event = protocol::decode(stdin)?;

        // Codex calls its shell tool `Bash` everywhere, but on Windows it runs PowerShell.
        if cfg!(windows)
            && let Some(Action::Shell(command)) = event.action
        {
            event.action = Some(Action::PowerShell(command));
        }
        Some(event)
    }

    fn decode_start(&self, start: &[u8]) -> Option<Event> {
        protocol::decode_start(start)
    }

    fn encode(&self, answer: &Answer) -> Option<String> {
        protocol::encode(answer)
    }

    fn reason_to_ignore(&self, hook_file: &str) -> Option<String> {
        hook_file::parse(hook_file).err()
    }

    fn warning_about_new_file(&self, path: &str, repo: &Repo, env: &Env) -> Option<Error> {
        if path != INSTRUCTIONS_FILE {
            return None;
        }
        fallback::hidden_by_new_instructions(repo, env)
    }

    fn reason_to_pass_over(&self, path: &Path) -> Option<String> {
        let replacement = path.with_file_name(OVERRIDE_FILE);
        let has_text = replacement.metadata().is_ok_and(|it| it.len() > 0);
        has_text
            .then(|| format!("Codex reads the {OVERRIDE_FILE} beside {INSTRUCTIONS_FILE} instead"))
    }

    fn find_switches(&self, search: &mut Search) {
        switches::find(search);
    }

    fn pack_hooks(&self) -> Option<&'static dyn Translator> {
        Some(&pack_hooks::PackHooks)
    }

    fn select(&self, trigger: Trigger, start: Start) -> Selection {
        selection::select(trigger, start)
    }

    fn diagnose(&self, setup: &Setup, checks: &mut Checks) {
        if setup.has_in_either_scope(place::HOOKS_PART) {
            checks.add("codex-approval", doctor::approval(setup));
        }
        if setup.parts.contains(&place::INSTRUCTIONS_PART) {
            checks.add("codex-instructions", doctor::instructions(setup));
        }
    }

    fn read_line(&self, line: Line, context: &mut Context) -> Reading {
        transcript::read_line(line, &mut context.codex)
    }

    fn look_around(&self, transcript: &Path, context: &mut Context) {
        transcript::look_around(transcript, &mut context.codex);
    }
}
