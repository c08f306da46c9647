//! The adapter for Gemini CLI.

mod doctor;
mod filter;
mod pack_hooks;
mod place;
mod plans;
mod protocol;
mod selection;
mod settings;
mod switches;
mod transcript;
mod trust;
mod variables;

use std::io::Read;
use std::path::{Path, PathBuf};

use super::event::{Answer, Event};
use super::pack_hook::Translator;
use super::place::{Destination, PartSpec, Placement, Placing};
use super::selection::{Selection, Start, Trigger};
use super::switches::Search;
use super::transcript::{Line, Reading};
use super::{Adapter, Context, Facts, SessionVariable, Setup};
use crate::base::env::Env;
use crate::base::finding::Checks;
use crate::base::repo::Repo;
use crate::base::text;
use crate::pack::Item;

/// The client always reads this file. `context.fileName` only adds others, and a project's value
/// would replace the user's, so workban leaves that setting alone.
const CONTEXT_FILE: &str = "GEMINI.md";
const PROJECT_SETTINGS: &str = ".gemini/settings.json";

static FACTS: Facts = Facts {
    name: "gemini",
    title: "Gemini CLI",
    is_set_up_by_default: false,
    instructions: CONTEXT_FILE,
    read_limit: Some(usize::MAX),
    session_variable: SessionVariable::None,
    project_dir_variable: Some("GEMINI_PROJECT_DIR"),
    user_dir: "~/.gemini",
    user_dir_variable: "GEMINI_CLI_HOME",
    replaced_dir: "~",
    guarded_tools: &[protocol::WRITE_TOOL, "replace", protocol::SHELL_TOOL],
};

pub struct Gemini;

impl Adapter for Gemini {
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

    fn hidden_variables<'e>(&self, hook_env: &'e Env) -> Vec<(&'e str, &'e str)> {
        filter::hidden_variables(hook_env)
    }

    fn decode(&self, stdin: &mut dyn Read) -> Option<Event> {
        protocol::decode(stdin)
    }

    fn decode_start(&self, start: &[u8]) -> Option<Event> {
        protocol::decode_start(start)
    }

    fn encode(&self, answer: &Answer) -> Option<String> {
        protocol::encode(answer)
    }

    fn reason_to_ignore(&self, hook_file: &str) -> Option<String> {
        let reason = "it starts with a byte order mark, and the client will not even start \
                      until you remove that";
        hook_file.starts_with(text::BOM).then(|| reason.to_owned())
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

    fn plan_folder(&self, _repo: &Repo, env: &Env) -> Option<PathBuf> {
        plans::folder(env)
    }

    fn review_edit(
        &self,
        edit: &Event,
        payload_start: &[u8],
        answer: Answer,
        start: Start,
    ) -> Answer {
        plans::review(edit, payload_start, answer, start)
    }

    fn diagnose(&self, setup: &Setup, checks: &mut Checks) {
        checks.add("gemini-variables", doctor::diagnose(setup));
    }

    fn read_line(&self, line: Line, _context: &mut Context) -> Reading {
        transcript::read_line(line)
    }

    fn subagent_transcripts(&self, transcript: &Path) -> Vec<PathBuf> {
        transcript::subagent_files(transcript)
    }
}
