//! The adapter for Claude Code.

mod doctor;
mod headless;
mod hooks;
mod plans;
mod schema;
mod settings;
pub(super) mod switches;
mod transcript;

use std::io::Read;
use std::path::{Path, PathBuf};

use semver::Version;

pub use self::transcript::Memory;
use super::event::{Answer, Event};
use super::part::{ArgsKey, Content, Dialect, PartSpec, Permission};
use super::selection::{Selection, Start, Trigger};
use super::switches::Search;
use super::transcript::{Context, Line, Reading};
use super::{Adapter, Profile, SessionVariable, Setup, protocol};
use crate::base::env::Env;
use crate::base::error::Error;
use crate::base::finding::Checks;
use crate::base::repo::Repo;

const RULE_FILE: &str = ".claude/rules/workban.md";
const HOOKS_PART: &str = "claude-hooks";
const TASK_PERMISSION: &str =
    include_str!("../../../embedded/claude/permission.txt").trim_ascii_end();

static PROFILE: Profile = Profile {
    name: "claude",
    title: "Claude Code",
    is_set_up_by_default: true,
    instructions: RULE_FILE,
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

static PARTS: [PartSpec; 4] = [
    PartSpec {
        name: "claude-rule",
        version: Version::new(0, 3, 0),
        path: Some(RULE_FILE),
        user_path: None,
        content: Content::File(include_str!("../../../embedded/claude/rule.md")),
        permission: None,
    },
    PartSpec {
        name: "claude-skill",
        version: Version::new(0, 3, 0),
        path: Some(".claude/skills/workban"),
        user_path: Some("~/.claude/skills/workban"),
        content: Content::Skill { retired: &[] },
        permission: None,
    },
    PartSpec {
        name: HOOKS_PART,
        version: Version::new(0, 2, 0),
        path: Some(settings::PROJECT_FILE),
        user_path: Some("~/.claude/settings.json"),
        content: Content::Hooks {
            json: include_str!("../../../embedded/claude/hooks.json"),
            approved_in: None,
            args_key: ArgsKey::Read,
            dialect: Dialect::Strict,
        },
        permission: None,
    },
    PartSpec {
        name: "claude-permissions",
        version: Version::new(0, 1, 0),
        path: Some(settings::PROJECT_FILE),
        user_path: Some("~/.claude/settings.json"),
        content: Content::ListEntry {
            keys: &["permissions", "allow"],
            entry: TASK_PERMISSION,
            dialect: Dialect::Strict,
        },
        permission: Some(Permission {
            allows: "lets Claude Code run `workban task …` without asking",
            superseded: &[],
        }),
    },
];

pub struct Claude;

impl Adapter for Claude {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn parts(&self) -> &'static [PartSpec] {
        &PARTS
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

    fn select(&self, trigger: Trigger, start: Start) -> Selection {
        hooks::select(trigger, start)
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
        if setup.has_in_either_scope(HOOKS_PART) {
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
