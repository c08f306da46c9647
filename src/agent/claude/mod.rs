//! The adapter for Claude Code.

mod collect;
mod doctor;
mod headless;
mod pack_hooks;
mod place;
mod plans;
mod schema;
mod selection;
mod settings;
pub(super) mod switches;
mod transcript;

use std::io::Read;
use std::path::{Path, PathBuf};

pub use self::transcript::Memory;
use super::event::{Answer, Event};
use super::pack_hook::Translator;
use super::place::{Destination, PartSpec, Placement, Placing};
use super::selection::{Selection, Start, Trigger};
use super::switches::Search;
use super::transcript::{Line, Reading};
use super::{Adapter, Context, Facts, SessionVariable, Setup, protocol};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::finding::Checks;
use crate::base::repo::Repo;
use crate::pack::{Collected, Item};
use crate::reconcile::ScopeKind;

const RULE_FILE: &str = ".claude/rules/workban.md";
const TASK_PERMISSION: &str = "Bash(workban task *)";

static FACTS: Facts = Facts {
    name: "claude",
    title: "Claude Code",
    is_set_up_by_default: true,
    instructions: RULE_FILE,
    read_limit: None,
    session_variable: SessionVariable::InCommandsAndHooks("CLAUDE_CODE_SESSION_ID"),
    project_dir_variable: Some("CLAUDE_PROJECT_DIR"),
    user_dir: "~/.claude",
    user_dir_variable: "CLAUDE_CONFIG_DIR",
    replaced_dir: "~/.claude",
    guarded_tools: &[
        "Write",
        "Edit",
        "NotebookEdit",
        "Bash",
        #[cfg(windows)]
        "PowerShell",
    ],
};

pub struct Claude;

impl Adapter for Claude {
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

    fn collect(
        &self,
        root: &Path,
        scope: ScopeKind,
        env: &Env,
        is_managed: &dyn Fn(&str, &str) -> bool,
    ) -> Option<Result<Collected>> {
        Some(collect::collect(root, scope, env, is_managed))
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
        schema::parse_strictly(hook_file).err()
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

    fn plan_folder(&self, repo: &Repo, env: &Env) -> Option<PathBuf> {
        plans::folder(repo, env)
    }

    fn hook_shell(&self) -> Option<&'static str> {
        Some("/bin/sh")
    }

    fn is_headless(&self, hook_env: &Env) -> bool {
        headless::is_caller(hook_env)
    }

    fn headless_obstacle(&self, start: Start) -> Option<Error> {
        headless::obstacle(start)
    }

    fn diagnose(&self, setup: &Setup, checks: &mut Checks) {
        if setup.has_in_either_scope(place::HOOKS_PART) {
            doctor::diagnose(setup, checks);
        }
    }

    fn read_line(&self, line: Line, context: &mut Context) -> Reading {
        transcript::read_line(line, &mut context.claude)
    }

    fn look_around(&self, transcript: &Path, context: &mut Context) {
        transcript::look_around(transcript, &mut context.claude);
    }

    fn subagent_transcripts(&self, transcript: &Path) -> Vec<PathBuf> {
        transcript::subagent_files(transcript)
    }
}
