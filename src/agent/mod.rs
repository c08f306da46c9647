//! Agents: the coding tools that workban works with. A *client* is the program of one. All that differs between them lives here.
//!
//! Each client has a folder with one implementation of [`Adapter`]. The rest of workban holds an
//! [`Agent`], and knows neither a client's name nor its JSON.

pub mod activity;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod entries;
pub mod event;
mod gemini;
mod matcher;
mod mcp;
mod opencode;
pub mod pack_hook;
pub mod place;
mod plans;
mod protocol;
pub mod selection;
mod stdin;
pub mod switches;
#[cfg(test)]
mod tests;
mod tool_input;
pub mod transcript;

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::event::{Answer, Event};
use self::pack_hook::Translator;
use self::place::{Destination, PartSpec, Placement, Placing};
use self::selection::{Selection, Start, Trigger};
use self::transcript::{Line, Reading};
use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::finding::Checks;
use crate::base::repo::Repo;
use crate::pack::{Collected, Item, built_in};
use crate::reconcile::ScopeKind;

/// Every agent that can be set up. The first is the one that is meant where `--agent` is left out.
const AGENTS: &[Agent] = &[
    Agent(&claude::Claude),
    Agent(&codex::Codex),
    Agent(&gemini::Gemini),
    Agent(&copilot::Copilot::OwnHooks),
    Agent(&opencode::OpenCode),
    #[cfg(test)]
    Agent(&tests::tiny::Tiny),
];

/// The agents that have no parts, and only run the default agent's hooks.
const GUESTS: &[Agent] = &[Agent(&cursor::Cursor)];

/// What earlier lines of a transcript said that later ones rely on, for the clients that need it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Context {
    pub claude: claude::Memory,
    pub codex: codex::Memory,
}

/// What workban needs from a client.
pub trait Adapter: Sync {
    fn facts(&self) -> &'static Facts;

    /// The names under which workban installs its own items for this client.
    fn parts(&self) -> &'static [PartSpec];

    /// Every place that `place` can give.
    fn destinations(&self) -> &'static [&'static Destination];

    /// Turns an item of a pack into pieces of the client's files.
    fn place(&self, item: &Item, placing: &Placing) -> Placement;

    /// Makes a pack of what the work tree at `root`, or the user, has set up for this client.
    ///
    /// `is_managed` says whether a pack has placed the slot with this path and name. Returns `None`
    /// for a client whose files are not in a pack's form.
    fn collect(
        &self,
        _root: &Path,
        _scope: ScopeKind,
        _env: &Env,
        _is_managed: &dyn Fn(&str, &str) -> bool,
    ) -> Option<Result<Collected>> {
        None
    }

    /// Returns the adapter to use if it is this client that calls a hook from the default agent's
    /// file, which some clients run besides their own. `start` is the start of the payload.
    fn as_guest(&self, _start: &[u8], _env: &Env) -> Option<&'static dyn Adapter> {
        None
    }

    /// Returns the variables that the client took out of a hook's environment, and that the
    /// handler has passed on in another way.
    fn hidden_variables<'e>(&self, _hook_env: &'e Env) -> Vec<(&'e str, &'e str)> {
        Vec::new()
    }

    /// Looks for what turns hooks or the guard off in the settings that a team shares.
    fn find_switches(&self, _search: &mut switches::Search) {}

    /// Reads what the client sends to a hook. Returns `None` for input that is not its payload.
    fn decode(&self, stdin: &mut dyn Read) -> Option<Event>;

    /// Reads what it can, such as the session, from only the start of a payload.
    fn decode_start(&self, _start: &[u8]) -> Option<Event> {
        None
    }

    /// Turns a hook's answer into what the client expects on stdout.
    fn encode(&self, answer: &Answer) -> Option<String>;

    /// Answers a hook that only this client calls, and that no module has a part in.
    fn answer_own_hook(&self, _name: &str, _payload: &mut dyn Read) -> Option<String> {
        None
    }

    /// Returns what translates for a pack's hooks, if `place` writes entries for them.
    fn pack_hooks(&self) -> Option<&'static dyn Translator> {
        None
    }

    /// Says why the client would ignore the whole of a hook file with this text, if it would.
    fn reason_to_ignore(&self, hook_file: &str) -> Option<String>;

    /// Says what harm it does to this client that `init` has created the file at `path`, if any.
    fn warning_about_new_file(&self, _path: &str, _repo: &Repo, _env: &Env) -> Option<Error> {
        None
    }

    /// Says why no pack may create the file at `path` below `root`, if the client would lose by it.
    fn reason_not_to_create(&self, _path: &str, _root: &Path) -> Option<String> {
        None
    }

    /// Says why the client does not read its file of instructions at `path`, if it does not.
    fn reason_to_pass_over(&self, _path: &Path) -> Option<String> {
        None
    }

    /// Works out from the client's settings which of workban's handlers it would run.
    fn select(&self, trigger: Trigger, start: Start) -> Selection;

    /// The shell in which the client runs a handler's command, unless that depends on the user.
    fn hook_shell(&self) -> Option<&'static str> {
        None
    }

    /// Returns the folder, without links, in which the client writes plans before any task starts.
    fn plan_folder(&self, _repo: &Repo, _env: &Env) -> Option<PathBuf> {
        None
    }

    /// Has the last word on a hook's answer about an edit, for a client that may take the edit's
    /// path to mean another file. `payload_start` is the start of what the client sent.
    fn review_edit(
        &self,
        _edit: &Event,
        _payload_start: &[u8],
        answer: Answer,
        _start: Start,
    ) -> Answer {
        answer
    }

    /// Whether a hook with this environment is called by a client that has nobody to ask.
    fn is_headless(&self, _hook_env: &Env) -> bool {
        false
    }

    /// Says why a headless run would be guarded and yet have no leave to run `workban task`.
    fn headless_obstacle(&self, _start: Start) -> Option<Error> {
        None
    }

    /// Adds the checks of `doctor` that concern this client, apart from the verdict on its guard.
    fn diagnose(&self, _setup: &Setup, _checks: &mut Checks) {}

    /// Reads the token counts in one line of a transcript.
    fn read_line(&self, line: Line, context: &mut Context) -> Reading;

    /// Adds what later lines or other files say about a transcript, before its first response.
    fn look_around(&self, _transcript: &Path, _context: &mut Context) {}

    /// How long after a hook the client may still write the responses that came before it.
    fn transcript_delay(&self) -> Option<Duration> {
        None
    }

    /// Says where a session's transcript is, for an event that does not name it.
    fn transcript_of(&self, _session: &str, _env: &Env) -> Option<PathBuf> {
        None
    }

    /// Lists the transcripts of a session's subagents, unless a hook is called for each.
    fn subagent_transcripts(&self, _transcript: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// The plain facts about a client.
pub struct Facts {
    /// The value of `--agent`, under which the board stores it.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// Whether `init` sets it up when no agent is named.
    pub is_set_up_by_default: bool,
    /// The file from which the agent learns workban's rules.
    pub instructions: &'static str,
    /// How many bytes of that file it reads, if workban's rules are only a section there.
    pub read_limit: Option<usize>,
    pub session_variable: SessionVariable,
    /// The variable that tells a hook where the session started, if the hook may run elsewhere.
    pub project_dir_variable: Option<&'static str>,
    /// The client's own folder, starting with `~/`.
    pub user_dir: &'static str,
    /// The variable with which users move that folder.
    pub user_dir_variable: &'static str,
    /// The folder that this variable names anew: `user_dir` itself, or one above it such as `~`.
    pub replaced_dir: &'static str,
    /// Its tools for files and the shell. The guard counts as running only if it sees them all.
    pub guarded_tools: &'static [&'static str],
}

impl Facts {
    fn user_dir_in(&self, env: &Env) -> Option<PathBuf> {
        match env.path(self.user_dir_variable) {
            Some(moved) => {
                let below = self.user_dir.strip_prefix(self.replaced_dir)?;
                let folder = env.cwd.join(moved).join(below.trim_start_matches('/'));
                Some(folder.components().collect())
            }
            None => Some(env.home()?.join(self.user_dir.trim_start_matches("~/"))),
        }
    }
}

/// The variable in which a client passes the session's id on.
#[derive(Clone, Copy)]
pub enum SessionVariable {
    /// The agent's commands get none, so they have to name the session.
    None,
    InCommands(&'static str),
    /// The hooks get it too. One that lacks it was called by another client that reads the same
    /// hook file.
    InCommandsAndHooks(&'static str),
}

impl SessionVariable {
    fn value(self, env: &Env) -> Option<&str> {
        match self {
            Self::None => None,
            Self::InCommands(name) | Self::InCommandsAndHooks(name) => env.var(name),
        }
    }
}

/// What an agent's checks look at.
pub struct Setup<'a> {
    pub start: Start<'a>,
    /// The repo's config, if it can be read.
    pub config: Option<&'a Config>,
    pub has_guard: bool,
    /// The names of the agent's parts that the repo has.
    pub parts: Vec<&'a str>,
    /// The names of those that the user scope has.
    pub user_parts: Vec<&'a str>,
    /// What to say if the client finds no handler at all, given the state of the agent's parts.
    pub no_hooks: Error,
}

impl Setup<'_> {
    fn has_in_either_scope(&self, part: &str) -> bool {
        self.parts.contains(&part) || self.user_parts.contains(&part)
    }
}

/// One of the agents. It is as cheap to pass around as an enum.
#[derive(Clone, Copy)]
pub struct Agent(&'static dyn Adapter);

impl Agent {
    pub const ALL: &'static [Self] = AGENTS;
    pub const GUESTS: &'static [Self] = GUESTS;

    /// Returns every agent that can have a session, the guests last.
    pub fn with_guests() -> impl Iterator<Item = Self> {
        AGENTS.iter().chain(GUESTS).copied()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::with_guests().find(|agent| agent.name() == name)
    }

    /// Parses an option that names a session's client, which may be a guest.
    pub fn client_parser() -> impl TypedValueParser<Value = Self> {
        PossibleValuesParser::new(Self::with_guests().map(Self::name))
            .map(|name| Self::named(&name.to_lowercase()).unwrap_or_default())
    }

    /// Returns the agents that `init` sets up when none is named.
    pub fn defaults() -> Vec<Self> {
        let mut agents = AGENTS.to_vec();
        agents.retain(|agent| agent.facts().is_set_up_by_default);
        agents
    }

    /// Returns the value of `--agents` that names the default agents.
    pub fn default_names() -> String {
        let names: Vec<&str> = Self::defaults().into_iter().map(Self::name).collect();
        names.join(",")
    }

    pub fn adapter(self) -> &'static dyn Adapter {
        self.0
    }

    pub fn facts(self) -> &'static Facts {
        self.0.facts()
    }

    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn title(self) -> &'static str {
        self.facts().title
    }

    /// Returns the file from which the agent learns workban's rules.
    pub fn instructions(self) -> &'static str {
        self.facts().instructions
    }

    /// Returns how many bytes of that file it reads, if workban's rules are only a section there.
    pub fn read_limit(self) -> Option<usize> {
        self.facts().read_limit
    }

    /// Returns the client's own folder in this environment.
    pub fn user_dir(self, env: &Env) -> Option<PathBuf> {
        self.facts().user_dir_in(env)
    }

    /// Whether the client has been used on this machine.
    ///
    /// A client leaves state in its folder when it first runs. What `init --global` puts there is
    /// no sign of use.
    pub fn is_in_use(self, env: &Env) -> bool {
        let facts = self.facts();
        if facts.session_variable.value(env).is_some() {
            return true;
        }
        let Some(Ok(entries)) = self.user_dir(env).map(std::fs::read_dir) else {
            return false;
        };

        let mut own_paths = Vec::new();
        for part in self.0.parts() {
            own_paths.extend(part.destination.path(ScopeKind::User, built_in::NAME));
        }
        for entry in entries.flatten() {
            let path = Path::new(facts.user_dir).join(entry.file_name());
            if !own_paths
                .iter()
                .any(|own| Path::new(own).starts_with(&path))
            {
                return true;
            }
        }
        false
    }

    /// Returns the directory in which the session that calls a hook started, if the client says.
    pub fn project_dir(self, env: &Env) -> Option<PathBuf> {
        env.path(self.facts().project_dir_variable?)
    }

    /// Returns a hook's environment, with the directory in which the client started.
    pub fn env_at_start(self, hook_env: &Env) -> Env {
        let mut env = hook_env.clone();
        if let Some(directory) = self.project_dir(hook_env) {
            env.cwd = directory;
        }
        env
    }

    /// Returns the agent that really calls a hook whose entry was written for this one.
    pub fn caller(self, payload_start: &[u8], env: &Env) -> Self {
        if self != Self::default() {
            return self;
        }
        for agent in Self::with_guests() {
            if let Some(guest) = agent.0.as_guest(payload_start, env) {
                return Self(guest);
            }
        }
        self
    }

    /// Returns the agent session that runs this process, with its client.
    ///
    /// A client that runs inside another sees both ids, so this agent's own variable counts first.
    /// If it has none, any id that this process sees is that of an outer client.
    pub fn calling_session(self, env: &Env) -> Option<(Self, &str)> {
        if matches!(self.facts().session_variable, SessionVariable::None) {
            return None;
        }

        for agent in std::iter::once(self).chain(Self::with_guests()) {
            if let Some(session) = agent.facts().session_variable.value(env) {
                return Some((agent, session));
            }
        }
        None
    }

    /// Whether a hook can tell from its own environment that the agent's commands see `session`.
    pub fn commands_see(self, session: &str, hook_env: &Env) -> bool {
        match self.facts().session_variable {
            SessionVariable::None => false,
            SessionVariable::InCommands(_) => true,
            SessionVariable::InCommandsAndHooks(name) => hook_env.var(name) == Some(session),
        }
    }

    /// Returns the transcripts of a session's subagents, and last its own, whose totals cover them.
    pub fn transcript_files(self, transcript: &Path) -> Vec<PathBuf> {
        let mut files = self.0.subagent_transcripts(transcript);
        files.push(transcript.to_owned());
        files
    }

    /// Returns what this agent's workban commands end in: nothing, or ` --agent NAME`.
    pub fn flag(self) -> String {
        if self == Self::default() {
            String::new()
        } else {
            format!(" --agent {}", self.name())
        }
    }
}

impl Default for Agent {
    fn default() -> Self {
        AGENTS[0]
    }
}

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Agent {}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl clap::ValueEnum for Agent {
    fn value_variants<'a>() -> &'a [Self] {
        AGENTS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

impl Serialize for Agent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Agent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| {
            let known: Vec<String> = Self::with_guests()
                .map(|agent| format!("`{}`", agent.name()))
                .collect();
            let expected = known.join(" or ");
            serde::de::Error::custom(format!("unknown variant `{name}`, expected {expected}"))
        })
    }
}
